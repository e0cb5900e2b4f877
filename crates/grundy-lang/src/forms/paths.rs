//! Paths through the code: their conditions and variables, and how they branch and join.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::reader::{InlinedCall, Read, Reader};
use super::symbol::Symbol;
use super::term::Term;
use crate::syntax::Local;

/// The conditions that hold on a path. Paths that branch share the start of the list.
pub(super) type Conditions = Vec<Rc<Term>>;

#[derive(Clone, Default)]
pub(super) struct Path {
    pub conditions: Conditions,
    pub locals: BTreeMap<Local, Symbol>,
}

impl Path {
    pub fn is_dead(&self) -> bool {
        self.conditions.last().is_some_and(|last| **last == Term::Bool(false))
    }

    pub fn condition(&self) -> Term {
        beyond(&Vec::new(), &self.conditions)
    }

    pub fn assume(&mut self, condition: Term) {
        if condition != Term::Bool(true) && !self.is_dead() {
            self.conditions.push(Rc::new(condition));
        }
    }
}

/// The conjunction of the `conditions` that come after the prefix shared with `base`.
pub(super) fn beyond(base: &Conditions, conditions: &Conditions) -> Term {
    let shared = base.iter().zip(conditions).take_while(|(a, b)| Rc::ptr_eq(a, b)).count();
    Term::all(conditions[shared..].iter().map(|condition| Term::clone(condition)))
}

/// A path that has jumped out of the code being run, and how many writes there had been by then.
#[derive(Clone)]
pub(super) struct Exit {
    pub path: Path,
    pub writes: usize,
}

impl Reader<'_> {
    /// Runs `arm` on each side of `test`, as far as that side can be reached, and joins the two paths.
    pub fn branch<T>(
        &mut self,
        test: &Term,
        mut arm: impl FnMut(&mut Self, bool) -> Read<T>,
    ) -> Read<[Option<T>; 2]> {
        if self.is_fact(test) {
            return Ok([Some(arm(self, true)?), None]);
        } else if self.is_fact(&!test.clone()) {
            return Ok([None, Some(arm(self, false)?)]);
        }
        let before = self.path.clone();
        let exits = self.exits();
        self.path.assume(test.clone());
        let then = arm(self, true)?;
        let first = std::mem::replace(&mut self.path, before.clone());
        self.path.assume(!test.clone());
        let orelse = arm(self, false)?;
        let total = self.exits() == exits;
        self.join(&before.conditions, vec![first], total)?;
        Ok([Some(then), Some(orelse)])
    }

    fn is_fact(&self, test: &Term) -> bool {
        test.conjuncts().iter().all(|test| self.loops.iter().any(|active| active.facts.contains(test)))
    }

    /// The current path, as one that jumps out here.
    pub fn exit(&self) -> Exit {
        Exit { path: self.path.clone(), writes: self.writes.len() }
    }

    /// How many paths have jumped out of the code being run.
    pub fn exits(&self) -> usize {
        let count = |frame: &InlinedCall| {
            frame.returns.len() + frame.raises + frame.breaks.len() + frame.continues.len()
        };
        self.frames.last().map_or(0, count)
    }

    /// Merges `others`, which branched from the current path after `base`, back into it. `total` means that
    /// no other path has left since then, so the merged path needs no extra condition.
    pub fn join(&mut self, base: &Conditions, mut others: Vec<Path>, total: bool) -> Read<()> {
        others.push(std::mem::take(&mut self.path));
        others.retain(|path| !path.is_dead());
        let guards: Vec<Term> = others.iter().map(|path| beyond(base, &path.conditions)).collect();
        let mut locals = others.pop().map(|path| path.locals).unwrap_or_default();
        self.path.conditions = base.clone();
        for (other, guard) in others.iter().zip(shorten_guards(&guards)).rev() {
            self.spend(locals.len() + guard.size())?;
            for (local, mine) in &mut locals {
                let theirs = other.locals.get(local).unwrap_or(&Symbol::Unknown);
                if mine != theirs {
                    *mine = self.merge(&guard, theirs.clone(), mine.clone())?;
                }
            }
            for local in other.locals.keys() {
                locals.entry(*local).or_insert(Symbol::Unknown);
            }
        }
        self.path.locals = locals;
        if !total {
            self.path.assume(Term::any(guards));
        }
        Ok(())
    }

    pub fn merge(&mut self, test: &Term, then: Symbol, orelse: Symbol) -> Read<Symbol> {
        if then == Symbol::Unknown || orelse == Symbol::Unknown {
            return Ok(Symbol::Unknown);
        } else if then == orelse {
            return Ok(then);
        }
        let merged = Symbol::merge(test.clone(), self.settle(then)?, self.settle(orelse)?);
        self.spend_on(&merged)?;
        Ok(merged)
    }
}

/// Shortens mutually exclusive guards for an `if`/`elif` chain, by dropping from each the conditions that
/// follow from the failure of the earlier ones.
pub(super) fn shorten_guards(guards: &[Term]) -> Vec<Term> {
    let mut known = std::collections::HashSet::new();
    let shorten = |guard: &Term| {
        let short = Term::all(guard.conjuncts().iter().filter(|term| !known.contains(*term)).cloned());
        known.extend((!short.clone()).conjuncts().iter().cloned());
        short
    };
    guards.iter().map(shorten).collect()
}
