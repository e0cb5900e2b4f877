//! Searches for the least value that a set lacks, and for a split with a given value.

use std::ops::Range;

use super::Level;

/// [`first_unmarked`] reads this many bytes at a time.
pub(crate) const MEX_BYTES: usize = 32;

/// The least index, at least `from`, at which `flags` lacks `flag` and `stamps` is not `stamp`.
///
/// There must be one that is at least [`MEX_BYTES`] before the end of both. Inline it in [`Level::run`].
#[inline(always)]
pub(crate) fn first_unmarked(flags: &[u8], flag: u8, stamps: &[u8], stamp: u8, mut from: usize) -> usize {
    loop {
        let flags = &flags[from..from + MEX_BYTES];
        let stamps = &stamps[from..from + MEX_BYTES];
        let mut free = [0; MEX_BYTES];
        let mut any = false;
        for i in 0..MEX_BYTES {
            let is_free = (flags[i] & flag == 0) & (stamps[i] != stamp);
            free[i] = u8::from(is_free).wrapping_neg();
            any |= is_free;
        }
        if any {
            let halves = free.as_chunks::<16>().0;
            let zeros = |half: usize| u128::from_le_bytes(halves[half]).trailing_zeros() as usize;
            let low = zeros(0);
            return from + (low + if low == 128 { zeros(1) } else { 0 }) / 8;
        }
        from += MEX_BYTES;
    }
}

/// The members of a set among [`Chunk::BITS`] numbers in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Chunk(pub [u64; 4]);

impl Chunk {
    pub const BITS: usize = 256;

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let a = self.0;
        let b = other.0;
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    #[inline(always)]
    pub fn is_full(self) -> bool {
        self.0[0] & self.0[1] & self.0[2] & self.0[3] == u64::MAX
    }

    /// The least number that a chunk which is not full lacks, and the set of just that number.
    /// Inline it in [`Level::run`].
    #[inline(always)]
    pub fn mex(self) -> (usize, Self) {
        static ONE_WORD: [u64; 7] = [0, 0, 0, u64::MAX, 0, 0, 0];
        let mut open = 0u32;
        for i in 0..4 {
            open |= u32::from(self.0[i] != u64::MAX) << i;
        }
        let word = open.trailing_zeros() as usize % 4;
        let mut only = Self::default();
        for i in 0..4 {
            only.0[i] = !self.0[i] & self.0[i].wrapping_add(1) & ONE_WORD[3 - word + i];
        }
        (64 * word + self.0[word].trailing_ones() as usize, only)
    }
}

/// The least `part` among `parts` for which `nimbers[part] ^ nimbers[total - part] == target`.
pub(crate) fn find_split(
    level: Level,
    nimbers: &[u16],
    total: usize,
    parts: Range<usize>,
    target: u16,
) -> Option<usize> {
    const STEP: usize = 128;
    if parts.is_empty() {
        return None;
    }
    let rising = &nimbers[parts.clone()];
    let falling = &nimbers[total + 1 - parts.end..=total - parts.start];
    let passed = level.run(
        #[inline(always)]
        || {
            let mut passed = 0;
            for (low, high) in
                rising.as_chunks::<STEP>().0.iter().zip(falling.as_rchunks::<STEP>().1.iter().rev())
            {
                let mut least = u16::MAX;
                for i in 0..STEP {
                    least = least.min(low[i] ^ high[STEP - 1 - i] ^ target);
                }
                if least == 0 {
                    break;
                }
                passed += STEP;
            }
            passed
        },
    );
    (parts.start + passed..parts.end).find(|&part| nimbers[part] ^ nimbers[total - part] == target)
}
