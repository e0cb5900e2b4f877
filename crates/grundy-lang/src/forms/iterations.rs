//! A loop's body, run once for all its iterations together.
//!
//! Trial runs, whose effects are thrown away, first find the lists that an iteration edits, how it steps its
//! counters, and when it stops the loop. The run that counts then has a binder for just the iterations that
//! are taken.

use std::collections::{BTreeMap, BTreeSet};

use super::Hazard;
use super::carried::{Carried, CarriedLocation, Steps};
use super::paths::{Exit, beyond, shorten_guards};
use super::reader::{Loop, Read, Reader};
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

/// The fold by which the pieces of a loop change each total. The pieces run in no known order, so they must
/// all use the same one.
type Folds = BTreeMap<Local, Fold>;

/// What each iteration runs: the assignment of its item or else a test, and a block.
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
        for node in self.nodes() {
            node.walk(&mut |node| found |= test(node));
        }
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

/// What is known so far of the iterations of one piece.
struct Iterations<'b> {
    body: &'b Body<'b>,
    piece: Piece,
    /// Whether the loop has no other piece, whose iterations could come between these.
    alone: bool,
    began: usize,
    /// The first variable that was made for it.
    made: Var,
    carried: Vec<Carried>,
    /// The variables whose values are unknown, both at the start of an iteration and after the loop.
    lost: BTreeSet<Local>,
    /// The cells whose items may be edited; while `None`, any.
    edited: Option<Vec<usize>>,
    /// Conditions that hold on each iteration.
    facts: Vec<Term>,
}

/// What a run of one iteration has done.
struct IterationResult {
    /// The value of each carried variable at the end of the iteration, if it is a term.
    after: Vec<Option<Term>>,
    breaks: Vec<Exit>,
    returns: Vec<(Exit, Symbol)>,
}

/// What a trial shows of the iteration that stops a loop.
#[derive(Default)]
struct Stops {
    breaks: Vec<Term>,
    /// The returns, if the loop builds something, so that it matters which iterations come before one.
    returns: Vec<(Term, Symbol)>,
    /// What that iteration may run into before it stops.
    hazards: Vec<Hazard>,
    whiles: Vec<Each<Span>>,
    /// The variables that it may have changed by then.
    changed: Vec<Local>,
}

