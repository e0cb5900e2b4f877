//! Rejects what CPython would not compile, and what is too large to be a game file.

use std::cell::RefCell;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, PythonVersion};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_python_parser::{Mode, lexer, parse_module};
use ruff_text_size::{Ranged, TextRange};

use super::span;
use crate::diagnostic::Diagnostic;

const MOST_BYTES: usize = 4 << 20;
/// CPython stops at 200 brackets and 100 indents; this leaves room for long formulas too.
const MOST_NESTING: usize = 1000;

pub fn checked_suite(text: &str) -> Result<ast::Suite, Diagnostic> {
    if text.len() > MOST_BYTES {
        return Err(Diagnostic::new(format!("a game file may hold at most {} MiB", MOST_BYTES >> 20)));
    }
    if let Some(at) = text.find('\0') {
        return Err(Diagnostic::at((at..at + 1).into(), "this is not Python: it holds a zero byte"));
    }
    check_nesting(text)?;
    let invalid =
        |range: TextRange, cause: String| Diagnostic::at(span(&range), format!("invalid Python: {cause}"));
    let parsed = parse_module(text).map_err(|error| invalid(error.location, error.error.to_string()))?;
    check_tabs(text, parsed.tokens())?;
    let suite = parsed.into_suite();
    let mut walk = Walk { checker: SemanticSyntaxChecker::new(), place: Place { text, ..Place::default() } };
    walk.visit_body(&suite);
    match walk.place.first_error.into_inner() {
        Some(error) => Err(invalid(error.range, error.to_string())),
        None => Ok(suite),
    }
}

