//! Terms, and the queries made of them, against CPython running the same code.

use std::collections::BTreeSet;

use grundy_core::Player;
use grundy_lang::forms::{self, Fold, Scope, Term};
use grundy_lang::{Span, Value};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{IMPORTS, game, provable, readings_of, solver};
use crate::prove::game::Game;
use crate::prove::prover::{Claim, Prover};
use crate::prove::testing::on_python;
use crate::prove::{Halt, Oracle, Tuple, refute};

/// Options in one order, with each row ascending.
fn tidy(options: Vec<Vec<Tuple>>) -> BTreeSet<Vec<Tuple>> {
    let sorted = |value: Value| {
        if let Value::Row(items) = value { Value::Row(items.into_iter().sorted().collect()) } else { value }
    };
    let part = |part: Tuple| part.into_iter().map(sorted).collect_vec();
    options.into_iter().map(|parts| parts.into_iter().map(part).sorted().collect()).collect()
}

#[test]
fn forms_give_the_moves_that_the_file_gives() {
    for code in provable() {
        let mut oracle = game(code);
        let game = readings_of(&oracle).game().unwrap();
        let inputs = refute::small_inputs(&mut oracle).unwrap();
        assert!(inputs.len() > 20, "{code}");
        for inputs in inputs.iter().step_by(3) {
            let start = oracle.start(inputs).unwrap();
            let claim = oracle.first_wins(inputs).unwrap();
            assert_eq!(tidy(vec![game.opening(inputs).unwrap()]), tidy(vec![start.clone()]), "{code}");
            assert_eq!(Scope::new(&game.inputs, inputs).holds(&game.claim.term), Some(claim), "{code}");
            for (position, (forms, player)) in
                start.iter().cartesian_product(game.sides.iter().zip([Player::Left, Player::Right]))
            {
                let ours = game.options(position, forms.clone()).unwrap();
                let theirs = oracle.options(position, player).unwrap();
                assert_eq!(tidy(ours), tidy(theirs), "{position:?} in\n{code}");
            }
        }
    }
}

/// Fills templates at random: `E` is a number, `T` a test, `S` a statement and `C` a small constant.
struct Writer {
    random: ChaCha8Rng,
    numbers: Vec<&'static str>,
}

/// What the queries say exactly.
const EXACT: [&str; 17] = [
    "(E + E)",
    "(E - E)",
    "(E * C)",
    "(E * E)",
    "(E // E)",
    "(E % E)",
    "(E // C)",
    "(E % C)",
    "-E",
    "~E",
    "abs(E)",
    "min(E, E)",
    "max(E, E, C)",
    "(E if T else E)",
    "(E & 6)",
    "(3, E, -1)[E]",
    "(E or E)",
];

const OTHERS: [&str; 27] = [
    "(E ^ E)",
    "(E & E)",
    "(E | E)",
    "(a & (a - 1))",
    "(E << abs(E) % 9)",
    "(E >> E)",
    "(3 ** (E % 12))",
    "(E ** 2)",
    "isqrt(E)",
    "gcd(E, E)",
    "(E).bit_length()",
    "(E).bit_count()",
    "is_prime(E)",
    "sorted((E, E, C))[1]",
    "divmod(E, E)[1]",
    "len(h)",
    "h.count(E)",
    "sum(x % 3 for x in h if x > C)",
    "sum(x // 2 - a for x in h)",
    "xor(h)",
    "xor(x % 4 for x in h)",
    "max(h)",
    "min((x + E for x in h if x != 2), default=C)",
    "len(h + [E])",
    "sum(x * y for x in h for y in h)",
    "sum(range(E % 7, E % 9, 2))",
    "(min(h, default=0) >= C)",
];

const TESTS: [&str; 8] =
    ["E < E", "E == E", "E <= E < E", "not T", "(T and T)", "(T or T)", "E in (1, E)", "(E, E) >= (E, C)"];

const STATEMENTS: [&str; 14] = [
    "a = E",
    "a, b = b, E",
    "b += E",
    "if T:\n S",
    "if T:\n return E",
    "if T:\n S\nelif T:\n S\nelse:\n S",
    "for i in 1, 2, E:\n if i > E: continue\n S\n if T: break\nelse:\n S",
    "for x in h:\n if x < C: continue\n a += x",
    "for x in h:\n b = max(b, x - a)\n S",
    "for x in h:\n if x == E: return C",
    "out = [E]\nfor i in range(E % 20):\n if i > E: break\n out.append(i)\na = sum(out)",
    "k = 1\nwhile k <= b:\n a ^= k\n k *= 2",
    "row = [a, b]\nsame = row\nif T: same[E] = C\nb = row[0] - row[1]",
    "assert T or T or T",
];

impl Writer {
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut text = String::new();
        for letter in template.chars() {
            let options: &[&str] = match (letter, depth) {
                ('C', _) => &["1", "2", "3", "(-2)", "5", "0"],
                ('E', 0) => &["a", "b", "a", "b", "C"],
                ('T', 0) => &TESTS[..2],
                ('S', 0) => &STATEMENTS[..3],
                ('E', _) => &self.numbers,
                ('T', _) => &TESTS,
                ('S', _) => &STATEMENTS,
                _ => {
                    text.push(letter);
                    continue;
                }
            };
            let chosen = *options.choose(&mut self.random).unwrap();
            let indent = text.chars().rev().take_while(|letter| *letter == ' ').count();
            text += &self
                .fill(chosen, depth.saturating_sub(1))
                .replace('\n', &format!("\n{}", " ".repeat(indent)));
        }
        text
    }
}

