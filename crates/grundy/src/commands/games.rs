//! `grundy games`.

use std::io::Write;

use grundy_api::catalogue::{self, Listed};
use grundy_api::{Failure, Verdict};

use crate::exit::Exit;
use crate::output::{self, Out};
use crate::session::Session;

/// List the catalogue
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  grundy games\n  grundy games --json")]
pub struct Args {}

pub fn run(_: &Args, session: &Session) -> Result<Exit, Failure> {
    let games = catalogue::games().map(Listed::describe).collect::<Result<Vec<_>, _>>()?;
    if session.json() {
        output::json(&games)?;
        return Ok(Exit::Done);
    }
    let width = games.iter().map(|game| game.name.len()).max().unwrap_or(0);
    writeln!(Out, "{:width$}  {:7}  GAME", "NAME", "RULE")?;
    for game in games {
        let rule = match game.rule {
            Some(Verdict::Proved) => "proved",
            Some(_) => "checked",
            None => "-",
        };
        writeln!(Out, "{:width$}  {rule:7}  {}", game.name, game.summary)?;
    }
    Ok(Exit::Done)
}
