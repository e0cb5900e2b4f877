//! A growing table is extended from itself alone, and is read only after that, as far as it has been grown:
//!
//! ```python
//! while FIB[-1] < n:
//!     FIB.append(FIB[-1] + FIB[-2])
//! return [n - f for f in FIB if f <= n]
//! ```

use ruff_python_ast::{self as ast, CmpOp, Operator};

use super::Finder;
use super::function::Function;
use super::uses::Use;
use crate::facts::heap::{Site, Things};
use crate::facts::spelling::{is_last_of, is_length_of, is_name, leaves, same, whole_number};
use crate::ruff::span;

impl<'a> Finder<'_, 'a> {
    /// The collections of the growing table, if `block` begins with the loop that grows one and has all its reads.
    pub(super) fn growing(&self, function: &Function<'a>, block: &'a [ast::Stmt]) -> Option<Things> {
        let stmt = block.first()?;
        let body = match stmt {
            ast::Stmt::For(each) if each.orelse.is_empty() => &each.body,
            ast::Stmt::While(repeat) if repeat.orelse.is_empty() => &repeat.body,
            _ => return None,
        };
        let append = body.last()?.as_expr_stmt()?.value.as_call_expr()?;
        let method = append.func.as_attribute_expr().filter(|method| &method.attr == "append")?;
        let table = &*method.value;
        let extent = Extent::of(stmt, table, append.arguments.args.first()?)?;
        let (Extent::Index(bound) | Extent::Value(bound)) = extent;
        if !function.is_unchanged(bound, block) || !function.is_unchanged(table, block) {
            return None;
        }
        if leaves(body) || !function.uses_only(body, &function.private_to(stmt)?) {
            return None;
        }
        let tables = self.read_at(function.site(span(table)))?;
        if self.changes(&tables).any(|change| change.site != function.site(span(append))) {
            return None;
        }
        let is_within_extent = |site: Site| match (self.uses.get(&site), &extent) {
            // A negative index counts from the end, which moves.
            (Some(Use::Indexed(index)), Extent::Index(_)) => {
                same(index, bound) && function.rules_out_negative(index, stmt)
            }
            (Some(Use::UpTo(limit)), Extent::Value(_)) => same(limit, bound),
            _ => false,
        };
        let source = self.tracer.modules[function.module].source;
        let is_allowed = |site: Site| {
            if function.site(span(stmt)).contains(site) {
                return true;
            }
            block.iter().any(|later| self.runs_as_part_of(function.site(span(later)), site))
                && source.slice(site.span) == source.slice(span(table))
                && is_within_extent(site)
        };
        tables.iter().flat_map(|table| self.sites(*table)).all(is_allowed).then_some(tables)
    }

    /// Whether `inner` stands in `outer`, and not in a function that is defined there.
    fn runs_as_part_of(&self, outer: Site, inner: Site) -> bool {
        let mut definitions = self.tracer.definitions.keys();
        outer.contains(inner) && !definitions.any(|nested| outer.contains(*nested) && nested.contains(inner))
    }
}

/// How far a loop extends a table.
enum Extent<'a> {
    /// Until it has an item at this index.
    Index(&'a ast::Expr),
    /// Until it has all the items up to this value.
    Value(&'a ast::Expr),
}

impl<'a> Extent<'a> {
    /// The extent of the loop `stmt`, which appends `item` to `table`.
    fn of(stmt: &'a ast::Stmt, table: &ast::Expr, item: &ast::Expr) -> Option<Self> {
        if let ast::Stmt::For(each) = stmt {
            // The counter is then the length of the table.
            let range = each.iter.as_call_expr().filter(|call| is_name(&call.func, "range"))?;
            let [first, end] = &range.arguments.args[..] else { return None };
            if !is_length_of(first, table) {
                return None;
            }
            return without_one(end).map(Self::Index);
        }
        let test = stmt.as_while_stmt()?.test.as_compare_expr()?;
        let ([op @ (CmpOp::Lt | CmpOp::LtE)], [limit]) = (&*test.ops, &*test.comparators) else {
            return None;
        };
        if is_length_of(&test.left, table) {
            let last = if *op == CmpOp::LtE { limit } else { without_one(limit)? };
            return Some(Self::Index(last));
        }
        let is_next_item = *op == CmpOp::LtE && same(&test.left, item);
        if (is_last_of(&test.left, table) || is_next_item) && rises(item, table) {
            return Some(Self::Value(limit));
        }
        None
    }
}

/// The `n` of `n + 1`.
fn without_one(expr: &ast::Expr) -> Option<&ast::Expr> {
    let sum = expr.as_bin_op_expr()?;
    if sum.op.is_add() && whole_number(&sum.right) == Some(1) { Some(&sum.left) } else { None }
}

/// Whether appending `item` over and over keeps a table of positive numbers in rising order.
fn rises(item: &ast::Expr, table: &ast::Expr) -> bool {
    let reads_items = ast::helpers::any_over_expr(item, ast::Expr::is_subscript_expr);
    is_positive(item, table) && (!reads_items || builds_on_last(item, table))
}

/// Whether `expr` only adds and multiplies positive numbers, the table's items and its length.
fn is_positive(expr: &ast::Expr, table: &ast::Expr) -> bool {
    match expr {
        ast::Expr::BinOp(binary) => {
            matches!(binary.op, Operator::Add | Operator::Mult | Operator::Pow | Operator::LShift)
                && is_positive(&binary.left, table)
                && is_positive(&binary.right, table)
        }
        ast::Expr::Subscript(item) => same(&item.value, table),
        _ => is_length_of(expr, table) || whole_number(expr).is_some_and(|number| number > 0),
    }
}

/// Whether the last item of the table is a term or a factor of `expr`.
fn builds_on_last(expr: &ast::Expr, table: &ast::Expr) -> bool {
    let ast::Expr::BinOp(binary) = expr else { return is_last_of(expr, table) };
    let commutes = matches!(binary.op, Operator::Add | Operator::Mult);
    builds_on_last(&binary.left, table) || commutes && builds_on_last(&binary.right, table)
}
