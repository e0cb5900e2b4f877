//! `grundy editorial`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use grundy_core::search::Effort;
use grundy_proof::discover::{Discovery, Scope, Standing, Wanted};
use grundy_proof::prove::{Solver, Verdict, explain};
use grundy_run::analyst::{Analyst, Check, Counterexample};
use grundy_run::file::GameFile;
use serde_json::json;

use super::discover::{hunt, verdict, why_nothing, why_unproved, with_rule};
use super::emit::{Language, Method, program};
use crate::answer::refutation;
use crate::editorial::{self, Evidence, PICTURE, QUERIES};
use crate::failure::{Exit, Failure};
use crate::files::{Folder, Overwrite};
use crate::game::GameArg;
use crate::oracle::Real;
use crate::output::{self, Out};
use crate::session::Session;
use crate::show;

const PAGE: &str = "editorial.md";
const SOLUTIONS: [(&str, Language); 2] = [("solution.cpp", Language::Cpp), ("solution.py", Language::Python)];
/// How far the file's own rule is checked when it cannot be proved.
const CHECK_MOVES: u64 = 5_000_000;
const CHECK_TIME: Duration = Duration::from_secs(3);

/// Write an editorial, with its solutions and its proof
#[derive(clap::Args, Debug)]
#[command(
    after_help = "Examples:\n  grundy editorial alice-and-bob -o alice\n  grundy editorial game.py -o out --force"
)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// The folder to write in
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Replace the editorial that is already in that folder, with its solutions and its proof
    #[arg(long)]
    force: bool,
}

/// Why there is no editorial.
enum Refusal {
    Refuted(Counterexample),
    NoRule(String),
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut analyst = Analyst::new(session.open(&args.game)?);
    let overwrite = Overwrite::new(args.force, [args.game.path()]);
    let mut folder = Folder::new(&args.output, overwrite, earlier_files(&args.output))?;
    let file = analyst.game().module().clone();
    let standing =
        if analyst.game().has_rule() { own_rule(&mut analyst)? } else { found_rule(&mut analyst)? };
    let standing = match standing {
        Ok(standing) => standing,
        Err(refusal) => return refuse(session, &mut analyst, refusal),
    };
    let (verdict, scope) = verdict(&standing);
    let evidence = match standing {
        Standing::Proved(proof) => Evidence::Proved(proof),
        Standing::Checked { unproved, .. } => {
            let unproved = why_unproved(&unproved, &file.source);
            session.note(&unproved);
            Evidence::Checked { scope: scope.clone(), unproved }
        }
    };
    let programs = programs(session, analyst.game(), &evidence);
    let names: Vec<&str> = programs.iter().map(|(name, _)| *name).collect();
    let written = editorial::write(&mut analyst, &evidence, &names)?;
    let mut files = vec![(PAGE.to_owned(), written.markdown)];
    files.extend(programs.into_iter().map(|(name, program)| (name.to_owned(), program)));
    files.extend(written.picture.map(|picture| (PICTURE.to_owned(), picture)));
    if let Evidence::Proved(proof) = &evidence {
        files.extend(
            proof.files().into_iter().map(|(name, text)| (format!("{QUERIES}/{name}"), text.to_owned())),
        );
    }
    files.iter().try_for_each(|(name, contents)| folder.add(name, contents))?;
    folder.commit()?;
    if session.json() {
        let names: Vec<&String> = files.iter().map(|(name, _)| name).collect();
        output::json(&json!({"verdict": verdict, "scope": scope, "files": names}))?;
    } else {
        let known = if verdict == "proved" { "proved for" } else { "not proved, but checked on" };
        writeln!(Out, "Wrote {}. The rule is {known} {scope}.", args.output.join(PAGE).display())?;
    }
    Ok(Exit::Done)
}

