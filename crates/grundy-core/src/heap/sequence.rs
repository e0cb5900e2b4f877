//! The nimbers of one heap in a subtraction game or a take-and-break game.

use std::collections::BTreeSet;

use super::period::Period;
use super::sparse::Sparse;
use super::split::Split;
use super::tally::Tally;
use crate::budget::{Budget, Limit};

/// The nimbers of heaps 0, 1, 2 and so on, worked out on demand until their period is proved.
///
/// A heap costs a step for each take, or long run of takes. With splits it costs a vector step for each few dozen smaller heaps,
/// and far less where the game has a sparse space.
#[derive(Debug)]
pub struct Sequence {
    values: Vec<u16>,
    /// The heap from which `takes` and `splits` are the moves.
    regular: usize,
    takes: Vec<usize>,
    splits: Vec<Split>,
    outcomes_only: bool,
    period: Option<Period>,
    sparse: Sparse,
}

impl Sequence {
    /// The game whose first heaps have the nimbers `first`, whatever their moves. From each later heap a
    /// move takes one of `takes`, if there are that many counters, or is one of `splits`.
    ///
    /// # Panics
    ///
    /// If a move can leave the heap as it was: a take of 0, or a split with `take` and `least` both 0.
    #[doc(hidden)]
    pub fn new(first: &[u16], takes: &[usize], splits: &[Split]) -> Self {
        assert!(!takes.contains(&0), "a move must take something");
        assert!(splits.iter().all(|split| split.take > 0 || split.least > 0), "a split must change the heap");
        Self {
            values: first.to_vec(),
            regular: first.len(),
            takes: ascending(takes),
            splits: ascending(splits),
            outcomes_only: false,
            period: None,
            sparse: Sparse::default(),
        }
    }

    /// A subtraction game's outcomes: 1 where the player to move wins, and otherwise 0.
    ///
    /// `first` says which of the first heaps are won, so it can stand for misère play or any other ending.
    ///
    /// # Panics
    ///
    /// If a take is 0.
    #[doc(hidden)]
    pub fn outcomes(first: &[bool], takes: &[usize]) -> Self {
        let first: Vec<u16> = first.iter().map(|&won| won.into()).collect();
        Self { outcomes_only: true, ..Self::new(&first, takes, &[]) }
    }

    /// The octal game with these digits, from the one before the point: Kayles, 0.77, is `[0, 7, 7]`.
    ///
    /// `None` if a digit is above 7, or the first is neither 0 nor 4.
    pub fn octal(digits: &[u8]) -> Option<Self> {
        if digits.iter().any(|&digit| digit > 7) || digits.first().is_some_and(|digit| digit & 3 != 0) {
            return None;
        }
        let with = |bit: u8| (0..digits.len()).filter(move |&take| digits[take] & bit != 0);
        let splits: Vec<_> = with(4).map(|take| Split { take, least: 1, unequal: false }).collect();
        let mut game = Self::new(&[], &with(2).collect::<Vec<_>>(), &splits);
        // Only a heap that a digit names can be taken whole.
        for (heap, digit) in digits.iter().enumerate() {
            let mut seen = BTreeSet::from_iter((digit & 1 != 0).then_some(0));
            let takes = &game.takes[..game.takes.partition_point(|&take| take < heap)];
            options(&game.values, takes, &splits, |value| _ = seen.insert(value));
            game.values.push((0..=u16::MAX).find(|value| !seen.contains(value))?);
        }
        game.regular = digits.len();
        Some(game)
    }

