//! Templates, reading and writing: tables, and seeded fuzzing.

use std::io::BufReader;

use grundy_core::Budget;
use grundy_lang::contract::Setting;
use grundy_lang::{Diagnostic, Span, Value};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::format::Format;
use super::reader::Reader;
use crate::input::tests::{KINDS, contract, jumble, rounds};
use crate::show;

/// `settings` is `CASES|HEADER|INPUT|OUTPUT`, with an empty part for a default.
fn format(kinds: &str, settings: &str) -> Result<Format, Diagnostic> {
    let mut contract = contract(kinds);
    let judge = &mut contract.judge;
    for (place, text) in [&mut judge.cases, &mut judge.header, &mut judge.input, &mut judge.output]
        .into_iter()
        .zip(settings.split('|'))
    {
        *place = (!text.is_empty()).then(|| Setting { value: text.to_owned(), span: Span::default() });
    }
    Format::of(&contract)
}

/// Every case, read `chunk` bytes at a time.
fn read(format: &Format, text: &[u8], chunk: usize) -> Result<Vec<Vec<Value>>, String> {
    let all = || {
        let from = BufReader::with_capacity(chunk, text);
        let mut reader = Reader::new(format, from, "stdin", Budget::default())?;
        let mut cases = Vec::new();
        while reader.advance()? {
            cases.push(reader.inputs().to_vec());
        }
        reader.finish().map(|()| cases)
    };
    all().map_err(|failure| failure.message().to_owned())
}

fn write(format: &Format, cases: &[Vec<Value>]) -> Option<String> {
    Some(format.join(&cases.iter().map(|case| format.write(case)).collect::<Option<Vec<_>>>()?))
}

