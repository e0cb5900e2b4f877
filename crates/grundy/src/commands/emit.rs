//! `grundy emit`.

use std::io::Write;

use grundy_api::emit::{Language, Method, check_format, program, shows, standing};
use grundy_run::analyst::Analyst;
use serde_json::json;

use crate::arguments::{GameArg, Trust};
use crate::exit::Exit;
use crate::output::{self, Data};
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::judge::format::{Format, Piece};
use grundy_api::rule::TRUST_HELP;
use grundy_api::rule::programs::{self, Refusal, Wishes};

/// Print a program to submit
#[derive(clap::Args, Debug)]
#[command(
    after_help = "Examples:\n  grundy emit alice-and-bob > solution.cpp\n  grundy emit game.py --lang python"
)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// The program's language
    #[arg(long, value_enum, default_value = "cpp", ignore_case = true)]
    lang: LanguageArg,
    #[command(flatten)]
    trust: Trust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum LanguageArg {
    /// C++17
    #[value(alias = "c++")]
    Cpp,
    #[value(alias = "py")]
    Python,
}

impl From<LanguageArg> for Language {
    fn from(language: LanguageArg) -> Self {
        match language {
            LanguageArg::Cpp => Self::Cpp,
            LanguageArg::Python => Self::Python,
        }
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut analyst = Analyst::new(session.open(&args.game)?);
    let game = analyst.game();
    let format = Format::of(game.contract())?;
    check_format(game, &format, args.lang.into())?;
    let method = if shows(game, &format, "score", &Piece::Score).is_some() {
        Method::Search
    } else {
        if game.has_rule() {
            // A rule that cannot be translated is refused before any time goes into it.
            program(game, args.lang.into(), &Method::Untested)?;
        }
        let wishes = Wishes { trust: args.trust.trust_rule, explains: false };
        match programs::choose(&mut analyst, wishes)? {
            Ok(evidence) => Method::by(&evidence),
            Err(refusal) => without_rule(&mut analyst, session, args.lang.into(), refusal)?,
        }
    };
    // A discovered rule has been appended, so a fault may lie past the end of the user's file.
    let game = analyst.game();
    let text = program(game, args.lang.into(), &method)
        .map_err(|fault| Failure::in_text(fault, game.module().source.clone()))?;
    if method != Method::Proved {
        session.note(&standing(&method));
    }
    if session.json() {
        let (verdict, scope) = match &method {
            Method::Proved => (Some("proved"), Some("every legal input")),
            Method::Checked(scope) | Method::WithinLimits(scope) => (Some("checked"), Some(&**scope)),
            Method::Untested => (Some("unknown"), Some("no inputs")),
            Method::Search => (None, None),
        };
        output::json(&json!({"program": text, "verdict": verdict, "scope": scope}))?;
    } else {
        write!(Data, "{text}")?;
    }
    Ok(Exit::Done)
}

/// Search, if a program can do that. Otherwise there is no program.
fn without_rule(
    analyst: &mut Analyst,
    session: &Session,
    language: Language,
    refusal: Refusal,
) -> Result<Method, Failure> {
    match refusal {
        Refusal::Refuted(refutation) => {
            let failure = Failure::refuted(format!("the rule is refuted: {}", refutation.reason));
            Err(failure.help("mend `first_wins`, or remove it and let grundy look for a rule"))
        }
        Refusal::Unproved(reason) if language == Language::Python && programs::can_search(analyst)? => {
            session.note(&format!("{reason}; {TRUST_HELP}"));
            Ok(Method::Search)
        }
        Refusal::Unproved(reason) => {
            Err(Failure::unknown("no program is sure to be right").note(reason).help(TRUST_HELP))
        }
        Refusal::NoRule(_) if language == Language::Python => Ok(Method::Search),
        Refusal::NoRule(reason) => {
            let failure =
                Failure::unknown("the file has no `first_wins`, and no rule was found").note(reason);
            Err(failure.help("`--lang python` gives a program that searches"))
        }
    }
}
