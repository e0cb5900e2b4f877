//! Large searches give one answer on any number of threads, and in little memory.

use crate::support::Scratch;

const RACE: &str = "def start(n, goal): return n, goal, 0
def moves(n, goal, used):
    for k in range(n):
        if goal > 0 and not used >> k & 1:
            yield n, goal - k - 1, used | 1 << k
";

#[test]
fn the_number_of_threads_changes_nothing_that_is_printed() {
    let scratch = Scratch::with_game(RACE);
    for (game, lines) in
        [("hex", "[4]\n[3]\n[4]\n"), ("game.py", "[19, 150]\n[19, 141]\n[18, 130]\n[19, 79]\n")]
    {
        let [alone, together] = ["1", "3"].map(|threads| {
            let args = ["solve", game, "--batch", "--search", "--memory-limit", "1G", "--threads", threads];
            scratch.feed(&args, lines).stdout
        });
        assert!(alone.contains(r#""winner":"first","moves":[["#), "{alone}");
        assert_eq!(alone, together);
    }
}

#[test]
fn alpha_beta_forgets_what_memory_cannot_hold() {
    let scratch = Scratch::with_game("");
    let run =
        scratch.feed(&["solve", "connect-four", "--batch", "--search", "--memory-limit", "64M"], "[5, 5]\n");
    assert!(run.stdout.contains(r#""winner":"draw""#), "{run:?}");
}
