//! The loops of a move form, rewritten or put as a condition.

use grundy_lang::forms::{Binder, Each, Term, Var};

use super::linear::impossible;

/// The same loops, guard and items, with `change` applied to each term.
pub fn rewritten(each: &Each<Vec<Term>>, change: &dyn Fn(&Term) -> Term) -> Each<Vec<Term>> {
    Each {
        binders: each.binders.iter().map(|binder| binder.map(&|var| var, &mut |term| change(term))).collect(),
        guard: change(&each.guard),
        item: each.item.iter().map(change).collect(),
    }
}

/// The same with `by` in place of `var`.
pub fn substituted(each: &Each<Vec<Term>>, var: Var, by: &Term) -> Each<Vec<Term>> {
    rewritten(each, &|term| term.replace(&Term::Var(var), by))
}

/// A condition that holds in each iteration of a loop. For a range, it holds for no other value.
pub fn on_each_turn(binder: &Binder) -> Term {
    match binder {
        Binder::Range { var, start, stop, step } => Term::Var(*var).in_range(start, stop, step),
        Binder::While { var, first, next, test } => {
            let rising = Term::Var(*var).at_least(first.clone());
            let stays = impossible(&(rising.clone() & test.clone() & next.clone().below(first.clone())));
            if stays { rising & test.clone() } else { test.clone() }
        }
        Binder::Pick { .. } | Binder::Subset { .. } => Term::Bool(true),
    }
}

/// Holds wherever the loops reach a turn that passes the guard.
pub fn reached<T>(each: &Each<T>) -> Term {
    Term::all(each.binders.iter().map(on_each_turn)) & each.guard.clone()
}
