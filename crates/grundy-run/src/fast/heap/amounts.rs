//! The amounts that a move may take, when they do not depend on the heap.
//!
//! The forms must show that a move, once possible, stays possible as the heap grows. Then the amounts are
//! listed at the largest heap, and each is tried on the heaps just large enough and just too small for it.

use std::cell::RefCell;

use grundy_core::Budget;
use grundy_lang::forms::{Binder, Builtin, Each, Relation, Scope, Term, Var};
use grundy_lang::syntax::Operator;

use super::HEAP;
use crate::symbolic::linear::impossible;
use crate::symbolic::loops::{reached, rewritten, substituted};

/// The moves of the heaps up to `top`: take any of `takes` that leaves at least `floor`.
pub(super) struct Amounts {
    pub top: i64,
    pub floor: usize,
    pub takes: Vec<usize>,
}

impl Amounts {
    /// The amounts of forms from [`by_amount`]; `None` if they need different floors, or the budget runs out.
    pub fn list(forms: &[Each<Vec<Term>>], top: i64, budget: &Budget) -> Option<Self> {
        let mut floor = None;
        let mut takes = Vec::new();
        for form in forms {
            Probe::new(form).list(top, &mut floor, &mut takes, budget)?;
        }
        Some(Self { top, floor: floor.unwrap_or(0) as usize, takes })
    }

    /// How many heaps there are from the floor to the top.
    pub fn heaps(&self) -> usize {
        self.top as usize + 1 - self.floor
    }
}

/// Rewrites the form as at most one loop over the amount taken. `None` unless each iteration takes an amount
/// that does not depend on the heap, and its move stays possible as the heap grows.
pub(super) fn by_amount(form: &Each<Vec<Term>>) -> Option<Each<Vec<Term>>> {
    let heap = Term::Var(HEAP);
    let form = match (&form.binders[..], &form.item[..]) {
        // A loop over what is left becomes one over what is taken.
        ([Binder::Range { var, start, stop, step }], [left]) if left.slope(HEAP) == Some(0) => {
            let start = heap.clone() - start.clone();
            let stop = heap.clone() - stop.clone();
            let binders = vec![Binder::Range { var: *var, start, stop, step: -step.clone() }];
            Each { binders, ..substituted(form, *var, &(heap - Term::Var(*var))) }
        }
        ([] | [_], [_]) => form.clone(),
        _ => return None,
    };
    Some(rewritten(&form, &cancelled))
        .filter(|form| form.item[0].slope(HEAP) == Some(1) && only_gains_moves(form))
}

/// The term without the heap wherever that cancels out.
fn cancelled(term: &Term) -> Term {
    match term.slope(HEAP) {
        Some(0) => term.replace(&Term::Var(HEAP), &0.into()),
        _ => term.map(&mut cancelled),
    }
}

fn only_gains_moves(form: &Each<Vec<Term>>) -> bool {
    let is_fixed = |term: &Term| !term.mentions(HEAP);
    let loop_grows = |binder: &Binder| match binder {
        Binder::Range { start, stop, step: Term::Int(step), .. } => {
            (is_fixed(start) || [1, -1].contains(step))
                && moves_with(start, *step < 0)
                && moves_with(stop, *step > 0)
        }
        Binder::While { first, next, test, .. } => is_fixed(first) && is_fixed(next) && stays_true(test),
        _ => false,
    };
    form.binders.iter().all(loop_grows) && stays_true(&form.guard)
}

/// Whether a condition that holds for a heap holds for each larger one.
fn stays_true(condition: &Term) -> bool {
    let heap = Term::Var(HEAP);
    match condition {
        _ if !condition.mentions(HEAP) => true,
        Term::And(terms) | Term::Or(terms) => terms.iter().all(stays_true),
        Term::Compare(Relation::Less | Relation::LessOrEqual, low, high)
        | Term::Compare(Relation::Greater | Relation::GreaterOrEqual, high, low)
            if moves_with(low, false) && moves_with(high, true) =>
        {
            true
        }
        _ => impossible(
            &(heap.clone().at_least(0) & condition.clone() & !condition.replace(&heap, &(heap.clone() + 1))),
        ),
    }
}

