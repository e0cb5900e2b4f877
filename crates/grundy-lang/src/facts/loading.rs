//! Which top-level statements are sure to run without an error, and which only Python can try.
//!
//! The resolved tree holds no imports and does not run the head of a `def`. It also gives every function its
//! name from the start. So those are looked at here, in the order of the source.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast as ast;

use super::library;
use crate::constant;
use crate::ruff::bindings::{Binder, Bindings, Mentions};
use crate::ruff::{is_main_guard, span};
use crate::source::Span;
use crate::syntax::{Global, Module};

#[derive(Debug, Default)]
pub(super) struct Loading {
    /// The statements that can neither fail nor do anything but bind names.
    pub harmless: BTreeSet<Span>,
    /// The first that may fail in a way which the tree does not show, worded to follow "uses".
    pub unsure: Option<(Span, String)>,
}

/// What a name is sure to be by now.
#[derive(Clone, PartialEq)]
enum Known {
    Library(String),
    /// A type, as after `Row = list[int]`.
    Type,
    Other,
}

struct Loader<'m> {
    module: &'m Module,
    bound: BTreeMap<String, Known>,
    /// The names that each function defined so far mentions.
    mentions: BTreeMap<String, BTreeSet<String>>,
    /// After `from __future__ import annotations`.
    skips_annotations: bool,
}

pub(super) fn read(module: &Module, suite: &[ast::Stmt]) -> Loading {
    let mut loader =
        Loader { module, bound: BTreeMap::new(), mentions: BTreeMap::new(), skips_annotations: false };
    let mut loading = Loading::default();
    for stmt in suite.iter().filter(|stmt| !is_main_guard(stmt)) {
        if loader.is_harmless(stmt) {
            loading.harmless.insert(span(stmt));
        } else if let Some(construct) = loader.hidden_risk(stmt) {
            loading.unsure.get_or_insert((span(stmt), construct));
        }
        loader.bind(stmt);
    }
    loading
}

