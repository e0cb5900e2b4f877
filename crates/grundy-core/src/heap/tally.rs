//! The mex of long runs of options, which shift by little from one heap to the next.

use std::ops::Range;

/// The values in some runs of a list that only grows.
#[derive(Debug, Default)]
pub struct Tally {
    runs: Vec<Range<usize>>,
    counts: Vec<usize>,
    /// A bit for each value whose count is not 0.
    present: Vec<u64>,
    /// Every value below this is present.
    floor: usize,
}

impl Tally {
    /// The shortest run worth tallying. A shorter one is quicker to read again for each heap.
    pub const LONG_RUN: usize = 16;

    /// Makes the tally cover these runs of `values`. Costs a step for each index by which a run differs from
    /// the run that it replaces.
    #[inline]
    pub fn cover(&mut self, values: &[impl Copy + Into<u32>], runs: &[Range<usize>]) {
        self.runs.resize(self.runs.len().max(runs.len()), 0..0);
        let outside = |a: &Range<usize>, b: &Range<usize>| {
            (a.start..a.end.min(b.start)).chain(a.start.max(b.end)..a.end)
        };
        for at in 0..self.runs.len() {
            let new = runs.get(at).cloned().unwrap_or(0..0);
            let old = std::mem::replace(&mut self.runs[at], new.clone());
            // `for_each` runs a chain as two plain loops, which `for` does not.
            outside(&new, &old).for_each(|index| self.add(values[index].into() as usize));
            outside(&old, &new).for_each(|index| self.remove(values[index].into() as usize));
        }
    }

    fn add(&mut self, value: usize) {
        if value >= self.counts.len() {
            self.present.resize(value / 64 + 1, 0);
            self.counts.resize(64 * self.present.len(), 0);
        }
        self.counts[value] += 1;
        self.present[value / 64] |= 1 << (value % 64);
    }

    fn remove(&mut self, value: usize) {
        self.counts[value] -= 1;
        if self.counts[value] == 0 {
            self.present[value / 64] &= !(1 << (value % 64));
            self.floor = self.floor.min(value);
        }
    }

    /// The least value that is in no run, and is not another `option` either.
    #[inline]
    pub fn mex(&mut self, option: impl Fn(usize) -> bool) -> usize {
        self.floor = self.absent(self.floor);
        let mut mex = self.floor;
        while option(mex) {
            mex = self.absent(mex + 1);
        }
        mex
    }

    #[inline]
    fn absent(&self, mut from: usize) -> usize {
        while let Some(word) = self.present.get(from / 64) {
            match !word >> (from % 64) {
                0 => from = (from / 64 + 1) * 64,
                gaps => return from + gaps.trailing_zeros() as usize,
            }
        }
        from
    }
}
