//! What the compiler needs to know of a module's functions before it lowers them.

use std::collections::HashMap;

use crate::constant;
use crate::facts::library::{DEFAULTDICT, changes_a_collection};
use crate::facts::variables::variables_in;
use crate::syntax::{Expr, ExprKind, Function, Local, Module, Node, Operator, Stmt, StmtKind};

/// Whether running `nodes` may change a collection. `x += y` counts unless `y` is plainly a number.
pub fn mutates<'m>(module: &'m Module, nodes: impl IntoIterator<Item = Node<'m>>) -> bool {
    let mut sources = sources(module);
    let mut todo = nodes.into_iter().collect::<Vec<_>>();
    let mut found = false;
    while !found && !todo.is_empty() {
        module.reach(std::mem::take(&mut todo), &mut |node| {
            found |= is_mutation(node);
            // A variable may hold a function, a method or a generator, which runs where it is used.
            if let Node::Expr(Expr { kind: ExprKind::Local(local), .. }) = node {
                todo.extend(sources.remove(local).into_iter().flatten());
            }
        });
    }
    found
}

/// Whether a collection may be changed by a function, or by any code that leads to a call of it.
pub fn is_changed_around(module: &Module, function: &Function) -> bool {
    let top_level = module.body.iter().map(Node::Stmt).collect();
    let roots = module.functions().map(|root| root.nodes().collect::<Vec<_>>()).chain([top_level]);
    let is_inside = |node| matches!(node, Node::Stmt(stmt) if function.body.as_ptr_range().contains(&std::ptr::from_ref(stmt)));
    roots.into_iter().any(|nodes| {
        let mut calls = false;
        module.reach(nodes.iter().copied(), &mut |node| calls |= is_inside(node));
        calls && mutates(module, nodes)
    })
}

/// Whether a function reads a top-level variable that is not known to be constant.
pub fn reads_changeable(module: &Module, function: &Function) -> bool {
    variables_in(module, function.nodes()).into_iter().any(|name| constant::global(module, name).is_none())
}

/// Whether the module has a generator that calls itself. Compiled code lists all that one yields before the
/// first item is used.
pub fn has_recursive_generator(module: &Module) -> bool {
    let is_recursive = |function: &Function| {
        module
            .mentions(function.nodes())
            .iter()
            .any(|name| module.function(name).is_some_and(|other| std::ptr::eq(&**other, function)))
    };
    let mut found = module.functions().any(|function| function.generator && is_recursive(function));
    // Nested functions may call each other through any variable.
    for node in module.function_nodes() {
        node.walk(&mut |node| {
            if let Node::Stmt(Stmt { kind: StmtKind::Define(_, function), .. }) = node {
                let calls_local = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(callee, _) if callee.as_local().is_some());
                found |= function.generator && node.any(calls_local);
            }
        });
    }
    found
}

/// Whether a generator plainly goes on for ever: it has no `return`, and calls itself on every path.
pub fn is_endless(module: &Module, function: &Function) -> bool {
    let calls_itself = |expr: &Expr| match &expr.kind {
        ExprKind::Call(callee, _) => match &callee.kind {
            ExprKind::Global(name) => *name == function.name,
            ExprKind::Local(local) => module.name(*local) == function.name,
            _ => false,
        },
        _ => false,
    };
    let mut returns = false;
    let mut recurses = false;
    for stmt in &function.body {
        if let StmtKind::YieldFrom(items) | StmtKind::For { iterable: items, .. } = &stmt.kind {
            recurses |= calls_itself(items);
        }
        Node::Stmt(stmt)
            .walk(&mut |node| returns |= matches!(node, Node::Stmt(Stmt { kind: StmtKind::Return(_), .. })));
    }
    recurses && !returns
}

pub fn has_defaultdict(module: &Module) -> bool {
    let makes = |expr: &Expr| matches!(&expr.kind, ExprKind::Library(name) if name == DEFAULTDICT);
    module.body.iter().map(Node::Stmt).chain(module.function_nodes()).any(|node| node.any(makes))
}

fn is_mutation(node: Node<'_>) -> bool {
    let stores =
        node.targets().any(|target| !matches!(target.kind, ExprKind::Local(_) | ExprKind::Global(_)));
    stores
        || match node {
            Node::Stmt(Stmt { kind: StmtKind::Update(_, op, value), .. }) => {
                *op == Operator::Multiply || !matches!(value.kind, ExprKind::Int(_))
            }
            Node::Expr(Expr { kind: ExprKind::Attribute(_, name) | ExprKind::Library(name), .. }) => {
                name == DEFAULTDICT || changes_a_collection(name)
            }
            _ => false,
        }
}

/// What is assigned to each variable of a function.
fn sources(module: &Module) -> HashMap<Local, Vec<Node<'_>>> {
    let mut sources = HashMap::<_, Vec<_>>::new();
    let mut visit = |node| {
        if let Node::Stmt(Stmt { kind: StmtKind::Define(local, _), .. }) = node {
            sources.entry(*local).or_default().push(node);
        }
        for (target, value) in node.assignments() {
            if let Some(local) = target.as_local() {
                sources.entry(local).or_default().push(Node::Expr(value));
            }
        }
    };
    for node in module.function_nodes() {
        node.walk(&mut visit);
    }
    sources
}
