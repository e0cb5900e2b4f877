//! `grundy editorial`.

use std::io::Write;
use std::path::{Path, PathBuf};

use grundy_run::analyst::Analyst;
use grundy_run::file::GameFile;
use serde_json::json;

use crate::arguments::GameArg;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::files::{Folder, Overwrite};
use crate::output::{self, Out};
use crate::session::Session;
use grundy_api::editorial::{self, PICTURE, QUERIES};
use grundy_api::emit::{Language, Method, program};
use grundy_api::failure::Failure;
use grundy_api::rule::TRUST_HELP;
use grundy_api::rule::programs::{self, Evidence, Refusal, Wishes};
use grundy_api::show;

const PAGE: &str = "editorial.md";
const SOLUTIONS: [(&str, Language); 2] = [("solution.cpp", Language::Cpp), ("solution.py", Language::Python)];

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
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut analyst = Analyst::new(session.open(&args.game)?);
    let overwrite = Overwrite::new(args.force, [args.game.path()]);
    let mut folder = Folder::new(&args.output, overwrite, earlier_files(&args.output))?;
    let wishes = Wishes { trust: args.trust.trust_rule, explains: true };
    let evidence = match programs::choose(&mut analyst, wishes)? {
        Ok(evidence) => evidence,
        Err(refusal) => return refuse(session, refusal),
    };
    let (verdict, scope) = match &evidence {
        Evidence::Proved(_) => ("proved", "every legal input"),
        Evidence::Checked(checked) => {
            session.note(&checked.unproved);
            ("checked", checked.scope.as_str())
        }
        Evidence::Untested => {
            let reason = "the rule is not proved, and no input could be checked".to_owned();
            return refuse(session, Refusal::NoRule(reason));
        }
    };
    let programs = solutions(session, analyst.game(), &evidence);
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
fn solutions(session: &Session, game: &GameFile, evidence: &Evidence) -> Vec<(&'static str, String)> {
    let method = Method::by(evidence);
    let write = |(name, language)| {
        let written = program(game, language, &method);
        let written =
            written.inspect_err(|why| session.note(&format!("there is no {name}: {}", why.message)));
        Some((name, written.ok()?))
    };
    SOLUTIONS.into_iter().filter_map(write).collect()
}

fn refuse(session: &Session, refusal: Refusal) -> Result<Exit, Failure> {
    let (verdict, exit, reason, counterexample) = match refusal {
        Refusal::Refuted(refutation) => {
            let reason = format!("the rule is refuted: {}", refutation.reason);
            ("refuted", Exit::Refuted, reason, refutation.inputs.as_deref().map(show::json))
        }
        Refusal::Unproved(reason) => {
            session.note(TRUST_HELP);
            ("unknown", Exit::Unknown, reason, None)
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
