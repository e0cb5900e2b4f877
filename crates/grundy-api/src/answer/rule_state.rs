//! Which rule the answerer has, if any.

use grundy_core::Outcome;
use grundy_lang::Value;
use grundy_proof::prove::Standing;

use super::Basis;
use crate::rule::words;

/// The states come in the order in which an answerer can pass through them.
///
/// `withheld` says why a rule that `--trust-rule` would use is not used.
pub(super) enum RuleState {
    /// The file has a rule that has not been needed yet. It is to be compared with these answers from search.
    Unexamined {
        searched: Vec<(Vec<Value>, Outcome)>,
    },
    /// There is no rule to use, and one may be looked for.
    Undiscovered {
        withheld: Option<String>,
    },
    /// A discovered rule is trusted, and will be used if search fails.
    InReserve(Rule),
    InUse(Rule),
    /// There is no rule to use, and none will be looked for.
    Absent {
        withheld: Option<String>,
    },
}

impl RuleState {
    pub fn without_rule(may_discover: bool, withheld: Option<String>) -> Self {
        if may_discover { Self::Undiscovered { withheld } } else { Self::Absent { withheld } }
    }

    /// The basis of the rule in use, if there is one.
    pub fn basis(&self) -> Option<Basis> {
        match self {
            Self::InUse(rule) => Some(rule.basis()),
            _ => None,
        }
    }

    pub fn withheld(&self) -> Option<&str> {
        match self {
            Self::Undiscovered { withheld } | Self::Absent { withheld } => withheld.as_deref(),
            _ => None,
        }
    }
}

/// A rule that may give answers: it is proved, or it is checked and the user trusts it.
pub(super) enum Rule {
    /// That of a game in the catalogue, which grundy's own tests prove.
    Catalogue,
    /// The file's. If it turns out wrong, `may_discover` says whether another is looked for.
    Own {
        standing: Standing,
        may_discover: bool,
    },
    Discovered(Standing),
}

impl Rule {
    fn basis(&self) -> Basis {
        match self {
            Self::Catalogue => Basis::ProvedRule,
            Self::Own { standing, .. } | Self::Discovered(standing) => {
                if standing.is_proved() {
                    Basis::ProvedRule
                } else {
                    Basis::CheckedRule
                }
            }
        }
    }

    /// Where it comes from and how well it is known, in words.
    pub fn grounds(&self) -> String {
        match self {
            Self::Catalogue => "the catalogue's, which is proved for every legal input".to_owned(),
            Self::Own { standing: Standing::Proved(_), .. } => {
                "the file's, which is proved for every legal input".to_owned()
            }
            Self::Own { standing, .. } => {
                format!("the file's, which is not proved, but checked on {}", words::coverage(standing))
            }
            Self::Discovered(Standing::Proved(_)) => {
                "discovered, and proved for every legal input".to_owned()
            }
            Self::Discovered(standing) => format!("discovered, and checked on {}", words::coverage(standing)),
        }
    }
}
