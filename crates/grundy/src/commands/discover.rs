//! `grundy discover`.

use grundy_core::Outcome;
use grundy_lang::{Contract, Value};
use grundy_proof::discover::{self, Discovery, Miss, Scope, Wanted};
use grundy_run::analyst::Analyst;
use itertools::Itertools;
use serde_json::json;

use crate::arguments::GameArg;
use crate::exit::Exit;
use crate::output;
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::rule::Standing;
use grundy_api::rule::discovery::{self, scope_in_words, why_nothing};
use grundy_api::show;
use grundy_api::text::counted;

/// How many exceptions to the nearest miss are shown.
const SHOWN: usize = 10;

/// Find a winning rule, and try to prove it
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  grundy discover alice-and-bob\n  grundy discover game.py >> game.py")]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut analyst = Analyst::new(session.open(&args.game)?);
    let (source, standing) = match discovery::run(&mut analyst, Wanted::Any)? {
        Discovery::Rule { source, standing } => (source, standing),
        nothing => return report_nothing(args, session, analyst.game().contract(), &nothing),
    };
    let game = analyst.game();
    let reach = match &standing {
        discover::Standing::Checked { largest, .. } => Some(reach(game.contract(), largest)),
        discover::Standing::Proved(_) => None,
    };
    let standing = discovery::standing_of(game, standing);
    let (verdict, heading, scope) = match &standing {
        Standing::Checked(checked) => ("checked", "Not proved, but checked on", checked.scope.as_str()),
        _ => ("proved", "Proved for", "every legal input"),
    };
    if session.json() {
        output::json(&json!({"verdict": verdict, "scope": scope, "rule": source}))?;
    } else {
        args.game.print_addition(&format!("# {heading} {scope}.\n{source}"))?;
    }
    if let (Standing::Checked(checked), Some(reach)) = (&standing, reach) {
        session.note(&checked.unproved);
        session.note(&reach);
    }
    Ok(Exit::Done)
}

/// The largest input that was checked, beside what `LIMITS` allows.
fn reach(contract: &Contract, largest: &[Value]) -> String {
    let checked =
        format!("the largest input checked is {}", show::brief(&show::named(&contract.inputs, largest)));
    let Some(limits) = &contract.judge.limits else { return checked };
    let bounds = limits.value.iter().filter(|(key, ..)| key != "cases");
    format!(
        "{checked}; LIMITS allows {}",
        bounds.map(|(key, _, high)| format!("{key} up to {high}")).join(", ")
    )
}

/// Every line is a comment, so that nothing is harmed if it is appended to the file.
fn report_nothing(
    args: &Args,
    session: &Session,
    contract: &Contract,
    discovery: &Discovery,
) -> Result<Exit, Failure> {
    let reason = why_nothing(contract, discovery);
    let (scope, nearest) = match discovery {
        Discovery::Nothing { scope, nearest, .. } => (*scope, nearest.as_ref()),
        _ => (Scope::default(), None),
    };
    if session.json() {
        let nearest = nearest.map(|Miss { source, exceptions }| {
            let shown = exceptions.iter().take(SHOWN).map(|(inputs, _)| show::json(inputs)).collect_vec();
            json!({"rule": source, "wrong": exceptions.len(), "exceptions": shown})
        });
        let scope = scope_in_words(scope);
        output::json(
            &json!({"verdict": "unknown", "scope": scope, "rule": null, "reason": reason, "nearest": nearest}),
        )?;
        return Ok(Exit::Unknown);
    }
    let mut text = format!("No rule: {reason}.\n");
    if let Some(Miss { source, exceptions }) = nearest {
        text += &format!("The nearest miss is wrong on {}:\n\n", counted(exceptions.len() as u64, "input"));
        text.extend(source.lines().map(|line| format!("    {line}\n")));
        text += "\n";
        for (inputs, wins) in exceptions.iter().take(SHOWN) {
            let winner = show::winner(if *wins { Outcome::Win } else { Outcome::Loss });
            text += &format!(
                "{}: the {winner} player wins\n",
                show::brief(&show::named(&contract.inputs, inputs))
            );
        }
        text += if exceptions.len() > SHOWN { "...\n" } else { "" };
    }
    let comments = text.trim_end().lines().map(|line| format!("# {line}").trim_end().to_owned()).join("\n");
    args.game.print_addition(&(comments + "\n"))?;
    Ok(Exit::Unknown)
}
