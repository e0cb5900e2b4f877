//! The quantities that a rule may be built from.
//!
//! Inputs are first seen as numbers, collections of numbers and words. A family then makes features
//! of those. To add a feature, add it to a family, or add a family to [`FAMILIES`].

mod collections;
mod numbers;
pub mod relations;
mod words;

use std::collections::BTreeSet;

use grundy_lang::contract::Field;
use grundy_lang::{Annotation, Value};

use super::code::Code;
use super::term::{Quantity, Term};

/// Which features a rule may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Arithmetic and totals.
    Totals,
    /// Those and xor, which can be proved only of a game that is a sum.
    Provable,
    Any,
}

type Family = fn(&InputParts) -> Vec<Term>;

/// Among features that cost the same, the earlier is preferred.
const FAMILIES: [(Reach, Family); 16] = [
    (Reach::Totals, numbers::themselves),
    (Reach::Totals, numbers::extremes),
    (Reach::Totals, numbers::remainders),
    (Reach::Totals, collections::totals),
    (Reach::Provable, collections::nim_sums),
    (Reach::Any, numbers::bits),
    (Reach::Any, numbers::factors),
    (Reach::Any, numbers::roots),
    (Reach::Any, numbers::scales),
    (Reach::Any, collections::columns),
    (Reach::Any, collections::extremes),
    (Reach::Any, collections::multiplicities),
    (Reach::Any, collections::places),
    (Reach::Any, collections::gaps),
    (Reach::Any, collections::with_parameters),
    (Reach::Any, words::letters),
];

/// A number, and a bound below it on every input.
pub struct Number {
    pub term: Term,
    pub least: i64,
    /// Starts the names of quantities made from it.
    prefix: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// A list or a tuple.
    Given,
    /// `Heaps`.
    Ascending,
    /// A set, or a list whose order means nothing.
    None,
}

/// A collection of integers.
pub struct Collection {
    pub items: Quantity<Vec<i64>>,
    pub order: Order,
    never_empty: bool,
    least: i64,
    prefix: String,
}

/// A string, and the letters that have been seen in it.
pub struct Word {
    pub text: Quantity<Vec<char>>,
    pub alphabet: Vec<char>,
    prefix: String,
}

/// The inputs, sorted into the numbers, collections and words that features are made from.
pub struct InputParts<'a> {
    known: &'a [&'a [Value]],
    /// The number of inputs.
    inputs: usize,
    pub numbers: Vec<Number>,
    collections: Vec<Collection>,
    pub words: Vec<Word>,
    /// Truth values, and the lengths of collections that hold no plain integers.
    others: Vec<Term>,
}

