//! `grundy stress`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use serde_json::json;

use crate::arguments::GameArg;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::files::Overwrite;
use crate::output::{self, Out};
use crate::program::Program;
use crate::session::Session;
use grundy_api::answer::Rules;
use grundy_api::failure::Failure;
use grundy_api::input::number;
use grundy_api::judge::format::Format;
use grundy_api::referee;
use grundy_api::setter::{self, Setter, Trial};
use grundy_api::stress::candidate::End;
use grundy_api::stress::{Finding, Flaw, Stress, Tally};
use grundy_api::text::counted;
use grundy_api::{answer, show};

const EXAMPLES: &str = "\
Examples:
  grundy stress alice-and-bob -- ./solution
  grundy stress game.py --runs 1000 --seed 7 --save failing.txt -- python3 solution.py

Exit status: 0 if the solution passes, 1 if it fails.";

/// Run a solution on generated input, and shrink the first wrong case
///
/// The solution gets all small inputs, then random and extreme ones up to the file's LIMITS.
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// Try every input up to this size [default: what a few thousand cases allow]
    #[arg(long, value_name = "N", value_parser = number::count)]
    up_to: Option<u64>,
    /// How many runs to make on random input
    #[arg(long, value_name = "N", default_value = "100", value_parser = number::count)]
    runs: u64,
    /// The same seed gives the same input
    #[arg(long, value_name = "N", default_value = "0", value_parser = number::count)]
    seed: u64,
    /// How long one run of the solution may take
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = number::seconds)]
    timeout: Duration,
    /// Write the failing input to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    trust: Trust,
    /// The solution and its arguments. No shell is used
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let sources = args.command.iter().map(PathBuf::from).chain([args.game.path()]);
    let overwrite = Overwrite::new(args.force, sources);
    if let Some(path) = &args.save {
        overwrite.check_file(path)?;
    }
    let game = session.open(&args.game)?;
    let format = Format::of(game.contract())?;
    let mut stress = Stress {
        setter: Setter::new(game, &format, args.seed, Rules::trusting(args.trust.trust_rule))?,
        candidate: &mut Program { command: &args.command, timeout: args.timeout, budget: session.budget() },
        tally: Tally::default(),
        finding: None,
    };
    let stopped = match stress.run(args.up_to, args.runs) {
        Err(failure) if failure.limit().is_none() => return Err(failure),
        result => result.err(),
    };
    if let Some(finding) = stress.finding.take() {
        stopped.inspect(|failure| session.note(&format!("shrinking was cut short: {}", failure.message())));
        report_finding(args, session, &mut stress.setter, &finding)?;
        if let Some(path) = &args.save {
            overwrite.write(path, stress.setter.input(&finding.file))?;
        }
        return Ok(Exit::Refuted);
    }
    let stopped = stopped.or_else(|| (stress.tally.cases == 0).then(setter::nothing_to_set));
    let scope = scope(stress.tally, stress.setter.reaches_limits());
    if session.json() {
        let verdict = if stopped.is_some() { "unknown" } else { "checked" };
        output::json(&json!({"verdict": verdict, "scope": scope, "counterexample": null}))?;
    } else if stress.tally.cases > 0 {
        writeln!(Out, "{}: {scope}.", if stopped.is_some() { "Passed so far" } else { "Passed" })?;
    }
    stopped.map_or(Ok(Exit::Done), Err)
}

fn scope(tally: Tally, at_limits: bool) -> String {
    let larger = if at_limits { "within LIMITS" } else { "that stay short of LIMITS" };
    let cases = match tally.small {
        Some((small, size)) if small == tally.cases => {
            format!("the {} up to size {size}", counted(small, "input"))
        }
        Some((small, size)) => {
            let more = counted(tally.cases - small, "random or extreme one");
            format!("the {} up to size {size}, and {more} {larger}", counted(small, "input"))
        }
        None => format!("{} {larger}", counted(tally.cases, "input")),
    };
    format!("{cases}, in {}", counted(tally.runs, "run"))
}

fn report_finding(
    args: &Args,
    session: &Session,
    setter: &mut Setter,
    finding: &Finding,
) -> Result<(), Failure> {
    let Finding { flaw, file, case, run } = finding;
    let trial = &file[*case];
    let (input, expected) = (setter.input(file), setter.output(file)?);
    let basis = trial.ruling.answer.basis.name();
    // The finding stands even if there is no time left to look for a move.
    let winning = setter.patiently(|setter| winning_move(setter, trial)).ok().flatten().flatten();
    let (words, position) = winning.unzip();
    if session.json() {
        return Ok(output::json(&json!({
            "verdict": "refuted",
            "failure": flaw.name(),
            "counterexample": show::json(&trial.inputs),
            "input": input,
            "expected": expected,
            "output": run.stdout,
            "basis": basis,
            "move": position,
        }))?);
    }
    let which =
        if file.len() > 1 { format!(" in case {} of {}", case + 1, file.len()) } else { String::new() };
    match (flaw, &run.end) {
        (Flaw::Wrong, _) => writeln!(Out, "Wrong answer{which}."),
        (Flaw::Crash, End::Crashed(status)) => writeln!(Out, "Crash: {status}."),
        (Flaw::TimeOut, _) => writeln!(Out, "Time-out: no end after {} s.", args.timeout.as_secs_f64()),
        (_, End::Flooded) => writeln!(Out, "Malformed answer: the output does not end."),
        _ => writeln!(Out, "Malformed answer{which}."),
    }?;
    section("Input", &input)?;
    section(&format!("Expected ({basis})"), &expected)?;
    section("Got", &run.stdout)?;
    if !run.stderr.trim().is_empty() {
        section("Its stderr", &run.stderr)?;
    }
    words.iter().try_for_each(|words| writeln!(Out, "Winning move: {}", show::brief(words)))?;
    Ok(())
}

/// A winning move in words, and the position that it leaves as JSON.
fn winning_move(setter: &mut Setter, trial: &Trial) -> Result<Option<(String, serde_json::Value)>, Failure> {
    let moves = setter.referee.winning_moves(&trial.inputs, trial.ruling.answer, false)?;
    let Some(choice) = moves.found.first() else { return Ok(None) };
    let game = setter.referee.game();
    let words = answer::describe_move(game, moves.start[choice.part], &choice.result)?;
    let after = referee::after(&moves.start, choice);
    let parts: Vec<_> = after.into_iter().map(|part| game.values(part)).try_collect()?;
    Ok(Some((words, show::sum_json(&parts))))
}

/// A titled text, cut down to a screen.
fn section(title: &str, text: &str) -> Result<(), Failure> {
    const LINES: usize = 20;
    const WIDTH: usize = 400;
    writeln!(Out, "{title}:{}", if text.trim().is_empty() { " nothing" } else { "" })?;
    for line in text.trim_end().lines().take(LINES) {
        let start: String = line.chars().take(WIDTH).collect();
        writeln!(Out, "  {start}{}", if line.chars().nth(WIDTH).is_some() { " ..." } else { "" })?;
    }
    if let Some(more @ 1..) = text.trim_end().lines().count().checked_sub(LINES) {
        writeln!(Out, "  ... and {}", counted(more as u64, "more line"))?;
    }
    Ok(())
}
