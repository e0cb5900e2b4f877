//! The memory limit holds, whatever it is that grows.
#![cfg(target_os = "linux")]

use crate::support::{GRUNDY, Run, Scratch};

const MEGABYTES: u64 = 64;
const LIMIT: &str = "64M";

/// Runs a command, and prints its exit status and the most kilobytes that any one of its processes held.
const MEASURE: &str = "import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

// Each `start` uses `str`, so that no rule can be proved and answer in its place.
const HUGE_SUM: &str = "from grundy import Sum
def start(k): return Sum(*[len(str(k))] * k)
def moves(n): return range(n)
";
const GREEDY_CACHE: &str = "from functools import cache
@cache
def row(n): return (n,) * 50
def start(k): return len(str(sum(len(row(n)) for n in range(k))))
def moves(n): return range(n)
";
const DEEP_RECURSION: &str = "def depth(n): return n and depth(n - 1) + 1
def start(k): return len(str(depth(k)))
def moves(n): return range(n)
";
const LONG_LIST: &str = "def start(k): return len(str(len([n for n in range(k)])))
def moves(n): return range(n)
";

#[test]
fn the_peak_stays_within_a_fifth_of_the_limit() {
    let long_row = format!("3000000\n{}\n", "7 ".repeat(3_000_000));
    let cases: [(&str, &[&str], &str); 7] = [
        ("def moves(row: list[int]): yield row + [1]; yield row + [2]\n", &["solve", "game.py", "1"], ""),
        ("def moves(row: list[int]): yield row + row\n", &["solve", "game.py", "1"], ""),
        ("def moves(row: list[int]): yield row[1:] + row[:2]\n", &["judge", "game.py"], &long_row),
        (HUGE_SUM, &["solve", "game.py", "1000000", "--json"], ""),
        (GREEDY_CACHE, &["solve", "game.py", "10^9", "--json"], ""),
        (DEEP_RECURSION, &["solve", "game.py", "10^8", "--json"], ""),
        (LONG_LIST, &["solve", "game.py", "10^9", "--json", "--engine", "python"], ""),
    ];
    for (game, args, stdin) in cases {
        let scratch = Scratch::with_game(game);
        let mut command = scratch.command("python3");
        command.args(["-c", MEASURE, GRUNDY]).args(args).args([
            "--memory-limit",
            LIMIT,
            "--time-limit",
            "300",
        ]);
        let run = Run::of(&mut command, stdin);
        let (status, kilobytes) = run.stdout.trim().split_once(' ').unwrap();
        let stopped = status == "3" && run.stderr.contains("the memory limit was reached");
        assert!(stopped || status == "0", "{game}{run:?}");
        assert!(kilobytes.parse::<u64>().unwrap() <= MEGABYTES * 1024 * 6 / 5, "{game}{kilobytes} KB");
    }
}

#[test]
fn a_batch_goes_on_after_a_line_that_needs_too_much() {
    for game in [HUGE_SUM, GREEDY_CACHE, DEEP_RECURSION, LONG_LIST] {
        for engine in ["compiled", "python"] {
            // Python has a limit of its own on recursion.
            if (game, engine) == (DEEP_RECURSION, "python") {
                continue;
            }
            let scratch = Scratch::with_game(format!("{game}def inputs(size): return []\n"));
            let args = ["solve", "game.py", "--batch", "--memory-limit", "128M", "--engine", engine];
            let run = scratch.feed(&args, "[100000000]\n[1]\n");
            run.fails(3, "the memory limit was reached");
            let last = run.stdout.lines().nth(1).unwrap_or_else(|| panic!("{game}{run:?}"));
            assert!(last.contains(r#""winner":"first""#), "{game}{run:?}");
        }
    }
}
