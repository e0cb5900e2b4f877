//! What the code does with the value of each expression, as far as that matters to a cache.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp};

use crate::facts::heap::Site;
use crate::facts::spelling::same;
use crate::ruff::span;

/// What is done with the value of an expression.
pub enum Use<'a> {
    /// The item at this index or key is taken.
    Indexed(&'a ast::Expr),
    /// Only the items up to this one are looked at.
    UpTo(&'a ast::Expr),
    /// It is emptied. The call that does so has this use too.
    Cleared,
    PassedTo(&'a str),
}

#[derive(Default)]
pub struct Uses<'a> {
    pub module: usize,
    pub found: BTreeMap<Site, Use<'a>>,
}

impl<'a> Uses<'a> {
    fn note(&mut self, expr: &ast::Expr, how: Use<'a>) {
        self.found.insert(Site { module: self.module, span: span(expr) }, how);
    }

    /// Notes a loop over `iterable` that goes on only where `test` compares its item by one of `ops`.
    fn note_loop(&mut self, target: &ast::Expr, iterable: &ast::Expr, test: &'a ast::Expr, ops: [CmpOp; 2]) {
        if let ast::Expr::Compare(compare) = test
            && let ([op], [limit]) = (&*compare.ops, &*compare.comparators)
            && ops.contains(op)
            && same(&compare.left, target)
        {
            self.note(iterable, Use::UpTo(limit));
        }
    }
}

impl<'a> Visitor<'a> for Uses<'a> {
    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        if let ast::Stmt::For(each) = stmt
            && each.orelse.is_empty()
            && let Some(ast::Stmt::If(branch)) = each.body.first()
        {
            if matches!(&branch.body[..], [ast::Stmt::Break(_)]) {
                self.note_loop(&each.target, &each.iter, &branch.test, [CmpOp::Gt, CmpOp::GtE]);
            } else if each.body.len() == 1 && branch.elif_else_clauses.is_empty() {
                self.note_loop(&each.target, &each.iter, &branch.test, [CmpOp::Lt, CmpOp::LtE]);
            }
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_comprehension(&mut self, clause: &'a ast::Comprehension) {
        if let Some(test) = clause.ifs.first() {
            self.note_loop(&clause.target, &clause.iter, test, [CmpOp::Lt, CmpOp::LtE]);
        }
        visitor::walk_comprehension(self, clause);
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        match expr {
            ast::Expr::Subscript(item) if !item.slice.is_slice_expr() => {
                self.note(&item.value, Use::Indexed(&item.slice));
            }
            ast::Expr::Compare(compare) => {
                if let ([CmpOp::In | CmpOp::NotIn], [table]) = (&*compare.ops, &*compare.comparators) {
                    self.note(table, Use::UpTo(&compare.left));
                }
            }
            ast::Expr::Call(call) => match &*call.func {
                ast::Expr::Attribute(method) if &method.attr == "clear" => {
                    self.note(&method.value, Use::Cleared);
                    self.note(expr, Use::Cleared);
                }
                ast::Expr::Name(callee) => {
                    for argument in &call.arguments.args {
                        self.note(argument, Use::PassedTo(&callee.id));
                    }
                }
                _ => {}
            },
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}
