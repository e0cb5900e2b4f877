//! Real games and a real solver, for this crate's tests.

use std::sync::Arc;

use grundy_core::Budget;
use grundy_lang::Source;
use grundy_run::analyst::Analyst;
use grundy_run::file::{Engine, GameFile, Options};

use super::{Solver, Z3};
use crate::oracle::{Oracle, Real};

pub(crate) fn oracle(source: &str) -> impl Oracle + use<> {
    open(source, Engine::Auto)
}

pub(super) fn on_python(source: &str) -> impl Oracle + use<> {
    open(source, Engine::Python)
}

fn open(source: &str, engine: Engine) -> Real {
    let game = GameFile::open(Source::new("game.py", source), Options { engine, ..Options::default() });
    Real::new(Analyst::new(game.unwrap_or_else(|error| panic!("{error} in\n{source}"))))
}

/// The `z3` on the PATH.
pub(crate) fn solver() -> Solver {
    Solver::new(Arc::new(Z3::default()), Budget::default())
}
