//! Random and extreme inputs. Uniform ones nearly all look alike, so each collection gets a style.

use std::collections::HashSet;

use grundy_lang::{Annotation, Value};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Knob, Limits, to_value};
use crate::input::squares;
use crate::judge::format::{Format, Item, Length, Size};
use crate::judge::writer::{self, Written};

/// The most numbers and letters in one case.
pub const MOST_ITEMS: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Least,
    Greatest,
    /// Each quantity is at its lower or its upper bound.
    Corner,
    /// Collections have their greatest length, and random items.
    Longest,
    Anywhere,
}

/// How an input's numbers spread between their bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spread {
    Low,
    High,
    Even,
    /// Each number of digits is equally likely.
    Digits,
    /// Many numbers are the lowest allowed, since rules often treat the smallest sizes as special cases.
    LowOrHigh,
    LowOrEven,
}

pub struct Draw<'a> {
    pub format: &'a Format,
    pub limits: &'a Limits<'a>,
    pub random: &'a mut ChaCha8Rng,
    pub aim: Aim,
    /// From 0 to 1: the share of each range's digits that is in use.
    pub scale: f64,
    /// How far from its bound a value may be when the bound is aimed at.
    pub slack: i128,
    /// The items that may still be drawn.
    pub room: usize,
}

/// The case so far.
struct Drawn {
    values: Vec<Value>,
    counts: Vec<i64>,
    input: usize,
    spread: Spread,
    /// The squares that are already taken. Pieces seldom share a square.
    occupied: HashSet<Value>,
}

