//! Effort is counted in work, so a command prints the same however slowly it runs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use crate::support::{GRUNDY, Scratch, grundy, without_rule};

/// A paused run works for this long at a time, and then waits.
const WORKING: Duration = Duration::from_millis(10);
const PAUSED: Duration = Duration::from_millis(20);

/// A player takes one or two.
const TAKE: &str = "
LIMITS = {'n': (1, 10**9)}

def moves(n):
    return [n - take for take in (1, 2) if take <= n]

def first_wins(n):
    return n % 3 != 0
";

/// A player takes one, in a spelling that no fast path reads. The rule is wrong at 6.
const SLOW_AND_WRONG: &str = "
def moves(n):
    return range(n.real)[-1:]

def first_wins(n):
    if n == 3:
        print('calling')
        sum(range(10**6))
    return n % 2 == 1 or n == 6
";

/// Sends a signal to a process group.
#[allow(unsafe_code)]
fn signal(group: u32, signal: libc::c_int) {
    // SAFETY: `killpg` touches no memory. The group's leader is a child that has not been waited for.
    unsafe { libc::killpg(group.cast_signed(), signal) };
}

/// All that a run leaves: its status, what it printed, and the files in `out`.
fn run(game: &str, args: &str, paused: bool) -> String {
    let scratch = Scratch::with_game(game);
    let printed = File::create(scratch.path("printed")).unwrap();
    let mut command = scratch.command(GRUNDY);
    command.args(args.split(' ')).args(["--memory-limit", "1G", "--verbose"]);
    command.stdin(Stdio::null()).stdout(printed.try_clone().unwrap()).stderr(printed);
    let mut child = command.process_group(0).spawn().unwrap();
    while paused && child.try_wait().unwrap().is_none() {
        signal(child.id(), libc::SIGSTOP);
        thread::sleep(PAUSED);
        signal(child.id(), libc::SIGCONT);
        thread::sleep(WORKING);
    }
    let status = child.wait().unwrap();

    let mut result = format!("{status}\n{}", scratch.read("printed"));
    if let Ok(entries) = fs::read_dir(scratch.path("out")) {
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths {
            result += &format!("{:?}\n{}", path.file_name(), fs::read_to_string(&path).unwrap());
        }
    }
    result
}

/// Asserts that a pause changes nothing, in a run that prints `expected`.
#[track_caller]
fn assert_unchanged(game: &str, args: &str, expected: &str) {
    let plain = run(game, args, false);
    assert!(plain.contains(expected), "{plain}");
    assert_eq!(run(game, args, true), plain);
}

#[test]
fn discover() {
    assert_unchanged(&without_rule("take-away"), "discover game.py", "def first_wins");
}

#[test]
fn prove() {
    assert_unchanged("", "prove alice-and-bob --save out", "(check-sat)");
}

/// How far the check gets is decided by its effort alone.
#[test]
fn check() {
    assert_unchanged(TAKE, "check game.py", "inputs up to size");
}

/// A quick search gives up, and the rule is proved. The catalogue's own text would need no proof.
#[test]
fn solve_by_a_rule() {
    let game = grundy(&["show", "alice-and-bob"]).ok() + "# A copy.\n";
    assert_unchanged(&game, "solve game.py 500 600 700 1 1", "proved rule");
}

#[test]
fn tests() {
    assert_unchanged(TAKE, "tests game.py -o out", "Wrote");
}

/// The pause is longer than a call in Python may take before it is given up as stuck.
#[test]
fn one_long_pause_is_not_taken_for_a_stuck_python() {
    let scratch = Scratch::with_game(SLOW_AND_WRONG);
    let mut command = scratch.command(GRUNDY);
    command.args(["check", "game.py", "--engine", "python", "--memory-limit", "1G"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(said.next().unwrap().unwrap(), "calling");
    signal(child.id(), libc::SIGSTOP);
    thread::sleep(Duration::from_secs(6));
    signal(child.id(), libc::SIGCONT);
    // The check goes on past 3, and finds that the rule is wrong at 6.
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
