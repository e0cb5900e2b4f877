//! Guesses which move wins soonest. Each weight is in sixteenths of a move left to the opponent.

use super::Search;
use super::sum::Sum;
use crate::search::Halt;
use crate::value::MARGIN_OF_ONE;
use crate::{Game, Player};

const OPPONENTS_MOVE: i64 = 16;
const OWN_MOVE: i64 = 14;
const PART: i64 = 16;
/// For the root of the sum of the squares of the parts' moves, which is least where a board is cut in half.
const LARGE_PARTS: f64 = 8.0;
/// For one point in the value's stops: if the opponent moves there next, and if the mover does.
const OPPONENTS_STOP: i64 = 32;
const OWN_STOP: i64 = 8;
/// A stop beyond this margin counts no more.
const LARGEST_STOP: i64 = 1 << 20;

/// How well an option has done in other sums: a moving average of these two.
#[derive(Clone, Copy, Default)]
pub(super) struct History(i32);

impl History {
    const WON: i32 = 64 * Self::SCALE;
    const LOST: i32 = -24 * Self::SCALE;
    const SCALE: i32 = 16;

    #[inline]
    pub fn note(&mut self, won: bool) {
        let latest = if won { Self::WON } else { Self::LOST };
        self.0 += (latest - self.0) / 8;
    }

    /// What it takes off the cost of the move.
    #[inline]
    pub fn bonus(self) -> i64 {
        (self.0 / Self::SCALE).into()
    }
}

impl<G: Game> Search<'_, G> {
    /// How unpromising it is for `mover` to leave `sum`.
    pub(super) fn cost(&mut self, sum: &Sum, mover: Player) -> Result<i64, Halt<G::Error>> {
        let mut cost = 0;
        let mut squares = 0;
        for &id in &sum.parts {
            let mobility = self.mobility(id)?.map(i64::from);
            let own = mobility[mover as usize];
            let other = mobility[mover.opponent() as usize];
            cost += PART + OPPONENTS_MOVE * other - OWN_MOVE * own;
            squares += (own + other).pow(2);
        }
        let stop = |player| self.values.margin_first(sum.value, player).clamp(-LARGEST_STOP, LARGEST_STOP);
        let stops = OPPONENTS_STOP * stop(mover.opponent()) - OWN_STOP * stop(mover);
        Ok(cost + (LARGE_PARTS * (squares as f64).sqrt()) as i64 + stops / MARGIN_OF_ONE)
    }
}
