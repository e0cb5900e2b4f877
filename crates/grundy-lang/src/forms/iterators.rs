//! The built-ins and library functions that give an iterator.

use itertools::Itertools;

use super::library::SHORT_LIST;
use super::reader::{ORDER, Read, Reader};
use super::runs::Run;
use super::sequences::joined;
use super::symbol::{CollectionKind, Order, Piece, Seq, Symbol};
use super::term::{Binder, Each, Term};
use crate::annotation::Annotation;

impl Reader<'_> {
    /// Functions that give an iterator. Python reads their arguments only as it is used.
    pub(super) fn iterator(&mut self, name: &str, arguments: &[Symbol]) -> Read<Option<Symbol>> {
        let seq = self.lazily(|reader| reader.stream(name, arguments))?;
        Ok(seq.map(|seq| Seq { kind: CollectionKind::Iterator, ..seq }.into()))
    }

    fn stream(&mut self, name: &str, arguments: &[Symbol]) -> Read<Option<Seq>> {
        let mut read = |items: &Symbol| {
            let seq = self.iterated(items.clone())?;
            Read::Ok(Seq { pieces: self.open(&seq)?, ..seq })
        };
        let list = |items: Vec<Symbol>| Seq::of(CollectionKind::Iterator, items);
        Ok(match (name, arguments) {
            ("reversed", [items]) => {
                Some(read(items)?).filter(|seq| seq.kind.is_indexed()).map(|seq| match seq.literal() {
                    Some(items) => list(items.into_iter().rev().collect()),
                    None if let Some(run) = Run::of(&seq) => run.reversed(CollectionKind::Iterator),
                    None => Seq { order: Order::Lost, ..seq },
                })
            }
            ("enumerate", [items] | [items, Symbol::Term(_)]) => {
                let seq = read(items)?;
                let start = arguments.get(1).map_or(Ok(0.into()), |start| self.integer_of(start.clone()))?;
                Some(self.enumerate(&seq, &start)?)
            }
            ("zip", [_, ..]) => {
                let columns = arguments.iter().map(read).collect::<Read<Vec<_>>>()?;
                let Some(columns) = columns.iter().map(Seq::literal).collect::<Option<Vec<_>>>() else {
                    return Ok(self.zipped(&columns));
                };
                let row =
                    |at| columns.iter().map(|column| column.get(at).cloned()).collect::<Option<Vec<_>>>();
                Some(list((0..).map_while(row).map(Symbol::tuple).collect()))
            }
            ("itertools.repeat", [item]) => {
                let item = self.store(item.clone())?;
                Some(self.endless(0.into(), 1.into(), Some(item)))
            }
            ("itertools.takewhile", [function, items]) => {
                let seq = read(items)?;
                Some(self.take_while(function, seq)?)
            }
            ("itertools.chain", _) => {
                Some(joined(CollectionKind::Iterator, arguments.iter().map(read).collect::<Read<Vec<_>>>()?))
            }
            ("itertools.product", _) => {
                let factors = arguments.iter().map(read).collect::<Read<Vec<_>>>()?;
                Some(self.product(&factors)?)
            }
            ("itertools.combinations", [items, Symbol::Term(Term::Int(count @ 0..))]) => {
                let seq = read(items)?;
                if *count == 2
                    && let Some(run) = Run::of(&seq)
                {
                    return Ok(Some(self.pairs(&run)));
                }
                let items = seq.literal().filter(|items| items.len() <= SHORT_LIST);
                items.map(|items| {
                    list(
                        items.into_iter().combinations((*count).min(7) as usize).map(Symbol::tuple).collect(),
                    )
                })
            }
            ("itertools.permutations", [items, Symbol::Term(Term::Int(2))]) => {
                let seq = read(items)?;
                self.ordered_pairs(&seq)
            }
            ("map" | "filter", [function, items]) => {
                let seq = read(items)?;
                Some(self.map(name == "filter", function, seq)?)
            }
            ("grundy.pick", [items]) => self.pick(items, Some(1))?,
            ("grundy.pick", [items, Symbol::Term(Term::Int(count @ 1..=4))]) => {
                self.pick(items, Some(*count))?
            }
            ("grundy.pick_some", [items]) => self.pick(items, None)?,
            _ => None,
        })
    }

    /// An endless iterator: `count(first, step)`, or `repeat(item)` if there is an `item`.
    pub(super) fn endless(&mut self, first: Term, step: Term, item: Option<Symbol>) -> Seq {
        let var = self.vars.fresh("k", Annotation::Int);
        let binders = vec![Binder::While { var, first, next: Term::Var(var) + step, test: Term::Bool(true) }];
        // A `for` loop records its own `While`, narrowed to the iterations that it runs. Any other consumer
        // may run for ever, so it is recorded here.
        if self.span != self.iterable {
            self.note_while(&binders);
        }
        Seq::new(
            CollectionKind::Iterator,
            vec![Each { binders, ..Each::one(item.unwrap_or(Term::Var(var).into())) }],
        )
    }

    fn take_while(&mut self, function: &Symbol, mut seq: Seq) -> Read<Seq> {
        let is_plain = seq.is_plain();
        let ordered = seq.order == Order::Known && seq.pieces.len() == 1;
        let mut so_far = Term::Bool(true);
        for piece in &mut seq.pieces {
            let test = self.within(piece, |reader| {
                reader
                    .apply(function, vec![piece.item.clone()], Vec::new())
                    .and_then(|value| reader.truth(value))
            })?;
            let going = piece.guard.clone().implies(test);
            if is_plain {
                so_far = so_far & going;
                self.spend(so_far.size())?;
                piece.guard = so_far.clone() & piece.guard.clone();
            } else {
                *piece = self.as_long_as(piece, ordered, &going)?;
                self.note_while(&piece.binders);
            }
        }
        Ok(seq)
    }

    fn enumerate(&mut self, seq: &Seq, start: &Term) -> Read<Seq> {
        if let Some(items) = seq.literal() {
            let pairs =
                (0i64..).zip(items).map(|(at, item)| Symbol::tuple([(start.clone() + at).into(), item]));
            return Ok(Seq::of(CollectionKind::Iterator, pairs));
        }
        match (seq.order, &seq.pieces[..], start) {
            _ if let Some(run) = Run::of(seq) => {
                let pair = |at: Term| Symbol::tuple([(start.clone() + at.clone()).into(), run.at(at)]);
                Ok(self.indexed(CollectionKind::Iterator, 0.into(), run.length(), pair))
            }
            (Order::Of(_), [piece], Term::Int(0)) if let Some(place) = piece.whole(self.vars) => {
                let pair = Symbol::tuple([Symbol::Place(place, 0), piece.item.clone()]);
                Ok(Seq { order: Order::Lost, ..Seq::new(CollectionKind::Iterator, vec![piece.with(pair)]) })
            }
            _ => self.decline(ORDER),
        }
    }

    fn product(&mut self, factors: &[Seq]) -> Read<Seq> {
        let mut rows: Vec<Each<Vec<Symbol>>> = vec![Each::one(Vec::new())];
        for factor in factors {
            self.spend(rows.len() * factor.pieces.len() * factors.len())?;
            let longer = rows.iter().cartesian_product(&factor.pieces).map(|(row, piece)| Each {
                binders: [row.binders.clone(), piece.binders.clone()].concat(),
                guard: row.guard.clone() & piece.guard.clone(),
                item: [row.item.clone(), vec![piece.item.clone()]].concat(),
            });
            rows = longer.collect();
        }
        let pieces = rows.iter().map(|row| row.with(Symbol::tuple(row.item.clone()))).collect();
        let order = if factors.iter().all(Seq::is_plain) { Order::Known } else { Order::Lost };
        Ok(Seq {
            order,
            counted: factors.iter().all(|factor| factor.counted),
            ..Seq::new(CollectionKind::Iterator, pieces)
        })
    }

    fn map(&mut self, filter: bool, function: &Symbol, mut seq: Seq) -> Read<Seq> {
        for piece in &mut seq.pieces {
            let (value, test) = self.within(piece, |reader| {
                let value = reader.apply(function, vec![piece.item.clone()], Vec::new())?;
                Ok(if filter {
                    (piece.item.clone(), reader.truth(value)?)
                } else {
                    (reader.store(value)?, Term::Bool(true))
                })
            })?;
            piece.item = value;
            piece.guard = piece.guard.clone() & test;
        }
        Ok(Seq { order: seq.derived_order(), ..seq })
    }

    /// `pick` of `count` items, or else `pick_some`.
    fn pick(&mut self, items: &Symbol, count: Option<i64>) -> Read<Option<Seq>> {
        let seq = self.sequence(items.clone())?;
        if !seq.kind.is_indexed() && !seq.kind.is_set() {
            return Ok(None);
        }
        let Some(mut from) = self.whole(&seq) else {
            return count.map_or(Ok(None), |count| self.pick_heaps(seq, count));
        };
        let in_order = seq.order == Order::Of(from);
        let like = |reader: &mut Self, var| {
            let part = reader.variable(var).and_then(|part| reader.sequence(part))?;
            let order = if in_order { part.order } else { Order::Lost };
            Read::Ok(Symbol::Seq(Seq { kind: seq.kind, order, fresh: false, ..part }))
        };
        // `Heaps` of a row would drop its zeros, and the parts must be of the same kind as their variables.
        if seq.kind == CollectionKind::Heaps && self.vars[from].annotation != Annotation::Heaps {
            return Ok(None);
        }
        let mut binders = Vec::new();
        let mut row = Vec::new();
        for _ in 0..count.unwrap_or(1) {
            let Some(place) = self.place(from) else { return Ok(None) };
            if count.is_some() {
                binders.push(Binder::Pick { item: place.item, rest: place.rest, from });
                row.push(self.variable(place.item)?);
            } else {
                let chosen = self.vars.fresh("chosen", self.vars[from].annotation.clone());
                binders.push(Binder::Subset { chosen, rest: place.rest, from });
                row.push(like(self, chosen)?);
            }
            from = place.rest;
        }
        row.push(like(self, from)?);
        let piece: Piece = Each { binders, ..Each::one(Symbol::tuple(row)) };
        Ok(Some(Seq {
            order: Order::Lost,
            counted: false,
            ..Seq::new(CollectionKind::Iterator, vec![piece])
        }))
    }
}
