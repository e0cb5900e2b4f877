//! Sums and negatives.

use super::store::{Options, Sides, remember};
use super::{Form, Values};
use crate::Limit;
use crate::Player::{self, Left, Right};

/// With this many more ups or stars than a game holds, it pays to ask whether moves in them matter.
const MANY: u32 = 8;

impl Values {
    /// The value of `a` and `b` played side by side.
    #[inline]
    pub fn sum(&mut self, a: Form, b: Form) -> Result<Form, Limit> {
        let low = a.min(b);
        let high = a.max(b);
        if low == Form::ZERO {
            return Ok(high);
        }
        if let Some(&known) = self.sums.get(&(low, high)) {
            return Ok(known);
        }
        let sum = self.descend(|values| values.new_sum(low, high))?;
        remember(&self.budget, &mut self.sums, (low, high), sum)?;
        Ok(sum)
    }

    /// The value of `form` with the players' roles swapped.
    pub fn negate(&mut self, form: Form) -> Result<Form, Limit> {
        if let Some(atom) = self.atom(form) {
            return self.intern_atom(atom.negated());
        }
        if let Some(&known) = self.negatives.get(&form) {
            return Ok(known);
        }
        let negative = self.descend(|values| {
            let Sides(left, right) = values.map_options(form, Self::negate)?;
            values.intern(&Sides(right, left))
        })?;
        remember(&self.budget, &mut self.negatives, form, negative)?;
        Ok(negative)
    }

    pub(super) fn difference(&mut self, a: Form, b: Form) -> Result<Form, Limit> {
        let negative = self.negate(b)?;
        self.sum(a, negative)
    }

    fn new_sum(&mut self, a: Form, b: Form) -> Result<Form, Limit> {
        let (game, other) = match (self.atom(a), self.atom(b)) {
            (Some(a), Some(b)) => return self.intern_atom(a.plus(b)),
            (Some(_), None) => (b, a),
            (None, _) => (a, b),
        };
        if self.is_number(other) {
            // Number translation, which keeps a form canonical.
            let options = self.map_options(game, |values, option| values.sum(option, other))?;
            return self.intern(&options);
        }
        let mut options = Sides::<Options>::default();
        for player in [Left, Right] {
            self.add_to_options(game, player, other, &mut options[player])?;
            if !self.outweighs(game, player, other)? {
                self.add_to_options(other, player, game, &mut options[player])?;
            }
        }
        self.form(&options[Left], &options[Right])
    }

    fn add_to_options(
        &mut self,
        from: Form,
        player: Player,
        rest: Form,
        sums: &mut Options,
    ) -> Result<(), Limit> {
        for place in self.places(from, player)? {
            sums.push(self.sum(self.option(place), rest)?);
        }
        Ok(())
    }

    /// Each side's options after `change`, ascending.
    fn map_options(
        &mut self,
        form: Form,
        change: impl Fn(&mut Self, Form) -> Result<Form, Limit>,
    ) -> Result<Sides<Options>, Limit> {
        let mut changed = Sides::<Options>::default();
        for player in [Left, Right] {
            for place in self.places(form, player)? {
                changed[player].push(change(self, self.option(place))?);
            }
            changed[player].sort_unstable();
        }
        Ok(changed)
    }

    /// Whether `other` is a long atom in which no move gains `player` more than some move in `game` does.
    /// Such moves are dominated, so `{1|-1} + *1000000` need not visit a million smaller sums.
    fn outweighs(&mut self, game: Form, player: Player, other: Form) -> Result<bool, Limit> {
        let long = self.node(other).count > self.node(game).count.saturating_add(MANY);
        if !long {
            return Ok(false);
        }
        let Some(atom) = self.atom(other) else { return Ok(false) };
        let is_star = atom.ups.is_zero();
        for place in self.places(game, player)? {
            let gain = self.difference(self.option(place), game)?;
            // A move in a star gains a star, and all the remote ones compare alike.
            let rivals: Result<Vec<_>, _> = if is_star {
                let stars = 1..=self.remote_star(gain).min(self.remote_star(other) * 2);
                stars.map(|n| self.nimber(n)).collect()
            } else {
                self.places(other, player)?.map(|place| self.difference(self.option(place), other)).collect()
            };
            if rivals?
                .into_iter()
                .try_fold(true, |all, rival| Ok(all && self.no_better(player, rival, gain)?))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
