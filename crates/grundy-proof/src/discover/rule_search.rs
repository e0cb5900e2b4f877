//! The search for a game's rule: learn small, check larger, try to prove, and learn again from each miss.

use std::time::Duration;

use grundy_core::{Budget, Limit};
use grundy_lang::contract::Field;
use grundy_lang::{Annotation, Diagnostic, Entry};
use grundy_run::effort;
use itertools::Itertools;

use super::nim_sum::NimSum;
use super::scatter::{edges, scatter};
use super::splits::splits;
use super::table::{STEPS_AN_EXAMPLE, Table};
use super::{Discovery, Miss, Wanted, evidence};
use crate::learn::features::Reach;
use crate::learn::learner::{Learner, misses};
use crate::learn::python;
use crate::learn::tree::{Definition, Tree};
use crate::oracle::{Halt, Oracle, briefly};
use crate::prove::{Checked, Fit, Solver, Standing, prove, weight_of};

/// The table's size at each stage: for learning, before the proof, and after a failed proof.
const INPUTS: [usize; 3] = [3000, 20_000, 100_000];
/// The same for a lone integer, or for one part's nimber, where each input costs more.
const HEAPS: [usize; 3] = [500, 4000, 16_000];
const ATTEMPTS: usize = 8;

/// Finds a rule for the game's inputs, checks it, and tries to prove it. The file's own rule is ignored.
///
/// It answers before the oracle's time runs out, with the best that it has by then.
pub fn discover(oracle: &mut dyn Oracle, solver: &mut Solver, wanted: Wanted) -> Result<Discovery, Halt> {
    let budget = oracle.budget().clone();
    let fields = oracle.contract().inputs.clone();
    let mut search = RuleSearch {
        oracle,
        solver,
        wanted,
        budget: &budget,
        fields: &fields,
        share: budget.affordable().unwrap_or(effort::DISCOVERY) / 12,
        table: Table::default(),
        stages: 0,
        learner: Learner::new(&fields, Reach::Any, &budget),
        nim_sum: None,
        best: None,
    };
    // A quarter of any time limit or effort is kept back, for the answer.
    let time = budget.time_left().map_or(Duration::MAX, |time| time / 4 * 3);
    let steps = budget.effort_left().map_or(u64::MAX, |steps| steps / 4 * 3);
    let limit = match budget.within(time, || budget.with_effort(steps, || search.run())) {
        Ok(Some(())) => None,
        Ok(None) => Some(Limit::Time),
        Err(Halt::Limit(limit @ (Limit::Time | Limit::Memory))) => Some(limit),
        Err(halt) => return Err(halt),
    };
    search.result(limit)
}

struct RuleSearch<'a> {
    oracle: &'a mut dyn Oracle,
    solver: &'a mut Solver,
    wanted: Wanted,
    budget: &'a Budget,
    fields: &'a [Field],
    /// The work that one stage may take.
    share: u64,
    table: Table,
    /// How many times the table has grown.
    stages: usize,
    learner: Learner<'a>,
    nim_sum: Option<NimSum>,
    /// The last rule that earned a standing. A later example may yet contradict it.
    best: Option<(Tree, String, Standing)>,
}

/// A tree as Python, and the game with that appended.
struct Candidate {
    source: String,
    game: Box<dyn Oracle>,
    /// How many examples the source has been run on.
    checked: usize,
}

