//! The files of `traps.txt`, each against CPython.

use grundy_core::Budget;
use grundy_lang::Value;
use grundy_run::file::Engine;
use itertools::Itertools;

use crate::support::{moves, open_with, row};

const MOVES: &str = "def moves(s: str, row: list[int]): yield str(f(row[0])), row\n";

/// The moves from a few positions, or why there are none.
fn results(text: &str, engine: Engine) -> Result<Vec<String>, String> {
    let mut file = open_with(text, engine, Budget::default()).map_err(|error| error.to_string())?;
    // An engine may drop a repeated move.
    let listed = |n| {
        moves(&mut file, &[Value::Str(String::new()), row(&[n])]).map(|all| all.iter().unique().join("; "))
    };
    (0..6).map(listed).try_collect().map_err(|error| error.to_string())
}

#[test]
fn each_trap_means_what_cpython_says() {
    let mut wrong = Vec::new();
    for trap in include_str!("traps.txt").split("\n# ").skip(1) {
        let (title, code) = trap.split_once('\n').unwrap();
        let engine = if title.starts_with("compiled:") { Engine::Compiled } else { Engine::Auto };
        let text = format!("{MOVES}{code}");
        let ours = results(&text, engine);
        let theirs = results(&text, Engine::Python);
        if ours != theirs || theirs.is_err() {
            wrong.push(format!("{title}\n  {ours:?}\n  {theirs:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
