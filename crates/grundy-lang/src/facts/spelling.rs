//! Small tests of how code is spelled, on Ruff's tree.

use std::collections::BTreeSet;

use ruff_python_ast as ast;
use ruff_python_ast::comparable::ComparableExpr;

use crate::ruff::bindings::{Bindings, Mentions};
use crate::source::Span;

/// Whether a block yields or returns, or jumps out of a loop that is around it.
pub fn leaves(block: &[ast::Stmt]) -> bool {
    fn jumps(block: &[ast::Stmt], in_loop: bool) -> bool {
        block.iter().any(|stmt| match stmt {
            ast::Stmt::Break(_) | ast::Stmt::Continue(_) => !in_loop,
            ast::Stmt::If(branch) => {
                jumps(&branch.body, in_loop)
                    || branch.elif_else_clauses.iter().any(|clause| jumps(&clause.body, in_loop))
            }
            ast::Stmt::For(ast::StmtFor { body, orelse, .. })
            | ast::Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                jumps(body, true) || jumps(orelse, in_loop)
            }
            ast::Stmt::Assign(_) | ast::Stmt::AugAssign(_) | ast::Stmt::AnnAssign(_) | ast::Stmt::Expr(_) => {
                false
            }
            _ => true,
        })
    }
    Bindings::of(block).yields || jumps(block, false)
}

/// Whether `expr` is a method of the variable `name`, or an item of it that is assigned.
pub fn is_receiver(expr: &ast::Expr, name: &str) -> bool {
    match expr {
        ast::Expr::Attribute(method) => is_name(&method.value, name),
        ast::Expr::Subscript(item) => !item.ctx.is_load() && is_name(&item.value, name),
        _ => false,
    }
}

pub fn names_in(block: &[ast::Stmt]) -> BTreeSet<String> {
    block.iter().flat_map(|stmt| Mentions::of(stmt).names).collect()
}

pub fn same(one: &ast::Expr, other: &ast::Expr) -> bool {
    ComparableExpr::from(one) == ComparableExpr::from(other)
}

pub fn covers(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub fn is_name(expr: &ast::Expr, name: &str) -> bool {
    expr.as_name_expr().is_some_and(|found| found.id == name)
}

pub fn is_length_of(expr: &ast::Expr, row: &ast::Expr) -> bool {
    let Some(call) = expr.as_call_expr() else { return false };
    is_name(&call.func, "len") && call.arguments.args.first().is_some_and(|argument| same(argument, row))
}

/// Whether `expr` is `row[-1]`.
pub fn is_last_of(expr: &ast::Expr, row: &ast::Expr) -> bool {
    let Some(item) = expr.as_subscript_expr() else { return false };
    let Some(sign) = item.slice.as_unary_op_expr() else { return false };
    same(&item.value, row) && sign.op.is_u_sub() && whole_number(&sign.operand) == Some(1)
}

/// The value of an integer literal, which is never negative.
pub fn whole_number(expr: &ast::Expr) -> Option<usize> {
    expr.as_number_literal_expr()?.value.as_int()?.as_usize()
}

pub fn is_negative(expr: &ast::Expr) -> bool {
    expr.as_unary_op_expr().is_some_and(|sign| sign.op.is_u_sub() && sign.operand.is_number_literal_expr())
}

pub fn is_zero(expr: &ast::Expr) -> bool {
    whole_number(expr) == Some(0)
}
