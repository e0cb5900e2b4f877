//! The compiled engine against CPython, on chosen corners; `tests/` has the random programs.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grundy_core::{Budget, Game, Limit, Player};
use grundy_lang::{Entry, Source, Value};
use itertools::Itertools;
use num_bigint::BigInt;
use rand::{Rng, SeedableRng};

use crate::Error;
use crate::file::{Engine, GameFile, Options};

/// Makes a position from a source of random numbers below a bound.
type Maker = dyn Fn(&mut dyn FnMut(i64) -> i64) -> Vec<Value>;

fn open(text: &str, engine: Engine) -> GameFile {
    GameFile::open(Source::new("game.py", text), Options { engine, ..Options::default() }).unwrap()
}

/// Each move's parts, with `parts` applied.
fn moves(file: &mut GameFile, values: &[Value]) -> Result<Vec<Vec<Vec<Value>>>, Error> {
    let position = file.position(values)?;
    let mut found = Vec::new();
    assert_eq!(file.values(position)?, values);
    file.moves_in_parts(&position, Player::Left, &mut |next| {
        found.push(next.parts.to_vec());
        ControlFlow::Continue(())
    })?;
    let mut bulk = Vec::new();
    if !file.contract().has(Entry::Parts) && file.moves_in_bulk(&position, Player::Left, &mut bulk) {
        assert_eq!(
            bulk.into_iter().sorted().collect_vec(),
            found.concat().into_iter().sorted().collect_vec()
        );
    }
    let mut canonical = |part| {
        let values = file.values(part).unwrap();
        assert_eq!(file.position(&values).unwrap(), part, "{values:?} has two keys");
        values
    };
    Ok(found.into_iter().map(|parts| parts.into_iter().map(&mut canonical).collect()).collect())
}

