//! Sequences whose item is a term of its index: ranges, what is mapped from them, and long constant lists.

use super::reader::{Read, Reader};
use super::symbol::{CollectionKind, Order, Seq, Symbol};
use super::term::{Binder, Builtin, Each, Term, Var};
use crate::annotation::Annotation;

/// A longer list of constants is looked up by index, since a form for each item would take long to read.
const LONGEST_UNROLLED: usize = 256;

/// `item` for `var` in `range(start, stop, step)`.
#[derive(Clone)]
pub(super) struct Run {
    var: Var,
    start: Term,
    stop: Term,
    step: i64,
    item: Symbol,
}

fn most(a: Term, b: impl Into<Term>) -> Term {
    Term::call(Builtin::Max, vec![a, b.into()])
}

fn least(a: Term, b: Term) -> Term {
    Term::call(Builtin::Min, vec![a, b])
}

impl Run {
    /// The run of a sequence's items, in whatever order.
    fn among(seq: &Seq) -> Option<Self> {
        let [Each { binders, guard: Term::Bool(true), item }] = &seq.pieces[..] else { return None };
        let [Binder::Range { var, start, stop, step: Term::Int(step) }] = &binders[..] else { return None };
        // Only numbered `Heaps` are known to have no zeros.
        let may_shrink = seq.kind == CollectionKind::Heaps && !matches!(item, Symbol::Term(Term::Lookup(..)));
        if *step == 0
            || *step == i64::MIN
            || !seq.counted
            || may_shrink
            || seq.kind == CollectionKind::Counter
        {
            return None;
        }
        Some(Self { var: *var, start: start.clone(), stop: stop.clone(), step: *step, item: item.clone() })
    }

    pub fn of(seq: &Seq) -> Option<Self> {
        if seq.order == Order::Known { Self::among(seq) } else { None }
    }

    /// Whether the piece of a sequence plainly lists its items in ascending order.
    pub fn ascends(seq: &Seq) -> bool {
        Self::among(seq).is_some_and(|run| match &run.item {
            Symbol::Term(Term::Lookup(table, index)) => {
                let whole = (&run.start, &run.stop, run.step) == (&0.into(), &(table.len() as i64).into(), 1);
                whole && table.ascends() && **index == Term::Var(run.var)
            }
            item => run.step > 0 && *item == Term::Var(run.var).into(),
        })
    }

    pub fn length(&self) -> Term {
        let start = self.start.clone();
        let stop = self.stop.clone();
        let size = self.step.abs();
        most(((if self.step > 0 { stop - start } else { start - stop }) + (size - 1)) / size, 0)
    }

    /// The item at an index from 0.
    pub fn at(&self, index: Term) -> Symbol {
        let value = if self.step > 0 {
            self.start.clone() + index * self.step
        } else {
            self.start.clone() - index * -self.step
        };
        self.item.substituted(self.var, &value)
    }

    pub fn reversed(self, kind: CollectionKind) -> Seq {
        let Self { var, step, .. } = self;
        let last =
            if step.abs() == 1 { self.stop - step } else { self.start.clone() + (self.length() - 1) * step };
        let range = Binder::Range { var, start: last, stop: self.start - step, step: (-step).into() };
        Seq::new(kind, vec![Each { binders: vec![range], ..Each::one(self.item) }])
    }
}

impl Reader<'_> {
    /// `item` of each index from `start` up to `stop`.
    pub(super) fn indexed(
        &mut self,
        kind: CollectionKind,
        start: Term,
        stop: Term,
        item: impl FnOnce(Term) -> Symbol,
    ) -> Seq {
        let var = self.vars.fresh("i", Annotation::Int);
        let binders = vec![Binder::Range { var, start, stop, step: 1.into() }];
        Seq::new(kind, vec![Each { binders, ..Each::one(item(Term::Var(var))) }])
    }

    /// A collection of these integers. Those of a set must differ.
    pub(super) fn listed(&mut self, kind: CollectionKind, items: Vec<i64>) -> Read<Seq> {
        let step = items.get(1).and_then(|second| second.checked_sub(items[0])).filter(|&step| step != 0);
        let stop = step
            .filter(|&step| items.windows(2).all(|pair| pair[0].checked_add(step) == Some(pair[1])))
            .and_then(|step| items.last()?.checked_add(step.signum()));
        let count = items.len();
        self.spend(count / 16)?;
        let pieces = if let (Some(step), Some(stop)) = (step, stop) {
            self.range(items[0].into(), stop.into(), step.into())?.pieces
        } else if count > LONGEST_UNROLLED {
            let table = items.into_iter().map(Term::Int).collect();
            self.indexed(kind, 0.into(), (count as i64).into(), |at| Term::lookup(table, at).into()).pieces
        } else {
            items.into_iter().map(|n| Each::one(Term::Int(n).into())).collect()
        };
        Ok(Seq::new(kind, pieces))
    }

    /// `run[start:stop]`.
    pub(super) fn cut(&mut self, kind: CollectionKind, run: &Run, bounds: [&Option<Symbol>; 2]) -> Read<Seq> {
        let length = run.length();
        let mut ends = [0.into(), length.clone()];
        for (end, bound) in ends.iter_mut().zip(bounds) {
            if let Some(bound) = bound {
                let at = self.integer_of(bound.clone())?;
                *end = at
                    .clone()
                    .below(0)
                    .choose(most(length.clone() + at.clone(), 0), least(at, length.clone()));
            }
        }
        let [start, stop] = ends;
        Ok(self.indexed(kind, start, stop, |at| run.at(at)))
    }

    /// `zip` of runs, and of values that `repeat` gives for ever.
    pub(super) fn zipped(&mut self, columns: &[Seq]) -> Option<Seq> {
        let repeated = |seq: &Seq| match &seq.pieces[..] {
            [Each { binders, guard: Term::Bool(true), item }]
                if let [Binder::While { var, test: Term::Bool(true), .. }] = binders[..] =>
            {
                (!item.mentions_any(&[var])).then(|| item.clone())
            }
            _ => None,
        };
        let columns = columns.iter().map(|seq| Run::of(seq).map(Ok).or_else(|| repeated(seq).map(Err)));
        let columns: Vec<Result<Run, Symbol>> = columns.collect::<Option<_>>()?;
        let length = columns.iter().flatten().map(Run::length).reduce(least)?;
        let item = |at: Term| {
            Symbol::tuple(
                columns.into_iter().map(|column| column.map_or_else(|same| same, |run| run.at(at.clone()))),
            )
        };
        Some(self.indexed(CollectionKind::Iterator, 0.into(), length, item))
    }

    /// `combinations(run, 2)`.
    pub(super) fn pairs(&mut self, run: &Run) -> Seq {
        let [first, second] = ["i", "j"].map(|name| self.vars.fresh(name, Annotation::Int));
        let range = |var, start| Binder::Range { var, start, stop: run.length(), step: 1.into() };
        let binders = vec![range(first, 0.into()), range(second, Term::Var(first) + 1)];
        let pair = Symbol::tuple([first, second].map(|var| run.at(Term::Var(var))));
        Seq::new(CollectionKind::Iterator, vec![Each { binders, ..Each::one(pair) }])
    }
}
