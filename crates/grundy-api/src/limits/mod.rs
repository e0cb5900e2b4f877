//! `LIMITS`: which inputs may be generated. What it does not bound stays within the range of the small inputs.

pub mod draw;
pub mod every;

use std::collections::{BTreeMap, BTreeSet};

use grundy_lang::{Annotation, Contract, Diagnostic, Value};
use num_traits::ToPrimitive;

use crate::judge::format::{Cases, Format, Length, Size, is_collection};
use crate::judge::writer::length_of;
use crate::text::quote;

/// Generated numbers stop here, which leaves room for arithmetic on them.
const LARGEST: i128 = 10_i128.pow(36);
/// The most cases in one input, unless `LIMITS` says.
const USUAL_CASES: i128 = 100;

/// A quantity that `LIMITS` can bound. In all but the first two, the number is the index of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knob {
    Cases,
    /// One of the format's counts that is not a `len`.
    Count(usize),
    Length(usize),
    /// The length of a row or a word inside the input.
    Inner(usize),
    Number(usize),
    Letter(usize),
    Column(usize),
    Row(usize),
}

/// Inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

pub struct Limits<'a> {
    format: &'a Format,
    stated: BTreeMap<Knob, Bounds>,
    seen: BTreeMap<Knob, Bounds>,
    letters: BTreeSet<(usize, char)>,
}

impl<'a> Limits<'a> {
    pub fn of(contract: &Contract, format: &'a Format) -> Result<Self, Diagnostic> {
        let mut limits =
            Self { format, stated: BTreeMap::new(), seen: BTreeMap::new(), letters: BTreeSet::new() };
        let Some(setting) = &contract.judge.limits else { return Ok(limits) };
        let keys = limits.keys();
        for (key, low, high) in &setting.value {
            let fault =
                |cause: &str| Diagnostic::at(setting.span, format!("in LIMITS, {} {cause}", quote(key)));
            let (_, knob) = keys.iter().find(|(name, _)| *name == key.replace(' ', "")).ok_or_else(|| {
                fault("is not `cases`, an input or a length")
                    .suggest(key, keys.iter().map(|(name, _)| &**name))
            })?;
            for (knob, bounds) in limits.bounds_for(*knob, low, high).map_err(fault)? {
                if bounds.low > bounds.high {
                    return Err(fault("has its least value above its greatest"));
                }
                limits.stated.insert(knob, bounds);
            }
        }
        Ok(limits)
    }

    /// What `LIMITS` may name.
    fn keys(&self) -> Vec<(String, Knob)> {
        let mut keys = Vec::new();
        for (index, field) in self.format.inputs.iter().enumerate() {
            keys.push((field.name.clone(), Knob::Number(index)));
            if is_collection(&field.annotation) || field.annotation == Annotation::Str {
                keys.push((format!("len({})", field.name), Knob::Length(index)));
            }
        }
        keys.extend(self.format.counts.iter().cloned().zip((0..).map(Knob::Count)));
        keys.push(("cases".into(), Knob::Cases));
        keys
    }

