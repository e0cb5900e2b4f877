//! The `z3` program: finding it, asking it within the budget, and believing only a clean reply.

#![allow(unsafe_code)]

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use grundy_core::Budget;
use grundy_lang::Diagnostic;

use super::Halt;

/// How often the budget is looked at while the solver works.
const TICK: Duration = Duration::from_millis(10);
/// The processor time that one query may take, so that a busy machine proves what an idle one does.
const PATIENCE: Duration = Duration::from_secs(8);
/// What a long time limit can raise that to: this share of it, and at most this.
const SHARE: u32 = 4;
const MOST_PATIENCE: Duration = Duration::from_secs(60);
/// How many times as long it may take by the clock.
const SLOWEST: u32 = 16;
const LONGEST_REPLY: usize = 1 << 22;
const MOST_MEGABYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Unsat,
    /// The values that were asked for, with truth as 1 or 0; `None` if one is past 64 bits.
    Sat(Option<Vec<i64>>),
    /// What went wrong, worded to follow "z3".
    Unknown(String),
}

/// An SMT solver, started when it is first asked and ended when this is dropped.
pub struct Solver {
    program: PathBuf,
    budget: Budget,
    patience: Duration,
    process: Option<Process>,
}

impl Solver {
    /// The `z3` beside the executable, as in a virtual environment that is not active, or else the PATH's.
    pub fn new(budget: Budget) -> Self {
        let beside = std::env::current_exe().map(|executable| executable.with_file_name("z3"));
        Self::at(beside.ok().filter(|path| path.is_file()).unwrap_or_else(|| "z3".into()), PATIENCE, budget)
    }

    /// Lets a long time limit give each query more, for a run whose only job is the proof.
    #[must_use]
    pub fn patient(self) -> Self {
        Self { patience: patience(&self.budget), ..self }
    }

    /// A program that is run as `z3` is, and is given `patience` for each query.
    pub(super) fn at(program: PathBuf, patience: Duration, budget: Budget) -> Self {
        Self { program, budget, patience, process: None }
    }

    /// Runs a script that ends in `(check-sat)`, and if it is satisfiable gets these terms' values.
    pub(super) fn check(&mut self, script: &str, wanted: &[String]) -> Result<Answer, Halt> {
        self.budget.check()?;
        // Only a process whose last reply was in order is kept: dropping any other kills it.
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };

        let mut ask = |text: &str| process.exchange(text, self.patience, &self.budget);
        let answer = match ask(&format!("(reset)\n{script}"))?.as_deref() {
            Ok("unsat") => Answer::Unsat,
            Ok("sat") if wanted.is_empty() => Answer::Sat(Some(Vec::new())),
            Ok("sat") => match ask(&format!("(get-value ({}))", wanted.join(" ")))? {
                Ok(reply) if !reply.contains("(error") => Answer::Sat(values(&reply, wanted)),
                _ => Answer::Unknown("gave no model".to_owned()),
            },
            Ok("unknown") => Answer::Unknown("answered `unknown`".to_owned()),
            Ok(reply) => {
                let start: String = reply.chars().take(80).flat_map(char::escape_debug).collect();
                Answer::Unknown(format!("gave a reply that is not an answer (`{start}`)"))
            }
            Err(trouble) => Answer::Unknown((*trouble).to_owned()),
        };
        if !matches!(answer, Answer::Unknown(_)) {
            self.process = Some(process);
        }
        Ok(answer)
    }

    fn start(&self) -> Result<Process, Diagnostic> {
        let megabytes =
            self.budget.memory_left().map_or(MOST_MEGABYTES, |bytes| (bytes >> 20).clamp(32, MOST_MEGABYTES));
        Process::spawn(
            Command::new(&self.program).args(["-in", "-smt2", &format!("-memory:{megabytes}")]),
            &self.budget,
        )
        .map_err(|error| {
            let message = match error.kind() {
                ErrorKind::NotFound => "a proof needs the `z3` program, which was not found".to_owned(),
                _ => format!("`z3` could not be started: {error}"),
            };
            Diagnostic::new(message)
                .help("install it with `pip install z3-solver` or `apt install z3`, and put `z3` on the PATH")
        })
    }
}