/// Every file that an earlier editorial may have left in `folder`.
fn earlier_files(folder: &Path) -> Vec<PathBuf> {
    let mut names = vec![PathBuf::from(PAGE), PathBuf::from(PICTURE)];
    names.extend(SOLUTIONS.map(|(name, _)| PathBuf::from(name)));
    for query in super::prove::saved_queries(&folder.join(QUERIES)) {
        names.push(Path::new(QUERIES).join(query));
    }
    names
}

/// The solutions that can be written, by file name.
fn programs(session: &Session, game: &GameFile, evidence: &Evidence) -> Vec<(&'static str, String)> {
    let method = match evidence {
        Evidence::Proved(_) => Method::Proved,
        Evidence::Checked { scope, .. } => Method::Checked(scope.clone()),
    };
    let write = |(name, language)| {
        let written = program(game, language, &method);
        let written =
            written.inspect_err(|why| session.note(&format!("there is no {name}: {}", why.message)));
        Some((name, written.ok()?))
    };
    SOLUTIONS.into_iter().filter_map(write).collect()
}

fn explained(analyst: &mut Analyst) -> Result<Verdict, Failure> {
    let mut solver = Solver::new(analyst.game().options().budget.clone());
    Ok(explain(&mut Real::new(analyst), &mut solver)?)
}

fn own_rule(analyst: &mut Analyst) -> Result<Result<Standing, Refusal>, Failure> {
    let unproved = match explained(analyst)? {
        Verdict::Proved(proof) => return Ok(Ok(Standing::Proved(proof))),
        Verdict::Refuted(wrong) => {
            let wrong = Counterexample { inputs: wrong.inputs, outcome: wrong.outcome, claim: wrong.claimed };
            return Ok(Err(Refusal::Refuted(wrong)));
        }
        Verdict::Unknown(reason) => reason,
    };
    let mut check = Check::default();
    analyst
        .within(Effort::moves(CHECK_MOVES).or_time(CHECK_TIME), |analyst| analyst.check(None, &mut check))?;
    let scope = Scope {
        inputs: check.complete_inputs as usize,
        up_to: check.complete_sizes.saturating_sub(1),
        larger: (check.inputs - check.complete_inputs) as usize,
    };
    Ok(match check.counterexample {
        Some(wrong) => Err(Refusal::Refuted(wrong)),
        None if check.inputs == 0 => {
            Err(Refusal::NoRule("the rule is not proved, and no input could be checked".into()))
        }
        None => Ok(Standing::Checked { scope, unproved }),
    })
}

/// On success the analyst's game has the rule appended.
fn found_rule(analyst: &mut Analyst) -> Result<Result<Standing, Refusal>, Failure> {
    let (source, standing) = match hunt(analyst, Wanted::Any)? {
        Discovery::Rule { source, standing } => (source, standing),
        nothing => return Ok(Err(Refusal::NoRule(why_nothing(analyst.game().contract(), &nothing)))),
    };
    *analyst = Analyst::new(with_rule(analyst.game(), &source)?);
    // The proof that discovery made does not list its cases.
    if matches!(standing, Standing::Proved(_))
        && let Verdict::Proved(proof) = explained(analyst)?
    {
        return Ok(Ok(Standing::Proved(proof)));
    }
    Ok(Ok(standing))
}

fn refuse(session: &Session, analyst: &mut Analyst, refusal: Refusal) -> Result<Exit, Failure> {
    let (verdict, exit, reason, counterexample) = match refusal {
        Refusal::Refuted(wrong) => {
            let reason = format!("the rule is refuted: {}", refutation(analyst.game().contract(), &wrong));
            ("refuted", Exit::Refuted, reason, Some(show::json(&wrong.inputs)))
        }
        Refusal::NoRule(reason) => ("unknown", Exit::Unknown, reason, None),
    };
    if session.json() {
        output::json(&json!({"verdict": verdict, "reason": reason, "counterexample": counterexample}))?;
    } else {
        writeln!(Out, "Nothing was written, since {reason}.")?;
    }
    Ok(exit)
}
