//! `grundy prove`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use grundy_core::Player;
use grundy_proof::prove::{self, Halt, Method, Oracle, Proof, Query, Solver, Verdict};
use grundy_run::analyst::Analyst;
use itertools::Itertools;
use serde_json::json;

use crate::arguments::GameArg;
use crate::exit::Exit;
use crate::files::{self, Folder, Overwrite};
use crate::output::{self, Out};
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::oracle::Real;
use grundy_api::rule::Refutation;
use grundy_api::show;
use grundy_api::text::counted;

/// Prove the file's rule for every size
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  grundy prove alice-and-bob\n  grundy prove game.py --save queries")]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// Write the proof's queries to this folder, as SMT-LIB files to which a solver answers `unsat`
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Replace files that are already in that folder
    #[arg(long, requires = "save")]
    force: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let game = session.open(&args.game)?;
    if !game.has_rule() {
        let failure = Failure::bad(format!("{} has no rule to prove", game.module().source.name));
        return Err(failure.help("define `first_wins`, or let `grundy discover` look for one"));
    }
    let overwrite = Overwrite::new(args.force, [args.game.path()]);
    let folder =
        args.save.as_deref().map(|path| Folder::new(path, overwrite, saved_queries(path))).transpose()?;
    let mut oracle = Real::new(Analyst::new(game));
    let verdict = prove::prove(&mut oracle, &mut Solver::new(session.budget()).patient());
    let report = |verdict: &str, scope: &str, counterexample, reason: Option<String>| {
        output::json(
            &json!({"verdict": verdict, "scope": scope, "counterexample": counterexample, "reason": reason}),
        )
    };
    match verdict {
        Ok(Verdict::Proved(proof)) => {
            if let Some(mut folder) = folder {
                proof.files().into_iter().try_for_each(|(name, text)| folder.add(name, text))?;
                folder.commit()?;
            }
            proof.queries.iter().for_each(|query| session.detail(&format!("z3 confirms: {}", query.claim)));
            if session.json() { report("proved", "every legal input", None, None) } else { summary(&proof) }?;
            Ok(Exit::Done)
        }
        Ok(Verdict::Refuted(found)) => {
            let inputs = show::json(&found.inputs);
            let why = Refutation::by_prover(oracle.contract(), found).reason;
            match session.json() {
                true => report("refuted", "the counterexample", Some(inputs), Some(why)),
                false => writeln!(Out, "The rule is refuted: {why}."),
            }?;
            Ok(Exit::Refuted)
        }
        Ok(Verdict::Unknown(why)) => {
            let line = why.span.map(|span| format!("line {}: ", oracle.module().source.line(span)));
            match session.json() {
                true => report(
                    "unknown",
                    "no inputs",
                    None,
                    Some(format!(
                        "{}{}",
                        line.unwrap_or_default(),
                        [&why.message].into_iter().chain(&why.notes).join("; ")
                    )),
                ),
                false => writeln!(Out, "The verdict is unknown: the rule is neither proved nor refuted."),
            }?;
            let why = if why.help.is_some() {
                why
            } else {
                why.help("`grundy check` compares the rule with search on small inputs")
            };
            session.report(&why.into());
            Ok(Exit::Unknown)
        }
        Err(halt) => {
            if session.json() && matches!(halt, Halt::Limit(_)) {
                report("unknown", "no inputs", None, Some(halt.to_string()))?;
            }
            Err(halt.into())
        }
    }
}

/// The queries of an earlier proof in `folder`, which would pass for steps of a new one.
pub(super) fn saved_queries(folder: &Path) -> Vec<PathBuf> {
    files::names_in(folder, |path| {
        path.extension().is_some_and(|extension| extension == "smt2")
            && path.file_name().is_some_and(|name| name.as_encoded_bytes()[0].is_ascii_digit())
            && fs::read_to_string(path).is_ok_and(|text| text.lines().nth(1) == Some(Query::MARK))
    })
}

fn summary(proof: &Proof) -> io::Result<()> {
    writeln!(Out, "The rule is proved for every legal input.")?;
    let method = match &proof.method {
        Method::Induction => "induction on play".to_owned(),
        Method::SpragueGrundy { nimber } => {
            format!("the Sprague-Grundy theorem, where a part's nimber is {nimber}")
        }
        Method::Period { start, length, splits, .. } => {
            let theorem = if *splits { ", by the theorem of Guy and Smith" } else { "" };
            format!("a period of {length} from heap {start}{theorem}")
        }
    };
    writeln!(Out, "Method: {method}")?;
    for (name, meaning) in &proof.definitions {
        writeln!(Out, "Let {name} = {meaning}")?;
    }
    for side in proof.sides.iter().filter(|_| proof.method == Method::Induction) {
        let mover = match side.player {
            None => "The player to move",
            Some(Player::Left) => "The first player, to move,",
            Some(Player::Right) => "The second player, to move,",
        };
        writeln!(Out, "{mover} wins if: {}", side.rule)?;
    }
    if !proof.invariant.is_empty() {
        writeln!(Out, "True all through play: {}", proof.invariant.join("; "))?;
    }
    if !proof.measure.is_empty() {
        writeln!(Out, "Falls on every move: {}", proof.measure.join(", or else "))?;
    }
    writeln!(Out, "Confirmed by z3: {}", counted(proof.queries.len() as u64, "claim"))
}
