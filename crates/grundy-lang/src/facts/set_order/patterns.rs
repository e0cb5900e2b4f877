//! Shapes of statement that are known to commute, read from the tree alone.

use std::collections::{BTreeMap, BTreeSet};

use super::state::Variable;
use crate::source::{Source, Span};
use crate::syntax::{Comparison, Expr, ExprKind, Function, Node, Operator, Stmt, StmtKind, Unary};

pub type Variables<'m> = BTreeSet<Variable<'m>>;

pub fn nodes(block: &[Stmt]) -> Vec<Node<'_>> {
    block.iter().map(Node::Stmt).collect()
}

pub fn mentioned(expr: &Expr) -> Variables<'_> {
    let mut found = Variables::new();
    Node::Expr(expr).walk(&mut |node| {
        if let Node::Expr(inner) = node {
            found.extend(Variable::of(inner));
        }
    });
    found
}

pub fn assigned<'m>(nodes: &[Node<'m>]) -> Variables<'m> {
    let mut found = Variables::new();
    for node in nodes {
        node.walk(&mut |inner| found.extend(inner.targets().filter_map(Variable::of)));
    }
    found
}

pub fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::None | ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Str(_) | ExprKind::Library(_) => {
            true
        }
        ExprKind::Unary(_, inner) => is_constant(inner),
        ExprKind::Tuple(items) => items.iter().all(is_constant),
        _ => false,
    }
}

pub fn is_boolean(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Bool(_) | ExprKind::Compare(..) | ExprKind::Unary(Unary::Not, _) => true,
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().all(is_boolean),
        _ => matches!(library_call(expr), Some(("any" | "all" | "bool" | "grundy.is_prime", _))),
    }
}

/// The name and the arguments of a call of a built-in with no keywords.
pub fn library_call(expr: &Expr) -> Option<(&str, &[Expr])> {
    let ExprKind::Call(callee, arguments) = &expr.kind else { return None };
    let ExprKind::Library(name) = &callee.kind else { return None };
    if arguments.keywords.is_empty() { Some((name, &arguments.positional)) } else { None }
}

/// The receiver, the name and the arguments of a call of a method.
pub fn method_call(expr: &Expr) -> Option<(&Expr, &str, &[Expr])> {
    let ExprKind::Call(callee, arguments) = &expr.kind else { return None };
    let ExprKind::Attribute(owner, name) = &callee.kind else { return None };
    Some((owner, name, &arguments.positional))
}

pub fn single_comparison(expr: &Expr) -> Option<(&Expr, Comparison, &Expr)> {
    let ExprKind::Compare(left, chain) = &expr.kind else { return None };
    let [(op, right)] = &chain[..] else { return None };
    Some((left, *op, right))
}

/// Whether two expressions are written alike, spaces and outer brackets aside.
pub fn same_text(source: &Source, a: &Expr, b: &Expr) -> bool {
    if let (ExprKind::Tuple(these), ExprKind::Tuple(those)) = (&a.kind, &b.kind) {
        return these.len() == those.len() && these.iter().zip(those).all(|(a, b)| same_text(source, a, b));
    }
    // The parts of a `match` or an f-string may share one span.
    std::mem::discriminant(&a.kind) == std::mem::discriminant(&b.kind)
        && mentioned(a) == mentioned(b)
        && source.slice(a.span) == source.slice(b.span)
}

/// The variables that can be told from the value of `expr`: it is one, one plus a constant, or a tuple of such.
pub fn recoverable(expr: &Expr) -> Variables<'_> {
    match &expr.kind {
        ExprKind::Tuple(items) => items.iter().flat_map(recoverable).collect(),
        ExprKind::Unary(Unary::Negate, inner) => recoverable(inner),
        ExprKind::Binary(Operator::Add | Operator::Subtract, inner, amount) if is_constant(amount) => {
            recoverable(inner)
        }
        _ => Variable::of(expr).into_iter().collect(),
    }
}

/// The variables of a loop's target that tell its members apart.
pub fn identity<'m>(target: &'m Expr, iterable: &Expr) -> Variables<'m> {
    let is_items = matches!(method_call(iterable), Some((_, "items", [])));
    match &target.kind {
        ExprKind::Tuple(pair) if is_items && pair.len() == 2 => mentioned(&pair[0]),
        _ => mentioned(target),
    }
}

/// The one expression that a function of one line returns.
pub fn returned(function: &Function) -> Option<&Expr> {
    match &function.body[..] {
        [Stmt { kind: StmtKind::Return(value), .. }] => value.as_ref(),
        _ => None,
    }
}

