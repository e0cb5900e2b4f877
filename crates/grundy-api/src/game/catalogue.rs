//! The game files that are built into the program.

/// Each file of `games/`, by name.
const GAMES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/games.rs"));

#[derive(Clone, Copy, Debug)]
pub struct Listed {
    pub name: &'static str,
    pub text: &'static str,
}

impl Listed {
    /// Whether its rule has the label for which the tests prove it.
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
