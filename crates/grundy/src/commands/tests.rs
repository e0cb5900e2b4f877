//! `grundy tests`.

use std::io::Write;
use std::path::{Path, PathBuf};

use grundy_api::text::counted;
use grundy_api::{Failure, Rules, TestOptions, number};

use crate::arguments::{GameArg, Trust};
use crate::exit::Exit;
use crate::files::{self, Folder, Overwrite};
use crate::output::Out;
use crate::session::Session;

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
    let mut problem = session.open(&args.game)?;
    let overwrite = Overwrite::new(args.force, [args.game.path()]);
    let mut folder = Folder::new(&args.output, overwrite, files::names_in(&args.output, is_test))?;
    let options = TestOptions {
        rules: Rules::trusting(args.trust.trust_rule),
        count: args.count.into(),
        seed: args.seed,
    };
    let set = problem.tests(options, &mut |file| folder.add(file.name, file.contents))?;
    folder.commit()?;
    if !session.json() {
        let tests = counted(set.tests, "test");
        let cases = counted(set.cases, "case");
        writeln!(Out, "Wrote {tests}, with {cases}, to {}.", args.output.display())?;
    }
    session.print(&set)?;
    Ok(Exit::Done)
}

/// Whether `path` is named as this command names its files: `01.in`, `01.ans` and so on.
fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = stem.parse::<u32>().is_ok_and(|number| number > 0 && format!("{number:02}") == stem);
    numbered && path.extension().is_some_and(|extension| extension == "in" || extension == "ans")
}
