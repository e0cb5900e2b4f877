//! `grundy check`.

use std::io::Write;

use grundy_run::analyst::{Analyst, Check};
use grundy_run::effort;
use serde_json::json;

use crate::arguments::GameArg;
use crate::exit::Exit;
use crate::output::{self, Out};
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::input::number;
use grundy_api::rule::Refutation;
use grundy_api::show;
use grundy_api::text::counted;

/// Compare the file's rule with search on small inputs
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  grundy check alice-and-bob\n  grundy check game.py --up-to 30")]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// Check every input up to this size [default: as far as about a second reaches]
    #[arg(long, value_name = "N", value_parser = number::count)]
    up_to: Option<u64>,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut analyst = Analyst::new(session.open(&args.game)?);
    if !analyst.game().has_rule() {
        let failure = Failure::bad(format!("{} has no rule to check", analyst.game().module().source.name));
        return Err(failure.help("define `first_wins`, or let `grundy discover` look for one"));
    }
    let mut check = Check::default();
    let result = match args.up_to {
        Some(_) => analyst.check(args.up_to, &mut check),
        None => analyst.within(effort::CHECK, |it| it.check(None, &mut check)).map(drop),
    };
    if let Err(fault) = result.as_ref().map_err(Clone::clone)
        && fault.limit().is_none()
    {
        return Err(fault.into());
    }
    session.detail(&format!("method: {}", analyst.path().name));
    let (verdict, exit) = match check {
        Check { counterexample: Some(_), .. } => ("refuted", Exit::Refuted),
        Check { inputs: 0, .. } => ("unknown", Exit::Unknown),
        _ => ("checked", Exit::Done),
    };
    let scope = scope(&check);
    if session.json() {
        let counterexample = check.counterexample.as_ref().map(|wrong| show::json(&wrong.inputs));
        let positions = check.inputs;
        output::json(
            &json!({"verdict": verdict, "scope": scope, "positions": positions, "counterexample": counterexample}),
        )?;
    } else if let Some(wrong) = &check.counterexample {
        writeln!(Out, "The rule is refuted: {}.", Refutation::by(analyst.game().contract(), wrong).reason)?;
    } else if exit == Exit::Done {
        writeln!(Out, "The rule is checked on {scope}.")?;
    } else {
        writeln!(Out, "The verdict is unknown: the check covered {scope}.")?;
    }
    result?;
    Ok(exit)
}

/// The inputs that were compared, in words.
fn scope(check: &Check) -> String {
    let complete =
        || format!("the {} up to size {}", counted(check.complete_inputs, "input"), check.complete_sizes - 1);
    let size = check.complete_sizes;
    match (check.complete_inputs, check.inputs - check.complete_inputs) {
        (0, 0) => "no inputs".into(),
        (_, 0) => complete(),
        (0, further) => format!("{} of size {size}", counted(further, "input")),
        (_, further) => format!("{}, and {} of size {size}", complete(), counted(further, "input")),
    }
}
