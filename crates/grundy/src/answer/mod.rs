//! How inputs get their answer: by search or a theorem where that is cheap, and otherwise by a rule.
//!
//! The file's rule is used only once it has agreed with search on small inputs, and never again after it
//! has been caught out. So search goes first: a rule may be wrong just past the sizes that were tested.
//! A proved rule of the catalogue needs no such trial.

mod by_rule;
mod describe;
mod last_resort;
mod moves;
mod purse;
mod samples;
mod solution;
mod trial;

use std::time::{Duration, Instant};

pub use by_rule::ending;
pub use describe::describe_move;
use grundy_core::{Game, Goal, Outcome, Player};
use grundy_lang::Value;
use grundy_run::Error;
use grundy_run::analyst::{Analyst, Counterexample};
pub use moves::Moves;
pub use solution::{Solution, Wishes};
pub use trial::refutation;

use self::last_resort::Resort;
use self::purse::Purse;

/// How many searched inputs are kept, to try the rule on if it is ever needed.
const KEPT: usize = 64;

/// What the answers are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A few inputs, on each of which a fraction of a second may go to being surer.
    Solve,
    /// Many inputs, at a flat cost each.
    Judge,
    /// No rule is used.
    Search,
}

/// How an answer is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Search,
    Theorem,
    ProvedRule,
    CheckedRule,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Theorem => "theorem",
            Self::ProvedRule => "proved rule",
            Self::CheckedRule => "checked rule",
        }
    }

    pub fn is_rule(self) -> bool {
        matches!(self, Self::ProvedRule | Self::CheckedRule)
    }

    /// The basis of the analyst's last answer.
    pub fn of(analyst: &Analyst) -> Self {
        if analyst.path().theorem { Self::Theorem } else { Self::Search }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// For the first player.
    pub outcome: Outcome,
    /// The first player's lead, in a scoring game that was searched.
    pub score: Option<i128>,
    pub basis: Basis,
}

/// How the file's rule stands.
enum Standing {
    /// With inputs that have been searched meanwhile.
    Untried(Vec<(Vec<Value>, Outcome)>),
    /// With what stands behind it, in words.
    Trusted { basis: Basis, grounds: String },
    /// There is none, or it is not to be used.
    Unused,
}

pub struct Answerer {
    analyst: Analyst,
    purpose: Purpose,
    standing: Standing,
    resort: Resort,
    /// For searches that a rule would make needless, and for looking for winning moves.
    searches: Purse,
    moves: Purse,
    /// When the current question began, and the work done before it.
    began: (Instant, u64),
}

impl Answerer {
    pub fn new(mut analyst: Analyst, purpose: Purpose) -> Self {
        let ruled = analyst.game().has_rule() && purpose != Purpose::Search;
        let searches = Purse::new(if purpose == Purpose::Judge { 50_000 } else { 4_000_000 });
        let standing = match (ruled, is_proved(&analyst.game().module().source.text)) {
            (false, _) => Standing::Unused,
            (true, false) => Standing::Untried(Vec::new()),
            (true, true) => {
                let grounds = "the catalogue's, which is proved for every legal input".to_owned();
                Standing::Trusted { basis: Basis::ProvedRule, grounds }
            }
        };
        Self {
            analyst,
            purpose,
            standing,
            resort: if purpose == Purpose::Search { Resort::None } else { Resort::Untried(Duration::ZERO) },
            searches,
            moves: Purse::new(8_000_000),
            began: (Instant::now(), 0),
        }
    }

    pub fn analyst(&mut self) -> &mut Analyst {
        &mut self.analyst
    }

    /// Makes every answer in a scoring game carry its score, which no rule gives.
    pub fn need_scores(&mut self) {
        if self.analyst.game().rules().goal == Goal::Scoring {
            (self.standing, self.resort) = (Standing::Unused, Resort::None);
        }
    }

    /// Lets a proved rule answer at once, for a caller that does not say how an answer is known.
    pub fn skip_needless_search(&mut self) {
        if matches!(self.standing, Standing::Trusted { basis: Basis::ProvedRule, .. }) {
            self.searches.lose(u64::MAX);
        }
    }

    /// Whether the file has a rule that may yet give answers.
    pub fn has_rule(&self) -> bool {
        !matches!(self.standing, Standing::Unused)
    }

