//! The state of a run on symbols: the path taken, the loops around it, and the lists that may change.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::edits::Edit;
use super::fit::Closed;
use super::globals::Fixed;
use super::symbol::{Callee, Kind, Order, Piece, Place, Seq, Symbol};
use super::term::{Binder, Each, Term, Var, Vars};
use super::{Fault, Hazard, Reading};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Local, Module};

/// The message of the error names what was declined, worded to follow "uses".
pub(super) type Read<T> = Result<T, Diagnostic>;

pub(super) const ORDER: &str = "the order of a collection's items";
pub(super) const IN_USE: &str = "a change to a list that is in use elsewhere";
pub(super) const READS_AS_IT_BUILDS: &str = "a loop that reads a list as it builds it";

/// The most work that one reading may take, in nodes, and how deep a value or a call may nest.
const FUEL: usize = 1 << 21;
const DEPTH: usize = 150;

/// The conditions that hold on a path. Paths that part share the start of the list.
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

/// What `conditions` add to `base`.
pub(super) fn beyond(base: &Conditions, conditions: &Conditions) -> Term {
    let shared = base.iter().zip(conditions).take_while(|(a, b)| Rc::ptr_eq(a, b)).count();
    Term::all(conditions[shared..].iter().map(|condition| Term::clone(condition)))
}

/// A loop whose body is run once, for all its turns together.
#[derive(Clone, Default)]
pub(super) struct Loop {
    /// When it began, by [`Reader::clock`].
    pub began: usize,
    pub binders: Vec<Binder>,
    pub ordered: bool,
    pub counted: bool,
    /// The cells from before it whose items it may edit; `None` while a trial finds them.
    pub edited: Option<Vec<usize>>,
    /// Conditions that its binders make sure of.
    pub facts: Vec<Term>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub seq: Seq,
    pub edit: Option<Edit>,
    pub born: usize,
    conditions: Conditions,
    /// Whether a copy of it stands in for it somewhere, so that it must not change; or it is used up.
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

/// A path that has jumped out of the code being run, and how many writes there had been by then.
#[derive(Clone)]
pub(super) struct Exit {
    pub path: Path,
    pub writes: usize,
}

/// Something that an iterator, which is run at once here but later in Python, has read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pin {
    Local(Local),
    Cell(usize),
    /// A cell that `enumerate` has read as far as this item.
    Row(usize, Var),
}

/// One call of a function or comprehension, and the paths that have left the code being run.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub callee: Option<Callee>,
    /// The cell that takes a generator's items.
    pub sink: Option<usize>,
    pub returns: Vec<(Exit, Symbol)>,
    pub raises: usize,
    pub breaks: Vec<Exit>,
    pub continues: Vec<Path>,
}

