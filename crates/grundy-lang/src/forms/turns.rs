//! A loop's body, run once for all its turns together.
//!
//! Trial runs, whose effects are thrown away, first find the lists that a turn edits, how it steps its
//! counters, and when it stops the loop. The run that counts then has a binder for just the turns that are taken.

use std::collections::{BTreeMap, BTreeSet};

use super::Hazard;
use super::carried::{Carried, Slot, Steps};
use super::reader::{Exit, Loop, Read, Reader, beyond, in_turn};
use super::sequences::hashable;
use super::symbol::{Piece, Symbol};
use super::term::{Binder, Each, Fold, Term, Var};
use crate::annotation::Annotation;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Local, Node, Stmt, StmtKind};

const RETURN: &str = "a `return` that depends on the order of a loop's turns";
const LEFT_CHANGED: &str = "a loop that leaves an item of a list changed";

/// When a loop is left by a `return`, and with what value.
type Returns = Vec<(Term, Symbol)>;

/// How the pieces of a loop have changed each total. They come in no known order, so they must agree.
type Folds = BTreeMap<Local, Fold>;

/// What each turn runs: the assignment of its item or else a test, and a block.
pub(super) struct Body<'b> {
    pub target: Option<&'b Expr>,
    pub test: Option<&'b Expr>,
    pub block: &'b [Stmt],
    pub ordered: bool,
    pub counted: bool,
    pub has_else: bool,
}

impl Body<'_> {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.test.map(Node::Expr).into_iter().chain(self.block.iter().map(Node::Stmt))
    }

    fn has(&self, test: impl Fn(Node<'_>) -> bool) -> bool {
        let mut found = false;
        self.nodes().for_each(|node| node.walk(&mut |node| found |= test(node)));
        found
    }

    fn may_stop(&self) -> bool {
        self.test.is_some()
            || self.has(|node| {
                matches!(node, Node::Stmt(Stmt { kind: StmtKind::Break | StmtKind::Return(_), .. }))
            })
    }

    fn may_edit(&self) -> bool {
        let is_item = |target: &Expr| matches!(target.kind, ExprKind::Index(..));
        self.has(|node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign(targets, _), .. }) => targets.iter().any(is_item),
            Node::Stmt(Stmt { kind: StmtKind::Update(target, ..), .. }) => is_item(target),
            _ => false,
        })
    }
}

/// What is known so far of the turns of one piece.
struct Turns<'b> {
    body: &'b Body<'b>,
    piece: Piece,
    /// Whether the loop has no other piece, whose turns could come between these.
    alone: bool,
    began: usize,
    /// The first variable that was made for it.
    made: Var,
    carried: Vec<Carried>,
    /// The variables that hold nothing known, as a turn begins and after the loop.
    lost: BTreeSet<Local>,
    /// The cells whose items may be edited; while `None`, any.
    edited: Option<Vec<usize>>,
    /// Conditions that hold on each turn.
    facts: Vec<Term>,
}

/// What a run of one turn has done.
struct Ran {
    /// The value at its end of each that is carried, if that is a term.
    after: Vec<Option<Term>>,
    breaks: Vec<Exit>,
    returns: Vec<(Exit, Symbol)>,
}

/// What a trial shows of the turn that stops a loop.
#[derive(Default)]
struct Stops {
    breaks: Vec<Term>,
    /// The returns, if the loop builds something, so that it matters which turns come before one.
    returns: Vec<(Term, Symbol)>,
    /// What that turn may run into before it stops.
    hazards: Vec<Hazard>,
    whiles: Vec<Each<Span>>,
    /// The variables that it may have changed by then.
    changed: Vec<Local>,
}