    /// What stands behind an answer, in words.
    pub fn grounds(&self, basis: Basis) -> String {
        match &self.standing {
            Standing::Trusted { grounds, .. } if basis.is_rule() => grounds.clone(),
            _ => self.analyst.path().name.to_owned(),
        }
    }

    /// Starts a question whose winning moves will be wanted, and gives it its share of effort.
    pub fn begin(&mut self) {
        self.began = (Instant::now(), self.analyst.meter().work());
        self.searches.refill();
        self.moves.refill();
    }

    /// Who wins from these inputs, which must be legal.
    pub fn answer(&mut self, inputs: &[Value]) -> Result<Answer, Error> {
        if self.has_rule() {
            if let Some(answer) = self.searches.attempt(&mut self.analyst, inputs, |it| search(it, inputs))? {
                self.compare(inputs, answer.outcome)?;
                return Ok(answer);
            }
            if self.purpose == Purpose::Judge {
                // A contest's other cases are likely to be as large.
                self.searches.lose(u64::MAX);
            }
            if let Some(answer) = self.claim(inputs)? {
                return Ok(answer);
            }
        }
        self.search_or_discover(inputs)
    }

    /// Holds the rule to an answer that search gave.
    fn compare(&mut self, inputs: &[Value], outcome: Outcome) -> Result<(), Error> {
        match &mut self.standing {
            Standing::Untried(kept) if kept.len() < KEPT => kept.push((inputs.to_vec(), outcome)),
            Standing::Trusted { .. } => match self.analyst.first_wins(inputs) {
                Ok(claim) => {
                    if let Some(wrong) = Counterexample::of(inputs, outcome, claim) {
                        let reason = refutation(self.analyst.game().contract(), &wrong);
                        self.reject(&reason);
                    }
                }
                Err(Error::Fault(fault)) => self.reject(&format!("it failed: {fault}")),
                Err(limit) => return Err(limit),
            },
            _ => {}
        }
        Ok(())
    }

    /// What the rule says, if it can be believed.
    fn claim(&mut self, inputs: &[Value]) -> Result<Option<Answer>, Error> {
        if let Standing::Untried(kept) = &self.standing {
            let moves = if self.purpose == Purpose::Judge { 40_000 } else { 400_000 };
            match trial::run(&mut self.analyst, inputs, kept, moves)? {
                Ok(agreed) => {
                    let agreed = crate::text::counted(agreed, "small input");
                    let grounds = format!("the file's, which agrees with search on {agreed}");
                    self.standing = Standing::Trusted { basis: Basis::CheckedRule, grounds };
                }
                Err(reason) => self.reject(&reason),
            }
        }
        let Standing::Trusted { basis, .. } = self.standing else { return Ok(None) };
        let claim = self.analyst.first_wins(inputs)?;
        if (self.purpose, basis) == (Purpose::Solve, Basis::CheckedRule)
            && self.contradicts_itself(inputs, claim)?
        {
            let says = if claim { "a win, yet no move wins by it" } else { "a loss, yet a move wins by it" };
            self.reject(&format!("it calls this input {says}"));
            return Ok(None);
        }
        Ok(Some(Answer { outcome: if claim { Outcome::Win } else { Outcome::Loss }, score: None, basis }))
    }

    fn reject(&mut self, reason: &str) {
        let used =
            matches!(std::mem::replace(&mut self.standing, Standing::Unused), Standing::Trusted { .. });
        let when = if used { "is used no further" } else { "is not used" };
        (self.analyst.game().options().note)(&format!("`first_wins` {when}: {reason}"));
    }
}

/// Whether this is, letter for letter, a file of the catalogue whose rule the tests prove.
fn is_proved(text: &str) -> bool {
    crate::game::catalogue::games().any(|game| game.text == text && game.is_proved())
}

fn search(analyst: &mut Analyst, inputs: &[Value]) -> Result<Answer, Error> {
    let parts = analyst.game().start(inputs)?;
    let (outcome, score) = if analyst.game().rules().goal == Goal::Scoring {
        let lead = analyst.score_of(&parts, Player::Left)?;
        (Outcome::of_lead(lead), Some(lead))
    } else {
        (analyst.outcome_of(&parts, Player::Left)?, None)
    };
    Ok(Answer { outcome, score, basis: Basis::of(analyst) })
}
