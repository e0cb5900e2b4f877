//! Questions about the tree that Ruff's parser gives, before its names are looked up.

pub mod bindings;
mod main_guard;
pub mod names;
pub mod validity;

use ruff_text_size::Ranged;

pub use self::main_guard::{MODULE_NAME, is_main_guard};
use crate::source::Span;

pub fn span(node: &impl Ranged) -> Span {
    Span { start: node.start().into(), end: node.end().into() }
}
