//! The audit, given terms that were read from another file than the one that is run.

use super::{game, readings_of};
use crate::prove::{audit, refute};

const FILE: &str = "TAKES = (1, 2)
SPARE = (5, 6)
def legal(n, k): return k > 0
def start(n, k): return n + k
def ending(n): return WIN if n == 700 else None
def moves(n): return [n - k for k in TAKES if k <= n and n != 900]
def first_wins(n, k): return (n + k) % 3 != 0 or n == SPARE[0]
";

fn obstacle(read: &str, run: &str) -> Option<String> {
    let mut readings = readings_of(&game(read));
    readings.game().unwrap();
    let mut oracle = game(run);
    let small = refute::small_inputs(&mut oracle).unwrap();
    audit::obstacle(&mut oracle, readings.record(), &small).unwrap().map(|why| why.message)
}

#[test]
fn each_part_of_a_misread_file_is_found() {
    assert_eq!(obstacle(FILE, FILE), None);
    for (read, run, named) in [
        ("k > 0", "k >= 0", "`legal`"),
        ("return n + k", "return n + 2 * k", "`start`"),
        ("n == 700", "n == 701", "`ending`"),
        ("WIN if", "LOSS if", "`ending`"),
        ("k <= n", "k < n", "`moves`"),
        ("n != 900", "n != 901", "`moves`"),
        ("% 3 != 0", "% 3 == 1", "`first_wins`"),
        ("(5, 6)", "(5, 7)", "`SPARE`"),
    ] {
        let why = obstacle(FILE, &FILE.replace(read, run));
        assert!(why.as_ref().is_some_and(|why| why.starts_with(named)), "{run}: {why:?}");
    }
}

#[test]
fn moves_that_are_too_long_to_compare_do_not_pass() {
    let file = |stop: &str| {
        format!(
            "def moves(n): return [n - k for k in range(1, {stop}) if k * k <= min(n, 1)]
def first_wins(n): return n % 2 == 1"
        )
    };
    assert_eq!(obstacle(&file("10**4"), &file("10**4")), None);
    let why = obstacle(&file("10**12"), &file("10**12"));
    assert_eq!(why.as_deref(), Some("could not confirm that `moves` does what the proof takes it to"));
}
