//! Whether the moves of some `int`s are just all the slides along a few lines.
//!
//! The directions are guessed from the moves of one position. Then the forms must show that each move is a slide
//! and each slide a move. If the directions are symmetric, a move may also leave the numbers in any order.

use std::collections::BTreeSet;

use grundy_lang::Value;
use grundy_lang::forms::{Argument, Binder, Each, Form, Scope, Term, Var};
use itertools::Itertools;

use super::reading::{Forms, cases, opened, parameter};
use crate::symbolic::linear::impossible;
use crate::symbolic::loops::{reached, substituted};

/// How many times a move takes its direction.
const DISTANCE: Term = Term::Var(Var(u32::MAX));
/// With more forms than this, the check would take too long.
const MOST_FORMS: usize = 64;

pub(super) struct Slides {
    pub directions: Vec<Vec<i64>>,
    /// The orders in which a move may leave the numbers.
    orders: Vec<Vec<usize>>,
    point: Vec<Term>,
}

impl Slides {
    pub fn of(forms: &Forms) -> Option<Self> {
        let count = forms.parameters.len();
        let point: Vec<Term> = (0..count).map(|index| Term::Var(parameter(index))).collect();
        let inside = none_negative(&point);
        let mut moves = Vec::new();
        for form in &forms.moves {
            split(scalars(form)?, &mut moves)?;
        }
        let taken = sample(&moves, count)?;
        let any_order = (2..=3).contains(&count).then(|| (0..count).permutations(count).collect());
        let slides = [vec![(0..count).collect()]].into_iter().chain(any_order).find_map(|orders| {
            let slides = Self { directions: directions(&taken, &orders)?, orders, point: point.clone() };
            let is_all = moves.iter().all(|form| slides.include(form, &inside));
            (is_all && slides.directions.iter().all(|it| slides.are_moves(it, &moves))).then_some(slides)
        })?;
        let is_safe = forms.hazards.iter().all(|hazard| impossible(&(inside.clone() & reached(hazard))));
        is_safe.then_some(slides)
    }

    pub fn keep_order(&self) -> bool {
        self.orders.len() == 1
    }

    /// Whether each move of a form is a slide.
    fn include(&self, form: &Each<Vec<Term>>, inside: &Term) -> bool {
        let is_slide = self.orders.iter().cartesian_product(&self.directions).map(|(order, direction)| {
            let taken = self.point.iter().zip(order).map(|(from, &at)| from.clone() - form.item[at].clone());
            is_multiple(&taken.collect_vec(), direction)
        });
        [none_negative(&form.item), Term::any(is_slide)]
            .into_iter()
            .all(|needed| impossible(&(inside.clone() & reached(form) & !needed)))
    }

    /// Whether each slide in a direction is one of the moves.
    fn are_moves(&self, direction: &[i64], moves: &[Each<Vec<Term>>]) -> bool {
        let end = self
            .point
            .iter()
            .zip(direction)
            .map(|(from, &step)| from.clone() - DISTANCE * step)
            .collect_vec();
        let given = DISTANCE.at_least(1) & none_negative(&end);
        let ways = moves.iter().cartesian_product(&self.orders).filter_map(|(form, order)| {
            let way = leads_to(form, &reordered(&end, order))?;
            (!impossible(&(given.clone() & way.clone()))).then_some(way)
        });
        let ways = Term::any(ways);
        impossible(&(given & !ways))
    }
}

fn none_negative(terms: &[Term]) -> Term {
    Term::all(terms.iter().map(|term| term.clone().at_least(0)))
}

fn reordered<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&at| items[at].clone()).collect()
}

fn scalars(form: &Form) -> Option<Each<Vec<Term>>> {
    let scalar =
        |argument: &Argument| if let Argument::Scalar(term) = argument { Some(term.clone()) } else { None };
    Some(form.each.with(form.single()?.iter().map(scalar).collect::<Option<_>>()?))
}

/// Adds a form, split until what it leaves has no choice in it.
fn split(form: Each<Vec<Term>>, moves: &mut Vec<Each<Vec<Term>>>) -> Option<()> {
    let Some(cases) = cases(&form, &|_| true) else {
        moves.push(form);
        return (moves.len() <= MOST_FORMS).then_some(());
    };
    cases.into_iter().filter(|case| !impossible(&reached(case))).try_for_each(|case| split(case, moves))
}

/// What the moves take from a position whose numbers are all equal, and that number.
fn sample(moves: &[Each<Vec<Term>>], count: usize) -> Option<(BTreeSet<Vec<i64>>, i64)> {
    let side = if count < 3 { 60 } else { 12 };
    let mut scope = Scope::new(&(0..count).map(parameter).collect_vec(), &vec![Value::Int(side); count]);
    let mut taken = BTreeSet::new();
    for form in moves {
        scope.each(form, &mut |scope| {
            let amount =
                |left| scope.value(left).filter(|left| (0..=side).contains(left)).map(|left| side - left);
            taken.insert(form.item.iter().map(amount).collect::<Option<_>>()?);
            Some(())
        })?;
    }
    Some((taken, side))
}

/// The fewest directions whose multiples are just these amounts, in these orders.
fn directions((taken, side): &(BTreeSet<Vec<i64>>, i64), orders: &[Vec<usize>]) -> Option<Vec<Vec<i64>>> {
    let all: BTreeSet<Vec<i64>> =
        taken.iter().cartesian_product(orders).map(|(it, order)| reordered(it, order)).collect();
    let mut directions = Vec::new();
    let mut left = all.clone();
    while let Some(direction) = left.first().cloned() {
        for times in 1..=side.checked_div(*direction.iter().max()?)? {
            left.remove(all.get(&direction.iter().map(|step| step * times).collect_vec())?);
        }
        directions.push(direction);
    }
    (directions.len() <= MOST_FORMS).then_some(directions)
}

/// When `taken` is a positive multiple of a direction.
fn is_multiple(taken: &[Term], direction: &[i64]) -> Term {
    let pairs = || taken.iter().cloned().zip(direction.iter().copied());
    let Some((lead, size)) = pairs().filter(|(_, step)| *step > 0).min_by_key(|(_, step)| *step) else {
        return Term::Bool(false);
    };
    let is_parallel = Term::all(pairs().map(|(amount, step)| (amount * size).equals(lead.clone() * step)));
    let common = direction.iter().fold(0, |common, &step| num_integer::gcd(common, step));
    is_parallel & lead.clone().above(0) & (lead % if common == 1 { 1 } else { size }).equals(0)
}

/// A sufficient condition for a form to have a move to `end`.
fn leads_to(form: &Each<Vec<Term>>, end: &[Term]) -> Option<Term> {
    let mut form = form.clone();
    while !form.binders.is_empty() {
        let mut pairs = form.binders.iter().enumerate().cartesian_product(form.item.iter().zip(end));
        let (at, var, value) = pairs.find_map(|((at, binder), (left, end))| {
            let Binder::Range { var, .. } = *binder else { return None };
            let slope = left.slope(var).filter(|&slope| slope != 0)?;
            let gap = end.clone() - left.replace(&Term::Var(var), &0.into());
            Some((at, var, (if slope > 0 { gap } else { -gap }) / slope.checked_abs()?)).filter(
                |(.., value)| form.binders.iter().flat_map(Binder::bound).all(|it| !value.mentions(it)),
            )
        })?;
        form = substituted(&opened(&form, at), var, &value);
    }
    Some(form.guard & Term::all(form.item.into_iter().zip(end).map(|(left, end)| left.equals(end.clone()))))
}
