//! For each nimber, a bitset of the recent heaps that have it.

use std::ops::Range;

use super::Anchor;
use crate::budget::{Budget, Limit};
use crate::heap::zeros;
use crate::kernels::Narrow;

/// The bitsets, end to end, and after them one that stays empty.
pub(super) struct Planes {
    bytes: Vec<u8>,
    /// The length of one bitset.
    stride: usize,
    width: usize,
    /// The heap at bit `reach`.
    first: usize,
    /// How far back from a new heap the bitsets go: a multiple of 8.
    pub reach: usize,
    /// For each nimber, how many heaps within reach had it at first.
    counts: Vec<u32>,
}

/// Windows of [`Planes`], laid out for [`crate::kernels::or_rows`].
#[derive(Default)]
pub(super) struct Windows {
    pub rows: Vec<[u32; 8]>,
    /// How many rows hold a window in each column; the other places point at the empty bitset.
    filled: [usize; 8],
}

impl Planes {
    /// The most bytes for the heaps before the first new one. It keeps every offset within 32 bits.
    const MOST_BYTES: usize = 1 << 28;

    /// The longest reach that there is room for.
    pub fn most_reach(width: usize) -> usize {
        Self::MOST_BYTES / width * 8
    }

    /// Bitsets for the last `reach` of `values`, all below `width`, with room for the heaps `new`.
    pub fn new(
        values: &[u16],
        width: usize,
        reach: usize,
        new: &Range<usize>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let reach = reach.next_multiple_of(8);
        // An odd number of cache lines, so that the bitsets do not compete for the same few.
        let stride = ((reach + new.len()) / 8 + size_of::<Narrow>()).next_multiple_of(128) + 64;
        let bytes = zeros((width + 1) * stride, budget)?;
        let mut planes = Self { bytes, stride, width, first: new.start, reach, counts: vec![0; width] };
        for (heap, &value) in values.iter().enumerate().skip(new.start.saturating_sub(reach)) {
            planes.insert(heap, value);
            planes.counts[usize::from(value)] += 1;
        }
        Ok(planes)
    }

    #[inline]
    pub fn insert(&mut self, heap: usize, nimber: u16) {
        let bit = heap + self.reach - self.first;
        self.bytes[usize::from(nimber) * self.stride + bit / 8] |= 1 << (bit % 8);
    }

    /// Whether a nimber has a bitset. No heap so far has one that does not.
    #[inline]
    pub fn has(&self, nimber: u16) -> bool {
        usize::from(nimber) < self.width
    }

    pub fn count(&self, nimber: u16) -> u32 {
        self.counts.get(usize::from(nimber)).copied().unwrap_or(0)
    }

    /// The bytes that [`Windows`] index for the tile at `heap`, which must be `first` plus a multiple of 8.
    pub fn at(&self, heap: usize) -> &[u8] {
        &self.bytes[(heap - self.first) / 8..]
    }

    /// Adds the window that says which heaps have an option of nimber `target` through `anchor`.
    /// Returns its row. There must be a bitset for the xor of the two nimbers.
    pub fn add(&self, windows: &mut Windows, anchor: Anchor, target: u16) -> usize {
        let bit = self.reach - anchor.distance;
        let row = windows.filled[bit % 8];
        if row == windows.rows.len() {
            windows.rows.push([(self.width * self.stride) as u32; 8]);
        }
        windows.rows[row][bit % 8] = (usize::from(anchor.nimber ^ target) * self.stride + bit / 8) as u32;
        windows.filled[bit % 8] += 1;
        row
    }
}
