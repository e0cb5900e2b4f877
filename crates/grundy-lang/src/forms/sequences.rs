//! Collections: building, joining, indexing and folding them.

use itertools::Itertools;

use super::eval::Scope;
use super::reader::{IN_USE, ORDER, Read, Reader};
use super::runs::Run;
use super::symbol::{Kind, Order, Piece, Place, Seq, Side, Symbol};
use super::term::{Binder, Each, Fold, Term, Var};
use super::{Fault, Splice};
use crate::annotation::Annotation;
use crate::syntax::{Expr, ExprKind, Operator};

impl Reader<'_> {
    /// The value that a variable stands for.
    pub(super) fn variable(&mut self, var: Var) -> Read<Symbol> {
        let annotation = self.vars[var].annotation.clone();
        let kind = match annotation {
            Annotation::Bool => return Ok(Term::Flag(var).into()),
            _ if let Some(item) = Symbol::item(var, &annotation) => return Ok(item),
            Annotation::Heaps => Some(Kind::Heaps),
            Annotation::Tuple(_) => Some(Kind::Tuple),
            Annotation::List(_) => Some(Kind::List),
            Annotation::Set(_) => Some(Kind::Set),
            Annotation::Cells | Annotation::FrozenSet(_) => Some(Kind::FrozenSet),
            _ => None,
        };
        if let (Some(kind), Some(place)) = (kind, self.place(var))
            && let Some(item) = Symbol::item(place.item, &self.vars[place.item].annotation)
        {
            return Ok(Seq { order: Order::Of(var), ..Seq::new(kind, vec![place.each(item)]) }.into());
        }
        self.decline(format!("a parameter of type `{annotation}`"))
    }

    /// New variables with which to pick an item from a collection.
    pub(super) fn place(&mut self, from: Var) -> Option<Place> {
        let annotation = self.vars[from].annotation.clone();
        let item = self.vars.fresh("x", annotation.item(0)?.clone());
        Some(Place { item, rest: self.vars.fresh("rest", annotation), from })
    }

    /// The variable whose items these are, in any order.
    pub(super) fn whole(&self, seq: &Seq) -> Option<Var> {
        match &seq.pieces[..] {
            [piece] if seq.counted => piece.whole(self.vars).map(|place| place.from),
            _ => None,
        }
    }

    pub(super) fn items(&mut self, expr: &Expr) -> Read<Seq> {
        let value = self.value(expr)?;
        self.at(expr.span, |reader| reader.sequence(value))
    }

    /// A value as something to loop over.
    pub(super) fn sequence(&mut self, value: Symbol) -> Read<Seq> {
        match value {
            Symbol::Seq(seq) => Ok(seq),
            Symbol::Cell(id) => self.look(id),
            Symbol::Choice(test, then, orelse) => {
                let (mut then, mut orelse) = (self.sequence(*then)?, self.sequence(*orelse)?);
                for (seq, test) in [(&mut then, test.clone()), (&mut orelse, !test)] {
                    seq.pieces.iter_mut().for_each(|piece| piece.guard = test.clone() & piece.guard.clone());
                }
                if then.kind == orelse.kind {
                    return Ok(Seq { fresh: false, ..joined(then.kind, [then, orelse]) });
                }
                // All that two kinds of collection have in common is that they can be looped over.
                let sides = [self.opened(then)?, self.opened(orelse)?];
                Ok(joined(Kind::Iterator, sides))
            }
            Symbol::Str(_) => self.decline("a string"),
            Symbol::Real(..) | Symbol::Half => self.decline("a float"),
            Symbol::Place(..) | Symbol::Elsewhere(..) => self.decline(ORDER),
            _ => self.decline("something other than a collection, where one is needed"),
        }
    }

    /// As [`Reader::sequence`], where a string may stand for its letters.
    pub(super) fn iterated(&mut self, value: Symbol) -> Read<Seq> {
        match value {
            Symbol::Str(text) => {
                Ok(Seq::of(Kind::Iterator, text.chars().map(|letter| Symbol::Str(letter.into()))))
            }
            other => self.sequence(other),
        }
    }

    /// The pieces that a loop sees, with new variables.
    pub(super) fn open(&mut self, seq: &Seq) -> Read<Vec<Piece>> {
        if seq.pieces.iter().any(Piece::is_side) {
            return self.decline(ORDER);
        }
        self.opened(seq.clone()).map(|seq| seq.pieces)
    }

    /// The same items with new variables, and with no zero left in pieces of `Heaps`.
    pub(super) fn opened(&mut self, seq: Seq) -> Read<Seq> {
        if seq.kind == Kind::Counter {
            return self.decline("a loop over a `Counter`");
        }
        self.spend(seq.pieces.len())?;
        let mut pieces = Vec::new();
        for piece in &seq.pieces {
            let old: Vec<Var> = piece.binders.iter().flat_map(Binder::bound).collect();
            let fields: Vec<_> = old.iter().map(|var| self.vars[*var].clone()).collect();
            let new = self.vars.parameters(&fields);
            let name = |var| old.iter().position(|other| *other == var).map_or(var, |at| new[at]);
            let mut piece =
                if old.is_empty() { piece.clone() } else { piece.rename(&name, piece.item.rename(&name)) };
            if seq.kind == Kind::Heaps && !piece.is_side() && !self.is_heap(&piece) {
                piece.guard = piece.guard & self.integer_of(piece.item.clone())?.truth();
            }
            pieces.push(piece);
        }
        Ok(Seq { pieces, ..seq })
    }

    /// Whether a piece's item was picked from `Heaps`, and so is positive.
    fn is_heap(&self, piece: &Piece) -> bool {
        let around = self.loops.iter().flat_map(|active| &active.binders);
        around.chain(&piece.binders).any(|binder| {
            matches!(binder, Binder::Pick { item, from, .. }
                if piece.item == Term::Var(*item).into() && self.vars[*from].annotation == Annotation::Heaps)
        })
    }

    /// `(a, *b)` or `[a, *b]`.
    pub(super) fn display(&mut self, kind: Kind, exprs: &[Expr]) -> Read<Seq> {
        let mut runs = Vec::new();
        for expr in exprs {
            runs.push(match &expr.kind {
                ExprKind::Starred(inner) => self.items(inner).and_then(|seq| self.opened(seq))?,
                _ => Seq::of(kind, [self.value(expr).and_then(|value| self.store(value))?]),
            });
        }
        self.mend(joined(kind, runs))
    }

    /// Replaces the two sides of a place by the rest of its collection.
    fn mend(&mut self, mut seq: Seq) -> Read<Seq> {
        let sides = seq.pieces.iter().enumerate().filter_map(|(at, piece)| match piece.only() {
            Some(Symbol::Side(place, side)) => Some((at, *place, *side)),
            _ => None,
        });
        if let Some(((first, place, side), (second, other, far))) = sides.collect_tuple()
            && place == other
            && side != far
        {
            let in_order =
                (seq.order, first, side) == (Order::Known, 0, Side::Before) && second + 1 == seq.pieces.len();
            seq.order = match second {
                _ if !in_order => Order::Lost,
                1 => Order::Of(place.rest),
                _ => Order::Spliced(Splice::InPlace),
            };
            seq.pieces.remove(second);
            seq.pieces.splice(first..=first, self.rest(place)?.pieces);
        }
        Ok(seq)
    }

    pub(super) fn rest(&mut self, place: Place) -> Read<Seq> {
        self.variable(place.rest).and_then(|rest| self.sequence(rest))
    }

    /// The items of `seq` as a new collection of this kind.
    pub(super) fn convert(&mut self, kind: Kind, seq: Seq) -> Read<Symbol> {
        let was = seq.kind;
        let mut seq = if kind == was { seq } else { self.opened(seq)? };
        if kind == Kind::Heaps && was != kind {
            for piece in &seq.pieces {
                let heaps = |place: &Place| self.vars[place.from].annotation == Annotation::Heaps;
                if !self.is_heap(piece) && !matches!(&piece.item, Symbol::Side(place, _) if heaps(place)) {
                    let size = self.integer_of(piece.item.clone())?;
                    self.within(piece, |reader| reader.hazard(Fault::NegativeHeap, size.below(0)))?;
                }
            }
            seq.order = Order::Lost;
        } else if kind.is_set() && !was.is_set() {
            let hashable = |piece: &Piece| hashable(&piece.item);
            if !seq.pieces.iter().all(hashable) {
                return self.decline("a set of lists");
            }
            let constants = seq.literal().and_then(|items| {
                items
                    .iter()
                    .map(|item| if let Symbol::Term(Term::Int(n)) = item { Some(*n) } else { None })
                    .collect::<Option<Vec<_>>>()
            });
            seq = match constants {
                Some(constants) => {
                    Seq::of(kind, constants.into_iter().sorted().dedup().map(|n| Term::Int(n).into()))
                }
                None => Seq { counted: false, order: Order::Lost, ..seq },
            };
        } else if was.is_set() && !kind.is_set() {
            seq.order = Order::Lost;
        }
        Ok(Seq { kind, fresh: true, ..seq }.into())
    }

    /// An operator between two collections, or a collection and a number.
    pub(super) fn combine(&mut self, operator: Operator, a: Symbol, b: Symbol) -> Read<Symbol> {
        if let (Operator::Multiply, Symbol::Term(times), seq)
        | (Operator::Multiply, seq, Symbol::Term(times)) = (operator, &a, &b)
        {
            let seq = self.sequence(seq.clone())?;
            return self.repeat(seq, times.clone().number());
        }
        let (a, b) = (self.sequence(a)?, self.sequence(b)?);
        match (operator, a.kind, b.kind) {
            (Operator::Add, Kind::Heaps, _) | (Operator::Add, _, Kind::Heaps) => {
                let sides =
                    [a, b].map(|seq| self.convert(Kind::Heaps, seq).and_then(|heaps| self.sequence(heaps)));
                let [a, b] = sides;
                Ok(self.mend(joined(Kind::Heaps, [a?, b?]))?.into())
            }
            (Operator::Add, Kind::Tuple, Kind::Tuple) | (Operator::Add, Kind::List, Kind::List) => {
                Ok(self.mend(joined(a.kind, [a, b]))?.into())
            }
            (Operator::Subtract, ..) if a.kind.is_set() && b.kind.is_set() => {
                let rest = match &b.pieces[..] {
                    [piece] if let Some(item) = piece.only() => self.without(&a, item)?,
                    _ => return self.decline("a difference of sets"),
                };
                Ok(rest.into())
            }
            (Operator::Or, ..) if a.kind.is_set() && b.kind.is_set() => {
                Ok(Seq { counted: false, ..joined(a.kind, [a, b]) }.into())
            }
            (Operator::And, ..) if a.kind.is_set() && b.kind.is_set() => {
                let mut pieces = self.open(&a)?;
                for piece in &mut pieces {
                    piece.guard = piece.guard.clone() & self.contains(b.clone().into(), &piece.item)?;
                }
                Ok(Seq { counted: a.counted, ..Seq::new(a.kind, pieces) }.into())
            }
            _ => self.decline(format!("`{}` between collections", operator.symbol())),
        }
    }

    fn repeat(&mut self, seq: Seq, times: Term) -> Read<Symbol> {
        if !matches!(seq.kind, Kind::Tuple | Kind::List) {
            return self.decline("`*` on a collection");
        }
        let turns = self.range(0.into(), times, 1.into())?;
        let order = if turns.is_plain() { seq.derived_order() } else { Order::Lost };
        let pieces = self.open(&seq)?;
        let repeated = turns.pieces.iter().cartesian_product(&pieces).map(|(turn, piece)| Each {
            binders: [turn.binders.clone(), piece.binders.clone()].concat(),
            ..piece.clone()
        });
        Ok(Seq { pieces: repeated.collect(), order, fresh: true, ..seq }.into())
    }

    /// A collection without an item that a loop has picked from it.
    pub(super) fn without(&mut self, seq: &Seq, item: &Symbol) -> Read<Seq> {
        let (whole, around) = (self.whole(seq), self.loops.iter().flat_map(|active| &active.binders));
        let found = around.into_iter().find_map(|binder| match *binder {
            Binder::Pick { item: var, rest, from } if whole == Some(from) => {
                let picked = Symbol::item(var, &self.vars[var].annotation)?;
                picked.same(item).then_some(Place { item: var, rest, from })
            }
            _ => None,
        });
        let Some(place) = found else {
            return self.decline("the removal of an item that no loop has picked");
        };
        Ok(Seq { kind: seq.kind, order: Order::Lost, ..self.rest(place)? })
    }

    pub(super) fn index(&mut self, value: Symbol, index: Symbol) -> Read<Symbol> {
        if let (Symbol::Str(text), Symbol::Term(Term::Int(at))) = (&value, &index)
            && let Some(letter) = usize::try_from(*at).ok().and_then(|at| text.chars().nth(at))
        {
            return Ok(Symbol::Str(letter.into()));
        }
        if let (Symbol::Cell(id), Symbol::Place(place, 0)) = (&value, &index)
            && let Some(item @ Symbol::Term(_)) = self.item(*id, *place)
        {
            return self.look(*id).map(|_| item);
        }
        let seq = self.sequence(value)?;
        match (seq.kind, index) {
            (Kind::Counter, item) => Ok(self.occurrences(&Seq { kind: Kind::List, ..seq }, &item)?.into()),
            (kind, _) if !kind.is_indexed() => self.decline("an index into a set or an iterator"),
            (_, Symbol::Place(place, 0)) if seq.order == Order::Of(place.from) => self.variable(place.item),
            (_, Symbol::Elsewhere(place, item)) if seq.order == Order::Of(place.from) => self.variable(item),
            (_, Symbol::Term(index)) if let Some(run) = Run::of(&seq) => {
                Ok(run.at(self.offset(index.number(), run.length())?))
            }
            (Kind::Heaps, Symbol::Term(Term::Int(at @ (0 | -1)))) => {
                self.extreme(if at == 0 { Fold::Min } else { Fold::Max }, &seq, None)
            }
            (_, index) => {
                let (Some(items), Symbol::Term(index)) = (seq.literal(), index) else {
                    return self.decline(ORDER);
                };
                let index = self.offset(index.number(), (items.len() as i64).into())?;
                if let Some(item) = index.as_int().and_then(|at| items.get(usize::try_from(at).ok()?)) {
                    return Ok(item.clone());
                }
                let terms = items.into_iter().map(|item| self.scalar(item)).collect::<Read<Vec<_>>>()?;
                let flags = !terms.is_empty() && terms.iter().all(Term::is_bool);
                let found = Term::lookup(terms.into_iter().map(Term::number).collect(), index);
                Ok(if flags { found.truth() } else { found }.into())
            }
        }
    }

    /// An index as counted from the front.
    fn offset(&mut self, index: Term, length: Term) -> Read<Term> {
        if let Term::Binary(Operator::Modulo, _, modulus) = &index
            && modulus.as_int().is_some_and(|modulus| modulus > 0 && Some(modulus) <= length.as_int())
        {
            return Ok(index);
        }
        self.hazard(
            Fault::Index,
            index.clone().below(-length.clone()) | index.clone().at_least(length.clone()),
        )?;
        Ok(index.clone().below(0).choose(index.clone() + length, index))
    }

    pub(super) fn slice(&mut self, value: &Expr, bounds: &[Option<Expr>; 3]) -> Read<Symbol> {
        let value = self.value(value)?;
        let bounds = bounds.iter().map(|bound| bound.as_ref().map(|bound| self.value(bound)).transpose());
        let bounds = bounds.collect::<Read<Vec<_>>>()?;
        if let (Symbol::Str(text), [Some(Symbol::Term(Term::Int(start @ 0..))), None, None]) =
            (&value, &bounds[..])
        {
            return Ok(Symbol::Str(text.chars().skip(*start as usize).collect()));
        }
        // Working out a bound may have changed the list.
        let seq = self.sequence(value)?;
        let side = |place: &Place, side| Seq::of(seq.kind, [Symbol::Side(*place, side)]);
        let own = |place: &Place| seq.order == Order::Of(place.from);
        let cut = match (&bounds[..], seq.literal()) {
            _ if !seq.kind.is_indexed() => return self.decline("a slice of a set or an iterator"),
            ([None, None, None], _) => Seq { fresh: true, ..seq },
            ([None, Some(Symbol::Place(place, 0)), None], _) if own(place) => side(place, Side::Before),
            ([Some(Symbol::Place(place, 1)), None, None], _) if own(place) => side(place, Side::After),
            ([None, None, Some(Symbol::Term(Term::Int(-1)))], Some(items)) => {
                Seq::of(seq.kind, items.into_iter().rev())
            }
            ([None, None, Some(Symbol::Term(Term::Int(-1)))], _) if let Some(run) = Run::of(&seq) => {
                run.reversed(seq.kind)
            }
            ([start, stop, None], _) if let Some(run) = Run::of(&seq) => {
                self.cut(seq.kind, &run, [start, stop])?
            }
            ([start, stop, None], Some(items)) => {
                let length = items.len() as i64;
                let clamp = |bound: &Option<Symbol>, absent: i64| match bound {
                    None => Ok(absent as usize),
                    Some(Symbol::Term(Term::Int(at))) => {
                        Ok(if *at < 0 { at + length } else { *at }.clamp(0, length) as usize)
                    }
                    _ => self.decline("a slice whose bounds vary"),
                };
                Seq::of(seq.kind, items.into_iter().take(clamp(stop, length)?).skip(clamp(start, 0)?))
            }
            _ => return self.decline(ORDER),
        };
        Ok(cut.into())
    }

    /// `list[index] = value`.
    pub(super) fn set_item(&mut self, list: &Symbol, index: Symbol, value: Symbol) -> Read<()> {
        let value = self.store(value)?;
        if matches!(value, Symbol::Term(_)) && self.replace(list, &index, &value)?.is_some() {
            return Ok(());
        }
        self.rewrite(list, |reader, seq, when| match (seq.kind, index, seq.literal()) {
            (Kind::List, Symbol::Place(place, 0), _)
                if seq.order == Order::Of(place.from) && when == Term::Bool(true) =>
            {
                let runs = [reader.rest(place)?, Seq::of(Kind::List, [value])];
                Ok(Seq { order: Order::Lost, ..joined(Kind::List, runs) })
            }
            (Kind::List, Symbol::Term(index), Some(items)) => {
                let index = reader.offset(index.number(), (items.len() as i64).into())?;
                let set =
                    |(at, old)| Symbol::merge(when.clone() & index.clone().equals(at), value.clone(), old);
                Ok(Seq::of(Kind::List, (0i64..).zip(items).map(set)))
            }
            _ => reader.decline(ORDER),
        })
    }

    /// Replaces what a cell holds by `edit` of it and of the condition under which the edit is made.
    pub(super) fn rewrite(
        &mut self,
        list: &Symbol,
        edit: impl FnOnce(&mut Self, Seq, Term) -> Read<Seq>,
    ) -> Read<()> {
        let Symbol::Cell(id) = *list else {
            return self.decline(IN_USE);
        };
        let (old, around) = (self.look(id)?, self.change(id)?);
        let new = edit(self, old, around.guard)?;
        self.weigh(&new.clone().into())?;
        self.cells[id].seq = new;
        Ok(())
    }

    /// The fold of `term` of each item.
    pub(super) fn fold(
        &mut self,
        fold: Fold,
        seq: &Seq,
        mut term: impl FnMut(&mut Self, Symbol) -> Read<Term>,
    ) -> Read<Term> {
        if !seq.counted && matches!(fold, Fold::Sum | Fold::Xor) {
            return self.decline("a count of items that may repeat");
        }
        let mut pieces = Vec::new();
        for piece in self.open(seq)? {
            pieces.push(piece.with(self.within(&piece, |reader| term(reader, piece.item.clone()))?));
        }
        Ok(worked_out(Term::fold_all(fold, pieces)))
    }

    pub(super) fn length(&mut self, seq: &Seq) -> Read<Term> {
        self.fold(Fold::Sum, seq, |_, _| Ok(1.into()))
    }

    pub(super) fn inhabited(&mut self, seq: &Seq) -> Read<Term> {
        self.fold(Fold::Any, seq, |_, _| Ok(Term::Bool(true)))
    }

    pub(super) fn occurrences(&mut self, seq: &Seq, item: &Symbol) -> Read<Term> {
        self.fold(Fold::Sum, seq, |reader, other| Ok(reader.equal(other, item.clone())?.number()))
    }

    /// `min` or `max` of integers, or of tuples of them.
    pub(super) fn extreme(&mut self, fold: Fold, seq: &Seq, default: Option<Symbol>) -> Read<Symbol> {
        let width = match seq.pieces.first().map(|piece| &piece.item) {
            Some(Symbol::Seq(first)) => Some(first.pieces.len()),
            _ => None,
        };
        let fields = |reader: &mut Self, item: Symbol| match (width, item) {
            (None, item) => Ok(vec![reader.integer_of(item)?]),
            (Some(width), Symbol::Seq(seq))
                if let Some(items) =
                    seq.literal().filter(|items| items.len() == width && seq.kind == Kind::Tuple) =>
            {
                items.into_iter().map(|item| reader.integer_of(item)).collect()
            }
            _ => reader.decline("a comparison of collections"),
        };
        let mut best: Vec<Term> = Vec::new();
        for at in 0..width.unwrap_or(1) {
            let mut pieces = Vec::new();
            for piece in self.open(seq)? {
                let mut terms = fields(self, piece.item.clone())?;
                let tied =
                    Term::all(terms.iter().zip(&best).map(|(term, best)| term.clone().equals(best.clone())));
                pieces.push(Each {
                    binders: piece.binders,
                    guard: piece.guard & tied,
                    item: terms.swap_remove(at),
                });
            }
            best.push(worked_out(Term::fold_all(fold, pieces)));
            self.spend(best[at].size())?;
        }
        let best = if width.is_some() {
            Symbol::tuple(best.into_iter().map(Symbol::Term))
        } else {
            best.swap_remove(0).into()
        };
        let inhabited = self.inhabited(seq)?;
        match default {
            Some(default) => self.merge(&inhabited, best, default),
            None => self.hazard(Fault::Empty, !inhabited).map(|()| best),
        }
    }
}

