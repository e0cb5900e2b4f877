//! Term constructors, which fold constants and drop what cannot matter.

use std::ops;

use itertools::Itertools;

use super::eval::{apply, operate};
use super::stops::sides;
use super::term::{Binder, Builtin, Each, Fold, Relation, Table, Term};
use crate::syntax::Operator;

impl From<i64> for Term {
    fn from(n: i64) -> Self {
        Self::Int(n)
    }
}

impl Term {
    pub fn binary(operator: Operator, a: Term, b: Term) -> Term {
        use Operator::*;
        if let Self::Int(a) = &a
            && let Self::Int(b) = &b
            && let Some(value) = operate(operator, *a, *b)
        {
            return Self::Int(value);
        }
        match (operator, a, b) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, a, Self::Int(0))
            | (Add | Or | Xor, Self::Int(0), a)
            | (Multiply | FloorDivide | Power, a, Self::Int(1))
            | (Multiply, Self::Int(1), a) => a,
            (Multiply | And, _, Self::Int(0)) | (Multiply | And, Self::Int(0), _) => Self::Int(0),
            (Modulo, _, Self::Int(1)) => Self::Int(0),
            (Subtract | Xor, a, b) if a == b => Self::Int(0),
            (Add, Self::Binary(Subtract, a, b), c) | (Subtract, Self::Binary(Add, a, b), c) if *b == c => *a,
            (Add | Subtract, a, Self::Int(n)) if n.unsigned_abs() < 1 << 61 => {
                a.shifted(if operator == Add { n } else { -n })
            }
            (_, a, b) => Self::Binary(operator, Box::new(a), Box::new(b)),
        }
    }

    /// `self + by`, with any constant already at its end merged in.
    fn shifted(self, by: i64) -> Term {
        let small = |term: &Term| term.as_int().filter(|n| n.unsigned_abs() < 1 << 61);
        let (base, by) = match self {
            Self::Binary(Operator::Add, base, end) if let Some(n) = small(&end) => (base, by + n),
            Self::Binary(Operator::Subtract, base, end) if let Some(n) = small(&end) => (base, by - n),
            other => (Box::new(other), by),
        };
        match by {
            0 => *base,
            1.. => Self::Binary(Operator::Add, base, Box::new(by.into())),
            _ => Self::Binary(Operator::Subtract, base, Box::new((-by).into())),
        }
    }

    pub fn call(builtin: Builtin, mut arguments: Vec<Term>) -> Term {
        let constants: Option<Vec<i64>> = arguments.iter().map(Term::as_int).collect();
        match constants.and_then(|constants| apply(builtin, &constants)) {
            Some(value) if builtin == Builtin::IsPrime => Self::Bool(value != 0),
            Some(value) => Self::Int(value),
            None if matches!(builtin, Builtin::Min | Builtin::Max) && arguments[0] == arguments[1] => {
                arguments.swap_remove(0)
            }
            None => Self::Call(builtin, arguments),
        }
    }

    pub fn lookup(table: Vec<Term>, index: Term) -> Term {
        Table::from(table).at(index)
    }

    #[must_use]
    pub fn compare(self, relation: Relation, other: impl Into<Term>) -> Term {
        match (self, other.into()) {
            (Self::Int(a), Self::Int(b)) => Self::Bool(relation.holds(a, b)),
            (a, b) if a == b => Self::Bool(relation.holds(0, 0)),
            (Self::If(test, a, b), Self::Int(n)) if a.as_int().is_some() && b.as_int().is_some() => {
                test.choose(a.compare(relation, n), b.compare(relation, n))
            }
            (a, b) => Self::Compare(relation, Box::new(a), Box::new(b)),
        }
    }

    /// Equality of two integers or of two truth values.
    #[must_use]
    pub fn equals(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        if self.is_bool() { self.choose(other.clone(), !other) } else { self.compare(Relation::Equal, other) }
    }

    #[must_use]
    pub fn below(self, other: impl Into<Term>) -> Term {
        self.compare(Relation::Less, other)
    }

    #[must_use]
    pub fn at_most(self, other: impl Into<Term>) -> Term {
        self.compare(Relation::LessOrEqual, other)
    }

    #[must_use]
    pub fn above(self, other: impl Into<Term>) -> Term {
        self.compare(Relation::Greater, other)
    }

    #[must_use]
    pub fn at_least(self, other: impl Into<Term>) -> Term {
        self.compare(Relation::GreaterOrEqual, other)
    }

    #[must_use]
    pub fn implies(self, other: Term) -> Term {
        !self | other
    }

    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        Self::connect(true, terms)
    }

    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        Self::connect(false, terms)
    }

    /// `And` if `unit` is true, else `Or`.
    fn connect(unit: bool, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut kept = Vec::new();
        for term in terms {
            match term {
                Self::Bool(value) if value == unit => {}
                Self::Bool(_) => return term,
                Self::And(inner) if unit => kept.extend(inner),
                Self::Or(inner) if !unit => kept.extend(inner),
                _ => kept.push(term),
            }
        }
        // A loop over ascending constants would otherwise pile up a bound for each.
        if unit {
            kept.dedup_by(|later, earlier| {
                let is_tighter = later.tightens(earlier);
                if is_tighter {
                    std::mem::swap(later, earlier);
                }
                is_tighter
            });
        }
        // Looking for repeats takes quadratic time.
        if kept.len() <= 16 {
            let mut seen: Vec<Term> = Vec::new();
            for term in kept {
                if seen.iter().any(|other| other.contradicts(&term)) {
                    return Self::Bool(!unit);
                } else if !seen.contains(&term) {
                    seen.push(term);
                }
            }
            kept = seen;
        }
        match kept.len() {
            0 => Self::Bool(unit),
            1 => kept.swap_remove(0),
            _ if unit => Self::And(kept),
            _ => Self::Or(kept),
        }
    }

    /// Whether both set a constant lower bound on the same term in the same way, and this one's is higher.
    fn tightens(&self, other: &Term) -> bool {
        matches!((sides(self), sides(other)),
            (Some((Self::Int(high), a, r)), Some((Self::Int(low), b, s))) if high > low && r == s && a == b)
    }

    /// Whether each is plainly the negation of the other.
    fn contradicts(&self, other: &Term) -> bool {
        match (self, other) {
            (Self::Compare(r, a, b), Self::Compare(s, c, d)) => r.negated() == *s && a == c && b == d,
            (Self::Not(a), b) | (b, Self::Not(a)) => **a == *b,
            _ => false,
        }
    }

    /// `then if self else orelse`.
    #[must_use]
    pub fn choose(self, then: impl Into<Term>, orelse: impl Into<Term>) -> Term {
        match (self, then.into(), orelse.into()) {
            (Self::Bool(true), term, _) | (Self::Bool(false), _, term) => term,
            (_, then, orelse) if then == orelse => then,
            (test, Self::Bool(true), orelse) => test | orelse,
            (test, Self::Bool(false), orelse) => !test & orelse,
            (test, then, Self::Bool(true)) => !test | then,
            (test, then, Self::Bool(false)) => test & then,
            (test, then, orelse) if test == then => test | orelse,
            (test, then, orelse) if test == orelse => test & then,
            (test, then, orelse) => Self::If(Box::new(test), Box::new(then), Box::new(orelse)),
        }
    }

    /// A truth value as 1 or 0; an integer as it is.
    #[must_use]
    pub fn number(self) -> Term {
        if self.is_bool() { self.choose(1, 0) } else { self }
    }

    /// Python's truth of an integer; a truth value as it is.
    #[must_use]
    pub fn truth(self) -> Term {
        if self.is_bool() { self } else { self.compare(Relation::NotEqual, 0) }
    }

    pub fn fold(fold: Fold, each: Each<Term>) -> Term {
        let Each { binders, guard, item } = each;
        let (guard, item) = match (fold, item) {
            (Fold::Any, item) => (Self::Bool(true), guard & item),
            (Fold::Sum | Fold::Xor, Self::If(test, then, orelse)) if *orelse == Self::Int(0) => {
                (guard & *test, *then)
            }
            (_, item) => (guard, item),
        };
        match (fold, &binders[..], &guard, &item) {
            (Fold::Any, [], _, _) | (Fold::Any, _, _, Self::Bool(false)) => item,
            (_, [], _, _) => guard.choose(item, 0),
            (_, _, Self::Bool(false), _) | (_, _, _, Self::Int(0)) => Self::Int(0),
            (Fold::Sum, [Binder::Pick { from, .. }], Self::Bool(true), Self::Int(n)) => {
                Self::Int(*n) * Self::Len(*from)
            }
            (Fold::Any, [Binder::Pick { from, .. }], _, Self::Bool(true)) => Self::Len(*from).above(0),
            (_, [Binder::Range { var, start, stop, step: Self::Int(1) }], Self::Bool(true), _)
                if !item.mentions(*var) && fold != Fold::Min && fold != Fold::Max =>
            {
                let count = Self::call(Builtin::Max, vec![0.into(), stop.clone() - start.clone()]);
                match fold {
                    Fold::Sum => count * item,
                    Fold::Xor => (count % 2).equals(1).choose(item, 0),
                    _ => start.clone().below(stop.clone()) & item,
                }
            }
            _ => Self::Fold(fold, Box::new(Each { binders, guard, item })),
        }
    }

    /// One fold over the items of all these pieces.
    pub fn fold_all(fold: Fold, pieces: impl IntoIterator<Item = Each<Term>>) -> Term {
        let pieces = pieces.into_iter();
        let (operator, builtin) = match fold {
            Fold::Any => return Self::any(pieces.map(|each| Self::fold(fold, each))),
            Fold::Sum => (Some(Operator::Add), Builtin::Max),
            Fold::Xor => (Some(Operator::Xor), Builtin::Max),
            Fold::Min => (None, Builtin::Min),
            Fold::Max => (None, Builtin::Max),
        };
        let total = match operator {
            Some(operator) => {
                pieces.map(|each| Self::fold(fold, each)).tree_reduce(|a, b| Self::binary(operator, a, b))
            }
            None => pieces
                .map(|each| (Self::fold(Fold::Any, each.with(Self::Bool(true))), Self::fold(fold, each)))
                .tree_reduce(|(p, a), (q, b)| {
                    let both = Self::call(builtin, vec![a.clone(), b.clone()]);
                    (p.clone() | q.clone(), p.choose(q.choose(both, a), b))
                })
                .map(|(_, extreme)| extreme),
        };
        total.unwrap_or(Self::Int(0))
    }

    /// Whether `self` is in `range(start, stop, step)`.
    #[must_use]
    pub fn in_range(self, start: &Term, stop: &Term, step: &Term) -> Term {
        let up = start.clone().at_most(self.clone()) & self.clone().below(stop.clone());
        let down = self.clone().at_most(start.clone()) & stop.clone().below(self.clone());
        let on_step = |gap: Term, size: Term| (gap % size).equals(0);
        (step.clone().above(0) & up & on_step(self.clone() - start.clone(), step.clone()))
            | (step.clone().below(0) & down & on_step(start.clone() - self, -step.clone()))
    }
}