impl Reader<'_> {
    /// Runs a body once for each piece. The turns may add to lists and totals, stop, or return one value.
    ///
    /// Does nothing and gives false for a `while` loop that has no counter.
    pub(super) fn all_turns(&mut self, pieces: &[Piece], body: &Body<'_>) -> Read<bool> {
        let (base, began, cells) = (self.path.conditions.clone(), self.tick(), self.cells.len());
        let (mut returns, mut own, mut folds) = (Vec::new(), Vec::new(), Folds::new());
        let writes = self.writes.len();
        for piece in pieces {
            let Some(turns) = self.survey(piece, pieces.len() == 1, body, began)? else { return Ok(false) };
            own.extend(turns.piece.binders.iter().flat_map(Binder::bound));
            returns.extend(self.turns(turns, &mut folds)?);
        }
        let Some((_, value)) = returns.first().cloned() else { return Ok(true) };
        let built = self.writes[writes..].iter().any(|write| write.born < began);
        if (built && !body.ordered)
            || value.mentions_any(&own)
            || matches!(value, Symbol::Cell(id) if id >= cells)
            || returns.iter().any(|(_, other)| *other != value)
        {
            return self.decline(RETURN);
        }
        let returned = Term::any(returns.into_iter().map(|(when, _)| when));
        let mut exit = self.exit();
        exit.path.conditions = [base, vec![returned.clone().into()]].concat();
        self.frame().returns.push((exit, value));
        self.path.assume(!returned);
        Ok(true)
    }

    /// Finds what a loop carries from turn to turn, and the closed forms of its counters.
    fn survey<'b>(
        &mut self,
        piece: &Piece,
        alone: bool,
        body: &'b Body<'b>,
        began: usize,
    ) -> Read<Option<Turns<'b>>> {
        let made = self.vars.next();
        let lost = BTreeSet::from_iter(body.target.map(|target| self.targets(target)).unwrap_or_default());
        let (carried, facts) = Default::default();
        let mut turns =
            Turns { body, piece: piece.clone(), alone, began, made, carried, lost, edited: None, facts };
        self.find_variables(&mut turns);
        self.find_edits(&mut turns)?;
        let counts =
            body.ordered && body.counted && piece.guard == Term::Bool(true) && piece.binders.len() < 2;
        let has_item = turns.carried.iter().any(|carried| matches!(carried.slot, Slot::Item(..)));
        if body.test.is_none() && !has_item && (!counts || turns.carried.is_empty()) {
            return Ok(Some(turns));
        }
        let Ran { mut after, breaks, returns } = self.trial(|reader| reader.run_turn(&turns))?;
        // A variable that this piece leaves as it is may be changed by another.
        for (carried, after) in turns.carried.iter().zip(&mut after) {
            after.take_if(|_| !alone && matches!(carried.slot, Slot::Local(_)));
        }
        let steps = Steps { after, made };
        if body.test.is_some() {
            let exits = breaks.iter().chain(returns.iter().map(|(exit, _)| exit));
            let stop = Term::any(exits.map(|exit| beyond(&self.path.conditions, &exit.path.conditions)));
            let Some(counter) = steps.counter(&mut turns.carried, &stop) else { return Ok(None) };
            turns.piece.binders = vec![counter];
        }
        steps.solve(&mut turns.carried, turns.piece.binders.first().filter(|_| counts));
        Ok(Some(turns))
    }

    fn carry(&mut self, slot: Slot, initial: Term) -> Carried {
        let name = if let Slot::Local(local) = slot { self.name(local) } else { "x" };
        Carried { slot, initial, var: self.vars.fresh(name, Annotation::Int), solved: None }
    }

    fn find_variables(&mut self, turns: &mut Turns<'_>) {
        let rebound = self.assigned(turns.body.nodes(), false);
        for local in self.assigned(turns.body.nodes(), true) {
            match self.path.locals.get(&local) {
                Some(Symbol::Term(term)) if !turns.lost.contains(&local) => {
                    turns.carried.push(self.carry(Slot::Local(local), term.clone()));
                }
                // `out += more` changes the list itself, and the name goes on meaning that list.
                Some(Symbol::Cell(_)) if !rebound.contains(&local) => {}
                _ => drop(turns.lost.insert(local)),
            }
        }
    }

    /// An item that an outer loop has picked is carried like a variable. Each turn must put any other back.
    fn find_edits(&mut self, turns: &mut Turns<'_>) -> Read<()> {
        let (mut edits, mut edited) = (Vec::new(), Vec::new());
        if turns.body.may_edit() && self.has_rows() {
            edits = self.trial(|reader| {
                let writes = reader.writes.len();
                reader.run_turn(turns)?;
                let outer = reader.writes[writes..].iter().filter(|write| write.born < turns.began);
                Ok(outer.filter_map(|write| write.item).collect())
            })?;
        }
        for (id, place) in edits {
            let mut around = self.loops.iter().flat_map(|active| &active.binders);
            let is_outer = around.any(|binder| binder.bound().contains(&place.item));
            match self.item(id, place) {
                _ if edited.contains(&id) => continue,
                Some(Symbol::Term(term)) if is_outer => {
                    turns.carried.push(self.carry(Slot::Item(id, place), term))
                }
                _ if !is_outer && self.is_intact(id) => {}
                _ => return self.decline("a loop that changes several items of a list"),
            }
            edited.push(id);
        }
        turns.edited = Some(edited);
        Ok(())
    }

    /// Begins a turn: assigns its item, or else leaves the loop unless its test holds.
    pub(super) fn begin(&mut self, body: &Body<'_>, item: &Symbol) -> Read<()> {
        if let Some(target) = body.target {
            self.assign(target, item.clone())?;
        }
        if let Some(test) = body.test {
            let test = self.condition(test)?;
            self.branch(&test, |reader, holds| {
                if holds { Ok(()) } else { reader.leave(|frame, exit| frame.breaks.push(exit)) }
            })?;
        }
        Ok(())
    }

    /// Runs one turn that stands for all, and leaves the path as it is at its end.
    fn run_turn(&mut self, turns: &Turns<'_>) -> Read<Ran> {
        let Turns { body, piece, carried, .. } = turns;
        let (breaks, returns) = (self.frame().breaks.len(), self.frame().returns.len());
        self.path.locals.extend(turns.lost.iter().map(|local| (*local, Symbol::Unknown)));
        for carried in carried {
            match carried.slot {
                Slot::Local(local) => drop(self.path.locals.insert(local, carried.at_start().into())),
                Slot::Item(id, place) => self.put(id, place, carried.at_start().into()),
            }
        }
        self.loops.push(Loop {
            began: turns.began,
            binders: piece.binders.clone(),
            ordered: body.ordered,
            counted: body.counted,
            edited: turns.edited.clone(),
            facts: turns.facts.clone(),
        });
        self.path.assume(piece.guard.clone());
        if let Some(target) = body.target {
            self.name_after(target, &piece.item, piece);
        }
        self.begin(body, &piece.item)?;
        self.turn(body.block)?;
        self.loops.pop();
        let after = carried.iter().map(|carried| {
            let value = match carried.slot {
                Slot::Local(local) => self.path.locals.get(&local).cloned(),
                Slot::Item(id, place) => self.item(id, place),
            };
            if let Some(Symbol::Term(term)) = value { Some(term) } else { None }
        });
        let (after, frame) = (after.collect(), self.frame());
        Ok(Ran { after, breaks: frame.breaks.split_off(breaks), returns: frame.returns.split_off(returns) })
    }

    /// Runs a turn to see when it stops the loop. One that stops must not have built anything by then.
    fn stops(&mut self, turns: &Turns<'_>) -> Read<Stops> {
        let (base, writes) = (self.path.conditions.clone(), self.writes.len());
        let (hazards, whiles) = (self.hazards.len(), self.whiles.len());
        let Ran { breaks, mut returns, .. } = self.run_turn(turns)?;
        let built = |end| self.writes[writes..end].iter().filter(|write| write.born < turns.began);
        if built(self.writes.len()).next().is_none() {
            returns.clear();
        }
        // These values outlive the trial, but nothing would keep the lists that they hold or read from changing.
        if returns.iter().any(|(_, value)| value.is_iterator() || !hashable(value)) {
            return self.decline("a `return` of a new list from a loop that builds another");
        }
        let exits = || breaks.iter().chain(returns.iter().map(|(exit, _)| exit));
        for exit in exits() {
            if built(exit.writes).any(|write| !excludes(&beyond(&Vec::new(), &write.conditions), exit)) {
                return self.decline(if breaks.is_empty() {
                    RETURN
                } else {
                    "a `break` after a turn's work"
                });
            }
        }
        let comes_before = |guard: &Term| exits().any(|exit| !excludes(guard, exit));
        let changed = turns.carried.iter().filter_map(|carried| {
            let Slot::Local(local) = carried.slot else { return None };
            let start = carried.at_start().into();
            breaks.iter().any(|exit| exit.path.locals.get(&local) != Some(&start)).then_some(local)
        });
        let when = |exit: &Exit| beyond(&base, &exit.path.conditions);
        Ok(Stops {
            breaks: breaks.iter().map(when).collect(),
            returns: returns.iter().map(|(exit, value)| (when(exit), value.clone())).collect(),
            hazards: self.hazards[hazards..]
                .iter()
                .filter(|it| comes_before(&it.when.guard))
                .cloned()
                .collect(),
            whiles: self.whiles[whiles..].iter().filter(|it| comes_before(&it.guard)).cloned().collect(),
            changed: changed.collect(),
        })
    }

    /// The turns of a piece that come before the first on which `going` fails.
    pub(super) fn as_long_as(&self, piece: &Piece, ordered: bool, going: &Term) -> Read<Piece> {
        let turns = match &piece.binders[..] {
            [binder] if ordered => binder.as_long_as(going),
            _ => None,
        };
        let Some(Each { mut binders, guard, .. }) = turns else {
            return self.decline("a `break` or `return` that depends on the order of a loop's turns");
        };
        // Guards stand outside binders, so the test takes in what makes the loop end.
        if let [Binder::While { test, .. }] = &mut binders[..] {
            *test = self.path.condition() & test.clone();
        }
        Ok(Each { binders, guard: piece.guard.clone() & guard, item: piece.item.clone() })
    }

    /// Notes a loop that may not end.
    pub(super) fn note_while(&mut self, binders: &[Binder]) {
        if let [Binder::While { .. }] = binders {
            let around =
                self.loops.iter().flat_map(|active| &active.binders).chain(binders).cloned().collect();
            let guard = self.path.condition();
            self.whiles.push(Each { binders: around, guard, item: self.span });
        }
    }

    /// Narrows a loop to the turns before it stops. Gives when it stops by a return, with the value.
    fn narrow(&mut self, turns: &mut Turns<'_>) -> Read<(Returns, Vec<Local>)> {
        let Stops { breaks, returns, hazards, whiles, changed } =
            if turns.body.may_stop() { self.trial(|reader| reader.stops(turns))? } else { Stops::default() };
        if turns.body.has_else && !breaks.is_empty() {
            return self.decline("a loop with both `break` and `else`");
        }
        let own: Vec<Var> = turns.piece.binders.iter().flat_map(Binder::bound).collect();
        let mut read = breaks.iter().chain(returns.iter().map(|(when, _)| when)).flat_map(Term::free);
        if read.any(|var| var >= turns.made && !own.contains(&var)) {
            return self.decline("a loop in which each turn depends on the last");
        }
        self.hazards.extend(hazards);
        self.whiles.extend(whiles);
        let narrowed = |stops: &[Term]| match stops {
            [] => Ok((turns.piece.clone(), Term::Bool(true))),
            _ => {
                let going = !Term::any(in_turn(stops));
                Ok((self.as_long_as(&turns.piece, turns.body.ordered, &going)?, going))
            }
        };
        let unbroken = narrowed(&breaks)?.0;
        let endless = matches!(&unbroken.binders[..], [Binder::While { test: Term::Bool(true), .. }]);
        let stops: Vec<Term> =
            breaks.into_iter().chain(returns.iter().map(|(when, _)| when.clone())).collect();
        let (piece, going) = narrowed(&stops)?;
        (turns.piece, turns.facts) = (piece, going.conjuncts().to_vec());
        // A loop that has no other way out is left by a return, if it ends at all.
        let returned =
            |when| if endless { Term::Bool(true) } else { Term::fold(Fold::Any, unbroken.with(when)) };
        Ok((returns.into_iter().map(|(when, value)| (returned(when), value)).collect(), changed))
    }

    /// Runs all the turns of one piece. Gives when they return, with the value.
    fn turns(&mut self, mut turns: Turns<'_>, folds: &mut Folds) -> Read<Returns> {
        let (mut returned, changed) = self.narrow(&mut turns)?;
        let (outer, edited) = (self.path.clone(), turns.edited.clone().unwrap_or_default());
        let before: Vec<_> = edited.iter().map(|&id| self.cells[id].edit.clone()).collect();
        let Ran { after, returns, .. } = self.run_turn(&turns)?;
        for (id, edit) in edited.into_iter().zip(before) {
            let is_carried =
                turns.carried.iter().any(|it| matches!(it.slot, Slot::Item(cell, _) if cell == id));
            if !is_carried && !self.is_intact(id) {
                return self.decline(LEFT_CHANGED);
            }
            self.cells[id].edit = edit;
        }
        self.path = outer;
        let piece = &turns.piece;
        self.note_while(&piece.binders);
        if returned.is_empty() {
            returned.extend(returns.into_iter().map(|(exit, value)| {
                let guard = beyond(&self.path.conditions, &exit.path.conditions);
                (Term::fold(Fold::Any, Each { guard, ..piece.with(Term::Bool(true)) }), value)
            }));
        }
        for (carried, after) in turns.carried.iter().zip(after) {
            let total =
                after.as_ref().and_then(|after| carried.total(&piece.with(()), turns.body.counted, after));
            match carried.slot {
                Slot::Local(local) => {
                    let total = total.filter(|(_, fold)| {
                        !changed.contains(&local)
                            && fold.is_none_or(|fold| *folds.entry(local).or_insert(fold) == fold)
                    });
                    let total = total.map_or(Symbol::Unknown, |(total, _)| total.into());
                    self.weigh(&total)?;
                    self.set(local, total)?;
                }
                // Once the item is taken out, the next turn finds another at its index.
                Slot::Item(..) if after.is_none() || !(turns.alone || matches!(total, Some((_, None)))) => {
                    return self.decline(LEFT_CHANGED);
                }
                Slot::Item(id, place) => {
                    let unknown = Term::Var(self.vars.fresh("x", Annotation::Int));
                    self.put(id, place, total.map_or(unknown, |(total, _)| total).into());
                }
            }
        }
        self.path.locals.extend(turns.lost.into_iter().map(|local| (local, Symbol::Unknown)));
        Ok(returned)
    }
}

/// Whether `guard` plainly fails on a path that left a loop.
fn excludes(guard: &Term, exit: &Exit) -> bool {
    exit.path.conditions.iter().any(|condition| {
        (!Term::clone(condition)).conjuncts().iter().all(|needed| guard.conjuncts().contains(needed))
    })
}
