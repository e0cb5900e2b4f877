//! Remembers results as bounds, so that one result decides many sums.
//!
//! Whoever wins a sum also wins it with a better value beside it. And whoever wins each of several parts wins
//! their sum, by always answering in the part that the opponent moved in.

use super::sum::Sum;
use super::{Search, reached};
use crate::value::Form;
use crate::{Game, Limit, Player};

/// For each player, the least margin with which they are known to win: a number in their favour, added to
/// the game. `i16::MAX` means that none is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    moving_first: [i16; 2],
    moving_second: [i16; 2],
}

/// What one player needs in order to win, as [`Bounds`] but wide enough to add up.
#[derive(Clone, Copy)]
struct Needs {
    moving_first: i64,
    moving_second: i64,
}

/// More than any margin.
const NEVER: i64 = 1 << 60;

impl Bounds {
    pub const UNKNOWN: Self = Self { moving_first: [i16::MAX; 2], moving_second: [i16::MAX; 2] };

    #[inline]
    fn needs(self, player: Player) -> Needs {
        let widen = |margin: i16| if margin == i16::MAX { NEVER } else { margin.into() };
        Needs {
            moving_first: widen(self.moving_first[player as usize]),
            moving_second: widen(self.moving_second[player as usize]),
        }
    }

    #[inline]
    fn tightened(mut self, player: Player, needs: Needs) -> Self {
        let lower = |own: &mut i16, margin: i64| *own = margin.clamp(i16::MIN.into(), (*own).into()) as i16;
        lower(&mut self.moving_first[player as usize], needs.moving_first);
        lower(&mut self.moving_second[player as usize], needs.moving_second);
        self
    }
}

impl Needs {
    /// The needs of a sum: the player starts in one game, and answers in both.
    #[inline]
    fn plus(self, other: Self) -> Self {
        let add = |a: i64, b: i64| if a.max(b) >= NEVER { NEVER } else { a + b };
        Self {
            moving_first: add(self.moving_first, other.moving_second)
                .min(add(self.moving_second, other.moving_first)),
            moving_second: add(self.moving_second, other.moving_second),
        }
    }
}

impl<G: Game> Search<'_, G> {
    #[inline]
    fn needs_of_value(&self, value: Form, player: Player) -> Needs {
        Needs {
            moving_first: -self.values.margin_first(value, player),
            moving_second: -self.values.margin_second(value, player),
        }
    }

    /// Whether `mover` wins, if the bounds of some games, which have `value` beside them, can tell.
    #[inline]
    fn decide(&self, games: impl IntoIterator<Item = Bounds>, value: Form, mover: Player) -> Option<bool> {
        let mut own = self.needs_of_value(value, mover);
        let mut other = self.needs_of_value(value, mover.opponent());
        for bounds in games {
            own = own.plus(bounds.needs(mover));
            other = other.plus(bounds.needs(mover.opponent()));
        }
        if own.moving_first <= 0 { Some(true) } else { (other.moving_second <= 0).then_some(false) }
    }

    /// Whether `mover` wins `sum`, if that needs no search.
    #[inline]
    pub(super) fn look_up(&mut self, sum: &Sum, mover: Player) -> Result<Option<bool>, Limit> {
        if sum.parts.is_empty() {
            return self.values.wins(sum.value, mover).map(Some);
        }
        let each_part = sum.parts.iter().map(|&id| self.sums.parts[id].bounds);
        if let Some(wins) = self.decide(each_part, sum.value, mover) {
            if sum.parts.len() > 1 {
                reached("bounds of each part");
            }
            return Ok(Some(wins));
        }
        if !sum.parts.iter().all(|&id| self.sums.parts[id].is_in_table) {
            return Ok(None);
        }
        let by_table = |key: &Sum, value| self.decide([self.sums.bounds.get(key)?], value, mover);
        if sum.parts.len() > 1
            && let Some(wins) = by_table(&sum.without_value(), sum.value)
        {
            reached("bounds of the parts together");
            return Ok(Some(wins));
        }
        if sum.value == Form::ZERO {
            return Ok(None);
        }
        Ok(by_table(sum, Form::ZERO).inspect(|_| reached("same sum")))
    }

    /// Remembers whether `mover` wins `sum`.
    pub(super) fn record(&mut self, sum: &Sum, mover: Player, wins: bool) -> Result<(), Limit> {
        let winner = if wins { mover } else { mover.opponent() };
        let shown = if wins {
            Needs { moving_first: 0, moving_second: NEVER }
        } else {
            Needs { moving_first: NEVER, moving_second: 0 }
        };
        // The parts alone are the sum plus the negative of its value.
        let of_parts = shown.plus(self.needs_of_value(sum.value, winner.opponent()));
        self.tighten(&sum.without_value(), winner, of_parts)?;
        // Unless the value is a simple number, those bounds are too loose to give this result back.
        let bounds = Bounds::UNKNOWN.tightened(winner, of_parts);
        if self.decide([bounds], sum.value, mover).is_none() {
            self.tighten(sum, winner, shown)?;
        }
        Ok(())
    }

    fn tighten(&mut self, sum: &Sum, player: Player, needs: Needs) -> Result<(), Limit> {
        if let [id] = sum.parts[..]
            && sum.value == Form::ZERO
        {
            let bounds = &mut self.sums.parts[id].bounds;
            *bounds = bounds.tightened(player, needs);
            return Ok(());
        }
        for &id in &sum.parts {
            self.sums.parts[id].is_in_table = true;
        }
        let tighten = |known: Option<Bounds>| known.unwrap_or(Bounds::UNKNOWN).tightened(player, needs);
        self.sums.bounds.update(sum, self.meter.budget(), tighten)
    }
}
