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
    let (mut text, letters) = (String::new(), template.as_bytes());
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
    let (position, budget, mut results) =
        (twins.game.position(values).unwrap(), twins.game.options().budget.clone(), Vec::new());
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

/// Gives how many of the programs had forms.
fn compare(
    grammar: &Grammar,
    template: &str,
    programs: u64,
    position: impl Fn(&mut ChaCha8Rng) -> Vec<Value>,
) -> usize {
    let mut read = 0;
    let programs = std::env::var("FUZZ").map_or(0..programs, |n| 1000..n.parse().unwrap());
    for seed in programs {
        let mut rng = seeded(seed);
        let code = fill(&mut rng, grammar, template, 3);
        let Ok(module) = grundy_lang::parse::parse(Source::new("game.py", format!("{IMPORTS}{code}\n")))
        else {
            continue;
        };
        let contract = grundy_lang::Contract::read(&module).unwrap().unwrap();
        let Ok((vars, reading)) = forms::of(&module, &contract, Entry::Moves) else { continue };
        read += 1;
        let mut twins = Twins::new(&code);
        for _ in 0..6 {
            let values = position(&mut rng);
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
    }
    read
}

#[test]
fn loops_on_numbers_have_the_moves_of_their_forms() {
    let template = "LONG = [x * x // 9 for x in range(260)]\nBUILT = [1, 2]\nwhile BUILT[-1] < 30: BUILT.append(BUILT[-2] + 5)\n\
                    def moves(n, m):\n k = I\n s = I\n L\n Z";
    let position = |rng: &mut ChaCha8Rng| ints(&[rng.random_range(0..20), rng.random_range(-1..7)]);
    let read = compare(ON_NUMBERS, template, 120, position);
    assert!(read > 30, "{read}");
    println!("{read}");
}

#[test]
fn edits_of_rows_have_the_moves_of_their_forms() {
    let position = |rng: &mut ChaCha8Rng| {
        vec![Value::Row((0..rng.random_range(1..4)).map(|_| Value::Int(rng.random_range(0..5))).collect())]
    };
    let read = compare(ON_ROWS, "def moves(h: list[int]):\n k = 1\n N\n L", 150, position);
    assert!(read > 30, "{read}");
    println!("{read}");
}
