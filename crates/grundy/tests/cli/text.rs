//! Encodings of game files, and control characters in what grundy prints.

use std::fs::OpenOptions;

use crate::support::{GRUNDY, Run, Scratch};

const TAKE_ONE: &str = "def moves(n):\n    if n:\n        yield n - 1\n";

/// A folder whose `game.py` is `source` as Python encodes it.
fn encoded(source: &str, encoding: &str) -> Scratch {
    let scratch = Scratch::new();
    let script =
        "import sys; open('game.py', 'wb').write(sys.stdin.buffer.read().decode().encode(sys.argv[1]))";
    Run::of(scratch.command("python3").args(["-c", script, encoding]), source).ok();
    scratch
}

#[test]
fn a_coding_line_is_read_as_python_reads_it() {
    for (encoding, name) in [
        ("gbk", "先手"),
        // These bytes are also valid UTF-8.
        ("cp936", "小雪"),
        ("GB2312", "甲"),
        ("big5", "先攻"),
        // The second byte of the first character is a backslash.
        ("shift_jis", "ソラ"),
        ("euc_kr", "선수"),
        ("cp1251", "Петя"),
        ("koi8_r", "Ваня"),
        ("latin-1", "Zoë"),
        ("cp1252", "€œ"),
        ("iso8859_2", "Łoś"),
        ("utf_8", "🂡"),
    ] {
        let source =
            format!("#!/usr/bin/python3\n# -*- coding: {encoding} -*-\nPLAYERS = '{name}', 'B'\n{TAKE_ONE}");
        let scratch = encoded(&source, encoding);
        for engine in ["compiled", "python"] {
            let answer = scratch.feed(&["judge", "game.py", "--engine", engine], "1").ok();
            assert_eq!(answer, format!("{name}\n"), "{encoding}");
        }
        scratch.write("copy.py", scratch.run(&["show", "game.py"]).ok());
        assert_eq!(scratch.feed(&["judge", "copy.py"], "1").ok(), format!("{name}\n"), "{encoding}");
    }
}

#[test]
fn a_rule_is_appended_in_the_files_encoding() {
    for (line, encoding) in [("# coding: gbk\n", "gbk"), ("", "utf-16")] {
        let scratch = encoded(&format!("{line}{}", TAKE_ONE.replace('n', "石子")), encoding);
        let file = OpenOptions::new().append(true).open(scratch.path("game.py")).unwrap();
        let status = scratch.command(GRUNDY).args(["discover", "game.py"]).stdout(file).status().unwrap();
        assert!(status.success());
        assert!(scratch.run(&["show", "game.py"]).ok().contains("def first_wins(石子"), "{encoding}");
    }
}

#[test]
fn bytes_that_are_no_text_are_refused_with_their_place() {
    let table: [(&[u8], &str); 5] = [
        (b"# coding: cp437\n# \x82\n", "cannot read the encoding `cp437`"),
        (b"\r\n# coding: gkb\r\n", "game.py:2:11"),
        (b"# coding: gbk\nx = '\x81'\n", "this file is not GBK"),
        (b"x = 1\n# coding: gbk\n# \xcf\xc8\n", "game.py:3:3"),
        (b"x\0=\x001\0", "save it as UTF-8"),
    ];
    for (bytes, cause) in table {
        Scratch::with_game(bytes).run(&["show", "game.py"]).fails(2, cause);
    }
    Scratch::with_game(format!("# coding: cp437\n{TAKE_ONE}")).run(&["solve", "game.py", "1"]).ok();
    let own_reader = Scratch::with_game(format!("{TAKE_ONE}def read():\n    yield int(input())\n"));
    own_reader.feed(&["judge", "game.py"], b"1\n\n\xff").fails(2, "stdin, line 3");
}

#[test]
fn no_message_holds_a_control_character() {
    const CONTROLS: [char; 5] = ['\x1b', '\x07', '\u{9b}', '\u{202e}', '\u{2066}'];
    let odd = String::from_iter(CONTROLS);
    let words = format!("def moves(s: str):\n    print(s)\n    if len(s) == 1:\n        yield '{odd}'\n");
    let scratch = Scratch::new();
    scratch.write("names.py", format!("PLAYERS = 'A{odd}\\n', 'B'\n{TAKE_ONE}"));
    scratch.write("words.py", format!("{words}def inputs(size):\n    yield 'a' * size + '{odd}'\n"));
    scratch.write(&format!("{odd}.py"), format!("def moves(n):\n    yield 1 // 0  # {odd}\n"));
    scratch.write("raises.py", format!("def moves(n):\n    raise ValueError('{odd}')\n"));
    scratch.write("plain.py", TAKE_ONE);
    let commands: [&[&str]; 10] = [
        &["solve", "names.py", "1"],
        &["solve", "words.py", "a", "--engine", "compiled"],
        &["solve", "words.py", "a", "--engine", "compiled", "--json"],
        &["table", "words.py", "--up-to", "2", "--engine", "compiled"],
        &["table", "words.py", "--up-to", "2", "--engine", "compiled", "--csv"],
        &["play", "words.py", "a", "--engine", "compiled"],
        &["solve", &format!("{odd}.py"), "1"],
        &["solve", "raises.py", "1", "--engine", "python"],
        &["judge", "plain.py", &odd],
        &["stress", "plain.py", "--", "echo", &odd],
    ];
    for args in commands {
        let run = scratch.feed(args, "hint\n");
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert!(!printed.contains(CONTROLS) && printed.contains("202e"), "{args:?}: {printed:?}");
    }
    let solved = scratch.run(&["solve", "words.py", "a", "--engine", "compiled", "--json"]).json();
    assert!(solved.to_string().contains('\u{202e}'), "{solved}");
    assert_eq!(scratch.run(&["solve", "names.py", "1"]).ok().lines().count(), 3);
}

#[test]
fn the_contests_output_may_have_no_control_character() {
    for setting in ["PLAYERS = 'A', '\\x9b2J'", "OUTPUT = '\\u202e{winner}'"] {
        let scratch = Scratch::with_game(format!("{setting}\n{TAKE_ONE}"));
        scratch.feed(&["judge", "game.py"], "1").fails(2, "has the control character U+");
        scratch.run(&["emit", "game.py"]).fails(2, "game.py:1");
    }
}