    fn bounds_for(&self, knob: Knob, low: &Value, high: &Value) -> Result<Vec<(Knob, Bounds)>, &'static str> {
        let between = |low: i64, high: i64| Bounds { low: low.into(), high: high.into() };
        if let Knob::Number(index) = knob {
            let annotation = &self.format.inputs[index].annotation;
            if *annotation == Annotation::Cells {
                let board = self.format.boards[index].ok_or(r#"needs two corners, such as ("A1", "H8")"#)?;
                let columns = between(board.low.0, board.high.0);
                let rows = between(board.low.1, board.high.1);
                return Ok(vec![(Knob::Column(index), columns), (Knob::Row(index), rows)]);
            }
            if std::iter::successors(Some(annotation), |outer| outer.item(0))
                .take(8)
                .any(|inner| *inner == Annotation::Str)
            {
                let code = |bound: &Value| match bound {
                    Value::Str(letter) => letter.parse::<char>().ok().map(|letter| u32::from(letter).into()),
                    _ => None,
                };
                let (low, high) =
                    code(low).zip(code(high)).ok_or(r#"needs two characters, such as ("a", "z")"#)?;
                return Ok(vec![(Knob::Letter(index), between(low, high))]);
            }
        }
        let (low, high) = number(low).zip(number(high)).ok_or("needs two integers")?;
        if low < 0 && !matches!(knob, Knob::Number(_)) {
            return Err("cannot be negative");
        }
        Ok(vec![(knob, Bounds { low, high })])
    }

    /// The knob whose bounds apply to a count or an `int` input that a length uses.
    pub fn knob(&self, leaf: &Size) -> Knob {
        match *leaf {
            Size::Count(index) => {
                let named = self.keys().into_iter().find(|(name, _)| *name == self.format.counts[index]);
                named.map_or(Knob::Count(index), |(_, knob)| knob)
            }
            Size::Input(index) => Knob::Number(index),
            Size::Number(_) | Size::Binary(..) => Knob::Cases,
        }
    }

    pub fn bounds(&self, knob: Knob) -> Option<Bounds> {
        self.stated.get(&knob).or_else(|| self.seen.get(&knob)).copied()
    }

    pub fn is_stated(&self, knob: Knob) -> bool {
        self.stated.contains_key(&knob)
    }

    /// The characters that an input's words may have.
    pub fn letters(&self, input: usize) -> Vec<char> {
        match self.stated.get(&Knob::Letter(input)) {
            Some(bounds) => {
                (bounds.low..=bounds.high).filter_map(|code| char::from_u32(code as u32)).collect()
            }
            None => self.letters.iter().filter(|(of, _)| *of == input).map(|(_, letter)| *letter).collect(),
        }
    }

    /// A lower bound on the number of inputs within the limits. It is infinite if a number has no bounds.
    pub fn fewest_inputs(&self) -> f64 {
        let width = |knob| self.stated.get(&knob).map(|bounds| (bounds.high - bounds.low + 1) as f64);
        let mut product = 1.0;
        for (index, field) in self.format.inputs.iter().enumerate() {
            let numbers = width(Knob::Number(index));
            let length = self.longest(index).unwrap_or(1) as f64;
            product *= match &field.annotation {
                Annotation::Int => numbers.unwrap_or(f64::INFINITY),
                Annotation::Str => width(Knob::Letter(index)).unwrap_or(1.0).powf(length),
                Annotation::List(_) | Annotation::Tuple(_) => numbers.unwrap_or(1.0).powf(length),
                // The number of multisets, C(numbers + length - 1, length), is at least this.
                Annotation::Heaps => ((numbers.unwrap_or(1.0) + length - 1.0) / length.max(1.0)).powf(length),
                _ => 1.0,
            };
        }
        product
    }

    /// The greatest length of an input, if that is bounded.
    fn longest(&self, input: usize) -> Option<i128> {
        if let Some(Length::Given(size)) = self.format.lengths(input).first() {
            let highest = |leaf: &Size| self.stated.get(&self.knob(leaf))?.high.try_into().ok();
            return size.evaluate(&highest).map(i128::from);
        }
        Some(self.stated.get(&Knob::Length(input))?.high)
    }

    /// The least and the most cases in one input.
    pub fn cases(&self) -> (usize, usize) {
        let usual = Bounds { low: 1, high: USUAL_CASES };
        let Bounds { low, high } = self.bounds(Knob::Cases).unwrap_or(usual);
        let fit =
            |count: i128| if self.format.cases == Cases::One { 1 } else { count.clamp(1, 1 << 20) as usize };
        (fit(low), fit(high))
    }

    /// The keys that `LIMITS` lacks, and that therefore stay small.
    pub fn unstated(&self) -> Vec<String> {
        let derived = |index: usize| {
            let own = format!("len({})", self.format.inputs[index].name);
            matches!(self.format.lengths(index), [Length::Given(_), ..]) && !self.format.counts.contains(&own)
        };
        let open = |knob: &Knob| match *knob {
            Knob::Length(index) if derived(index) => false,
            Knob::Count(index) if self.knob(&Size::Count(index)) != *knob => false,
            _ => self.seen.contains_key(knob) && !self.is_stated(*knob),
        };
        self.keys().into_iter().filter(|(_, knob)| open(knob)).map(|(name, _)| name).collect()
    }

    pub fn allow(&self, values: &[Value], counts: &[i64]) -> bool {
        let mut within = true;
        measure(self.format, values, counts, &mut |knob, amount| {
            within &=
                self.stated.get(&knob).is_none_or(|bounds| (bounds.low..=bounds.high).contains(&amount));
        });
        within
    }

    /// Widens the ranges that `LIMITS` does not state, so that they include this small input.
    pub fn observe(&mut self, values: &[Value], counts: &[i64]) {
        measure(self.format, values, counts, &mut |knob, amount| {
            let bounds = self.seen.entry(knob).or_insert(Bounds { low: amount, high: amount });
            *bounds = Bounds { low: bounds.low.min(amount), high: bounds.high.max(amount) };
            if let Knob::Letter(input) = knob {
                self.letters.extend(char::from_u32(amount as u32).map(|letter| (input, letter)));
            }
        });
    }
}

pub fn number(value: &Value) -> Option<i128> {
    match value {
        Value::Int(small) => Some((*small).into()),
        Value::Big(big) => {
            let beyond = if *value < Value::Int(0) { -LARGEST } else { LARGEST };
            Some(big.to_i128().unwrap_or(beyond).clamp(-LARGEST, LARGEST))
        }
        _ => None,
    }
}

pub fn to_value(number: i128) -> Value {
    i64::try_from(number).map_or_else(|_| num_bigint::BigInt::from(number).into(), Value::Int)
}

/// Visits every quantity of a case that has a knob.
fn measure(format: &Format, values: &[Value], counts: &[i64], visit: &mut impl FnMut(Knob, i128)) {
    for (index, &count) in counts.iter().enumerate() {
        visit(Knob::Count(index), count.into());
    }
    for (input, (field, value)) in format.inputs.iter().zip(values).enumerate() {
        measure_value(input, Knob::Length(input), &field.annotation, value, visit);
    }
}

fn measure_value(
    input: usize,
    length: Knob,
    annotation: &Annotation,
    value: &Value,
    visit: &mut impl FnMut(Knob, i128),
) {
    if !matches!(annotation, Annotation::Fixed(_))
        && let Some(count) = length_of(value)
    {
        visit(length, count.into());
    }
    match value {
        Value::Int(_) | Value::Big(_) => {
            if let Some(number) = number(value) {
                visit(Knob::Number(input), number);
            }
        }
        Value::Bool(_) => {}
        Value::Str(word) => {
            for letter in word.chars() {
                visit(Knob::Letter(input), u32::from(letter).into());
            }
        }
        Value::Set(items) if *annotation == Annotation::Cells => {
            for (column, row) in items.iter().filter_map(crate::input::squares::from_value) {
                visit(Knob::Column(input), column.into());
                visit(Knob::Row(input), row.into());
            }
        }
        Value::Row(items) | Value::Set(items) => {
            for (index, item) in items.iter().enumerate() {
                measure_value(
                    input,
                    Knob::Inner(input),
                    annotation.item(index).unwrap_or(&Annotation::Any),
                    item,
                    visit,
                );
            }
        }
    }
}

/// Inputs as the game sees them, unless they hold a negative heap or a set has an item twice.
pub fn tidied_inputs(format: &Format, raw: &[Value]) -> Option<Vec<Value>> {
    format.inputs.iter().zip(raw).map(|(field, value)| tidied(&field.annotation, value)).collect()
}

fn tidied(annotation: &Annotation, value: &Value) -> Option<Value> {
    let Some(items) = value.items() else { return Some(value.clone()) };
    let items = items.iter().enumerate().map(|(index, item)| tidied(annotation.item(index)?, item));
    crate::input::collect(annotation, items.collect::<Option<_>>()?).ok()
}
