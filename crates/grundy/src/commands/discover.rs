//! `grundy discover`.

use grundy_core::Outcome;
use grundy_lang::{Contract, Diagnostic, Source};
use grundy_proof::discover::{Discovery, Miss, Scope, Standing, Wanted, discover};
use grundy_proof::prove::{Halt, Solver};
use grundy_run::analyst::Analyst;
use grundy_run::file::GameFile;
use itertools::Itertools;
use serde_json::json;

use crate::failure::{Exit, Failure};
use crate::game::GameArg;
use crate::oracle::Real;
use crate::output;
use crate::session::Session;
use crate::show;
use crate::text::counted;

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
    let discovery = hunt(&mut analyst, Wanted::Any)?;
    let game = analyst.game();
    let Discovery::Rule { source, standing } = &discovery else {
        return report_nothing(args, session, game.contract(), &discovery);
    };
    let (verdict, scope) = verdict(standing);
    if session.json() {
        output::json(&json!({"verdict": verdict, "scope": scope, "rule": source}))?;
    } else {
        let heading = if verdict == "proved" { "Proved for" } else { "Not proved, but checked on" };
        args.game.print_addition(&format!("# {heading} {scope}.\n{source}"))?;
    }
    if let Standing::Checked { unproved, .. } = standing {
        session.note(&why_unproved(unproved, &game.module().source));
    }
    Ok(Exit::Done)
}

pub fn hunt(analyst: &mut Analyst, wanted: Wanted) -> Result<Discovery, grundy_run::Error> {
    let mut solver = Solver::new(analyst.game().options().budget.clone());
    discover(&mut Real::new(analyst), &mut solver, wanted).map_err(|halt| match halt {
        Halt::Limit(limit) => limit.into(),
        Halt::Fault(diagnostic) => grundy_run::Error::Fault(diagnostic),
    })
}

/// A rule of grundy's own finding.
pub struct Discovered {
    pub proved: bool,
    pub scope: String,
    /// The file with the rule appended.
    pub game: GameFile,
}

/// Looks for a rule within the analyst's budget.
pub fn find(analyst: &mut Analyst, proved_only: bool) -> Result<Option<Discovered>, grundy_run::Error> {
    let discovery = hunt(analyst, if proved_only { Wanted::Proved } else { Wanted::Any })?;
    let Discovery::Rule { source, standing } = discovery else { return Ok(None) };
    let proved = matches!(standing, Standing::Proved(_));
    if proved_only && !proved {
        return Ok(None);
    }
    let game = with_rule(analyst.game(), &source)?;
    Ok(Some(Discovered { proved, scope: verdict(&standing).1, game }))
}

pub fn with_rule(game: &GameFile, rule: &str) -> Result<GameFile, grundy_run::Error> {
    let Source { name, text } = &game.module().source;
    GameFile::open(Source::new(name, format!("{text}\n\n{rule}")), game.options().clone())
}

/// The verdict and its scope.
pub fn verdict(standing: &Standing) -> (&'static str, String) {
    match standing {
        Standing::Proved(_) => ("proved", "every legal input".into()),
        Standing::Checked { scope, .. } => ("checked", scope_in_words(*scope)),
    }
}

fn scope_in_words(Scope { inputs, up_to, larger }: Scope) -> String {
    let complete = format!("the {} up to size {up_to}", counted(inputs as u64, "input"));
    match (inputs, larger as u64) {
        (0, larger) => counted(larger, "input"),
        (_, 0) => complete,
        (_, larger) => format!("{complete}, and {}", counted(larger, "larger one")),
    }
}

/// The prover's reason in one line. A place past the end of `file` is in the rule that was appended.
pub fn why_unproved(reason: &Diagnostic, file: &Source) -> String {
    let place = match reason.span {
        Some(span) if span.range().start < file.text.len() => format!(" (line {})", file.line(span)),
        _ => String::new(),
    };
    let more = reason.notes.iter().chain(&reason.help).map(|remark| format!("; {remark}")).join("");
    format!("there is no proof: {}{place}{more}", reason.message)
}

/// Why there is no rule, and the inputs that were looked at.
pub fn why_nothing(contract: &Contract, discovery: &Discovery) -> String {
    match discovery {
        Discovery::Drawn(inputs) => {
            let inputs = show::named(&contract.inputs, inputs);
            format!("no rule can be right: {inputs} is a draw, and `first_wins` cannot say so")
        }
        Discovery::Nothing { scope, limit: Some(limit), .. } => {
            format!("{limit} before a rule was found for {}", scope_in_words(*scope))
        }
        Discovery::Nothing { scope, .. } if scope.inputs + scope.larger < 50 => {
            format!("search solved only {}, too few to settle on a rule", scope_in_words(*scope))
        }
        Discovery::Nothing { scope, .. } => format!("no short rule fits {}", scope_in_words(*scope)),
        Discovery::Rule { .. } => String::new(),
    }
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
