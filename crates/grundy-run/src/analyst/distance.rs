//! How long a won or lost game lasts, and the moves that shorten or lengthen it.

use grundy_core::Player;

use super::methods::Methods;
use super::{Analyst, Choice};
use crate::Error;
use crate::file::{GameFile, Position};

/// A sum of positions, and who is said to win it.
pub type Claim<'a> = grundy_core::search::Claim<'a, Position>;

impl Analyst {
    /// The moves that are left when the winner hurries and the loser holds out. `None` if the claim is false.
    pub fn distance_of(&mut self, claim: &Claim<'_>) -> Result<Option<u64>, Error> {
        self.distances.exact(&mut self.game, &mut self.methods.guide(), claim)
    }

    /// The game lasts at least this long, by what is known so far.
    pub fn least_distance(&self, claim: &Claim<'_>) -> u64 {
        self.distances.at_least(&self.game, claim)
    }

    /// The winner's quickest move, or the loser's slowest. `None` if the game is over or the claim is false.
    pub fn best_by_distance(&mut self, claim: &Claim<'_>) -> Result<Option<Choice>, Error> {
        self.distances.best_move(&mut self.game, &mut self.methods.guide(), claim)
    }

    /// Hands `found` the winner's `choices`, quickest first, each with the distance of a game that starts with it.
    pub fn rank_by_distance(
        &mut self,
        claim: &Claim<'_>,
        choices: &[Choice],
        found: &mut dyn FnMut(&Choice, u64),
    ) -> Result<(), Error> {
        self.distances.rank(&mut self.game, &mut self.methods.guide(), claim, choices, found)
    }
}

type Guidance = Result<Option<grundy_core::Outcome>, Error>;

impl Methods {
    /// Tells outcomes by a fast path or by plain search, so that no distance rests on the file's `parts`.
    fn guide(&mut self) -> impl FnMut(&mut GameFile, &[Position], Player, u64) -> Guidance {
        self.solver.use_parts(false);
        move |game, parts, player, effort| {
            self.within(effort, |this| match this.ask_fast(|fast| fast.outcome(game, parts))? {
                Some(known) => Ok(known.value),
                None => this.solver.outcome(game, parts, player),
            })
        }
    }
}