impl RuleSearch<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        self.grow_to(1)?;
        self.learner.edges = edges(self.oracle, &self.table.examples)?;
        let splits = splits(self.fields, &self.table.examples);
        self.nim_sum = NimSum::find(self.oracle, splits, &self.table.examples, self.share)?;
        let mut last = None;
        for _ in 0..ATTEMPTS {
            if self.table.drawn.is_some() {
                break;
            }
            self.grow_nimbers(last.as_ref())?;
            last = self.learn(Reach::Any)?;
            match &last {
                Some(tree) if self.survives(tree)? => break,
                Some(_) => {}
                None if self.look_at_starts()? => {}
                // More examples make a tree no easier to find, but they may show a period.
                None if self.stages < INPUTS.len() && (self.is_one_heap() || self.nim_sum.is_some()) => {
                    self.grow_to(self.stages + 1)?;
                }
                None => break,
            }
        }
        Ok(())
    }

    /// Adds features of the position that `start` returns. Returns whether there are any.
    fn look_at_starts(&mut self) -> Result<bool, Halt> {
        let module = self.oracle.module().clone();
        let contract = self.oracle.contract().clone();
        if !contract.has(Entry::Start) || self.nim_sum.is_some() {
            return Ok(false);
        }
        let Some(starts) = self.table.track_starts(self.oracle)? else { return Ok(false) };
        let split = starts.split(&module, &contract).into_iter().collect();
        self.nim_sum = NimSum::find(self.oracle, split, &self.table.examples, self.share)?;
        self.learner.derived = starts.numbers(&module, &contract);
        Ok(self.nim_sum.is_some() || !self.learner.derived.is_empty())
    }

    fn is_one_heap(&self) -> bool {
        matches!(self.fields, [Field { annotation: Annotation::Int, .. }])
    }

    fn grow_to(&mut self, stages: usize) -> Result<(), Halt> {
        let wanted = if self.is_one_heap() { HEAPS } else { INPUTS };
        while self.stages < stages {
            // The second stage gets the least work, since a proof is likely to make it unnecessary.
            let steps = [self.share / 2, self.share / 4, self.share][self.stages];
            self.table.grow(self.oracle, wanted[self.stages], steps)?;
            self.stages += 1;
        }
        Ok(())
    }

    fn grow_nimbers(&mut self, last: Option<&Tree>) -> Result<(), Halt> {
        let Some(nim_sum) = &mut self.nim_sum else { return Ok(()) };
        let missed = last.map(|tree| misses(tree, &self.table.examples)).unwrap_or_default();
        let doubted = missed.iter().take(20).map(|&place| &self.table.examples[place]).collect_vec();
        nim_sum.grow(self.oracle, &doubted, HEAPS[self.stages - 1], self.share)
    }

    fn learn(&mut self, reach: Reach) -> Result<Option<Tree>, Halt> {
        let feature = match &self.nim_sum {
            Some(nim_sum) if reach >= Reach::Provable => Some(nim_sum.feature(self.oracle, reach)?),
            _ => None,
        };
        self.learner.reach = reach;
        self.learner.extra = feature.into_iter().flatten().collect();
        Ok(self.learner.outcomes(&self.table.examples)?)
    }

    fn stands(&self, tree: &Tree) -> bool {
        self.table.drawn.is_none() && misses(tree, &self.table.examples).is_empty()
    }

    /// Checks a rule against more inputs and the prover. If it fails, the failing input is added to the
    /// table.
    fn survives(&mut self, tree: &Tree) -> Result<bool, Halt> {
        let seen = self.table.examples.len();
        self.grow_to(2)?;
        if !self.stands(tree) {
            return Ok(false);
        }
        let mut candidate = self.candidate(tree)?;
        self.keep(tree, &mut candidate, seen, &Diagnostic::new("the time ran out before a proof"))?;
        let unproved = match self.try_proof(tree, &mut candidate)? {
            Attempt::Proved => return Ok(true),
            Attempt::Refuted => return Ok(false),
            Attempt::Unknown(reason) => reason,
        };
        self.keep(tree, &mut candidate, seen, &unproved)?;
        if self.proves_another(&candidate.source)? || (self.wanted == Wanted::Proved && self.stands(tree)) {
            return Ok(true);
        }
        self.grow_to(3)?;
        if self.stands(tree) {
            scatter(self.oracle, &mut self.table, tree, self.share)?;
        }
        if !self.stands(tree) {
            return Ok(false);
        }
        self.keep(tree, &mut candidate, seen, &unproved)?;
        Ok(true)
    }

    /// Tries to learn and prove a rule with simpler features. A proved rule is preferred even if it is
    /// longer.
    fn proves_another(&mut self, unproved: &str) -> Result<bool, Halt> {
        let mut tried = vec![unproved.to_owned()];
        for reach in [Reach::Provable, Reach::Totals] {
            for _ in 0..3 {
                let Some(tree) = self.learn(reach)? else { return Ok(false) };
                if tried.contains(&self.source(&tree)) {
                    break;
                }
                let mut candidate = self.candidate(&tree)?;
                match self.try_proof(&tree, &mut candidate)? {
                    Attempt::Proved => return Ok(true),
                    Attempt::Refuted => tried.push(candidate.source),
                    Attempt::Unknown(_) => {
                        tried.push(candidate.source);
                        break;
                    }
                }
            }
        }
        Ok(false)
    }

    fn source(&self, tree: &Tree) -> String {
        python::source(&Definition::new("first_wins", self.fields, tree.clone()), self.oracle.module())
    }

    fn candidate(&mut self, tree: &Tree) -> Result<Candidate, Halt> {
        let source = self.source(tree);
        let mut game = self.oracle.with_rule(&source)?;
        for edge in &self.learner.edges {
            game.first_wins(edge).map_err(|halt| blame(halt, &source))?;
        }
        Ok(Candidate { source, game, checked: 0 })
    }

    /// Runs the Python itself on the examples that it has not seen.
    fn check(&self, candidate: &mut Candidate) -> Result<(), Halt> {
        for example in &self.table.examples[candidate.checked..] {
            self.budget.spend(STEPS_AN_EXAMPLE)?;
            let answer =
                candidate.game.first_wins(&example.inputs).map_err(|halt| blame(halt, &candidate.source))?;
            if i64::from(answer) != example.answer {
                let wrong = Diagnostic::new(format!("it is wrong on {}", example.inputs.iter().join(", ")));
                return Err(blame(wrong.into(), &candidate.source));
            }
            candidate.checked += 1;
        }
        Ok(())
    }

    /// Makes this the best rule so far, if it is more than a way to restate the `seen` examples.
    fn keep(
        &mut self,
        tree: &Tree,
        candidate: &mut Candidate,
        seen: usize,
        unproved: &Diagnostic,
    ) -> Result<(), Halt> {
        self.check(candidate)?;
        let examples = &self.table.examples;
        if evidence::supports(tree, examples, seen) {
            let predicted = |answer: i64| examples[seen..].iter().any(|example| example.answer == answer);
            let largest =
                examples.iter().map(|example| &example.inputs).max_by_key(|inputs| weight_of(inputs));
            let fit = Fit {
                predicted_win: predicted(1),
                predicted_loss: predicted(0),
                largest: largest.cloned().unwrap_or_default(),
            };
            let standing = Standing::Checked(Checked {
                scope: self.table.scope(),
                fit: Some(fit),
                unproved: unproved.clone(),
            });
            self.best = Some((tree.clone(), candidate.source.clone(), standing));
        }
        Ok(())
    }

    fn try_proof(&mut self, tree: &Tree, candidate: &mut Candidate) -> Result<Attempt, Halt> {
        self.check(candidate)?;
        let standing = briefly(&mut *candidate.game, 6 * self.share, |game| prove(game, self.solver))?;
        Ok(match standing {
            Some(Standing::Proved(proof)) => {
                self.best = Some((tree.clone(), candidate.source.clone(), Standing::Proved(proof)));
                Attempt::Proved
            }
            Some(Standing::Refuted(counterexample)) => {
                // Drop the refuted rule now, since the counterexample may be too large to enter the table.
                self.best.take_if(|(_, source, _)| *source == candidate.source);
                self.table.add(self.oracle, counterexample.inputs, counterexample.outcome)?;
                Attempt::Refuted
            }
            Some(Standing::Unknown(mut reason) | Standing::Checked(Checked { unproved: mut reason, .. })) => {
                // The user's file does not have the lines of the appended rule.
                let end = self.oracle.module().source.text.len();
                reason.span.take_if(|span| span.range().start >= end);
                Attempt::Unknown(reason)
            }
            None => Attempt::Unknown(Diagnostic::new("the proof took too long")),
        })
    }

    fn result(mut self, limit: Option<Limit>) -> Result<Discovery, Halt> {
        if let Some((tree, source, standing)) = self.best.take()
            && self.stands(&tree)
        {
            return Ok(Discovery::Rule { source, standing });
        }
        if let Some(inputs) = self.table.drawn.take() {
            return Ok(Discovery::Drawn(inputs));
        }
        let examples = &self.table.examples;
        let nearest = if self.wanted == Wanted::Any && !examples.is_empty() {
            self.budget.with_effort(self.share, || self.learner.nearest(examples)).ok().flatten()
        } else {
            None
        };
        let nearest = nearest.map(|tree| {
            let exception = |place: usize| (examples[place].inputs.clone(), examples[place].answer == 1);
            Miss {
                source: self.source(&tree),
                exceptions: misses(&tree, examples).into_iter().map(exception).collect(),
            }
        });
        // A tree with no exceptions has merely memorised a table that is too small.
        let nearest = nearest.filter(|miss| !miss.exceptions.is_empty());
        Ok(Discovery::Nothing { scope: self.table.scope(), nearest, limit })
    }
}

enum Attempt {
    Proved,
    Refuted,
    Unknown(Diagnostic),
}

/// Reports a fault in a generated rule as grundy's own, with no location in the user's file.
fn blame(halt: Halt, source: &str) -> Halt {
    match halt {
        Halt::Fault(fault) => {
            let message = format!("the rule that grundy found does not run as it should: {}", fault.message);
            Diagnostic::new(message).note(format!("the rule was\n{source}")).into()
        }
        limit => limit,
    }
}
