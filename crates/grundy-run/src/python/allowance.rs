//! The Python child's share of the memory limit: whatever grundy and its other children leave.

use grundy_core::{Budget, WatchedChild};

/// The share is set again once it has changed by this fraction of the limit.
const STEPS: usize = 64;

pub(super) struct Allowance {
    process: u32,
    memory: WatchedChild,
    has_replied: bool,
    /// The addresses that the child holds but does not use: mostly its stack.
    unused_addresses: Option<usize>,
    share: usize,
}

impl Allowance {
    pub(super) fn new(process: u32, budget: &Budget) -> Self {
        let memory = budget.watch_child(process);
        Self { process, memory, has_replied: false, unused_addresses: None, share: 0 }
    }

    /// Records that the child has replied. Until then it is still setting up its stack and its first limit.
    pub(super) fn note_reply(&mut self) {
        self.has_replied = true;
    }

    /// Counts the child towards the budget, and has the system refuse it more than its share.
    pub(super) fn update(&mut self, budget: &Budget) {
        let Some(usage) = self.memory.measure() else { return };
        let Some(limit) = budget.memory_limit() else { return };
        if !self.has_replied {
            return;
        }
        let unused = *self.unused_addresses.get_or_insert(usage.data.saturating_sub(usage.resident));
        let share = usage.resident + budget.memory_left().unwrap_or(0);
        if share.abs_diff(self.share) > limit / STEPS {
            self.share = share;
            limit_data(self.process, unused.saturating_add(share));
        }
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn limit_data(process: u32, bytes: usize) {
    use std::ptr::{null, null_mut};

    let process = process.cast_signed();
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is a valid place to write and to read, and the process is a child not yet waited for.
    unsafe {
        if libc::prlimit(process, libc::RLIMIT_DATA, null(), &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max.min(bytes as libc::rlim_t);
            libc::prlimit(process, libc::RLIMIT_DATA, &raw const limit, null_mut());
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn limit_data(_process: u32, _bytes: usize) {}
