//! What a stretch of code reads and changes, of all that was there before it began.

use std::collections::BTreeSet;

use super::Pass;
use super::loops::UnorderedLoop;
use super::objects::{ObjectId, ObjectKind, Value};
use super::state::{Status, Variable};
use crate::source::Span;
use crate::syntax::Operator;

/// A way to use a collection. Uses of one sort commute with each other, `Other` aside, and with no other sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use<'m> {
    Read,
    Add,
    Remove,
    /// It commutes only as far as the items go: the list is scrambled.
    Append,
    /// `items[key] op= amount`, or the same on a whole set; named by the operator's symbol.
    Combine(&'static str),
    /// A lookup in a `defaultdict`, which may insert the key.
    Insert,
    /// A store of the constant with this text.
    StoreConstant(&'m str),
    /// A store to a place, with this text, that no other turn of the loop stores to.
    StoreOwn(&'m str),
    /// A test for a member and its addition or removal, as one step at this place.
    Claim(Span),
    Other,
}

impl Use<'_> {
    /// The sort of `op=`, for an operator whose uses commute.
    pub fn combining(op: Operator) -> Self {
        match op {
            Operator::Add | Operator::Subtract => Self::Combine("+"),
            Operator::Multiply | Operator::And | Operator::Or | Operator::Xor => Self::Combine(op.symbol()),
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Default)]
pub struct Effects<'m> {
    pub uses: BTreeSet<(ObjectId, Use<'m>)>,
    pub variables: BTreeSet<Variable<'m>>,
}

impl Effects<'_> {
    /// Returns whether it changed.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = (self.uses.len(), self.variables.len());
        self.uses.extend(&other.uses);
        self.variables.extend(&other.variables);
        before != (self.uses.len(), self.variables.len())
    }

    pub fn changed_objects(&self) -> BTreeSet<ObjectId> {
        self.uses.iter().filter(|(_, how)| *how != Use::Read).map(|(id, _)| *id).collect()
    }
}

pub enum Purpose<'m> {
    Loop(UnorderedLoop<'m>),
    Iterator,
    /// A call. It records its uses of its own objects too, since a recursive call may be given them.
    Call,
}

/// A stretch of code that is being run, and whose effects are wanted.
pub struct Scope<'m> {
    pub purpose: Purpose<'m>,
    /// How many calls were open when it began.
    pub depth: usize,
    pub effects: Effects<'m>,
    /// The objects that were made inside it.
    pub born: BTreeSet<ObjectId>,
}

impl<'m> Pass<'m> {
    pub(super) fn open_scope(&mut self, purpose: Purpose<'m>) {
        let depth = self.frames.len();
        self.scopes.push(Scope { purpose, depth, effects: Effects::default(), born: BTreeSet::new() });
    }

    pub(super) fn close_scope(&mut self) -> Scope<'m> {
        self.scopes.pop().expect("a scope is open")
    }

    /// The loops over sets that the current function is in.
    pub(super) fn own_loops(&mut self) -> impl Iterator<Item = &mut UnorderedLoop<'m>> {
        let depth = self.frames.len();
        self.scopes.iter_mut().filter_map(move |scope| match &mut scope.purpose {
            Purpose::Loop(unordered) if scope.depth == depth => Some(unordered),
            _ => None,
        })
    }

    pub(super) fn record(&mut self, value: &Value, how: Use<'m>) {
        for id in &value.objects {
            self.record_for_each(*id, how, |_| None);
        }
    }

    /// Records a use. For a loop of the current function, `special` may know a better sort for it.
    pub(super) fn record_for_each(
        &mut self,
        id: ObjectId,
        how: Use<'m>,
        special: impl Fn(&UnorderedLoop<'m>) -> Option<Use<'m>>,
    ) {
        if let Some(span) = self.state.torn.get(&id) {
            self.order_shows_at(*span);
        }
        let object = &self.learned.objects.all[id];
        // Once the file has loaded, a top-level dict may change only as a cache, which cannot be seen.
        let is_cache = object.is_top_level && object.kind.is_dict() && !self.at_top_level;
        if !object.kind.is_mutable() || is_cache {
            return;
        }
        let depth = self.frames.len();
        for scope in &mut self.scopes {
            if scope.born.contains(&id) && !matches!(scope.purpose, Purpose::Call) {
                continue;
            }
            let mut how = how;
            if let Purpose::Loop(unordered) = &mut scope.purpose {
                if scope.depth == depth {
                    how = special(unordered).unwrap_or(how);
                }
                let is_push = unordered.worklist.objects.contains(&id);
                if matches!(how, Use::Append | Use::Combine(_)) && !is_push {
                    unordered.note_counting();
                }
            }
            scope.effects.uses.insert((id, how));
        }
    }

    pub(super) fn read_deeply(&mut self, value: &Value) {
        for one in self.reachable(value) {
            self.record(&one, Use::Read);
        }
    }

    pub(super) fn note_variable(&mut self, variable: Variable<'m>) {
        if let Status::Accumulating(span) | Status::Leftover(span) = self.state.status(variable) {
            self.order_shows_at(span);
        }
        for scope in &mut self.scopes {
            scope.effects.variables.insert(variable);
        }
    }

    pub(super) fn replay(&mut self, effects: &Effects<'m>) {
        for (id, how) in &effects.uses {
            self.record_for_each(*id, *how, |_| None);
        }
        for variable in &effects.variables {
            self.note_variable(*variable);
        }
    }

    /// Makes an iterator. `work` gives its items, and says whether they come in the order of a set.
    ///
    /// The work is done at once, and its effects are repeated wherever the iterator is consumed.
    pub(super) fn make_iterator(&mut self, work: impl FnOnce(&mut Self) -> (Value, bool)) -> Value {
        self.open_scope(Purpose::Iterator);
        let (items, unordered) = work(self);
        let mut effects = self.close_scope().effects;
        effects.variables.retain(|variable| self.state.binding(*variable).is_some());
        let made = self.gather(ObjectKind::Iterator, &items, unordered);
        let objects = &mut self.learned.objects;
        objects.changed |= objects.all[made.id()].deferred.join(&effects);
        made
    }

    pub(super) fn run_deferred(&mut self, value: &Value) {
        for one in value.each() {
            let effects = self.object(&one).deferred.clone();
            self.replay(&effects);
        }
    }

    /// For an iterable that is read only until the answer is known: the order must not decide what is changed.
    pub(super) fn may_stop_early(&mut self, value: &Value) {
        for one in value.each() {
            if self.is_unordered(&one) && !self.object(&one).deferred.changed_objects().is_empty() {
                self.order_shows();
            }
        }
    }
}
