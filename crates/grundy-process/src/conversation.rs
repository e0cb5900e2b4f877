//! Exchanging messages with a child, within a budget.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use grundy_core::{Budget, Limit};

use crate::child::Child;
use crate::share::MemoryShare;
use crate::timing::Watchdog;

/// How often the budget is looked at while the child works.
const TICK: Duration = Duration::from_millis(2);
/// The most bytes that are read between two looks at the budget.
const BUFFER: usize = 64 << 10;
/// A child's socket closes a moment before its exit status is there to be had.
const TIME_TO_EXIT: Duration = Duration::from_millis(50);

/// Where a child writes its replies. It always reads from its stdin.
#[derive(Clone, Copy, Debug)]
pub enum Replies {
    /// To its stdout and its stderr.
    OnOutput,
    /// Back to its stdin, which is a socket. What it prints goes to this process's stderr.
    OnStdin,
}

/// Why no reply came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReceiveError {
    /// The budget ran out. The same reply can be waited for again.
    #[error(transparent)]
    Limit(#[from] Limit),
    #[error("it is stuck")]
    Stuck,
    #[error("it would not stop writing")]
    TooLong,
    #[error("it stopped without answering")]
    Exited,
}

/// A child that answers requests. Its memory counts towards the budget, and it is killed when this is dropped.
pub struct Conversation {
    child: Child,
    budget: Budget,
    memory: MemoryShare,
    socket: BufReader<UnixStream>,
    unsent: Vec<u8>,
    /// The part of the next reply that has come so far.
    received: Vec<u8>,
    longest_reply: usize,
}

impl Conversation {
    pub fn start(mut command: Command, replies: Replies, budget: &Budget) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TICK))?;
        ours.set_write_timeout(Some(TICK))?;
        let theirs = OwnedFd::from(theirs);
        match replies {
            Replies::OnOutput => command.stdout(theirs.try_clone()?).stderr(theirs.try_clone()?),
            Replies::OnStdin => command.stdout(io::stderr()),
        };
        command.stdin(theirs);
        let child = Child::start_tied(command)?;
        Ok(Self {
            memory: MemoryShare::new(child.id(), budget),
            child,
            budget: budget.clone(),
            socket: BufReader::with_capacity(BUFFER, ours),
            unsent: Vec::new(),
            received: Vec::new(),
            longest_reply: usize::MAX,
        })
    }

    /// From now on, a reply of more bytes than this is an error.
    pub fn limit_replies(&mut self, bytes: usize) {
        self.longest_reply = bytes;
    }

    /// From now on, the system refuses the child more memory than the budget has left. Linux only.
    pub fn enforce_memory_limit(&mut self) {
        self.memory.is_enforced = true;
    }

    /// Queues text, which goes out when a reply is next waited for.
    pub fn send(&mut self, text: &str) {
        self.unsent.extend(text.as_bytes());
    }

    /// Waits for a reply: one or more lines, up to the first at which `is_whole` accepts them.
    ///
    /// The child is stuck once it has spent `patience` of processor time, or has been idle for far longer.
    pub fn receive(
        &mut self,
        patience: Option<Duration>,
        is_whole: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<u8>, ReceiveError> {
        let mut watchdog = patience.map(|allowed| Watchdog::start(self.child.id(), allowed));
        loop {
            self.budget.check()?;
            self.write_some()?;
            let is_whole = self.read_some(&is_whole)?;
            self.memory.update(&self.budget);
            if is_whole {
                return Ok(std::mem::take(&mut self.received));
            }
            if self.received.len() > self.longest_reply {
                return Err(ReceiveError::TooLong);
            }
            if watchdog.as_mut().is_some_and(Watchdog::is_stuck) {
                return Err(ReceiveError::Stuck);
            }
        }
    }

    /// Writes until all is sent, or the child takes no more for a tick.
    fn write_some(&mut self) -> Result<(), ReceiveError> {
        while !self.unsent.is_empty() {
            match self.socket.get_mut().write(&self.unsent) {
                Ok(sent) => drop(self.unsent.drain(..sent)),
                Err(error) if is_temporary(&error) => break,
                // The child has exited, but its last output may say why, so go on to read it.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.unsent.clear(),
                Err(_) => return Err(ReceiveError::Exited),
            }
        }
        Ok(())
    }

    /// Reads what comes within a tick, and tells whether that completes the reply.
    fn read_some(&mut self, is_whole: impl Fn(&[u8]) -> bool) -> Result<bool, ReceiveError> {
        match self.socket.fill_buf() {
            Ok([]) => return Err(ReceiveError::Exited),
            Ok(_) => {}
            Err(error) if is_temporary(&error) => return Ok(false),
            Err(_) => return Err(ReceiveError::Exited),
        }
        while !self.socket.buffer().is_empty() {
            let taken = self.socket.buffer().read_until(b'\n', &mut self.received);
            self.socket.consume(taken.expect("a slice can always be read"));
            if self.received.ends_with(b"\n") && is_whole(&self.received) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How the child ended, after [`ReceiveError::Exited`]. If it has only closed its socket, it is killed.
    pub fn exit_status(&mut self) -> io::Result<ExitStatus> {
        std::thread::sleep(TIME_TO_EXIT);
        // Its id may pass to another process, whose limits must be left alone.
        self.memory.is_enforced = false;
        self.child.kill()
    }
}

fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
