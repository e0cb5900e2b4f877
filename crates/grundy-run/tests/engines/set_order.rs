//! Compiled code gives CPython's result for code that iterates a set, or else declines it.

use grundy_core::Budget;
use grundy_lang::{Contract, Entry, Source, Value, forms, parse};
use grundy_run::file::{Engine, GameFile};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{moves, open_with, python, row};

const DECLINED: &str = "the order of a set";
const TOP_LEVEL: &str = "import math, operator
from collections import Counter, defaultdict, deque
from functools import reduce
from itertools import *
from grundy import Cells, Heaps, Sum, mex, pick, regions, xor
TOP = [x for x in {1, 8, -3}]
for FIRST in {1, 8}: break
MEMO = {}
def wins(left):
    if left not in MEMO:
        MEMO[left] = any(not wins(left - {x, x + 1}) for x in left)
    return MEMO[left]
";

fn function(name: &str, body: &str) -> String {
    format!("def {name}(s, row):\n{}\n", body.lines().map(|line| format!("    {line}")).join("\n"))
}

/// All the bodies in one Python child. The position's string says which to run.
fn all_in_python(bodies: &[&str]) -> GameFile {
    let functions =
        bodies.iter().enumerate().map(|(place, body)| function(&format!("f{place}"), body)).join("");
    let all = (0..bodies.len()).map(|place| format!("f{place}")).join(", ");
    let moves =
        format!("def moves(which: str, row: list[int]): yield str([{all}][int(which)](set(row), row)), []");
    python(&format!("{TOP_LEVEL}{functions}{moves}\n"))
}

/// Whether the compiled engine runs the body, and agrees with Python on some random rows.
fn runs_alike(
    body: &str,
    place: usize,
    python: &mut GameFile,
    random: &mut ChaCha8Rng,
) -> Result<bool, String> {
    let mover = "def moves(which: str, row: list[int]): yield str(f(set(row), row)), []\n";
    let text = format!("{TOP_LEVEL}{}{mover}", function("f", body));
    let mut compiled = match open_with(&text, Engine::Compiled, Budget::default()) {
        Err(error) if error.to_string().contains(DECLINED) => return Ok(false),
        opened => opened.map_err(|error| format!("{body}\n  {error}"))?,
    };
    for _ in 0..8 {
        let numbers = (0..random.random_range(2..9)).map(|_| random.random_range(-4..34)).collect_vec();
        let position = [Value::Str(place.to_string()), row(&numbers)];
        let ours = match moves(&mut compiled, &position) {
            Err(error) if error.to_string().contains(DECLINED) => return Ok(false),
            ours => ours.map_err(|error| format!("{body}\n  {error}"))?,
        };
        let theirs = moves(python, &position).map_err(|error| format!("{body}\n  {error}"))?;
        if ours != theirs {
            return Err(format!("{body}\n  on {numbers:?}: {ours:?}, and in Python {theirs:?}"));
        }
    }
    Ok(true)
}

