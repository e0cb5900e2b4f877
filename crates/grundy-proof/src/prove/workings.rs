//! What a method keeps beside its proof, so that the proof's cases can be listed later.

use grundy_lang::forms::Term;

use super::game::{Formula, Game};
use super::plan::Plan;
use super::problem::Shapes;
use crate::oracle::Tuple;

#[derive(Debug)]
pub(super) struct Workings {
    /// The game as the method saw it.
    pub game: Game,
    pub invariant: Term,
    /// Small positions, from which to take examples.
    pub positions: Vec<Tuple>,
    /// For each side: when it wins or what its nimber is, and the moves that show this.
    pub formulas: Vec<Formula>,
    pub plans: Vec<Vec<Plan>>,
    pub shapes: Shapes,
    /// How many of the proof's queries, from the first, are about `shapes`.
    pub lemmas: usize,
}
