//! An editorial, with its solutions and its proof.

use grundy_proof::prove::Standing;
use grundy_run::analyst::Analyst;
use serde::Serialize;

use super::Problem;
use crate::editorial::{self, PICTURE};
use crate::emit::{Language, program};
use crate::failure::Failure;
use crate::report::{File, Inputs, Verdict};
use crate::rule::programs::{self, Refusal};
use crate::rule::{self, TRUST_HELP, words};

const SOLUTIONS: [(&str, Language); 2] = [("solution.cpp", Language::Cpp), ("solution.py", Language::Python)];

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Editorial {
    Written {
        verdict: Verdict,
        scope: String,
        files: Vec<File>,
    },
    /// There is no rule that may be used.
    Refused {
        verdict: Verdict,
        reason: String,
        counterexample: Option<Inputs>,
    },
}

impl Editorial {
    /// The file that a reader starts from.
    pub const PAGE: &str = "editorial.md";
    /// The folder that holds the steps of the proof.
    pub const QUERIES: &str = editorial::QUERIES;
    /// Every file that an editorial may have outside that folder.
    pub const FILES: [&str; 4] = [Self::PAGE, PICTURE, SOLUTIONS[0].0, SOLUTIONS[1].0];

    fn unknown(reason: String) -> Self {
        Self::Refused { verdict: Verdict::Unknown, reason, counterexample: None }
    }
}

impl Problem {
    /// Explains the file's rule, or a discovered one. With `trust_rule`, it may be one that is only checked.
    pub fn editorial(&mut self, trust_rule: bool) -> Result<Editorial, Failure> {
        let mut analyst = Analyst::new(self.take_game()?);
        let mut standing = match programs::choose(&mut analyst, &self.options.smt, trust_rule)? {
            Ok(standing) => standing,
            Err(refusal) => return Ok(self.refuse_editorial(refusal)),
        };
        match &mut standing {
            Standing::Proved(proof) => rule::explain(&mut analyst, &self.options.smt, proof)?,
            Standing::Checked(checked) => {
                self.options.note(&words::why_unproved(&checked.unproved, &self.source))
            }
            Standing::Refuted(_) | Standing::Unknown(_) => {
                let reason = "the rule is not proved, and no input could be checked";
                return Ok(Editorial::unknown(reason.to_owned()));
            }
        }

        let mut solutions = Vec::new();
        for (name, language) in SOLUTIONS {
            match program(analyst.game(), language, Some(&standing)) {
                Ok(text) => solutions.push(File::new(name, text)),
                Err(why) => self.options.note(&format!("there is no {name}: {}", why.message)),
            }
        }
        let names: Vec<&str> = solutions.iter().map(|file| file.name.as_str()).collect();
        let written = editorial::write(&mut analyst, &standing, &names)?;

        let mut files = vec![File::new(Editorial::PAGE, written.markdown)];
        files.extend(solutions);
        if let Some(picture) = written.picture {
            files.push(File::new(PICTURE, picture));
        }
        if let Some(proof) = standing.proof() {
            for (name, text) in proof.files() {
                files.push(File::new(format!("{}/{name}", Editorial::QUERIES), text));
            }
        }
        Ok(Editorial::Written { verdict: Verdict::from(&standing), scope: words::coverage(&standing), files })
    }

    fn refuse_editorial(&self, refusal: Refusal) -> Editorial {
        match refusal {
            Refusal::Refuted(refutation) => Editorial::Refused {
                verdict: Verdict::Refuted,
                reason: format!("the rule is refuted: {}", refutation.reason),
                counterexample: refutation.inputs.map(Inputs),
            },
            Refusal::Unproved(reason) => {
                self.options.note(TRUST_HELP);
                Editorial::unknown(reason)
            }
            Refusal::NoRule(reason) => Editorial::unknown(reason),
        }
    }
}