/// A statement that folds something into a variable, by a step that commutes with others of its `sort`.
pub struct Accumulation<'m> {
    pub variable: Variable<'m>,
    pub sort: Step<'m>,
    pub operands: Vec<&'m Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step<'m> {
    /// An operator, and the text of a modulus that is taken after it. Subtraction counts as addition.
    Operator(Operator, Option<&'m str>),
    /// `and`, `or`, `min`, `max` and their kin.
    Idempotent(&'m str),
    /// The constant with this text.
    Constant(&'m str),
    /// A value, with this text, worked out from nothing but the variable and constants.
    Fixed(&'m str),
}

pub fn accumulation<'m>(source: &'m Source, stmt: &'m Stmt) -> Option<Accumulation<'m>> {
    match &stmt.kind {
        StmtKind::Update(target, op, amount) => {
            let sort = Step::Operator(commuting(*op)?, None);
            Some(Accumulation { variable: Variable::of(target)?, sort, operands: vec![amount] })
        }
        StmtKind::Assign(targets, value) => {
            let [target] = &targets[..] else { return None };
            let variable = Variable::of(target)?;
            let (sort, operands) = step(source, variable, value)?;
            Some(Accumulation { variable, sort, operands })
        }
        StmtKind::If(test, body, orelse) if orelse.is_empty() => running_extreme(source, test, body),
        _ => None,
    }
}

fn commuting(op: Operator) -> Option<Operator> {
    match op {
        Operator::Subtract => Some(Operator::Add),
        Operator::Add | Operator::Multiply | Operator::And | Operator::Or | Operator::Xor => Some(op),
        _ => None,
    }
}

fn step<'m>(
    source: &'m Source,
    variable: Variable<'m>,
    value: &'m Expr,
) -> Option<(Step<'m>, Vec<&'m Expr>)> {
    let is_own = |expr: &'m Expr| Variable::of(expr) == Some(variable);
    match &value.kind {
        ExprKind::Binary(Operator::Modulo, inner, modulus)
            if is_fixed_modulus(modulus, variable)
                && let Some((Step::Operator(op @ (Operator::Add | Operator::Multiply), None), operands)) =
                    step(source, variable, inner) =>
        {
            return Some((Step::Operator(op, Some(source.slice(modulus.span))), operands));
        }
        ExprKind::Binary(op, left, right) if let Some(sort) = commuting(*op) => {
            if is_own(left) {
                return Some((Step::Operator(sort, None), vec![right]));
            }
            if is_own(right) && *op != Operator::Subtract {
                return Some((Step::Operator(sort, None), vec![left]));
            }
        }
        ExprKind::And(operands) | ExprKind::Or(operands) if is_own(&operands[0]) => {
            // A call after the first operand is made only until the answer is known.
            let is_plain = |operand| is_boolean(operand) && !calls_own_code(operand);
            if operands[1..].iter().all(is_plain) {
                let name = if matches!(value.kind, ExprKind::And(_)) { "and" } else { "or" };
                return Some((Step::Idempotent(name), operands[1..].iter().collect()));
            }
        }
        _ => {}
    }
    if let Some((name @ ("min" | "max" | "math.gcd" | "math.lcm"), arguments)) = library_call(value)
        && arguments.len() > 1
        && arguments.iter().any(is_own)
    {
        return Some((Step::Idempotent(name), arguments.iter().filter(|each| !is_own(each)).collect()));
    }
    if is_constant(value) {
        return Some((Step::Constant(source.slice(value.span)), Vec::new()));
    }
    let is_arithmetic = |expr: &Expr| {
        is_constant(expr)
            || Variable::of(expr) == Some(variable)
            || matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..))
    };
    if !Node::Expr(value).any(|inner| !is_arithmetic(inner)) {
        return Some((Step::Fixed(source.slice(value.span)), Vec::new()));
    }
    None
}

/// A top-level name keeps its value while a function runs, but not in a top-level loop.
fn is_fixed_modulus(modulus: &Expr, total: Variable<'_>) -> bool {
    match modulus.kind {
        ExprKind::Global(_) => matches!(total, Variable::Local(_)),
        _ => is_constant(modulus),
    }
}

/// Whether it calls anything but a built-in function, or assigns, and so might change something.
pub fn calls_own_code(expr: &Expr) -> bool {
    Node::Expr(expr).any(|inner| match &inner.kind {
        ExprKind::Call(callee, _) => !matches!(callee.kind, ExprKind::Library(_)),
        ExprKind::Walrus(..) => true,
        _ => false,
    })
}

/// `if value > best: best = value`, and its mirror images.
fn running_extreme<'m>(source: &'m Source, test: &'m Expr, body: &'m [Stmt]) -> Option<Accumulation<'m>> {
    let [Stmt { kind: StmtKind::Assign(targets, value), .. }] = body else { return None };
    let [target] = &targets[..] else { return None };
    let variable = Variable::of(target)?;
    let (left, op, right) = single_comparison(test)?;
    let left_is_greater = match op {
        Comparison::Greater | Comparison::GreaterOrEqual => true,
        Comparison::Less | Comparison::LessOrEqual => false,
        _ => return None,
    };
    let value_is_left = if same_text(source, left, value) && Variable::of(right) == Some(variable) {
        true
    } else if same_text(source, right, value) && Variable::of(left) == Some(variable) {
        false
    } else {
        return None;
    };
    let name = if value_is_left == left_is_greater { "max" } else { "min" };
    Some(Accumulation { variable, sort: Step::Idempotent(name), operands: vec![value] })
}

