//! `grundy completions`.

use std::io::Write;

use clap::Command;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use grundy_api::{Failure, catalogue};
use itertools::Itertools;

use crate::exit::Exit;
use crate::output::Out;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  grundy completions bash > ~/.local/share/bash-completion/completions/grundy
  grundy completions zsh > ~/.zfunc/_grundy
  grundy completions fish > ~/.config/fish/completions/grundy.fish";

/// Print a completion script for a shell
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(args: &Args, cli: Command, _: &Session) -> Result<Exit, Failure> {
    let names = || catalogue::games().map(|game| game.name);
    let takes_game = |command: &Command| command.get_arguments().any(|arg| arg.get_id() == "game");
    let offer_names = |arg: clap::Arg| {
        if arg.get_id() == "game" { arg.value_parser(PossibleValuesParser::new(names())) } else { arg }
    };
    let mut cli = cli.mut_subcommands(|command| command.mut_args(offer_names));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "grundy", &mut script);
    let script = String::from_utf8_lossy(&script);
    let names = names().join(" ");
    // GAME is a name or a path, which clap cannot say: zsh would offer only names, and fish only paths.
    match args.shell {
        Shell::Zsh => {
            let either = format!("{{_alternative \"games:game:({names})\" \"files:file:_files\"}}");
            // With two colons, zsh would offer no option after the game.
            write!(
                Out,
                "{}",
                script.replace(&format!("({names})"), &either).replace("'*::inputs", "'*:inputs")
            )
        }
        Shell::Fish => {
            let commands =
                cli.get_subcommands().filter(|command| takes_game(command)).map(Command::get_name).join(" ");
            writeln!(
                Out,
                "{script}complete -c grundy -n '__fish_seen_subcommand_from {commands}' -a '{names}'"
            )
        }
        _ => write!(Out, "{script}"),
    }?;
    Ok(Exit::Done)
}
