//! A child's share of the memory limit: whatever grundy and its other children leave.

use grundy_core::{Budget, OutsideMemory};

use crate::memory;

/// The share is set again once it has changed by this fraction of the limit.
const STEPS: usize = 64;

pub(crate) struct MemoryShare {
    process: u32,
    counted: OutsideMemory,
    /// Whether the system is to refuse the child more than its share.
    pub is_enforced: bool,
    /// The addresses that the child holds but does not use: mostly its stack.
    unused_addresses: Option<usize>,
    bytes: usize,
}

impl MemoryShare {
    pub fn new(process: u32, budget: &Budget) -> Self {
        let counted = budget.outside_memory();
        Self { process, counted, is_enforced: false, unused_addresses: None, bytes: 0 }
    }

    /// Measures the child again, for the budget's next check.
    pub fn update(&mut self, budget: &Budget) {
        let Some(limit) = budget.memory_limit() else { return };
        let Some(usage) = memory::of_child(self.process) else { return };
        self.counted.set(usage.resident);
        if self.is_enforced
            && let Some(data) = usage.data
        {
            let unused = *self.unused_addresses.get_or_insert(data.saturating_sub(usage.resident));
            let bytes = usage.resident + budget.memory_left().unwrap_or(0);
            if bytes.abs_diff(self.bytes) > limit / STEPS {
                self.bytes = bytes;
                limit_data(self.process, unused.saturating_add(bytes));
            }
        }
    }
}

/// Sets a child's `ulimit -d`, within the hard limit that it has from this process.
#[cfg(target_os = "linux")]
fn limit_data(process: u32, bytes: usize) {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    let Some(process) = Pid::from_raw(process.cast_signed()) else { return };
    let maximum = getrlimit(Resource::Data).maximum;
    let current = maximum.unwrap_or(u64::MAX).min(bytes as u64);
    let _ = prlimit(Some(process), Resource::Data, Rlimit { current: Some(current), maximum });
}

#[cfg(not(target_os = "linux"))]
fn limit_data(_process: u32, _bytes: usize) {}
