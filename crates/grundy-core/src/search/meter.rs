//! Counts work, so that a question can be given a bounded effort.

use std::time::{Duration, Instant};

use crate::{Budget, Limit};

/// The steps between two looks at the budget.
const STRIDE: u64 = 256;

/// How hard to try. Unlike a [`Budget`], running out of it is no error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    moves: u64,
    time: Option<Duration>,
}

impl Effort {
    /// About this many moves looked at: the same on every machine.
    pub fn moves(moves: u64) -> Self {
        Self { moves, time: None }
    }

    /// The same, but ending early after `time`, for games whose moves are slow to list.
    #[must_use]
    pub fn or_time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }
}

/// Where the innermost effort ends.
#[derive(Clone, Copy, Debug)]
struct Bound {
    work: u64,
    time: Option<Instant>,
}

/// Counts the moves looked at, and watches the budget and the current [`Effort`].
#[derive(Debug)]
pub struct Meter {
    budget: Budget,
    work: u64,
    next_look: u64,
    /// Positions listed since the budget was last told.
    positions: u64,
    bound: Bound,
    /// Whether the error now on its way out only means that an effort ran out.
    tired: bool,
}

impl Meter {
    pub(super) fn new(budget: Budget) -> Self {
        let bound = Bound { work: u64::MAX, time: None };
        Self { budget, work: 0, next_look: 0, positions: 0, bound, tired: false }
    }

    /// The budget that it watches.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The steps counted so far: one for each position and each move.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// What is left of the current effort, in moves and in time; `None` for no bound.
    pub fn left(&self) -> (Option<u64>, Option<Duration>) {
        let moves = (self.bound.work != u64::MAX).then(|| self.bound.work.saturating_sub(self.work));
        (moves, self.bound.time.map(|end| end.saturating_duration_since(Instant::now())))
    }

    /// Counts work done outside a solver, and fails if the budget or the effort has run out.
    pub fn spend(&mut self, moves: u64) -> Result<(), Limit> {
        self.work = self.work.saturating_add(moves);
        self.look()
    }

    /// As [`Meter::spend`], for work so small that the budget need not be looked at each time.
    #[inline]
    pub fn charge(&mut self, moves: u64) -> Result<(), Limit> {
        self.work += moves;
        if self.work < self.next_look { Ok(()) } else { self.look() }
    }

    /// Ends the current effort at once, and gives the error to return with.
    pub fn give_up(&mut self) -> Limit {
        self.tired = true;
        Limit::Time
    }

    #[inline]
    pub(super) fn tick(&mut self) -> Result<(), Limit> {
        self.charge(1)
    }

    /// Counts a position with its moves.
    #[inline]
    pub(super) fn listing(&mut self, moves: usize) -> Result<(), Limit> {
        self.positions += 1;
        self.charge(1 + moves as u64)
    }

    #[inline]
    pub(super) fn position(&mut self) -> Result<(), Limit> {
        self.positions += 1;
        self.tick()
    }

    #[cold]
    fn look(&mut self) -> Result<(), Limit> {
        self.budget.count(std::mem::take(&mut self.positions));
        self.budget.check()?;
        if self.is_spent() {
            self.tired = true;
            return Err(Limit::Time);
        }
        self.next_look = self.work.saturating_add(STRIDE).min(self.bound.work);
        Ok(())
    }

    fn is_spent(&self) -> bool {
        self.work >= self.bound.work || self.bound.time.is_some_and(|end| Instant::now() >= end)
    }

    /// Runs `work` on the `owner` of a meter, and gives `None` if `effort` runs out first.
    ///
    /// Efforts nest: when an outer one runs out, the error passes through to it.
    pub fn within<S, T, E>(
        owner: &mut S,
        meter: impl Fn(&mut S) -> &mut Self,
        effort: Effort,
        work: impl FnOnce(&mut S) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        let outer = meter(owner).narrow(effort);
        let result = work(owner);
        let this = meter(owner);
        this.bound = outer;
        if result.is_ok() || (this.tired && !this.is_spent()) {
            this.tired = false;
            return Ok(result.ok());
        }
        result.map(Some)
    }

    fn narrow(&mut self, effort: Effort) -> Bound {
        let outer = self.bound;
        let end = effort.time.and_then(|time| Instant::now().checked_add(time));
        self.bound.work = outer.work.min(self.work.saturating_add(effort.moves));
        self.bound.time = outer.time.into_iter().chain(end).min();
        self.next_look = self.next_look.min(self.bound.work);
        self.tired = false;
        outer
    }
}