#[test]
fn only_what_cannot_depend_on_the_order_is_compiled() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut wrong = Vec::new();
    for section in include_str!("set_order.txt").split("\n## ").skip(1) {
        let (title, bodies) = section.split_once("\n\n").unwrap();
        let bodies = bodies.split("\n\n").collect_vec();
        let mut python = all_in_python(&bodies);
        for (place, body) in bodies.iter().enumerate() {
            match runs_alike(body, place, &mut python, &mut random) {
                Ok(compiled) if compiled == (title == "Cannot") => {}
                Ok(compiled) => wrong.push(format!("{body}\n  compiled: {compiled}")),
                Err(difference) => wrong.push(difference),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

/// Statements for the body of a loop over `s`. Each `?` becomes a condition, and each `$` a number.
const STATEMENTS: [&str; 22] = [
    "a += $",
    "a ^= $",
    "a = max(a, $)",
    "b = $",
    "b = 1",
    "b = 1 - b",
    "t = $",
    "seen.add($)",
    "seen.discard($)",
    "out.append($)",
    "d[x] = $",
    "d[$] += $",
    "d[$] = 1",
    "if ?: continue",
    "if ?: break",
    "if ?: return [$]",
    "if ?: a += $",
    "if ?: b = 1; break",
    "if $ > a: a = $",
    "if t not in seen: seen.add(t); a += $",
    "if t not in seen and ?: seen.add(t); out.append(t)",
    "if t in seen: continue\nseen.add(t)",
];
const CONDITIONS: [&str; 7] = ["x % 2", "x > 20", "x < 0", "t == 1", "x + 1 in s", "t in seen", "a > 9"];
const NUMBERS: [&str; 10] = ["x", "x", "x % 3", "x % 3", "t", "t", "2", "a", "b", "len(seen)"];
const RESULTS: [&str; 9] =
    ["[a]", "[b]", "[a, b]", "[t]", "sorted(seen)", "sorted(out)", "out", "list(d)", "sorted(d.values())"];

fn random_loop(random: &mut ChaCha8Rng) -> String {
    let heads = ["for x in s:", "for x in [*s]:", "while todo:\n    x = todo.pop()"];
    let mut text = "a = b = t = 0\nseen, out, d, todo = {1}, [0], Counter([0]), set(s)\n".to_owned();
    text += heads.choose(random).unwrap();
    text += "\n    t = x % 4";
    for _ in 0..random.random_range(1..=3) {
        text += "\n    ";
        for letter in STATEMENTS.choose(random).unwrap().chars() {
            match letter {
                '?' => text += CONDITIONS.choose(random).unwrap(),
                '$' => text += NUMBERS.choose(random).unwrap(),
                '\n' => text += "\n    ",
                _ => text.push(letter),
            }
        }
    }
    format!("{text}\nreturn {}", RESULTS.choose(random).unwrap())
}

#[test]
fn a_random_loop_over_a_set_is_declined_or_agrees_with_python() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let bodies = (0..200).map(|_| random_loop(&mut random)).collect_vec();
    let mut python = all_in_python(&bodies.iter().map(String::as_str).collect_vec());
    let mut compiled = 0;
    for (place, body) in bodies.iter().enumerate() {
        let ran = runs_alike(body, place, &mut python, &mut random);
        compiled += usize::from(ran.unwrap_or_else(|difference| panic!("{difference}")));
    }
    assert!((20..180).contains(&compiled), "{compiled} were compiled");
}

#[test]
fn a_position_may_take_the_members_of_a_set_but_not_their_order() {
    let cases = [
        ("row: list[int]", "yield list(set(row))", false),
        ("row: tuple[int, ...]", "yield (x - 1 for x in set(row))", false),
        ("a, b", "yield tuple({a, b + 1})", false),
        ("row: list[int], n", "return [([*set(row)], n)]", false),
        ("row: list[int]", "yield Sum([1], list(set(row)))", false),
        ("row: list[int]", "yield set(row)", true),
        ("heaps: Heaps", "yield [x - 1 for x in set(heaps)]", true),
        ("cells: Cells", "yield [(y, x) for x, y in cells]", true),
        ("row: list[int]", "yield Sum(*[[x] for x in set(row)])", true),
        ("men: set[int]", "return [men - {x} for x in men]", true),
    ];
    for (parameters, body, is_safe) in cases {
        let text = format!("{TOP_LEVEL}def moves({parameters}): {body}\n");
        let module = parse::parse(Source::new("game.py", text)).unwrap();
        let contract = Contract::read(&module).unwrap().unwrap();
        let declined = grundy_lang::compile::compile(&module, &contract, Entry::Moves).err();
        assert_eq!(declined.is_none(), is_safe, "{body}: {declined:?}");
        if !is_safe {
            let fault = forms::of(&module, &contract, Entry::Moves).err().unwrap();
            assert!(fault.message.contains(DECLINED), "{body}: {fault}");
        }
    }
}
