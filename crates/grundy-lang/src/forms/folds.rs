//! Folds over a collection: sums, counts, `any`, `min` and `max`.

use super::Fault;
use super::eval::Scope;
use super::reader::{Read, Reader};
use super::symbol::{CollectionKind, Seq, Symbol};
use super::term::{Each, Fold, Term};

impl Reader<'_> {
    /// Applies `term` to each item, and combines the results by `fold`.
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
        Ok(evaluate_if_closed(Term::fold_all(fold, pieces)))
    }

    pub(super) fn length(&mut self, seq: &Seq) -> Read<Term> {
        self.fold(Fold::Sum, seq, |_, _| Ok(1.into()))
    }

    pub(super) fn nonempty(&mut self, seq: &Seq) -> Read<Term> {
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
                if let Some(items) = seq
                    .literal()
                    .filter(|items| items.len() == width && seq.kind == CollectionKind::Tuple) =>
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
            best.push(evaluate_if_closed(Term::fold_all(fold, pieces)));
            self.spend(best[at].size())?;
        }
        let best = if width.is_some() {
            Symbol::tuple(best.into_iter().map(Symbol::Term))
        } else {
            best.swap_remove(0).into()
        };
        let nonempty = self.nonempty(seq)?;
        match default {
            Some(default) => self.merge(&nonempty, best, default),
            None => self.hazard(Fault::Empty, !nonempty).map(|()| best),
        }
    }
}

/// Replaces a fold that has no free variables by its value, if that is quick to compute.
fn evaluate_if_closed(term: Term) -> Term {
    let is_closed = matches!(term, Term::Fold(..)) && term.free().is_empty();
    if !is_closed {
        return term;
    }
    match Scope::default().value(&term) {
        Some(value) if term.is_bool() => Term::Bool(value != 0),
        Some(value) => Term::Int(value),
        None => term,
    }
}
