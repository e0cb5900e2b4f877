//! Where a top-level variable is bound.

use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Global, Module, Node, Stmt, StmtKind};

/// The expression that a top-level variable is bound to, if it is bound just once and unconditionally.
pub fn definition<'a>(module: &'a Module, name: &str) -> Option<&'a Expr> {
    assignment(module, name).map(|(_, expr)| expr)
}

/// The one statement that binds `name`, and the expression that it is bound to.
pub(super) fn assignment<'a>(module: &'a Module, name: &str) -> Option<(Span, &'a Expr)> {
    if module.open {
        return None;
    }
    let Global::Variable(last) = module.globals.get(name)? else { return None };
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
