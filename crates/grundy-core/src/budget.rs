//! Limits on time and memory, shared by everything that works on one question.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Which limit was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// The time ran out.
    #[error("the time limit was reached")]
    Time,
    /// The memory ran out.
    #[error("the memory limit was reached")]
    Memory,
    /// Someone called [`Budget::interrupt`].
    #[error("interrupted")]
    Interrupted,
}

/// A handle on a deadline, a memory limit and a count of work done. Clones share all three.
///
/// Long loops call [`Budget::check`] every few thousand steps; tables call [`Budget::reserve`] before
/// they grow. The default has no limits.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    started: Instant,
    /// Times are nanoseconds since `started`.
    deadline: AtomicU64,
    next_memory_check: AtomicU64,
    memory: Option<usize>,
    interrupted: AtomicBool,
    positions: AtomicU64,
}

/// Reading the resident size costs a system call, so it is done this many nanoseconds apart.
const MEMORY_CHECK_GAP: u64 = 10_000_000;

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Budget {
    /// A budget that starts now. `memory` bounds the process's resident bytes.
    pub fn new(time: Option<Duration>, memory: Option<usize>) -> Self {
        Self(Arc::new(Shared {
            started: Instant::now(),
            deadline: AtomicU64::new(time.map_or(u64::MAX, nanoseconds)),
            next_memory_check: AtomicU64::new(MEMORY_CHECK_GAP),
            memory,
            interrupted: AtomicBool::new(false),
            positions: AtomicU64::new(0),
        }))
    }

    fn now(&self) -> u64 {
        nanoseconds(self.0.started.elapsed())
    }

    /// Fails if a limit has been reached. Costs one reading of the clock.
    pub fn check(&self) -> Result<(), Limit> {
        if self.0.interrupted.load(Relaxed) {
            return Err(Limit::Interrupted);
        }
        let now = self.now();
        if now >= self.0.deadline.load(Relaxed) {
            return Err(Limit::Time);
        }
        if now >= self.0.next_memory_check.load(Relaxed) {
            self.0.next_memory_check.store(now + MEMORY_CHECK_GAP, Relaxed);
            self.fits(0)?;
        }
        Ok(())
    }

    /// Fails if `bytes` more would pass the memory limit. Small requests are left to [`Budget::check`].
    #[doc(hidden)]
    pub fn reserve(&self, bytes: usize) -> Result<(), Limit> {
        if bytes < 1 << 20 { Ok(()) } else { self.fits(bytes) }
    }

    fn fits(&self, bytes: usize) -> Result<(), Limit> {
        let Some(limit) = self.0.memory else { return Ok(()) };
        let used = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        if used.saturating_add(bytes) > limit { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Makes room for `more` items in `items`, within the limit and without aborting.
    #[doc(hidden)]
    #[inline]
    pub fn grow<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        if items.capacity() - items.len() >= more { Ok(()) } else { self.enlarge(items, more) }
    }

    #[cold]
    fn enlarge<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        self.reserve(more.max(items.len()).saturating_mul(size_of::<T>()))?;
        items.try_reserve(more).map_err(|_| Limit::Memory)
    }

    /// The memory limit in bytes, to hand on to a child process.
    #[doc(hidden)]
    pub fn memory_limit(&self) -> Option<usize> {
        self.0.memory
    }

    /// The time until the deadline, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        let deadline = self.0.deadline.load(Relaxed);
        (deadline != u64::MAX).then(|| Duration::from_nanos(deadline.saturating_sub(self.now())))
    }

    /// Runs `work` with the deadline brought forward to at most `time` from now, for every clone.
    ///
    /// When `work` fails with [`Limit::Time`], [`Budget::check`] afterwards tells whose time ran out.
    pub fn within<T>(&self, time: Duration, work: impl FnOnce() -> T) -> T {
        let outer = self.0.deadline.fetch_min(self.now().saturating_add(nanoseconds(time)), Relaxed);
        let result = work();
        self.0.deadline.store(outer, Relaxed);
        result
    }

    /// Makes every later check fail, as for Ctrl-C.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Relaxed);
    }

    /// Counts positions as solved, for a progress display.
    #[doc(hidden)]
    pub fn count(&self, positions: u64) {
        self.0.positions.fetch_add(positions, Relaxed);
    }

    /// The positions counted so far.
    pub fn positions(&self) -> u64 {
        self.0.positions.load(Relaxed)
    }
}
