//! Reads `Heaps` as a numbered row, for moves that are written with indices.
//!
//! The heaps become a [`Run`] whose item at `k` is the `k`th smallest, so indices are ordinary integers. A list
//! that is made from them stays a run as items are changed, put in and taken out.

use super::reader::{Read, Reader};
use super::runs::Run;
use super::symbol::{CollectionKind, Order, Seq, Symbol};
use super::term::{Binder, Builtin, Each, Relation, Term, Var, Vars};
use super::{Fault, Form, Reading};
use crate::annotation::Annotation;
use crate::contract::Entry;
use crate::facts::set_order::Outcome;
use crate::syntax::{Module, Operator};

/// A numbered reading is exact only for positions of at most this many heaps.
pub const MOST_NUMBERED: usize = 63;

/// The parameter that is read as a numbered row.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    heaps: Var,
    /// Whether a sum of slices, or a list with one index left out, is numbered too. That makes long terms, so it is
    /// done only if it is needed.
    joins: bool,
}

/// The forms of a function whose one parameter is `heaps`. [`heap_place`] tells which terms are its items.
pub fn numbered(module: &Module, vars: &mut Vars, entry: Entry, heaps: Var) -> Read<Reading<Vec<Form>>> {
    let position = [heaps];
    let fields = super::fields(vars, &position);
    super::check_set_order(module, vars, entry.name(), &position, Outcome::Positions(&fields))?;
    let mut read = |joins| {
        let mut reader = Reader::new(module, vars);
        reader.numbering = Some(Numbering { heaps, joins });
        reader.read_function(entry.name(), &position, |reader, result| reader.moves(result, &position))
    };
    read(false).or_else(|_| read(true))
}

/// The index of the heap that a term of a numbered reading stands for, if it stands for one.
pub fn heap_place(term: &Term, heaps: Var) -> Option<Term> {
    match term {
        Term::Field(var, place) if *var == heaps => Some(Term::Int(*place as i64)),
        Term::Lookup(table, place) if table.iter().cloned().eq(all_heaps(heaps)) => Some(Term::clone(place)),
        _ => None,
    }
}

/// The least that a term of a numbered reading can be, where that is plain.
pub fn least_value(term: &Term, heaps: Var) -> Option<i64> {
    let least = |term| least_value(term, heaps);
    match term {
        Term::Int(n) => Some(*n),
        Term::Binary(Operator::Add, a, b) => least(a)?.checked_add(least(b)?),
        Term::Binary(Operator::Subtract, a, b) => least(a)?.checked_sub(b.as_int()?),
        Term::If(_, then, orelse) => Some(least(then)?.min(least(orelse)?)),
        _ => heap_place(term, heaps).map(|_| 1),
    }
}

fn all_heaps(heaps: Var) -> impl Iterator<Item = Term> {
    (0..MOST_NUMBERED).map(move |place| Term::Field(heaps, place))
}

fn heap_at(heaps: Var, place: Term) -> Symbol {
    Term::lookup(all_heaps(heaps).collect(), place).into()
}

/// A change to one place of a list.
enum Change {
    Set(Symbol),
    Insert(Symbol),
    Delete,
}

