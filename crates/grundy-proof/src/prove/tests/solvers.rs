//! Solvers that misbehave.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use grundy_core::{Budget, Limit};
use tempfile::TempDir;

use super::{game, named};
use crate::prove::solver::patient_effort;
use crate::prove::{Halt, Solver, Standing, prove};

/// A solver that runs `on_check` for each `(check-sat)`, and notes its process in `pids`.
fn mock(on_check: &str, patience: Duration, budget: Budget) -> (TempDir, Solver) {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("z3");
    let script = format!(
        r#"#!/bin/sh
echo $$ >> "$(dirname "$0")/pids"
while read -r line; do case "$line" in
  "(check-sat)") {on_check} ;;
  "(echo "*) line=${{line#*\"}}; echo "${{line%\"*}}" ;;
esac; done
"#
    );
    // Another thread's fork could hold a file written here open, and then it could not be run.
    std::fs::write(folder.path().join("script"), script).unwrap();
    assert!(
        std::process::Command::new("cp")
            .arg(folder.path().join("script"))
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    (folder, Solver::at(program, Budget::steps_in(patience), budget))
}

fn assert_all_ended(folder: &Path) {
    for pid in std::fs::read_to_string(folder.join("pids")).unwrap_or_default().lines() {
        assert!(!Path::new("/proc").join(pid).exists(), "process {pid} was left behind");
    }
}

const LONG: Duration = Duration::from_secs(60);

#[test]
fn only_a_clean_unsat_proves() {
    let mut game = game(named("Take exactly k"));
    // The mock is believed when it is well behaved, so the other replies are turned down on their merits.
    let (_folder, mut obliging) = mock("echo unsat", LONG, Budget::default());
    assert!(matches!(prove(&mut game, &mut obliging), Ok(Standing::Proved(_))));
    for (reply, patience) in [
        ("sleep 60", Duration::from_millis(20)),
        ("echo unsat; sleep 60", Duration::from_millis(20)),
        ("while :; do :; done", Duration::from_millis(50)),
        ("kill -SEGV $$", LONG),
        ("echo unsat; exit 0", LONG),
        ("echo unknown", LONG),
        ("echo timeout", LONG),
        ("echo sat", LONG),
        (":", LONG),
        ("echo unsatisfied", LONG),
        ("echo unsat; echo unsat", LONG),
        ("echo '(error \"line 3: unknown constant\")'; echo unsat", LONG),
        ("echo unsat; echo '(error \"out of memory\")'", LONG),
        ("echo 'WARNING: ignored' >&2; echo unsat", LONG),
        ("printf '\\377\\000unsat\\n'", LONG),
        ("yes unsat", LONG),
    ] {
        let (folder, mut solver) = mock(reply, patience, Budget::default());
        let verdict = prove(&mut game, &mut solver).unwrap();
        assert!(
            matches!(&verdict, Standing::Unknown(why) if why.notes[0].starts_with("z3 ")),
            "{reply}: {verdict:?}"
        );
        drop(solver);
        assert_all_ended(folder.path());
    }
}

#[test]
fn the_budget_stops_a_solver() {
    let budget = Budget::default();
    let (folder, mut solver) = mock("sleep 60", LONG, budget.clone());
    let mut ask = || solver.check("(check-sat)", &[]);
    assert!(matches!(budget.within(Duration::from_millis(100), &mut ask), Err(Halt::Limit(Limit::Time))));
    assert_all_ended(folder.path());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(100));
            budget.interrupt();
        });
        assert!(matches!(ask(), Err(Halt::Limit(Limit::Interrupted))));
    });
    assert_all_ended(folder.path());
}

#[test]
fn a_long_time_limit_gives_each_query_more() {
    let seconds = |limit: Option<u64>| {
        patient_effort(&Budget::new(limit.map(Duration::from_secs), None)) / Budget::STEPS_A_SECOND
    };
    assert_eq!([None, Some(1), Some(122), Some(3000)].map(seconds), [8, 8, 30, 60]);
}

#[test]
fn a_missing_solver_says_how_to_get_one() {
    let mut solver = Solver::at("no-such-z3".into(), 1000, Budget::default());
    let verdict = prove(&mut game(named("Nim")), &mut solver).unwrap();
    assert!(
        matches!(verdict, Standing::Unknown(why) if why.help.as_ref().unwrap().contains("pip install z3-solver"))
    );
}
