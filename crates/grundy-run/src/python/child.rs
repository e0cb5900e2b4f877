//! The `python3` process: starting it, exchanging lines with it within the budget, and ending it.

#![allow(unsafe_code)]

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::mpsc;
use std::time::Duration;

use grundy_core::Budget;
use grundy_lang::Diagnostic;

use super::allowance::Allowance;
use crate::Error;

const BOOT: &str = include_str!("../../python/_grundy/boot.py");
/// Each comes after those that it imports.
const MODULES: [(&str, &str); 11] = [
    ("grundy", include_str!("../../python/grundy/__init__.py")),
    ("_grundy", include_str!("../../python/_grundy/__init__.py")),
    ("_grundy.fitting", include_str!("../../python/_grundy/fitting.py")),
    ("_grundy.faults", include_str!("../../python/_grundy/faults.py")),
    ("_grundy.describe", include_str!("../../python/_grundy/describe.py")),
    ("_grundy.game", include_str!("../../python/_grundy/game.py")),
    ("_grundy.loading", include_str!("../../python/_grundy/loading.py")),
    ("_grundy.watch", include_str!("../../python/_grundy/watch.py")),
    ("_grundy.judge", include_str!("../../python/_grundy/judge.py")),
    ("_grundy.search", include_str!("../../python/_grundy/search.py")),
    ("_grundy.serve", include_str!("../../python/_grundy/serve.py")),
];

/// How often the budget is looked at while the child works.
const TICK: Duration = Duration::from_millis(2);

pub(super) struct Child {
    process: process::Child,
    ended: bool,
    socket: BufReader<UnixStream>,
    unsent: Vec<u8>,
    line: Vec<u8>,
    allowance: Allowance,
    /// Keeps alive the thread that started the process: the kernel kills the one when the other ends.
    _parent_thread: mpsc::Sender<()>,
}

impl Child {
    pub(super) fn start(budget: &Budget) -> Result<Self, Error> {
        let mut child = Self::spawn(budget).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Diagnostic::new("this needs Python, and `python3` was not found")
                .help("install Python 3.9 or later, and put `python3` on the PATH"),
            _ => Diagnostic::new(format!("`python3` could not be started: {error}")),
        })?;
        for (name, source) in MODULES {
            child.unsent.extend(format!("{name} {}\n{source}", source.len()).bytes());
        }
        child.send("");
        Ok(child)
    }

    fn spawn(budget: &Budget) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TICK))?;
        ours.set_write_timeout(Some(TICK))?;
        let mut command = Command::new(program());
        command
            .args(["-B", "-u", "-X", "utf8", "-c", BOOT])
            .args([process::id().to_string(), budget.memory_left().map_or(0, |left| left.max(1)).to_string()])
            // The order of a set of strings is then the same on every run.
            .env("PYTHONHASHSEED", "0")
            .env_remove("PYTHONINSPECT")
            .stdin(OwnedFd::from(theirs))
            .stdout(io::stderr())
            // Ctrl-C is for grundy alone, and whatever the game starts can be ended with it.
            .process_group(0);
        die_with_parent(&mut command);
        let (report, spawned) = mpsc::channel();
        let (_parent_thread, released) = mpsc::channel();
        std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            let _ = report.send({ command }.spawn());
            let _ = released.recv();
        })?;
        let process = spawned.recv().map_err(io::Error::other)??;
        Ok(Self {
            allowance: Allowance::new(process.id(), budget),
            process,
            ended: false,
            socket: BufReader::new(ours),
            unsent: Vec::new(),
            line: Vec::new(),
            _parent_thread,
        })
    }

    /// Queues a line, which goes out when a reply is next waited for.
    pub(super) fn send(&mut self, line: &str) {
        self.unsent.extend(line.as_bytes());
        self.unsent.push(b'\n');
    }

    /// Waits for the next line. After a limit it can be called again.
    pub(super) fn receive(&mut self, budget: &Budget) -> Result<Vec<u8>, Error> {
        loop {
            budget.check()?;
            let exchanged = self.exchange();
            if !self.ended {
                self.allowance.update(budget);
            }
            match exchanged {
                Ok(()) if self.line.ends_with(b"\n") => {
                    self.allowance.note_reply();
                    return Ok(std::mem::take(&mut self.line));
                }
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                _ => return Err(self.death().into()),
            }
        }
    }

    fn exchange(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            match self.socket.get_mut().write(&self.unsent) {
                Ok(sent) => drop(self.unsent.drain(..sent)),
                // The child has exited, but its last output may say why, so go on to read it.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.unsent.clear(),
                Err(error) => return Err(error),
            }
        }
        self.socket.read_until(b'\n', &mut self.line).map(drop)
    }

    fn death(&mut self) -> Diagnostic {
        // The socket closes a moment before the exit status is there to be had.
        std::thread::sleep(25 * TICK);
        let how = self.end().map_or_else(|error| error.to_string(), |status| status.to_string());
        Diagnostic::new(format!("`python3` stopped without answering ({how})"))
    }

    /// Kills the child and all that it has started.
    fn end(&mut self) -> io::Result<process::ExitStatus> {
        // Once it has been waited for, its id may be another's.
        if !std::mem::replace(&mut self.ended, true)
            && let Ok(group) = libc::pid_t::try_from(self.process.id())
        {
            // SAFETY: `killpg` touches no memory, and the group is the one made for this child.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
        let _ = self.process.kill();
        self.process.wait()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// The `python3` beside the executable, as in a virtual environment that is not active, or else the PATH's.
fn program() -> PathBuf {
    let beside = std::env::current_exe().map(|executable| executable.with_file_name("python3"));
    beside.ok().filter(|path| path.is_file()).unwrap_or_else(|| "python3".into())
}

/// Whether there is a `python3` to start.
pub(crate) fn is_installed() -> bool {
    let program = program();
    let path = std::env::var_os("PATH").unwrap_or_default();
    program.is_absolute() || std::env::split_paths(&path).any(|folder| folder.join(&program).is_file())
}

/// Has the kernel kill the child when its parent ends. The child also watches for that itself, but cannot
/// during a long call into C.
fn die_with_parent(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
    #[cfg(not(target_os = "linux"))]
    let _ = command;
}
