//! Whether code does the same when the names that unpack a group, such as a pair from a set, trade values.

use std::collections::HashMap;

use itertools::Itertools;

use super::patterns::{is_boolean, library_call};
use crate::syntax::{Comparison, Expr, ExprKind, Local, Node, Operator};

/// Built-ins whose arguments, or the items of whose one argument, may come in any order.
const COMMUTATIVE: [&str; 10] =
    ["min", "max", "math.gcd", "math.lcm", "sum", "sorted", "set", "frozenset", "grundy.Heaps", "grundy.xor"];

/// `numbers` says that the names stand for numbers, for which `+` commutes.
pub fn is_symmetric(targets: &[Expr], body: &[Node<'_>], numbers: bool) -> bool {
    let names =
        |target: &Expr| target.unpacked().iter().map(|name| name.as_local()).collect::<Option<Vec<_>>>();
    let is_starred =
        |target: &Expr| Node::Expr(target).any(|inner| matches!(inner.kind, ExprKind::Starred(_)));
    if targets.iter().any(is_starred) {
        return false;
    }
    // Trading neighbours leads to every order.
    for (first, second) in targets.iter().tuple_windows() {
        let (Some(these), Some(those)) = (names(first), names(second)) else { return false };
        if these.len() != those.len() {
            return false;
        }
        let mut kept = Speller { renamed: HashMap::new(), numbers };
        let mut traded = Speller { renamed: HashMap::new(), numbers };
        for (a, b) in these.into_iter().zip(those) {
            kept.renamed.extend([(a, a), (b, b)]);
            traded.renamed.extend([(a, b), (b, a)]);
        }
        if body.iter().any(|node| kept.node(*node) != traded.node(*node)) {
            return false;
        }
    }
    true
}

/// Writes code in a normal form, in which operands that commute are sorted.
struct Speller {
    renamed: HashMap<Local, Local>,
    numbers: bool,
}

impl Speller {
    fn node(&self, node: Node<'_>) -> String {
        match node {
            Node::Stmt(_) => self.children(node),
            Node::Expr(expr) => self.expr(expr),
        }
    }

    fn children(&self, node: Node<'_>) -> String {
        node.children().into_iter().map(|child| self.node(child)).join(",")
    }

    fn sorted<'a>(&self, operands: impl IntoIterator<Item = &'a Expr>) -> String {
        operands.into_iter().map(|operand| self.expr(operand)).sorted().join(",")
    }

    fn expr(&self, expr: &Expr) -> String {
        if let Some(normal) = self.commuted(expr) {
            return normal;
        }
        let label = match &expr.kind {
            ExprKind::Local(local) => return format!("{:?}", self.renamed.get(local).unwrap_or(local)),
            ExprKind::Int(_) | ExprKind::Bool(_) | ExprKind::Str(_) => return format!("{:?}", expr.kind),
            ExprKind::Global(_) | ExprKind::Library(_) => return format!("{:?}", expr.kind),
            ExprKind::Unary(op, _) => format!("{op:?}"),
            ExprKind::Binary(op, ..) => format!("{op:?}"),
            ExprKind::Compare(_, chain) => chain.iter().map(|(op, _)| op.symbol()).join(" "),
            ExprKind::Attribute(_, name) => format!(".{name}"),
            ExprKind::Call(_, arguments) if arguments.keywords.is_empty() => "call".to_owned(),
            ExprKind::Tuple(_) => "tuple".to_owned(),
            ExprKind::Index(..) => "index".to_owned(),
            // Anything else is equal only to itself.
            _ => format!("{:?}", std::ptr::from_ref(expr)),
        };
        format!("{label}({})", self.children(Node::Expr(expr)))
    }

    fn commuted(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Set(items) => Some(format!("set({})", self.sorted(items))),
            ExprKind::And(operands) if is_boolean(expr) => Some(format!("and({})", self.sorted(operands))),
            ExprKind::Or(operands) if is_boolean(expr) => Some(format!("or({})", self.sorted(operands))),
            ExprKind::Compare(left, chain) => match &chain[..] {
                [(op @ (Comparison::Equal | Comparison::NotEqual), right)] => {
                    Some(format!("{op:?}({})", self.sorted([&**left, right])))
                }
                _ => None,
            },
            ExprKind::Binary(op, ..) => self.chain(*op, expr),
            _ => self.call(expr),
        }
    }

    /// A run of one operator, such as `a + b + c`.
    fn chain(&self, op: Operator, expr: &Expr) -> Option<String> {
        let mut first = expr;
        let mut rest = Vec::new();
        while let ExprKind::Binary(inner, left, right) = &first.kind
            && *inner == op
        {
            rest.push(&**right);
            first = left;
        }
        let all = || rest.iter().copied().chain([first]);
        match op {
            Operator::Subtract => Some(format!("-({};{})", self.expr(first), self.sorted(rest))),
            Operator::Add if !all().any(|operand| self.is_number(operand)) => None,
            Operator::Add | Operator::Multiply | Operator::And | Operator::Or | Operator::Xor => {
                Some(format!("{op:?}({})", self.sorted(all())))
            }
            _ => None,
        }
    }

    fn is_number(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Int(_) => true,
            ExprKind::Local(local) => self.numbers && self.renamed.contains_key(local),
            ExprKind::Binary(_, left, right) => self.is_number(left) && self.is_number(right),
            _ => matches!(library_call(expr), Some(("abs" | "len", _))),
        }
    }

    fn call(&self, expr: &Expr) -> Option<String> {
        let (name, arguments) = library_call(expr)?;
        let operands = match (name, arguments) {
            ("abs", [Expr { kind: ExprKind::Binary(Operator::Subtract, a, b), .. }]) => {
                return Some(format!("distance({})", self.sorted([&**a, &**b])));
            }
            _ if !COMMUTATIVE.contains(&name) => return None,
            (_, [Expr { kind: ExprKind::Tuple(items) | ExprKind::List(items), .. }]) => items,
            ("sum", _) => return None,
            _ => arguments,
        };
        Some(format!("{name} {}({})", arguments.len(), self.sorted(operands)))
    }
}
