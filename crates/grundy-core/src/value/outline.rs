//! What a search needs to know of a form: its options, its size, and the numbers that lie near it.

use super::store::Options;
use super::{Form, Values};
use crate::Limit;
use crate::Player::{self, Left};

/// A margin is a number in a player's favour, counted in units of 2 to the minus this.
const MARGIN_PLACES: u64 = 6;
/// The number 1 as a margin.
pub(crate) const MARGIN_OF_ONE: i64 = 1 << MARGIN_PLACES;
/// From [`Dyadic::rough`](super::Dyadic::rough) to a margin.
const SHIFT: u64 = super::dyadic::PLACES - MARGIN_PLACES;
/// Stands for a margin too far below zero to hold. It can still be negated.
const NO_MARGIN: i64 = -i64::MAX;

impl Values {
    /// `player`'s options in the canonical form, those of a number included.
    pub(crate) fn options(&mut self, form: Form, player: Player) -> Result<Options, Limit> {
        if let Some(number) = self.as_number(form) {
            return number.option(player).into_iter().map(|option| self.number(option)).collect();
        }
        Ok(self.places(form, player)?.map(|place| self.option(place)).collect())
    }

    /// The nodes of the form's tree, saturating. A number with ups or a star counts as one.
    #[inline]
    pub(crate) fn size(&self, form: Form) -> u32 {
        self.node(form).size
    }

    /// A count of the work done in this store, which wraps around.
    #[inline]
    pub(crate) fn steps(&self) -> u32 {
        self.steps
    }

    /// A margin that `player` can give away and still win `form`, moving first.
    #[inline]
    pub(crate) fn margin_first(&self, form: Form, player: Player) -> i64 {
        self.margin_below_stop(form, player, player)
    }

    /// A margin that `player` can give away and still win `form`, moving second.
    #[inline]
    pub(crate) fn margin_second(&self, form: Form, player: Player) -> i64 {
        let below = self.margin_below_stop(form, player, player.opponent());
        let is_exact = self.is_number(form)
            && self.node(form).rough[Left].trailing_zeros() >= SHIFT as u32
            && self.as_number(form).is_some_and(|number| number.exponent() <= MARGIN_PLACES);
        if is_exact && below != NO_MARGIN { below + 1 } else { below }
    }

    /// The greatest margin for `player` that is surely less than the stop when `mover` starts.
    #[inline]
    fn margin_below_stop(&self, form: Form, player: Player, mover: Player) -> i64 {
        let stop = self.node(form).rough[mover];
        let stop = if player == Left { stop } else { stop.saturating_neg() };
        if stop <= -i64::MAX { NO_MARGIN } else { (stop - 1) >> SHIFT }
    }
}
