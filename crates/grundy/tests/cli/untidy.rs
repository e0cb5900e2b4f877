//! Game files and judge input as they are really saved, and as they really go wrong.

use crate::support::{Scratch, grundy};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// The ways in which editors, shells and web pages hand over the same text.
fn saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    vec![
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("CRLF twice", text.replace('\n', "\r\r\n").into()),
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16 from PowerShell", utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes)),
        ("big-endian UTF-16", utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("a final Ctrl-Z", format!("{windows}\x1a").into()),
        ("no final line break", text.trim_end().into()),
        ("blank lines", format!("\n{}", text.replace('\n', "\n\n")).into()),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("zero-width spaces", text.replace('\n', "\u{200b}\n").into()),
        ("tabs", text.replace("    ", "\t").replace("1 ", "1\t").into()),
    ]
}

const SAMPLE: &str = "3\n3\n1 1 2\n2\n3 4\n3\n2 3 5\n";
const ANSWERS: &str = "Case #1: Alice\nCase #2: Bob\nCase #3: Bob\n";

#[test]
fn untidy_judge_input_gives_the_same_output() {
    let scratch = Scratch::new();
    let mut variants = saved(SAMPLE);
    variants.push(("one line", SAMPLE.replace('\n', " ").into()));
    variants.push(("padded numbers", "3\n3\n001 +1 2.0\n2\n3 4\n3\n2 3 5\n".into()));
    for (name, bytes) in variants {
        scratch.write("my input é.txt", bytes);
        assert_eq!(scratch.run(&["judge", "alice-and-bob", "my input é.txt"]).ok(), ANSWERS, "{name}");
    }
    assert_eq!(scratch.feed(&["judge", "amateur-chess"], "2\na1 b2\n1\nh8").ok(), "Cuber QQ\n");
}

#[test]
fn untidy_lines_give_the_same_output() {
    let scratch = Scratch::new();
    let table: [(&[&str], &str); 3] = [
        (&["solve", "wythoff", "--batch"], "[1 , 2]\n[3, 4]\n"),
        (&["eval"], "1 + 1\n{0 | *}\n"),
        (&["play", "nim", "1", "2"], "hint\n2 to 1\n1\n"),
    ];
    for (args, text) in table {
        let clean = scratch.feed(args, text).ok();
        assert!(clean.lines().count() >= 2);
        for (name, bytes) in saved(text) {
            assert_eq!(scratch.feed(args, bytes).ok(), clean, "{args:?}, {name}");
        }
    }
}

