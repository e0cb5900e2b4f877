//! Whether `start` costs as little for huge numbers as for small ones.

use grundy_lang::Value;
use grundy_lang::forms::{self, Argument, Binder, Builtin, Each, Form, Term, Vars};
use grundy_lang::syntax::Operator;

use crate::file::GameFile;

const LARGE: u64 = 100_000;

pub(super) fn has_large_number(value: &Value) -> bool {
    match value {
        Value::Int(number) => number.unsigned_abs() >= LARGE,
        Value::Big(_) => true,
        Value::Row(items) | Value::Set(items) => items.iter().any(has_large_number),
        Value::Bool(_) | Value::Str(_) => false,
    }
}

/// True only if `start` is known to have no loop, and to build nothing, as long as an `int` is large.
pub(super) fn is_cheap(game: &GameFile) -> bool {
    let contract = game.contract();
    let mut vars = Vars::default();
    let inputs = vars.parameters(&contract.inputs);
    let position = vars.parameters(&contract.position);
    forms::start(game.module(), &mut vars, &inputs, &position).is_ok_and(|reading| {
        reading.loops.is_empty()
            && reading.hazards.iter().all(|hazard| only_picks(&hazard.when))
            && reading.value.iter().all(is_small)
    })
}

fn is_small(form: &Form) -> bool {
    let is_short = |argument: &Argument| match argument {
        Argument::Bag { items, .. } => items.iter().all(only_picks),
        Argument::Scalar(_) | Argument::Tuple(_) => true,
    };
    only_picks(&form.each)
        && form.each.item.iter().all(|part| only_picks(part) && part.item.iter().all(is_short))
        && form.terms().into_iter().all(is_quick)
}

fn is_quick(term: &Term) -> bool {
    let at_top = match term {
        Term::Binary(Operator::Power | Operator::ShiftLeft, _, times) => times.as_int().is_some(),
        Term::Call(Builtin::IsPrime, _) => false,
        Term::Fold(_, each) => only_picks(each),
        _ => true,
    };
    at_top && term.children().into_iter().all(is_quick)
}

/// A loop over a collection is no longer than the input itself.
fn only_picks<T>(each: &Each<T>) -> bool {
    each.binders.iter().all(|binder| matches!(binder, Binder::Pick { .. }))
}
