//! Nothing is proved that search contradicts.
//!
//! The methods are run here without the small inputs that would refute most wrong rules at once, so that the
//! queries alone must catch them.

use std::ops::Range;
use std::time::Duration;

use grundy_core::Budget;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{game, named, readings_of};
use crate::prove::methods::METHODS;
use crate::prove::prover::Prover;
use crate::prove::{Solver, Standing, by_methods, refute};

/// A wrong rule can send z3 on a long hunt for a model, which would tell these tests nothing.
fn solver() -> Solver {
    Solver::at("z3".into(), Budget::steps_in(Duration::from_millis(150)), Budget::default())
}

/// Judges a rule both ways, and gives whether it is proved and whether search contradicts it.
fn judge(code: &str, solver: &mut Solver) -> Option<(bool, bool)> {
    let mut oracle = game(code);
    let inputs = refute::small_inputs(&mut oracle).unwrap();
    let truth = refute::among_small(&mut oracle, &inputs);
    let mut readings = readings_of(&oracle);
    readings.game().ok()?;
    let proved = matches!(
        by_methods(Prover::new(&mut oracle, solver, Vec::new()), &mut readings, &METHODS).unwrap(),
        Standing::Proved(_)
    );
    assert!(!proved || matches!(truth, Ok(None)), "proved, but search gives {truth:?}, for\n{code}");
    Some((proved, !matches!(truth, Ok(None))))
}

/// Each rule that differs from this one in one number or operator.
fn mutants(code: &str) -> Vec<String> {
    const SWAPS: [(&str, &str); 12] = [
        (" + ", " - "),
        (" - ", " + "),
        (" <= ", " < "),
        (" >= ", " > "),
        (" > ", " >= "),
        (" == ", " >= "),
        (" != ", " > "),
        (" != ", " == "),
        (" or ", " and "),
        (" // ", " % "),
        ("min(", "max("),
        ("xor(", "sum("),
    ];
    let rule = code.find("def first_wins").unwrap();
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (old, new) in SWAPS {
        edits.extend(code.match_indices(old).map(|(at, _)| (at..at + old.len(), new.to_owned())));
    }
    for (at, digit) in code.char_indices().filter_map(|(at, letter)| Some((at, letter.to_digit(10)?))) {
        edits.extend(
            [digit + 1, digit + 2, digit.abs_diff(1)]
                .into_iter()
                .unique()
                .map(|new| (at..at + 1, new.to_string())),
        );
    }
    edits.retain(|(place, _)| place.start > rule);
    edits.into_iter().map(|(place, new)| [&code[..place.start], &new, &code[place.end..]].concat()).collect()
}

#[test]
fn no_wrong_mutant_is_proved() {
    let names = [
        "Take 1, 3 or 4",
        "Take 1 to m, and the last stone loses",
        "Take 1, 2 or k",
        "Take exactly k",
        "Take a power of two",
        "Take up to half",
        "Overshooting loses",
        "Two rows of chomp",
        "Take twice as many from one heap as go to the other",
        "Spend one of a kind and four of another",
        "Buttons of each player's own, and shared ones",
        "The turn is part of the position",
        "Kayles",
        "Nim",
        "Split any heap",
        "Lower a number or merge two",
        "Take a coin from each of some heaps",
        "Remove a pair of equal parity",
    ];
    let mut solver = solver();
    let verdicts = names
        .into_iter()
        .flat_map(|name| mutants(named(name)))
        .filter_map(|code| judge(&code, &mut solver))
        .counts();
    // Some mutants mean the same as their rule, and those are still proved.
    assert!(verdicts[&(false, true)] >= 150 && verdicts[&(true, false)] >= 4, "{verdicts:?}");
}

fn random_game(random: &mut ChaCha8Rng) -> String {
    let mut one = |options: &[&'static str]| *options.choose(random).unwrap();
    let (parameters, moves, rules): (_, &[&str], &[&str]) = match one(&["n", "a, b", "heaps"]) {
        "n" => (
            "n",
            &[
                "if n >= 1: yield n - 1",
                "if n >= 3: yield n - 3",
                "if n >= 2: yield n - 2",
                "if n % 2: yield n // 2",
                "if n % 4 == 3: yield n + 2",
                "yield from range(1 - n % 2, n, 2)",
                "yield from (Sum(k, n - k) for k in range(1, n))",
            ],
            &["n % 2 == 1", "n % 2 == 1", "n % 3 != 0", "n % 2 == 0", "n > 0 and n % 2 == 0"],
        ),
        "a, b" => (
            "a, b",
            &[
                "if a: yield a - 1, b",
                "if b: yield a, b - 1",
                "if a > 1: yield a - 2, b + 1",
                "if a and b: yield a - 1, b - 1",
                "if b > 2: yield a, b - 3",
                "if a > b: yield b, a",
            ],
            &["(a + b) % 2 == 1", "(a + b) % 2 == 1", "a % 2 == 1", "b % 2 == 1", "a % 2 == 1 or b % 2 == 1"],
        ),
        _ => (
            "heaps: Heaps",
            &[
                "yield from (rest + [x - 1] for x, rest in pick(heaps))",
                "yield from (rest for x, rest in pick(heaps))",
                "yield from (rest for x, rest in pick(heaps) if x % 2)",
                "yield from (rest + [x + y - 1] for x, y, rest in pick(heaps, 2))",
                "yield from (rest + [1, x - 2] for x, rest in pick(heaps) if x > 1)",
            ],
            &[
                "sum(heaps) % 2 == 1",
                "sum(heaps) % 2 == 1",
                "len(heaps) % 2 == 1",
                "any(x % 2 for x in heaps)",
            ],
        ),
    };
    let rule = one(rules);
    let misere = one(&["False", "False", "True"]);
    let count = random.random_range(1..=2);
    let moves = moves.choose_multiple(random, count).join("\n    ");
    let rule = if misere == "True" { format!("not ({rule})") } else { rule.to_owned() };
    format!(
        "MISERE = {misere}\ndef moves({parameters}):\n    {moves}\ndef first_wins({parameters}): return {rule}"
    )
}

#[test]
fn no_wrong_rule_of_a_random_game_is_proved() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let mut solver = solver();
    let games = std::iter::repeat_with(|| random_game(&mut random)).unique().take(60);
    let verdicts = games.filter_map(|code| judge(&code, &mut solver)).counts();
    assert!(verdicts[&(false, true)] >= 35 && verdicts[&(true, false)] >= 4, "{verdicts:?}");
}

#[test]
fn a_proof_about_other_moves_than_the_file_makes_is_not_accepted() {
    let code = |takes| {
        format!(
            "def moves(n): return [n - k for k in {takes} if k <= n]\ndef first_wins(n): return n % 2 == 1"
        )
    };
    let mut readings = readings_of(&game(&code("(1,)")));
    for (takes, is_proved) in [("(1,)", true), ("(1, 3)", false)] {
        let mut oracle = game(&code(takes));
        let mut solver = super::solver();
        let inputs = refute::small_inputs(&mut oracle).unwrap();
        let verdict =
            by_methods(Prover::new(&mut oracle, &mut solver, inputs), &mut readings, &METHODS).unwrap();
        assert_eq!(matches!(verdict, Standing::Proved(_)), is_proved, "{verdict:?}");
    }
}
