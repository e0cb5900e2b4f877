//! Fits what a function gives to what the game needs: positions, sums and endings.

use itertools::Itertools;

use super::reader::{ORDER, Read, Reader};
use super::symbol::{CollectionKind, Order, Piece, Symbol};
use super::term::{Binder, Each, Term, Var};
use super::{Argument, Ending, Form, Splice};
use crate::annotation::Annotation;

/// A result whose free variables can be listed.
pub(super) trait Closed {
    fn free(&self) -> Vec<Var>;
}

impl Closed for Term {
    fn free(&self) -> Vec<Var> {
        Term::free(self)
    }
}

impl Closed for Ending {
    fn free(&self) -> Vec<Var> {
        [&self.win, &self.loss, &self.draw].into_iter().flat_map(Term::free).collect()
    }
}

impl Closed for Form {
    fn free(&self) -> Vec<Var> {
        self.each.free()
    }
}

impl Closed for Argument {
    fn free(&self) -> Vec<Var> {
        match self {
            Self::Bag { whole, items } => [whole.clone(), items.free()].concat(),
            _ => self.terms().into_iter().flat_map(Term::free).collect(),
        }
    }
}

impl<T: Closed> Closed for Vec<T> {
    fn free(&self) -> Vec<Var> {
        self.iter().flat_map(T::free).collect()
    }
}

impl<T: Closed> Closed for Each<T> {
    fn free(&self) -> Vec<Var> {
        let bound: Vec<Var> = self.binders.iter().flat_map(Binder::bound).collect();
        let used = self.terms().flat_map(Term::free).chain(self.binders.iter().filter_map(Binder::source));
        used.chain(self.item.free()).filter(|var| !bound.contains(var)).collect()
    }
}

