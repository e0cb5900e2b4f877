//! What the system says about memory, in bytes.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use grundy_core::Resident;
use rustix::process::{Resource, getrlimit};
use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Linux's account of one process. It has figures that `sysinfo` lacks, and is cheap enough to read often.
struct Statm {
    /// The addresses that `ulimit -v` counts, whether they are resident or not.
    addresses: usize,
    /// The addresses that `ulimit -d` counts.
    data: usize,
    resident: Resident,
}

impl Statm {
    /// `None` if the process has gone, or the system has no `/proc`.
    fn read(process: impl Display) -> Option<Self> {
        let text = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
        let column = |index: usize| {
            let pages: usize = text.split(' ').nth(index)?.parse().ok()?;
            Some(pages * rustix::param::page_size())
        };
        let resident = Resident { total: column(1)?, in_files: column(2)? };
        Some(Self { addresses: column(0)?, data: column(5)?, resident })
    }
}

/// What this process has in physical memory. It allocates only small blocks, so an allocator may call it.
pub fn resident() -> Option<Resident> {
    Statm::read("self").map(|statm| statm.resident).or_else(Resident::total_only)
}

/// What a child process holds.
pub(crate) struct ChildMemory {
    pub resident: usize,
    /// The addresses that `ulimit -d` counts, if the system tells.
    pub data: Option<usize>,
}

pub(crate) fn of_child(process: u32) -> Option<ChildMemory> {
    if let Some(statm) = Statm::read(process) {
        return Some(ChildMemory { resident: statm.resident.total, data: Some(statm.data) });
    }
    let mut system = System::new().ok()?;
    let resident = look_up(&mut system, process, ProcessRefreshKind::nothing().with_memory())?.memory();
    Some(ChildMemory { resident: to_usize(resident), data: None })
}

/// What the machine can spare, within this process's control groups.
pub fn spare() -> Option<usize> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // A figure that is not known reads as 0.
    let free = [system.available_memory(), system.total_memory()].into_iter().find(|bytes| *bytes > 0);
    free.map(to_usize).into_iter().chain(control_group_limit()).min()
}

/// The lowest limit of this process's control groups and their ancestors.
///
/// `sysinfo` is slower at this, which every start would pay for, and gives nothing if one group lacks its file.
fn control_group_limit() -> Option<usize> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read =
            |group| fs::read_to_string(Path::new(root).join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit).min()
}

/// What `ulimit -v` and `ulimit -d` still allow, if either is set.
pub fn address_space() -> Option<usize> {
    let left = |resource, used: fn(Statm) -> usize| {
        let limit = to_usize(getrlimit(resource).current?);
        Some(limit.saturating_sub(Statm::read("self").map_or(0, used)))
    };
    let addresses = left(Resource::As, |statm| statm.addresses);
    let data = left(Resource::Data, |statm| statm.data);
    addresses.into_iter().chain(data).min()
}

/// Reads only what is wanted, of only this one process.
pub(crate) fn look_up(system: &mut System, process: u32, wanted: ProcessRefreshKind) -> Option<&Process> {
    let id = Pid::from_u32(process);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted.without_tasks());
    system.process(id)
}

fn to_usize(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}
