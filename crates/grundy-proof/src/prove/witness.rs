//! Shows that a suitable move always exists, by finding plans of which one always gives it.
//!
//! Plans are fitted to samples, and the solver either confirms them or adds a sample that they miss. So the
//! queries have no quantifiers, and the proof says which move to make.

use std::ops::Range;

use grundy_core::{Budget, Limit};
use grundy_lang::Value;
use grundy_lang::forms::{Scope, Term, Var};
use itertools::Itertools;

use super::Tuple;
use super::choices::choices;
use super::game::Game;
use super::plan::{Choice, Plan};
use super::problem::{Env, Problem};
use super::prover::{Claim, Prover, Step};

/// How many samples the solver may add, and how many plans there may be besides one for each form.
const MOST_ROUNDS: usize = 30;
const MOST_PLANS: usize = 40;

/// How many samples all choices are tried on, and how many choices are then tried on all samples.
const FIRST_TRIAL: usize = 20;
const FINALISTS: usize = 12;
/// The work that trying a plan counts for.
const STEPS_A_PLAN: u64 = 300;

/// How many choices in an outer loop are followed up.
const BEAM: usize = 3;

/// What a move must achieve.
#[derive(Clone)]
pub(super) enum Target {
    /// A term that holds of the one position that it leaves.
    Position(Term),
    /// For each form of the game, a term that holds of its variables.
    Move(Vec<Term>),
}

/// Wherever `premise` holds, one of `forms` has a move that reaches the target.
#[derive(Clone)]
pub(super) struct Aim<'a> {
    pub game: &'a Game,
    /// The position, and perhaps [`Game::target`].
    pub vars: Vec<Var>,
    pub premise: Term,
    /// Whether positions that have no move at all are exempt.
    pub unless_stuck: bool,
    pub forms: Range<usize>,
    pub target: Target,
    /// Terms from which the choices may be built.
    pub hints: Vec<Term>,
}

impl Aim<'_> {
    pub fn scope(&self, sample: &[Value]) -> Scope {
        Scope::new(&self.vars, sample)
    }

    pub fn applies(&self, sample: &[Value]) -> bool {
        let stuck = || self.game.options(sample, self.forms.clone()).is_none_or(|options| options.is_empty());
        self.scope(sample).holds(&self.premise) == Some(true) && !(self.unless_stuck && stuck())
    }

    /// Whether the move whose variables are in `scope` reaches the target.
    fn reaches(&self, form: usize, scope: &mut Scope) -> Option<bool> {
        let game = self.game;
        match &self.target {
            Target::Position(term) => {
                game.scope(scope.parts(&game.forms[form], &game.vars, &game.position)?.first()?).holds(term)
            }
            Target::Move(terms) => scope.holds(&terms[form]),
        }
    }

    /// Whether, however the plan's choices are followed, the remaining loops can reach the target.
    pub fn works(&self, plan: &Plan, sample: &[Value]) -> bool {
        let each = &self.game.forms[plan.form].each;
        let finishes = |mut scope: Scope| {
            let mut found = false;
            let _ = scope.nest(&each.binders[plan.choices.len()..], &mut |scope| {
                found = scope.holds(&each.guard)? && self.reaches(plan.form, scope)?;
                (!found).then_some(())
            });
            found
        };
        self.follow(plan, sample).is_some_and(|ways| ways.into_iter().all(finishes))
    }

    pub fn follow(&self, plan: &Plan, sample: &[Value]) -> Option<Vec<Scope>> {
        let mut ways = vec![self.scope(sample)];
        for (binder, choice) in self.game.forms[plan.form].each.binders.iter().zip(&plan.choices) {
            ways = ways
                .iter()
                .map(|scope| choice.follow(self.game, binder, scope))
                .collect::<Option<Vec<_>>>()?
                .concat();
        }
        Some(ways)
    }

    /// Whether the premise holds and none of these plans reaches the target.
    pub fn missed(&self, problem: &mut Problem<'_>, plans: &[Plan]) -> Term {
        let (mut missed, env) = problem.given(&self.vars, &self.premise);
        if self.unless_stuck {
            missed = missed
                & Term::any(
                    self.game.forms[self.forms.clone()].iter().map(|form| problem.choose(&form.each, &env).0),
                );
        }
        missed & Term::all(plans.iter().map(|plan| !self.lower(problem, plan, &env)))
    }

    fn lower(&self, problem: &mut Problem<'_>, plan: &Plan, env: &Env) -> Term {
        let (possible, env) = plan.lower(problem, env);
        match (&self.target, self.game.forms[plan.form].single()) {
            _ if possible == Term::Bool(false) => possible,
            (Target::Move(terms), _) => possible & problem.lower(&terms[plan.form], &env),
            (Target::Position(term), Some(arguments)) => {
                let after = problem.enter(arguments, &env);
                possible & problem.lower(term, &after)
            }
            (Target::Position(_), None) => Term::Bool(false),
        }
    }

    /// Drops each plan whose samples the others serve, the oldest first. Every plan makes the query harder.
    fn prune(&self, plans: &mut Vec<Plan>, samples: &[Tuple]) {
        let served = |plan: &Plan| samples.iter().positions(|sample| self.works(plan, sample)).collect_vec();
        let served = plans.iter().map(served).collect_vec();
        let mut servers = served.iter().flatten().copied().counts();
        let mut served = served.iter();
        plans.retain(|_| {
            let own = served.next().map_or(&[][..], Vec::as_slice);
            let needed = own.iter().any(|sample| servers[sample] == 1);
            if !needed {
                for sample in own {
                    *servers.entry(*sample).or_default() -= 1;
                }
            }
            needed
        });
    }

    /// The plan, other than those `tried`, that works for the first sample and for most of the others.
    pub fn best(&self, samples: &[&Tuple], tried: &[Plan], budget: &Budget) -> Result<Option<Plan>, Limit> {
        let trial = samples.iter().copied().step_by(samples.len().div_ceil(FIRST_TRIAL).max(1)).collect_vec();
        let rank = |plans: Vec<Plan>, samples: &[&Tuple], kept: usize| {
            let misses = |plan: &Plan| samples.iter().filter(|sample| !self.works(plan, sample)).count();
            plans.into_iter().sorted_by_cached_key(misses).take(kept).collect_vec()
        };
        let hints = self.hints.iter().collect_vec();
        let mut best = Vec::new();
        for form in self.forms.clone() {
            let mut beam = vec![Plan { form, choices: Vec::new() }];
            beam.retain(|plan| self.works(plan, samples[0]));
            for depth in 0..self.game.forms[form].each.binders.len() {
                if beam.is_empty() {
                    break;
                }
                let choices = choices(self.game, &self.vars, &hints, &self.game.forms[form], depth);
                budget.spend((beam.len() * choices.len()) as u64 * STEPS_A_PLAN)?;
                let longer = |(plan, choice): (&Plan, &Choice)| Plan {
                    form,
                    choices: [&plan.choices[..], std::slice::from_ref(choice)].concat(),
                };
                let plans = beam.iter().cartesian_product(&choices).map(longer);
                let plans =
                    plans.filter(|plan| self.works(plan, samples[0]) && !tried.contains(plan)).collect();
                beam = rank(rank(plans, &trial, FINALISTS), samples, BEAM);
            }
            best.extend(beam.into_iter().find(|plan| !tried.contains(plan)));
        }
        Ok(rank(best, samples, 1).pop())
    }
}

