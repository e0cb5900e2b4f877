//! `solve`, `table` and `check`.

use serde_json::{Value as Json, json};

use crate::support::{Run, Scratch, grundy, without_rule};

const TAKE_ONE_OR_TWO: &str = "def moves(n):\n    return [n - k for k in (1, 2) if k <= n]\n";
const ENDLESS: &str = "def moves(n):\n    yield n + 1\n";

fn on(source: &str, command: &str, args: &[&str]) -> Run {
    Scratch::with_game(source).run(&[&[command, "game.py"], args].concat())
}

fn solved(source: &str, args: &[&str]) -> Json {
    let run = on(source, "solve", &[args, &["--json"]].concat());
    assert_eq!(run.status, 0, "{run:?}");
    run.json()
}

#[test]
fn solve_gives_the_winner_the_moves_and_the_basis() {
    let expected = json!({"winner": "first", "moves": [[[1, 1, 1]]], "all_moves": true, "basis": "search"});
    assert_eq!(grundy(&["solve", "alice-and-bob", "1", "1", "2", "--json"]).json(), expected);
    let lost = grundy(&["solve", "alice-and-bob", "3", "4", "--json"]).json();
    assert_eq!(lost, json!({"winner": "second", "moves": [], "all_moves": true, "basis": "search"}));
    assert_eq!(solved(TAKE_ONE_OR_TWO, &["8", "--value"])["nimber"], 2);
}

#[test]
fn moves_are_sorted_and_cut_to_ten_unless_all_are_wanted() {
    let source = "def moves(n):\n    return range(29, 0, -1) if n == 30 else []\n";
    let some = solved(source, &["30"]);
    let all = solved(source, &["30", "--all-moves"]);
    assert_eq!(
        (&some["moves"], &some["all_moves"]),
        (&(1..=10).map(|n| json!([n])).collect(), &json!(false))
    );
    assert_eq!((&all["moves"], &all["all_moves"]), (&(1..30).map(|n| json!([n])).collect(), &json!(true)));
}

#[test]
fn a_playable_move_is_shown_at_the_full_limits_of_the_founding_problems() {
    let heaps: Vec<String> = (951..=1000).map(|heap| heap.to_string()).chain(["1".into()]).skip(1).collect();
    let args: Vec<&str> =
        ["solve", "alice-and-bob"].into_iter().chain(heaps.iter().map(String::as_str)).collect();
    let text = grundy(&args).ok();
    assert!(text.contains("move:   remove 1\n") || text.contains("move:   replace 1 and "), "{text}");
    assert!(text.contains("basis:  proved rule"), "{text}");
    // The label in a file's text is not believed.
    let edited = grundy(&["show", "alice-and-bob"]).ok().replace("steps <= 2", "steps < 3");
    let text = on(&edited, "solve", &args[2..]).ok();
    assert!(text.contains("basis:  proved rule (the file's"), "{text}");

    let rank = |rank| "ABCDEFGH".chars().map(move |file| format!("{file}{rank} "));
    let white: String = rank(1).chain(rank(2)).collect();
    let black: String = rank(7).chain(rank(8)).skip(1).collect();
    let text = grundy(&["solve", "amateur-chess", &white, &black]).ok();
    assert!(text.contains("(Cuber QQ)") && text.contains(" from white\n"), "{text}");
}

#[test]
fn sums_draws_scores_and_misere_play_are_answered() {
    let nim = "from grundy import Sum\ndef start(a, b):\n    return Sum(a, b)\ndef moves(n):\n    return range(n)\n";
    assert_eq!(solved(nim, &["2", "5"])["moves"], json!([{"sum": [[2], [2]]}]));
    let misere = solved(&format!("{nim}MISERE = True\n"), &["1", "1", "--value"]);
    assert_eq!((&misere["winner"], &misere["nimber"]), (&json!("first"), &Json::Null));
    let loopy = "def moves(n):\n    return [[], [2, 0], [1], [3]][n]\n";
    assert_eq!(["1", "2", "3"].map(|n| solved(loopy, &[n])["winner"].clone()), ["first", "second", "draw"]);
    let scoring =
        "from grundy import Score\nSCORING = True\ndef moves(n):\n    if n:\n        yield Score(n, n - 1)\n";
    assert_eq!(solved(scoring, &["4"])["score"], 2);
    on(&scoring.replace("n - 1", "n"), "solve", &["1"]).fails(2, "a scoring game must end");
}

