//! `grundy games`.

use std::io::Write;

use grundy_lang::{Entry, Source, parse};
use itertools::Itertools;
use serde_json::json;

use crate::exit::Exit;
use crate::output::{self, Out};
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::game::catalogue;

/// List the catalogue
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  grundy games\n  grundy games --json")]
pub struct Args {}

pub fn run(_: &Args, session: &Session) -> Result<Exit, Failure> {
    let width = catalogue::games().map(|game| game.name.len()).max().unwrap_or(0);
    let mut listed = Vec::new();
    if !session.json() {
        writeln!(Out, "{:width$}  {:7}  GAME", "NAME", "RULE")?;
    }
    for game in catalogue::games() {
        let module = parse::parse(Source::new(game.name, game.text))?;
        let summary = module.docstring.iter().flat_map(|text| text.trim().lines().next()).join("");
        let rule = module
            .function(Entry::FirstWins.name())
            .map(|_| if game.is_proved() { "proved" } else { "checked" });
        if !session.json() {
            writeln!(Out, "{:width$}  {:7}  {summary}", game.name, rule.unwrap_or("-"))?;
        }
        listed.push(json!({"name": game.name, "summary": summary, "rule": rule}));
    }
    if session.json() {
        output::json(&listed.into())?;
    }
    Ok(Exit::Done)
}
