//! A problem setter's test set.

use std::collections::BTreeSet;
use std::fmt;

use grundy_core::Outcome;
use serde::Serialize;

use super::Problem;
use crate::answer::Rules;
use crate::failure::Failure;
use crate::judge::format::Format;
use crate::report::File;
use crate::setter::suite::{self, Coverage};
use crate::setter::{self, Setter};
use crate::text::counted;

#[derive(Clone, Copy, Debug)]
pub struct TestOptions {
    pub rules: Rules,
    /// How many tests to make. There are more if it takes more to cover everything.
    pub count: usize,
    pub seed: u64,
}

/// What a test set holds.
#[derive(Clone, Debug, Serialize)]
pub struct TestSet {
    pub tests: u64,
    pub cases: u64,
    pub winners: Winners,
    /// How well the cases cover the file's rule.
    pub rule: Option<Coverage>,
    /// How the answers are known.
    pub bases: Vec<&'static str>,
    /// Whether some of them rest on the file's `parts`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_parts: bool,
    /// Whether the inputs go all the way up to `LIMITS`.
    pub within_reach: bool,
    /// Why the coverage of the rule is not known.
    #[serde(skip)]
    rule_not_followed: Option<&'static str>,
    #[serde(skip)]
    players: [String; 3],
}

/// How many cases each player wins.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Winners {
    pub first: u64,
    pub second: u64,
    pub draw: u64,
}

impl Problem {
    /// Makes a seeded test set. Files can be large, so each goes to `save` as it is made: `01.in`, `01.ans`, ...
    pub fn tests(
        &mut self,
        options: TestOptions,
        save: &mut dyn FnMut(File) -> Result<(), Failure>,
    ) -> Result<TestSet, Failure> {
        let format = Format::of(&self.contract)?;
        let mut setter =
            Setter::new(self.take_game()?, self.options.smt.clone(), &format, options.seed, options.rules)?;
        let suite = suite::build(&mut setter, options.count)?;
        if suite.files.is_empty() {
            return Err(setter::nothing_to_set());
        }
        for (number, file) in (1..).zip(&suite.files) {
            save(File::new(format!("{number:02}.in"), setter.input(file)))?;
            save(File::new(format!("{number:02}.ans"), setter.output(file)?))?;
        }

        let mut winners = Winners::default();
        let mut bases = BTreeSet::new();
        for trial in suite.files.iter().flatten() {
            match trial.ruling.answer.outcome {
                Outcome::Win => winners.first += 1,
                Outcome::Loss => winners.second += 1,
                Outcome::Draw => winners.draw += 1,
            }
            bases.insert(trial.ruling.answer.basis.name());
        }
        let (rule, rule_not_followed) = match suite.coverage {
            Some(Ok(coverage)) => (Some(coverage), None),
            Some(Err(reason)) => (None, Some(reason)),
            None => (None, None),
        };
        Ok(TestSet {
            tests: suite.files.len() as u64,
            cases: winners.first + winners.second + winners.draw,
            winners,
            rule,
            bases: bases.into_iter().collect(),
            by_parts: suite.files.iter().flatten().any(|trial| trial.ruling.answer.by_parts),
            within_reach: setter.reaches_limits(),
            rule_not_followed,
            players: format.players.clone(),
        })
    }
}

impl fmt::Display for TestSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |seat: usize, cases| format!("{} in {}", self.players[seat], counted(cases, "case"));
        let mut shares = vec![share(0, self.winners.first), share(1, self.winners.second)];
        if self.winners.draw > 0 {
            shares.push(share(2, self.winners.draw));
        }
        writeln!(f, "Answers: {}.", shares.join(", "))?;
        writeln!(f, "Basis: {}.", self.bases.join(", "))?;
        if self.by_parts {
            writeln!(f, "Some answers rest on the file's `parts`, which is tested but not proved.")?;
        }
        if !self.within_reach {
            writeln!(f, "The inputs stay short of LIMITS, since larger ones take too long to answer.")?;
        }
        if let Some(Coverage { branches, missed }) = &self.rule {
            writeln!(f, "Branches of the rule: {} of {branches}.", branches - missed.len())?;
            for branch in missed {
                writeln!(f, "  No input was found that makes {branch}.")?;
            }
        }
        if let Some(reason) = self.rule_not_followed {
            writeln!(f, "Branches of the rule: not followed, since {reason}.")?;
        }
        Ok(())
    }
}