impl Draw<'_> {
    /// Inputs as they would be written, with the header of `like`. They may not be legal.
    pub fn case(&mut self, like: Option<(&[Value], &Written)>) -> Option<Vec<Value>> {
        let format = self.format;
        let mut drawn = Drawn {
            values: like.map_or_else(|| vec![Value::Int(0); format.inputs.len()], |(raw, _)| raw.to_vec()),
            counts: like.map_or_else(|| vec![0; format.counts.len()], |(_, written)| written.counts.clone()),
            input: 0,
            spread: Spread::Even,
            occupied: HashSet::new(),
        };
        let header = if like.is_some() { &[] } else { &format.header[..] };
        for item in header.iter().chain(&format.case).flatten() {
            match item {
                Item::Cases => {}
                Item::Count(index) => {
                    drawn.counts[*index] =
                        self.length(self.limits.knob(&Size::Count(*index)))?.try_into().ok()?;
                }
                Item::Input(index, lengths) => {
                    drawn.values[*index] = self.input(&mut drawn, *index, lengths)?
                }
            }
        }
        Some(drawn.values)
    }

    fn input(&mut self, drawn: &mut Drawn, index: usize, lengths: &[Length]) -> Option<Value> {
        use Spread::*;
        let annotation = &self.format.inputs[index].annotation;
        // Pairs and rows often describe a tree or a graph, and random numbers would seldom form one.
        let nested = annotation.item(0).is_some_and(|item| item.item(0).is_some());
        if nested && *annotation != Annotation::Cells && !self.limits.is_stated(Knob::Number(index)) {
            return None;
        }
        let spreads: &[Spread] = match (self.aim, annotation) {
            (Aim::Least, _) => &[Low],
            (Aim::Greatest, _) => &[High],
            (Aim::Corner, Annotation::Int) => &[Low, High],
            (Aim::Corner, _) => &[Low, High, LowOrHigh],
            (Aim::Longest, Annotation::Int) => &[High, Even],
            (_, Annotation::Int) => &[Low, High, Even, Even, Even, Digits, Digits],
            _ => &[Low, High, Even, Even, Digits, LowOrHigh, LowOrEven],
        };
        drawn.input = index;
        drawn.spread = *spreads.choose(self.random)?;
        if self.random.random_bool(0.1) {
            drawn.occupied.clear();
        }
        self.value(drawn, annotation, lengths, Knob::Length(index))
    }

    fn bounds(&self, knob: Knob) -> Option<Bounds> {
        let Bounds { low, high } = self.limits.bounds(knob)?;
        let scaled = low + ((high - low + 1) as f64).powf(self.scale) as i128;
        Some(Bounds { low, high: if self.scale < 1.0 { scaled.min(high) } else { high } })
    }

    fn number(&mut self, Bounds { low, high }: Bounds, spread: Spread) -> i128 {
        let near = self.slack.min(high - low);
        match spread {
            Spread::LowOrHigh | Spread::LowOrEven if self.random.random_bool(0.25) => low,
            Spread::Low => self.random.random_range(low..=low + near),
            Spread::High | Spread::LowOrHigh => self.random.random_range(high - near..=high),
            Spread::Even | Spread::LowOrEven => self.random.random_range(low..=high),
            Spread::Digits => {
                let bits = self.random.random_range(0..=(high - low + 1).ilog2());
                self.random.random_range(low..=low + ((high - low) >> bits))
            }
        }
    }

    fn length(&mut self, knob: Knob) -> Option<usize> {
        let spreads: &[Spread] = match self.aim {
            Aim::Least => &[Spread::Low],
            Aim::Greatest | Aim::Longest => &[Spread::High],
            Aim::Corner => &[Spread::Low, Spread::High],
            Aim::Anywhere => &[Spread::Even, Spread::Digits, Spread::Digits],
        };
        let bounds = self.bounds(knob)?;
        let spread = *spreads.choose(self.random)?;
        self.number(bounds, spread).try_into().ok()
    }

    fn value(
        &mut self,
        drawn: &mut Drawn,
        annotation: &Annotation,
        lengths: &[Length],
        knob: Knob,
    ) -> Option<Value> {
        let inner = Knob::Inner(drawn.input);
        match annotation {
            Annotation::Bool => return Some(Value::Bool(self.random.random())),
            Annotation::Int | Annotation::Any => {
                return Some(to_value(self.number(self.bounds(Knob::Number(drawn.input))?, drawn.spread)));
            }
            Annotation::Fixed(kinds) => {
                return kinds
                    .iter()
                    .map(|kind| self.value(drawn, kind, &[], inner))
                    .collect::<Option<_>>()
                    .map(Value::Row);
            }
            _ => {}
        }
        let length = match lengths.first() {
            Some(Length::Given(size)) => {
                writer::evaluate(size, &drawn.values, |index| Some(drawn.counts[index]))?.try_into().ok()?
            }
            _ => self.length(knob)?,
        };
        self.room = self.room.checked_sub(length)?;
        let lengths = lengths.get(1..).unwrap_or_default();
        match (annotation, annotation.item(0)) {
            (Annotation::Cells | Annotation::Set(_) | Annotation::FrozenSet(_), Some(item)) => {
                self.distinct(drawn, annotation, length, &mut |draw, drawn| {
                    draw.value(drawn, item, lengths, inner)
                })
            }
            (_, Some(item)) => {
                let items =
                    (0..length).map(|_| self.value(drawn, item, lengths, inner)).collect::<Option<_>>()?;
                Some(Value::Row(self.arranged(items)))
            }
            (_, None) => {
                let letters = self.limits.letters(drawn.input);
                let bounds = Bounds { low: 0, high: letters.len().checked_sub(1)? as i128 };
                let word = (0..length).map(|_| letters[self.number(bounds, drawn.spread) as usize]).collect();
                Some(Value::Str(self.arranged(word).into_iter().collect()))
            }
        }
    }

    /// A set, in no order.
    fn distinct(
        &mut self,
        drawn: &mut Drawn,
        annotation: &Annotation,
        length: usize,
        item: &mut dyn FnMut(&mut Self, &mut Drawn) -> Option<Value>,
    ) -> Option<Value> {
        let slack = self.slack;
        let mut own = HashSet::new();
        let mut items = Vec::new();
        self.slack += 2 * length as i128;
        for _ in 0..20 * length {
            let (found, taken) = match annotation {
                Annotation::Cells => (self.square(drawn.input)?, &mut drawn.occupied),
                _ => (item(self, drawn)?, &mut own),
            };
            if taken.insert(found.clone()) {
                items.push(found);
            }
            if items.len() == length {
                break;
            }
        }
        self.slack = slack;
        (items.len() == length).then_some(Value::Set(items))
    }

    fn square(&mut self, input: usize) -> Option<Value> {
        let mut along = |knob| self.number(self.limits.bounds(knob)?, Spread::Even).try_into().ok();
        Some(squares::to_value((along(Knob::Column(input))?, along(Knob::Row(input))?)))
    }

    /// Now and then sorted, all alike, or mirrored, which tends to make the second player win.
    fn arranged<T: Clone + Ord>(&mut self, mut items: Vec<T>) -> Vec<T> {
        let length = items.len();
        match self.random.random_range(0..10) {
            0 => items.sort_unstable(),
            1 => items.sort_unstable_by(|a, b| b.cmp(a)),
            2 if length > 0 => items = vec![items[0].clone(); length],
            3..=5 => {
                for index in 0..length / 2 {
                    items[length - 1 - index] = items[index].clone();
                }
                if self.random.random_bool(0.5) {
                    items.shuffle(self.random);
                }
            }
            _ => {}
        }
        items
    }
}
