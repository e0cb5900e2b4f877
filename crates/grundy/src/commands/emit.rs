//! `grundy emit`.

use std::io::Write;

use grundy_api::{Failure, Language};

use crate::arguments::{GameArg, Trust};
use crate::exit::Exit;
use crate::output::{self, Data};
use crate::session::Session;

/// Print a program to submit
#[derive(clap::Args, Debug)]
#[command(
    after_help = "Examples:\n  grundy emit alice-and-bob > solution.cpp\n  grundy emit game.py --lang python"
)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// The program's language
    #[arg(long, value_enum, default_value = "cpp", ignore_case = true)]
    lang: LanguageArg,
    #[command(flatten)]
    trust: Trust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum LanguageArg {
    /// C++17
    #[value(alias = "c++")]
    Cpp,
    #[value(alias = "py")]
    Python,
}

impl From<LanguageArg> for Language {
    fn from(language: LanguageArg) -> Self {
        match language {
            LanguageArg::Cpp => Self::Cpp,
            LanguageArg::Python => Self::Python,
        }
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let program = session.open(&args.game)?.emit(args.lang.into(), args.trust.trust_rule)?;
    if session.json() {
        output::json(&program)?;
    } else {
        Data.write_all(program.text.as_bytes())?;
    }
    Ok(Exit::Done)
}
