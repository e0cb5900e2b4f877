//! What only the operating system can tell or do: memory, signals and child processes.
#![allow(unsafe_code)]

use std::fs;
use std::path::Path;

use crate::exit::Exit;

/// Ends the process, whatever its other threads are doing.
pub fn exit_now(exit: Exit) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(exit as i32) }
}

/// Kills this process's children, for a run that cannot unwind to the code that owns them.
pub fn kill_children() {
    for task in fs::read_dir("/proc/self/task").into_iter().flatten().flatten() {
        let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
        for child in children.split_whitespace().filter_map(|id| id.parse::<u32>().ok()) {
            kill_group(child);
            kill(child.cast_signed());
        }
    }
}

/// Kills the process group that a child leads, if it leads one.
pub fn kill_group(child: u32) {
    kill(-child.cast_signed());
}

fn kill(target: i32) {
    // 0 and -1 would mean this process's own group, and every process.
    if target.abs() > 1 {
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(target, libc::SIGKILL) };
    }
}

/// Calls `handler` on Ctrl-C, `kill` or a hang-up, but leaves a hang-up ignored under `nohup`.
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    // SAFETY: ignoring a signal installs no code.
    let hang_up = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    // With no thread to spare for the handler, the signals keep their usual effect.
    let handled = ctrlc::set_handler(handler).is_ok();
    let restore = |signal, action| {
        // SAFETY: the action is `SIG_DFL` or `SIG_IGN`, since no handler survives `exec`.
        unsafe { libc::signal(signal, action) };
    };
    if !handled {
        restore(libc::SIGINT, libc::SIG_DFL);
        restore(libc::SIGTERM, libc::SIG_DFL);
    }
    if !handled || hang_up == libc::SIG_IGN {
        restore(libc::SIGHUP, hang_up);
    }
}

/// The bytes that `ulimit -v` and `ulimit -d` still allow, if either is set.
pub fn address_space() -> Option<usize> {
    let limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is a valid place for the answer.
        let known = unsafe { libc::getrlimit(resource, &raw mut limit) } == 0;
        if !known || limit.rlim_cur == libc::RLIM_INFINITY {
            return None;
        }
        usize::try_from(limit.rlim_cur).ok()
    };
    [(libc::RLIMIT_AS, "VmSize:"), (libc::RLIMIT_DATA, "VmData:")]
        .into_iter()
        .filter_map(|(kind, used)| {
            Some(limit(kind)?.saturating_sub(kilobytes("/proc/self/status", used).unwrap_or(0)))
        })
        .min()
}

/// Stops the C library from setting aside 64 MB of addresses for each thread.
pub fn save_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` only sets a parameter, and no other thread has started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// The bytes that the machine can spare, within this process's control groups.
pub fn spare_memory() -> Option<usize> {
    kilobytes("/proc/meminfo", "MemAvailable:")
        .or_else(installed_memory)
        .into_iter()
        .chain(cgroup_limit())
        .min()
}

fn installed_memory() -> Option<usize> {
    // SAFETY: `sysconf` has no preconditions.
    let read = |name| usize::try_from(unsafe { libc::sysconf(name) }).ok();
    read(libc::_SC_PHYS_PAGES)?.checked_mul(read(libc::_SC_PAGESIZE)?)
}

fn cgroup_limit() -> Option<usize> {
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

/// In bytes, a line such as `MemAvailable: 12 kB`.
fn kilobytes(file: &str, key: &str) -> Option<usize> {
    let text = fs::read_to_string(file).ok()?;
    let figure = text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
    figure.parse::<usize>().ok()?.checked_mul(1024)
}