#[test]
fn ten_million_counters_overflow_no_stack() {
    assert_eq!(grundy(&["solve", "subtraction:1,3,4", "10000000", "--json"]).json()["winner"], "first");
}

#[test]
fn a_rule_answers_only_what_search_cannot_and_only_if_it_holds() {
    let nim = "def moves(a, b):\n    return [(x, b) for x in range(a)] + [(a, y) for y in range(b)]\n";
    let lazy = "def moves(a, b):\n    while a and b:\n        yield a - 1, b\n        yield a, b - 1\n        break\n";
    let wrong = on(
        &format!("{lazy}def first_wins(a, b):\n    return True\n"),
        "solve",
        &["10^9", "10^9", "--memory-limit", "1G"],
    );
    assert!(wrong.stderr.contains("`first_wins` is not used: it says True for a = 0, b = 0"), "{wrong:?}");
    assert!(!wrong.stdout.contains("the file's"), "{wrong:?}");
    let small = solved(&format!("{nim}def first_wins(a, b):\n    return True\n"), &["3", "3"]);
    assert_eq!((&small["winner"], &small["basis"]), (&json!("second"), &json!("search")));
}

#[test]
fn a_rule_is_tried_on_small_likenesses_where_inputs_cannot_be_listed() {
    let game = "CASES = 'until end'\ndef moves(row: str):\n    return [row[:i] + '-' + row[i + 1 :] for i in range(len(row)) if row[i] == '+']\n";
    let judge = |rule: &str| {
        let source = format!("{game}def first_wins(row: str):\n    return {rule}\n");
        Scratch::with_game(source).feed(&["judge", "game.py", "--trust-rule"], "+-".repeat(201))
    };
    assert_eq!(judge("row.count('+') % 2 == 1").ok(), "First\n");
    judge("len(row) % 2 == 1").fails(3, "`first_wins` is not used");
}

#[test]
fn a_limit_exits_3_and_claims_nothing() {
    let run = on(ENDLESS, "solve", &["0", "--json", "--search", "--time-limit", "0.3"]);
    run.fails(3, "the winner is not known");
    assert_eq!(run.json(), json!({"error": "the time limit was reached"}));
    let run = on(
        &ENDLESS.replace("    yield", "    if n > 5:\n        yield"),
        "table",
        &["--up-to", "9", "--csv", "--time-limit", "1"],
    );
    run.fails(3, "complete up to size 5");
    assert_eq!(run.stdout.lines().count(), 7);
}

#[test]
fn a_bad_line_of_a_batch_shifts_no_answer() {
    let run =
        Scratch::with_game(TAKE_ONE_OR_TWO).feed(&["solve", "game.py", "--batch"], "[3]\r\n\n[\"x\"]\n[4]\n");
    run.fails(2, "on line 3 of the batch");
    let winners: Vec<Json> =
        run.stdout.lines().map(|line| line.parse::<Json>().unwrap()["winner"].clone()).collect();
    assert_eq!(winners, [json!("second"), Json::Null, json!("first")]);
}

#[test]
fn a_table_has_the_same_rows_in_every_form() {
    let table = |args: &[&str]| on(TAKE_ONE_OR_TWO, "table", &[&["--up-to", "2", "--value"], args].concat());
    assert_eq!(table(&["--csv"]).ok(), "n,winner,nimber\n0,second,0\n1,first,1\n2,first,2\n");
    let rows = table(&["--json"]).json();
    let summary = table(&["--json", "--summary"]).json();
    assert_eq!(rows["rows"][2], json!({"inputs": [2], "winner": "first", "nimber": 2}));
    for (key, value) in [("positions", 3), ("second_wins", 1), ("nimber_sum", 3), ("nimber_max", 2)] {
        assert_eq!((&rows[key], &summary[key]), (&json!(value), &json!(value)), "{key}");
    }
}

