//! A rule compared with search on small inputs.

use std::fmt;

use grundy_proof::prove::Selection;
use grundy_run::analyst::{Analyst, Check};
use grundy_run::effort;
use serde::Serialize;

use super::Problem;
use crate::report::{Inputs, Stopped, Verdict, limit_reached};
use crate::rule::{Refutation, trial, words};

#[derive(Clone, Debug, Serialize)]
pub struct CheckReport {
    pub verdict: Verdict,
    /// The inputs that were compared, in words.
    pub scope: String,
    pub positions: u64,
    pub counterexample: Option<Inputs>,
    /// What the rule gets wrong, if it is refuted.
    #[serde(skip)]
    pub reason: Option<String>,
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.reason, self.verdict) {
            (Some(reason), _) => writeln!(f, "The rule is refuted: {reason}."),
            (None, Verdict::Checked) => writeln!(f, "The rule is checked on {}.", self.scope),
            (None, _) => writeln!(f, "The verdict is unknown: the check covered {}.", self.scope),
        }
    }
}

impl Problem {
    /// Compares the file's rule with search on every input up to a size, or else for a fixed amount of work.
    pub fn check(&mut self, up_to: Option<u64>) -> Result<CheckReport, Stopped<CheckReport>> {
        self.require_rule("check")?;
        let mut analyst = Analyst::new(self.take_game()?);
        let mut check = Check::default();
        let failure = limit_reached(match up_to {
            Some(_) => analyst.check(up_to, &mut check),
            None => analyst.within(effort::CHECK, |analyst| analyst.check(None, &mut check)).map(drop),
        })?;
        self.options.detail(&format!("method: {}", analyst.path().name));
        let verdict = match check {
            Check { counterexample: Some(_), .. } => Verdict::Refuted,
            Check { inputs: 0, .. } => Verdict::Unknown,
            _ => Verdict::Checked,
        };
        let report = CheckReport {
            verdict,
            scope: words::scope(trial::scope(&check, Selection::OfSize(check.complete_sizes))),
            positions: check.inputs,
            reason: check.counterexample.as_ref().map(|wrong| Refutation::by(&self.contract, wrong).reason),
            counterexample: check.counterexample.map(|wrong| Inputs(wrong.inputs)),
        };
        Stopped::unless(failure, report)
    }
}
