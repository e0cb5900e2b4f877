//! Changes to the picked item of a row, which a later change can undo.
//!
//! The cell keeps the original row. An [`Edit`] beside it records each value put at that one index, with the
//! conditions under which it was put.

use std::rc::Rc;

use super::Splice;
use super::cells::Pin;
use super::paths::{Conditions, beyond};
use super::reader::{READS_AS_IT_BUILDS, Read, Reader};
use super::symbol::{CollectionKind, Order, Place, Seq, Symbol};
use super::term::{Each, Term};
use crate::annotation::Annotation;

#[derive(Clone)]
pub(super) struct Edit {
    place: Place,
    /// Each number that was put there, or `None` if the item was taken out, with the path on which it was.
    values: Vec<(Conditions, Symbol)>,
}

impl Edit {
    /// The item at the edited index, given that these conditions hold.
    fn value(&self, given: &Conditions) -> Symbol {
        let is_ruled_out = |condition: &Rc<Term>| given.contains(&Rc::new(!Term::clone(condition)));
        let possible = self.values.iter().filter(|(conditions, _)| !conditions.iter().any(is_ruled_out));
        possible.fold(Term::Var(self.place.item).into(), |old, (conditions, new)| {
            Symbol::merge(beyond(given, conditions), new.clone(), old)
        })
    }

    fn is_undone(&self, given: &Conditions) -> bool {
        self.value(given) == Term::Var(self.place.item).into()
    }
}

impl Reader<'_> {
    pub(super) fn has_rows(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.seq.order, Order::Of(_)))
    }

    /// Whether a cell's edits, if it has any, are undone on this path.
    pub(super) fn is_intact(&self, id: usize) -> bool {
        self.cells[id].edit.as_ref().is_none_or(|edit| edit.is_undone(&self.path.conditions))
    }

    /// The current item at a picked index of a list of integers, unless another index has been edited.
    pub(super) fn item(&self, id: usize, place: Place) -> Option<Symbol> {
        let cell = &self.cells[id];
        let is_row = (cell.seq.kind, cell.seq.order) == (CollectionKind::List, Order::Of(place.from));
        match &cell.edit {
            _ if !is_row || self.vars[place.item].annotation != Annotation::Int => None,
            Some(edit) if edit.place == place => Some(edit.value(&self.path.conditions)),
            Some(_) => None,
            None => Some(Term::Var(place.item).into()),
        }
    }

    /// Puts a value at a place for which [`Reader::item`] has one.
    pub(super) fn put(&mut self, id: usize, place: Place, value: Symbol) {
        let now = &self.path.conditions;
        let edit = self.cells[id].edit.get_or_insert(Edit { place, values: Vec::new() });
        edit.values.retain(|(earlier, _)| beyond(earlier, now) != Term::Bool(true));
        edit.values.push((now.clone(), value));
    }

    /// Replaces the number at a place by another, or by `None` to take it out, if that can be followed.
    /// Gives the old number.
    pub(super) fn replace(&mut self, list: &Symbol, index: &Symbol, new: &Symbol) -> Read<Option<Symbol>> {
        let (&Symbol::Cell(id), &Symbol::Place(place, 0)) = (list, index) else { return Ok(None) };
        let Some(old @ Symbol::Term(_)) = self.item(id, place) else { return Ok(None) };
        let born = self.cells[id].born;
        let mut around = self.loops.iter().filter(|active| active.began > born);
        if !around.all(|active| active.edited.as_ref().is_none_or(|edited| edited.contains(&id))) {
            return self.decline(READS_AS_IT_BUILDS);
        }
        // `enumerate` has gone past the place, but would skip an item if it were taken out.
        let own = (*new != Symbol::None).then_some(Pin::Row(id, place.item));
        self.note_write(id, own, Some(place))?;
        self.put(id, place, new.clone());
        self.spend(self.item(id, place).map_or(0, |item| item.size()))?;
        Ok(Some(old))
    }

    /// What a cell holds, edits included, given that these conditions hold.
    pub(super) fn edited(&mut self, id: usize, given: &Conditions) -> Read<Seq> {
        let Some(edit) = self.cells[id].edit.clone().filter(|edit| !edit.is_undone(given)) else {
            return Ok(self.cells[id].seq.clone());
        };
        let mut seq = Seq { kind: CollectionKind::List, ..self.rest(edit.place)? };
        for (guard, item) in edit.value(given).cases().into_iter().filter(|(_, item)| *item != Symbol::None) {
            seq.pieces.push(Each { binders: Vec::new(), guard, item });
            seq.order = Order::Spliced(Splice::InPlace);
        }
        Ok(seq)
    }
}
