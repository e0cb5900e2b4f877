//! Floats that are only rounded or compared with integers: quotients, square roots and logarithms to base 2.
//!
//! Up to a size, which a hazard states, rounding errors cannot carry one of these past an integer.

use super::Fault;
use super::reader::{Read, Reader};
use super::symbol::Symbol;
use super::term::{Builtin, Relation, Term};
use crate::syntax::Operator;

const EXACT: i64 = 1 << 48;
const EXACT_LOGARITHMS: i64 = 1 << 44;

/// What is done to an integer to make a float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Real {
    /// Divided by a positive constant.
    Over(i64),
    /// Its square root, plus a small constant that is not negative.
    Root(i64),
    Logarithm,
}

impl Real {
    fn floor(self, n: &Term) -> Term {
        match self {
            Self::Over(divisor) => n.clone() / divisor,
            Self::Root(plus) => isqrt(n.clone()) + plus,
            Self::Logarithm => Term::call(Builtin::BitLength, vec![n.clone()]) - 1,
        }
    }

    fn ceiling(self, n: &Term) -> Term {
        let bounded = |builtin, term: Term, bound: i64| Term::call(builtin, vec![term, bound.into()]);
        match self {
            Self::Over(divisor) => (n.clone() + (divisor - 1)) / divisor,
            Self::Root(plus) => {
                isqrt(bounded(Builtin::Max, n.clone() - 1, 0)) + bounded(Builtin::Min, n.clone(), 1) + plus
            }
            Self::Logarithm => Term::call(Builtin::BitLength, vec![n.clone() - 1]),
        }
    }

    pub fn is_integer(self, n: &Term) -> Term {
        self.floor(n).equals(self.ceiling(n))
    }

    /// Whether `other` stands in this relation to the float.
    fn compared(self, n: &Term, other: Term, relation: Relation) -> Term {
        match relation {
            Relation::LessOrEqual | Relation::Greater => other.compare(relation, self.floor(n)),
            Relation::Less | Relation::GreaterOrEqual => other.compare(relation, self.ceiling(n)),
            Relation::Equal => other.clone().equals(self.floor(n)) & other.equals(self.ceiling(n)),
            Relation::NotEqual => !self.compared(n, other, Relation::Equal),
        }
    }
}

fn isqrt(n: Term) -> Term {
    Term::call(Builtin::Isqrt, vec![n])
}

/// A comparison between an integer and a float.
pub(super) fn compare(relation: Relation, a: &Symbol, b: &Symbol) -> Option<Term> {
    match (a, b) {
        (Symbol::Term(other), Symbol::Real(real, n)) => {
            Some(real.compared(n, other.clone().number(), relation))
        }
        (Symbol::Real(..), Symbol::Term(_)) => compare(relation.mirrored(), b, a),
        _ => None,
    }
}

impl Reader<'_> {
    fn real(&mut self, real: Real, n: &Term) -> Read<Option<Symbol>> {
        let n = n.clone().number();
        let (fault, least, most) = match real {
            Real::Over(_) => (Fault::Inexact, -EXACT, EXACT),
            Real::Root(_) => (Fault::Negative, 0, EXACT),
            Real::Logarithm => (Fault::Negative, 1, EXACT_LOGARITHMS),
        };
        self.hazard(fault, n.clone().below(least))?;
        self.hazard(Fault::Inexact, n.clone().at_least(most))?;
        Ok(Some(Symbol::Real(real, n)))
    }

    /// An operation that makes one of these floats.
    pub(super) fn float(&mut self, operator: Operator, a: &Symbol, b: &Symbol) -> Read<Option<Symbol>> {
        match (operator, a, b) {
            (Operator::Divide, Symbol::Term(n), Symbol::Term(Term::Int(divisor @ 1..EXACT))) => {
                self.real(Real::Over(*divisor), n)
            }
            (Operator::Power, Symbol::Term(n), Symbol::Half | Symbol::Real(Real::Over(2), Term::Int(1))) => {
                self.real(Real::Root(0), n)
            }
            (Operator::Add, Symbol::Real(Real::Root(0), n), Symbol::Term(Term::Int(plus @ 0..1024)))
            | (Operator::Add, Symbol::Term(Term::Int(plus @ 0..1024)), Symbol::Real(Real::Root(0), n)) => {
                Ok(Some(Symbol::Real(Real::Root(*plus), n.clone())))
            }
            _ => Ok(None),
        }
    }

    /// A function that makes or rounds one of these floats.
    pub(super) fn rounding(&mut self, name: &str, arguments: &[Symbol]) -> Read<Option<Symbol>> {
        let rounded = match (name, arguments) {
            ("math.sqrt", [Symbol::Term(n)]) => return self.real(Real::Root(0), n),
            ("math.log2", [Symbol::Term(n)]) => return self.real(Real::Logarithm, n),
            ("math.pow", [n, half]) => return self.float(Operator::Power, n, half),
            ("int", [Symbol::Real(real @ Real::Over(_), n)]) => {
                n.clone().below(0).choose(real.ceiling(n), real.floor(n))
            }
            ("int" | "math.floor", [Symbol::Real(real, n)]) => real.floor(n),
            ("math.ceil", [Symbol::Real(real, n)]) => real.ceiling(n),
            ("round", [Symbol::Real(Real::Root(0), n)]) => (isqrt(n.clone() * 4) + 1) / 2,
            _ => return Ok(None),
        };
        Ok(Some(rounded.into()))
    }
}