impl ops::Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        match self {
            Self::Bool(value) => Self::Bool(!value),
            Self::Not(term) => *term,
            Self::Compare(relation, a, b) => Self::Compare(relation.negated(), a, b),
            Self::And(terms) => Self::any(terms.into_iter().map(|term| !term)),
            Self::Or(terms) => Self::all(terms.into_iter().map(|term| !term)),
            Self::If(test, then, orelse) => test.choose(!*then, !*orelse),
            _ => Self::Not(Box::new(self)),
        }
    }
}

impl ops::Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        match self {
            Self::Binary(Operator::Subtract, a, b) => *b - *a,
            _ => Self::Int(0) - self,
        }
    }
}

/// Logical `and`.
impl ops::BitAnd for Term {
    type Output = Term;

    fn bitand(self, other: Term) -> Term {
        Self::all([self, other])
    }
}

/// Logical `or`.
impl ops::BitOr for Term {
    type Output = Term;

    fn bitor(self, other: Term) -> Term {
        Self::any([self, other])
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        impl<T: Into<Term>> ops::$name<T> for Term {
            type Output = Term;

            fn $method(self, other: T) -> Term {
                Self::binary(Operator::$operator, self, other.into())
            }
        }
    )*};
}

arithmetic!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div FloorDivide, Rem rem Modulo, BitXor bitxor Xor);
