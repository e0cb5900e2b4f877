//! Finds a short rule from a table of outcomes.
//!
//! `features` turns inputs into quantities, `atoms` turns those into tests, and `search` joins tests into
//! a tree, which `python` writes out. [`Lesson`] does that for a given table. [`discover`] does it for a
//! game: it has search make the table, and puts each rule to larger inputs and to the prover.

mod atoms;
mod cases;
mod code;
mod evidence;
mod features;
mod learner;
mod near;
mod nim_sum;
mod period;
mod polish;
mod python;
mod rows;
mod rule_search;
mod sample;
mod scatter;
mod search;
mod splits;
mod starts;
mod table;
mod term;
mod tree;

#[cfg(test)]
mod tests;

use grundy_core::{Budget, Limit};
use grundy_lang::contract::Field;
use grundy_lang::{Diagnostic, Module};

use self::features::Reach;
use self::learner::Learner;
pub use self::rule_search::discover;
use self::tree::{Definition, Tree};
use crate::oracle::Tuple;
use crate::prove::Proof;

/// Which rules are of use to the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Any,
    /// No time is spent on a rule once its proof has failed. It may still be returned, as checked.
    Proved,
}

/// The inputs that were solved by search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// How many there are of size `up_to` or less. All of those were solved.
    pub inputs: usize,
    pub up_to: u64,
    /// How many others were solved.
    pub larger: usize,
}

/// What is known of a rule.
#[derive(Debug)]
pub enum Standing {
    Proved(Box<Proof>),
    /// Its source agrees with search within `scope`, and `unproved` says why that is all.
    Checked {
        scope: Scope,
        /// Whether the rule was right on a lost input, and on a won input, that it had not been fitted to.
        foretold: [bool; 2],
        largest: Tuple,
        unproved: Diagnostic,
    },
}

/// A rule that is nearly right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    pub source: String,
    /// The inputs that it gets wrong, small ones first, and whether the first player wins each.
    pub exceptions: Vec<(Tuple, bool)>,
}

#[derive(Debug)]
pub enum Discovery {
    /// Python that defines `first_wins`, to append to the file.
    Rule { source: String, standing: Standing },
    /// These inputs are drawn, which `first_wins` has no way to say.
    Drawn(Tuple),
    /// No short rule fits; or, with a `limit`, none was found before that was reached.
    Nothing { scope: Scope, nearest: Option<Miss>, limit: Option<Limit> },
}

/// Inputs with their nimber, or with 1 for a win and 0 for a loss.
#[derive(Clone)]
struct Example {
    inputs: Tuple,
    answer: i64,
}

/// A function to learn from a table, out of features that proofs can reason about.
///
/// Rows come smallest first. The result is Python, with its imports and helpers, to append to `module`. It
/// is right on every row, but for those with an integer past 2^30, which are left out.
pub struct Lesson<'a> {
    /// The name of the function.
    pub name: &'a str,
    pub fields: &'a [Field],
    pub module: &'a Module,
    pub budget: &'a Budget,
}

impl Lesson<'_> {
    /// A function that returns a `bool`.
    pub fn outcomes(&self, rows: &[(Tuple, bool)]) -> Result<Option<String>, Limit> {
        Ok(self.learner().outcomes(&examples(rows, i64::from))?.map(|tree| self.source(tree)))
    }

    /// A function that returns an `int`.
    pub fn nimbers(&self, rows: &[(Tuple, u64)]) -> Result<Option<String>, Limit> {
        Ok(self.learner().numbers(&examples(rows, u64::cast_signed))?.map(|tree| self.source(tree)))
    }

    fn learner(&self) -> Learner<'_> {
        Learner::new(self.fields, Reach::Provable, self.budget)
    }

    fn source(&self, tree: Tree) -> String {
        python::source(&Definition::new(self.name, self.fields, tree), self.module)
    }
}

fn examples<T: Copy>(rows: &[(Tuple, T)], answer: fn(T) -> i64) -> Vec<Example> {
    let small = rows.iter().filter(|(inputs, _)| inputs.iter().all(term::is_small));
    small.map(|(inputs, known)| Example { inputs: inputs.clone(), answer: answer(*known) }).collect()
}
