//! A program to submit.

use grundy_run::analyst::Analyst;
use serde::Serialize;

use super::Problem;
use crate::emit::{Language, Method, check_format, program, shows, standing};
use crate::failure::Failure;
use crate::judge::format::{Format, Piece};
use crate::options::Options;
use crate::report::{EVERY_INPUT, Verdict};
use crate::rule::TRUST_HELP;
use crate::rule::programs::{self, Refusal, Wishes};

#[derive(Clone, Debug, Serialize)]
pub struct Program {
    #[serde(rename = "program")]
    pub text: String,
    /// How well its rule is known. A program that searches has no rule, and so no verdict or scope.
    pub verdict: Option<Verdict>,
    pub scope: Option<String>,
}

impl Problem {
    /// Writes a program that reads the judge's format. With `trust_rule`, its rule may be one that is only checked.
    pub fn emit(&mut self, language: Language, trust_rule: bool) -> Result<Program, Failure> {
        let mut analyst = Analyst::new(self.take_game()?);
        let game = analyst.game();
        let format = Format::of(game.contract())?;
        check_format(game, &format, language)?;
        let method = if shows(game, &format, "score", &Piece::Score).is_some() {
            Method::Search
        } else {
            if game.has_rule() {
                // A rule that cannot be translated is refused before any time goes into it.
                program(game, language, &Method::Untested)?;
            }
            let wishes = Wishes { trust: trust_rule, explains: false };
            match programs::choose(&mut analyst, wishes)? {
                Ok(evidence) => Method::by(&evidence),
                Err(refusal) => without_rule(&mut analyst, &self.options, language, refusal)?,
            }
        };
        // A discovered rule has been appended, so a fault may lie past the end of the user's file.
        let game = analyst.game();
        let text = program(game, language, &method)
            .map_err(|fault| Failure::in_text(fault, game.module().source.clone()))?;
        if method != Method::Proved {
            self.options.note(&standing(&method));
        }
        let (verdict, scope) = match method {
            Method::Proved => (Some(Verdict::Proved), Some(EVERY_INPUT.to_owned())),
            Method::Checked(scope) | Method::WithinLimits(scope) => (Some(Verdict::Checked), Some(scope)),
            Method::Untested => (Some(Verdict::Unknown), Some("no inputs".to_owned())),
            Method::Search => (None, None),
        };
        Ok(Program { text, verdict, scope })
    }
}

/// Search, if a program can do that. Otherwise there is no program.
fn without_rule(
    analyst: &mut Analyst,
    options: &Options,
    language: Language,
    refusal: Refusal,
) -> Result<Method, Failure> {
    match refusal {
        Refusal::Refuted(refutation) => {
            let failure = Failure::refuted(format!("the rule is refuted: {}", refutation.reason));
            Err(failure.help("mend `first_wins`, or remove it and let grundy look for a rule"))
        }
        Refusal::Unproved(reason) if language == Language::Python && programs::can_search(analyst)? => {
            options.note(&format!("{reason}; {TRUST_HELP}"));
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