#[test]
fn formats_read_and_write_what_contests_use() {
    let table = [
        ("int heaps str", "", "7 2 1 3 ab\n", r#"[7,[1,3],"ab"]"#),
        ("heaps", "counted||len(a)\na", "2\n1\n5\n0\n\n", "[[5]] [[]]"),
        ("int int", "until end", "1 2\n0 0\n", "[1,2] [0,0]"),
        ("int int", "until zeros", "0 5\n5 0\n0 0\n", "[0,5] [5,0]"),
        ("row", "until zeros||len(a)\na", "2\n0 0\n0\n", "[[0,0]]"),
        ("int pairs", "||a\nb[a - 1]", "3\n1 2\n1 3\n", "[3,[[1,2],[1,3]]]"),
        ("row pairs", "||n\na[n]\nb[n-1]", "1\n9\n", "[[9],[]]"),
        ("row", "||n\na[n * (n + 1) // 2]", "2\n1 2 3\n", "[[1,2,3]]"),
        ("row", "||n\na[2**n]", "2\n1 2 3 4\n", "[[1,2,3,4]]"),
        ("grid", "||n m\na[n][m]", "2 3\n1 2 3\n4 5 6\n", "[[[1,2,3],[4,5,6]]]"),
        ("grid", "||len(a)\na", "2\n1 7\n2 8 9\n", "[[[7],[8,9]]]"),
        ("words", "||n m\na[n, m]", "2 3\n.#.\n##.\n", r###"[[".#.","##."]]"###),
        ("str", "||len(a)\na", "3\n007\n", r#"["007"]"#),
        ("row row", "||len(a)\na\nb[len(a)]", "2\n1 2\n3 4\n", "[[1,2],[3,4]]"),
        ("int row", "until end||a b", "1 2 3\n4\n", "[1,[2,3]] [4,[]]"),
        ("set int", "counted|len(a) a", "2 1 3\n2\n7\n8\n", "[[1,3],7] [[1,3],8]"),
        ("int int", "counted|cases a", "2 9\n7\n8\n", "[9,7] [9,8]"),
        ("cells bool", "", "2 A1 B3 1\n", "[[[0,0],[1,2]],true]"),
        ("int", "", "18446744073709551616\n", "[18446744073709551616]"),
    ];
    for (kinds, settings, text, expected) in table {
        let format = format(kinds, settings).unwrap();
        let cases = read(&format, text.as_bytes(), 64).unwrap();
        assert_eq!(cases.iter().map(|case| show::json(case)).join(" "), expected, "{settings}");
        assert_eq!(write(&format, &cases).as_deref(), Some(text), "{settings}");
    }
}

#[test]
fn a_bad_template_is_explained() {
    let table = [
        ("int int", "||a", "leaves out `b`"),
        ("int", "||a a", "comes twice"),
        ("int", "||a n", "`n` is not an input, and gives no length"),
        ("int", "||len(a) a", "has no length to read"),
        ("int", "||cases a", "belongs in HEADER"),
        ("int", "counted|a", "nothing to read"),
        ("row", "||a\nlen(a)", "must come before `a`"),
        ("row int", "||a b", "must end its line"),
        ("row row", "||n\na[n] b", "a length or a line of its own"),
        ("row int", "||a[b] b", "before it is read"),
        ("row", "||n a[n][n]", "more lengths than"),
        ("row", "||n a[n / 2]", "expected `]` at `/ 2]`"),
        ("row", "||n x[n]", "there is no input `x`"),
        ("int", "|||{winer}", "has no meaning"),
        ("int", "|||{winner", "no partner"),
        ("int", "|||{score}", "needs SCORING"),
    ];
    for (kinds, settings, cause) in table {
        let message = format(kinds, settings).unwrap_err().message;
        assert!(message.contains(cause), "{settings}: {message}");
    }
}

#[test]
fn claimed_sizes_cost_nothing() {
    let table = [
        ("grid", "||n m a[n][m]", "100000000000000 0", "empty rows"),
        ("words", "||n m a[n][m]", "100000000000000 0", "empty rows"),
        ("row", "||n a[n * n]", "100000000000000 1", "too large"),
        ("row", "||n a[n - 1]", "0", "comes to -1"),
        ("row", "until end|n|a[n]", "0 1", "nothing to read"),
        ("row", "", "100000000000000 1", "ends before item 2 of 100000000000000"),
    ];
    for (kinds, settings, text, cause) in table {
        let message = read(&format(kinds, settings).unwrap(), text.as_bytes(), 64).unwrap_err();
        assert!(message.contains(cause), "{settings}: {message}");
    }
}

fn random_template(random: &mut ChaCha8Rng, inputs: usize) -> String {
    const SHAPES: &[&str] = &[
        "x ",
        "x\n",
        "len(x) x ",
        "len(x)\nx\n",
        "nx x[nx] ",
        "nx\nx[nx - 1]\n",
        "nx mx\nx[nx][mx]\n",
        "x[a] ",
    ];
    const NOISE: &[&str] = &[
        "a", "b", "n", "len(", ")", "(", "[", "]", ",", "**", "//", "-", "0", " ", "\n", "cases", "é", "{",
        "}",
    ];
    let mut parts = ["a", "b", "c"][..inputs]
        .iter()
        .map(|name| SHAPES.choose(random).unwrap().replace('x', name))
        .collect_vec();
    if random.random_bool(0.2) {
        parts.insert(random.random_range(0..=inputs), jumble(random, NOISE, 6));
    }
    let (header, case) = parts.split_at(usize::from(random.random_bool(0.2)));
    let cases = ["one", "counted", "until end", "until zeros"].choose(random).unwrap();
    let output = if random.random_bool(0.1) { jumble(random, NOISE, 5) } else { String::new() };
    format!("{cases}|{}|{}|{output}", header.concat(), case.concat())
}

/// Any text is refused or read, the same wherever its chunks end, and what is written is read back.
#[test]
fn fuzzed_formats_are_refused_or_come_back() {
    const PIECES: &[&str] = &[
        "0 ",
        "0\n",
        "1 ",
        "1 ",
        "1\n",
        "1\r\n",
        "2 ",
        "2\n",
        "3\u{a0}",
        "1",
        "0",
        "a1 ",
        "B2\n",
        "-",
        "é",
        "\t",
        "\r",
        "\x1a",
        "\u{feff}",
        "99999999999999999999 ",
    ];
    let mut written = 0;
    for seed in 0..rounds(4000) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let inputs = random.random_range(1..4);
        let kinds = (0..inputs).map(|_| KINDS.choose(random).unwrap()).join(" ");
        let settings = random_template(random, inputs);
        let Ok(format) = format(&kinds, &settings) else { continue };
        for _ in 0..20 {
            let mut text = jumble(random, PIECES, 12).into_bytes();
            if random.random_bool(0.1) {
                text.insert(random.random_range(0..=text.len()), random.random());
            }
            let context = format!("{kinds}, {settings:?}, {:?}", String::from_utf8_lossy(&text));
            let cases = read(&format, &text, 64).ok();
            assert_eq!(read(&format, &text, 1).ok(), cases, "{context}");
            let Some(cases) = cases.filter(|cases| !cases.is_empty()) else { continue };
            if let Some(again) = write(&format, &cases) {
                assert_eq!(read(&format, again.as_bytes(), 64), Ok(cases), "{context} as {again:?}");
                written += 1;
            }
        }
    }
    assert!(written > 200, "only {written} inputs were written");
}