/// Ruff reads indentation as if a tab were 1 or 2 columns wide. CPython wants the same blocks if it is 8.
fn check_tabs(text: &str, tokens: &[Token]) -> Result<(), Diagnostic> {
    let mut levels = vec![0];
    let mut starts_line = true;
    let mut indents = false;
    for token in tokens {
        match token.kind() {
            TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            TokenKind::Newline => starts_line = true,
            TokenKind::Indent => indents = true,
            TokenKind::Dedent => {
                levels.pop();
            }
            _ if std::mem::take(&mut starts_line) => {
                let before = &text[..token.start().into()];
                let margin = &before[before.trim_end_matches([' ', '\t']).len()..];
                let width = margin
                    .bytes()
                    .fold(0, |width, byte| if byte == b' ' { width + 1 } else { width / 8 * 8 + 8 });
                let outer = levels.last().copied().unwrap_or(0);
                let fits = if indents { width > outer } else { width == outer };
                if !fits && text.contains('\t') {
                    let message =
                        "invalid Python: the indentation mixes tabs and spaces, so its meaning is unclear";
                    return Err(Diagnostic::at(span(token), message).help("indent with spaces only"));
                }
                if indents {
                    levels.push(width);
                    indents = false;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Bounds the depth of the tree before it is built: each bracket, indent and operator can add a level.
fn check_nesting(text: &str) -> Result<(), Diagnostic> {
    let mut tokens = lexer::lex(text, Mode::Module);
    let mut depth = 0;
    let mut opened_at = Vec::new();
    let mut lambdas = 0;
    loop {
        match tokens.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => {
                depth += 1;
                opened_at.push(depth);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => depth = opened_at.pop().unwrap_or(0),
            TokenKind::Dedent => depth = opened_at.pop().map_or(0, |depth| depth - 1),
            TokenKind::Comma => depth = opened_at.last().copied().unwrap_or(0),
            TokenKind::Newline | TokenKind::Semi => {
                depth = opened_at.last().copied().unwrap_or(0);
                lambdas = 0;
            }
            // The commas between its parameters do not close a lambda.
            TokenKind::Lambda => lambdas += 1,
            kind if kind.is_operator() || kind.is_keyword() => depth += 1,
            _ => {}
        }
        if depth + lambdas > MOST_NESTING {
            return Err(Diagnostic::new(format!("an expression nests more than {MOST_NESTING} levels deep"))
                .help("split it into named steps"));
        }
    }
}

struct Walk<'a> {
    checker: SemanticSyntaxChecker,
    place: Place<'a>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Scope {
    #[default]
    Module,
    Class,
    Function,
}

#[derive(Default)]
struct Place<'a> {
    text: &'a str,
    scope: Scope,
    /// How many functions lie around this place.
    functions: usize,
    in_async: bool,
    in_loop: bool,
    first_error: RefCell<Option<SemanticSyntaxError>>,
}

impl Walk<'_> {
    fn inside(&mut self, scope: Scope, in_async: bool, in_loop: bool, work: impl FnOnce(&mut Self)) {
        let outer_scope = self.place.scope;
        let was_in_async = self.place.in_async;
        let was_in_loop = self.place.in_loop;
        self.place.scope = scope;
        self.place.in_async = in_async;
        self.place.in_loop = in_loop;
        work(self);
        self.place.scope = outer_scope;
        self.place.in_async = was_in_async;
        self.place.in_loop = was_in_loop;
    }

    fn loop_blocks(&mut self, body: &[ast::Stmt], orelse: &[ast::Stmt]) {
        self.inside(self.place.scope, self.place.in_async, true, |walk| walk.visit_body(body));
        self.visit_body(orelse);
    }
}

impl<'a> Visitor<'a> for Walk<'_> {
    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        self.checker.visit_stmt(stmt, &self.place);
        let walk = |walk: &mut Self| visitor::walk_stmt(walk, stmt);
        match stmt {
            ast::Stmt::FunctionDef(function) => {
                self.place.functions += 1;
                self.inside(Scope::Function, function.is_async, false, walk);
                self.place.functions -= 1;
            }
            ast::Stmt::ClassDef(_) => self.inside(Scope::Class, false, false, walk),
            ast::Stmt::For(each) => {
                self.visit_expr(&each.iter);
                self.visit_expr(&each.target);
                self.loop_blocks(&each.body, &each.orelse);
            }
            ast::Stmt::While(repeat) => {
                self.visit_expr(&repeat.test);
                self.loop_blocks(&repeat.body, &repeat.orelse);
            }
            _ => walk(self),
        }
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        self.checker.visit_expr(expr, &self.place);
        if expr.is_lambda_expr() {
            self.inside(Scope::Function, false, false, |walk| visitor::walk_expr(walk, expr));
        } else {
            visitor::walk_expr(self, expr);
        }
    }
}

/// Questions about the names in `global` and `nonlocal`, and about `async`, get the lenient answer: Python runs those files.
impl SemanticSyntaxContext for Place<'_> {
    fn future_annotations_or_stub(&self) -> bool {
        false
    }
    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }
    fn python_version(&self) -> PythonVersion {
        PythonVersion::PY313
    }
    fn source(&self) -> &str {
        self.text
    }
    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }
    fn has_nonlocal_binding(&self, _: &str) -> bool {
        // It takes a function around the one that asks.
        self.functions > usize::from(self.scope == Scope::Function)
    }
    fn in_async_context(&self) -> bool {
        self.in_async
    }
    fn in_await_allowed_context(&self) -> bool {
        self.in_function_scope()
    }
    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }
    fn in_sync_comprehension(&self) -> bool {
        false
    }
    fn in_class_body_comprehension(&self) -> bool {
        false
    }
    fn in_module_scope(&self) -> bool {
        self.scope == Scope::Module
    }
    fn in_function_scope(&self) -> bool {
        self.scope == Scope::Function
    }
    fn in_generator_context(&self) -> bool {
        false
    }
    fn in_notebook(&self) -> bool {
        false
    }
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.first_error.borrow_mut().get_or_insert(error);
    }
    fn in_loop_context(&self) -> bool {
        self.in_loop
    }
    fn is_bound_parameter(&self, _: &str) -> bool {
        false
    }
}