impl Reader<'_> {
    pub(super) fn moves(&mut self, result: Symbol, position: &[Var]) -> Read<Vec<Form>> {
        let mut forms = Vec::new();
        for (when, moves) in result.cases().into_iter().filter(|(_, moves)| *moves != Symbol::None) {
            let moves = self.sequence(moves)?;
            for (at, piece) in self.open(&moves)?.into_iter().enumerate() {
                self.span = self.yields.get(at).or(self.yields.last()).copied().unwrap_or(self.span);
                self.forms(
                    &Each { guard: when.clone() & piece.guard.clone(), ..piece },
                    position,
                    &mut forms,
                )?;
            }
        }
        Ok(forms)
    }

    pub(super) fn start(&mut self, result: Symbol, position: &[Var]) -> Read<Vec<Form>> {
        let mut forms = Vec::new();
        self.forms(&Each::one(result), position, &mut forms)?;
        Ok(forms)
    }

    fn forms(&mut self, piece: &Each<Symbol>, position: &[Var], forms: &mut Vec<Form>) -> Read<()> {
        for (when, result) in piece.item.clone().cases() {
            let case = Each { guard: piece.guard.clone() & when, ..piece.with(result) };
            if case.guard != Term::Bool(false) {
                let parts = self.within(&case, |reader| reader.parts(case.item.clone(), position))?;
                forms.push(Form { each: case.with(parts), span: self.span });
            }
        }
        Ok(())
    }

    fn parts(&mut self, result: Symbol, position: &[Var]) -> Read<Vec<Each<Vec<Argument>>>> {
        let pieces = match result {
            Symbol::Sum(seq) if !seq.counted => return self.decline("a count of items that may repeat"),
            Symbol::Sum(seq) => self.open(&seq)?,
            single => vec![Each::one(single)],
        };
        (pieces.iter())
            .map(|piece| {
                Ok(piece.with(self.within(piece, |reader| reader.position(piece.item.clone(), position))?))
            })
            .collect()
    }

    fn position(&mut self, value: Symbol, position: &[Var]) -> Read<Vec<Argument>> {
        let values = if position.len() == 1 { vec![value] } else { self.fixed(value, position.len())? };
        values.into_iter().zip(position).map(|(value, var)| self.argument(value, *var)).collect()
    }

    fn fixed(&mut self, value: Symbol, length: usize) -> Read<Vec<Symbol>> {
        let seq = self.sequence(value)?;
        match seq.literal() {
            Some(items)
                if items.len() == length
                    && matches!(seq.kind, CollectionKind::Tuple | CollectionKind::List) =>
            {
                Ok(items)
            }
            _ => self.decline("a result that may not fit the position"),
        }
    }

    fn argument(&mut self, value: Symbol, parameter: Var) -> Read<Argument> {
        let annotation = &self.vars[parameter].annotation.clone();
        match (annotation, value) {
            (Annotation::Int, value) => Ok(Argument::Scalar(self.integer_of(value)?)),
            (Annotation::Bool, Symbol::Term(term)) if term.is_bool() => Ok(Argument::Scalar(term)),
            (Annotation::Bool, _) => self.decline("a result that may not fit the position"),
            (Annotation::Fixed(items), value) if items.iter().all(|item| *item == Annotation::Int) => {
                let terms = self.fixed(value, items.len())?.into_iter().map(|item| self.integer_of(item));
                terms.collect::<Read<_>>().map(Argument::Tuple)
            }
            (Annotation::Fixed(_) | Annotation::Str, _) => {
                self.decline(format!("a position of type `{annotation}`"))
            }
            (_, value) => self.bag(value, parameter, annotation),
        }
    }

    fn bag(&mut self, value: Symbol, parameter: Var, annotation: &Annotation) -> Read<Argument> {
        let seq = self.sequence(value)?;
        if !seq.counted {
            return self.decline("a new set, or a count of items that may repeat");
        }
        if matches!(annotation, Annotation::Tuple(_) | Annotation::List(_)) {
            // A form with just the same items says that the row is left as it is.
            let in_order = matches!(seq.order, Order::Of(_) | Order::Spliced(Splice::First | Splice::Last));
            if self.whole(&seq) == Some(parameter) && !in_order {
                return self.decline(ORDER);
            }
            self.orders.push(seq.order);
        }
        let pieces = match annotation {
            Annotation::Heaps => {
                let pieces =
                    self.convert(CollectionKind::Heaps, seq).and_then(|heaps| self.sequence(heaps))?.pieces;
                pieces.into_iter().map(|piece| self.unfiltered(piece)).collect()
            }
            _ => self.open(&seq)?,
        };
        let mut whole = Vec::new();
        let mut items = Vec::new();
        for piece in pieces {
            match piece.whole(self.vars) {
                Some(place) if self.vars[place.from].annotation == *annotation => whole.push(place.from),
                _ if annotation.item(0) == Some(&Annotation::Int) => {
                    items.push(piece.with(self.integer_of(piece.item.clone())?))
                }
                _ => return self.decline(format!("a new item in a `{annotation}`")),
            }
        }
        let row = matches!(annotation, Annotation::Heaps | Annotation::Tuple(_) | Annotation::List(_));
        if !row && (whole.len(), items.len()) != (1, 0) {
            return self.decline("a new set");
        }
        Ok(Argument::Bag { whole, items })
    }

    /// Removes a guard that only drops zeros from the items of `Heaps`, which has no zeros.
    fn unfiltered(&self, piece: Piece) -> Piece {
        let [Binder::Pick { item, from, .. }] = piece.binders[..] else { return piece };
        let tests = [Term::Var(item).above(0), Term::Var(item).truth()];
        let is_idle = self.vars[from].annotation == Annotation::Heaps && tests.contains(&piece.guard);
        if is_idle { Each { guard: Term::Bool(true), ..piece } } else { piece }
    }

    /// The one order of all rows that the forms leave. A row with no new item fits any but a sorted one.
    pub(super) fn splice(&self) -> Option<Splice> {
        let spliced = self.orders.iter().filter(|order| !matches!(order, Order::Of(_)));
        let Ok(&Order::Spliced(splice)) = spliced.clone().all_equal_value() else { return None };
        let is_sorted = matches!(splice, Splice::Ascending | Splice::Descending);
        (!is_sorted || spliced.count() == self.orders.len()).then_some(splice)
    }

    pub(super) fn ending(&mut self, result: &Symbol) -> Read<Ending> {
        let mut ending = Ending { win: Term::Bool(false), loss: Term::Bool(false), draw: Term::Bool(false) };
        for (when, case) in result.clone().cases() {
            let held = match case {
                Symbol::None => continue,
                Symbol::Library(name) if name == "grundy.WIN" => &mut ending.win,
                Symbol::Library(name) if name == "grundy.LOSS" => &mut ending.loss,
                Symbol::Library(name) if name == "grundy.DRAW" => &mut ending.draw,
                _ => return self.decline("an ending other than `WIN`, `LOSS`, `DRAW` or `None`"),
            };
            *held = held.clone() | when;
        }
        Ok(ending)
    }
}
