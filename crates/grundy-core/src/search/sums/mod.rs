//! Finds who wins a sum of partisan games in normal play, without its canonical form.
//!
//! A canonical form needs every option, where an outcome needs one good move. So the sum is searched depth
//! first, and only its small parts are replaced by their forms.
//!
//! | File | Job |
//! |---|---|
//! | `walk` | The search itself |
//! | `sum` | Its positions, in which small forms are added up and negatives cancel |
//! | `parts` | Each part's options, listed and split once |
//! | `bounds` | What is known of who wins |
//! | `order` | Which move to try first |
//! | `study` | Finds the forms, twins and negatives of parts |
//! | `limit` | How large a small form may be |
//!
//! Every result rests on a finite proof, and so holds whatever path leads to it. A cycle ends the search.

mod bounds;
mod limit;
mod order;
mod parts;
mod study;
mod sum;
#[cfg(test)]
mod tests;
mod walk;

use self::bounds::Bounds;
use self::limit::SizeLimit;
use self::parts::{PartId, Parts};
use self::study::Tree;
use self::sum::Sum;
use super::Meter;
use super::table::Table;
use crate::Game;
use crate::value::Values;

/// All that the search has found out.
pub(super) struct Sums<P> {
    parts: Parts<P>,
    /// The bounds of sums. Those of a lone part are kept with the part.
    bounds: Table<Sum, Bounds>,
    /// The first part that was found to have each tree.
    trees: Table<Tree, PartId>,
    limit: SizeLimit,
}

impl<P> Default for Sums<P> {
    fn default() -> Self {
        Self {
            parts: Parts::default(),
            bounds: Table::default(),
            trees: Table::default(),
            limit: SizeLimit::default(),
        }
    }
}

/// What one question is searched with.
pub(super) struct Search<'a, G: Game> {
    pub sums: &'a mut Sums<G::Position>,
    pub game: &'a mut G,
    /// Whether [`Game::parts`] is applied to the results of moves.
    pub split: bool,
    pub values: &'a mut Values,
    pub meter: &'a mut Meter,
}

/// Lets the tests see that they reach every shortcut.
#[inline(always)]
fn reached(_shortcut: &'static str) {
    #[cfg(test)]
    tests::count(_shortcut);
}
