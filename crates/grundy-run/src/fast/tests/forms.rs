//! The forms of random loops against the moves that the engine makes, and then the paths against search.

use std::time::Duration;

use grundy_lang::Entry;
use grundy_lang::forms::{self, Scope, Var};

use super::*;

/// For each capital letter, what it may stand for. At the greatest depth only the first three may.
type Grammar = [(char, &'static [&'static str])];

const ON_NUMBERS: &Grammar = &[
    ('C', &["1", "2", "3", "0", "5"]),
    ('I', &["1", "0", "n", "2", "m", "n - 1"]),
    (
        'E',
        &[
            "k",
            "s",
            "n",
            "k",
            "C",
            "k * k",
            "n - k",
            "n - s",
            "2 * k + m",
            "s // 2",
            "min(k, m)",
            "n // k",
            "int((n - k) / 2)",
            "math.ceil(k / 3)",
            "int(n ** 0.5 + 1)",
            "math.ceil(math.sqrt(k))",
            "round(k ** 0.5)",
            "int(math.log2(k))",
            "math.ceil(math.log2(n))",
            "range(m, n, 2)[k]",
            "LONG[k]",
        ],
    ),
    (
        'T',
        &[
            "k <= n",
            "s < n",
            "k > m",
            "k * k > n",
            "E < E",
            "E >= E",
            "k == m",
            "k % 2",
            "(T and T)",
            "(T or T)",
            "min(n - k, m + s) >= 0",
            "2 * k > n",
            "k >= 0",
            "k < n / 2",
            "k <= n ** 0.5",
            "k != n / 3",
            "k in LONG",
            "k in range(n)[2:]",
            "(s := k * k) <= n",
        ],
    ),
    (
        'R',
        &[
            "range(n)",
            "range(1, n + 1)",
            "range(n, m, -1)",
            "range(m, n, 3)",
            "range(n, -2, -2)",
            "LONG",
            "BUILT",
            "reversed(R)",
            "list(R)[m:]",
            "list(R)[-C:m - 4]",
            "list(R)[::-1]",
            "[x * x for x in R]",
            "[x for x in R if x % 3]",
            "list(takewhile(lambda x: x * x < n, R))",
            "sorted(R)",
            "[x - y for x, y in zip(R, R)]",
            "[x * y for x, y in enumerate(R, m)]",
            "[x + y for x, y in zip(repeat(m), R)]",
            "[y - x for x, y in combinations(range(m, n), 2)]",
            "(set(R) & {2, m, n})",
            "(set(R) | {m})",
        ],
    ),
    (
        'S',
        &[
            "k += C",
            "s += k",
            "yield E, m",
            "k -= C",
            "k *= 2",
            "s = k * k",
            "s -= m",
            "k, s = s, k + s",
            "if T: break",
            "if T: continue",
            "if T: return",
            "if T:\n S\nelse:\n S",
            "if T:\n S\n S",
            "yield k, s",
        ],
    ),
    (
        'L',
        &[
            "while T:\n yield E, s\n S\n k += C",
            "while T:\n S\n S\n yield E, m",
            "for k in R:\n S\n yield E, s\n S",
            "for k in R:\n if T: break\n s += k\n yield s, m",
            "for k in R:\n if T:\n  yield k, m\n else:\n  return",
            "while k < n:\n S\n k += 2\n S",
            "while k > m:\n yield k, s\n s += k\n k -= C",
            "while True:\n k += 1\n if T: break\n S\n if k > 9: return\n yield E, s",
            "for k in count(I, 2):\n S\n if k > n: return\n yield E, s",
            "for j in range(m):\n L",
            "for j in 1, 2:\n k = j\n L",
            "while s <= n:\n yield n - s, m\n k, s = s, k + s",
        ],
    ),
    ('Z', &["pass", "yield 0, 0", "yield s, m", "yield k, m", "k = I\ns = I\nL"]),
];

