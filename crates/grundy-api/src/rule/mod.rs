//! How well a rule is known, and so whether it may be used.
//!
//! A rule is used only if it is proved, or has been compared with search on every input that can come up. A
//! rule that is merely checked is used only when the user trusts it, and even then it must first survive a
//! [`challenge`].

pub mod challenge;
pub mod discovery;
mod exhaustive;
pub mod moves;
pub mod programs;
pub mod samples;
mod trial;

use grundy_core::{Budget, Outcome};
use grundy_lang::{Contract, Diagnostic, Source, Value};
use grundy_proof::oracle::{Halt, Real, Tuple};
use grundy_proof::prove::{self, Proof, Solver, Verdict};
use grundy_run::analyst::{Analyst, Counterexample};
use grundy_run::{Error, effort};

use crate::show;

/// What is said wherever a rule that is only checked would have helped.
pub const TRUST_HELP: &str = "--trust-rule uses the rule all the same, and its answers may then be wrong";

pub enum Standing {
    /// Right for every legal input.
    Proved(Box<Proof>),
    Checked(Checked),
    Refuted(Refutation),
    /// Neither proved nor compared with search on any input. It holds the reason why there is no proof.
    Untested(String),
}

/// A rule that has agreed with search so far.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The inputs that were compared, worded to follow "checked on".
    pub scope: String,
    /// Whether those are all the inputs that `LIMITS` allows.
    pub covers_limits: bool,
    /// Why there is no proof.
    pub unproved: String,
    /// Whether the attempt at a proof was costly, as one for any other rule would then be.
    pub slow_to_prove: bool,
    /// Inputs on which the prover doubted the rule, and which search could not settle.
    pub suspects: Vec<Tuple>,
}

impl Checked {
    /// Why the rule is not used, in a sentence that starts with `rule`.
    pub fn why_withheld(&self, rule: &str) -> String {
        format!("{rule} is checked on {}, but {}", self.scope, self.unproved)
    }
}

#[derive(Clone, Debug)]
pub struct Refutation {
    /// A sentence about the rule, starting with "it".
    pub reason: String,
    /// An input that it gets wrong. There is none if it only contradicts itself.
    pub inputs: Option<Vec<Value>>,
}

impl Refutation {
    pub fn by(contract: &Contract, wrong: &Counterexample) -> Self {
        let truth = match wrong.outcome {
            Outcome::Win => "the first player wins",
            Outcome::Loss => "the second player wins",
            Outcome::Draw => "the game is drawn",
        };
        let inputs = show::brief(&show::named(&contract.inputs, &wrong.inputs));
        let reason = format!("it says {} for {inputs}, where {truth}", Value::Bool(wrong.claim));
        Self { reason, inputs: Some(wrong.inputs.clone()) }
    }

    pub fn by_prover(contract: &Contract, found: prove::Counterexample) -> Self {
        Self::by(
            contract,
            &Counterexample { inputs: found.inputs, outcome: found.outcome, claim: found.claimed },
        )
    }
}

/// How to examine a file's rule.
pub struct Examination<'a> {
    /// Whether search could answer instead, so that a slow proof is not worth waiting for.
    pub hasty: bool,
    /// Whether a proof is to list its cases.
    pub explains: bool,
    /// An input whose small likenesses are checked too.
    pub like: Option<&'a [Value]>,
}

/// Tries to prove the file's rule, and failing that compares it with search on small inputs.
pub fn examine(analyst: &mut Analyst, how: &Examination) -> Result<Standing, Error> {
    let budget = analyst.budget();
    let source = analyst.game().module().source.clone();
    let mut oracle = Real::new(&mut *analyst);
    let mut solver = solver(&budget, how.hasty);
    let proof_steps = if how.hasty { effort::PROOF_FOR_ANSWER } else { effort::PROOF_FOR_PROGRAM };
    let check_steps = if how.hasty { effort::SHORT_CHECK } else { effort::CHECK };
    let method = if how.explains { prove::explain } else { prove::prove };
    let steps = effort::share(&budget, proof_steps, 2);
    let before = budget.work();
    let verdict = effort::optional(&budget, steps, Halt::limit, || method(&mut oracle, &mut solver));
    let slow_to_prove = budget.work() - before >= steps.min(effort::HASTY_QUERY);
    let suspects = oracle.suspects;
    let unproved = match verdict {
        Ok(Some(Verdict::Proved(proof))) => return Ok(Standing::Proved(proof)),
        Ok(Some(Verdict::Refuted(found))) => {
            return Ok(Standing::Refuted(Refutation::by_prover(analyst.game().contract(), found)));
        }
        Ok(Some(Verdict::Unknown(reason))) => why_unproved(&reason, &source),
        Ok(None) => "there is no proof: it took too long, and `grundy prove` tries for longer".to_owned(),
        // The fault may be on an input that the prover made up. If not, the check meets it too.
        Err(Halt::Fault(fault)) => why_unproved(&fault, &source),
        Err(Halt::Limit(limit)) => return Err(limit.into()),
    };
    let check = trial::run(analyst, how.like, effort::share(&budget, check_steps, 8))?;
    if let Some(wrong) = &check.counterexample {
        return Ok(Standing::Refuted(Refutation::by(analyst.game().contract(), wrong)));
    }
    if check.inputs == 0 {
        return Ok(Standing::Untested(unproved));
    }
    Ok(Standing::Checked(Checked {
        scope: trial::scope(&check),
        covers_limits: false,
        unproved,
        slow_to_prove,
        suspects,
    }))
}

fn solver(budget: &Budget, hasty: bool) -> Solver {
    let solver = Solver::new(budget.clone());
    if hasty { solver.hasty() } else { solver }
}

/// Why a rule that nothing tested is not used.
pub fn why_untested(unproved: &str) -> String {
    format!("`first_wins` is checked on no input, since none that search can solve was found, and {unproved}")
}

/// The prover's reason in one line. A place past the end of `file` is in a rule that was appended.
pub fn why_unproved(reason: &Diagnostic, file: &Source) -> String {
    let mut words = format!("there is no proof: {}", reason.message);
    if let Some(span) = reason.span
        && span.range().start < file.text.len()
    {
        words += &format!(" (line {})", file.line(span));
    }
    for remark in reason.notes.iter().chain(&reason.help) {
        words += &format!("; {remark}");
    }
    words
}
