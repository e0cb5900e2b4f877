//! Cells: the lists, sets and iterators that variables hold, and the checks on when one may be read or
//! changed.

use super::edits::Edit;
use super::paths::{Conditions, beyond};
use super::reader::{IN_USE, READS_AS_IT_BUILDS, Read, Reader};
use super::symbol::{CollectionKind, Order, Place, Seq, Symbol};
use super::term::{Each, Term, Var};
use crate::syntax::Local;

#[derive(Clone)]
pub(super) struct Cell {
    pub seq: Seq,
    pub edit: Option<Edit>,
    pub born: usize,
    conditions: Conditions,
    /// Whether it must not change any more, because a copy of it is in use. For an iterator, whether it has
    /// been consumed.
    pub sealed: bool,
    /// The loops, begun after it was made, in which it was last read and written.
    read_in: Option<usize>,
    written_in: Option<usize>,
}

/// A change to a cell.
#[derive(Clone)]
pub(super) struct Write {
    pub born: usize,
    pub conditions: Conditions,
    /// The cell and the place, if it is an [`Edit`].
    pub item: Option<(usize, Place)>,
}

/// Something that an iterator reads. The reader runs an iterator at once, but Python runs it later, so what
/// it reads must not change in between.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pin {
    Local(Local),
    Cell(usize),
    /// A cell that `enumerate` has read as far as this item.
    Row(usize, Var),
}

