//! What a move from a losing position does to the rule's named quantities.

use std::collections::{BTreeMap, BTreeSet};

use grundy_lang::Annotation;
use grundy_lang::forms::{Binder, Builtin, Form, Term};
use itertools::Itertools;

use super::describe::{self, Names};
use super::game::Game;
use super::prover::{Claim, Prover, Step, optional};
use super::{Effect, Tuple};

/// Picked items are told apart up to this size.
const LARGEST: i64 = 3;

/// For each kind of pick, the ways in which each quantity changes.
type Table = BTreeMap<Vec<i64>, Vec<BTreeSet<i64>>>;

pub(super) fn of(
    prover: &mut Prover<'_>,
    game: &Game,
    premise: &Term,
    kind: usize,
    samples: &[&Tuple],
    names: &Names,
) -> Step<Vec<Effect>> {
    let form = &game.forms[kind];
    let named = names.iter().filter(|(_, term)| !term.is_bool()).collect_vec();
    let subjects = subjects(game, form);
    let quantities = named.iter().map(|(_, term)| term).collect_vec();
    let tables =
        (1..=LARGEST).filter_map(|top| Some((top, table(game, form, samples, &subjects, &quantities, top)?)));
    let spread = |table: &Table| table.values().flatten().map(|changes| changes.len().min(3)).max();
    let Some((top, table)) = tables.min_by_key(|(_, table)| spread(table)) else {
        return Ok(Vec::new());
    };
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let when = |sizes: &[i64]| {
        let test = |(subject, size): (&Term, &i64)| {
            if *size < top { subject.clone().equals(*size) } else { subject.clone().at_least(top) }
        };
        if top > 1 { subjects.iter().zip(sizes).map(test).collect_vec() } else { Vec::new() }
    };
    let told = |changes: &[BTreeSet<i64>]| changes.iter().positions(|ways| ways.len() <= 2).collect_vec();
    let says = format!(
        "where {}, the move on line {} changes the quantities as listed",
        game.printer(names).term(premise),
        prover.line(form.span)
    );
    let model = prover.decide(game, &Claim::new("effect", form.span, says), |problem| {
        let (premise, env) = problem.given(&game.position, premise);
        let (chosen, env) = problem.choose(&form.each, &env);
        let after = problem.enter(form.single().unwrap_or_default(), &env);
        let rises = quantities
            .iter()
            .map(|term| problem.lower(term, &after) - problem.lower(term, &env))
            .collect_vec();
        let listed = table.iter().map(|(sizes, changes)| {
            let as_told = told(changes)
                .into_iter()
                .map(|at| Term::any(changes[at].iter().map(|rise| rises[at].clone().equals(*rise))));
            problem.lower(&Term::all(when(sizes)), &env) & Term::all(as_told)
        });
        premise & chosen & !Term::any(listed)
    });
    if !matches!(optional(model)?, Some(None)) {
        return Ok(Vec::new());
    }
    let effect = |(sizes, changes): (&Vec<i64>, &Vec<BTreeSet<i64>>)| Effect {
        when: describe::all(game, &[], &when(sizes)),
        changes: told(changes)
            .into_iter()
            .map(|at| (named[at].0.clone(), changes[at].iter().copied().collect()))
            .collect(),
    };
    Ok(table.iter().map(effect).filter(|effect| !effect.changes.is_empty()).collect())
}

/// The integers that a form picks; of two, the lesser and the greater.
fn subjects(game: &Game, form: &Form) -> Vec<Term> {
    let picked = form.each.binders.iter().filter_map(|binder| match binder {
        Binder::Pick { item, .. } if game.vars[*item].annotation == Annotation::Int => Some(Term::Var(*item)),
        _ => None,
    });
    match picked.collect_vec() {
        pair if pair.len() == 2 => {
            vec![Term::call(Builtin::Min, pair.clone()), Term::call(Builtin::Max, pair)]
        }
        others => others,
    }
}

fn table(
    game: &Game,
    form: &Form,
    samples: &[&Tuple],
    subjects: &[Term],
    quantities: &[&Term],
    top: i64,
) -> Option<Table> {
    let mut table = Table::new();
    for sample in samples {
        game.scope(sample).each(&form.each, &mut |scope| {
            let sizes = subjects
                .iter()
                .map(|subject| scope.value(subject).map(|size| size.min(top)))
                .collect::<Option<_>>()?;
            let mut after = game.scope(scope.parts(form, &game.vars, &game.position)?.first()?);
            let changes = table.entry(sizes).or_insert_with(|| vec![BTreeSet::new(); quantities.len()]);
            for (ways, quantity) in changes.iter_mut().zip(quantities) {
                ways.insert(after.value(quantity)?.checked_sub(scope.value(quantity)?)?);
            }
            Some(())
        })?;
    }
    Some(table)
}
