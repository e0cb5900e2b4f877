//! Files whose functions keep something between calls.

use crate::support::{Run, Scratch};

fn batch(source: &str, inputs: &str) -> Run {
    Scratch::with_game(source).feed(&["solve", "game.py", "--batch"], inputs)
}

fn winners(run: Run) -> Vec<String> {
    let winner = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["winner"].as_str().unwrap().to_owned()
    };
    run.ok().lines().map(winner).collect()
}

#[test]
fn a_refusal_gives_the_place_and_shows_the_cure() {
    let scratch = Scratch::with_game(
        "TAKES = {1, 2}
def moves(n): return [n - k for k in TAKES if k <= n]
def start(n, k):
    TAKES.discard(k)
    return n
def first_wins(n, k): return n % 3 != 0
",
    );
    for command in
        [&["solve", "game.py", "2", "2"][..], &["prove", "game.py"], &["table", "game.py", "--up-to", "3"]]
    {
        let run = scratch.run(command);
        for words in ["`start` changes `TAKES`, which `moves` depends on", "game.py:4:5", "yield n - take, k"]
        {
            run.fails(2, words);
        }
    }
}

#[test]
fn a_dependence_that_only_running_shows_is_refused() {
    for source in [
        "MEMO = {}
def moves(n, k):
    if n not in MEMO:
        MEMO[n] = range(max(0, n - k), n)
    return [(left, k) for left in MEMO[n]]",
        "SEEN = set()
def moves(n, k):
    found = [(n - take, k) for take in range(1, min(n, k) + 1) if n - take not in SEEN]
    SEEN.update(left for left, _ in found)
    return found",
        "from itertools import cycle
TAKES = cycle([1, 2])
def moves(n, k): return [(max(0, n - next(TAKES)), k)] * (n > 0)",
        "import random
DICE = random.Random(1)
def moves(n, k): return [(DICE.randrange(n), k)] if n else []",
        // The second input is answered from the table, with no new call of `moves`.
        "K = 1
def start(n, k):
    exec(f'K = {k}', globals())
    return n
def moves(n): return range(max(0, n - K), n)",
    ] {
        batch(source, "[8, 1]\n[8, 2]\n").fails(2, "gives different results for the same arguments");
    }
}

#[test]
fn a_setting_of_a_library_is_state_too() {
    let source = "from decimal import Decimal, getcontext
def start(n, digits):
    getcontext().prec = digits
    return n
def moves(n): return [n - 1] if n > 0 and Decimal(n) / 1 == n else []";
    batch(source, "[15, 5]\n[15, 1]\n").fails(2, "gives different results for the same arguments");
}

#[test]
fn an_iterator_that_the_source_does_not_show_is_refused() {
    let source = "from itertools import groupby
RULES = {'takes': next(groupby([1, 1]))[1]}
def takes(): return RULES['takes']
def moves(n): return [n - k for k in takes() if k <= n]";
    batch(source, "[3]\n").fails(2, "`moves` reads `RULES`, which holds an iterator");
}

#[test]
fn chance_that_is_only_in_doubt_is_refused_for_one_input() {
    for take in [
        "def take(): return random.sample([1, 2], 2)[0]",
        "def draw(): return random.randint(1, 2)\nK = draw()\ndef take(): return K",
    ] {
        let source = format!("import random\n{take}\ndef moves(n): return [n - take()] if n > 1 else []");
        let run = Scratch::with_game(&source).run(&["solve", "game.py", "2"]);
        run.fails(2, "gives different results for the same arguments");
    }
}

#[test]
fn caches_and_room_to_work_in_keep_working() {
    for takes in [
        "MEMO = {}
def takes(n):
    found = MEMO.get(n)
    if found is None:
        found = MEMO[n] = [k for k in (1, 2) if k <= n]
    return found",
        "TABLE = None
def takes(n):
    global TABLE
    if TABLE is None:
        TABLE = [1, 2]
    return TABLE[:n]",
        "ROOM = []
def takes(n):
    ROOM.clear()
    ROOM.extend(range(1, min(n, 2) + 1))
    return ROOM",
        "import random
def takes(n):
    found = [1, 2][:n]
    random.shuffle(found)
    return found",
    ] {
        let source = format!("{takes}\ndef moves(n):\n    for k in takes(n):\n        yield n - k\n");
        assert_eq!(winners(batch(&source, "[4]\n[3000]\n[3001]\n")), ["first", "second", "first"], "{takes}");
    }
}

#[test]
fn a_plain_memo_and_a_counter_stay_compiled() {
    let scratch = Scratch::with_game(
        "MEMO = {}
CALLS = [0]
def moves(n):
    CALLS[0] += 1
    if n not in MEMO:
        MEMO[n] = [n - k for k in (1, 2) if k <= n]
    return MEMO[n]
",
    );
    let run = scratch.feed(&["solve", "game.py", "--batch", "--engine", "compiled"], "[4]\n[30]\n");
    assert_eq!(winners(run), ["first", "second"]);
}
