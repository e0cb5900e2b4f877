//! `grundy tests`.

use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;

use crate::arguments::GameArg;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::files::{self, Folder, Overwrite};
use crate::output::{self, Out};
use crate::session::Session;
use grundy_api::answer::Rules;
use grundy_api::failure::Failure;
use grundy_api::input::number;
use grundy_api::judge::format::Format;
use grundy_api::setter::suite::{self, Coverage, Suite};
use grundy_api::setter::{self, Setter};
use grundy_api::show;
use grundy_api::text::counted;

const EXAMPLES: &str = "\
Examples:
  grundy tests alice-and-bob -o tests
  grundy tests game.py -o tests --count 50 --seed 7 --force";

/// Write a problem setter's test set
///
/// The set is seeded and within the file's LIMITS. It has both winners, the extremes and every case of the
/// rule, as NN.in and NN.ans.
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many tests to write; there are more if it takes more to cover everything
    #[arg(long, value_name = "N", default_value = "20", value_parser = clap::value_parser!(u16).range(1..=999))]
    count: u16,
    /// The same seed gives the same tests
    #[arg(long, value_name = "N", default_value = "0", value_parser = number::count)]
    seed: u64,
    /// Replace the tests that are already in that folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let game = session.open(&args.game)?;
    let format = Format::of(game.contract())?;
    let overwrite = Overwrite::new(args.force, [args.game.path()]);
    let mut folder = Folder::new(&args.output, overwrite, files::names_in(&args.output, is_test))?;
    let mut setter = Setter::new(game, &format, args.seed, Rules::trusting(args.trust.trust_rule))?;
    let suite = suite::build(&mut setter, args.count.into())?;
    if suite.files.is_empty() {
        return Err(setter::nothing_to_set());
    }
    for (number, file) in (1..).zip(&suite.files) {
        folder.add(format!("{number:02}.in"), setter.input(file))?;
        folder.add(format!("{number:02}.ans"), setter.output(file)?)?;
    }
    folder.commit()?;
    report(session, &format, &suite, &args.output, setter.reaches_limits())?;
    Ok(Exit::Done)
}

/// Whether `path` is named as this command names its files: `01.in`, `01.ans` and so on.
fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = stem.parse::<u32>().is_ok_and(|number| number > 0 && format!("{number:02}") == stem);
    numbered && path.extension().is_some_and(|extension| extension == "in" || extension == "ans")
}

fn report(
    session: &Session,
    format: &Format,
    suite: &Suite,
    folder: &Path,
    at_limits: bool,
) -> Result<(), Failure> {
    let answers = || suite.files.iter().flatten().map(|trial| &trial.ruling.answer);
    let won = answers().counts_by(|answer| show::seat(answer.outcome));
    let [first, second, draws] = [0, 1, 2].map(|seat| won.get(&seat).map_or(0, |&count| count as u64));
    let bases = answers().map(|answer| answer.basis.name()).unique().sorted().collect_vec();
    let (tests, cases) = (suite.files.len() as u64, first + second + draws);
    if session.json() {
        let coverage = suite.coverage.as_ref().and_then(|coverage| coverage.as_ref().ok());
        return Ok(output::json(&json!({
            "tests": tests,
            "cases": cases,
            "winners": {"first": first, "second": second, "draw": draws},
            "rule": coverage.map(|coverage| json!({"branches": coverage.branches, "missed": coverage.missed})),
            "bases": bases,
            "within_reach": at_limits,
        }))?);
    }
    writeln!(
        Out,
        "Wrote {}, with {}, to {}.",
        counted(tests, "test"),
        counted(cases, "case"),
        folder.display()
    )?;
    let shares = format.players.iter().zip([first, second, draws]).take(if draws > 0 { 3 } else { 2 });
    writeln!(
        Out,
        "Answers: {}.",
        shares.map(|(name, count)| format!("{name} in {}", counted(count, "case"))).format(", ")
    )?;
    writeln!(Out, "Basis: {}.", bases.join(", "))?;
    if !at_limits {
        writeln!(Out, "The inputs stay short of LIMITS, since larger ones take too long to answer.")?;
    }
    match &suite.coverage {
        Some(Ok(Coverage { branches, missed })) => {
            writeln!(Out, "Branches of the rule: {} of {branches}.", branches - missed.len())?;
            missed
                .iter()
                .try_for_each(|branch| writeln!(Out, "  No input was found that makes {branch}."))?;
        }
        Some(Err(reason)) => writeln!(Out, "Branches of the rule: not followed, since {reason}.")?,
        None => {}
    }
    Ok(())
}
