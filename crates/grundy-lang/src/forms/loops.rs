//! Loops: unrolled where their items are a fixed list, and else run once for all their
//! [`iterations`](super::iterations).

use std::collections::BTreeSet;

use super::Fault;
use super::cells::Pin;
use super::iterations::Body;
use super::reader::{InlinedCall, Read, Reader};
use super::symbol::{CollectionKind, Order, Piece, Place, Seq, Symbol};
use super::term::{Each, Term};
use crate::syntax::{
    Comparison, Comprehension, ComprehensionKind, Expr, ExprKind, Local, Node, Stmt, StmtKind,
};

/// A `while` loop with no counter is unrolled at most this often, until one of its numbers is this large.
const MOST_ITERATIONS: usize = 128;
const LARGE: u64 = 1 << 60;

impl Reader<'_> {
    /// The variables that these nodes may assign to. Augmented assignments such as `+=` count only with
    /// `updates`.
    pub(super) fn assigned<'n>(
        &self,
        nodes: impl IntoIterator<Item = Node<'n>>,
        updates: bool,
    ) -> BTreeSet<Local> {
        let mut locals = BTreeSet::new();
        let mut visit = |node: Node<'n>| match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign(targets, _), .. }) => {
                locals.extend(targets.iter().flat_map(|target| self.targets(target)))
            }
            Node::Stmt(Stmt { kind: StmtKind::Update(..), .. }) if !updates => {}
            Node::Stmt(Stmt {
                kind: StmtKind::Update(target, ..) | StmtKind::For { target, .. }, ..
            }) => {
                locals.extend(self.targets(target));
            }
            Node::Stmt(Stmt { kind: StmtKind::Define(local, _), .. }) => locals.extend([*local]),
            Node::Expr(Expr { kind: ExprKind::Walrus(target, _), .. }) => locals.extend(self.targets(target)),
            _ => {}
        };
        for node in nodes {
            node.walk(&mut visit);
        }
        locals
    }

    /// The variables that an assignment to `target` sets.
    pub(super) fn targets(&self, target: &Expr) -> Vec<Local> {
        match &target.kind {
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                targets.iter().flat_map(|target| self.targets(target)).collect()
            }
            ExprKind::Starred(inner) => self.targets(inner),
            _ => Vec::from_iter(self.local(target)),
        }
    }

    pub(super) fn run_for(
        &mut self,
        target: &Expr,
        iterable: &Expr,
        block: &[Stmt],
        orelse: &[Stmt],
    ) -> Read<()> {
        self.iterable = iterable.span;
        let pins = self.pins.len();
        let value = self.value(iterable)?;
        if let Symbol::Cell(id) = value {
            self.pins.push(Pin::Cell(id));
        }
        let seq = self.iterated(value)?;
        let mut pieces = self.open(&seq)?;
        if seq.is_plain() {
            let mut pieces = pieces.iter();
            return self.unroll(orelse, |reader| {
                let Some(piece) = pieces.next() else { return Ok(false) };
                reader.branch(&piece.guard, |reader, holds| {
                    if holds {
                        reader.assign(target, piece.item.clone())?;
                        reader.iteration(block)?;
                    }
                    Ok(())
                })?;
                Ok(true)
            });
        }
        if let [piece] = &pieces[..]
            && let Some(place) = piece.place()
        {
            if is_enumerate(iterable)
                && let [Pin::Cell(id)] = self.pins[pins..]
            {
                self.pins[pins] = Pin::Row(id, place.item);
            }
            if let Some(outer) = self.compared_place(target, block).filter(|outer| outer.from == place.from) {
                pieces = split_at_outer(piece, place, outer);
            }
        }
        let ordered = seq.order == Order::Known && pieces.len() == 1;
        let target = Some(target);
        let has_else = !orelse.is_empty();
        self.all_iterations(
            &pieces,
            &Body { target, test: None, block, ordered, counted: seq.counted, has_else },
        )?;
        self.block(orelse)
    }

    /// The place of an outer loop that a loop's body compares its own index with.
    fn compared_place(&self, target: &Expr, block: &[Stmt]) -> Option<Place> {
        let own = self.targets(target);
        let mut found = None;
        let mut visit = |node: Node<'_>| {
            if let Node::Expr(Expr { kind: ExprKind::Compare(first, rest), .. }) = node
                && let [(Comparison::Equal | Comparison::NotEqual, second)] = &rest[..]
                && let Some(a) = self.local(first)
                && let Some(b) = self.local(second)
                && own.contains(&a) != own.contains(&b)
                && let Some(Symbol::Place(place, 0)) =
                    self.path.locals.get(if own.contains(&a) { &b } else { &a })
            {
                found = Some(*place);
            }
        };
        for stmt in block {
            Node::Stmt(stmt).walk(&mut visit);
        }
        found
    }

    /// Runs `iteration` until it says that there are no more, and then joins the paths that broke out.
    fn unroll(&mut self, orelse: &[Stmt], mut iteration: impl FnMut(&mut Self) -> Read<bool>) -> Read<()> {
        let base = self.path.conditions.clone();
        let exits = self.exits();
        let outer = self.frame().breaks.len();
        while !self.path.is_dead() && iteration(self)? {
            self.spend(1)?;
        }
        let breaks = self.frame().breaks.split_off(outer);
        self.block(orelse)?;
        let total = self.exits() == exits;
        self.join(&base, breaks.into_iter().map(|exit| exit.path).collect(), total)
    }

    /// Runs a loop's body, and joins the paths that went on to the next iteration early.
    pub(super) fn iteration(&mut self, block: &[Stmt]) -> Read<()> {
        let base = self.path.conditions.clone();
        let exits = self.exits();
        let outer = self.frame().continues.len();
        self.block(block)?;
        let continues = self.frame().continues.split_off(outer);
        let total = self.exits() == exits;
        self.join(&base, continues, total)
    }

    pub(super) fn run_while(&mut self, test: &Expr, block: &[Stmt], orelse: &[Stmt]) -> Read<()> {
        let endless = matches!(test.kind, ExprKind::Bool(true) | ExprKind::Int(_));
        let body =
            Body { target: None, test: Some(test), block, ordered: true, counted: true, has_else: false };
        self.unroll(orelse, |reader| {
            let before = reader.path.clone();
            let writes = reader.writes.len();
            match reader.condition(test)? {
                Term::Bool(false) => Ok(false),
                Term::Bool(true) if !endless => reader.iteration(block).map(|()| true),
                _ if !orelse.is_empty() => reader.decline("a `while` loop with `else`"),
                _ if reader.writes.len() > writes => reader.decline("a test that changes a list"),
                _ => {
                    reader.path = before;
                    if !reader.all_iterations(&[Each::one(Symbol::None)], &body)? {
                        reader.unroll_growing(&body)?;
                    }
                    Ok(false)
                }
            }
        })
    }

    /// Unrolls a `while` loop whose numbers are constants that soon outgrow 64 bits, such as Fibonacci's.
    fn unroll_growing(&mut self, body: &Body<'_>) -> Read<()> {
        let changed = self.assigned(body.nodes(), true);
        let breaks = self.frame().breaks.len();
        let numbers: Vec<Local> = (changed.iter().copied())
            .filter(|local| matches!(self.path.locals.get(local), Some(Symbol::Term(_))))
            .collect();
        for _ in 0..MOST_ITERATIONS {
            let size = |local| match self.path.locals.get(local)? {
                Symbol::Term(term) => term.as_int().map(i64::unsigned_abs),
                _ => None,
            };
            let Some(sizes) = numbers.iter().map(size).collect::<Option<Vec<_>>>() else { break };
            if sizes.iter().any(|&size| size > LARGE) {
                self.hazard(Fault::Inexact, Term::Bool(true))?;
                self.leave(|frame, _| frame.raises += 1)?;
            } else {
                self.begin(body, &Symbol::None)?;
                self.iteration(body.block)?;
            }
            if self.path.is_dead() {
                for exit in &mut self.frame().breaks[breaks..] {
                    exit.path.locals.extend(numbers.iter().map(|local| (*local, Symbol::Unknown)));
                }
                return Ok(());
            }
        }
        self.decline("a `while` loop that steps no counter")
    }

    /// Gives a piece's variables the names that the loop calls them by.
    pub(super) fn name_after(&mut self, target: &Expr, item: &Symbol, piece: &Piece) {
        let var = match (&target.kind, item) {
            (ExprKind::Tuple(targets), Symbol::Seq(seq)) => {
                for (target, inner) in targets.iter().zip(seq.literal().unwrap_or_default()) {
                    self.name_after(target, &inner, piece);
                }
                return;
            }
            (_, Symbol::Term(Term::Var(var)) | Symbol::Seq(Seq { order: Order::Of(var), .. })) => *var,
            _ => return,
        };
        if let ExprKind::Local(local) = target.kind
            && self.module.name(local) != "_"
            && piece.binders.iter().any(|binder| binder.bound().contains(&var))
        {
            self.vars.name(var, self.module.name(local));
        }
    }

    /// A comprehension is run as the generator function that it stands for.
    pub(super) fn comprehension(&mut self, comprehension: &Comprehension) -> Read<Symbol> {
        let at = |span, kind| vec![Stmt { kind, span }];
        let mut body = at(comprehension.item.span, StmtKind::Yield(comprehension.item.clone()));
        for clause in comprehension.clauses.iter().rev() {
            for test in clause.conditions.iter().rev() {
                body = at(test.span, StmtKind::If(test.clone(), body, Vec::new()));
            }
            let target = clause.target.clone();
            let iterable = clause.iterable.clone();
            body = at(self.span, StmtKind::For { target, iterable, body, orelse: Vec::new() });
        }
        let changed = self.assigned(body.iter().map(Node::Stmt), true);
        if changed.iter().any(|local| self.path.locals.get(local).is_some_and(|old| *old != Symbol::Unknown))
        {
            return self.decline("a comprehension that assigns to a variable in use");
        }
        let items = self.lazily(|reader| reader.run(InlinedCall::default(), Vec::new(), &body, true))?;
        let items = self.sequence(items)?;
        match comprehension.kind {
            ComprehensionKind::Generator => {
                // Its `:=` runs only as it is used, and would undo any assignment made before then.
                let tests = comprehension.clauses.iter().flat_map(|clause| &clause.conditions);
                for local in self.assigned(tests.chain([&comprehension.item]).map(Node::Expr), true) {
                    self.path.locals.insert(local, Symbol::Unknown);
                    self.pins.push(Pin::Local(local));
                }
                Ok(items.into())
            }
            ComprehensionKind::List if let Some(run) = self.close_gap(&items) => Ok(run.into()),
            ComprehensionKind::List => self.convert(CollectionKind::List, items),
            ComprehensionKind::Set => self.convert(CollectionKind::Set, items),
            ComprehensionKind::Dict => self.decline("a dict"),
        }
    }
}

/// Whether this is `enumerate` of a variable.
fn is_enumerate(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(callee, arguments)
        if matches!(&callee.kind, ExprKind::Library(name) if name == "enumerate")
            && matches!(&arguments.positional[..], [Expr { kind: ExprKind::Local(_), .. }]))
}

/// A loop over all places of a row, as the one iteration at `outer` and a loop over the others.
fn split_at_outer(piece: &Piece, own: Place, outer: Place) -> Vec<Piece> {
    let item = |index: Symbol, item| match piece.item {
        Symbol::Place(..) => index,
        _ => Symbol::tuple([index, Term::Var(item).into()]),
    };
    let others = Place { from: outer.rest, ..own }.each(item(Symbol::Elsewhere(outer, own.item), own.item));
    vec![Each::one(item(Symbol::Place(outer, 0), outer.item)), others]
}
