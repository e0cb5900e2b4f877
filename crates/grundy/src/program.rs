//! Runs someone's program once, with no shell, and leaves nothing of it behind.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use grundy_api::{Budget, Candidate, End, Failure, Run};

use crate::system;

const MOST_OUTPUT: u64 = 64 << 20;

pub struct Program<'a> {
    pub command: &'a [OsString],
    pub timeout: Duration,
    pub budget: Budget,
}

/// A child that leads a process group of its own.
struct Family(Child);

impl Drop for Family {
    fn drop(&mut self) {
        system::kill_group(self.0.id());
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Candidate for Program<'_> {
    fn run(&mut self, input: &str) -> Result<Run, Failure> {
        let unsaved = |error| Failure::file("write in", &std::env::temp_dir(), &error);
        // Files, as on a judge: no pipe can fill up, or be held open by a grandchild.
        let files = || -> io::Result<_> {
            let [mut stdin, stdout, stderr] =
                [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
            stdin.write_all(input.as_bytes())?;
            stdin.rewind()?;
            let mut command = Command::new(&self.command[0]);
            command
                .args(&self.command[1..])
                .stdin(stdin)
                .stdout(stdout.try_clone()?)
                .stderr(stderr.try_clone()?);
            Ok((command, stdout, stderr))
        };
        let (mut command, stdout, stderr) = files().map_err(unsaved)?;
        let child = command.process_group(0).spawn().map_err(|error| self.cannot_run(&error))?;
        let end = self.wait(Family(child), [&stdout, &stderr])?;
        Ok(Run { end, stdout: contents(stdout), stderr: contents(stderr) })
    }
}

impl Program<'_> {
    fn cannot_run(&self, error: &io::Error) -> Failure {
        let program = Path::new(&self.command[0]);
        let failure = Failure::file("run", program, error);
        match program.extension().and_then(|extension| extension.to_str()) {
            _ if !program.exists() && program.to_string_lossy().contains(' ') => failure
                .help("no shell is used: give the program and each argument as separate words after `--`"),
            Some("py") => failure.help(format!("try `-- python3 {}`", program.display())),
            Some("c" | "cc" | "cpp" | "rs" | "java") => failure.help("compile it, and give the program"),
            _ if error.kind() == io::ErrorKind::NotFound && program.is_file() => {
                failure.help(format!("try `-- ./{}`", program.display()))
            }
            _ => failure,
        }
    }

    fn wait(&self, mut child: Family, outputs: [&File; 2]) -> Result<End, Failure> {
        let started = Instant::now();
        loop {
            if let Some(status) = child.0.try_wait().map_err(|error| self.cannot_run(&error))? {
                return Ok(if status.success() { End::Finished } else { End::Crashed(status.to_string()) });
            }
            self.budget.check()?;
            if outputs.iter().any(|file| file.metadata().is_ok_and(|metadata| metadata.len() > MOST_OUTPUT)) {
                return Ok(End::Flooded);
            }
            if started.elapsed() > self.timeout {
                return Ok(End::TimedOut);
            }
            thread::sleep(
                (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
            );
        }
    }
}

/// As much as can be read: what is missing then shows as a malformed answer.
fn contents(mut file: File) -> String {
    let mut bytes = Vec::new();
    let _ = file.rewind().and_then(|()| file.take(MOST_OUTPUT).read_to_end(&mut bytes));
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}