pub(super) struct Reader<'a> {
    pub module: &'a Module,
    pub vars: &'a mut Vars,
    pub span: Span,
    pub path: Path,
    pub frames: Vec<Frame>,
    pub loops: Vec<Loop>,
    pub cells: Vec<Cell>,
    pub clock: usize,
    pub writes: Vec<Write>,
    pub pins: Vec<Pin>,
    /// How many pins belong to iterators that outlive their statement.
    pub lasting_pins: usize,
    /// When each iterator now being run began, and what they have read.
    pub lazy: Vec<usize>,
    pub lazy_reads: Vec<Pin>,
    /// Where the entry function yields each piece, or else returns.
    pub yields: Vec<Span>,
    pub names: Vec<(String, Term)>,
    pub hazards: Vec<Hazard>,
    pub whiles: Vec<Each<Span>>,
    /// The iterable of the `for` loop being begun: the one place where an endless one may stand.
    pub iterable: Span,
    /// The order of each row that a form leaves.
    pub orders: Vec<Order>,
    /// Whether the module's own statements are being run.
    pub loading: bool,
    pub globals: Rc<RefCell<BTreeMap<String, Option<Fixed>>>>,
    fuel: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module, vars: &'a mut Vars) -> Self {
        Self {
            module,
            vars,
            span: Span::default(),
            path: Path::default(),
            frames: Vec::new(),
            loops: Vec::new(),
            cells: Vec::new(),
            clock: 0,
            writes: Vec::new(),
            pins: Vec::new(),
            lasting_pins: 0,
            lazy: Vec::new(),
            lazy_reads: Vec::new(),
            yields: Vec::new(),
            names: Vec::new(),
            hazards: Vec::new(),
            whiles: Vec::new(),
            iterable: Span::default(),
            orders: Vec::new(),
            loading: false,
            globals: Rc::default(),
            fuel: FUEL,
            depth: 0,
        }
    }

    /// Runs `work` on a copy of the state, which is then thrown away.
    pub fn trial<T>(&mut self, work: impl FnOnce(&mut Reader<'_>) -> Read<T>) -> Read<T> {
        let pieces: usize = self.cells.iter().map(|cell| 1 + cell.seq.pieces.len()).sum();
        self.spend(pieces + self.hazards.len() + self.writes.len() + self.exits())?;
        let mut copy = Reader {
            vars: self.vars,
            path: self.path.clone(),
            frames: self.frames.clone(),
            loops: self.loops.clone(),
            cells: self.cells.clone(),
            writes: self.writes.clone(),
            pins: self.pins.clone(),
            lazy: self.lazy.clone(),
            lazy_reads: self.lazy_reads.clone(),
            yields: Vec::new(),
            names: Vec::new(),
            hazards: self.hazards.clone(),
            whiles: Vec::new(),
            orders: Vec::new(),
            globals: self.globals.clone(),
            ..*self
        };
        let result = work(&mut copy);
        self.fuel = copy.fuel;
        result
    }

    /// Calls the top-level function `name` on `parameters`, and hands its result to `fit`.
    pub fn read<T: Closed>(
        module: &'a Module,
        vars: &'a mut Vars,
        name: &str,
        parameters: &[Var],
        fit: impl FnOnce(&mut Self, Symbol) -> Read<T>,
    ) -> Read<Reading<T>> {
        let Some(function) = module.function(name).filter(|_| !module.open) else {
            return Err(Diagnostic::new("names that only Python can look up"));
        };
        let mut reader = Self { span: function.name_span, ..Self::new(module, vars) };
        let arguments = parameters.iter().map(|var| reader.variable(*var)).collect::<Read<_>>()?;
        let result = reader.invoke(function, arguments, Vec::new())?;
        let result = reader.settle(result)?;
        let value = fit(&mut reader, result)?;
        // A loop hides the variables that it changes behind new ones, which nothing may be left using.
        let closed = |free: Vec<Var>| free.iter().all(|var| parameters.contains(var));
        let runs = reader.whiles.iter().map(|each| each.with(Term::Bool(true)));
        let risks: Vec<_> =
            reader.hazards.iter().map(|hazard| hazard.when.with(Term::Bool(true))).chain(runs).collect();
        if !closed(value.free()) || !closed(risks.free()) {
            return Err(Diagnostic::at(function.name_span, "a loop in which each turn depends on the last"));
        }
        reader.names.retain(|(_, term)| closed(term.free()));
        let splice = reader.splice();
        let constants = reader.constants();
        Ok(Reading {
            value,
            hazards: reader.hazards,
            loops: reader.whiles,
            names: reader.names,
            splice,
            constants,
        })
    }

    pub fn decline<T>(&self, what: impl Into<String>) -> Read<T> {
        Err(Diagnostic::at(self.span, what))
    }

    pub fn spend(&mut self, work: usize) -> Read<()> {
        match self.fuel.checked_sub(work) {
            Some(left) => self.fuel = left,
            None => return self.decline("code that is too long once it is unrolled"),
        }
        Ok(())
    }

    /// Pays for a value that has been built.
    pub fn weigh(&mut self, symbol: &Symbol) -> Read<()> {
        if symbol.depth() > DEPTH {
            return self.decline("code that nests too deeply once it is unrolled");
        }
        self.spend(symbol.size())
    }

    /// Runs `work` with errors and hazards placed at `span`.
    pub fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let outer = std::mem::replace(&mut self.span, span);
        self.spend(1)?;
        self.depth += 1;
        if self.depth > DEPTH {
            return self.decline("code that nests too deeply");
        }
        let result = work(self)?;
        self.depth -= 1;
        self.span = outer;
        Ok(result)
    }

    pub fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code runs inside a call")
    }

    /// Records that Python raises here if `condition` holds.
    pub fn hazard(&mut self, fault: Fault, condition: Term) -> Read<()> {
        if condition == Term::Bool(false) {
            return Ok(());
        }
        let guard = self.path.condition() & condition;
        self.spend(guard.size() + self.hazards.len())?;
        let binders = self.loops.iter().flat_map(|active| active.binders.clone()).collect();
        let when = Each { binders, guard, item: fault };
        if when.guard != Term::Bool(false) && self.hazards.iter().all(|known| known.when != when) {
            self.hazards.push(Hazard { when, span: self.span });
        }
        Ok(())
    }

    /// Runs `work` on the item of a piece, for all its turns together.
    pub fn within<T>(&mut self, piece: &Piece, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let (began, outer) = (self.tick(), self.path.conditions.clone());
        self.loops.push(Loop {
            began,
            binders: piece.binders.clone(),
            edited: Some(Vec::new()),
            ..Loop::default()
        });
        self.path.assume(piece.guard.clone());
        let result = work(self)?;
        self.loops.pop();
        self.path.conditions = outer;
        Ok(result)
    }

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
        let (before, exits) = (self.path.clone(), self.exits());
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
        let count =
            |frame: &Frame| frame.returns.len() + frame.raises + frame.breaks.len() + frame.continues.len();
        self.frames.last().map_or(0, count)
    }

    /// Merges `others`, which parted from the current path after `base`, back into it. If they are
    /// `total`, no other path has parted since.
    pub fn join(&mut self, base: &Conditions, mut others: Vec<Path>, total: bool) -> Read<()> {
        others.push(std::mem::take(&mut self.path));
        others.retain(|path| !path.is_dead());
        let guards: Vec<Term> = others.iter().map(|path| beyond(base, &path.conditions)).collect();
        let mut locals = others.pop().map(|path| path.locals).unwrap_or_default();
        self.path.conditions = base.clone();
        for (other, guard) in others.iter().zip(in_turn(&guards)).rev() {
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
        self.weigh(&merged)?;
        Ok(merged)
    }

    pub fn cell(&mut self, seq: Seq) -> usize {
        let (born, conditions) = (self.tick(), self.path.conditions.clone());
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

    /// Notes a use of a cell. Turns of a loop are run together, so none may see what another wrote.
    fn touch(&mut self, id: usize, write: bool) -> Read<()> {
        let cell = &mut self.cells[id];
        let inside = self.loops.iter().map(|active| active.began).find(|began| *began > cell.born);
        *(if write { &mut cell.written_in } else { &mut cell.read_in }) = inside;
        if inside.is_some() && cell.read_in == cell.written_in {
            return self.decline(READS_AS_IT_BUILDS);
        }
        Ok(())
    }

    /// A copy of what a cell holds now.
    pub fn look(&mut self, id: usize) -> Read<Seq> {
        self.touch(id, false)?;
        self.spend(self.cells[id].seq.pieces.len())?;
        self.lazy_reads.extend(self.lazy.first().map(|_| Pin::Cell(id)));
        let cell = &mut self.cells[id];
        if cell.seq.kind == Kind::Iterator
            && (std::mem::replace(&mut cell.sealed, true) || cell.read_in.is_some())
        {
            return self.decline("an iterator more than once");
        }
        self.edited(id, &self.path.conditions.clone())
    }

    /// Notes a change to a cell, of the whole or at one place, unless it is in use by more than `own`.
    pub fn note_write(&mut self, id: usize, own: Option<Pin>, place: Option<Place>) -> Read<()> {
        let cell = &self.cells[id];
        let outside = self.lazy.last().is_some_and(|began| *began > cell.born);
        let holds = |pin: &Pin| matches!(*pin, Pin::Cell(cell) | Pin::Row(cell, _) if cell == id);
        if cell.sealed || outside || self.pins.iter().any(|pin| holds(pin) && Some(*pin) != own) {
            return self.decline(IN_USE);
        }
        let (born, conditions) = (cell.born, self.path.conditions.clone());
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

    /// A value in a form that can be copied: a cell becomes what it holds, and may change no more.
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

    /// A value as the item of a collection.
    pub fn store(&mut self, symbol: Symbol) -> Read<Symbol> {
        let settled = self.settle(symbol)?;
        if settled.is_iterator() { self.decline("an iterator inside a collection") } else { Ok(settled) }
    }

    /// A value as a variable holds it: one that can change becomes a cell.
    pub fn hold(&mut self, symbol: Symbol) -> Read<Symbol> {
        if symbol.is_iterator() {
            self.lasting_pins = self.pins.len();
        }
        Ok(match symbol {
            Symbol::Seq(seq) if seq.kind == Kind::Iterator => Symbol::Cell(self.cell(seq)),
            Symbol::Seq(seq) if seq.fresh && matches!(seq.kind, Kind::List | Kind::Set) => {
                Symbol::Cell(self.cell(seq))
            }
            _ if symbol.is_iterator() => return self.decline("a choice of iterators"),
            other => other,
        })
    }

    /// Runs an iterator's code now, and pins what it reads until Python would have run it.
    pub fn lazily<T>(&mut self, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let (began, cells, reads) = (self.tick(), self.cells.len(), self.lazy_reads.len());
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
            self.lazy_reads.extend(self.lazy.first().filter(|_| outer).map(|_| pin));
        }
        Ok(result)
    }

    /// Drops the pins made since there were `count`, unless their iterator lives on.
    pub fn unpin(&mut self, count: usize) {
        self.pins.truncate(count.max(self.lasting_pins));
    }
}

/// Guards that exclude each other, without what is known when those before have failed.
pub(super) fn in_turn(guards: &[Term]) -> Vec<Term> {
    let mut known = std::collections::HashSet::new();
    let shorten = |guard: &Term| {
        let short = Term::all(guard.conjuncts().iter().filter(|term| !known.contains(*term)).cloned());
        known.extend((!short.clone()).conjuncts().iter().cloned());
        short
    };
    guards.iter().map(shorten).collect()
}