/// A function as terms, some arguments, and what CPython makes of them; `None` if it raises.
struct Trial<'a> {
    code: &'a str,
    game: &'a Game,
    reading: &'a forms::Reading<Term>,
    values: Tuple,
    result: Option<i64>,
}

fn trials(
    numbers: &[&'static str],
    (body, depth): (&str, u32),
    (count, each): (usize, usize),
    mut check: impl FnMut(&mut dyn Oracle, Trial<'_>),
) {
    let mut writer = Writer { random: ChaCha8Rng::seed_from_u64(7), numbers: numbers.to_vec() };
    let codes =
        (0..count).map(|at| format!("def f{at}(a, b, h):\n{}\n", writer.fill(body, depth))).collect_vec();
    let calls = (0..count).map(|at| format!("f{at}")).join(", ");
    let mut oracle = on_python(&format!(
        "{IMPORTS}{}def start(a, b, h: Heaps, which): return int([{calls}][which](a, b, h)), 0, h\ndef moves(a, b, h: Heaps): return []\n",
        codes.concat()
    ));
    let mut game = readings_of(&self::game(PLAIN)).game().unwrap();
    for (at, code) in codes.iter().enumerate() {
        let Ok(reading) = forms::term(oracle.module(), &mut game.vars, &format!("f{at}"), &game.position)
        else {
            continue;
        };
        for _ in 0..each {
            let random = &mut writer.random;
            let heaps = Value::heaps(
                (0..random.random_range(0..5)).map(|_| Value::Int(random.random_range(1..8))).collect_vec(),
            );
            let values = vec![random.random_range(-9..12).into(), random.random_range(-9..12).into(), heaps];
            let result = match oracle.start(&[values.clone(), vec![Value::Int(at as i64)]].concat()) {
                Ok(parts) if let Some(result) = parts[0][0].as_int() => Some(result),
                Ok(_) => continue,
                Err(Halt::Fault(_)) => None,
                Err(limit) => panic!("{limit}"),
            };
            check(&mut oracle, Trial { code, game: &game, reading: &reading, values, result });
        }
    }
}

const PLAIN: &str = "def moves(a, b, h: Heaps): return []\ndef first_wins(a, b, h: Heaps): return False";

#[test]
fn terms_agree_with_python_and_lose_no_error() {
    let mut agreed = 0;
    let mut raised = 0;
    trials(&[&EXACT[..], &OTHERS].concat(), (" S\n S\n return a - 2 * b", 2), (250, 8), |_, trial| {
        let mut scope = trial.game.scope(&trial.values);
        let (Some(hazard), Some(value)) =
            (scope.met(&trial.reading.hazards), scope.value(&trial.reading.value))
        else {
            return;
        };
        match trial.result {
            Some(result) => assert_eq!(value, result, "{:?} in\n{}", trial.values, trial.code),
            None => assert!(hazard.is_some(), "{:?} raises in\n{}", trial.values, trial.code),
        }
        *(if trial.result.is_some() { &mut agreed } else { &mut raised }) += 1;
    });
    assert!(agreed > 900 && raised > 60, "{agreed} agreed and {raised} raised");
}

/// For each trial, checks that a query allows Python's result; and if `exact`, that it allows no other.
fn queries_agree(numbers: &[&'static str], count: usize, exact: bool) {
    let mut solver = solver();
    let mut asked = 0;
    trials(numbers, (" return E", 2), (count, 2), |oracle, Trial { code, game, reading, values, result }| {
        let Some(result) = result else { return };
        let heaps = game.position[2];
        let sizes = values[2].items().unwrap();
        let mut given =
            (0..2).map(|at| Term::Var(game.position[at]).equals(values[at].as_int().unwrap())).collect_vec();
        given.push(Term::Len(heaps).equals(sizes.len() as i64));
        if !exact {
            for (count, size) in sizes.iter().dedup_with_count() {
                let same = Term::Var(game.item).equals(size.as_int().unwrap()).number();
                given.push(Term::fold(Fold::Sum, game.over(heaps, same)).equals(count as i64));
            }
        }
        let mut prover = Prover::new(oracle, &mut solver, Vec::new());
        let mut allows = |outcome: Term| {
            let question = Term::all(given.clone()) & outcome;
            let claim = Claim::new("test", Span::default(), "it is so");
            prover
                .model(game, &claim, |problem| problem.given(&game.position, &question).0)
                .unwrap()
                .is_some()
        };
        let same = reading.value.clone().number().equals(result);
        assert!(allows(same.clone()), "{result} is ruled out for {values:?} in\n{code}");
        assert!(!exact || !allows(!same), "more than {result} is allowed for {values:?} in\n{code}");
        asked += 1;
    });
    assert!(asked > count, "{asked}");
}

#[test]
fn queries_are_exact_on_arithmetic() {
    queries_agree(&EXACT, 80, true);
}

#[test]
fn queries_never_rule_out_what_python_computes() {
    queries_agree(&OTHERS, 100, false);
}
