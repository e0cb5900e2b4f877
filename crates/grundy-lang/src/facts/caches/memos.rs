//! A memo is filled and read at one key, which holds all that the value is worked out from:
//!
//! ```python
//! if n not in MEMO:
//!     MEMO[n] = work(n)
//! return MEMO[n]
//! ```

use std::collections::BTreeSet;

use ruff_python_ast::helpers::any_over_body;
use ruff_python_ast::{self as ast, CmpOp};

use super::Finder;
use super::function::Function;
use super::uses::Use;
use crate::facts::heap::{Site, Things};
use crate::facts::spelling::{is_negative, is_receiver, is_zero, leaves, same};
use crate::ruff::bindings::Bindings;
use crate::ruff::span;
use crate::source::Span;

impl<'a> Finder<'_, 'a> {
    /// The collections of the memo, if `block[index]` is the test of one.
    pub(super) fn memo(
        &self,
        function: &Function<'a>,
        block: &'a [ast::Stmt],
        index: usize,
    ) -> Option<Things> {
        let stmt = &block[index];
        let rest = &block[index + 1..];
        let branch = stmt.as_if_stmt()?;
        let (entry, is_filled) = Entry::tested(&branch.test)?;
        let mut told = BTreeSet::new();
        function.told_by(entry.key, &mut told);
        let mut tables = self.read_at(function.site(span(entry.table)))?;
        if let ast::Expr::Subscript(row) = entry.table {
            if !tables.is_disjoint(&self.tracer.record.repeated) {
                return None;
            }
            function.told_by(&row.slice, &mut told);
            tables.extend(self.read_at(function.site(span(&*row.value)))?);
        }
        let is_decided = std::ptr::eq(block, &function.def.body[..]) && function.is_decided_by(&told);
        let mut allowed = vec![span(&*branch.test)];
        if is_filled {
            let [ast::Stmt::Return(ast::StmtReturn { value: Some(value), .. })] = &branch.body[..] else {
                return None;
            };
            if !is_decided || !entry.is(value) || Bindings::of(&function.def.body).yields {
                return None;
            }
            allowed.push(span(&**value));
            for clause in &branch.elif_else_clauses {
                entry.last_acts(&clause.body, rest.first(), false, &mut allowed);
            }
            entry.last_acts(rest, None, false, &mut allowed);
        } else {
            told.extend(function.private_to(stmt)?);
            // Nothing but the entry may show that the block was run.
            let is_closed = branch.elif_else_clauses.is_empty() && !leaves(&branch.body);
            let changes_variable = function.varying.iter().any(|name| {
                !told.contains(name)
                    && any_over_body(&branch.body, |expr: &ast::Expr| is_receiver(expr, name))
            });
            if !is_closed || changes_variable || !is_decided && !function.uses_only(&branch.body, &told) {
                return None;
            }
            entry.last_acts(&branch.body, None, true, &mut allowed);
            any_over_body(rest, |expr: &ast::Expr| {
                if entry.is(expr) && expr.as_subscript_expr().is_some_and(|read| read.ctx.is_load()) {
                    allowed.push(span(expr));
                }
                false
            });
            // Of these, `table[key] += 1` looks like a read too.
            let filling = function.site(span(stmt));
            if self.changes(&tables).any(|change| !filling.contains(change.site) && !self.clears(change.site))
            {
                return None;
            }
        }
        let is_allowed = |site: Site| match self.uses.get(&site) {
            Some(Use::Cleared) => true,
            Some(Use::PassedTo(callee)) if *callee == function.def.name.as_str() => true,
            _ => allowed.iter().any(|span| function.site(*span).contains(site)),
        };
        tables.iter().flat_map(|table| self.sites(*table)).all(is_allowed).then_some(tables)
    }

    fn clears(&self, site: Site) -> bool {
        matches!(self.uses.get(&site), Some(Use::Cleared))
    }
}

/// One place in a memo: `table[key]`, or `table[key][key]`.
struct Entry<'a> {
    /// The expression that stands for the collection which is changed.
    table: &'a ast::Expr,
    key: &'a ast::Expr,
}

impl<'a> Entry<'a> {
    /// The entry that a test asks about, and whether the test holds when that entry is filled.
    fn tested(test: &'a ast::Expr) -> Option<(Self, bool)> {
        let compare = test.as_compare_expr()?;
        let ([op], [right]) = (&*compare.ops, &*compare.comparators) else { return None };
        if matches!(op, CmpOp::In | CmpOp::NotIn) {
            return Some((Self { table: right, key: &compare.left }, *op == CmpOp::In));
        }
        let subscript = compare.left.as_subscript_expr()?;
        let is_filled = match op {
            CmpOp::Is | CmpOp::IsNot if right.is_none_literal_expr() => *op == CmpOp::IsNot,
            CmpOp::Eq | CmpOp::NotEq if is_negative(right) => *op == CmpOp::NotEq,
            CmpOp::Lt | CmpOp::GtE if is_zero(right) => *op == CmpOp::GtE,
            _ => return None,
        };
        Some((Self { table: &subscript.value, key: &subscript.slice }, is_filled))
    }

    fn is(&self, expr: &ast::Expr) -> bool {
        expr.as_subscript_expr()
            .is_some_and(|subscript| same(&subscript.value, self.table) && same(&subscript.slice, self.key))
    }

    /// The value and the other targets of a statement that fills this entry.
    fn filled_by<'s>(&self, stmt: &'s ast::Stmt) -> Option<&'s ast::StmtAssign> {
        stmt.as_assign_stmt().filter(|assign| assign.targets.iter().any(|target| self.is(target)))
    }

    /// The places where `block` fills this entry as its last act, and where it then returns it.
    /// `next` is the statement after the block.
    fn last_acts(&self, block: &[ast::Stmt], next: Option<&ast::Stmt>, is_last: bool, found: &mut Vec<Span>) {
        for (index, stmt) in block.iter().enumerate() {
            let after = block.get(index + 1).or(next);
            let is_last = is_last && index + 1 == block.len();
            if let Some(assign) = self.filled_by(stmt) {
                let returned =
                    after.and_then(ast::Stmt::as_return_stmt).and_then(|stmt| stmt.value.as_deref());
                let is_stored = |value: &ast::Expr| {
                    let is_plain = value.is_name_expr() || value.is_literal_expr();
                    is_plain && same(value, &assign.value)
                        || assign.targets.iter().any(|target| same(value, target))
                };
                if is_last || returned.is_some_and(is_stored) {
                    found
                        .extend(assign.targets.iter().chain(returned).filter(|expr| self.is(expr)).map(span));
                }
                continue;
            }
            match stmt {
                ast::Stmt::If(branch) => {
                    self.last_acts(&branch.body, after, is_last, found);
                    for clause in &branch.elif_else_clauses {
                        self.last_acts(&clause.body, after, is_last, found);
                    }
                }
                ast::Stmt::For(ast::StmtFor { body, .. }) | ast::Stmt::While(ast::StmtWhile { body, .. }) => {
                    self.last_acts(body, None, false, found);
                }
                _ => {}
            }
        }
    }
}
