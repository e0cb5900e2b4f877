//! What one turn of a loop hands to the next: totals, which become folds, and counters, which get closed forms.

use super::symbol::Place;
use super::term::{Binder, Builtin, Each, Fold, Term, Var};
use crate::syntax::{Local, Operator};

/// Something that a loop may change.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Local(Local),
    /// The item at a place of the list in a cell.
    Item(usize, Place),
}

/// A number or a flag that was set before a loop, and that the loop assigns to.
#[derive(Clone)]
pub(super) struct Carried {
    pub slot: Slot,
    pub initial: Term,
    /// Stands for its value as a turn begins. Nothing binds it, so a result that needs it is declined.
    pub var: Var,
    /// Its value as a turn begins, where that is known, and what a turn adds to it, if that is all it does.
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

    /// Its value after these turns, each of which leaves it as `after`, and the fold that changes it, if any does.
    pub fn total(&self, turns: &Each<()>, counted: bool, after: &Term) -> Option<(Term, Option<Fold>)> {
        let after = match &self.solved {
            Some((_, Some(Term::Int(0)))) => return Some((self.initial.clone(), None)),
            Some((_, step)) => Term::Var(self.var) + step.clone()?,
            None if *after == self.at_start() => return Some((self.initial.clone(), None)),
            None => after.clone(),
        };
        accumulate(turns, counted, &self.initial, self.var, &after).map(|(total, fold)| (total, Some(fold)))
    }
}

/// One turn's effect on what a loop carries.
pub(super) struct Steps {
    /// The value that each has at the end, if it is a term.
    pub after: Vec<Option<Term>>,
    /// Variables from this one on were made for the loop. The others are the same on each turn, but its own.
    pub made: Var,
}

impl Steps {
    fn depends_only_on(&self, term: &Term, var: Var) -> bool {
        term.free().iter().all(|&other| other == var || other < self.made)
    }

    /// Picks the counter of a `while` loop that stops when `stop` holds, and gives a loop over all its values.
    pub fn counter(&self, carried: &mut [Carried], stop: &Term) -> Option<Binder> {
        let own = carried.iter_mut().zip(&self.after).filter_map(|(counter, next)| {
            let next = next.as_ref().filter(|next| !next.is_bool() && !counter.initial.is_bool())?;
            let moves = *next != Term::Var(counter.var) && self.depends_only_on(next, counter.var);
            (moves && next.mentions(counter.var)).then_some((counter, next))
        });
        let (counter, next) = own.min_by_key(|(counter, next)| {
            (!stop.mentions(counter.var), stride(counter.var, next).map_or(u64::MAX, i64::unsigned_abs))
        })?;
        let (var, first) = (counter.var, counter.initial.clone());
        counter.solved = Some((Term::Var(var), None));
        Some(Binder::While { var, first, next: next.clone(), test: Term::Bool(true) })
    }

    /// Gives closed forms to all that it can, in a loop that takes each turn of `binder` in order.
    pub fn solve(&self, carried: &mut [Carried], binder: Option<&Binder>) {
        let course = binder.and_then(course);
        // A closed form may rest on another's.
        for _ in 0..2 {
            for at in 0..carried.len() {
                let (this, Some(after)) = (&carried[at], &self.after[at]) else { continue };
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
                    course.as_ref().and_then(|course| self.closed_form(this, &after, course))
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
        let growth = added.slope(var).filter(|_| self.depends_only_on(&added, var))?.checked_mul(step)?;
        let gone = if step > 0 { Term::Var(var) - first.clone() } else { first.clone() - Term::Var(var) };
        let turns = gone / step.checked_abs()?;
        let curve = if growth == 0 { 0.into() } else { turns.clone() * (turns.clone() - 1) / 2 * growth };
        Some((carried.initial.clone() + at(&added, first.clone()) * turns + curve, Some(added)))
    }
}

/// The constant, other than 0, that `next` adds to `var`.
pub(super) fn stride(var: Var, next: &Term) -> Option<i64> {
    let step = next.replace(&Term::Var(var), &0.into()).as_int();
    step.filter(|&step| step != 0 && next.slope(var) == Some(1))
}

/// A loop's variable, first value and step, if the step is a constant.
fn course(binder: &Binder) -> Option<(Var, Term, i64)> {
    match binder {
        Binder::Range { var, start, step: Term::Int(step), .. } if *step != 0 => {
            Some((*var, start.clone(), *step))
        }
        Binder::While { var, first, next, .. } => Some((*var, first.clone(), stride(*var, next)?)),
        _ => None,
    }
}

/// The `change` for which `after` is `fold` of `before` and `change`; `unit` is no change.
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

/// The value after a loop of a variable that was `initial`, and that one turn takes from `before` to `after`.
fn accumulate(
    turns: &Each<()>,
    counted: bool,
    initial: &Term,
    before: Var,
    after: &Term,
) -> Option<(Term, Fold)> {
    let total = |fold, after: &Term, unit: Term| {
        let step = change(after, before, fold, &unit).filter(|step| !step.mentions(before))?;
        Some((Term::fold_all(fold, [Each::one(initial.clone()), turns.with(step)]), fold))
    };
    if initial.is_bool() {
        // A flag that can only be cleared is the negation of one that can only be set.
        let cleared = !after.replace(&Term::Flag(before), &!Term::Flag(before));
        return total(Fold::Any, after, Term::Bool(false)).or_else(|| {
            let step = change(&cleared, before, Fold::Any, &Term::Bool(false))?;
            Some((initial.clone() & !Term::fold(Fold::Any, turns.with(step)), Fold::Min))
        });
    }
    let sums = [Fold::Sum, Fold::Xor].into_iter().filter(|_| counted).map(|fold| (fold, 0.into()));
    let extremes = [Fold::Min, Fold::Max].map(|fold| (fold, initial.clone()));
    sums.chain(extremes).find_map(|(fold, unit)| total(fold, after, unit))
}
