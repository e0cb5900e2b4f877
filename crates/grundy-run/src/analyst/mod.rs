//! Answers about a game file, by the fastest sound method.
//!
//! Every question goes to the [fast paths](crate::fast) first, then to the Python child's own search if the
//! moves run there, and then to the general solver. The file's rule is never used here, only checked.

mod check;
mod methods;
mod moves;
mod parts;
mod start;
mod table;
#[cfg(test)]
mod tests;

pub use check::{Check, Counterexample};
use grundy_core::search::{Effort, Meter};
use grundy_core::{Outcome, Player};
use grundy_lang::Value;
pub use methods::{Path, Worth};
pub use table::{Row, Summary};

use self::methods::Methods;
use crate::Error;
use crate::file::{GameFile, Position};

/// A move in a game file.
pub type Choice = grundy_core::search::Choice<Position>;

/// A game file, with all that has been found out about it. It stays usable after any error.
///
/// A slice of positions stands for their sum.
pub struct Analyst {
    game: GameFile,
    methods: Methods,
    /// Another file, whose `first_wins` stands for this one's.
    rule: Option<GameFile>,
    /// Worked out when it is first asked.
    cheap_start: Option<bool>,
}

impl Analyst {
    pub fn new(game: GameFile) -> Self {
        Self { methods: Methods::new(&game), game, rule: None, cheap_start: None }
    }

    pub fn game(&mut self) -> &mut GameFile {
        &mut self.game
    }

    pub fn meter(&mut self) -> &mut Meter {
        self.methods.solver.meter()
    }

    /// Whether `start` is known to cost as little for huge numbers as for small ones.
    pub fn starts_cheaply(&mut self) -> bool {
        *self.cheap_start.get_or_insert_with(|| start::is_cheap(&self.game))
    }

    /// The method that gave the last answer.
    pub fn path(&self) -> Path {
        self.methods.path
    }

    /// Frees every table. Not to be called inside [`Analyst::within`].
    pub fn forget(&mut self) {
        self.methods.forget(&self.game);
    }

    /// Runs `work`, and gives `None` if `effort` runs out first.
    pub fn within<T>(
        &mut self,
        effort: Effort,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        Meter::within(self, Self::meter, effort, work)
    }

    /// Takes the rule from a copy of the game that has one appended. Positions keep their meaning.
    pub fn set_rule(&mut self, copy: GameFile) {
        self.rule = Some(copy);
    }

    /// What the rule claims: the one that was set, or else the file's.
    pub fn first_wins(&mut self, inputs: &[Value]) -> Result<bool, Error> {
        self.rule.as_mut().unwrap_or(&mut self.game).first_wins(inputs)
    }

    /// The outcome of these inputs for the first player.
    pub fn outcome(&mut self, inputs: &[Value]) -> Result<Outcome, Error> {
        let parts = self.game.start(inputs)?;
        self.outcome_of(&parts, Player::Left)
    }

    pub fn outcome_of(&mut self, parts: &[Position], player: Player) -> Result<Outcome, Error> {
        self.methods.outcome(&mut self.game, parts, player)
    }

    /// `None` unless the game is impartial, play is normal, and it ends.
    pub fn nimber_of(&mut self, parts: &[Position]) -> Result<Option<u64>, Error> {
        self.methods.nimber(&mut self.game, parts)
    }

    /// The mover's lead in a scoring game.
    pub fn score_of(&mut self, parts: &[Position], player: Player) -> Result<i128, Error> {
        self.methods.score(&mut self.game, parts, player)
    }

    /// The outcome for the first player, with whichever value the game has.
    pub fn worth_of(&mut self, parts: &[Position]) -> Result<(Outcome, Option<Worth>), Error> {
        self.methods.worth(&mut self.game, parts)
    }

    /// A value as text: a number, or a canonical form in CGSuite's notation.
    pub fn display(&mut self, worth: Worth) -> Result<String, Error> {
        worth.display(self.methods.solver.values())
    }
}
