//! Decides how large a form may be and still take the place of its part.
//!
//! In some games, sums of forms stay small and save nearly all search. In others they grow so fast that adding
//! costs far more than searching. So the limit rises while arithmetic is cheap, and falls when it is not.

use super::reached;
use crate::search::Meter;
use crate::value::Values;

const LEAST_SIZE: u32 = if cfg!(test) { 1 } else { 4 };
const FACTOR: u32 = if cfg!(test) { 2 } else { 4 };
/// The limit is reviewed whenever the work has grown by an eighth, and by at least this many steps.
const LEAST_PERIOD: u64 = if cfg!(test) { 200 } else { 2000 };

pub(super) struct SizeLimit {
    size: u32,
    /// The size of the largest form of any part. A limit that has risen far past it falls from there.
    largest: u32,
    /// The steps of all search before the last review.
    reviewed: u64,
    /// The steps since then, and those of them that went into arithmetic.
    work: u64,
    arithmetic: u64,
}

/// The counts of work at some moment.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    work: u64,
    value_steps: u32,
}

impl Reading {
    #[inline]
    pub fn of(meter: &Meter, values: &Values) -> Self {
        Self { work: meter.work(), value_steps: values.steps() }
    }
}

impl Default for SizeLimit {
    fn default() -> Self {
        Self { size: LEAST_SIZE, largest: LEAST_SIZE, reviewed: 0, work: 0, arithmetic: 0 }
    }
}

impl SizeLimit {
    /// The largest [`Values::size`] of a small form.
    #[inline]
    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn note_form(&mut self, size: u32) {
        self.largest = self.largest.max(size);
    }

    /// Lets every form count as small, until the next review.
    pub fn lift(&mut self) {
        reached("lifted limit");
        self.size = u32::MAX;
    }

    /// Takes account of the work between two readings.
    #[inline]
    pub fn count(&mut self, before: Reading, after: Reading) {
        self.work += after.work - before.work;
        // Two steps of the store make one of the budget.
        self.arithmetic += u64::from(after.value_steps.wrapping_sub(before.value_steps)) / 2;
        if self.work >= LEAST_PERIOD.max(self.reviewed / 8) {
            self.review();
        }
    }

    #[cold]
    fn review(&mut self) {
        if self.arithmetic < self.work / 5 {
            self.size = self.size.saturating_mul(FACTOR);
        } else if self.arithmetic > self.work / 2 {
            reached("lowered limit");
            self.size = LEAST_SIZE.max(self.size.min(self.largest) / FACTOR);
        }
        self.reviewed += self.work;
        self.work = 0;
        self.arithmetic = 0;
    }
}
