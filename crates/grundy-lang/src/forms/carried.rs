//! What one iteration of a loop hands to the next: totals, which become folds, and counters, which get closed
//! forms.

use super::symbol::Place;
use super::term::{Binder, Builtin, Each, Fold, Term, Var};
use crate::syntax::{Local, Operator};

/// Something that a loop may change.
#[derive(Clone, Copy)]
pub(super) enum CarriedLocation {
    Local(Local),
    /// The item at a place of the list in a cell.
    Item(usize, Place),
}

/// A number or a flag that was set before a loop, and that the loop assigns to.
#[derive(Clone)]
pub(super) struct Carried {
    pub slot: CarriedLocation,
    pub initial: Term,
    /// Stands for its value as an iteration begins. Nothing binds it, so a result that needs it is declined.
    pub var: Var,
    /// Its closed form at the start of an iteration, if one is known, and the amount that each iteration
    /// adds, if it only adds.
    pub solved: Option<(Term, Option<Term>)>,
}

impl Carried {
    pub fn at_start(&self) -> Term {
        match &self.solved {
            Some((value, _)) => value.clone(),
            None if self.initial.is_bool() => Term::Flag(self.var),
            None => Term::Var(self.var),
        }
    }

    /// Its value after all these iterations, with the fold that computes it, or no fold if it is unchanged.
    /// `after` is its value at the end of one iteration.
    pub fn total(&self, iterations: &Each<()>, counted: bool, after: &Term) -> Option<(Term, Option<Fold>)> {
        let after = match &self.solved {
            Some((_, Some(Term::Int(0)))) => return Some((self.initial.clone(), None)),
            Some((_, step)) => Term::Var(self.var) + step.clone()?,
            None if *after == self.at_start() => return Some((self.initial.clone(), None)),
            None => after.clone(),
        };
        accumulate(iterations, counted, &self.initial, self.var, &after)
            .map(|(total, fold)| (total, Some(fold)))
    }
}

/// One iteration's effect on what a loop carries.
pub(super) struct Steps {
    /// The value of each carried variable at the end of an iteration, if it is a term.
    pub after: Vec<Option<Term>>,
    /// The first variable that was made for the loop. Earlier ones, apart from the loop's own binder, have
    /// the same value on every iteration.
    pub made: Var,
}

impl Steps {
    fn depends_only_on(&self, term: &Term, var: Var) -> bool {
        term.free().iter().all(|&other| other == var || other < self.made)
    }

    /// Picks the counter of a `while` loop that stops when `stop` holds, and gives a loop over all its
    /// values.
    pub fn counter(&self, carried: &mut [Carried], stop: &Term) -> Option<Binder> {
        let own = carried.iter_mut().zip(&self.after).filter_map(|(counter, next)| {
            let next = next.as_ref().filter(|next| !next.is_bool() && !counter.initial.is_bool())?;
            let moves = *next != Term::Var(counter.var) && self.depends_only_on(next, counter.var);
            (moves && next.mentions(counter.var)).then_some((counter, next))
        });
        let (counter, next) = own.min_by_key(|(counter, next)| {
            (!stop.mentions(counter.var), stride(counter.var, next).map_or(u64::MAX, i64::unsigned_abs))
        })?;
        let var = counter.var;
        let first = counter.initial.clone();
        counter.solved = Some((Term::Var(var), None));
        Some(Binder::While { var, first, next: next.clone(), test: Term::Bool(true) })
    }

    /// Finds closed forms for the carried variables where it can. The loop must take every value of `binder`,
    /// in order.
    pub fn solve(&self, carried: &mut [Carried], binder: Option<&Binder>) {
        let progression = binder.and_then(progression);
        // A closed form may rest on another's.
        for _ in 0..2 {
            for at in 0..carried.len() {
                let this = &carried[at];
                let Some(after) = &self.after[at] else { continue };
                if this.solved.is_some() || this.initial.is_bool() || after.is_bool() {
                    continue;
                }
                let solved = carried.iter().filter(|other| other.solved.is_some());
                let after = solved.fold(after.clone(), |after, other| {
                    after.replace(&Term::Var(other.var), &other.at_start())
                });
                carried[at].solved = if after == Term::Var(this.var) {
                    Some((this.initial.clone(), Some(0.into())))
                } else {
                    progression.as_ref().and_then(|progression| self.closed_form(this, &after, progression))
                };
            }
        }
    }