impl Reader<'_> {
    /// The value of `var`, if it is the numbered parameter.
    pub(super) fn numbered_parameter(&mut self, var: Var) -> Option<Symbol> {
        self.numbering.filter(|numbering| numbering.heaps == var)?;
        Some(self.indexed(CollectionKind::Heaps, 0.into(), Term::Len(var), |at| heap_at(var, at)).into())
    }

    /// Whether `item` is plainly at least `bound`, in a numbered reading.
    pub(super) fn is_at_least(&self, item: &Symbol, bound: i64) -> bool {
        matches!((item, self.numbering), (Symbol::Term(term), Some(Numbering { heaps, .. }))
            if least_value(term, heaps).is_some_and(|least| least >= bound))
    }

    /// The index of the heap that `item` is, in a numbered reading.
    fn heap_place(&self, item: &Symbol) -> Option<Term> {
        let Symbol::Term(term) = item else { return None };
        heap_place(term, self.numbering?.heaps)
    }

    /// `a + b` as one run, if both are runs of the same kind.
    pub(super) fn join_runs(&mut self, a: &Seq, b: &Seq) -> Read<Option<Seq>> {
        let Some(Numbering { heaps, joins: true }) = self.numbering else { return Ok(None) };
        let (Some(first), Some(second)) = (Run::of(a), Run::of(b)) else { return Ok(None) };
        let can_add = matches!(a.kind, CollectionKind::Heaps | CollectionKind::List | CollectionKind::Tuple);
        if a.kind != b.kind || !can_add {
            return Ok(None);
        }
        let split = first.length();
        if a.kind == CollectionKind::Heaps {
            // A sum of `Heaps` is sorted, so the two must be in order already.
            let last = self.heap_place(&first.at(split.clone() - 1));
            let Some((last, next)) = last.zip(self.heap_place(&second.at(0.into()))) else { return Ok(None) };
            let has_both = split.clone().above(0) & second.length().above(0);
            self.hazard(Fault::Inexact, has_both & last.above(next))?;
        }
        let length = split.clone() + second.length();
        let item = |at: Term| {
            let is_early = at.clone().below(split.clone());
            let early = first.at(at.clone());
            let late = second.at(at - split);
            if let (Symbol::Term(early), Symbol::Term(late)) = (&early, &late)
                && let Some(early) = heap_place(early, heaps)
                && let Some(late) = heap_place(late, heaps)
            {
                return heap_at(heaps, is_early.choose(early, late));
            }
            Symbol::merge(is_early, early, late)
        };
        Ok(Some(self.indexed(a.kind, 0.into(), length, item)))
    }

    /// The items of a list comprehension as one run, if it only leaves out one index.
    pub(super) fn close_gap(&mut self, seq: &Seq) -> Option<Seq> {
        self.numbering.filter(|numbering| numbering.joins)?;
        let [piece] = &seq.pieces[..] else { return None };
        let [Binder::Range { var, start, stop, step: step @ Term::Int(1) }] = &piece.binders[..] else {
            return None;
        };
        let Term::Compare(Relation::NotEqual, a, b) = &piece.guard else { return None };
        let own = Term::Var(*var);
        let gap = Term::clone(if **a == own { b } else { a });
        if (**a != own && **b != own) || gap.mentions(*var) {
            return None;
        }
        let run = Run::of(&Seq { pieces: vec![Each { guard: Term::Bool(true), ..piece.clone() }], ..*seq })?;
        let at = gap.clone() - start.clone();
        Some(self.changed(&run, &at, Change::Delete, gap.in_range(start, stop, step)))
    }

    /// The run in a list of numbers that was made in this turn of every loop, in a numbered reading.
    fn run_in(&self, list: &Symbol) -> Option<Run> {
        let Symbol::Cell(id) = *list else { return None };
        let cell = &self.cells[id];
        let is_own = self.loops.iter().all(|active| active.began < cell.born);
        if self.numbering.is_none() || !is_own || cell.seq.kind != CollectionKind::List {
            return None;
        }
        let run = Run::of(&cell.seq)?;
        if matches!(cell.seq.pieces[0].item, Symbol::Term(_)) { Some(run) } else { None }
    }

    /// Calls a method that changes one place of a run, and gives its result. `None` if it is no such call.
    pub(super) fn change_run(
        &mut self,
        list: &Symbol,
        method: &str,
        arguments: &[Symbol],
    ) -> Read<Option<Symbol>> {
        let Some(run) = self.run_in(list) else { return Ok(None) };
        let length = run.length();
        let (at, change) = match (method, arguments) {
            ("__setitem__", [Symbol::Term(index), new @ Symbol::Term(_)]) => {
                (self.offset(index.clone().number(), length)?, Change::Set(new.clone()))
            }
            ("pop" | "__delitem__", [Symbol::Term(index)]) => {
                (self.offset(index.clone().number(), length)?, Change::Delete)
            }
            ("pop", []) => (self.offset((-1).into(), length)?, Change::Delete),
            ("append", [new @ Symbol::Term(_)]) => (length, Change::Insert(new.clone())),
            ("insert", [Symbol::Term(index), new @ Symbol::Term(_)]) => {
                let index = index.clone().number();
                let from_end = Term::call(Builtin::Max, vec![length.clone() + index.clone(), 0.into()]);
                let from_front = Term::call(Builtin::Min, vec![index.clone(), length]);
                (index.below(0).choose(from_end, from_front), Change::Insert(new.clone()))
            }
            _ => return Ok(None),
        };
        self.rewrite(list, |reader, _, when| Ok(reader.changed(&run, &at, change, when)))?;
        Ok(Some(if method == "pop" { run.at(at) } else { Symbol::None }))
    }

    /// The list that `run` becomes, if the change at `at` is made only `when` this holds.
    fn changed(&mut self, run: &Run, at: &Term, change: Change, when: Term) -> Seq {
        let (growth, new) = match change {
            Change::Set(new) => (0, Some(new)),
            Change::Insert(new) => (1, Some(new)),
            Change::Delete => (-1, None),
        };
        let length = run.length() + when.clone().choose(growth, 0);
        self.indexed(CollectionKind::List, 0.into(), length, |index| {
            let has_moved = when.clone() & index.clone().at_least(at.clone());
            let old = run.at(index.clone() - has_moved.choose(growth, 0));
            match new {
                Some(new) => Symbol::merge(when & index.equals(at.clone()), new, old),
                None => old,
            }
        })
    }

    /// The numbered heaps of `seq` without one of them, and the condition that it was there.
    fn excluding(&self, seq: &Seq, heap: &Symbol) -> Option<(Seq, Term)> {
        let place = self.heap_place(heap)?;
        let [piece] = &seq.pieces[..] else { return None };
        let [Binder::Range { var, start, stop, step }] = &piece.binders[..] else { return None };
        let own = Term::Var(*var);
        if !seq.counted || !seq.kind.is_indexed() || self.heap_place(&piece.item)? != own {
            return None;
        }
        let was_there = place.clone().in_range(start, stop, step) & piece.guard.replace(&own, &place);
        let rest = Each { guard: piece.guard.clone() & !own.equals(place), ..piece.clone() };
        Some((Seq { pieces: vec![rest], order: Order::Lost, ..*seq }, was_there))
    }

    /// `seq` after `remove(heap)`. That may take out an equal heap instead, so the order is lost.
    pub(super) fn without_heap(&mut self, seq: &Seq, heap: &Symbol) -> Read<Option<Seq>> {
        let Some((rest, was_there)) = self.excluding(seq, heap) else { return Ok(None) };
        self.hazard(Fault::Inexact, !was_there)?;
        Ok(Some(rest))
    }

    /// `pick(seq, count)`, if `seq` holds numbered heaps.
    pub(super) fn pick_heaps(&mut self, mut seq: Seq, count: i64) -> Read<Option<Seq>> {
        let mut picks = Each::one(Vec::new());
        for _ in 0..count {
            let Some(piece) = self.open(&seq)?.pop() else { return Ok(None) };
            let Some((rest, _)) = self.excluding(&seq, &piece.item) else { return Ok(None) };
            picks.binders.extend(piece.binders);
            picks.guard = picks.guard & piece.guard;
            picks.item.push(piece.item);
            seq = rest;
        }
        picks.item.push(Seq { fresh: false, ..seq }.into());
        let pieces = vec![picks.with(Symbol::tuple(picks.item.clone()))];
        Ok(Some(Seq { order: Order::Lost, counted: false, ..Seq::new(CollectionKind::Iterator, pieces) }))
    }

    /// `permutations(seq, 2)`, if `seq` is a run in a numbered reading.
    pub(super) fn ordered_pairs(&mut self, seq: &Seq) -> Option<Seq> {
        let run = self.numbering.and(Run::of(seq))?;
        let [first, second] = ["i", "j"].map(|name| self.vars.fresh(name, Annotation::Int));
        let range = |var| Binder::Range { var, start: 0.into(), stop: run.length(), step: 1.into() };
        let pairs = Each {
            binders: vec![range(first), range(second)],
            guard: !Term::Var(first).equals(Term::Var(second)),
            item: Symbol::tuple([first, second].map(|var| run.at(Term::Var(var)))),
        };
        Some(Seq::new(CollectionKind::Iterator, vec![pairs]))
    }
}
