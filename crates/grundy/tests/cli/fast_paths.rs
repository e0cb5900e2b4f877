//! The fast paths, through the command line.

use serde_json::{Value, json};

use crate::support::{Scratch, grundy, without_rule};

fn summary(game: &str, up_to: &str) -> Value {
    grundy(&["table", game, "--up-to", up_to, "--value", "--summary", "--json"]).json()
}

#[test]
fn published_periods_are_proved() {
    for (code, length, start) in [("octal:0.07", 34, 53), ("octal:0.77", 12, 71), ("octal:0.127", 4, 46_578)]
    {
        assert_eq!(summary(code, "1e6")["period"], json!({"start": start, "length": length, "proved": true}));
    }
}

#[test]
fn a_short_prefix_proves_no_period() {
    for (code, up_to) in [("octal:0.4", "2"), ("octal:0.04", "3"), ("subtraction:1,5000", "4999")] {
        assert_ne!(summary(code, up_to)["period"]["proved"], true, "{code}");
    }
}

#[test]
fn games_that_agree_for_long_are_told_apart() {
    let sums = |up_to| ["octal:0.161", "octal:0.36"].map(|code| summary(code, up_to)["nimber_sum"].clone());
    let [a, b] = sums("518");
    let [c, d] = sums("519");
    assert!(a == b && c != d && a.is_number());
}

#[test]
fn a_proved_period_answers_a_huge_heap_with_its_moves() {
    let answer = grundy(&["solve", "subtraction:1,3,4", "10^18", "--value", "--json"]).json();
    assert_eq!((&answer["winner"], &answer["basis"]), (&json!("first"), &json!("theorem")));
    assert_eq!((&answer["nimber"], &answer["moves"]), (&json!(1), &json!([[999_999_999_999_999_999u64]])));
}

#[test]
fn a_repeat_that_is_only_seen_answers_nothing() {
    let game = Scratch::with_game(
        "def moves(n):\n    if n > 0:\n        yield n - 1\n    if n == 10**15:\n        yield n - 2\n",
    );
    let run = game.run(&["solve", "game.py", "10^18", "--search", "--json", "--time-limit", "0.3"]);
    assert_eq!((run.status, &run.json()["winner"]), (3, &Value::Null));
}

#[test]
fn many_large_heaps_are_solved_with_no_rule() {
    let heaps: Vec<i64> = (1..=100_000).map(|heap| heap * 9973).collect();
    let answer = Scratch::with_game(without_rule("nim"))
        .feed(&["solve", "game.py", "--batch", "--json"], json!([heaps]).to_string())
        .json();
    assert_eq!((&answer["winner"], &answer["basis"]), (&json!("first"), &json!("theorem")));
    let left = answer["moves"][0][0].as_array().unwrap();
    assert_eq!(left.iter().fold(0, |total, heap| total ^ heap.as_i64().unwrap()), 0);
}

#[test]
fn verbose_names_the_path() {
    for (game, path) in
        [("subtract-a-square", "a sieve"), ("wythoff", "line bitsets"), ("officers", "sparse space")]
    {
        let run = grundy(&["table", game, "--up-to", "100", "--summary", "--verbose"]);
        assert!(run.status == 0 && run.stderr.contains(path), "{run:?}");
    }
}

/// The winner and nimber by one of `paths`, and by a search of the same game with its forms and shape hidden.
fn agrees_with_search(source: &str, input: &[&str], paths: &[&str]) {
    let solve = |source: &str| {
        let source = format!("from grundy import Heaps, pick\n{source}");
        let run = Scratch::with_game(source)
            .run(&[&["solve", "game.py", "--search", "--value", "--json", "--verbose"], input].concat());
        assert_eq!(run.status, 0, "{run:?}");
        (
            (run.json()["winner"].clone(), run.json()["nimber"].clone()),
            paths.iter().any(|path| run.stderr.contains(path)),
        )
    };
    let hidden = source.replace("):\n for ", "):\n if 0.5 > 1: return\n for ");
    let (fast, named) = solve(source);
    let searched = solve(&hidden);
    assert!(named, "{source}");
    assert_eq!((fast, false), searched, "{source}");
}

#[test]
fn a_move_that_stops_at_zero_is_read_without_unrolling() {
    for left in ["max(n - k, 0)", "n - min(n, k)", "n - k if n > k else 0"] {
        let game =
            |most: u32| format!("def moves(n):\n for k in range(3, {most}):\n  if n > 0: yield {left}\n");
        for heap in ["200", "201", "204"] {
            agrees_with_search(&game(9), &[heap], &["a proved period", "a subtraction table"]);
        }
        agrees_with_search(&game(6000), &["10"], &["a mex table", "a subtraction table"]);
    }
}

#[test]
fn a_table_of_outcomes_has_their_period_and_not_the_nimbers() {
    let outcomes = grundy(&["table", "octal:0.77", "--up-to", "1000", "--summary", "--json"]).json();
    assert_eq!(outcomes["period"], json!({"start": 1, "length": 1, "proved": true}));
}

#[test]
fn picked_heaps_are_independent_even_with_no_forms() {
    for body in [
        "f, g = 1, x\n  while f <= x:\n   yield rest + [x - f]\n   f, g = g + 1, f + g",
        "for k in range(1, int(x ** 0.4) + 1): yield [*rest, x - k * k]",
    ] {
        let source = format!("def moves(a: Heaps):\n for x, rest in pick(a):\n  {body}\n");
        agrees_with_search(&source, &["[4, 9, 13]"], &["heap by heap"]);
    }
}

#[test]
fn picked_heaps_that_may_affect_each_other_are_searched() {
    for body in [
        "if len(rest) != 1: yield rest + [x - k]",
        "if len(a) != 2: yield rest + [x - k]",
        "yield [x - k]",
        "yield rest + [x - k]\n  break",
        "yield rest + [x - k]\n  return",
        "if x < 4: j = k\n  elif x < 3: continue\n  yield rest + [max(0, x - (j if x == 99 else 1))]",
        "if x > 3: rest = []\n  yield rest + [x - k]",
    ] {
        let game = Scratch::with_game(format!(
            "from grundy import Heaps, pick\ndef moves(a: Heaps):\n for x, rest in pick(a):\n  k = int(x ** 0.4)\n  {body}\n"
        ));
        let run = game.run(&["solve", "game.py", "[2, 3, 5]", "--search", "--verbose"]);
        assert!(run.status == 0 && !run.stderr.contains("heap by heap"), "{body}: {run:?}");
    }
}