const ON_TOTALS: &Grammar = &[
    ('I', &["1", "0", "m", "n"]),
    ('E', &["k", "1", "m", "k * k", "n - k", "s", "k // 2", "k % m"]),
    ('T', &["k > m", "k % 2", "k == 0", "k * k > n", "s < n", "b", "not b", "(T and T)", "(T or T)"]),
    (
        'R',
        &[
            "range(n)",
            "range(n, m, -2)",
            "(0, 3)",
            "chain(R, R)",
            "(y for x in R for y in (0, x))",
            "(y for x in R for y in range(x % 3))",
            "(x for x in R if x % 3)",
            "odd(n)",
            "map(lambda x: x + m, R)",
            "takewhile(lambda x: x < n, R)",
            "takewhile(lambda x: x < n, count(m))",
            "reversed(list(R))",
            "(R if m > 2 else R)",
        ],
    ),
    (
        'S',
        &[
            "s += E",
            "out.append(E)",
            "s = max(s, E)",
            "s = min(s, E)",
            "s ^= E",
            "s = E",
            "b = b or k > m",
            "b = b and k != 2",
            "if T: b = True",
            "if T: b = False",
            "if T: return 7",
            "if T: return k",
            "if T: break",
            "if T: continue",
            "if T:\n S\nelse:\n S",
            "if k == 0:\n S\nelse:\n S",
            "s += sum(R)",
            "out += R",
            "assert T",
            "L",
        ],
    ),
    (
        'L',
        &[
            "for k in R:\n S",
            "for k in R:\n S\n S",
            "while k < n:\n k += 2\n S",
            "for k in R:\n S\nelse:\n s += 1",
            "for k in count(I):\n S\n if k > n: break\n S",
            "while True:\n if k > n: return s\n S\n k += 1",
        ],
    ),
];

const ON_ROWS: &Grammar = &[
    ('N', &["new = h[:]", "new = list(h)", "new = h"]),
    ('T', &["k % 2", "x > 2", "k == 1", "new[i] > 0", "new[i] >= k"]),
    (
        'P',
        &["for i, x in enumerate(h):", "for i in range(len(h)):\n x = h[i]", "for i, x in enumerate(new):"],
    ),
    (
        'K',
        &[
            "for k in range(x):",
            "for k in range(1, x + 1):",
            "for k in 1, 2:",
            "for k in (z for y in range(x) for z in (1, 2)):",
            "for k in range(1, new[i] + 1):",
        ],
    ),
    (
        'U',
        &[
            "new[i] -= k",
            "new[i] = k",
            "new[i] = x",
            "new[i] += k",
            "new[i] -= 1",
            "pass",
            "if T: U",
            "if T: break",
            "if T: continue",
            "new.append(k)",
            "del new[i]",
            "if k: new[i] = k\nelse: new.pop(i)",
            "new.sort()",
        ],
    ),
    (
        'Y',
        &[
            "yield new",
            "yield new[:]",
            "yield sorted(new)",
            "yield sorted(new, reverse=True)",
            "yield [y for y in new if y > 0]",
            "yield sorted(y for y in new if y)",
            "yield h[:i] + [k] + h[i + 1:]",
            "yield h[i + 1:] + [k] + h[:i]",
            "yield h[:i] + h[i + 1:] + [k]",
            "yield [k, *(h[:i] + h[i + 1:])]",
            "yield [k if j == i else y for j, y in enumerate(h)]",
            "yield [h[j] for j in range(len(h)) if i != j]",
            "yield h[:i] + ([k] if k else []) + h[i + 1:]",
        ],
    ),
    (
        'L',
        &[
            "P\n N\n K\n  U\n  Y",
            "P\n N\n K\n  new[i] = k\n  Y\n  U",
            "P\n K\n  N\n  U\n  Y",
            "P\n K\n  N\n  U\n  U\n  Y",
            "P\n K\n  U\n  Y\n  U",
            "P\n K\n  new[i] -= k\n  Y\n  new[i] += k\n U",
            "P\n K\n  if T:\n   new[i] -= k\n   Y\n   U",
            "P\n K\n  U\n  Y\n new[i] = x",
            "P\n N\n while new[i] > 0:\n  new[i] -= 1\n  Y\n  U",
        ],
    ),
];