#[test]
fn a_table_never_reads_the_rule() {
    let source = without_rule("alice-and-bob") + "def first_wins(heaps: Heaps):\n    return True\n";
    let summary = |source: &str| on(source, "table", &["--up-to", "12", "--summary", "--json"]).json();
    assert_eq!(summary(&source), summary(&without_rule("alice-and-bob")));
    assert_eq!(summary(&source)["positions"], 272);
}

#[test]
fn text_stays_text_in_csv() {
    let source =
        "def moves(s: str):\n    return []\ndef inputs(size):\n    return [['=1+1', 'a,\"b', '++-'][size]]\n";
    let csv = on(source, "table", &["--up-to", "2", "--csv"]).ok();
    assert_eq!(csv, "s,winner\n'=1+1,second\n\"a,\"\"b\",second\n++-,second\n");
}

#[test]
fn a_plot_overwrites_nothing_and_needs_ints() {
    let scratch = Scratch::with_game(TAKE_ONE_OR_TWO);
    let plot = ["table", "game.py", "--up-to", "30", "--plot", "row.svg"];
    scratch.run(&plot).ok();
    assert!(scratch.read("row.svg").contains("<svg"));
    scratch.run(&plot).fails(2, "--force");
    scratch
        .run(&["table", "alice-and-bob", "--up-to", "3", "--plot", "heaps.svg"])
        .fails(2, "one or two ints");
}

#[test]
fn check_gives_each_verdict_its_status() {
    let check = |rest: &str| {
        let run = on(&format!("{TAKE_ONE_OR_TWO}{rest}"), "check", &["--up-to", "20", "--json"]);
        (run.status, run.json())
    };
    let checked = json!({"verdict": "checked", "scope": "the 21 inputs up to size 20", "positions": 21, "counterexample": null});
    assert_eq!(check("def first_wins(n):\n    return n % 3 != 0\n"), (0, checked));
    let (status, refuted) = check("def first_wins(n):\n    return n % 3 != 0 or n > 7\n");
    assert_eq!(
        (status, &refuted["verdict"], &refuted["counterexample"]),
        (1, &json!("refuted"), &json!([9]))
    );
    let (status, unknown) = check("def legal(n):\n    return n > 50\ndef first_wins(n):\n    return True\n");
    assert_eq!((status, &unknown["verdict"]), (3, &json!("unknown")));
    on(TAKE_ONE_OR_TWO, "check", &[]).fails(2, "has no rule");
}

#[test]
fn an_input_too_large_to_search_turns_to_a_discovered_rule() {
    let scratch = Scratch::with_game(without_rule("alice-and-bob"));
    let run = scratch
        .feed(&["judge", "game.py", "--time-limit", "120"], "2\n3\n1 1 2\n6\n1 1000 999 998 997 996\n");
    assert!(run.stderr.contains("discovered, and proved for every legal input"), "{run:?}");
    assert_eq!(run.ok(), "Case #1: Alice\nCase #2: Alice\n");
}

#[test]
fn a_theorem_goes_before_the_rule_when_start_builds_nothing_large() {
    let basis = |start: &str| {
        let rule = "def first_wins(n):\n    return n % 3 != 0 or n > 10**6\n";
        let source =
            format!("from grundy import Sum\n{TAKE_ONE_OR_TWO}def start(n):\n    return {start}\n{rule}");
        let answer = on(&source, "solve", &["3000000000000", "--json"]).json();
        (answer["winner"].clone(), answer["basis"].clone())
    };
    for start in ["n", "Sum(n, 3)", "n + 3 if n > 5 else n"] {
        assert_eq!(basis(start), (json!("second"), json!("theorem")), "{start}");
    }
}
