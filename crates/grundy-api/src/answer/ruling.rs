//! How a rule comes into use for answers, and how it is dropped when it is caught out.

use grundy_core::Outcome;
use grundy_lang::Value;
use grundy_proof::discover::Wanted;
use grundy_run::analyst::Counterexample;
use grundy_run::{Error, effort};

use super::{Answer, Answerer, Basis, Rules, attempt, forecast};
use crate::rule::discovery::{self, Discovered};
use crate::rule::{self, Checked, Examination, Refutation, Standing, challenge};

/// How many searched inputs are kept, to try the rule on if it is ever needed.
const KEPT: usize = 64;

pub(super) struct RuleInUse {
    pub basis: Basis,
    /// What stands behind it, in words.
    pub grounds: String,
}

impl RuleInUse {
    pub fn proved(grounds: &str) -> Self {
        Self { basis: Basis::ProvedRule, grounds: grounds.to_owned() }
    }
}

impl Answerer {
    /// Decides whether the file's rule is used, unless that has been done. `in_hand` is the input that needs it.
    pub fn examine_rule(&mut self, in_hand: Option<&[Value]>) -> Result<(), Error> {
        if !std::mem::take(&mut self.unexamined) {
            return Ok(());
        }
        let how = Examination { hasty: true, explains: false, like: in_hand };
        match rule::examine(&mut self.analyst, &how) {
            Ok(Standing::Proved(_)) => {
                self.rule = Some(RuleInUse::proved("the file's, which is proved for every legal input"));
            }
            Ok(Standing::Checked(checked)) => {
                self.may_discover &= !checked.slow_to_prove;
                let grounds = format!("the file's, which is not proved, but checked on {}", checked.scope);
                self.rule = self.if_trusted("`first_wins`", &checked, in_hand, grounds)?;
            }
            Ok(Standing::Refuted(refutation)) => self.reject(&refutation.reason),
            Ok(Standing::Untested(unproved)) => {
                self.reject(
                    "no input small enough to test it on was found; define `inputs(size)` to yield some",
                );
                self.note(&unproved);
            }
            Err(Error::Fault(fault)) => self.reject(&format!("trying it on small inputs failed: {fault}")),
            Err(stop) => return Err(stop),
        }
        for (inputs, outcome) in std::mem::take(&mut self.kept) {
            self.hold_rule_to(&inputs, outcome)?;
        }
        self.began = self.analyst.meter().work();
        Ok(())
    }

    /// Looks for a rule, unless that has been done. One that is only trusted is kept in reserve.
    pub fn discover_rule(&mut self, in_hand: Option<&[Value]>) -> Result<(), Error> {
        if self.rule.is_some() || !std::mem::take(&mut self.may_discover) {
            return Ok(());
        }
        let wanted = if self.rules == Rules::Trusted { Wanted::Any } else { Wanted::Proved };
        // A rule that cannot be proved is looked for only so that the user can be told of it.
        if wanted == Wanted::Proved && !discovery::could_prove(self.analyst.game()) {
            let is_worth_telling = match in_hand {
                Some(inputs) => {
                    self.withheld.is_none() && forecast::is_out_of_reach(&mut self.analyst, inputs)?
                }
                None => self.withheld.is_none(),
            };
            if !is_worth_telling {
                return Ok(());
            }
        }
        let steps =
            if self.withheld.is_some() { effort::DISCOVERY_OF_ANOTHER } else { effort::DISCOVERY_FOR_ANSWER };
        let found = discovery::find_within(&mut self.analyst, wanted, steps)?;
        let Some(Discovered { game, standing }) = found else { return Ok(()) };
        self.analyst.set_rule(game);
        match standing {
            Standing::Proved(_) => {
                self.reserve = Some(RuleInUse::proved("discovered, and proved for every legal input"));
                self.use_reserve();
            }
            Standing::Checked(checked) => {
                let grounds = format!("discovered, and checked on {}", checked.scope);
                self.reserve = self.if_trusted("a discovered rule", &checked, in_hand, grounds)?;
            }
            Standing::Refuted(_) | Standing::Untested(_) => {}
        }
        Ok(())
    }

    /// Puts the discovered rule to use, if there is one.
    pub fn use_reserve(&mut self) {
        let Some(rule) = self.reserve.take() else { return };
        self.note(&format!("search is too slow, so a rule is used that was {}", rule.grounds));
        self.analyst.forget();
        self.rule = Some(rule);
        self.withheld = None;
        self.began = self.analyst.meter().work();
    }

    /// A rule that is only checked, if the user trusts such rules and it survives a challenge.
    fn if_trusted(
        &mut self,
        name: &str,
        checked: &Checked,
        in_hand: Option<&[Value]>,
        grounds: String,
    ) -> Result<Option<RuleInUse>, Error> {
        if self.rules != Rules::Trusted {
            self.withheld.get_or_insert_with(|| checked.why_withheld(name));
            return Ok(None);
        }
        if let Some(refutation) = challenge::refute(&mut self.analyst, in_hand, &checked.suspects)? {
            self.note(&format!("{name} is not used: {}", refutation.reason));
            return Ok(None);
        }
        Ok(Some(RuleInUse { basis: Basis::CheckedRule, grounds }))
    }

    /// What the rule in use says, unless it is caught out on these very inputs.
    pub(super) fn by_rule(&mut self, inputs: &[Value]) -> Result<Option<Answer>, Error> {
        let Some(RuleInUse { basis, .. }) = self.rule else { return Ok(None) };
        let claim = self.analyst.first_wins(inputs)?;
        if basis == Basis::CheckedRule {
            let challenge = |analyst: &mut _| challenge::by_law(analyst, inputs);
            let found = attempt(&mut self.analyst, &mut self.challenges, inputs, challenge)?;
            if let Some(refutation) = found.flatten() {
                self.reject(&refutation.reason);
                return Ok(None);
            }
        }
        let outcome = if claim { Outcome::Win } else { Outcome::Loss };
        Ok(Some(Answer { outcome, score: None, basis, by_parts: false }))
    }

    /// Holds a rule that is not proved to an answer that search gave.
    pub(super) fn hold_rule_to(&mut self, inputs: &[Value], outcome: Outcome) -> Result<(), Error> {
        if self.unexamined && self.kept.len() < KEPT {
            self.kept.push((inputs.to_vec(), outcome));
        }
        if self.rule.as_ref().is_none_or(|rule| rule.basis == Basis::ProvedRule) {
            return Ok(());
        }
        match self.analyst.first_wins(inputs) {
            Ok(claim) => {
                if let Some(wrong) = Counterexample::of(inputs, outcome, claim) {
                    let refutation = Refutation::by(self.analyst.game().contract(), &wrong);
                    self.reject(&refutation.reason);
                }
            }
            Err(Error::Fault(fault)) => self.reject(&format!("it failed: {fault}")),
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    fn reject(&mut self, reason: &str) {
        let when = if self.rule.take().is_some() { "is used no further" } else { "is not used" };
        self.note(&format!("`first_wins` {when}: {reason}"));
    }

    fn note(&mut self, note: &str) {
        (self.analyst.game().options().note)(note);
    }
}
