//! The forms of a game file, and what the paths all ask of them.

use grundy_lang::forms::{self, Argument, Binder, Builtin, Each, Ending, Form, Splice, Term, Var};
use grundy_lang::{Annotation, Entry};

use crate::file::GameFile;
use crate::symbolic::loops::{on_each_turn, rewritten};

/// An impartial game that is played to win. Parameter `i` is `Var(i)`, once tuples are [flat](super::flat).
pub(super) struct Forms {
    pub parameters: Vec<Annotation>,
    pub moves: Vec<Form>,
    /// When Python would raise an error in `moves` or `ending`.
    pub hazards: Vec<Each<()>>,
    pub ending: Option<Ending>,
    pub misere: bool,
    pub splice: Option<Splice>,
}

impl Forms {
    pub fn read(game: &GameFile) -> Option<Self> {
        let module = game.module();
        let contract = game.contract();
        let (mut vars, reading) = forms::of(module, contract, Entry::Moves).ok()?;
        let mut hazards = reading.hazards;
        let mut ending = None;
        if contract.has(Entry::Ending) {
            let position: Vec<Var> = (0..contract.position.len()).map(parameter).collect();
            let reading = forms::ending(module, &mut vars, &position).ok()?;
            hazards.extend(reading.hazards);
            ending = Some(reading.value);
        }
        Some(Self {
            parameters: contract.position.iter().map(|field| field.annotation.clone()).collect(),
            moves: reading.value,
            hazards: hazards.iter().map(|hazard| hazard.when.with(())).collect(),
            ending,
            misere: contract.misere,
            splice: reading.splice,
        })
    }
}

pub(super) fn parameter(index: usize) -> Var {
    Var(index as u32)
}

/// Whether a move gives a parameter the value that it had.
pub(super) fn is_unchanged(argument: &Argument, parameter: Var) -> bool {
    match argument {
        Argument::Scalar(Term::Var(var) | Term::Flag(var)) => *var == parameter,
        Argument::Scalar(_) => false,
        Argument::Tuple(terms) => {
            terms.iter().enumerate().all(|(at, term)| *term == Term::Field(parameter, at))
        }
        Argument::Bag { whole, items } => *whole == [parameter] && items.is_empty(),
    }
}

/// A form for each side of a `min`, `max` or `if` in what it leaves, of those that are `wanted`.
pub(super) fn cases(form: &Each<Vec<Term>>, wanted: &dyn Fn(&Term) -> bool) -> Option<[Each<Vec<Term>>; 2]> {
    // The number of cases can double with each choice.
    const LARGEST: usize = 96;
    if form.item.iter().map(Term::size).sum::<usize>() > LARGEST {
        return None;
    }
    let mut choices = Vec::new();
    for left in &form.item {
        left.walk(&mut |term| {
            if let Some(found) = choice(term)
                && wanted(term)
            {
                choices.push(found);
            }
        });
    }
    // Take the last choice, which contains no other. Skip any that mentions a fold's own variables.
    let is_outer = |var: &Var| form.item.iter().any(|left| left.mentions(*var));
    let (test, _) = choices.into_iter().rfind(|(test, _)| test.free().iter().all(is_outer))?;
    Some([0, 1].map(|side| {
        let decide = |term: &Term| decided(term, &test, side);
        // A `while` iteration depends on earlier ones, to which the guard does not apply.
        let only_ranges = form.binders.iter().all(|binder| matches!(binder, Binder::Range { .. }));
        let case = if only_ranges {
            rewritten(form, &decide)
        } else {
            form.with(form.item.iter().map(decide).collect())
        };
        Each { guard: case.guard & if side == 0 { test.clone() } else { !test.clone() }, ..case }
    }))
}

/// For a term that is a choice: its test, and its values when that holds and when it fails.
fn choice(term: &Term) -> Option<(Term, [&Term; 2])> {
    match term {
        Term::If(test, then, orelse) => Some((Term::clone(test), [then, orelse])),
        Term::Call(builtin @ (Builtin::Min | Builtin::Max), terms) => {
            let [a, b] = &terms[..] else { return None };
            Some((a.clone().at_most(b.clone()), if *builtin == Builtin::Min { [a, b] } else { [b, a] }))
        }
        _ => None,
    }
}

/// The term with each choice on `test` made for one side.
fn decided(term: &Term, test: &Term, side: usize) -> Term {
    match choice(term) {
        Some((own, values)) if own == *test => decided(values[side], test, side),
        _ => term.map(&mut |child| decided(child, test, side)),
    }
}

/// The form with one range turned into a guard on its variable.
pub(super) fn opened(form: &Each<Vec<Term>>, at: usize) -> Each<Vec<Term>> {
    let mut open = form.clone();
    open.guard = on_each_turn(&open.binders.remove(at)) & open.guard;
    open
}
