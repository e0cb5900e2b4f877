//! Running a program once, as a judge would.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::Duration;

use grundy_core::{Budget, Limit};

use crate::child::Child;
use crate::timing::Stopwatch;

const MOST_OUTPUT: u64 = 64 << 20;
const SHORTEST_SLEEP: Duration = Duration::from_micros(200);
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// How a run ended, and what it printed.
#[derive(Debug)]
pub struct Output {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// It was killed for printing too much.
    Flooded,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot write a temporary file: {0}")]
    TemporaryFile(io::Error),
    #[error("cannot run the program: {0}")]
    CannotRun(io::Error),
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// Runs a program with `input` on its stdin, and then kills whatever it has left running.
pub fn run_once(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
    budget: &Budget,
) -> Result<Output, RunError> {
    let (stdout, stderr) = redirect(&mut command, input).map_err(RunError::TemporaryFile)?;
    let child = Child::start(command).map_err(RunError::CannotRun)?;
    let ending = wait(child, [&stdout, &stderr], timeout, budget)?;
    Ok(Output { ending, stdout: contents(stdout), stderr: contents(stderr) })
}

/// Gives the command files for its three streams, and returns the two that it writes. A pipe could fill up, or
/// be held open by a grandchild.
fn redirect(command: &mut Command, input: &[u8]) -> io::Result<(File, File)> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    Ok((stdout, stderr))
}

fn wait(
    mut child: Child,
    outputs: [&File; 2],
    timeout: Duration,
    budget: &Budget,
) -> Result<Ending, RunError> {
    let mut stopwatch = Stopwatch::start();
    loop {
        let waited = stopwatch.read();
        if let Some(status) = child.try_wait().map_err(RunError::CannotRun)? {
            return Ok(Ending::Exited(status));
        }
        budget.check()?;
        if outputs.iter().any(|file| file.metadata().is_ok_and(|metadata| metadata.len() > MOST_OUTPUT)) {
            return Ok(Ending::Flooded);
        }
        if waited > timeout {
            return Ok(Ending::TimedOut);
        }
        thread::sleep((waited / 8).clamp(SHORTEST_SLEEP, LONGEST_SLEEP));
    }
}

/// As much of a file as can be read.
fn contents(mut file: File) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = file.rewind().and_then(|()| file.take(MOST_OUTPUT).read_to_end(&mut bytes));
    bytes
}