pub(super) fn patience(budget: &Budget) -> Duration {
    budget.time_left().map_or(PATIENCE, |time| (time / SHARE).clamp(PATIENCE, MOST_PATIENCE))
}

/// The values in `((a 1) (b (- 2)) (c true))`, if it gives exactly these names.
fn values(reply: &str, names: &[String]) -> Option<Vec<i64>> {
    let mut words =
        reply.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty());
    let value = |name: &String| {
        words.next().filter(|word| word == name)?;
        match words.next()? {
            "true" => Some(1),
            "false" => Some(0),
            "-" => words.next()?.parse::<i64>().ok()?.checked_neg(),
            digits => digits.parse().ok(),
        }
    };
    names.iter().map(value).collect()
}

struct Process {
    child: Child,
    socket: UnixStream,
    exchanges: u64,
    memory: grundy_core::WatchedChild,
}

impl Process {
    fn spawn(command: &mut Command, budget: &Budget) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(TICK))?;
        let stream = || theirs.try_clone().map(OwnedFd::from);
        // What it says on stderr spoils a reply too. Ctrl-C is for grundy alone, which then ends the group.
        command.stdin(stream()?).stdout(stream()?).stderr(stream()?).process_group(0);
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call, and neither allocates nor locks.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
                Ok(())
            });
        }
        let child = command.spawn()?;
        Ok(Self { memory: budget.watch_child(child.id()), child, socket, exchanges: 0 })
    }

    /// The processor time that it has had, where the system tells.
    fn worked(&self) -> Option<Duration> {
        let statistics = std::fs::read_to_string(format!("/proc/{}/schedstat", self.child.id())).ok()?;
        statistics.split_whitespace().next()?.parse().ok().map(Duration::from_nanos)
    }

    /// Sends commands and gives all that is said in reply, or else what the solver did instead.
    fn exchange(
        &mut self,
        commands: &str,
        patience: Duration,
        budget: &Budget,
    ) -> Result<Result<String, &'static str>, Halt> {
        self.exchanges += 1;
        let marker = format!("end of reply {}", self.exchanges);
        let request = format!("{commands}\n(echo \"{marker}\")\n");
        let (mut unsent, mut reply, mut buffer) = (request.as_bytes(), Vec::new(), [0; 4096]);
        let (began, worked) = (Instant::now(), self.worked());
        loop {
            self.memory.measure();
            budget.check()?;
            let busy = || {
                self.worked().zip(worked).is_none_or(|(now, before)| now.saturating_sub(before) > patience)
            };
            if began.elapsed() > patience * SLOWEST || (began.elapsed() > patience && busy()) {
                return Ok(Err("ran out of time; `prove` gives it more under a long `--time-limit`"));
            }
            let sent = if unsent.is_empty() { Ok(0) } else { self.socket.write(unsent) };
            if let Ok(count @ 1..) = sent {
                unsent = &unsent[count..];
                continue;
            }
            match self.socket.read(&mut buffer) {
                Ok(count @ 1..) if reply.len() < LONGEST_REPLY => reply.extend_from_slice(&buffer[..count]),
                Ok(1..) => return Ok(Err("would not stop writing")),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    continue;
                }
                _ => return Ok(Err("stopped without answering")),
            }
            // Some versions echo the quotes too.
            let ends = [format!("{marker}\n"), format!("\"{marker}\"\n")];
            if let Some(said) =
                ends.iter().find_map(|end| reply.strip_suffix(end.as_bytes())).filter(|_| unsent.is_empty())
            {
                return Ok(Ok(String::from_utf8_lossy(said).trim().to_owned()));
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(group) = libc::pid_t::try_from(self.child.id()) {
            // SAFETY: `killpg` touches no memory, and the group is the one made for this child.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
