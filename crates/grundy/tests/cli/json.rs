//! Every command's JSON, byte for byte, against the transcript in `json.txt`.
//!
//! To add a case, add its `$` line there. `TRYCMD=overwrite` writes the present output into the file.

use std::{env, fs};

use crate::support::{GRUNDY, Run, Scratch, root};

/// A player takes one or two from a heap.
const MOVES: &str = "\
def moves(n):
    for take in (1, 2):
        if take <= n:
            yield n - take
";

/// Runs a line of the shell, and gives its stdout and its exit status.
fn transcript_of(scratch: &Scratch, line: &str) -> String {
    let script = format!("grundy() {{ \"$GRUNDY\" --json --memory-limit 1G \"$@\"; }}; {line}");
    let run = Run::of(scratch.command("sh").env("GRUNDY", GRUNDY).args(["-c", &script]), "");
    format!("$ {line}\n{}exit {}\n\n", run.stdout, run.status)
}

#[test]
fn every_command_prints_the_json_that_it_always_has() {
    let scratch = Scratch::new();
    scratch.write("bare.py", MOVES);
    scratch.write("right.py", format!("{MOVES}\n\ndef first_wins(n):\n    return n % 3 != 0\n"));
    scratch.write("wrong.py", format!("{MOVES}\n\ndef first_wins(n):\n    return n % 2 != 0\n"));
    scratch.write("drawn.py", "def moves(n):\n    yield n\n");

    let path = root().join("crates/grundy/tests/cli/json.txt");
    let expected = fs::read_to_string(&path).unwrap();
    let mut actual = String::new();
    for line in expected.lines().filter_map(|line| line.strip_prefix("$ ")) {
        actual += &transcript_of(&scratch, line);
    }
    if env::var("TRYCMD").is_ok_and(|mode| mode == "overwrite") {
        fs::write(&path, actual).unwrap();
        return;
    }
    assert!(!actual.is_empty(), "the transcript has no commands");
    for (actual, expected) in actual.split("\n\n").zip(expected.split("\n\n")) {
        assert_eq!(actual, expected);
    }
}
