//! Where in a file to point for a fault in its contract.

use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Global, Module};

/// Where a top-level name is bound.
pub(super) fn place(module: &Module, name: &str) -> Option<Span> {
    match module.globals.get(name)? {
        Global::Function(function) => Some(function.name_span),
        Global::Variable(span) | Global::Foreign(span, _) => Some(*span),
        Global::Library(_) => None,
    }
}

/// A fault at the place where `name` is bound.
pub(super) fn fault(module: &Module, name: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic { span: place(module, name), ..Diagnostic::new(message) }
}