fn fill(rng: &mut ChaCha8Rng, grammar: &Grammar, template: &str, depth: u32) -> String {
    let mut text = String::new();
    let letters = template.as_bytes();
    for (at, letter) in template.char_indices() {
        let is_alone = [at.wrapping_sub(1), at + 1]
            .iter()
            .all(|&at| !letters.get(at).is_some_and(u8::is_ascii_alphabetic));
        let Some((_, options)) = grammar.iter().find(|(name, _)| *name == letter && is_alone) else {
            text.push(letter);
            continue;
        };
        let chosen = one_of(rng, if depth == 0 { &options[..3] } else { options });
        let indent = text.lines().last().map_or(0, |line| line.len() - line.trim_start().len());
        let indent = if text.ends_with('\n') { 0 } else { indent };
        text += &fill(rng, grammar, chosen, depth.saturating_sub(1))
            .replace('\n', &format!("\n{}", " ".repeat(indent)));
    }
    text
}

/// What the moves from a position leave, with rows ascending. `None` for an error, or if there is no end to them.
fn made(twins: &mut Twins, values: &[Value]) -> Option<BTreeSet<Vec<Value>>> {
    let position = twins.game.position(values).unwrap();
    let budget = twins.game.options().budget.clone();
    let mut results = Vec::new();
    let mut sink = |next: grundy_core::Move<'_, Position>| {
        results.extend_from_slice(next.parts);
        if results.len() > 100_000 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    budget.within(Duration::from_secs(5), || twins.game.moves(&position, Player::Left, &mut sink)).ok()?;
    let ascending = |value: Value| {
        value.items().map_or(value.clone(), |items| Value::Row(items.iter().cloned().sorted().collect()))
    };
    let left =
        results.iter().map(|&left| twins.game.values(left).unwrap().into_iter().map(ascending).collect());
    (results.len() <= 100_000).then(|| left.collect())
}

/// Checks the forms of a program at these positions, and gives whether it has any.
fn compare(code: &str, positions: impl IntoIterator<Item = Vec<Value>>) -> bool {
    let Ok(module) = grundy_lang::parse::parse(Source::new("game.py", format!("{IMPORTS}{code}\n"))) else {
        return false;
    };
    let contract = grundy_lang::Contract::read(&module).unwrap().unwrap();
    let Ok((vars, reading)) = forms::of(&module, &contract, Entry::Moves) else { return false };
    let mut twins = Twins::new(code);
    for values in positions {
        let parameters = (0..values.len() as u32).map(Var).collect_vec();
        let mut scope = Scope::new(&parameters, &values);
        let ends = reading.loops.iter().all(|each| scope.each(each, &mut |_| Some(())).is_some());
        let (true, Some(None), Some(options)) =
            (ends, scope.met(&reading.hazards), scope.options(&reading.value, &vars, &parameters))
        else {
            break;
        };
        assert_eq!(
            Some(options.concat().into_iter().collect()),
            made(&mut twins, &values),
            "{values:?} in\n{code}"
        );
        let parts = twins.positions(std::slice::from_ref(&values));
        if twins.fast.outcome(&mut twins.game, &parts).is_ok() {
            twins.agree_on(&[values]);
        }
    }
    true
}

/// `GRUNDY_FUZZ=100` tries a hundred times as many programs.
fn fuzz(grammar: &Grammar, template: &str, position: impl Fn(&mut ChaCha8Rng) -> Vec<Value>) {
    let programs = 150 * std::env::var("GRUNDY_FUZZ").map_or(1, |times| times.parse::<u64>().unwrap());
    let has_forms = |&seed: &u64| {
        let mut rng = seeded(seed);
        let code = fill(&mut rng, grammar, template, 3);
        compare(&code, (0..6).map(|_| position(&mut rng)))
    };
    let read = (0..programs).filter(has_forms).count();
    assert!(read as u64 > programs / 5, "only {read} programs have forms");
}

fn two_numbers(rng: &mut ChaCha8Rng) -> Vec<Value> {
    ints(&[rng.random_range(0..20), rng.random_range(-1..7)])
}

#[test]
fn fuzz_loops_on_numbers() {
    let template = "LONG = [x * x // 9 for x in range(260)]\nBUILT = [1, 2]\nwhile BUILT[-1] < 30: BUILT.append(BUILT[-2] + 5)\n\
                    def moves(n, m):\n k = I\n s = I\n L\n Z";
    fuzz(ON_NUMBERS, template, two_numbers);
}