impl Place {
    /// `item` for each pick.
    pub(super) fn each(self, item: Symbol) -> Piece {
        Each {
            binders: vec![Binder::Pick { item: self.item, rest: self.rest, from: self.from }],
            ..Each::one(item)
        }
    }
}

/// A fold with no variables as its value, if that is quick to find.
fn worked_out(term: Term) -> Term {
    let is_closed = matches!(term, Term::Fold(..)) && term.free().is_empty();
    match is_closed.then(|| Scope::default().value(&term)).flatten() {
        Some(value) if term.is_bool() => Term::Bool(value != 0),
        Some(value) => Term::Int(value),
        None => term,
    }
}

/// Whether nothing in a value can change.
pub(super) fn hashable(symbol: &Symbol) -> bool {
    match symbol {
        Symbol::Seq(seq) | Symbol::Sum(seq) => {
            !matches!(seq.kind, Kind::List | Kind::Set | Kind::Counter)
                && seq.pieces.iter().all(|piece| hashable(&piece.item))
        }
        Symbol::Choice(_, then, orelse) => hashable(then) && hashable(orelse),
        _ => true,
    }
}

/// The items of `runs`, one after another.
pub(super) fn joined(kind: Kind, runs: impl IntoIterator<Item = Seq>) -> Seq {
    let mut whole = Seq::new(kind, Vec::new());
    for run in runs {
        whole.order = whole.order_before(run.order);
        whole.counted &= run.counted;
        whole.pieces.extend(run.pieces);
    }
    whole
}
