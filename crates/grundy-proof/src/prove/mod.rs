//! Proves a file's rule for inputs of every size.
//!
//! The file is read as terms ([`game`]), and each of [`METHODS`] is tried in turn. A method guesses what it
//! needs from small positions ([`samples`]), and keeps only what the solver confirms: each claim is lowered
//! to integers ([`problem`], [`symbolic_collections`]), written as SMT-LIB ([`smt`]), and must come back `unsat`.

mod audit;
mod choices;
mod classes;
mod describe;
mod effects;
mod explain;
mod formulas;
mod game;
mod ground;
mod induction;
mod measure;
mod period;
mod plan;
mod problem;
mod proof;
mod prover;
mod refute;
mod samples;
mod smt;
mod solver;
mod split;
mod sprague_grundy;
mod standing;
mod strategy;
mod symbolic_collections;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod witness;

use grundy_lang::{Diagnostic, Entry};
pub use proof::{Effect, Losing, Method, MoveKind, Place, Play, Proof, Query, Reply, Side, Winning};
pub(crate) use refute::weight_of;
pub use solver::Solver;
pub use standing::{Checked, Fit, Scope, Selection, Standing};

use self::game::Game;
use self::prover::{Claim, Failed, Prover, Step};
use crate::oracle::{Halt, Oracle, Tuple, briefly};

/// The methods, those that explain a game best coming first.
const METHODS: [fn(&mut Prover<'_>, &Game) -> Step<Proof>; 5] = [
    period::with_splits,
    sprague_grundy::stated,
    induction::prove,
    period::without_splits,
    sprague_grundy::learned,
];

/// Proves or refutes the file's `first_wins`. A proof's sides do not list their cases.
pub fn prove(oracle: &mut dyn Oracle, solver: &mut Solver) -> Result<Standing, Halt> {
    judge(oracle, solver, false)
}

/// As [`prove`], and a proof lists its cases.
pub fn explain(oracle: &mut dyn Oracle, solver: &mut Solver) -> Result<Standing, Halt> {
    judge(oracle, solver, true)
}

/// Whether some method can read the file. If none can, no rule for its moves can be proved.
pub fn can_read(module: &std::sync::Arc<grundy_lang::Module>, contract: &grundy_lang::Contract) -> bool {
    Game::read(module, contract).is_ok()
}

fn judge(oracle: &mut dyn Oracle, solver: &mut Solver, explains: bool) -> Result<Standing, Halt> {
    let inputs = refute::small_inputs(oracle)?;
    if let Some(counterexample) = refute::among_small(oracle, &inputs)? {
        return Ok(Standing::Refuted(counterexample));
    }
    match Game::read(oracle.module(), oracle.contract()) {
        Ok(game) => by_methods(Prover::new(oracle, solver, inputs, explains), &game),
        Err(why) => Ok(Standing::Unknown(why)),
    }
}

fn by_methods(mut prover: Prover<'_>, game: &Game) -> Result<Standing, Halt> {
    let mut reason = None;
    let none_legal = Claim::new("legal", game.claim_span, "no input is legal");
    if prover.inputs.is_empty()
        && let Ok(None) =
            prover.model(game, &none_legal, |problem| problem.given(&game.inputs, &game.legal).0)
    {
        let span = prover.oracle.module().function(Entry::Legal.name()).map(|legal| legal.name_span);
        return Ok(Standing::Unknown(Diagnostic {
            span,
            ..Diagnostic::new("no input is legal, so there is nothing to prove")
        }));
    }
    for method in METHODS {
        (prover.queries, prover.lemmas, prover.shapes) = Default::default();
        match method(&mut prover, game) {
            Ok(proof) => {
                if let Some(why) = audit::obstacle(prover.oracle, game, &prover.inputs)? {
                    return Ok(Standing::Unknown(why));
                }
                let queries = [prover.lemmas, prover.queries].concat();
                return Ok(Standing::Proved(Box::new(Proof { queries, ..proof })));
            }
            Err(Failed::Refuted(counterexample)) => return Ok(Standing::Refuted(counterexample)),
            Err(Failed::Unfit) => {}
            Err(Failed::Stuck(why, _)) => _ = reason.get_or_insert(*why),
            // The real game's faults are passed over in replay, so this is a solver that cannot be started.
            Err(Failed::Halt(Halt::Fault(why))) => return Ok(Standing::Unknown(*why)),
            Err(Failed::Halt(halt)) => return Err(halt),
        }
    }
    Ok(Standing::Unknown(reason.unwrap_or_else(|| unfit(game))))
}

/// Explains why no method applies. Induction accepts any game without sums, so the cause is always a sum.
fn unfit(game: &Game) -> Diagnostic {
    let kind = if game.has_nimbers() { "of collections" } else { "in partisan or misere play" };
    let span =
        game.forms.iter().chain(&game.start).find(|form| form.single().is_none()).map(|form| form.span);
    Diagnostic { span, ..Diagnostic::new(format!("no proof method covers a `Sum` {kind}")) }
}
