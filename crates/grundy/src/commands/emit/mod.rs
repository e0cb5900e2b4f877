//! `grundy emit`.

mod cpp;
mod limits;
mod python;

use std::io::Write;

use grundy_lang::printable::is_command;
use grundy_lang::{Diagnostic, Span};
use grundy_run::analyst::Analyst;
use grundy_run::file::GameFile;
use itertools::Itertools;
use serde_json::json;

use self::limits::Coverage;
use crate::arguments::GameArg;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::failure::Failure;
use crate::judge::format::{Format, Item, Piece};
use crate::output::{self, Data};
use crate::rule::TRUST_HELP;
use crate::rule::programs::{self, Evidence, Refusal, Wishes};
use crate::session::Session;

const COMMENT_WIDTH: usize = 100;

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
    lang: Language,
    #[command(flatten)]
    trust: Trust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// C++17
    #[value(alias = "c++")]
    Cpp,
    #[value(alias = "py")]
    Python,
}

/// How a program decides, and what is known of that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    /// By a rule that is proved.
    Proved,
    /// By a rule that agrees with search on these inputs.
    Checked(String),
    /// By a rule that agrees with search on every input within `LIMITS`, and so only there.
    WithinLimits(String),
    /// By a rule that could be neither proved nor checked.
    Untested,
    /// By search, which only Python does.
    Search,
}