    fn closed_form(
        &self,
        carried: &Carried,
        after: &Term,
        &(var, ref first, step): &(Var, Term, i64),
    ) -> Option<(Term, Option<Term>)> {
        let at = |term: &Term, value: Term| term.replace(&Term::Var(var), &value);
        if self.depends_only_on(after, var) {
            let fits = at(after, first.clone() - step) == carried.initial;
            return fits.then(|| (at(after, Term::Var(var) - step), None));
        }
        let added = change(after, carried.var, Fold::Sum, &0.into())?;
        if !self.depends_only_on(&added, var) {
            return None;
        }
        let growth = added.slope(var)?.checked_mul(step)?;
        let gone = if step > 0 { Term::Var(var) - first.clone() } else { first.clone() - Term::Var(var) };
        let iterations = gone / step.checked_abs()?;
        let curve =
            if growth == 0 { 0.into() } else { iterations.clone() * (iterations.clone() - 1) / 2 * growth };
        Some((carried.initial.clone() + at(&added, first.clone()) * iterations + curve, Some(added)))
    }
}

/// The constant, other than 0, that `next` adds to `var`.
pub(super) fn stride(var: Var, next: &Term) -> Option<i64> {
    let step = next.replace(&Term::Var(var), &0.into()).as_int();
    step.filter(|&step| step != 0 && next.slope(var) == Some(1))
}

/// A loop's variable, first value and step, if the step is a constant.
fn progression(binder: &Binder) -> Option<(Var, Term, i64)> {
    match binder {
        Binder::Range { var, start, step: Term::Int(step), .. } if *step != 0 => {
            Some((*var, start.clone(), *step))
        }
        Binder::While { var, first, next, .. } => Some((*var, first.clone(), stride(*var, next)?)),
        _ => None,
    }
}

/// Finds the term that `fold` combines with `before` to give `after`. It is `unit` where `after` is just
/// `before`.
fn change(after: &Term, before: Var, fold: Fold, unit: &Term) -> Option<Term> {
    let inner = |term: &Term| change(term, before, fold, unit);
    let split =
        |terms: &[Term]| match terms.iter().cloned().partition::<Vec<_>, _>(|term| term.mentions(before)) {
            (carried, others) if carried.len() == 1 => Some((inner(&carried[0])?, others)),
            _ => None,
        };
    let pair = |a: &Term, b: &Term| split(&[a.clone(), b.clone()]).map(|(a, mut b)| (a, b.swap_remove(0)));
    match (fold, after) {
        (_, Term::Var(var) | Term::Flag(var)) if *var == before => Some(unit.clone()),
        (_, Term::If(test, then, orelse)) => Some(test.clone().choose(inner(then)?, inner(orelse)?)),
        (Fold::Sum, Term::Binary(Operator::Add, a, b)) => pair(a, b).map(|(a, b)| a + b),
        (Fold::Sum, Term::Binary(Operator::Subtract, a, b)) => Some(inner(a)? - Term::clone(b)),
        (Fold::Xor, Term::Binary(Operator::Xor, a, b)) => pair(a, b).map(|(a, b)| a ^ b),
        (Fold::Min, Term::Call(builtin @ Builtin::Min, terms))
        | (Fold::Max, Term::Call(builtin @ Builtin::Max, terms)) => {
            split(terms).map(|(a, b)| Term::call(*builtin, [vec![a], b].concat()))
        }
        (Fold::Any, Term::Or(terms)) => split(terms).map(|(a, others)| a | Term::any(others)),
        _ => None,
    }
}

/// The value after a loop of a variable that was `initial`, and that one iteration takes from `before` to
/// `after`.
fn accumulate(
    iterations: &Each<()>,
    counted: bool,
    initial: &Term,
    before: Var,
    after: &Term,
) -> Option<(Term, Fold)> {
    let total = |fold, after: &Term, unit: Term| {
        let step = change(after, before, fold, &unit).filter(|step| !step.mentions(before))?;
        Some((Term::fold_all(fold, [Each::one(initial.clone()), iterations.with(step)]), fold))
    };
    if initial.is_bool() {
        // A flag that can only be cleared is the negation of one that can only be set.
        let cleared = !after.replace(&Term::Flag(before), &!Term::Flag(before));
        return total(Fold::Any, after, Term::Bool(false)).or_else(|| {
            let step = change(&cleared, before, Fold::Any, &Term::Bool(false))?;
            Some((initial.clone() & !Term::fold(Fold::Any, iterations.with(step)), Fold::Min))
        });
    }
    let mut candidates = Vec::new();
    if counted {
        candidates.extend([Fold::Sum, Fold::Xor].map(|fold| (fold, Term::Int(0))));
    }
    candidates.extend([Fold::Min, Fold::Max].map(|fold| (fold, initial.clone())));
    candidates.into_iter().find_map(|(fold, unit)| total(fold, after, unit))
}
