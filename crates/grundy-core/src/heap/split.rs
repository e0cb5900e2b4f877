//! A move that breaks one heap into two.

use std::ops::Range;

/// A move that takes from a heap and leaves the rest as two heaps, in any way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Split {
    /// How many counters it takes.
    pub take: usize,
    /// The size that both heaps must have at least.
    pub least: usize,
    /// Whether the two must differ, as in Grundy's game.
    pub unequal: bool,
}

impl Split {
    /// The sizes that the smaller heap can have after this move from `heap`.
    pub(super) fn smaller_parts(self, heap: usize) -> Range<usize> {
        let end = heap.checked_sub(self.take).map_or(0, |left| (left + 2 - usize::from(self.unequal)) / 2);
        self.least..end
    }
}
