//! The `grundy` command: arguments in, text, JSON and files out.

mod allocator;
mod answer;
mod arguments;
mod commands;
mod editorial;
mod exit;
mod failure;
mod files;
mod game;
mod input;
mod judge;
mod limits;
mod lines;
mod oracle;
mod output;
mod picture;
mod plot;
mod program;
mod prompt;
mod referee;
mod rule;
mod session;
mod setter;
mod show;
mod square;
mod stress;
mod supervisor;
mod system;
mod text;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let commands::Cli { command, flags } = commands::Cli::parse();
    supervisor::supervise(session::Session::new(flags), move |session| command.run(session)).into()
}