    /// Works out the heaps below `count`, or fewer if they are enough to prove a period.
    ///
    /// Work that was done is kept on failure. A nimber above 65,535 counts as running out of memory.
    pub fn extend(&mut self, count: u64, budget: &Budget) -> Result<(), Limit> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        while self.period.is_none() {
            // Looking for a period takes linear time, so the steps between looks grow.
            let known = self.values.len();
            let end = count.min(known + known / 4 + 64);
            budget.grow(&mut self.values, end.saturating_sub(known))?;
            if !self.splits.is_empty() {
                self.extend_plainly(end.min(Sparse::first_heap(&self.takes, &self.splits)), budget)?;
                self.sparse.extend(&mut self.values, end, &self.takes, &self.splits, budget)?;
            }
            self.extend_plainly(end, budget)?;
            let values = &self.values;
            self.period = Period::find(values.len(), |heap| values[heap], true, self.proof());
            if end == count {
                break;
            }
        }
        Ok(())
    }

    /// The nimber of `heap`, if it has been worked out or follows from a proved period.
    pub fn get(&self, heap: u64) -> Option<u16> {
        let heap = match self.period {
            Some(Period { start, length, .. }) if heap >= start => start + (heap - start) % length,
            _ => heap,
        };
        self.values.get(usize::try_from(heap).ok()?).copied()
    }

    /// The nimbers that have been worked out.
    pub fn values(&self) -> &[u16] {
        &self.values
    }

    /// The nimbers that have been worked out, without a copy.
    #[doc(hidden)]
    pub fn into_values(self) -> Vec<u16> {
        self.values
    }

    /// The period, once the nimbers worked out prove it.
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// The textbook method: list each option, and take the mex.
    fn extend_plainly(&mut self, end: usize, budget: &Budget) -> Result<(), Limit> {
        const STEPS_BETWEEN_CHECKS: usize = 1 << 16;
        if self.values.len() >= end {
            return Ok(());
        }
        let mut width =
            self.values.iter().max().map_or(1, |&most| (usize::from(most) + 1).next_power_of_two());
        let mut seen = vec![usize::MAX; width + 1];
        let mut steps = 0;
        let mut counted = self.values.len();
        let (long, short): (Vec<_>, Vec<_>) =
            self.takes.chunk_by(|a, b| a + 1 == *b).partition(|run| run.len() >= Tally::LONG_RUN);
        let takes = short.concat();
        let mut tally = Tally::default();
        let mut runs = vec![0..0; long.len()];
        for heap in self.values.len()..end {
            options(&self.values, &takes, &self.splits, |value| seen[usize::from(value)] = heap);
            for (run, takes) in runs.iter_mut().zip(&long) {
                *run = heap.saturating_sub(takes[takes.len() - 1])..(heap + 1).saturating_sub(takes[0]);
            }
            tally.cover(&self.values, &runs);
            let mex = tally.mex(|value| seen[value] == heap);
            let value = if self.outcomes_only { mex.min(1) } else { mex };
            if value == width {
                width *= 2;
                seen.resize(width + 1, usize::MAX);
            }
            self.values.push(u16::try_from(value).map_err(|_| Limit::Memory)?);
            steps += 1 + takes.len() + runs.len() + self.splits.len() * heap;
            if steps >= STEPS_BETWEEN_CHECKS || heap + 1 == end {
                budget.count((heap + 1 - counted) as u64);
                counted = heap + 1;
                budget.spend(std::mem::take(&mut steps) as u64 / 16)?;
            }
        }
        Ok(())
    }

    /// Whether a repeat with this start and length, up to the last heap known, must go on for ever.
    ///
    /// By induction, heap `n + length` has the same options' nimbers as heap `n`, once `n` is so large that
    /// the larger heap of every option is in the repeating stretch. With splits this is the theorem of Guy
    /// and Smith. If halves are forbidden, the option `(a, a + length)` of the larger heap would match
    /// `(a, a)`; one more period makes room for `(a - length, a + length)` in its place.
    fn proof(&self) -> impl Fn(usize, usize) -> bool + use<> {
        let most = self.splits.iter().map(|split| split.take).chain(self.takes.last().copied()).max();
        let least = self.splits.iter().map(|split| split.least.max(1)).max();
        let periods = 1 + usize::from(self.splits.iter().any(|split| split.unequal));
        let known = self.values.len();
        let regular = self.regular.max(1);
        move |start, length| {
            let stretch = match least {
                Some(least) => start.max(least).saturating_mul(2).saturating_add(periods * length),
                None => start,
            };
            let compared = stretch.saturating_add(most.unwrap_or(0).max(usize::from(least.is_none())));
            compared.max(regular).saturating_add(length) <= known
        }
    }
}

fn ascending<T: Copy + Ord>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort_unstable();
    items.dedup();
    items
}

/// Visits the nimber of each option of the heap that comes after `values`.
#[inline]
fn options(values: &[u16], takes: &[usize], splits: &[Split], mut visit: impl FnMut(u16)) {
    let heap = values.len();
    for &take in takes.iter().take_while(|&&take| take <= heap) {
        visit(values[heap - take]);
    }
    for split in splits {
        for part in split.smaller_parts(heap) {
            visit(values[part] ^ values[heap - split.take - part]);
        }
    }
}
