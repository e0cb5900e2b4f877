//! Finds a game's rule: search makes a table, a rule is [learned](crate::learn) from it, and that rule is tried
//! on larger inputs and given to the prover.

mod evidence;
mod nim_sum;
mod rule_search;
mod scatter;
mod splits;
mod starts;
mod table;

use grundy_core::Limit;
use grundy_lang::Diagnostic;

pub use self::rule_search::discover;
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