impl Prover<'_> {
    /// Proves an aim, and gives the plans that do it.
    pub(super) fn witness(
        &mut self,
        claim: &Claim,
        aim: &Aim<'_>,
        samples: impl IntoIterator<Item = Tuple>,
    ) -> Step<Vec<Plan>> {
        let mut samples = samples.into_iter().filter(|sample| aim.applies(sample)).collect_vec();
        let mut plans = Vec::<Plan>::new();
        let budget = self.oracle.budget().clone();
        let stuck = |note: &str, sample: &Tuple| {
            let position = sample[..aim.game.position.len()].to_vec();
            claim.stuck(format!("{note} at {}", position.iter().format(", ")), Some(position))
        };
        // A sample that the solver offered as a counterexample, although a plan works for it.
        let mut doubted: Option<Tuple> = None;
        let mut doubts: usize = 0;
        for _ in 0..MOST_ROUNDS {
            let missed = samples.iter().filter(|sample| !plans.iter().any(|plan| aim.works(plan, sample)));
            let mut open = doubted.iter().chain(missed).collect_vec();
            while let Some(first) = open.first() {
                let plan = match aim.best(&open, &plans, &budget)? {
                    Some(plan) if plans.len() < MOST_PLANS + aim.forms.len() => plan,
                    _ => return Err(stuck("no formula was found for such a move", first)),
                };
                open.retain(|sample| !aim.works(&plan, sample));
                plans.push(plan);
            }
            // After a spurious counterexample, keep every plan: the solver may need one that the samples do
            // not.
            if doubts == 0 {
                aim.prune(&mut plans, &samples);
            }
            let Some(model) = self.refute(aim.game, claim, |problem| aim.missed(problem, &plans))? else {
                return Ok(plans);
            };
            let Some(sample) = model.shown else {
                return Err(claim.stuck("z3 suggests values that are too large to try", None));
            };
            let spurious = plans.iter().any(|plan| aim.works(plan, &sample));
            doubts += usize::from(spurious);
            if !aim.applies(&sample) || doubts > MOST_ROUNDS / 5 {
                return Err(stuck("the queries say too little to settle the matter", &sample));
            }
            doubted = spurious.then(|| sample.clone());
            samples.push(sample);
        }
        Err(claim.stuck("no short list of formulas was found for such a move", None))
    }
}
