//! A solution under test.

use crate::failure::Failure;

/// Anything that turns a contest's input into its output, such as a program or a function.
pub trait Candidate {
    /// Runs it once. It is an error only if it cannot be run at all, or if a limit stops the test.
    fn run(&mut self, input: &str) -> Result<Run, Failure>;
}

/// What one run of a candidate did.
#[derive(Clone, Debug)]
pub struct Run {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    /// It holds the cause, such as an exit status.
    Crashed(String),
    TimedOut,
    /// It printed more than any answer could be.
    Flooded,
}
