//! How long a win takes: `solve --distance`, and the moves that `play` picks by it.

use serde_json::{Value, json};

use crate::support::{Scratch, grundy};

/// From an odd number, going up keeps the win but never ends the game.
const DAWDLE: &str = "\
def moves(n):
    if n % 2:
        yield n + 1 if n < 7 else 2
        yield n - 1
    elif n:
        yield n - 1
";

const NOUGHTS_AND_CROSSES: &str = "\
from grundy import DRAW, LOSS
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
def ending(b: str):
    if any(b[i] == b[j] == b[k] != '.' for i, j, k in LINES):
        return LOSS
    if '.' not in b:
        return DRAW
def moves(b: str):
    me = 'X' if b.count('X') == b.count('O') else 'O'
    for i in range(9):
        if b[i] == '.':
            yield b[:i] + me + b[i + 1 :]
";

/// From 20, the moves to 8, 2 and 4 all win. Each then counts down to 0.
const THREE_WAYS: &str = "def moves(n):\n    return [8, 7, 2, 4] if n == 20 else [n - 1] if n else []\n";

fn solve(scratch: &Scratch, arguments: &str) -> Value {
    let words: Vec<_> = ["solve", "--distance", "--json"].into_iter().chain(arguments.split(' ')).collect();
    let run = scratch.run(&words);
    assert_eq!(run.status, 0, "{run:?}");
    run.json()
}

#[test]
fn each_kind_of_game_has_its_distance() {
    let scratch = Scratch::with_game(NOUGHTS_AND_CROSSES);
    for (arguments, distance) in [
        ("nim 0", json!(0)),
        ("nim 9", json!(1)),
        ("nim 5 5", json!(10)),
        ("misere-nim 0", json!(0)),
        ("misere-nim 9", json!(2)),
        ("kayles 3", json!(3)),
        ("domineering 2 2", json!(1)),
        ("take-away 30001 2", json!(20_001)),
        ("game.py XO..X....", json!(4)),
        ("game.py XXXOO....", json!(0)),
        ("game.py .........", json!(null)),
    ] {
        assert_eq!(solve(&scratch, arguments).get("distance"), Some(&distance), "{arguments}");
    }
}

#[test]
fn a_move_that_goes_round_comes_after_the_one_that_wins() {
    let scratch = Scratch::with_game(DAWDLE);
    for engine in ["compiled", "python"] {
        let found = solve(&scratch, &format!("game.py 1 --engine {engine}"));
        assert_eq!((&found["distance"], &found["moves"]), (&json!(1), &json!([[0], [2]])));
        let found = solve(&scratch, &format!("game.py 7 --engine {engine}"));
        assert_eq!((&found["distance"], &found["moves"]), (&json!(3), &json!([[2], [6]])));
    }
}

#[test]
fn the_quickest_moves_are_the_ones_shown() {
    // Every move wins, and those that leave the largest numbers are the quickest.
    let game = "def moves(n):\n    return range(2, 41, 2) if n == 0 else [n + 1] if n < 40 else []\n";
    let found = solve(&Scratch::with_game(game), "game.py 0");
    let quickest: Vec<_> = (11..=20).rev().map(|half| [2 * half]).collect();
    assert_eq!((&found["moves"], &found["all_moves"]), (&json!(quickest), &json!(false)));
}

#[test]
fn a_short_win_is_found_in_a_game_too_large_to_search() {
    let found = solve(&Scratch::new(), "nim 10^15");
    assert_eq!((&found["distance"], &found["moves"]), (&json!(1), &json!([[[]]])));
}

#[test]
fn a_limit_keeps_the_winner_and_says_that_the_distance_is_missing() {
    let run = grundy(&["solve", "take-away", "10^15", "2", "--distance", "--json", "--memory-limit", "64M"]);
    run.fails(3, "the distance is not known");
    assert_eq!((&run.json()["winner"], run.json().get("distance")), (&json!("first"), None));
}

#[test]
fn a_scoring_game_is_refused() {
    grundy(&["solve", "coins-in-a-row", "1", "2", "--distance"]).fails(2, "a scoring game has no distance");
}

#[test]
fn play_wins_the_quickest_way() {
    let scratch = Scratch::with_game(THREE_WAYS);
    let transcript = scratch.feed(&["play", "game.py", "20", "--second"], "1\n").ok();
    assert!(transcript.contains("n = 2\n") && transcript.ends_with("grundy wins.\n"), "{transcript}");
}

#[test]
fn play_holds_out_when_it_is_lost() {
    let scratch = Scratch::with_game(NOUGHTS_AND_CROSSES);
    let transcript = scratch.feed(&["play", "game.py", "XO..X....", "--second"], "quit\n").ok();
    assert!(transcript.contains("XO..X...O"), "{transcript}");
}
