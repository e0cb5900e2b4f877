//! Loops that stop early, and the ranges that they plainly are.

use super::carried::stride;
use super::term::{Binder, Builtin, Each, Relation, Term, Var};
use crate::syntax::Operator;

impl Binder {
    /// The turns before the first on which `going` fails, if they have an order.
    pub(super) fn as_long_as(&self, going: &Term) -> Option<Each<()>> {
        let (var, first, next, test) = match self.clone() {
            Self::Range { var, start, stop, step: Term::Int(step) } if step != 0 => {
                let at = Term::Var(var);
                let inside = if step > 0 { at.clone().below(stop) } else { at.clone().above(stop) };
                (var, start, at + step, inside)
            }
            Self::While { var, first, next, test } => (var, first, next, test),
            _ => return None,
        };
        let test = test & going.clone();
        let range = stride(var, &next).and_then(|step| Course { var, first: &first, step }.range(&test));
        range.or(Some(Each { binders: vec![Self::While { var, first, next, test }], ..Each::one(()) }))
    }
}

/// The values `first`, `first + step` and so on.
struct Course<'a> {
    var: Var,
    first: &'a Term,
    step: i64,
}

impl Course<'_> {
    /// The values before the first that fails `test`, if no condition of it can hold again once it has failed.
    fn range(&self, test: &Term) -> Option<Each<()>> {
        let mut tests: Vec<Term> = test.conjuncts().iter().flat_map(|test| self.spread(test)).collect();
        let stops = tests.iter().enumerate().filter_map(|(at, test)| Some((at, self.stop(test)?)));
        let (at, (_, stop)) = stops.min_by_key(|(_, (slope, _))| *slope)?;
        tests.remove(at);
        let guard = tests.into_iter().map(|test| match self.trend(&test, &stop)? {
            // What can only come to hold must hold from the start.
            1 => Some(test.replace(&Term::Var(self.var), self.first)),
            _ => Some(test),
        });
        let guard = Term::all(guard.collect::<Option<Vec<_>>>()?);
        let range = Binder::Range { var: self.var, start: self.first.clone(), stop, step: self.step.into() };
        Some(Each { binders: vec![range], guard, item: () })
    }

    /// A bound on the least or greatest of two, as a bound on each.
    fn spread(&self, test: &Term) -> Vec<Term> {
        let both = |terms: &[Term], test: &dyn Fn(Term) -> Term| {
            terms.iter().flat_map(|term| self.spread(&test(term.clone()))).collect()
        };
        match sides(test) {
            Some((low, Term::Call(Builtin::Min, terms), relation))
                if terms.iter().any(|t| t.mentions(self.var)) =>
            {
                both(terms, &|high| low.clone().compare(relation, high))
            }
            Some((Term::Call(Builtin::Max, terms), high, relation))
                if terms.iter().any(|t| t.mentions(self.var)) =>
            {
                both(terms, &|low| low.compare(relation, high.clone()))
            }
            _ => vec![test.clone()],
        }
    }

    /// For a linear test that must come to fail: how steep it is, and the `stop` of the range that passes it.
    fn stop(&self, test: &Term) -> Option<(i64, Term)> {
        let (low, high, relation) = sides(test)?;
        let slope = high.slope(self.var)?.checked_sub(low.slope(self.var)?)?;
        let at_zero = |term: &Term| term.replace(&Term::Var(self.var), &0.into());
        let (steep, strict) = (slope.checked_abs()?, i64::from(relation == Relation::Less));
        let room = (at_zero(high) - at_zero(low) - strict) / steep;
        match (self.step.signum(), slope.signum()) {
            (1, -1) => Some((steep, room + 1)),
            (-1, 1) if steep == 1 => Some((steep, at_zero(low) - at_zero(high) + (strict - 1))),
            (-1, 1) => Some((steep, -room - 1)),
            _ => None,
        }
    }

    /// Up to `stop`, 1 if a test can only come to hold, -1 if it can only come to fail, and 0 if it stays.
    fn trend(&self, test: &Term, stop: &Term) -> Option<i64> {
        match test {
            _ if !test.mentions(self.var) => Some(0),
            Term::And(terms) | Term::Or(terms) => {
                terms.iter().try_fold(0, |trend, term| together(trend, self.trend(term, stop)?))
            }
            _ => {
                let (low, high, _) = sides(test)?;
                Some(self.rise(&(high.clone() - low.clone()), stop)? * self.step.signum())
            }
        }
    }

    /// Up to `stop`, 1 if a number never falls as the variable grows, -1 if it never rises, and 0 if both.
    fn rise(&self, term: &Term, stop: &Term) -> Option<i64> {
        match term {
            _ if let Some(slope) = term.slope(self.var) => Some(slope.signum()),
            Term::Binary(Operator::Add, a, b) => together(self.rise(a, stop)?, self.rise(b, stop)?),
            Term::Binary(Operator::Subtract, a, b) => together(self.rise(a, stop)?, -self.rise(b, stop)?),
            Term::Binary(Operator::Multiply, a, b) => match (&**a, &**b) {
                (Term::Int(factor), term) | (term, Term::Int(factor)) => {
                    Some(self.rise(term, stop)? * factor.signum())
                }
                _ => None,
            },
            Term::Binary(Operator::FloorDivide, a, b) if b.as_int() > Some(0) => self.rise(a, stop),
            Term::Lookup(table, index) if table.ascends() && **index == Term::Var(self.var) => {
                let inside = self.first.as_int()? >= 0 && stop.as_int()? <= table.len() as i64;
                (inside && self.step > 0).then_some(1)
            }
            _ => None,
        }
    }
}

fn together(a: i64, b: i64) -> Option<i64> {
    (a * b >= 0).then_some((a + b).signum())
}

/// The lower and higher side of an inequality, with `<` or `<=`.
pub(super) fn sides(test: &Term) -> Option<(&Term, &Term, Relation)> {
    match test {
        Term::Compare(relation @ (Relation::Less | Relation::LessOrEqual), low, high) => {
            Some((low, high, *relation))
        }
        Term::Compare(relation @ (Relation::Greater | Relation::GreaterOrEqual), high, low) => {
            Some((low, high, relation.mirrored()))
        }
        _ => None,
    }
}
