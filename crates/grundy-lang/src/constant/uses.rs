//! Where a top-level variable is bound, and whether anything can change it.

use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Global, Module, Node, Stmt, StmtKind};

/// Library functions that neither change nor keep the collections they are given.
const READERS: &str = "all any bool enumerate filter frozenset len list map range reversed set sorted tuple \
    zip bisect.bisect bisect.bisect_left bisect.bisect_right itertools.chain itertools.combinations \
    itertools.permutations itertools.product itertools.takewhile grundy.Heaps grundy.mex grundy.pick \
    grundy.pick_some grundy.xor";
/// These can hand back an argument when they are given several.
const LONE_READERS: [&str; 3] = ["max", "min", "sum"];
const READING_METHODS: &str =
    "copy count difference get index intersection isdisjoint issubset issuperset items keys union values";

/// The expression that a top-level variable is bound to, if it is bound just once and unconditionally.
pub fn definition<'a>(module: &'a Module, name: &str) -> Option<&'a Expr> {
    assignment(module, name).map(|(_, expr)| expr)
}

/// Whether some function may change the contents of a top-level variable, going by how it is used there.
///
/// Passing on the variable itself counts as a change; passing on one of its items does not.
pub fn may_change(module: &Module, name: &str) -> bool {
    // Classes and stored functions have no place among the module's functions, but run as late.
    let mut later: Vec<_> = module.function_nodes().collect();
    for stmt in &module.body {
        Node::Stmt(stmt).walk(&mut |node| {
            if let Node::Stmt(Stmt { kind: StmtKind::Foreign(..) | StmtKind::Define(..), .. })
            | Node::Expr(Expr { kind: ExprKind::Lambda(_), .. }) = node
            {
                later.push(node);
            }
        });
    }
    let read = !hidden_use(module, name) && later.into_iter().all(|node| reads(node, name, false));
    !read && super::global(module, name).is_none()
}

/// The one statement that binds `name`, and the expression that it is bound to.
pub(super) fn assignment<'a>(module: &'a Module, name: &str) -> Option<(Span, &'a Expr)> {
    let Global::Variable(last) = module.globals.get(name).filter(|_| !module.open)? else { return None };
    let mut bindings = 0;
    for stmt in &module.body {
        Node::Stmt(stmt).walk(&mut |node| {
            bindings += node.targets().filter(|target| is_named(target, name)).count();
        });
    }
    let assigned = |stmt: &'a Stmt| match &stmt.kind {
        StmtKind::Assign(targets, value) => {
            Some((stmt.span, targets.iter().find_map(|target| share(target, value, name))?))
        }
        _ => None,
    };
    module
        .body
        .iter()
        .find_map(assigned)
        .filter(|(place, _)| bindings == 1 && place.range().contains(&last.range().start))
}

/// Whether no use of a mutable variable can change it. With `nested`, its items are mutable too.
pub(super) fn only_read(module: &Module, name: &str, nested: bool) -> bool {
    let aliased = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign(targets, value) => {
            targets.len() > 1 && targets.iter().any(|target| share(target, value, name).is_some())
        }
        _ => false,
    };
    let mut nodes = module.body.iter().map(Node::Stmt).chain(module.function_nodes());
    !module.body.iter().any(aliased)
        && !hidden_use(module, name)
        && nodes.all(|node| reads(node, name, nested))
}

/// Whether `name` is mentioned in a definition that the tree does not hold.
fn hidden_use(module: &Module, name: &str) -> bool {
    let mentions = |global: &Global| matches!(global, Global::Foreign(span, _) if module.source.slice(*span).contains(name));
    module.globals.values().any(mentions)
}

fn is_named(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, ExprKind::Global(other) if other == name)
}

/// The part of `value` that goes to `name` in `target = value`.
fn share<'a>(target: &Expr, value: &'a Expr, name: &str) -> Option<&'a Expr> {
    let starred = |expr: &Expr| matches!(expr.kind, ExprKind::Starred(_));
    match (&target.kind, &value.kind) {
        (ExprKind::Tuple(targets), ExprKind::Tuple(values) | ExprKind::List(values))
            if targets.len() == values.len() && !targets.iter().chain(values).any(starred) =>
        {
            targets.iter().zip(values).find_map(|(target, value)| share(target, value, name))
        }
        _ => is_named(target, name).then_some(value),
    }
}

/// Whether every mention of `name` under `root` only reads it.
fn reads(root: Node<'_>, name: &str, nested: bool) -> bool {
    let mut safe = !matches!(root, Node::Expr(expr) if is_named(expr, name));
    let mut bindings = Vec::new();
    root.walk(&mut |node| {
        let targets: Vec<_> = node.targets().collect();
        bindings.extend(targets.iter().copied().filter(|target| is_named(target, name)));
        let mentions = node.children().into_iter().filter_map(|child| match child {
            Node::Expr(expr) if is_named(expr, name) => Some(expr),
            _ => None,
        });
        for mention in mentions {
            let bound = bindings.iter().any(|target| std::ptr::eq(*target, mention));
            safe &= bound || !nested && reads_child(node, mention);
        }
        safe &= !targets.iter().any(|target| !is_named(target, name) && is_named(base(target), name));
        safe &= match node {
            Node::Stmt(Stmt { kind: StmtKind::Foreign(_, names), .. })
            | Node::Expr(Expr { kind: ExprKind::Foreign(_, names), .. }) => !names.iter().any(|n| n == name),
            Node::Expr(Expr { kind: ExprKind::Attribute(value, method), .. })
                if is_named(base(value), name) =>
            {
                READING_METHODS.split(' ').any(|known| known == method)
            }
            _ => true,
        };
    });
    safe
}

/// The `xs` of `xs[i][j:]`.
fn base(mut expr: &Expr) -> &Expr {
    while let ExprKind::Index(inner, _) | ExprKind::Slice(inner, _) = &expr.kind {
        expr = inner;
    }
    expr
}

/// Whether `parent` looks at `child` without handing it on. Stores and methods are judged by [`reads`].
fn reads_child(parent: Node<'_>, child: &Expr) -> bool {
    match parent {
        Node::Stmt(stmt) => matches!(
            stmt.kind,
            StmtKind::For { .. } | StmtKind::If(..) | StmtKind::While { .. } | StmtKind::YieldFrom(_)
        ),
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Call(callee, arguments) => matches!(&callee.kind, ExprKind::Library(function)
                if READERS.split_whitespace().any(|known| known == function)
                    || LONE_READERS.contains(&function.as_str())
                        && matches!(arguments.positional.as_slice(), [only] if std::ptr::eq(only, child))),
            ExprKind::Comprehension(inner) => !std::ptr::eq(&inner.item, child),
            ExprKind::Attribute(..)
            | ExprKind::Binary(..)
            | ExprKind::Compare(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Starred(_)
            | ExprKind::Unary(..) => true,
            _ => false,
        },
    }
}
