//! Remainders and comparisons of powers, found without the power, which may fit no integer type.

use super::Pass;
use super::arithmetic::bounds;
use super::code::Code;
use super::types::{Range, Ty};
use crate::syntax::{Comparison, Expr, ExprKind, Node, Operator};

/// The operator and the operands of `a op b`, or of `pow(a, b)`.
fn operation(expr: &Expr) -> Option<(Operator, &Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Binary(operator, a, b) => Some((*operator, a, b)),
        ExprKind::Call(callee, arguments) if arguments.keywords.is_empty() => {
            match (&callee.kind, &arguments.positional[..]) {
                (ExprKind::Library(name), [a, b]) if name == "pow" => Some((Operator::Power, a, b)),
                _ => None,
            }
        }
        _ => None,
    }
}

fn power(expr: &Expr) -> Option<(Operator, &Expr, &Expr)> {
    operation(expr).filter(|(operator, ..)| matches!(operator, Operator::Power | Operator::ShiftLeft))
}

impl<'m> Pass<'m> {
    /// Whether an operation on integers is better done some other way. A product may use all of `Int`, but a
    /// power whose exponent varies is no reason to widen it.
    fn is_large(&self, operator: Operator, a: &Code, b: &Code) -> bool {
        let (Some(x), Some(y)) = (a.ty.range(), b.ty.range()) else { return false };
        let is_product = operator == Operator::Multiply || y.constant().is_some();
        !bounds(operator, x, y).is_inside(if is_product { self.full } else { Range::of_bits(64) })
    }

    pub(super) fn check_exponent(&mut self, exponent: &Code) {
        if exponent.ty.range().is_some_and(|range| range.low < 0) {
            self.risk("this exponent may be negative");
        }
    }

    /// `a % modulus`.
    pub(super) fn remainder(&mut self, a: &'m Expr, modulus: &'m Expr) -> Code<'m> {
        let is_plain = |part: &Expr| {
            use ExprKind::{Binary, Global, Int, Local, Unary};
            matches!(part.kind, Int(_) | Local(_) | Global(_) | Unary(..) | Binary(..))
        };
        let assigns = Node::Expr(a).any(|part| matches!(part.kind, ExprKind::Walrus(..)));
        // The modulus is evaluated early and more than once, which nothing must be able to notice.
        if operation(a).is_none() || assigns || Node::Expr(modulus).any(|part| !is_plain(part)) {
            let a = self.value(a);
            let modulus = self.value(modulus);
            return self.binary(Operator::Modulo, a, modulus);
        }
        let modulus = self.value(modulus);
        let (a, is_reduced) = self.congruent(a, &modulus);
        if is_reduced { a } else { self.binary(Operator::Modulo, a, modulus) }
    }

    /// A number with the same remainder as `expr`, and whether it is that remainder.
    fn congruent(&mut self, expr: &'m Expr, modulus: &Code<'m>) -> (Code<'m>, bool) {
        use Operator::{Add, Multiply, Power, ShiftLeft, Subtract};
        let (Some((operator @ (Add | Subtract | Multiply | Power | ShiftLeft), a, b)), Some(range)) =
            (operation(expr), modulus.ty.range())
        else {
            return (self.value(expr), false);
        };
        let (a, _) = self.congruent(a, modulus);
        let b =
            if matches!(operator, Power | ShiftLeft) { self.value(b) } else { self.congruent(b, modulus).0 };
        let outer = std::mem::replace(&mut self.site, expr.span);
        let is_reduced = !matches!(operator, Add | Subtract) && self.is_large(operator, &a, &b);
        let ty = Ty::Int(bounds(Operator::Modulo, self.full, range));
        let code = match operator {
            _ if !is_reduced => self.binary(operator, a, b),
            Power => {
                self.check_exponent(&b);
                Code::new(format!("pow_mod({a}, {b}, {modulus})"), ty)
            }
            ShiftLeft => Code::new(format!("mul_mod({a}, pow_mod(2, {b}, {modulus}), {modulus})"), ty),
            _ => Code::new(format!("mul_mod({a}, {b}, {modulus})"), ty),
        };
        self.site = outer;
        (code, is_reduced)
    }

    /// `left` compared with `right`, if one of them is a power and the comparison is of size.
    pub(super) fn power_comparison(
        &mut self,
        left: &'m Expr,
        comparison: Comparison,
        right: &'m Expr,
    ) -> Option<Code<'m>> {
        if matches!(comparison, Comparison::In | Comparison::NotIn | Comparison::Is | Comparison::IsNot) {
            return None;
        }
        // Of two powers, one whose exponent varies is likely the larger.
        let varies = |(_, _, exponent): (Operator, &Expr, &Expr)| !matches!(exponent.kind, ExprKind::Int(_));
        let is_left = power(left).is_some() && !power(right).is_some_and(varies);
        let (operator, base, exponent) = power(if is_left { left } else { right })?;
        let before = if is_left { None } else { Some(self.value(left)) };
        let base = self.value(base);
        let exponent = self.value(exponent);
        let other = before.unwrap_or_else(|| self.value(right));
        let outer = std::mem::replace(&mut self.site, if is_left { left.span } else { right.span });
        let is_power = operator == Operator::Power || base.text == "1";
        let (ours, theirs) =
            if is_power && other.ty.range().is_some() && self.is_large(operator, &base, &exponent) {
                let base = if operator == Operator::Power {
                    self.check_exponent(&exponent);
                    base
                } else {
                    Code::number(2)
                };
                let sign = Code::new(format!("compare_power({base}, {exponent}, {other})"), Ty::int(-1, 1));
                (sign, Code::number(0))
            } else {
                (self.binary(operator, base, exponent), other)
            };
        self.site = outer;
        Some(if is_left {
            self.compare(ours, comparison, theirs)
        } else {
            self.compare(theirs, comparison, ours)
        })
    }
}