pub fn int(value: &Value) -> i64 {
    match value {
        Value::Bool(truth) => i64::from(*truth),
        _ => value.as_int().unwrap_or(0),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.items().unwrap_or_default()
}

pub fn ints(value: &Value) -> Vec<i64> {
    items(value).iter().map(int).collect()
}

fn letters(value: &Value) -> Vec<char> {
    match value {
        Value::Str(text) => text.chars().collect(),
        _ => items(value).iter().flat_map(letters).collect(),
    }
}

impl<'a> InputParts<'a> {
    /// What `known` never shows, such as a zero or an empty list, is taken not to occur.
    pub fn new(fields: &[Field], derived: &[Term], known: &'a [&'a [Value]]) -> Self {
        let mut input_parts = Self {
            known,
            inputs: fields.len(),
            numbers: Vec::new(),
            collections: Vec::new(),
            words: Vec::new(),
            others: Vec::new(),
        };
        let is_int = |field: &Field| matches!(field.annotation, Annotation::Int);
        for (place, field) in fields.iter().enumerate() {
            let alone = fields.iter().filter(|other| is_int(other) == is_int(field)).count() == 1;
            let prefix = if alone { String::new() } else { format!("{}_", field.name) };
            let value = Quantity::new(Code::parameter(place), move |inputs| inputs[place].clone());
            input_parts.add(&value, &field.annotation, &prefix);
        }
        for term in derived {
            input_parts
                .add_number(term.clone(), &format!("{}_", term.code.name.as_deref().unwrap_or_default()));
        }
        input_parts
    }

    pub fn features(&self, reach: Reach) -> Vec<Term> {
        FAMILIES.iter().filter(|(needs, _)| *needs <= reach).flat_map(|(_, family)| family(self)).collect()
    }

    fn add(&mut self, value: &Quantity<Value>, annotation: &Annotation, prefix: &str) {
        match annotation {
            Annotation::Int => self.add_number(value.seen_as(|value| int(&value)), prefix),
            Annotation::Bool => self.others.push(value.flag(["$0", "not $0"], 0, |value| int(&value) != 0)),
            Annotation::Str => self.add_word(value.seen_as(|value| letters(&value)), prefix),
            Annotation::Fixed(annotations) => {
                for (place, annotation) in annotations.iter().enumerate() {
                    let pick = move |value: Value| items(&value).get(place).cloned().unwrap_or(Value::Int(0));
                    self.add(&value.map(&format!("$0[{place}]"), 0, pick), annotation, prefix);
                }
            }
            Annotation::Heaps => self.add_items(value, annotation, Order::Ascending, prefix),
            Annotation::Tuple(_) | Annotation::List(_) => {
                self.add_items(value, annotation, Order::Given, prefix)
            }
            Annotation::Set(_) | Annotation::FrozenSet(_) | Annotation::Cells => {
                self.add_items(value, annotation, Order::None, prefix);
            }
            Annotation::Any => {}
        }
    }

    fn add_number(&mut self, term: Term, prefix: &str) {
        let least = self.known.iter().map(|inputs| term.of(inputs)).min().unwrap_or(0);
        self.numbers.push(Number { term, least, prefix: prefix.into() });
    }

    fn add_items(&mut self, value: &Quantity<Value>, annotation: &Annotation, order: Order, prefix: &str) {
        let all =
            |test: fn(&Value) -> bool| self.known.iter().all(|row| items(&value.of(row)).iter().all(test));
        if all(|item| matches!(item, Value::Int(_) | Value::Bool(_))) {
            let items = value.seen_as(|value| ints(&value));
            let never_empty = self.known.iter().all(|inputs| !items.of(inputs).is_empty());
            return self.add_collection(items, order, never_empty, prefix);
        }
        let nested = all(|item| item.items().is_some_and(|inner| inner.iter().all(|x| x.as_int().is_some())));
        if all(|item| matches!(item, Value::Str(_))) && order == Order::Given {
            let joined = value.map("\"\".join($0)", 1, |value| letters(&value));
            self.add_word(joined.named(format!("{prefix}letters")), prefix);
        }
        self.others.push(value.map("len($0)", 1, |value| items(&value).len() as i64));
        if nested {
            let pairs = matches!(annotation.item(0), Some(Annotation::Fixed(pair)) if pair.len() == 2);
            self.add_nested(value, pairs, prefix);
        }
    }

    /// Edges, squares or the rows of a grid, as collections of integers.
    fn add_nested(&mut self, value: &Quantity<Value>, pairs: bool, prefix: &str) {
        type View = (&'static str, &'static str, fn(Vec<i64>) -> Vec<i64>);
        const OF_ROWS: [View; 3] = [
            ("entries", "[x for row in $0 for x in row]", |row| row),
            ("lengths", "[len(row) for row in $0]", |row| vec![row.len() as i64]),
            ("sums", "[sum(row) for row in $0]", |row| vec![row.iter().sum()]),
        ];
        const OF_PAIRS: [View; 5] = [
            ("ends", "[x for pair in $0 for x in pair]", |pair| pair),
            ("xs", "[x for x, _ in $0]", |pair| vec![pair[0]]),
            ("ys", "[y for _, y in $0]", |pair| vec![pair[1]]),
            ("diagonals", "[x + y for x, y in $0]", |pair| vec![pair[0] + pair[1]]),
            ("distances", "[abs(x - y) for x, y in $0]", |pair| vec![(pair[0] - pair[1]).abs()]),
        ];
        for &(name, template, view) in if pairs { &OF_PAIRS[..] } else { &OF_ROWS[..] } {
            let name = format!("{prefix}{name}");
            let flat =
                value.map(template, 2, move |value| items(&value).iter().map(ints).flat_map(view).collect());
            self.add_bag(flat.named(&name), &name);
        }
    }

    fn add_word(&mut self, text: Quantity<Vec<char>>, prefix: &str) {
        let alphabet: BTreeSet<char> = self.known.iter().flat_map(|inputs| text.of(inputs)).collect();
        let word = Word { text, alphabet: alphabet.into_iter().collect(), prefix: prefix.into() };
        for (name, items) in words::as_numbers(&word) {
            self.add_collection(items.named(&name), Order::Given, false, &format!("{name}_"));
        }
        self.words.push(word);
    }

    /// A list whose order means nothing.
    fn add_bag(&mut self, items: Quantity<Vec<i64>>, name: &str) {
        self.add_collection(items, Order::None, false, &format!("{name}_"));
    }

    fn add_collection(&mut self, items: Quantity<Vec<i64>>, order: Order, never_empty: bool, prefix: &str) {
        let least = self.known.iter().flat_map(|inputs| items.of(inputs)).min().unwrap_or(0);
        self.collections.push(Collection { items, order, never_empty, least, prefix: prefix.into() });
    }
}
