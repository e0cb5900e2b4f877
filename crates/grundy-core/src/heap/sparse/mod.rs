//! Nimbers of take-and-break games by sparse space, vectorised across heaps.
//!
//! To be the mex, a value must be missing among a heap's options and every smaller one present.
//!
//! - **Missing.** Under a [`mask`], a common value can only come from a split with a rare part, and there are
//!   few of those. A rare value, or any value when no mask is sparse, takes a scan of all splits.
//! - **Present.** One split is proof enough. A split that a scan found is kept as a *witness* for its value,
//!   since its smaller part will serve for many later heaps too.
//!
//! Both come down to [`Anchor`]s, and [`planes`] tries one anchor on a whole tile of heaps at once.

mod mask;
mod planes;
mod stage;
mod target;

use self::mask::Census;
use self::stage::Stage;
use super::Split;
use crate::budget::{Budget, Limit};
use crate::kernels::NARROW_BITS;

/// A move with one part fixed: from heap `n`, it leaves `nimber` beside heap `n - distance`.
///
/// It is packed, since a game may have a witness for each few heaps.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(2))]
struct Anchor {
    distance: usize,
    nimber: u16,
}

/// What is learned about a game, and outlasts each [`Stage`].
#[derive(Debug, Default)]
pub(super) struct Sparse {
    census: Census,
    /// For each nimber, anchors that have led to it. Each is a move from every heap yet to come.
    witnesses: Vec<Vec<Anchor>>,
    /// How many heaps were known when witnesses with a small part were last dropped.
    weeded: usize,
}

impl Sparse {
    /// With more nimbers than this, a bitset for each costs more than it saves.
    const MOST_WIDTH: usize = 1 << 12;

    /// The least heap that this method can take on, and is worth its set-up for.
    pub fn first_heap(takes: &[usize], splits: &[Split]) -> usize {
        let takes = takes.iter().copied().chain(splits.iter().map(|split| split.take));
        takes.fold(1024, usize::max)
    }

    /// Extends `values` to `end` heaps, or stops short if the nimbers grow too large for the method.
    pub fn extend(
        &mut self,
        values: &mut Vec<u16>,
        end: usize,
        takes: &[usize],
        splits: &[Split],
        budget: &Budget,
    ) -> Result<(), Limit> {
        while values.len() < end {
            self.census.update(values, splits);
            if self.census.width() > Self::MOST_WIDTH {
                break;
            }
            self.witnesses.resize_with(self.census.width(), Vec::new);
            if values.len() >= 2 * self.weeded {
                // Drop the witnesses with a small part. Each costs a step per heap, and by now there may be
                // others that the planes can follow.
                self.weeded = values.len();
                for list in &mut self.witnesses {
                    list.retain(|anchor| anchor.distance >= NARROW_BITS);
                }
            }
            Stage::new(self, values, end, takes, splits, budget)?.run(budget)?;
        }
        Ok(())
    }
}