impl Reader<'_> {
    pub fn cell(&mut self, seq: Seq) -> usize {
        let born = self.tick();
        let conditions = self.path.conditions.clone();
        self.cells.push(Cell {
            seq,
            edit: None,
            born,
            conditions,
            sealed: false,
            read_in: None,
            written_in: None,
        });
        self.cells.len() - 1
    }

    /// Notes a use of a cell. Iterations of a loop are run together, so none may see what another wrote.
    fn touch(&mut self, id: usize, write: bool) -> Read<()> {
        let cell = &mut self.cells[id];
        let inside = self.loops.iter().map(|active| active.began).find(|began| *began > cell.born);
        if write {
            cell.written_in = inside;
        } else {
            cell.read_in = inside;
        }
        if inside.is_some() && cell.read_in == cell.written_in {
            return self.decline(READS_AS_IT_BUILDS);
        }
        Ok(())
    }

    /// A copy of what a cell holds now.
    pub fn look(&mut self, id: usize) -> Read<Seq> {
        self.touch(id, false)?;
        self.spend(self.cells[id].seq.pieces.len())?;
        if !self.lazy.is_empty() {
            self.lazy_reads.push(Pin::Cell(id));
        }
        let cell = &mut self.cells[id];
        if cell.seq.kind == CollectionKind::Iterator
            && (std::mem::replace(&mut cell.sealed, true) || cell.read_in.is_some())
        {
            return self.decline("an iterator more than once");
        }
        self.edited(id, &self.path.conditions.clone())
    }

    /// Records a change to a cell, or to its item at `place`. Declines if the cell is sealed, is older than
    /// the running iterator, or has a pin other than `own`.
    pub fn note_write(&mut self, id: usize, own: Option<Pin>, place: Option<Place>) -> Read<()> {
        let cell = &self.cells[id];
        let outside = self.lazy.last().is_some_and(|began| *began > cell.born);
        let holds = |pin: &Pin| matches!(*pin, Pin::Cell(cell) | Pin::Row(cell, _) if cell == id);
        if cell.sealed || outside || self.pins.iter().any(|pin| holds(pin) && Some(*pin) != own) {
            return self.decline(IN_USE);
        }
        let born = cell.born;
        let conditions = self.path.conditions.clone();
        self.writes.push(Write { born, conditions, item: place.map(|place| (id, place)) });
        self.spend(self.path.conditions.len())
    }

    /// Checks that a cell may change now, and gives the loops and guard around the change.
    pub fn change(&mut self, id: usize) -> Read<Each<()>> {
        self.touch(id, true)?;
        self.note_write(id, None, None)?;
        if self.loops.iter().any(|active| active.edited.as_ref().is_some_and(|edited| edited.contains(&id))) {
            return self.decline(READS_AS_IT_BUILDS);
        }
        if self.cells[id].edit.is_some() {
            self.cells[id].seq = self.edited(id, &self.cells[id].conditions.clone())?;
            self.cells[id].edit = None;
        }
        let cell = &self.cells[id];
        let inside = self.loops.iter().filter(|active| active.began > cell.born);
        let binders = inside.flat_map(|active| active.binders.clone()).collect();
        Ok(Each { binders, guard: beyond(&cell.conditions, &self.path.conditions), item: () })
    }

    /// Adds the items of `more` to a cell.
    pub fn extend(&mut self, id: usize, more: Seq) -> Read<()> {
        let around = self.change(id)?;
        let pieces = self.open(&more)?;
        self.spend(pieces.len() * around.terms().map(Term::size).sum::<usize>())?;
        let cell = &mut self.cells[id];
        let inside = || self.loops.iter().filter(|active| active.began > cell.born);
        let ordered = more.order == Order::Known && inside().all(|active| active.ordered);
        cell.seq.counted &= more.counted && !cell.seq.kind.is_set() && inside().all(|active| active.counted);
        cell.seq.order = if ordered { cell.seq.order_before(Order::Known) } else { Order::Lost };
        cell.seq.pieces.extend(pieces.into_iter().map(|piece| Each {
            binders: [around.binders.clone(), piece.binders].concat(),
            guard: around.guard.clone() & piece.guard,
            item: piece.item,
        }));
        Ok(())
    }

    /// Makes a value safe to copy. A cell is replaced by its contents and sealed, so that it cannot change
    /// later.
    pub fn settle(&mut self, symbol: Symbol) -> Read<Symbol> {
        Ok(match symbol {
            Symbol::Cell(id) => {
                let seq = self.look(id)?;
                self.cells[id].sealed = true;
                Seq { fresh: false, ..seq }.into()
            }
            Symbol::Seq(seq) => Seq { fresh: false, ..seq }.into(),
            Symbol::Function(_) => return self.decline("a function as a value"),
            other => other,
        })
    }

    /// Prepares a value to be an item of a collection. An iterator is declined.
    pub fn store(&mut self, symbol: Symbol) -> Read<Symbol> {
        let settled = self.settle(symbol)?;
        if settled.is_iterator() { self.decline("an iterator inside a collection") } else { Ok(settled) }
    }

    /// Prepares a value to be held by a variable. A new list or set, or an iterator, becomes a cell.
    pub fn hold(&mut self, symbol: Symbol) -> Read<Symbol> {
        if symbol.is_iterator() {
            self.lasting_pins = self.pins.len();
        }
        Ok(match symbol {
            Symbol::Seq(seq) if seq.kind == CollectionKind::Iterator => Symbol::Cell(self.cell(seq)),
            Symbol::Seq(seq)
                if seq.fresh && matches!(seq.kind, CollectionKind::List | CollectionKind::Set) =>
            {
                Symbol::Cell(self.cell(seq))
            }
            _ if symbol.is_iterator() => return self.decline("a choice of iterators"),
            other => other,
        })
    }

    /// Runs an iterator's code now, and pins what it reads until Python would have run it.
    pub fn lazily<T>(&mut self, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let began = self.tick();
        let cells = self.cells.len();
        let reads = self.lazy_reads.len();
        self.lazy.push(began);
        let result = work(self)?;
        self.lazy.pop();
        for pin in self.lazy_reads.split_off(reads) {
            let outer = match pin {
                Pin::Local(local) => self.path.locals.contains_key(&local),
                Pin::Cell(id) | Pin::Row(id, _) => id < cells,
            };
            if outer && !self.pins.contains(&pin) {
                self.pins.push(pin);
            }
            if outer && !self.lazy.is_empty() {
                self.lazy_reads.push(pin);
            }
        }
        Ok(result)
    }

    /// Drops the pins made since there were `count`, unless their iterator lives on.
    pub fn unpin(&mut self, count: usize) {
        self.pins.truncate(count.max(self.lasting_pins));
    }
}