impl Loader<'_> {
    fn bind(&mut self, stmt: &ast::Stmt) {
        let assigned = match stmt {
            ast::Stmt::Assign(assign) if assign.targets.iter().all(ast::Expr::is_name_expr) => {
                Some(&*assign.value)
            }
            ast::Stmt::AnnAssign(assign) => assign.value.as_deref(),
            _ => None,
        };
        let known = match assigned {
            Some(value) if let Some(path) = self.library(value) => Known::Library(path),
            Some(value) if value.is_subscript_expr() && self.is_type(value) => Known::Type,
            _ if stmt.is_class_def_stmt() || stmt.is_type_alias_stmt() => Known::Type,
            _ => Known::Other,
        };
        let is_plain = stmt.is_import_stmt()
            || stmt.is_import_from_stmt()
            || stmt.is_function_def_stmt()
            || stmt.is_assign_stmt()
            || assigned.is_some()
            || known == Known::Type;
        for (name, binder, _) in Bindings::of(std::slice::from_ref(stmt)).bound {
            self.mentions.insert(name.clone(), Mentions::of(stmt).names);
            match binder {
                Binder::Import(path) if is_plain => {
                    self.skips_annotations |= path == "__future__.annotations";
                    self.bound.insert(name, Known::Library(path));
                }
                _ if is_plain => _ = self.bound.insert(name, known.clone()),
                // It may be deleted.
                Binder::Foreign(_) => _ = self.bound.remove(&name),
                // The statement may not get as far as binding it.
                _ => _ = self.bound.entry(name).and_modify(|known| *known = Known::Other),
            }
        }
    }

    fn is_harmless(&self, stmt: &ast::Stmt) -> bool {
        match stmt {
            // Whether these succeed is found where the code is traced.
            ast::Stmt::Import(_) | ast::Stmt::ImportFrom(_) | ast::Stmt::Pass(_) => true,
            ast::Stmt::Expr(statement) => {
                self.is_value(&statement.value) || self.sets_limit(&statement.value)
            }
            ast::Stmt::FunctionDef(def) => {
                def.decorator_list.iter().all(|decorator| self.is_decorator(&decorator.expression))
                    && def.returns.as_deref().is_none_or(|returns| self.is_annotation(returns))
                    && self.has_plain_parameters(&def.parameters)
            }
            ast::Stmt::Assign(assign) => self.is_assignment(&assign.targets, &assign.value),
            ast::Stmt::AnnAssign(assign) => {
                let target = std::slice::from_ref(&*assign.target);
                assign.target.is_name_expr()
                    && self.is_annotation(&assign.annotation)
                    && assign.value.as_deref().is_none_or(|value| self.is_assignment(target, value))
            }
            ast::Stmt::TypeAlias(_) => true,
            ast::Stmt::ClassDef(class) => {
                let is_plain_base = |base: &ast::Expr| {
                    self.library(base).is_some_and(|path| path == "object" || library::is_exception(&path))
                };
                let is_plain_member = |member: &ast::Stmt| match member {
                    ast::Stmt::Assign(assign) => {
                        let is_plain_name = |target: &ast::Expr| {
                            target.as_name_expr().is_some_and(|name| !library::is_special(&name.id))
                        };
                        assign.targets.iter().all(is_plain_name) && self.is_value(&assign.value)
                    }
                    ast::Stmt::AnnAssign(assign) => {
                        self.is_annotation(&assign.annotation)
                            && assign.value.as_deref().is_none_or(|value| self.is_value(value))
                    }
                    _ => self.is_harmless(member),
                };
                class.decorator_list.is_empty()
                    && class.keywords().is_empty()
                    && class.bases().len() <= 1
                    && class.bases().iter().all(is_plain_base)
                    && class.body.iter().all(is_plain_member)
            }
            _ => false,
        }
    }

    /// What may go wrong in a statement that is not harmless, beyond what running the tree would find.
    fn hidden_risk(&self, stmt: &ast::Stmt) -> Option<String> {
        let is_definition = match stmt {
            ast::Stmt::FunctionDef(_) => true,
            ast::Stmt::Assign(assign) => assign.value.is_lambda_expr(),
            _ => false,
        };
        if is_definition {
            return Some("a default, a decorator or an annotation that only Python can work out".to_owned());
        }
        if stmt.as_ann_assign_stmt().is_some_and(|assign| !self.is_annotation(&assign.annotation)) {
            return Some("an annotation that only Python can work out".to_owned());
        }
        let mut seen = BTreeSet::new();
        let mut waiting = Vec::from_iter(Mentions::of(stmt).names);
        while let Some(name) = waiting.pop() {
            let is_hoisted =
                matches!(self.module.globals.get(&name), Some(Global::Function(_) | Global::Library(_)));
            if is_hoisted && !self.bound.contains_key(&name) {
                return Some(format!("`{name}` before it is defined"));
            }
            if is_hoisted && seen.insert(name.clone()) {
                waiting.extend(self.mentions.get(&name).into_iter().flatten().cloned());
            }
        }
        None
    }

    fn is_assignment(&self, targets: &[ast::Expr], value: &ast::Expr) -> bool {
        if targets.iter().all(ast::Expr::is_name_expr) && self.is_value(value) {
            return true;
        }
        // A constant has a value only if its expression raises no error.
        let is_constant = |target: &ast::Expr| {
            target.as_name_expr().is_some_and(|name| constant::global(self.module, &name.id).is_some())
        };
        let is_unpacked =
            |target: &ast::Expr| target.as_tuple_expr().is_some_and(|names| names.iter().all(is_constant));
        self.has_bound_names(value) && targets.iter().all(|target| is_constant(target) || is_unpacked(target))
    }

    fn has_bound_names(&self, expr: &ast::Expr) -> bool {
        let is_bound =
            |name: &String| self.bound.contains_key(name) || !self.module.globals.contains_key(name);
        Mentions::names_in(expr).iter().all(is_bound)
    }

    fn is_constant_default(&self, default: &ast::Expr) -> bool {
        let parameters = self.module.functions().flat_map(|function| &function.parameters);
        let mut resolved = parameters.filter_map(|parameter| parameter.default.as_ref());
        let Some(resolved) = resolved.find(|resolved| resolved.span == span(default)) else { return false };
        self.has_bound_names(default) && constant::evaluate(self.module, resolved).is_some()
    }

    fn has_plain_parameters(&self, parameters: &ast::Parameters) -> bool {
        parameters.iter().all(|parameter| {
            parameter.annotation().is_none_or(|annotation| self.is_annotation(annotation))
                && parameter
                    .default()
                    .is_none_or(|default| self.is_value(default) || self.is_constant_default(default))
        })
    }

    fn is_decorator(&self, decorator: &ast::Expr) -> bool {
        let ast::Expr::Call(call) = decorator else {
            let is_known = |path: &str| {
                library::is_cache(path) || ["property", "staticmethod", "classmethod"].contains(&path)
            };
            return self.library(decorator).is_some_and(|path| is_known(&path));
        };
        let is_size = |size: &ast::Expr| size.is_none_literal_expr() || is_integer(size);
        let has_size = match (&call.arguments.args[..], &call.arguments.keywords[..]) {
            ([], []) => true,
            ([size], []) => is_size(size),
            ([], [size]) => size.arg.as_deref() == Some("maxsize") && is_size(&size.value),
            _ => false,
        };
        has_size && self.library(&call.func).as_deref() == Some("functools.lru_cache")
    }

    /// Whether this is `sys.setrecursionlimit` of a number that it takes.
    fn sets_limit(&self, expr: &ast::Expr) -> bool {
        let ast::Expr::Call(call) = expr else { return false };
        let ([limit], []) = (&call.arguments.args[..], &call.arguments.keywords[..]) else { return false };
        self.library(&call.func).as_deref() == Some("sys.setrecursionlimit")
            && integer(limit).is_some_and(|limit| (1000..1 << 31).contains(&limit))
    }

    /// Whether an expression is sure to have a value, and does nothing else.
    fn is_value(&self, expr: &ast::Expr) -> bool {
        match expr {
            ast::Expr::Name(name) if self.bound.contains_key(name.id.as_str()) => true,
            ast::Expr::Tuple(ast::ExprTuple { elts, .. }) | ast::Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().all(|item| self.is_value(item))
            }
            ast::Expr::Dict(dict) => dict.iter().all(|item| {
                item.key.as_ref().is_some_and(ast::Expr::is_literal_expr) && self.is_value(&item.value)
            }),
            ast::Expr::Call(call) => {
                let empty = ["dict", "frozenset", "list", "set", "tuple", "grundy.Heaps"];
                call.arguments.is_empty()
                    && self.library(&call.func).is_some_and(|path| empty.contains(&path.as_str()))
            }
            ast::Expr::Lambda(lambda) => {
                lambda.parameters.as_deref().is_none_or(|list| self.has_plain_parameters(list))
            }
            _ => {
                expr.is_literal_expr()
                    || is_integer(expr)
                    || self.library(expr).is_some()
                    || self.is_type(expr)
            }
        }
    }

    fn is_annotation(&self, expr: &ast::Expr) -> bool {
        self.skips_annotations || self.is_value(expr)
    }

    fn is_type(&self, expr: &ast::Expr) -> bool {
        match expr {
            ast::Expr::Name(name) if self.bound.get(name.id.as_str()) == Some(&Known::Type) => true,
            ast::Expr::Subscript(generic) => {
                let arguments = match &*generic.slice {
                    ast::Expr::Tuple(tuple) => &tuple.elts[..],
                    one => std::slice::from_ref(one),
                };
                let is_argument = |argument: &ast::Expr| {
                    let is_word = |text: &ast::ExprStringLiteral| text.value.chars().all(char::is_alphabetic);
                    self.is_type(argument)
                        || argument.is_none_literal_expr()
                        || argument.is_ellipsis_literal_expr()
                        || argument.as_string_literal_expr().is_some_and(is_word)
                };
                let count = self.library(&generic.value).and_then(|path| library::type_arguments(&path));
                count.is_some_and(|count| count.contains(&arguments.len()))
                    && arguments.iter().all(is_argument)
            }
            ast::Expr::BinOp(union) if union.op.is_bit_or() => {
                self.is_type(&union.left)
                    && (self.is_type(&union.right) || union.right.is_none_literal_expr())
            }
            _ => self.library(expr).is_some_and(|path| library::is_type(&path)),
        }
    }

    /// The full name of a built-in or an imported name that is sure to be there.
    fn library(&self, expr: &ast::Expr) -> Option<String> {
        let path = match expr {
            ast::Expr::Name(name) => match self.bound.get(name.id.as_str()) {
                Some(Known::Library(path)) => path.clone(),
                None if !self.mentions.contains_key(name.id.as_str()) => name.id.to_string(),
                _ => return None,
            },
            ast::Expr::Attribute(field) => format!("{}.{}", self.library(&field.value)?, field.attr),
            _ => return None,
        };
        // A bare `math` that was never imported is no module.
        let is_unimported =
            expr.as_name_expr().is_some_and(|name| !self.bound.contains_key(name.id.as_str()))
                && library::is_standard_module(&path);
        (library::exists(&path) && !is_unimported).then_some(path)
    }
}

fn is_integer(expr: &ast::Expr) -> bool {
    integer(expr).is_some()
}

/// The value of a small sum, product or power of literals.
fn integer(expr: &ast::Expr) -> Option<i64> {
    match expr {
        ast::Expr::NumberLiteral(number) => number.value.as_int()?.as_i64(),
        ast::Expr::UnaryOp(sign) if sign.op.is_u_sub() => integer(&sign.operand)?.checked_neg(),
        ast::Expr::BinOp(binary) => {
            let left = integer(&binary.left)?;
            let right = integer(&binary.right)?;
            match binary.op {
                ast::Operator::Add => left.checked_add(right),
                ast::Operator::Sub => left.checked_sub(right),
                ast::Operator::Mult => left.checked_mul(right),
                ast::Operator::Pow => left.checked_pow(right.try_into().ok()?),
                ast::Operator::LShift => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
                _ => None,
            }
        }
        _ => None,
    }
}
