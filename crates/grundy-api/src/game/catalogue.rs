//! The game files that are built into the program.

use grundy_lang::{Entry, Source, parse};
use serde::Serialize;

use crate::failure::Failure;
use crate::report::Verdict;

/// Each file of `games/`, by name.
const GAMES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/games.rs"));

#[derive(Clone, Copy, Debug)]
pub struct Listed {
    pub name: &'static str,
    pub text: &'static str,
}

/// What a list of games says of one.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    pub name: &'static str,
    /// The first line of its docstring.
    pub summary: String,
    /// How well its rule is known, if it has one.
    pub rule: Option<Verdict>,
}

impl Listed {
    pub fn describe(self) -> Result<Description, Failure> {
        let module = parse::parse(Source::new(self.name, self.text))?;
        let docstring = module.docstring.as_deref().unwrap_or_default();
        let summary = docstring.trim().lines().next().unwrap_or_default().to_owned();
        let verdict = if self.is_proved() { Verdict::Proved } else { Verdict::Checked };
        let rule = module.function(Entry::FirstWins.name()).map(|_| verdict);
        Ok(Description { name: self.name, summary, rule })
    }

    /// Whether its rule is labelled as proved. The tests prove every rule that has that label.
    pub fn is_proved(self) -> bool {
        self.text.lines().any(|line| line.starts_with("# Proved"))
    }
}

pub fn games() -> impl Iterator<Item = Listed> {
    GAMES.iter().map(|&(name, text)| Listed { name, text })
}

/// The game of this name, in any case, with hyphens, underscores or spaces.
pub fn find(name: &str) -> Option<Listed> {
    let name = name.to_lowercase().replace(['_', ' '], "-").replace('\'', "");
    games().find(|game| game.name == name)
}
