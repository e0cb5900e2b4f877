//! The `grundy` command: arguments in, text, JSON and files out.

mod allocator;
mod arguments;
mod commands;
mod exit;
mod files;
mod output;
mod plot;
mod program;
mod prompt;
mod session;
mod supervisor;
mod system;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let commands::Cli { command, flags } = commands::Cli::parse();
    supervisor::supervise(session::Session::new(flags), move |session| command.run(session)).into()
}