/// Whether, as the heap grows from 0, a term never falls if `rising`, and else never rises.
fn moves_with(term: &Term, rising: bool) -> bool {
    match term {
        _ if !term.mentions(HEAP) => true,
        Term::Var(_) => rising,
        Term::Binary(Operator::Add, a, b) => moves_with(a, rising) && moves_with(b, rising),
        Term::Binary(Operator::Subtract, a, b) => moves_with(a, rising) && moves_with(b, !rising),
        Term::Binary(Operator::Multiply | Operator::FloorDivide | Operator::ShiftRight, a, b)
            if b.as_int() > Some(0) =>
        {
            moves_with(a, rising)
        }
        Term::Binary(Operator::Multiply, a, b) if a.as_int() > Some(0) => moves_with(b, rising),
        Term::Call(Builtin::Min | Builtin::Max | Builtin::Isqrt, terms) => {
            terms.iter().all(|term| moves_with(term, rising))
        }
        Term::Call(Builtin::BitLength, terms) => rising && terms[..] == [Term::Var(HEAP)],
        _ => false,
    }
}

/// One form, evaluated at a heap and a turn of its loop.
struct Probe<'a> {
    form: &'a Each<Vec<Term>>,
    var: Var,
    scope: RefCell<Scope>,
}

impl<'a> Probe<'a> {
    fn new(form: &'a Each<Vec<Term>>) -> Self {
        let var = form.binders.iter().flat_map(Binder::bound).next().unwrap_or(Var(HEAP.0 - 1));
        Self { form, var, scope: Scope::new(&[HEAP, var], &[0.into(), 0.into()]).into() }
    }

    fn value(&self, term: &Term, heap: i64, turn: i64) -> Option<i64> {
        let mut scope = self.scope.borrow_mut();
        scope.restart(&[heap, turn]);
        scope.value(term)
    }

    fn holds(&self, test: &Term, heap: i64, turn: i64) -> Option<bool> {
        Some(self.value(test, heap, turn)? != 0)
    }

    /// The first turn, each turn's successor, and the test that keeps the loop going.
    fn course(&self) -> (Term, Term, Term) {
        let turn = Term::Var(self.var);
        match self.form.binders.first().cloned() {
            Some(Binder::While { first, next, test, .. }) => (first, next, test),
            Some(Binder::Range { start, stop, step, .. }) => {
                let going =
                    step.clone().above(0).choose(turn.clone().below(stop.clone()), turn.clone().above(stop));
                (start, turn + step, going)
            }
            _ => (0.into(), 1.into(), turn.equals(0)),
        }
    }

    /// The least heap at which a turn passes a test, given that it does at `top`.
    fn threshold(&self, test: &Term, top: i64, turn: i64) -> Option<i64> {
        let mut without = -1;
        let mut with = top;
        while with - without > 1 {
            let middle = without + (with - without) / 2;
            *(if self.holds(test, middle, turn)? { &mut with } else { &mut without }) = middle;
        }
        Some(with)
    }

    /// Adds what the form takes from heaps up to `top`, if each amount needs just `floor` more than itself.
    fn list(&self, top: i64, floor: &mut Option<i64>, takes: &mut Vec<usize>, budget: &Budget) -> Option<()> {
        let (first, next, going) = self.course();
        // Whether a turn has a move, given that the loop has not stopped before it.
        let moves = reached(self.form);
        let is_while = matches!(self.form.binders[..], [Binder::While { .. }]);
        // The least heap at which a `while` loop gets this far.
        let mut turn = self.value(&first, top, 0)?;
        let mut gate = 0;
        for turns in 0..top.saturating_mul(2).saturating_add(1 << 16) {
            if !self.holds(&going, top, turn)? {
                return Some(());
            }
            if is_while && !self.holds(&going, gate, turn)? {
                gate = self.threshold(&going, top, turn)?;
            }
            if self.holds(&self.form.guard, top, turn)? {
                let take =
                    top.checked_sub(self.value(&self.form.item[0], top, turn)?).filter(|&take| take > 0)?;
                let margin = floor
                    .or_else(|| Some(self.threshold(&moves, top, turn)? - take))
                    .filter(|&margin| margin >= 0)?;
                let least = take.checked_add(*floor.insert(margin))?;
                if gate > least || !self.holds(&moves, least, turn)? || self.holds(&moves, least - 1, turn)? {
                    return None;
                }
                budget.grow(takes, 1).ok()?;
                takes.push(take as usize);
            }
            turn = self.value(&next, top, turn)?;
            if turns % 1024 == 0 {
                budget.spend(if turns == 0 { 0 } else { 16 * 1024 }).ok()?;
            }
        }
        None
    }
}
