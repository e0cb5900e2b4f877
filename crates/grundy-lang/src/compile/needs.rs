//! Which top-level statements an entry needs, so that the rest need not compile.

use std::collections::{BTreeSet, HashMap};

use crate::constant;
use crate::facts::library::{DEFAULTDICT, changes_a_collection};
use crate::syntax::{Expr, ExprKind, Function, Global, Local, Module, Node, Operator, Stmt, StmtKind};

fn variables_in<'m>(module: &'m Module, nodes: impl IntoIterator<Item = Node<'m>>) -> BTreeSet<&'m str> {
    let mut found = module.mentions(nodes);
    found.retain(|name| matches!(module.globals.get(*name), Some(Global::Variable(_))));
    found
}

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

/// What is known of a module's variables without running it.
pub struct Variables<'m> {
    module: &'m Module,
    assignments: HashMap<&'m str, usize>,
    constants: BTreeSet<&'m str>,
}

impl<'m> Variables<'m> {
    pub fn of(module: &'m Module) -> Self {
        let mut variables = Self { module, assignments: HashMap::new(), constants: BTreeSet::new() };
        for stmt in &module.body {
            // Only a plain top-level assignment is sure to run, and to run once.
            let weight = if matches!(stmt.kind, StmtKind::Assign(..)) { 1 } else { 2 };
            for name in assigned(stmt) {
                *variables.assignments.entry(name).or_default() += weight;
            }
        }
        for stmt in &module.body {
            if matches!(&stmt.kind, StmtKind::Assign(_, value) if variables.is_constant(value)) {
                let once = assigned(stmt).into_iter().filter(|name| variables.assignments[name] == 1);
                variables.constants.extend(once);
            }
        }
        variables
    }

    pub fn is_assigned_once(&self, name: &str) -> bool {
        self.assignments.get(name) == Some(&1)
    }

    /// Whether `expr` always gives the same immutable value.
    pub fn is_constant(&self, expr: &Expr) -> bool {
        use ExprKind as E;
        let plain = match &expr.kind {
            E::Global(name) => self.constants.contains(name.as_str()) || self.module.function(name).is_some(),
            E::None | E::Ellipsis | E::Bool(_) | E::Int(_) | E::Float(_) | E::Str(_) | E::Library(_) => true,
            E::Tuple(_) | E::Unary(..) | E::Binary(..) => true,
            _ => false,
        };
        plain
            && Node::Expr(expr)
                .children()
                .into_iter()
                .all(|child| matches!(child, Node::Expr(e) if self.is_constant(e)))
    }

    /// The statements that set or may change what `function` reads.
    pub fn setup(&self, function: &'m Function) -> Vec<&'m Stmt> {
        self.statements(variables_in(self.module, function.nodes()), |_| false)
    }

    /// The statements that are not known to be harmless, and those that they need.
    pub fn top_level(&self) -> Vec<&'m Stmt> {
        self.statements(BTreeSet::new(), |stmt| !self.module.facts.is_harmless(stmt))
    }

    /// The statements that are `required`, and all that set or may change a variable which is `needed`.
    fn statements(&self, mut needed: BTreeSet<&'m str>, required: impl Fn(&Stmt) -> bool) -> Vec<&'m Stmt> {
        let module = self.module;
        let mut left: Vec<_> =
            module.body.iter().map(|stmt| Some(variables_in(module, [Node::Stmt(stmt)]))).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (stmt, mentioned) in module.body.iter().zip(&mut left) {
                let matters = |name: &&str| {
                    needed.contains(name) && (!self.constants.contains(name) || assigned(stmt).contains(name))
                };
                let wanted = |names: &mut BTreeSet<&str>| names.iter().any(matters) || required(stmt);
                if let Some(names) = mentioned.take_if(wanted) {
                    needed.extend(names);
                    changed = true;
                }
            }
        }
        module.body.iter().zip(left).filter(|(_, left)| left.is_none()).map(|(stmt, _)| stmt).collect()
    }
}

/// The top-level names that a statement assigns, each as often as it does.
fn assigned(stmt: &Stmt) -> Vec<&str> {
    let mut found = Vec::new();
    Node::Stmt(stmt).walk(&mut |node| {
        // A `:=` may run any number of times.
        let times = if matches!(node, Node::Expr(_)) { 2 } else { 1 };
        for target in node.targets() {
            if let ExprKind::Global(name) = &target.kind {
                found.extend(std::iter::repeat_n(name.as_str(), times));
            }
        }
    });
    found
}
