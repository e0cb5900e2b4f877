//! An emitted program is right or stops, and does not stop within its limits.

use crate::emit::{Program, emit};
use crate::support::{Run, Scratch};

/// A game in which the first player wins just when `wins(n)` is true, so that any such rule is right.
fn game(most: &str, wins: &str) -> String {
    format!(
        "from functools import cache, reduce\nfrom itertools import count\nfrom math import comb, prod\n\
         CASES = 'until end'\nLIMITS = {{'n': (0, {most})}}\n\
         def moves(k): return range(k)\ndef inputs(size): return []\n\
         def start(n): return 1 if wins(n) else 0\ndef first_wins(n): return bool(wins(n))\n\
         def wins(n):\n    {}\n",
        wins.replace("; ", "\n    ")
    )
}

const TAKE_ONE: &str = "CASES = 'until end'\ndef moves(n):\n    return [n - 1] if n else []\n";
const BY_K: &str = "def first_wins(n):\n    return n % K == 1\n";

#[test]
fn cpp_is_refused_where_it_could_fail_within_limits() {
    for (most, wins, cause) in [
        ("1000", "x = 2**n; return x % 3 == 2", "game.py:11:9"),
        ("1000", "x = 1; for _ in range(n): x += x; return x % 3 == 2", "128 bits"),
        ("1000", "a, b = 1, 2; for _ in range(n): a, b = b, a + b; return a % 2", "128 bits"),
        ("1000", "return prod(range(1, n)) % 7", "128 bits"),
        ("1000", "return comb(2 * n, n) % 4", "128 bits"),
        ("1000", "return reduce(lambda a, b: 2 * a + b, range(n), 0) % 3", "128 bits"),
        ("1000", "return n and 2 * wins(n - 1) + 1", "128 bits"),
        ("10**18", "return int(str(n) * 3) % 7", "128 bits"),
        ("10**18", "return n / 3 > n // 3", "for a float"),
        ("10**18", "return int(n * 100.5) % 2", "too large for an integer"),
        ("50", "return 2 ** (n - 1) > 4", "may be negative"),
    ] {
        let run = emit(&game(most, wins), "cpp");
        run.fails(2, cause);
        run.fails(2, "--lang python");
    }
    let words = "def moves(s: str): return [s[1:]] if s else []\ndef first_wins(s): return len(s) % 2\n";
    emit(&format!("LIMITS = {{'s': ('а', 'я')}}\n{words}"), "cpp").fails(2, "not ASCII");
    emit(&format!("MARKS = '●○'\n{words}def legal(s): return len(s) < len(MARKS) * 9\n"), "cpp")
        .fails(2, "game.py:1");
}

#[test]
fn loops_that_stay_small_get_cpp() {
    let wins = "a, b = 1, 2; while a < n: a, b = b, a + b; \
        listed = [1, 2]; while listed[-1] < n: listed.append(listed[-1] + listed[-2]); \
        power = 1; while power < n: power *= 2; \
        for k in count():;     if 1 << k > n: break; \
        total = 0; for i in range(n % 1000): total += i * k; \
        folded = reduce(lambda x, y: 2 * x + y, range(n % 30), 0); \
        return (a + len(listed) + power // 3 + total + folded) % 2";
    let program = Program::of(&game("10**18", wins), "cpp");
    assert!(!program.text.contains("__int128"), "{}", program.text);
    program.agrees_with_judge("0 1 2 3 5 8 100 999 123456789012 999999999999999999 1000000000000000000");
}

#[test]
fn deep_recursion_fits_a_small_stack() {
    let wins = "def depth(k): return 0 if k == 0 else (3 * depth(k - 1) + 1) % 7; return depth(n) > 3";
    let run_on_small_stack = |program: &Program, command: &str| {
        let script = format!("ulimit -s 1024 && exec {command}");
        Run::of(program.scratch.command("sh").args(["-c", &script]), "200000 200003").ok()
    };
    let source = game("10**6", wins);
    if cfg!(target_env = "gnu") {
        assert_eq!(run_on_small_stack(&Program::of(&source, "cpp"), "./solution"), "First\nSecond\n");
    }
    let at_load = format!("{source}assert wins(100_000)\n");
    assert_eq!(
        run_on_small_stack(&Program::of(&at_load, "python"), "python3 solution.py"),
        "First\nSecond\n"
    );
}

