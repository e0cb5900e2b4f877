//! Recognises `if __name__ == "__main__":`, and the other spellings of it.

use ruff_python_ast as ast;

/// What `__name__` is while grundy runs a game file.
pub const MODULE_NAME: &str = "__game__";

/// Whether a statement is an `if` that runs nothing unless the file is the main program.
pub fn is_main_guard(stmt: &ast::Stmt) -> bool {
    stmt.as_if_stmt()
        .is_some_and(|guard| guard.elif_else_clauses.is_empty() && truth(&guard.test) == Some(false))
}

/// The value of a test of `__name__` in a game file, where that is plain.
fn truth(test: &ast::Expr) -> Option<bool> {
    match test {
        ast::Expr::UnaryOp(not) if not.op == ast::UnaryOp::Not => Some(!truth(&not.operand)?),
        ast::Expr::BoolOp(both) if both.op == ast::BoolOp::And => {
            if truth(both.values.first()?)? {
                None
            } else {
                Some(false)
            }
        }
        ast::Expr::Compare(comparison) => {
            let ([operator], [right]) = (&*comparison.ops, &*comparison.comparators) else { return None };
            let left = text(&comparison.left)?;
            let items = match (operator, right) {
                (ast::CmpOp::Eq | ast::CmpOp::NotEq, _) => std::slice::from_ref(right),
                (ast::CmpOp::In | ast::CmpOp::NotIn, ast::Expr::Tuple(tuple)) => &tuple.elts,
                (ast::CmpOp::In | ast::CmpOp::NotIn, ast::Expr::List(list)) => &list.elts,
                (ast::CmpOp::In | ast::CmpOp::NotIn, ast::Expr::Set(set)) => &set.elts,
                _ => return None,
            };
            let texts: Vec<&str> = items.iter().map(text).collect::<Option<_>>()?;
            Some(texts.contains(&left) == matches!(operator, ast::CmpOp::Eq | ast::CmpOp::In))
        }
        _ => None,
    }
}

fn text(expr: &ast::Expr) -> Option<&str> {
    match expr {
        ast::Expr::Name(name) if name.id == "__name__" => Some(MODULE_NAME),
        ast::Expr::StringLiteral(literal) => Some(literal.value.to_str()),
        _ => None,
    }
}
