//! The proof methods, one to a module.

mod induction;
mod period;
mod sprague_grundy;

use super::proof::Proof;
use super::prover::{Prover, Step};
use super::readings::Readings;

/// One way to look for a proof. It asks [`Readings`] for what it needs to know of the file.
pub(super) type Attempt = fn(&mut Prover<'_>, &mut Readings) -> Step<Proof>;

/// The methods in the order in which they are tried. Those that explain a game best come first.
pub(super) const METHODS: [Attempt; 5] = [
    period::with_splits,
    sprague_grundy::stated,
    induction::prove,
    period::without_splits,
    sprague_grundy::learned,
];