#[test]
fn fuzz_totals_and_returns() {
    let template = "def odd(n):\n k = 1\n while k < n:\n  yield k\n  k += 2\n\
                    def total(n, m, out):\n k = I\n s = I\n b = m > 3\n L\n return 2 * s + b\n\
                    def moves(n, m):\n out = []\n yield total(n, m, out), -5\n for x in out: yield x, m";
    fuzz(ON_TOTALS, template, two_numbers);
}

#[test]
fn fuzz_edits_of_rows() {
    let position = |rng: &mut ChaCha8Rng| {
        vec![Value::Row((0..rng.random_range(1..4)).map(|_| Value::Int(rng.random_range(0..5))).collect())]
    };
    fuzz(ON_ROWS, "def moves(h: list[int]):\n k = 1\n N\n L", position);
}

#[test]
fn numbers_that_hang_on_when_code_runs_are_not_misread() {
    let in_loop = |result| {
        format!("def late(a, out):\n for k in count():\n  if k > 3: return {result}\n  out.append(k)")
    };
    let tuple = in_loop("a,");
    let generator = in_loop("(x for x in a)");
    let cache = "from functools import cache\n@cache\ndef size(): return len(T)\nT = [1]\nsize()\nT.append(2)\nK = size()";
    for (above, body, most) in [
        ("", "s = 0\n for x in (y for _ in range(20) for y in (0, 1)):\n  s = s + 1 if x else min(s, 2)", 3),
        ("", "g = (s := x for x in (1, 2))\n s = 5\n sum(g)", 2),
        (&tuple, "a = [1]\n t = late(a, [])\n a.append(2)\n s = sum(t[0])", 3),
        (&generator, "a = [1]\n g = late(a, [])\n a.append(2)\n s = sum(g)", 3),
        (cache, "s = K + 0", 1),
    ] {
        let code = format!("{above}\ndef moves(n):\n {body}\n for k in range(1, min(n, s) + 1): yield n - k");
        compare(&code, [ints(&[9])]);
        assert_eq!(made(&mut Twins::new(&code), &ints(&[9])).unwrap().len(), most, "{code}");
    }
}

#[test]
fn an_edit_is_followed_only_if_each_turn_finds_the_item_as_the_forms_say() {
    let each_heap = "def moves(h: list[int]):\n for i, x in enumerate(h):\n  new = h[:]\n  ";
    let in_turn = "for k in (z for y in range(x) for z in (1, 2)):\n   ";
    for (turns, has_forms) in [
        ("for k in range(x):\n   new[i] = k\n   yield new\n   new.pop(i)".to_owned(), false),
        (format!("{in_turn}if k == 1: new[i] -= 1\n   else: yield new"), false),
        (format!("{in_turn}new[i] -= k\n   if k <= x: yield new\n   new[i] += k"), true),
    ] {
        let code = format!("{each_heap}{turns}");
        assert_eq!(compare(&code, [vec![Value::Row(ints(&[2, 0, 1]))]]), has_forms, "{code}");
    }
}

#[test]
fn a_winning_move_has_the_order_in_which_the_file_leaves_a_row() {
    for (takes, is_fast) in [("takes", true), ("tuple(takes[:])", true), ("tuple(sorted(takes))", false)] {
        let code = format!(
            "def moves(n, takes: tuple[int, ...]):\n for k in takes:\n  if k <= n: yield n - k, {takes}"
        );
        let path = Twins::new(&code).agree_on(&[vec![5.into(), Value::Row(ints(&[3, 1]))]]);
        assert_eq!(path.is_some(), is_fast, "{code}");
    }
    for row in ["h", "sorted(h)", "list(reversed(h))"] {
        let code = format!(
            "def moves(h: list[int]):\n for x, rest in pick({row}):\n  for k in range(x): yield rest + [k]"
        );
        assert!(Twins::new(&code).agree_on(&[vec![Value::Row(ints(&[3, 1, 3, 2, 1]))]]).is_some());
    }
}
