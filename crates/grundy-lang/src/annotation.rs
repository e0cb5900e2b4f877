//! The types that a position or an input may have.

use std::fmt;

use itertools::Itertools;

use crate::value::Value;

/// A parameter's annotation, with aliases expanded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Annotation {
    Int,
    Bool,
    Str,
    Heaps,
    /// `Cells` by name: a `frozenset[tuple[int, int]]` that is typed and shown as squares.
    Cells,
    /// `tuple[A, B]`, of two or more items. `tuple[A]` is read as `tuple[A, ...]`.
    Fixed(Vec<Annotation>),
    /// `tuple[A, ...]`.
    Tuple(Box<Annotation>),
    List(Box<Annotation>),
    Set(Box<Annotation>),
    FrozenSet(Box<Annotation>),
    /// An item of a bare `tuple`, `list`, `set` or `frozenset`.
    Any,
}

impl Annotation {
    /// The annotation of a collection's item at `index`; `None` for a scalar, a `str` or past the end.
    pub fn item(&self, index: usize) -> Option<&Annotation> {
        static SQUARE: std::sync::LazyLock<Annotation> =
            std::sync::LazyLock::new(|| Annotation::Fixed(vec![Annotation::Int; 2]));
        match self {
            Self::Int | Self::Bool | Self::Str => None,
            Self::Heaps => Some(&Self::Int),
            Self::Cells => Some(&SQUARE),
            Self::Fixed(items) => items.get(index),
            Self::Tuple(item) | Self::List(item) | Self::Set(item) | Self::FrozenSet(item) => Some(item),
            Self::Any => Some(&Self::Any),
        }
    }

    /// Whether `value` has this type, and keeps the invariants of [`Value`].
    pub fn admits(&self, value: &Value) -> bool {
        let admits_items = |items: &[Value]| {
            items
                .iter()
                .enumerate()
                .all(|(index, item)| self.item(index).is_some_and(|inner| inner.admits(item)))
        };
        match (self, value) {
            (Self::Int | Self::Any, Value::Int(_)) => true,
            (Self::Int | Self::Any, Value::Big(number)) => i64::try_from(&**number).is_err(),
            (Self::Bool | Self::Any, Value::Bool(_)) | (Self::Str | Self::Any, Value::Str(_)) => true,
            (Self::Heaps, Value::Row(items)) => {
                admits_items(items)
                    && items.is_sorted()
                    && items.first().is_none_or(|least| *least > Value::Int(0))
            }
            (Self::Fixed(inner), Value::Row(items)) => inner.len() == items.len() && admits_items(items),
            (Self::Tuple(_) | Self::List(_) | Self::Any, Value::Row(items)) => admits_items(items),
            (Self::Cells | Self::Set(_) | Self::FrozenSet(_) | Self::Any, Value::Set(items)) => {
                admits_items(items) && items.is_sorted_by(|a, b| a < b)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, item, tail) = match self {
            Self::Int => return f.write_str("int"),
            Self::Bool => return f.write_str("bool"),
            Self::Str => return f.write_str("str"),
            Self::Heaps => return f.write_str("Heaps"),
            Self::Cells => return f.write_str("Cells"),
            Self::Any => return f.write_str("Any"),
            Self::Fixed(items) => return write!(f, "tuple[{}]", items.iter().format(", ")),
            Self::Tuple(item) => ("tuple", item, ", ..."),
            Self::List(item) => ("list", item, ""),
            Self::Set(item) => ("set", item, ""),
            Self::FrozenSet(item) => ("frozenset", item, ""),
        };
        if **item == Self::Any { f.write_str(name) } else { write!(f, "{name}[{item}{tail}]") }
    }
}