impl Method {
    pub fn by(evidence: &Evidence) -> Self {
        match evidence {
            Evidence::Proved(_) => Self::Proved,
            Evidence::Checked(checked) if checked.covers_limits => Self::WithinLimits(checked.scope.clone()),
            Evidence::Checked(checked) => Self::Checked(checked.scope.clone()),
            Evidence::Untested => Self::Untested,
        }
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut analyst = Analyst::new(session.open(&args.game)?);
    let game = analyst.game();
    let format = Format::of(game.contract())?;
    check_format(game, &format, args.lang)?;
    let method = if shows(game, &format, "score", &Piece::Score).is_some() {
        Method::Search
    } else {
        if game.has_rule() {
            // A rule that cannot be translated is refused before any time goes into it.
            program(game, args.lang, &Method::Untested)?;
        }
        let wishes = Wishes { trust: args.trust.trust_rule, explains: false };
        match programs::choose(&mut analyst, wishes)? {
            Ok(evidence) => Method::by(&evidence),
            Err(refusal) => without_rule(&mut analyst, session, args.lang, refusal)?,
        }
    };
    // A discovered rule has been appended, so a fault may lie past the end of the user's file.
    let game = analyst.game();
    let text = program(game, args.lang, &method)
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

/// A whole program for `game`, whose `first_wins` is the rule. It runs no search and no proof.
pub fn program(game: &GameFile, language: Language, method: &Method) -> Result<String, Diagnostic> {
    let format = Format::of(game.contract())?;
    check_format(game, &format, language)?;
    if let (Some(span), false) = (shows(game, &format, "score", &Piece::Score), *method == Method::Search) {
        return Err(Diagnostic::at(span, "the output has the score, which a rule cannot tell"));
    }
    let title = game.module().docstring.as_deref().and_then(|text| text.trim().split("\n\n").next());
    let mut remarks = title.map(str::to_owned).into_iter().chain([standing(method)]).collect_vec();
    let coverage = match method {
        Method::WithinLimits(_) => Coverage::WithinLimits,
        _ => Coverage::EveryLegalInput,
    };
    let (mark, code) = match language {
        Language::Cpp => ("//", cpp::program(game, &format, coverage, &mut remarks)?),
        Language::Python => {
            ("#", python::program(game, &format, *method == Method::Search, coverage, &mut remarks)?)
        }
    };
    Ok(format!("{}\n{code}", remarks.iter().map(|remark| comment(mark, remark)).join("")))
}

fn standing(method: &Method) -> String {
    match method {
        Method::Proved => "The rule is proved for every legal input.".into(),
        Method::Checked(scope) => format!("The rule is not proved. It is checked on {scope}."),
        Method::WithinLimits(scope) => format!("The rule agrees with search on {scope}."),
        Method::Untested => "The rule is neither proved nor checked.".into(),
        Method::Search => {
            "This program uses no rule. It searches the game, so it suits only small inputs.".into()
        }
    }
}

/// Where the output asks for a fact: as a parameter of `write`, or else in `OUTPUT`.
fn shows(game: &GameFile, format: &Format, name: &str, piece: &Piece) -> Option<Span> {
    let module = game.module();
    match module.function("write") {
        Some(write) => {
            write.parameters.iter().find(|given| module.name(given.local) == name).map(|given| given.span)
        }
        None => game
            .contract()
            .judge
            .output
            .as_ref()
            .filter(|_| format.output.contains(piece))
            .map(|output| output.span),
    }
}

fn check_format(game: &GameFile, format: &Format, language: Language) -> Result<(), Diagnostic> {
    if let Some(span) = shows(game, format, "moves", &Piece::Move) {
        if game.module().function("write").is_some() || game.contract().scoring {
            let cause = "an emitted program finds no moves for `write`, or in a scoring game";
            return Err(Diagnostic::at(span, cause).help("`grundy judge` prints them"));
        }
        if language == Language::Cpp {
            return Err(only_python(span, "the output has a winning move"));
        }
    }
    if language == Language::Python {
        return Ok(());
    }
    let custom = ["read", "write"].into_iter().find_map(|name| game.module().function(name));
    match (custom, shows(game, format, "score", &Piece::Score)) {
        (Some(function), _) => {
            Err(only_python(function.name_span, &format!("the file has its own `{}`", function.name)))
        }
        (_, Some(span)) => Err(only_python(span, "the output has the score, which a rule cannot tell")),
        _ => Ok(()),
    }
}

fn only_python(span: Span, cause: &str) -> Diagnostic {
    Diagnostic::at(span, format!("there is no C++ program: {cause}")).help("`--lang python` can do this")
}

/// Lines that stay a comment whatever `text` holds: a backslash could join the next line to one of C++, and
/// `coding:` could tell Python how to decode the file.
fn comment(mark: &str, text: &str) -> String {
    let text = text
        .replace('\\', "/")
        .replace("??/", "? ?/")
        .replace("coding:", "coding :")
        .replace("coding=", "coding =");
    let words = text
        .split(|letter: char| letter.is_whitespace() || is_command(letter))
        .filter(|word| !word.is_empty());
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.len() + word.len() < COMMENT_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("{mark} {word}")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).join("")
}

/// The variables of `main`.
struct Variables {
    inputs: Vec<String>,
    counts: Vec<String>,
    taken: Vec<String>,
}

impl Variables {
    /// `spell` makes a name safe in the language.
    fn new(format: &Format, spell: impl Fn(&str) -> String) -> Self {
        let mut names = Self { inputs: Vec::new(), counts: Vec::new(), taken: Vec::new() };
        names.inputs = format.inputs.iter().map(|field| names.fresh(&spell(&field.name))).collect();
        let count = |name: &String| match name.strip_prefix("len(").and_then(|rest| rest.strip_suffix(')')) {
            Some(_) if format.counts.len() == 1 && !format.inputs.iter().any(|field| field.name == "n") => {
                "n".into()
            }
            Some(input) => format!("{input}_count"),
            None => name.clone(),
        };
        names.counts = format.counts.iter().map(|name| names.fresh(&spell(&count(name)))).collect();
        names
    }

    fn fresh(&mut self, name: &str) -> String {
        let name = grundy_lang::emit::fresh(name, |name| self.taken.iter().any(|taken| taken == name));
        self.taken.push(name.clone());
        name
    }
}

/// Each item, and whether it opens its line.
fn items(lines: &[Vec<Item>]) -> impl Iterator<Item = (&Item, bool)> {
    lines.iter().flat_map(|line| line.iter().enumerate().map(|(place, item)| (item, place == 0)))
}
