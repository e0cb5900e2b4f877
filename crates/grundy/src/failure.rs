//! How a command ends: its exit status, and the message if it failed.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use grundy_core::{Limit, Stop};
use grundy_lang::{Diagnostic, Source};

use crate::system;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Refuted = 1,
    /// A bad call, file or input.
    Bad = 2,
    /// No verdict, or a limit was reached.
    Unknown = 3,
    /// A fault in grundy itself.
    Bug = 101,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Why a command stopped early.
#[derive(Clone, Debug)]
pub struct Failure(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    exit: Exit,
    diagnostic: Diagnostic,
    /// The text that the diagnostic points into, if that is not the game file.
    source: Option<Source>,
    limit: Option<Limit>,
}

impl Failure {
    fn new(exit: Exit, diagnostic: Diagnostic) -> Self {
        Self(Box::new(Details { exit, diagnostic, source: None, limit: None }))
    }

    /// A bad call, file or input.
    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(Exit::Bad, Diagnostic::new(message))
    }

    /// A fair question that has no answer here.
    pub fn unknown(message: impl Into<String>) -> Self {
        Self::new(Exit::Unknown, Diagnostic::new(message))
    }

    /// A rule that is shown to be wrong.
    pub fn refuted(message: impl Into<String>) -> Self {
        Self::new(Exit::Refuted, Diagnostic::new(message))
    }

    /// A fault in some text other than the game file.
    pub fn in_text(diagnostic: Diagnostic, source: Source) -> Self {
        let mut failure = Self::from(diagnostic);
        failure.0.source = Some(source);
        failure
    }

    /// A file that could not be used; `verb` is "read", "write" or the like.
    pub fn file(verb: &str, path: &Path, error: &io::Error) -> Self {
        Self::bad(format!("cannot {verb} {}: {}", path.display(), reason(error)))
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.diagnostic.help = Some(help.into());
        self
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.diagnostic.notes.push(note.into());
        self
    }

    /// Adds another way out to the help.
    #[must_use]
    pub fn or_else_try(self, help: &str) -> Self {
        match self.0.diagnostic.help.clone() {
            Some(first) => self.help(format!("{first}; or {help}")),
            None => self.help(help),
        }
    }

    /// Whether the time or the memory ran out.
    pub fn is_out_of_means(&self) -> bool {
        matches!(self.0.limit, Some(Limit::Time | Limit::Memory))
    }

    pub fn exit(&self) -> Exit {
        self.0.exit
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    /// The limit that was reached, if that is the cause.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// The whole message, given the game file if one is open.
    pub fn render(&self, game: Option<&Source>, styled: bool) -> String {
        let diagnostic = &self.0.diagnostic;
        match self.0.source.as_ref().or(game) {
            Some(source) => diagnostic.render(source, styled),
            None => Diagnostic { span: None, ..diagnostic.clone() }.render(&Source::new("", ""), styled),
        }
    }
}

/// The system's words for an error, without its number or a temporary file's name.
fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map(|(words, _)| words.to_lowercase()).unwrap_or(text)
}

/// The diagnostic's span, if it has one, is a place in the game file.
impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(Exit::Bad, diagnostic)
    }
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        let exit = if limit == Limit::Interrupted { Exit::Interrupted } else { Exit::Unknown };
        let mut failure = Self::new(exit, Diagnostic::new(limit.to_string()));
        failure.0.limit = Some(limit);
        match limit {
            Limit::Time => failure.help("allow more with --time-limit SECONDS"),
            Limit::Memory if system::address_space().is_some() => failure
                .help("grundy takes at most half of what `ulimit -v` leaves; raise that, or --memory-limit"),
            Limit::Memory => failure.help("if the machine has more, allow it with --memory-limit SIZE"),
            Limit::Interrupted => failure,
        }
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Limit(limit) => limit.into(),
            Stop::ScoringCycle | Stop::SumWithEnding => Self::bad(stop.to_string()),
            _ => Self::unknown(stop.to_string()),
        }
    }
}

impl From<grundy_run::Error> for Failure {
    fn from(error: grundy_run::Error) -> Self {
        match error {
            grundy_run::Error::Stop(stop) => stop.into(),
            grundy_run::Error::Fault(diagnostic) => (*diagnostic).into(),
        }
    }
}

/// For writes to stdout only. A reader that has gone away has all that it wanted, so that is no error.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(Exit::Done, Diagnostic::new("the output was closed")),
            _ => Self::file("write", Path::new("the output"), &error),
        }
    }
}