impl Reader<'_> {
    /// Runs a body once for each piece. The iterations may add to lists and totals, stop, or return one
    /// value.
    ///
    /// Does nothing and gives false for a `while` loop that has no counter.
    pub(super) fn all_iterations(&mut self, pieces: &[Piece], body: &Body<'_>) -> Read<bool> {
        let base = self.path.conditions.clone();
        let began = self.tick();
        let cells = self.cells.len();
        let mut returns = Vec::new();
        let mut own = Vec::new();
        let mut folds = Folds::new();
        let writes = self.writes.len();
        for piece in pieces {
            let Some(iterations) = self.survey(piece, pieces.len() == 1, body, began)? else {
                return Ok(false);
            };
            own.extend(iterations.piece.binders.iter().flat_map(Binder::bound));
            returns.extend(self.iterations(iterations, &mut folds)?);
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

    /// Finds what a loop carries from iteration to iteration, and the closed forms of its counters.
    fn survey<'b>(
        &mut self,
        piece: &Piece,
        alone: bool,
        body: &'b Body<'b>,
        began: usize,
    ) -> Read<Option<Iterations<'b>>> {
        let made = self.vars.next();
        let lost = BTreeSet::from_iter(body.target.map(|target| self.targets(target)).unwrap_or_default());

        let mut iterations = Iterations {
            body,
            piece: piece.clone(),
            alone,
            began,
            made,
            carried: Vec::new(),
            lost,
            edited: None,
            facts: Vec::new(),
        };
        self.find_variables(&mut iterations);
        self.find_edits(&mut iterations)?;
        let counts =
            body.ordered && body.counted && piece.guard == Term::Bool(true) && piece.binders.len() < 2;
        let has_item =
            iterations.carried.iter().any(|carried| matches!(carried.slot, CarriedLocation::Item(..)));
        if body.test.is_none() && !has_item && (!counts || iterations.carried.is_empty()) {
            return Ok(Some(iterations));
        }
        let IterationResult { mut after, breaks, returns } =
            self.trial(|reader| reader.run_iteration(&iterations))?;
        // A variable that this piece leaves as it is may be changed by another.
        for (carried, after) in iterations.carried.iter().zip(&mut after) {
            if !alone && matches!(carried.slot, CarriedLocation::Local(_)) {
                *after = None;
            }
        }
        let steps = Steps { after, made };
        if body.test.is_some() {
            let exits = breaks.iter().chain(returns.iter().map(|(exit, _)| exit));
            let stop = Term::any(exits.map(|exit| beyond(&self.path.conditions, &exit.path.conditions)));
            let Some(counter) = steps.counter(&mut iterations.carried, &stop) else { return Ok(None) };
            iterations.piece.binders = vec![counter];
        }
        let binder = if counts { iterations.piece.binders.first() } else { None };
        steps.solve(&mut iterations.carried, binder);
        Ok(Some(iterations))
    }

    fn carry(&mut self, slot: CarriedLocation, initial: Term) -> Carried {
        let name = if let CarriedLocation::Local(local) = slot { self.name(local) } else { "x" };
        Carried { slot, initial, var: self.vars.fresh(name, Annotation::Int), solved: None }
    }

    fn find_variables(&mut self, iterations: &mut Iterations<'_>) {
        let rebound = self.assigned(iterations.body.nodes(), false);
        for local in self.assigned(iterations.body.nodes(), true) {
            match self.path.locals.get(&local) {
                Some(Symbol::Term(term)) if !iterations.lost.contains(&local) => {
                    iterations.carried.push(self.carry(CarriedLocation::Local(local), term.clone()));
                }
                // `out += more` changes the list itself, and the name goes on meaning that list.
                Some(Symbol::Cell(_)) if !rebound.contains(&local) => {}
                _ => {
                    iterations.lost.insert(local);
                }
            }
        }
    }

    /// Finds the list items that the body assigns. One that an outer loop has picked is carried like a
    /// variable. Any other must be restored by the end of each iteration.
    fn find_edits(&mut self, iterations: &mut Iterations<'_>) -> Read<()> {
        let mut edits = Vec::new();
        let mut edited = Vec::new();
        if iterations.body.may_edit() && self.has_rows() {
            edits = self.trial(|reader| {
                let writes = reader.writes.len();
                reader.run_iteration(iterations)?;
                let outer = reader.writes[writes..].iter().filter(|write| write.born < iterations.began);
                Ok(outer.filter_map(|write| write.item).collect())
            })?;
        }
        for (id, place) in edits {
            let mut around = self.loops.iter().flat_map(|active| &active.binders);
            let is_outer = around.any(|binder| binder.bound().contains(&place.item));
            match self.item(id, place) {
                _ if edited.contains(&id) => continue,
                Some(Symbol::Term(term)) if is_outer => {
                    iterations.carried.push(self.carry(CarriedLocation::Item(id, place), term))
                }
                _ if !is_outer && self.is_intact(id) => {}
                _ => return self.decline("a loop that changes several items of a list"),
            }
            edited.push(id);
        }
        iterations.edited = Some(edited);
        Ok(())
    }

    /// Begins an iteration: assigns its item, or else leaves the loop unless its test holds.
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

    /// Runs one iteration that stands for all, and leaves the path as it is at its end.
    fn run_iteration(&mut self, iterations: &Iterations<'_>) -> Read<IterationResult> {
        let Iterations { body, piece, carried, .. } = iterations;
        let breaks = self.frame().breaks.len();
        let returns = self.frame().returns.len();
        self.path.locals.extend(iterations.lost.iter().map(|local| (*local, Symbol::Unknown)));
        for carried in carried {
            match carried.slot {
                CarriedLocation::Local(local) => {
                    self.path.locals.insert(local, carried.at_start().into());
                }
                CarriedLocation::Item(id, place) => self.put(id, place, carried.at_start().into()),
            }
        }
        self.loops.push(Loop {
            began: iterations.began,
            binders: piece.binders.clone(),
            ordered: body.ordered,
            counted: body.counted,
            edited: iterations.edited.clone(),
            facts: iterations.facts.clone(),
        });
        self.path.assume(piece.guard.clone());
        if let Some(target) = body.target {
            self.name_after(target, &piece.item, piece);
        }
        self.begin(body, &piece.item)?;
        self.iteration(body.block)?;
        self.loops.pop();
        let after = carried.iter().map(|carried| {
            let value = match carried.slot {
                CarriedLocation::Local(local) => self.path.locals.get(&local).cloned(),
                CarriedLocation::Item(id, place) => self.item(id, place),
            };
            if let Some(Symbol::Term(term)) = value { Some(term) } else { None }
        });
        let after = after.collect();
        let frame = self.frame();
        Ok(IterationResult {
            after,
            breaks: frame.breaks.split_off(breaks),
            returns: frame.returns.split_off(returns),
        })
    }

    /// Runs an iteration to see when it stops the loop. One that stops must not have built anything by then.
    fn stops(&mut self, iterations: &Iterations<'_>) -> Read<Stops> {
        let base = self.path.conditions.clone();
        let writes = self.writes.len();
        let hazards = self.hazards.len();
        let whiles = self.whiles.len();
        let IterationResult { breaks, mut returns, .. } = self.run_iteration(iterations)?;
        let built = |end| self.writes[writes..end].iter().filter(|write| write.born < iterations.began);
        if built(self.writes.len()).next().is_none() {
            returns.clear();
        }
        // These values outlive the trial, whose seals and pins are thrown away, so they must hold no list or
        // iterator.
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
        let changed = iterations.carried.iter().filter_map(|carried| {
            let CarriedLocation::Local(local) = carried.slot else { return None };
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

    /// The iterations of a piece that come before the first on which `going` fails.
    pub(super) fn as_long_as(&self, piece: &Piece, ordered: bool, going: &Term) -> Read<Piece> {
        let iterations = match &piece.binders[..] {
            [binder] if ordered => binder.as_long_as(going),
            _ => None,
        };
        let Some(Each { mut binders, guard, .. }) = iterations else {
            return self.decline("a `break` or `return` that depends on the order of a loop's turns");
        };
        // A guard only filters what the binder gives, so the path's condition must be part of the `While`
        // test for it to end the loop.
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

    /// Narrows a loop to the iterations before it stops. Gives when it stops by a return, with the value.
    fn narrow(&mut self, iterations: &mut Iterations<'_>) -> Read<(Returns, Vec<Local>)> {
        let Stops { breaks, returns, hazards, whiles, changed } = if iterations.body.may_stop() {
            self.trial(|reader| reader.stops(iterations))?
        } else {
            Stops::default()
        };
        if iterations.body.has_else && !breaks.is_empty() {
            return self.decline("a loop with both `break` and `else`");
        }
        let own: Vec<Var> = iterations.piece.binders.iter().flat_map(Binder::bound).collect();
        let mut read = breaks.iter().chain(returns.iter().map(|(when, _)| when)).flat_map(Term::free);
        if read.any(|var| var >= iterations.made && !own.contains(&var)) {
            return self.decline("a loop in which each turn depends on the last");
        }
        self.hazards.extend(hazards);
        self.whiles.extend(whiles);
        let narrowed = |stops: &[Term]| match stops {
            [] => Ok((iterations.piece.clone(), Term::Bool(true))),
            _ => {
                let going = !Term::any(shorten_guards(stops));
                Ok((self.as_long_as(&iterations.piece, iterations.body.ordered, &going)?, going))
            }
        };
        let unbroken = narrowed(&breaks)?.0;
        let endless = matches!(&unbroken.binders[..], [Binder::While { test: Term::Bool(true), .. }]);
        let stops: Vec<Term> =
            breaks.into_iter().chain(returns.iter().map(|(when, _)| when.clone())).collect();
        let (piece, going) = narrowed(&stops)?;
        iterations.piece = piece;
        iterations.facts = going.conjuncts().to_vec();
        // A loop that has no other way out is left by a return, if it ends at all.
        let returned =
            |when| if endless { Term::Bool(true) } else { Term::fold(Fold::Any, unbroken.with(when)) };
        Ok((returns.into_iter().map(|(when, value)| (returned(when), value)).collect(), changed))
    }

    /// Runs all the iterations of one piece. Gives when they return, with the value.
    fn iterations(&mut self, mut iterations: Iterations<'_>, folds: &mut Folds) -> Read<Returns> {
        let (mut returned, changed) = self.narrow(&mut iterations)?;
        let outer = self.path.clone();
        let edited = iterations.edited.clone().unwrap_or_default();
        let before: Vec<_> = edited.iter().map(|&id| self.cells[id].edit.clone()).collect();
        let IterationResult { after, returns, .. } = self.run_iteration(&iterations)?;
        for (id, edit) in edited.into_iter().zip(before) {
            let is_carried = iterations
                .carried
                .iter()
                .any(|it| matches!(it.slot, CarriedLocation::Item(cell, _) if cell == id));
            if !is_carried && !self.is_intact(id) {
                return self.decline(LEFT_CHANGED);
            }
            self.cells[id].edit = edit;
        }
        self.path = outer;
        let piece = &iterations.piece;
        self.note_while(&piece.binders);
        if returned.is_empty() {
            returned.extend(returns.into_iter().map(|(exit, value)| {
                let guard = beyond(&self.path.conditions, &exit.path.conditions);
                (Term::fold(Fold::Any, Each { guard, ..piece.with(Term::Bool(true)) }), value)
            }));
        }
        for (carried, after) in iterations.carried.iter().zip(after) {
            let total = after
                .as_ref()
                .and_then(|after| carried.total(&piece.with(()), iterations.body.counted, after));
            match carried.slot {
                CarriedLocation::Local(local) => {
                    let total = total.filter(|(_, fold)| {
                        !changed.contains(&local)
                            && fold.is_none_or(|fold| *folds.entry(local).or_insert(fold) == fold)
                    });
                    let total = total.map_or(Symbol::Unknown, |(total, _)| total.into());
                    self.spend_on(&total)?;
                    self.set(local, total)?;
                }
                // Once the item is taken out, the next iteration finds another at its index.
                CarriedLocation::Item(..)
                    if after.is_none() || !(iterations.alone || matches!(total, Some((_, None)))) =>
                {
                    return self.decline(LEFT_CHANGED);
                }
                CarriedLocation::Item(id, place) => {
                    let unknown = Term::Var(self.vars.fresh("x", Annotation::Int));
                    self.put(id, place, total.map_or(unknown, |(total, _)| total).into());
                }
            }
        }
        self.path.locals.extend(iterations.lost.into_iter().map(|local| (local, Symbol::Unknown)));
        Ok(returned)
    }
}

/// Whether `guard` plainly fails on a path that left a loop.
fn excludes(guard: &Term, exit: &Exit) -> bool {
    exit.path.conditions.iter().any(|condition| {
        (!Term::clone(condition)).conjuncts().iter().all(|needed| guard.conjuncts().contains(needed))
    })
}
