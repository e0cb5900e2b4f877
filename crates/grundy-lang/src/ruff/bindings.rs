//! The names that statements bind and mention, read from Ruff's tree.

use std::collections::BTreeSet;

use ruff_python_ast as ast;
use ruff_python_ast::visitor::{self, Visitor};

use super::{names, span};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Binder {
    Assignment,
    Definition,
    /// The full name of what is imported.
    Import(String),
    /// A construct that only Python can follow.
    Foreign(&'static str),
}

/// What a block does in its own scope; the bodies of functions and classes in it are other scopes.
#[derive(Default)]
pub struct Bindings {
    pub bound: Vec<(String, Binder, Span)>,
    pub declared_global: Vec<String>,
    pub declared_nonlocal: Vec<String>,
    pub yields: bool,
    pub unknown_star_import: bool,
    /// Set inside `try` and `with`, whose assignments may or may not happen.
    foreign: Option<&'static str>,
}

impl Bindings {
    pub fn of(block: &[ast::Stmt]) -> Self {
        let mut bindings = Self::default();
        bindings.visit_body(block);
        bindings
    }

    pub fn of_expr(expr: &ast::Expr) -> Self {
        let mut bindings = Self::default();
        bindings.visit_expr(expr);
        bindings
    }

    fn bind(&mut self, name: &str, binder: Binder, span: Span) {
        self.bound.push((name.to_owned(), self.foreign.map_or(binder, Binder::Foreign), span));
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let module = ".".repeat(import.level as usize) + import.module.as_deref().unwrap_or_default();
        for alias in &import.names {
            let path = |name: &str| Binder::Import(format!("{module}.{name}"));
            if &alias.name != "*" {
                self.bind(alias.asname.as_ref().unwrap_or(&alias.name), path(&alias.name), span(alias));
            } else if let Some(exports) = names::exports(&module) {
                for name in exports.iter() {
                    self.bind(name, path(name), span(alias));
                }
            } else {
                self.unknown_star_import = true;
            }
        }
    }
}

impl<'a> Visitor<'a> for Bindings {
    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        match stmt {
            ast::Stmt::FunctionDef(function) => {
                self.bind(&function.name, Binder::Definition, span(&function.name))
            }
            ast::Stmt::ClassDef(class) => {
                self.bind(&class.name, Binder::Foreign("a class"), span(&class.name))
            }
            ast::Stmt::Import(import) => {
                for alias in &import.names {
                    let root = alias.name.split('.').next().unwrap_or_default();
                    let (name, path) =
                        alias.asname.as_deref().map_or((root, root), |name| (name, &alias.name));
                    self.bind(name, Binder::Import(path.to_owned()), span(alias));
                }
            }
            ast::Stmt::ImportFrom(import) => self.import_from(import),
            ast::Stmt::Global(global) => {
                self.declared_global.extend(global.names.iter().map(ToString::to_string))
            }
            ast::Stmt::Nonlocal(outer) => {
                self.declared_nonlocal.extend(outer.names.iter().map(ToString::to_string))
            }
            ast::Stmt::Try(_) | ast::Stmt::With(_) => {
                let outer = self.foreign.replace(if stmt.is_try_stmt() { "`try`" } else { "`with`" });
                visitor::walk_stmt(self, stmt);
                self.foreign = outer;
            }
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        match expr {
            ast::Expr::Name(name) if name.ctx.is_store() => {
                self.bind(&name.id, Binder::Assignment, span(name))
            }
            ast::Expr::Name(name) if name.ctx.is_del() => {
                self.bind(&name.id, Binder::Foreign("`del`"), span(name))
            }
            ast::Expr::Lambda(_) => {}
            _ => {
                self.yields |= expr.is_yield_expr() || expr.is_yield_from_expr();
                visitor::walk_expr(self, expr);
            }
        }
    }

    /// A comprehension's targets are its own, but a `:=` in it binds outside.
    fn visit_comprehension(&mut self, clause: &'a ast::Comprehension) {
        for expr in clause.ifs.iter().chain([&clause.iter]) {
            self.visit_expr(expr);
        }
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        if let ast::Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | ast::Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | ast::Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.bind(name, Binder::Assignment, span(name));
        }
        visitor::walk_pattern(self, pattern);
    }
}

/// Every name in a piece of the tree, at any depth.
#[derive(Default)]
pub struct Mentions {
    pub names: BTreeSet<String>,
    /// Top-level names that some function or class assigns under `global`.
    pub rebound: Vec<(String, Span)>,
    /// The names whose attributes are assigned.
    pub patched: Vec<String>,
}

impl Mentions {
    pub fn of(stmt: &ast::Stmt) -> Self {
        let mut mentions = Self::default();
        mentions.visit_stmt(stmt);
        mentions
    }

    pub fn names_in(expr: &ast::Expr) -> Vec<String> {
        let mut mentions = Self::default();
        mentions.visit_expr(expr);
        mentions.names.into_iter().collect()
    }
}

impl<'a> Visitor<'a> for Mentions {
    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        if let ast::Stmt::FunctionDef(ast::StmtFunctionDef { body, .. })
        | ast::Stmt::ClassDef(ast::StmtClassDef { body, .. }) = stmt
        {
            let Bindings { bound, declared_global, .. } = Bindings::of(body);
            let rebound = bound.into_iter().filter(|(name, ..)| declared_global.contains(name));
            self.rebound.extend(rebound.map(|(name, _, span)| (name, span)));
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        match expr {
            ast::Expr::Name(name) => {
                self.names.insert(name.id.to_string());
            }
            ast::Expr::Attribute(field) if !field.ctx.is_load() => {
                self.patched.extend(Self::names_in(&field.value))
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}