#[test]
fn a_bad_line_of_a_batch_shifts_no_answer() {
    let run = Scratch::new()
        .feed(&["solve", "wythoff", "--batch"], b"[1, 2],\n[1]\n[1, 2, 3]\n[1, null]\n[\xff]\n[1, 2]");
    let causes =
        ["not JSON", "array of 2 inputs", "array of 2 inputs", "cannot be an input", "not UTF-8", "second"];
    assert_eq!((run.status, run.stdout.lines().count()), (2, causes.len()));
    assert!(run.stdout.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{}", run.stdout);
    Scratch::new().feed(&["solve", "nim", "--batch"], "1".repeat(17 << 20)).fails(2, "longer than 16 MiB");
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_work() {
    let run = grundy(&["table", "nim", "--up-to", "10^9", "--plot", "absent/plot.svg"]);
    run.fails(2, "cannot write absent/plot.svg: no such file");
}

#[test]
fn a_value_that_looks_like_a_flag_is_a_value() {
    assert_eq!(
        ["-v", "-vv", "-1\u{200b}"].map(|value| grundy(&["eval", value]).ok()),
        ["^\n", "^^\n", "-1\n"]
    );
}

#[test]
fn untidy_game_files_give_the_same_output() {
    let source = "\
PLAYERS = 'Zoë', '鲍勃'
CASES = 'until end'
INPUT = '''len(takes) takes
n'''


def moves(takes: tuple[int, ...], n):  # It's 1 or more.
    for größe in takes:
        if größe <= n:
            yield takes, n - größe
";
    let scratch = Scratch::new();
    let latin_1 = format!("# -*- coding: latin-1 -*-\n{}", source.replace("鲍勃", r"\u9c8d\u52c3"));
    let latin_1 = ("declared Latin-1", latin_1.chars().map(|c| c as u8).collect());
    for (name, bytes) in saved(source).into_iter().chain([latin_1]) {
        scratch.write("my game é.py", bytes);
        let run = scratch.feed(&["judge", "my game é.py"], "2 1 2 4\n2 1 2 6\n");
        assert_eq!(run.stdout, "Zoë\n鲍勃\n", "{name}: {}", run.stderr);
    }
}

#[test]
fn bad_judge_input_names_the_place_and_the_cause() {
    let long_word = format!("1\n1\n{}", "7".repeat(17 << 20));
    let table: &[(&str, &[u8], &str)] = &[
        ("alice-and-bob", b"", "stdin ends before the number of cases"),
        ("alice-and-bob", b"2\n1\n5\n", "ends after 1 of the 2 cases"),
        ("alice-and-bob", b"1\n3\n1 2\n", "ends before item 3 of 3 in `heaps`, in case 1"),
        ("alice-and-bob", b"1\n2\n1 two\n", "line 3, word 2: `two` is not a number"),
        ("alice-and-bob", b"1\n2\n1 2.5\n", "`2.5` is not a whole number"),
        ("alice-and-bob", b"1\n2\n1,2\n", "only spaces and line breaks part numbers"),
        ("alice-and-bob", b"1\n2\n1 2 3\n", "line 3, word 3: extra data, `3`"),
        ("alice-and-bob", b"2\n1\n1 2\n1\n5\n5", "case 1 ends before the end of line 3"),
        ("alice-and-bob", b"1\n2\n1 -2\n", "a heap cannot hold -2"),
        ("alice-and-bob", b"-1\n", "`-1` cannot be a count"),
        ("alice-and-bob", b"100000000000000\n1\n1\n", "ends after 1 of the 100,000,000,000,000 cases"),
        ("alice-and-bob", b"1\n100000000000000\n1\n", "ends before item 2 of 100000000000000"),
        ("alice-and-bob", b"1\n99999999999999999999\n1\n", "cannot be a count"),
        ("alice-and-bob", b"Sample Input\n1\n1\n1\n", "line 1, word 1: `Sample` is not a number"),
        ("alice-and-bob", b"1\n1\n1\xff\x1b\n", "is not UTF-8 text"),
        ("alice-and-bob", b"\xff\xfe\0\x001\0\0\0", "save the input as UTF-8"),
        ("alice-and-bob", b"1\0\n\0", "line 1, word 1"),
        ("alice-and-bob", b"1\n2\n1\xa02\n", "line 3, word 1: `1\u{fffd}2` is not UTF-8"),
        ("alice-and-bob", b"\xff\xfe1\0\n\x001", "line 2, word 1"),
        ("alice-and-bob", long_word.as_bytes(), "longer than 16 MiB"),
        ("amateur-chess", b"2\nA1 a1\n1\nB2\n", "line 2, word 2: the square A1 is given twice"),
        ("amateur-chess", b"1\nA1\n1\nA1\n", "A1 is in both `white` and `black`"),
        ("amateur-chess", b"1\nI1\n1\nA1\n", "`I1` is off the board"),
        ("amateur-chess", b"1\nA9\n1\nA1\n", "`A9` is off the board"),
        ("amateur-chess", b"2\nA1\n1\nB2\n", "`1` is not a square"),
        ("amateur-chess", b"1\nA1\n1\nB2\n1\nA1\n1\nB2\n", "for several cases, set CASES"),
        ("subtraction:1,2", b"-3\n", "`n` is -3, and an int input must be at least 0"),
        ("game.py", b"3\n4\n", "ends with no line of zeros"),
        ("game.py", b"3\n0\n4\n", "follows the line of zeros"),
        ("game.py", b"3\n13\n0\n", "in case 2, which starts on line 2"),
    ];
    let scratch = Scratch::with_game(
        "CASES = 'until zeros'\ndef moves(n): return range(n)\ndef legal(n): return n != 13\n",
    );
    for (game, input, cause) in table {
        scratch.feed(&["judge", game], input).fails(2, cause);
    }
    scratch.run(&["judge", "game.py", "."]).fails(2, "cannot read .: is a directory");
    scratch.run(&["judge", "game.py", "absent"]).fails(2, "cannot read absent: no such file");
}

#[test]
fn a_bad_game_is_explained() {
    let scratch = Scratch::new();
    scratch.write("coins.py", "def moves(n): return []\n");
    scratch.write("binary", b"\x7fELF\0\0");
    scratch.write("large.py", "# padding\n".repeat(110_000));
    scratch.write("legacy.py", b"x = 1\n# caf\xe9\n");
    let table = [
        ("alice-and-bbo", "did you mean `alice-and-bob`?"),
        ("alice_and_bob.py", "did you mean `alice-and-bob`?"),
        ("coins", "did you mean `coins.py`?"),
        ("cions.py", "did you mean `coins.py`?"),
        ("0.77", "did you mean `octal:0.77`?"),
        ("substraction:1,2", "did you mean `subtraction:1,2`?"),
        ("zzzzzz", "`grundy games` lists the catalogue"),
        (".", "is a directory"),
        ("binary", "not a text file"),
        ("large.py", "larger than 1 MiB"),
        ("legacy.py", "legacy.py:2:6"),
        ("octal:0.8", "`8` is not an octal digit"),
        ("octal:77", "has no point"),
        ("octal:1.7", "only 0 or 4"),
        ("octal:0.", "has no digits"),
        ("subtraction:", "has no amounts"),
        ("subtraction:0,1", "must take at least 1"),
        ("subtraction:1,-2", "is negative"),
        ("subtraction:1,x", "`x` is not a number"),
        ("subtraction:1-10^14", "at most 10000 amounts"),
    ];
    for (game, cause) in table {
        scratch.run(&["show", game]).fails(2, cause);
    }
}

#[test]
fn codes_become_the_games_that_they_stand_for() {
    let lost = |game: &str| -> Vec<u32> {
        let scratch = Scratch::with_game(grundy(&["show", game]).ok() + "CASES = 'until end'\n");
        let heaps: String = (0..22).map(|heap| format!("{heap}\n")).collect();
        let winners = scratch.feed(&["judge", "game.py"], heaps).ok();
        (0..).zip(winners.lines()).filter(|(_, winner)| *winner == "Second").map(|(heap, _)| heap).collect()
    };
    assert_eq!(lost("subtraction:{4, 1, 3}"), [0, 2, 7, 9, 14, 16, 21]);
    assert_eq!(lost("subtraction:1-6"), [0, 7, 14, 21]);
    // Dawson's Kayles, Dawson's chess, and splitting with nothing taken.
    assert_eq!(lost("octal:0.07"), [0, 1, 5, 9, 15, 21]);
    assert_eq!(lost("octal:.137"), [0, 4, 8, 14, 20]);
    assert_eq!(lost("octal:4.0"), [0, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21]);
    assert_eq!(lost("octal:0.2"), [0, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21]);
}
