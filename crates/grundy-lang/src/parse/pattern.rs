//! Spells `match` as an assignment and a chain of `if`s.

use ruff_python_ast as ast;

use super::Resolver;
use super::expr::library_call;
use super::stmt::Resolved;
use crate::ruff::span;
use crate::syntax::{Comparison, Expr, ExprKind, Stmt, StmtKind};

/// Each name that a pattern binds, with its value.
type Captures = Vec<(Expr, Expr)>;

impl Resolver {
    pub(super) fn match_statement(&mut self, choice: &ast::StmtMatch) -> Resolved<Vec<StmtKind>> {
        let value = self.expr(&choice.subject);
        let subject = Expr { kind: ExprKind::Local(self.fresh("subject")), span: value.span };
        let chain = self.cases(&subject, &choice.cases)?;
        let at = value.span;
        let mut block = vec![Stmt { kind: StmtKind::Assign(vec![subject], value), span: span(choice) }];
        block.extend(chain);
        // Top-level statements are run or left out one by one, so these must stay together.
        if self.scopes.len() == 1 {
            return Ok(vec![StmtKind::If(Expr { kind: ExprKind::Bool(true), span: at }, block, Vec::new())]);
        }
        Ok(block.into_iter().map(|stmt| stmt.kind).collect())
    }

    fn cases(&mut self, subject: &Expr, cases: &[ast::MatchCase]) -> Resolved<Vec<Stmt>> {
        let Some((case, rest)) = cases.split_first() else { return Ok(Vec::new()) };
        let at = span(&case.pattern);
        let mut tests = Vec::new();
        let mut captures = Captures::new();
        self.pattern(&case.pattern, subject, &mut tests, &mut captures)?;
        if let Some(guard) = &case.guard {
            // A tuple of the captures is true, and binds them before the guard is tried.
            let bind =
                |(name, value)| Expr { kind: ExprKind::Walrus(Box::new(name), Box::new(value)), span: at };
            if !captures.is_empty() {
                tests.push(Expr { kind: ExprKind::Tuple(captures.drain(..).map(bind).collect()), span: at });
            }
            tests.push(self.expr(guard));
        }
        let assign = |(name, value)| Stmt { kind: StmtKind::Assign(vec![name], value), span: at };
        let body = captures.into_iter().map(assign).chain(self.block(&case.body)).collect();
        if tests.is_empty() {
            return Ok(body);
        }
        let orelse = self.deeper(|resolver| resolver.cases(subject, rest)).ok_or("a very long `match`")??;
        Ok(vec![Stmt { kind: StmtKind::If(Expr { kind: all(tests), span: at }, body, orelse), span: at }])
    }

    fn pattern(
        &mut self,
        pattern: &ast::Pattern,
        subject: &Expr,
        tests: &mut Vec<Expr>,
        captures: &mut Captures,
    ) -> Resolved<()> {
        let here = |kind| Expr { kind, span: span(pattern) };
        let compare = |left: Expr, test, right| here(ExprKind::Compare(Box::new(left), vec![(test, right)]));
        match pattern {
            ast::Pattern::MatchValue(case) => {
                tests.push(compare(subject.clone(), Comparison::Equal, self.expr(&case.value)));
            }
            ast::Pattern::MatchSingleton(case) => {
                let value = match case.value {
                    ast::Singleton::None => ExprKind::None,
                    flag => ExprKind::Bool(flag == ast::Singleton::True),
                };
                tests.push(compare(subject.clone(), Comparison::Is, here(value)));
            }
            ast::Pattern::MatchAs(case) => {
                if let Some(inner) = &case.pattern {
                    self.pattern(inner, subject, tests, captures)?;
                }
                if let Some(name) = &case.name {
                    captures.push((here(self.name(name)), subject.clone()));
                }
            }
            ast::Pattern::MatchOr(case) => {
                let mut choices = Vec::new();
                for choice in &case.patterns {
                    let mut tests = Vec::new();
                    let mut captures = Captures::new();
                    self.pattern(choice, subject, &mut tests, &mut captures)?;
                    if !captures.is_empty() {
                        return Err("a capture in an `|` pattern");
                    }
                    choices.push(here(all(tests)));
                }
                tests.push(here(ExprKind::Or(choices)));
            }
            ast::Pattern::MatchSequence(case) => {
                let kinds = ["tuple", "list", "range", "collections.deque"]
                    .map(|name| here(ExprKind::Library(name.to_owned())));
                let arguments = vec![subject.clone(), here(ExprKind::Tuple(kinds.into()))];
                tests.push(here(library_call("isinstance", arguments, span(pattern))));
                let length = here(library_call("len", vec![subject.clone()], span(pattern)));
                tests.push(compare(
                    length,
                    Comparison::Equal,
                    here(ExprKind::Int(case.patterns.len().into())),
                ));
                for (index, inner) in case.patterns.iter().enumerate() {
                    let item = here(ExprKind::Index(
                        Box::new(subject.clone()),
                        Box::new(here(ExprKind::Int(index.into()))),
                    ));
                    self.deeper(|resolver| resolver.pattern(inner, &item, tests, captures))
                        .ok_or("very deep nesting")??;
                }
            }
            _ => return Err("this kind of `match` pattern"),
        }
        Ok(())
    }
}

fn all(mut tests: Vec<Expr>) -> ExprKind {
    match tests.len() {
        0 => ExprKind::Bool(true),
        1 => tests.remove(0).kind,
        _ => ExprKind::And(tests),
    }
}