#[test]
fn corners_of_python() {
    let corners = include_str!("corners.py");
    let mut python =
        open(&format!("{corners}\ndef moves(s: str, n): yield str(globals()[s](n)), 0"), Engine::Python);
    let names =
        corners.lines().filter_map(|line| line.strip_prefix("def ")?.split_once('(').map(|(name, _)| name));
    let mut wrong = Vec::new();
    for name in names.filter(|name| name.starts_with("case_")) {
        let mut compiled =
            open(&format!("{corners}\ndef moves(s: str, n): yield str({name}(n)), 0"), Engine::Compiled);
        let differs = |n: i64| {
            let [ours, theirs] = [&mut compiled, &mut python].map(|file| {
                match moves(file, &[Value::Str(name.into()), n.into()]) {
                    Ok(moves) => moves[0][0][0].to_string(),
                    Err(Error::Fault(fault)) if !fault.message.contains("compiled engine") => {
                        format!(
                            "a fault on line {:?}",
                            fault.span.map(|span| file.module().source.line(span))
                        )
                    }
                    Err(error) => error.to_string(),
                }
            });
            (ours != theirs).then(|| format!("{name}({n}):\n  {ours}\n  {theirs}"))
        };
        wrong.extend((-1..8).find_map(differs));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn keys_are_canonical_on_both_sides_of_the_inline_limit() {
    let text = "from grundy import *
def moves(cells: Cells):
    for x, y in cells:
        if (x, y + 1) in cells or (x - 1, y) not in cells:
            yield cells - {(x, y), (x, y + 1), (x - 9, y + 40)}
";
    let splits = [
        "for r in regions(c): yield shape(r, turns=True)",
        "return [shape(r) for r in regions(c)]",
        "yield from regions(c)",
        "yield shape(c, True)",
        "yield from map(shape, regions(c))",
    ];
    let heaps = "from grundy import *
def moves(heaps: Heaps):
    yield from (rest + [x + 9, x - 1] for x, rest in pick(heaps))
    yield from (rest + [x * y] for x, y, rest in pick(heaps, 2) if x % 3)
    yield from (rest + [x // y, x % 2] for x, y, rest in pick(heaps, 2))
";
    let mixed = "def moves(n, flag: bool, row: list[int], text: str, marks: set[int]):
    yield -n * 9, not flag, row + [n % 5], text + 'xé'[flag], marks | {n}
";
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut agree = |text: &str, make: &Maker| {
        let mut files = [Engine::Compiled, Engine::Python].map(|engine| open(text, engine));
        for _ in 0..25 {
            let values = make(&mut |below| random.random_range(0..below));
            let [ours, theirs] = files
                .each_mut()
                .map(|file| moves(file, &values).unwrap().into_iter().sorted().dedup().collect_vec());
            assert_eq!(ours, theirs, "{text}{values:?}");
        }
    };
    for split in splits {
        agree(&format!("{text}def parts(c: Cells):\n    {split}\n"), &|below| {
            let width = 1 + below(10);
            let height = 1 + below(8);
            let shift = below(8) / 7;
            vec![Value::set(
                (0..below(50)).map(|_| Value::Row(vec![(below(width) - shift).into(), below(height).into()])),
            )]
        });
    }
    agree(heaps, &|below| {
        let most = 1 + below(60);
        vec![Value::heaps((0..below(12)).map(|_| below(most).into()))]
    });
    agree(mixed, &|below| {
        let row = Value::Row((0..below(5)).map(|_| (below(9) - 1).into()).collect());
        vec![
            (below(300) - 9).into(),
            Value::Bool(below(2) == 1),
            row,
            Value::Str("ab".repeat(below(4) as usize)),
            Value::set([below(20).into()]),
        ]
    });
}

#[test]
fn rows_and_strings_that_are_packed_as_they_are_made_agree_with_python() {
    let rows = [
        "r[:i] + tuple(min(x, k) for x in r[i:])",
        "r[:i] + (k * k * k,) + r[i + 1 :]",
        "r[i:] + r[:k] + r[-k:i]",
        "(*r[:i], k - 2, *r[i + 2 :], True)",
        "[x - 1 if j == i else x for j, x in enumerate(r) if x]",
        "tuple([k] + list(r[::-1]) + [x << i for x in r[k:]])",
        "r[k:i]",
        "r[:i] + [k]",
        "r[:i] + (12 // k,) + (r[i + k],)",
        "r + (k / 1,)",
        "tuple(''.join(r))",
    ];
    let strings = [
        "r[:i] + 'ba' + r[i + 2 :]",
        "r[:i] + r[i:][::-1]",
        "r[k:] + 'xyzzy' + r[:k] + 'é' * (k == 3)",
        "''.join('a' if j == i else x + x * (j == k) for j, x in enumerate(r))",
        "''.join([r[i:], 'c'])",
        "r[:i] + ('a',)",
    ];
    let lists = ["r[:i] + [k] + r[i + 1 :]", "r[k:] + r[:i] + [r.pop()]", "(r.append(k) or r[1:]) + r[:1]"];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    for (annotation, results) in [("tuple[int, ...]", &rows[..]), ("str", &strings), ("list[int]", &lists)] {
        for result in results {
            let loops = "for i in range(len(r)):\n  for k in range(4):";
            let text = format!("def moves(r: {annotation}):\n {loops}\n   yield {result}\n");
            let mut files = [Engine::Auto, Engine::Python].map(|engine| open(&text, engine));
            for _ in 0..12 {
                let length = random.random_range(0..22);
                let most = 1 << random.random_range(1..9);
                let items = (0..length).map(|_| random.random_range(0..most));
                let value = match annotation {
                    "str" => Value::Str(items.map(|item| char::from(b'a' + (item % 26) as u8)).collect()),
                    _ => Value::Row(items.map(Value::Int).collect()),
                };
                let [ours, theirs] =
                    files.each_mut().map(|file| moves(file, std::slice::from_ref(&value)).ok());
                assert_eq!(ours, theirs, "{text}{value}");
            }
        }
    }
}

#[test]
fn a_result_that_does_not_pack_reads_a_defaultdict_once() {
    let ints = |items: &[i64]| Value::Row(items.iter().copied().map(Value::Int).collect());
    for (annotation, result, position, expected) in [
        ("tuple[int, ...]", "(len(d), d[0] + 1000)", ints(&[1; 7]), ints(&[0, 1000])),
        ("str", "'bc'[len(d)] + r[d[0] :]", Value::Str("aa".into()), Value::Str("baa".into())),
    ] {
        let body = format!("d = defaultdict(int)\n yield {result}");
        let text = format!("from collections import defaultdict\ndef moves(r: {annotation}):\n {body}\n");
        assert_eq!(moves(&mut open(&text, Engine::Compiled), &[position]).unwrap(), [[[expected]]]);
    }
}

#[test]
fn lone_squares_are_left_out_of_a_split_only_if_they_are_dead() {
    let cells = |squares: &[[i64; 2]]| {
        vec![Value::set(squares.iter().map(|at| Value::Row(at.map(Value::Int).into())))]
    };
    for (guard, left) in [("(x + 1, y) in c", 1), ("(x, y) != (1, 1)", 3)] {
        let moves_of = format!("def moves(c: Cells):\n for x, y in c:\n  if {guard}: yield c - {{(x, y)}}");
        let parts = "def parts(c: Cells): return [shape(r) for r in regions(c)]";
        let mut file = open(&format!("from grundy import *\n{moves_of}\n{parts}"), Engine::Compiled);
        let found = moves(&mut file, &cells(&[[0, 0], [1, 0], [3, 0], [5, 0], [5, 1]])).unwrap();
        assert_eq!(found[0].len(), left, "{guard}");
    }
}

#[test]
fn a_dense_table_is_the_same_with_any_number_of_threads() {
    let moves = "def moves(a, b):\n yield from ((x, b) for x in range(a - b - 1, -1, -b - 1))\n if b: yield a, b // 2";
    for last in ["pass", "if a and b < 39: yield a - 1, b + 1", "if (a, b) == (30, 30): yield a, b"] {
        let fill = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                open(&format!("{moves}\n {last}"), Engine::Compiled).dense(&[40, 40], true).unwrap()
            })
        };
        let mut plain = vec![super::UNSOLVED; 40 * 40];
        let mut file = open(&format!("{moves}\n {last}"), Engine::Compiled);
        let mut solver = grundy_core::Solver::new(Budget::default());
        let alone = fill(1).unwrap();
        for (index, entry) in
            plain.iter_mut().enumerate().filter(|(index, _)| alone[*index] != super::UNSOLVED)
        {
            let position = file.position(&[index as i64 / 40, index as i64 % 40].map(Value::Int)).unwrap();
            *entry = solver.nimber(&mut file, &[position]).unwrap().unwrap() as u16;
        }
        assert_eq!(alone, plain, "{last}");
        assert_eq!(alone.contains(&super::UNSOLVED), last.contains("30"));
        assert!([2, 5].into_iter().all(|threads| fill(threads).unwrap() == alone), "{last}");
    }
}

#[test]
fn a_call_that_outgrows_64_bits_goes_to_python_with_one_note() {
    let text =
        "def moves(n):\n    yield 1\n    yield n * n\ndef inputs(size):\n    yield from (3, 3, 2 ** size)\n";
    let notes = Arc::new(Mutex::new(Vec::new()));
    let noted = notes.clone();
    let note = Arc::new(move |line: &str| noted.lock().unwrap().push(line.to_owned()));
    let mut file =
        GameFile::open(Source::new("game.py", text), Options { note, ..Options::default() }).unwrap();
    let power = |exponent| Value::from(BigInt::from(2).pow(exponent));
    assert_eq!(moves(&mut file, &[power(31)]).unwrap()[1], [[power(62)]]);
    assert!(notes.lock().unwrap().is_empty());
    assert_eq!(moves(&mut file, &[power(32)]).unwrap().last().unwrap(), &[[power(64)]]);
    assert_eq!(moves(&mut file, &[power(64)]).unwrap(), [[[power(0)]], [[power(128)]]]);
    let mut listed = Vec::new();
    file.inputs(70, &mut |_, inputs| {
        listed.extend_from_slice(inputs);
        Ok(ControlFlow::Continue(()))
    })
    .unwrap();
    assert_eq!(listed, [3.into(), 3.into(), power(70)]);
    assert_eq!(
        *notes.lock().unwrap(),
        ["line 3 of game.py uses a number that outgrows 64 bits, so it runs in Python, which is slower"]
    );
    let refused = moves(&mut open(text, Engine::Compiled), &[power(32)]).unwrap_err();
    assert_eq!(refused.to_string(), "the compiled engine cannot run a number that outgrows 64 bits");
}

#[test]
fn what_is_not_called_need_not_compile() {
    let text = "import heapq\nclass Unused: pass\ndef moves(n): return range(n)\ndef inputs(size): yield Unused().of(size)\n";
    assert_eq!(moves(&mut open(text, Engine::Compiled), &[2.into()]).unwrap().len(), 2);
}

#[test]
fn results_are_given_once_though_the_call_starts_again() {
    let text = "def moves(n):\n    yield 1\n    yield len([0] * n)\n    yield len([0] * (9 * n))\n";
    let found = moves(&mut open(text, Engine::Compiled), &[500_000.into()]).unwrap();
    assert_eq!(found.concat().concat(), [1, 500_000, 4_500_000].map(Value::Int));
}

#[test]
fn the_budget_stops_a_loop_over_places_whose_results_do_not_pack() {
    let text = "def moves(s: str):\n for i in range(len(s)):\n  yield (s + s)[i : i + 1]\n";
    let budget = Budget::default();
    let options = Options { engine: Engine::Compiled, budget: budget.clone(), ..Options::default() };
    let mut file = GameFile::open(Source::new("game.py", text), options).unwrap();
    let position = file.position(&[Value::Str("a".repeat(20_000))]).unwrap();
    let listed = file.moves(&position, Player::Left, &mut |_| {
        budget.interrupt();
        ControlFlow::Continue(())
    });
    assert_eq!(listed.unwrap_err().limit(), Some(Limit::Interrupted));
}

#[test]
fn the_budget_stops_loops_recursion_and_greed() {
    let cases = [
        ("def moves(n):\n    while True: n ^= 1\n", Limit::Time),
        ("def f(n): return n and f(n - 1) + f(n - 1)\ndef moves(n): yield f(200)\n", Limit::Time),
        ("def moves(n): yield len([0] * 10**14)\n", Limit::Memory),
        ("def moves(n): yield len([0] * 10**18)\n", Limit::Memory),
    ];
    for (text, limit) in cases {
        let budget = Budget::new(None, Some(8 << 30));
        let options = Options { engine: Engine::Compiled, budget: budget.clone(), ..Options::default() };
        let mut file = GameFile::open(Source::new("game.py", text), options).unwrap();
        let time = Duration::from_millis(if limit == Limit::Time { 50 } else { 600_000 });
        assert_eq!(
            budget.within(time, || moves(&mut file, &[1.into()])).unwrap_err().limit(),
            Some(limit),
            "{text}"
        );
    }
}

#[test]
fn a_top_level_that_fails_is_a_fault_before_any_call() {
    let tops = ["raise ValueError('not yet')", "def test(): raise ValueError('not yet')\ntest()"];
    for (top, engine) in
        tops.iter().flat_map(|top| [Engine::Auto, Engine::Compiled, Engine::Python].map(|it| (top, it)))
    {
        let source = Source::new("game.py", format!("{top}\ndef moves(n): return range(n)\n"));
        let error = GameFile::open(source, Options { engine, ..Options::default() }).err().unwrap();
        assert!(error.to_string().contains("not yet"), "{error}");
    }
}

/// Work is counted as the budget's polls are: by turns of loops, and by the words that routines move.
#[test]
fn changes_to_large_collections_take_constant_work() {
    let loops = [
        ("s = set()", "s.add(-x)"),
        ("s = set()", "s |= {(x * 7919 % n, x)}"),
        ("s = set()", "s.update([str(-x)])"),
        ("s = set(range(n))", "s.remove(x * 7919 % n)"),
        ("s = set(range(n))", "s -= {x * 7919 % n}"),
        ("s = set(range(n))", "s ^= {x * 7919 % n, -x}"),
        ("s = set()", "s.add(-x); t = len(s & {x}), {x} <= s, s.isdisjoint([x]), s == {x}"),
        ("s = {x: x for x in range(n)}", "del s[x * 7919 % n]; t = x in s.keys()"),
        ("s = deque()", "s.appendleft(x); s.append(x)"),
        ("s = ''", "s += 'a'"),
    ];
    for (before, turn) in loops {
        let body = format!(" {before}\n for x in range(n):\n  {turn}\n yield len(s)\n");
        let text = format!("from collections import deque\ndef moves(n):\n{body}");
        let checks = |n: i64| {
            let budget = Budget::new(None, Some(8 << 30));
            let options = Options { engine: Engine::Compiled, budget, ..Options::default() };
            let mut file = GameFile::open(Source::new("game.py", &text), options).unwrap();
            let before = Budget::checks_on_this_thread();
            moves(&mut file, &[n.into()]).unwrap();
            Budget::checks_on_this_thread() - before
        };
        let small = checks(10_000);
        let large = checks(160_000);
        assert!(large < 100 * small, "{turn}: {small} checks, and {large} for 16 times the size");
    }
}
