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
use grundy_run::effort;

use super::Halt;

/// How often the budget is looked at while the solver works.
const TICK: Duration = Duration::from_millis(10);
/// The work that is counted for a query, and for each unit of z3's own count of its work.
const STEPS_A_QUERY: u64 = 100_000;
const STEPS_A_UNIT: u64 = 16;
/// Under a long time limit, one query may take this fraction of it.
const SHARE: u64 = 4;
/// A query is stopped after this multiple of its allowed time by the wall clock, however little processor
/// time it has had.
const SLOWEST: u32 = 16;
const OUT_OF_TIME: &str = "ran out of time; `grundy prove` gives it the most, under a long `--time-limit`";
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

/// Why an exchange with the solver gave no reply.
enum SmtError {
    TimedOut,
    ReplyTooLong,
    Exited,
    /// The budget ran out, which ends the whole proof and not just this query.
    Halted(Halt),
}

/// An SMT solver, started when it is first asked and ended when this is dropped.
pub struct Solver {
    program: PathBuf,
    budget: Budget,
    /// The work that one query may take.
    effort: u64,
    process: Option<Process>,
}

impl Solver {
    /// The `z3` beside the executable, as in a virtual environment that is not active, or else the PATH's.
    pub fn new(budget: Budget) -> Self {
        let beside = std::env::current_exe().map(|executable| executable.with_file_name("z3"));
        Self::at(
            beside.ok().filter(|path| path.is_file()).unwrap_or_else(|| "z3".into()),
            effort::QUERY,
            budget,
        )
    }

    /// Lets a long time limit give each query more, for a run whose only job is the proof.
    #[must_use]
    pub fn patient(self) -> Self {
        Self { effort: patient_effort(&self.budget), ..self }
    }

    /// Gives each query little, for a run that can do without a proof.
    #[must_use]
    pub fn hasty(self) -> Self {
        Self { effort: effort::HASTY_QUERY, ..self }
    }

    /// A program that is run as `z3` is, and is given `effort` for each query.
    pub(super) fn at(program: PathBuf, effort: u64, budget: Budget) -> Self {
        Self { program, budget, effort, process: None }
    }

    /// Runs a script that ends in `(check-sat)`, and if it is satisfiable gets these terms' values.
    pub(super) fn check(&mut self, script: &str, wanted: &[String]) -> Result<Answer, Halt> {
        self.budget.check()?;
        // Keep the process only after a valid reply. Otherwise it is dropped, which kills it.
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };

        let effort = self.budget.effort_left().map_or(self.effort, |left| left.min(self.effort));
        let most_units = (effort / STEPS_A_UNIT).max(1);
        // Some of z3's methods count no work, so a query also has a time limit derived from its effort.
        let patience = Duration::from_secs_f64(1.5 * self.effort as f64 / Budget::STEPS_A_SECOND as f64);
        let mut ask = |text: &str| process.exchange(text, patience, &self.budget);
        let reply = ask(&format!("(reset)\n(set-option :rlimit {most_units})\n{script}"));
        let units = match reply {
            Ok(_) => match ask("(get-info :rlimit)") {
                Ok(said) => number_in(&said),
                Err(SmtError::Halted(halt)) => return Err(halt),
                Err(_) => 0,
            },
            Err(SmtError::Halted(halt)) => return Err(halt),
            Err(_) => most_units,
        };
        self.budget.record(STEPS_A_QUERY + units.saturating_mul(STEPS_A_UNIT));
        let answer = match reply {
            Ok(reply) if reply == "unsat" => Answer::Unsat,
            Ok(reply) if reply == "sat" && wanted.is_empty() => Answer::Sat(Some(Vec::new())),
            Ok(reply) if reply == "sat" => match ask(&format!("(get-value ({}))", wanted.join(" "))) {
                Ok(reply) if !reply.contains("(error") => Answer::Sat(values(&reply, wanted)),
                Err(SmtError::Halted(halt)) => return Err(halt),
                _ => Answer::Unknown("gave no model".to_owned()),
            },
            Ok(_) if units >= most_units => {
                self.budget.check()?;
                Answer::Unknown(OUT_OF_TIME.to_owned())
            }
            Ok(reply) if reply == "unknown" => Answer::Unknown("answered `unknown`".to_owned()),
            Ok(reply) => {
                let start: String = reply.chars().take(80).flat_map(char::escape_debug).collect();
                Answer::Unknown(format!("gave a reply that is not an answer (`{start}`)"))
            }
            Err(SmtError::TimedOut) => Answer::Unknown(OUT_OF_TIME.to_owned()),
            Err(SmtError::ReplyTooLong) => Answer::Unknown("would not stop writing".to_owned()),
            Err(SmtError::Exited) => Answer::Unknown("stopped without answering".to_owned()),
            Err(SmtError::Halted(halt)) => return Err(halt),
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

pub(super) fn patient_effort(budget: &Budget) -> u64 {
    (budget.affordable().unwrap_or(0) / SHARE).clamp(effort::QUERY, effort::LONGEST_QUERY)
}

/// The number in a reply such as `(:rlimit 1234)`, or 0.
fn number_in(reply: &str) -> u64 {
    reply.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(0)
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
        // Output on stderr invalidates a reply too. A separate process group keeps Ctrl-C from reaching z3;
        // grundy kills the group itself.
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

    /// The processor time that the solver has used, if the system reports it.
    fn worked(&self) -> Option<Duration> {
        let statistics = std::fs::read_to_string(format!("/proc/{}/schedstat", self.child.id())).ok()?;
        statistics.split_whitespace().next()?.parse().ok().map(Duration::from_nanos)
    }

    /// Sends commands and returns the solver's whole reply.
    fn exchange(&mut self, commands: &str, patience: Duration, budget: &Budget) -> Result<String, SmtError> {
        self.exchanges += 1;
        let marker = format!("end of reply {}", self.exchanges);
        let request = format!("{commands}\n(echo \"{marker}\")\n");
        let mut unsent = request.as_bytes();
        let mut reply = Vec::new();
        let mut buffer = [0; 4096];
        let began = Instant::now();
        let worked = self.worked();
        loop {
            self.memory.measure();
            budget.check().map_err(|limit| SmtError::Halted(limit.into()))?;
            let busy = || {
                self.worked().zip(worked).is_none_or(|(now, before)| now.saturating_sub(before) > patience)
            };
            if began.elapsed() > patience * SLOWEST || (began.elapsed() > patience && busy()) {
                return Err(SmtError::TimedOut);
            }
            let sent = if unsent.is_empty() { Ok(0) } else { self.socket.write(unsent) };
            if let Ok(count @ 1..) = sent {
                unsent = &unsent[count..];
                continue;
            }
            match self.socket.read(&mut buffer) {
                Ok(count @ 1..) if reply.len() < LONGEST_REPLY => reply.extend_from_slice(&buffer[..count]),
                Ok(1..) => return Err(SmtError::ReplyTooLong),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    continue;
                }
                _ => return Err(SmtError::Exited),
            }
            // Some versions echo the quotes too.
            let ends = [format!("{marker}\n"), format!("\"{marker}\"\n")];
            if unsent.is_empty()
                && let Some(said) = ends.iter().find_map(|end| reply.strip_suffix(end.as_bytes()))
            {
                return Ok(String::from_utf8_lossy(said).trim().to_owned());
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
