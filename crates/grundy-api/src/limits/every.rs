//! Every input that `LIMITS` allows, where it bounds all that an input can vary in.

use std::ops::ControlFlow::{self, Break, Continue};

use grundy_lang::{Annotation, Value};
use itertools::Itertools;

use super::{Knob, Limits, to_value};
use crate::input::squares;
use crate::judge::format::{Format, Item, Length, Size};
use crate::judge::writer;

/// The most values that are listed for one item.
const MOST_HELD: usize = 1 << 20;
/// The greatest length of a collection that is listed.
const LONGEST: i128 = 1 << 12;

/// Why a listing ended early.
#[derive(Debug, PartialEq, Eq)]
pub enum Cut<E> {
    /// Something has no bounds, or has far too many values.
    Unbounded,
    Visitor(E),
}

type Values = Box<dyn Iterator<Item = Value>>;
type Visit<'a, E> = dyn FnMut(&[Value], &[i64]) -> ControlFlow<E> + 'a;

/// Visits the inputs as they would be written, in which heaps may be empty, each with the format's counts.
///
/// They need not be legal, and a length that the format works out may be outside its own bounds.
pub fn every<E>(format: &Format, limits: &Limits, visit: &mut Visit<E>) -> ControlFlow<Cut<E>> {
    let mut listing = Listing {
        format,
        limits,
        values: vec![Value::Int(0); format.inputs.len()],
        counts: vec![0; format.counts.len()],
    };
    listing.fill(&format.items().collect_vec(), visit)
}

struct Listing<'a> {
    format: &'a Format,
    limits: &'a Limits<'a>,
    /// The case so far.
    values: Vec<Value>,
    counts: Vec<i64>,
}

fn bounded<T, E>(found: Option<T>) -> ControlFlow<Cut<E>, T> {
    found.map_or(Break(Cut::Unbounded), Continue)
}

impl Listing<'_> {
    fn fill<E>(&mut self, items: &[&Item], visit: &mut Visit<E>) -> ControlFlow<Cut<E>> {
        let Some((item, later)) = items.split_first() else {
            return visit(&self.values, &self.counts).map_break(Cut::Visitor);
        };
        match item {
            Item::Cases => self.fill(later, visit)?,
            Item::Count(index) => {
                for count in bounded(self.lengths(self.limits.knob(&Size::Count(*index))))? {
                    self.counts[*index] = count as i64;
                    self.fill(later, visit)?;
                }
            }
            Item::Input(index, lengths) => {
                let annotation = &self.format.inputs[*index].annotation;
                for value in bounded(self.values_of(*index, annotation, lengths, Knob::Length(*index)))? {
                    self.values[*index] = value;
                    self.fill(later, visit)?;
                }
            }
        }
        Continue(())
    }

    fn lengths(&self, knob: Knob) -> Option<Vec<usize>> {
        let bounds = self.limits.bounds(knob)?;
        if bounds.high > LONGEST {
            return None;
        }
        Some((bounds.low.max(0)..=bounds.high).map(|length| length as usize).collect())
    }

    /// The values that a part of an input can have. `knob` bounds its length, unless the format gives that.
    fn values_of(
        &self,
        input: usize,
        annotation: &Annotation,
        lengths: &[Length],
        knob: Knob,
    ) -> Option<Values> {
        let inner = Knob::Inner(input);
        match annotation {
            Annotation::Any => return None,
            Annotation::Bool => return Some(Box::new([false, true].map(Value::Bool).into_iter())),
            Annotation::Int => {
                let bounds = self.limits.bounds(Knob::Number(input))?;
                return Some(Box::new((bounds.low..=bounds.high).map(to_value)));
            }
            Annotation::Fixed(kinds) => {
                let held = |kind| held(self.values_of(input, kind, &[], inner)?);
                let columns: Vec<Vec<Value>> = kinds.iter().map(held).collect::<Option<_>>()?;
                return Some(Box::new(columns.into_iter().multi_cartesian_product().map(Value::Row)));
            }
            _ => {}
        }
        let own_lengths = match lengths.first() {
            Some(Length::Given(size)) => {
                let length = writer::evaluate(size, &self.values, |index| Some(self.counts[index]))?;
                if i128::from(length) > LONGEST {
                    return None;
                }
                usize::try_from(length).into_iter().collect()
            }
            _ => self.lengths(knob)?,
        };
        let items = match annotation {
            Annotation::Str => self.letters(input)?,
            Annotation::Cells => self.squares(input)?,
            _ => held(self.values_of(
                input,
                annotation.item(0)?,
                lengths.get(1..).unwrap_or_default(),
                inner,
            )?)?,
        };
        let annotation = annotation.clone();
        Some(Box::new(
            own_lengths.into_iter().flat_map(move |length| collections(&annotation, &items, length)),
        ))
    }

    fn letters(&self, input: usize) -> Option<Vec<Value>> {
        self.limits.bounds(Knob::Letter(input))?;
        Some(self.limits.letters(input).into_iter().map(|letter| Value::Str(letter.into())).collect())
    }

    fn squares(&self, input: usize) -> Option<Vec<Value>> {
        let along = |knob| self.limits.bounds(knob).map(|bounds| bounds.low as i64..=bounds.high as i64);
        let board = along(Knob::Column(input))?.cartesian_product(along(Knob::Row(input))?);
        held(Box::new(board.map(squares::to_value)))
    }
}

fn held(values: Values) -> Option<Vec<Value>> {
    let all: Vec<Value> = values.take(MOST_HELD + 1).collect();
    if all.len() <= MOST_HELD { Some(all) } else { None }
}

/// Every collection of `length` of these items, without those that differ only in an order that is ignored.
fn collections(annotation: &Annotation, items: &[Value], length: usize) -> Values {
    // It is cheaper to step through rows of indices than rows of values.
    let places = 0..items.len();
    let rows: Box<dyn Iterator<Item = Vec<usize>>> = match annotation {
        Annotation::Heaps => Box::new(places.combinations_with_replacement(length)),
        Annotation::Cells | Annotation::Set(_) | Annotation::FrozenSet(_) => {
            Box::new(places.combinations(length))
        }
        _ => Box::new(std::iter::repeat_n(places, length).multi_cartesian_product()),
    };
    let annotation = annotation.clone();
    let items = items.to_vec();
    Box::new(rows.map(move |row| {
        let chosen = row.into_iter().map(|place| &items[place]);
        match annotation {
            Annotation::Str => Value::Str(chosen.map(text_of).collect()),
            Annotation::Cells | Annotation::Set(_) | Annotation::FrozenSet(_) => Value::set(chosen.cloned()),
            _ => Value::Row(chosen.cloned().collect()),
        }
    }))
}

fn text_of(letter: &Value) -> &str {
    if let Value::Str(text) = letter { text } else { "" }
}