/// `counts[key] = counts.get(key, 0) + amount`, or the same with `counts[key]`: the operator and the amount.
pub fn item_update<'m>(source: &Source, target: &'m Expr, value: &'m Expr) -> Option<(Operator, &'m Expr)> {
    let ExprKind::Index(owner, key) = &target.kind else { return None };
    let ExprKind::Binary(op, old, amount) = &value.kind else { return None };
    let reads_item = match method_call(old) {
        Some((table, "get", [wanted, default])) => {
            let is_zero = matches!(&default.kind, ExprKind::Int(n) if *n == 0.into());
            is_zero && same_text(source, table, owner) && same_text(source, wanted, key)
        }
        _ => same_text(source, old, target),
    };
    if reads_item { Some((*op, amount)) } else { None }
}

/// How a loop's body may stop the loop early.
#[derive(Default)]
pub struct Exits<'m> {
    pub breaks: bool,
    pub returns: bool,
    /// For each `break` or `return`, the statements that run once on the way to it, and then the exit itself.
    pub tails: Vec<&'m [Stmt]>,
}

impl<'m> Exits<'m> {
    /// `changing` are the variables that the loop assigns.
    pub fn of(body: &'m [Stmt], changing: &Variables<'m>) -> Self {
        let mut exits = Self::default();
        exits.scan(body, changing, false);
        exits
    }

    fn scan(&mut self, block: &'m [Stmt], changing: &Variables<'m>, in_inner_loop: bool) {
        for (place, stmt) in block.iter().enumerate() {
            match &stmt.kind {
                StmtKind::If(_, body, orelse) => {
                    self.scan(body, changing, in_inner_loop);
                    self.scan(orelse, changing, in_inner_loop);
                    continue;
                }
                StmtKind::For { body, orelse, .. } | StmtKind::While { body, orelse, .. } => {
                    self.scan(body, changing, true);
                    self.scan(orelse, changing, in_inner_loop);
                    continue;
                }
                StmtKind::Break if !in_inner_loop => self.breaks = true,
                StmtKind::Return(_) => self.returns = true,
                _ => continue,
            }
            let fixed = block[..place].iter().rev().take_while(|before| is_fixed(before, changing)).count();
            self.tails.push(&block[place - fixed..=place]);
        }
    }

    /// Whether it does not matter which exit is taken.
    pub fn are_alike(&self, source: &Source) -> bool {
        let text = |tail: &[Stmt]| tail.iter().map(|stmt| source.slice(stmt.span)).collect::<Vec<_>>();
        self.tails.iter().all(|tail| text(tail) == text(self.tails[0]))
    }

    pub fn has_in_tail(&self, span: Span) -> bool {
        self.tails.iter().any(|tail| tail.iter().any(|stmt| stmt.span == span))
    }
}

/// Whether a statement does the same in every turn of a loop.
fn is_fixed(stmt: &Stmt, changing: &Variables<'_>) -> bool {
    match &stmt.kind {
        StmtKind::Assign(targets, value) => {
            is_constant(value) && targets.iter().all(|target| Variable::of(target).is_some())
        }
        StmtKind::Yield(value) => mentioned(value).is_disjoint(changing) && !calls_own_code(value),
        _ => false,
    }
}

/// For each variable that a loop's body assigns, the one sort of step by which it does, if there is one.
/// The statements on the way to an exit are left out.
pub fn steps<'m>(
    source: &'m Source,
    body: &[Node<'m>],
    exits: &Exits<'m>,
) -> BTreeMap<Variable<'m>, Option<Step<'m>>> {
    let mut found = BTreeMap::new();
    let mut note = |variable, step: Option<Step<'m>>| {
        let known = found.entry(variable).or_insert(step);
        if *known != step {
            *known = None;
        }
    };
    let mut todo = body.to_vec();
    while let Some(node) = todo.pop() {
        if let Node::Stmt(stmt) = node {
            if exits.has_in_tail(stmt.span) {
                continue;
            }
            if let Some(Accumulation { variable, sort, operands }) = accumulation(source, stmt) {
                note(variable, Some(sort));
                todo.extend(operands.into_iter().map(Node::Expr));
                continue;
            }
        }
        for variable in node.targets().filter_map(Variable::of) {
            note(variable, None);
        }
        todo.extend(node.children());
    }
    found
}

/// For `while todo:` with `member = todo.pop()` as its first statement: `todo` and `member`.
pub fn worklist<'m>(test: &'m Expr, body: &'m [Stmt]) -> Option<(Variable<'m>, &'m Expr)> {
    let mut tested = test;
    if let Some((length, Comparison::Greater | Comparison::NotEqual, zero)) = single_comparison(test)
        && matches!(&zero.kind, ExprKind::Int(n) if *n == 0.into())
    {
        tested = length;
    }
    if let Some(("len", [items])) = library_call(tested) {
        tested = items;
    }
    let todo = Variable::of(tested)?;
    let StmtKind::Assign(targets, value) = &body.first()?.kind else { return None };
    let (owner, "pop" | "popleft", place) = method_call(value)? else { return None };
    match &targets[..] {
        [member] if Variable::of(owner) == Some(todo) && place.iter().all(is_constant) => {
            Some((todo, member))
        }
        _ => None,
    }
}