#[test]
fn an_input_that_the_claim_does_not_cover_stops_the_program() {
    let source = "from grundy import Heaps\nLIMITS = {'row': (0, 100)}\nINPUT = 'k\\nlen(row) row\\nheaps[1]'\n\
        def moves(k, row: list[int], heaps: Heaps):\n    if sum(x % 2 for x in row) % 2: yield k, [], heaps\n\
        def legal(k, row, heaps): return k != 7\n\
        def first_wins(k, row, heaps): return sum(x % 2 for x in row) % 2 == 1\n";
    let [cpp, python] = Program::both(source);
    for program in [&cpp, &python] {
        assert_eq!(program.run("1  1 3  1").ok(), "First\n");
        program.run("7  1 3  1").fails(1, "not legal");
        for bad in ["-1  1 3  1", "1  -1  1", "1  1 3  -1", "1  1 3  1e3", "1  1 3  2.5"] {
            let run = program.run(bad);
            assert_eq!((run.status, &*run.stdout), (1, ""), "{bad}");
        }
    }
    // C++'s `%` is Python's only because no item is negative.
    cpp.run("1  1 -3  1").fails(1, "outside its limits");
    assert_eq!(python.run("1  1 -3  1").ok(), "First\n");
}

#[test]
fn programs_read_words_as_the_judge_does() {
    let source = "CASES = 'until zeros'\nINPUT = 's row'\nPLAYERS = 'Да', 'Нет'\n\
        def start(s: str, row: list[int]): return (len(s) + len(row)) % 2\ndef moves(k): return range(k)\n\
        def first_wins(s, row): return (len(s) + len(row)) % 2 == 1\n";
    for program in Program::both(source) {
        program.agrees_with_judge("000\r00 0\rab 1 2\r0 0\r\x1a");
    }
}

#[test]
fn python_keeps_what_the_file_prints_out_of_its_answer() {
    let noise = "import logging, os, sys, this\nfrom pprint import pprint as show\nfrom sys import stdout\n\
        logging.basicConfig(stream=stdout, level=0)\nK = 2 + len(sys.stdin.read()) + 0 * len(this.s)\nshow(K)\n\
        def first_wins(n):\n    logging.info(n)\n    os.write(1, b'raw')\n    print(n, file=sys.__stdout__)\n    return n % K == 1\n";
    let alias = "say = print\ndef first_wins(n):\n    say(n)\n    return n % 2 == 1\n";
    for rule in [noise, alias] {
        assert_eq!(Program::of(&format!("{TAKE_ONE}{rule}"), "python").run("3 4").ok(), "First\nSecond\n");
    }
}

#[test]
fn python_runs_the_statements_that_grundy_runs() {
    for statements in [
        "K = 2\nif __name__ in ('__main__', 'other'):\n    K = 3\n",
        "K = 2\ndef main():\n    global K\n    K = 3\nif __name__ != '__main__':\n    pass\nelse:\n    main()\n",
        "K = 3 if __name__.endswith('main__') else 2\n",
        "T = [3]\nU = T\n_ = U.insert(0, 2)\nK = T[0]\n",
        "K = len(str(10**5000)) - 4999\n",
    ] {
        let program = Program::of(&format!("{TAKE_ONE}{statements}{BY_K}"), "python");
        let long = format!("3 4 1{}1", "0".repeat(5000));
        assert_eq!(program.run(&long).ok(), "First\nSecond\nFirst\n", "{statements}");
    }
}

#[test]
fn python_that_needs_another_file_is_refused() {
    for (statements, cause) in [
        ("from helper import K\n", "`helper` is a module in the game's folder"),
        ("try:\n    import helper as h\n    K = h.K\nexcept ImportError:\n    K = 3\n", "game.py:5"),
        ("from tables.small import K\n", "`tables` is a module"),
        ("K = __import__('helper').K\n", "`__import__`"),
        ("K = int(open('k.txt').read())\n", "`open`"),
        ("import io as streams\nK = int(streams.open('k.txt').read())\n", "`io.open`"),
        ("from pathlib import Path\nK = int(Path('k.txt').read_text())\n", "`pathlib`"),
    ] {
        let scratch = Scratch::with_game(format!("{TAKE_ONE}{statements}{BY_K}"));
        scratch.write("helper.py", "K = 2\n");
        std::fs::create_dir(scratch.path("tables")).unwrap();
        scratch.write("tables/small.py", "K = 2\n");
        scratch.write("k.txt", "2\n");
        scratch.run(&["emit", "game.py", "--lang", "python"]).fails(2, cause);
    }
}
