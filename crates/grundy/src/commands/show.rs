//! `grundy show`.

use std::io::Write;

use grundy_api::Failure;

use crate::arguments::GameArg;
use crate::exit::Exit;
use crate::output::{self, Data};
use crate::session::Session;

/// Print a game's source, to start your own from
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  grundy show alice-and-bob > game.py\n  grundy show octal:0.77")]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let source = session.source(&args.game)?;
    if session.json() {
        output::json(&serde_json::json!({"name": source.name, "source": source.text}))?;
    } else {
        Data.write_all(source.text.as_bytes())?;
    }
    Ok(Exit::Done)
}
