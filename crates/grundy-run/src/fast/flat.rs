//! Flattens a position of `int`s and fixed tuples of them into a list of `int`s, for the fast paths.

use grundy_lang::forms::{Argument, Each, Ending, Form, Term, Var};
use grundy_lang::{Annotation, Value};

use super::reading::{Forms, parameter};
use crate::file::GameFile;

/// For each parameter, its length if it is a tuple. `None` unless there are tuples, and only integers.
fn shape<'a>(parameters: impl IntoIterator<Item = &'a Annotation>) -> Option<Vec<Option<usize>>> {
    let length = |annotation: &Annotation| match annotation {
        Annotation::Int => Some(None),
        Annotation::Fixed(items) if items.iter().all(|item| *item == Annotation::Int) => {
            Some(Some(items.len()))
        }
        _ => None,
    };
    let shape: Vec<_> = parameters.into_iter().map(length).collect::<Option<_>>()?;
    (shape.iter().any(Option::is_some) && !shape.contains(&Some(0))).then_some(shape)
}

fn shape_of(game: &GameFile) -> Option<Vec<Option<usize>>> {
    shape(game.contract().position.iter().map(|field| &field.annotation))
}

pub(super) fn values(game: &GameFile, position: Vec<Value>) -> Vec<Value> {
    if !position.iter().any(|value| value.items().is_some()) || shape_of(game).is_none() {
        return position;
    }
    position.iter().flat_map(|value| value.items().unwrap_or(std::slice::from_ref(value))).cloned().collect()
}

/// The arguments of `moves` that flat [`values`] stand for.
pub(super) fn arguments(game: &GameFile, flat: &[Value]) -> Vec<Value> {
    let Some(shape) = shape_of(game) else { return flat.to_vec() };
    let mut flat = flat.iter().cloned();
    let mut argument = |length| match length {
        Some(length) => Some(Value::Row(flat.by_ref().take(length).collect())),
        None => flat.next(),
    };
    shape.into_iter().filter_map(&mut argument).collect()
}

pub(super) fn forms(forms: Forms) -> Forms {
    let Some(shape) = shape(&forms.parameters) else { return forms };
    let before = |index: usize| shape[..index].iter().map(|length| length.unwrap_or(1)).sum::<usize>();
    let name = |Var(index)| match (index as usize).checked_sub(shape.len()) {
        Some(later) => parameter(before(shape.len()) + later),
        None => parameter(before(index as usize)),
    };
    let count = before(shape.len());
    let term = |term: &Term| without_fields(&term.rename(&name), count);
    let each = |each: Each<()>| Each {
        binders: each.binders.iter().map(|binder| binder.map(&name, &mut |it| term(it))).collect(),
        guard: term(&each.guard),
        item: (),
    };
    let part = |part: &Each<Vec<Argument>>| {
        let terms = part.item.iter().flat_map(Argument::terms);
        each(part.with(())).with(terms.map(|it| Argument::Scalar(term(it))).collect())
    };
    let form = |form: &Form| Form {
        each: each(form.each.with(())).with(form.each.item.iter().map(part).collect()),
        span: form.span,
    };
    let ending =
        |Ending { win, loss, draw }| Ending { win: term(&win), loss: term(&loss), draw: term(&draw) };
    Forms {
        parameters: vec![Annotation::Int; count],
        moves: forms.moves.iter().map(form).collect(),
        hazards: forms.hazards.into_iter().map(each).collect(),
        ending: forms.ending.map(ending),
        ..forms
    }
}

/// The term with a parameter for each item of a tuple that is among the first `count`.
fn without_fields(term: &Term, count: usize) -> Term {
    match term {
        Term::Field(Var(first), at) if (*first as usize) < count => {
            Term::Var(parameter(*first as usize + at))
        }
        _ => term.map(&mut |child| without_fields(child, count)),
    }
}
