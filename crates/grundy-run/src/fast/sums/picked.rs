//! Independent heaps, told from the syntax alone where `moves` has no forms.
//!
//! If `moves` is one loop over `pick`, whose body only hands the other heaps on and carries nothing from one
//! iteration to the next, then a heap's moves depend on that heap alone, however they are worked out.

use grundy_lang::syntax::{Expr, ExprKind, Function, Local, Node, Operator, Stmt, StmtKind};
use hashbrown::HashSet;

/// Built-ins that reach variables without naming them.
const REFLECTIVE: [&str; 4] = ["eval", "exec", "locals", "vars"];

/// Whether each move replaces one item of the only parameter, and looks at no other.
pub(super) fn is_heap_by_heap(moves: &Function) -> bool {
    let ([bag], [Stmt { kind: StmtKind::For { target, iterable, body, orelse }, .. }]) =
        (&moves.parameters[..], without_docstring(&moves.body))
    else {
        return false;
    };
    let (ExprKind::Tuple(targets), ExprKind::Call(callee, arguments)) = (&target.kind, &iterable.kind) else {
        return false;
    };
    let ([heap, Expr { kind: ExprKind::Local(rest), .. }], [from]) =
        (&targets[..], &arguments.positional[..])
    else {
        return false;
    };
    let mut iteration = Iteration { rest: *rest, assigned: HashSet::new(), in_inner_loop: false };
    matches!(&callee.kind, ExprKind::Library(name) if name == "grundy.pick")
        && is_local(from, bag.local)
        && arguments.keywords.is_empty()
        && orelse.is_empty()
        && iteration.assign(heap)
        && iteration.run(body)
}

fn without_docstring(body: &[Stmt]) -> &[Stmt] {
    match body {
        [Stmt { kind: StmtKind::Expr(Expr { kind: ExprKind::Str(_), .. }), .. }, rest @ ..] => rest,
        _ => body,
    }
}

fn is_local(expr: &Expr, local: Local) -> bool {
    matches!(expr.kind, ExprKind::Local(found) if found == local)
}

/// The state at one point in an iteration of the loop over `pick`. Each method returns whether the code that
/// it checks depends only on the picked heap.
#[derive(Clone)]
struct Iteration {
    rest: Local,
    /// The variables that this iteration has surely assigned. No other may be read.
    assigned: HashSet<Local>,
    in_inner_loop: bool,
}

impl Iteration {
    fn run(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|stmt| self.step(stmt))
    }

    fn step(&mut self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Expr(value) | StmtKind::Assert(value) => self.read(value),
            StmtKind::Assign(targets, value) => {
                self.read(value) && targets.iter().all(|target| self.assign(target))
            }
            StmtKind::Update(target, _, value) => self.read(target) && self.read(value),
            StmtKind::If(test, then, orelse) => {
                let mut other = self.clone();
                let keeps = self.read(test) && self.run(then) && other.run(orelse);
                self.assigned.retain(|local| other.assigned.contains(local));
                keeps
            }
            StmtKind::While { test, body, orelse } => {
                self.read(test) && self.inner_loop().run(body) && self.clone().run(orelse)
            }
            StmtKind::For { target, iterable, body, orelse } => {
                let mut inner = self.inner_loop();
                self.read(iterable) && inner.assign(target) && inner.run(body) && self.clone().run(orelse)
            }
            StmtKind::Yield(position) => self.hands_on(position),
            StmtKind::Break => self.in_inner_loop,
            StmtKind::Continue => true,
            _ => false,
        }
    }

    fn inner_loop(&self) -> Self {
        Self { in_inner_loop: true, ..self.clone() }
    }

    fn assign(&mut self, target: &Expr) -> bool {
        match &target.kind {
            ExprKind::Local(local) => {
                self.assigned.insert(*local);
                *local != self.rest
            }
            ExprKind::Tuple(targets) => targets.iter().all(|target| self.assign(target)),
            _ => false,
        }
    }

    fn read(&self, expr: &Expr) -> bool {
        let mut inner = self.clone();
        match &expr.kind {
            ExprKind::Local(local) => return self.assigned.contains(local),
            ExprKind::Library(name) => return !REFLECTIVE.contains(&name.as_str()),
            ExprKind::Lambda(_) | ExprKind::Walrus(..) | ExprKind::Foreign(..) => return false,
            ExprKind::Comprehension(each) if !each.clauses.iter().all(|it| inner.assign(&it.target)) => {
                return false;
            }
            _ => {}
        }
        Node::Expr(expr).children().into_iter().all(|child| matches!(child, Node::Expr(it) if inner.read(it)))
    }

    /// Whether `position` consists of all the other heaps, unchanged, and perhaps some new ones.
    fn hands_on(&self, position: &Expr) -> bool {
        match &position.kind {
            ExprKind::Binary(Operator::Add, others, more) => self.hands_on(others) && self.read(more),
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                let mut unread = items.iter().filter(|item| !self.read(item)).map(|item| &item.kind);
                matches!(unread.next(), Some(ExprKind::Starred(others)) if self.hands_on(others))
                    && unread.next().is_none()
            }
            _ => is_local(position, self.rest),
        }
    }
}
