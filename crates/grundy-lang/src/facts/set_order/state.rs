//! What is known at one point of the program: each variable's value, and whether a set's order decided it.

use std::collections::BTreeMap;

use super::objects::{ObjectId, Value};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Local};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable<'m> {
    Local(Local),
    Global(&'m str),
}

impl<'m> Variable<'m> {
    pub fn of(expr: &'m Expr) -> Option<Self> {
        match &expr.kind {
            ExprKind::Local(local) => Some(Self::Local(*local)),
            ExprKind::Global(name) => Some(Self::Global(name)),
            _ => None,
        }
    }
}

/// Whether a variable may be read. The span is that of the loop over a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Definite,
    /// A total that the loop is still adding up. It is definite again once the loop has run to its end.
    Accumulating(Span),
    /// Assigned by some turn of the loop, and the order decides which.
    Leftover(Span),
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub value: Value,
    pub status: Status,
}

/// The default is the state of a point that is never reached.
#[derive(Clone, Debug, Default)]
pub struct State<'m> {
    pub is_reached: bool,
    pub variables: BTreeMap<Variable<'m>, Binding>,
    /// The collections that a loop over a set was changing when it stopped early.
    pub torn: BTreeMap<ObjectId, Span>,
}

impl<'m> State<'m> {
    pub fn start() -> Self {
        Self { is_reached: true, ..Self::default() }
    }

    pub fn binding(&self, variable: Variable<'m>) -> Option<&Binding> {
        self.variables.get(&variable)
    }

    pub fn status(&self, variable: Variable<'m>) -> Status {
        self.binding(variable).map_or(Status::Definite, |binding| binding.status)
    }

    pub fn set_status(&mut self, variable: Variable<'m>, status: Status) {
        if let Some(binding) = self.variables.get_mut(&variable) {
            binding.status = status;
        }
    }

    pub fn assign(&mut self, variable: Variable<'m>, value: Value) {
        self.variables.insert(variable, Binding { value, status: Status::Definite });
    }

    /// Lets this state stand for `other` too. Returns whether it changed.
    pub fn join(&mut self, other: &Self) -> bool {
        if !other.is_reached {
            return false;
        }
        if !self.is_reached {
            *self = other.clone();
            return true;
        }
        let sizes = (self.variables.len(), self.torn.len());
        let mut changed = false;
        for (variable, theirs) in &other.variables {
            let ours = self.variables.entry(*variable).or_insert_with(|| theirs.clone());
            changed |= ours.value.join(&theirs.value);
            changed |= theirs.status > ours.status;
            ours.status = ours.status.max(theirs.status);
        }
        self.torn.extend(&other.torn);
        changed || sizes != (self.variables.len(), self.torn.len())
    }
}
