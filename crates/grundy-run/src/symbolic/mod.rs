//! Reasoning on move forms that needs no running game. The fast paths and the compiled engine both use it.

pub mod linear;
pub mod loops;
pub mod picks;
