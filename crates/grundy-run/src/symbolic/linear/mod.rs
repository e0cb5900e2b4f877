//! A small decision procedure for conditions on integers, so that choosing a path needs no solver.
//!
//! A condition becomes a union of [`region`]s. `min`, `max`, `abs` and `if` split into cases, and a quotient by
//! a constant is a variable with two constraints. Any other term is a variable about which nothing is known.
//! So the regions may hold too much, but never too little.

mod region;

use grundy_lang::forms::{Builtin, Relation, Term};
use grundy_lang::syntax::Operator;
use itertools::Itertools;

use self::region::{Linear, Region};

/// More cases than this are not followed.
const MOST_CASES: usize = 256;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    /// Stands for no bound. A few of them can be added without overflow.
    pub const ENDLESS: i128 = 1 << 124;
    pub const ALL: Self = Self { low: -Self::ENDLESS, high: Self::ENDLESS };

    pub fn is_endless(self) -> bool {
        self.high == Self::ENDLESS
    }

    pub fn contains(self, number: i128) -> bool {
        (self.low..=self.high).contains(&number)
    }

    /// The condition that `term` is within them, if they fit in one.
    pub fn on(self, term: &Term) -> Option<Term> {
        let side = |bound: i128, relation| match bound.abs() {
            Self::ENDLESS => Some(Term::Bool(true)),
            _ => Some(term.clone().compare(relation, i64::try_from(bound).ok()?)),
        };
        Some(side(self.low, Relation::GreaterOrEqual)? & side(self.high, Relation::LessOrEqual)?)
    }
}

/// Whether `condition` is known to hold for no values of its variables.
pub fn impossible(condition: &Term) -> bool {
    Atoms::default().narrow(vec![Vec::new()], condition).is_some_and(|regions| regions.is_empty())
}

/// Whether `a` and `b` are known to agree wherever `given` holds.
pub fn equivalent(given: &Term, a: &Term, b: &Term) -> bool {
    [(a, b), (b, a)].into_iter().all(|(a, b)| impossible(&(given.clone() & a.clone() & !b.clone())))
}

/// Boxes that cover all values that the `quantities` take where `condition` holds.
pub fn cover(condition: &Term, quantities: &[Term]) -> Option<Vec<Vec<Bounds>>> {
    let mut atoms = Atoms::default();
    let mut boxes = Vec::new();
    let quantities: Vec<Linear> = (quantities.iter())
        .map(|quantity| Some(atoms.cases(quantity)?.into_iter().exactly_one().ok()?.1))
        .collect::<Option<_>>()?;
    for region in atoms.narrow(vec![Vec::new()], condition)? {
        let bounds = |quantity| region::bounds(atoms.defined(&region), quantity, atoms.known.len());
        let sides: Vec<Bounds> = quantities.iter().map(bounds).collect::<Option<_>>()?;
        if sides.iter().all(|side| side.low <= side.high) {
            boxes.push(sides);
        }
    }
    Some(boxes)
}

#[derive(PartialEq)]
enum Atom {
    Opaque(Term),
    Quotient(Linear, i128),
}

/// What the variables of the regions stand for.
#[derive(Default)]
struct Atoms {
    known: Vec<Atom>,
    /// The constraints that make each quotient what it is.
    definitions: Region,
}

/// An integer term: its value in each of some regions that cover all points.
type Cases = Vec<(Region, Linear)>;

impl Atoms {
    fn defined(&self, region: &[Linear]) -> Region {
        [region, &self.definitions].concat()
    }

    fn variable(&mut self, atom: Atom) -> Linear {
        Linear::variable(self.known.iter().position(|known| *known == atom).unwrap_or_else(|| {
            self.known.push(atom);
            self.known.len() - 1
        }))
    }

    fn quotient(&mut self, dividend: &Linear, divisor: i128) -> Option<Linear> {
        if let Some(quotient) = dividend.divided(divisor) {
            return Some(quotient);
        }
        let quotient = self.variable(Atom::Quotient(dividend.clone(), divisor));
        let remainder = dividend.combine(1, &quotient, -divisor)?;
        self.definitions.extend([Linear::constant(divisor).exceeds(&remainder, 1)?, remainder]);
        Some(quotient)
    }

    /// The parts of `regions` in which `condition` may hold.
    fn narrow(&mut self, regions: Vec<Region>, condition: &Term) -> Option<Vec<Region>> {
        if regions.is_empty() {
            return Some(regions);
        }
        let narrowed = match condition {
            Term::Bool(true) => regions,
            Term::Bool(false) => Vec::new(),
            Term::And(terms) => terms.iter().try_fold(regions, |regions, term| self.narrow(regions, term))?,
            Term::Or(terms) => terms
                .iter()
                .map(|term| self.narrow(regions.clone(), term))
                .collect::<Option<Vec<_>>>()?
                .concat(),
            Term::If(test, then, orelse) => {
                let test = Term::clone(test);
                let then = Term::clone(then);
                let orelse = Term::clone(orelse);
                self.narrow(regions, &((test.clone() & then) | (!test & orelse)))?
            }
            _ => {
                let ways = self.ways(condition)?;
                let both =
                    regions.iter().cartesian_product(&ways).map(|(region, way)| [&region[..], way].concat());
                both.filter(|region| region::is_empty(self.defined(region)) != Some(true)).collect()
            }
        };
        (narrowed.len() <= MOST_CASES).then_some(narrowed)
    }

    /// The regions in which a comparison, or an opaque condition, holds.
    fn ways(&mut self, condition: &Term) -> Option<Vec<Region>> {
        let zero = Linear::default();
        let (relation, a, b) = match condition {
            Term::Compare(relation, a, b) => (relation, a, b),
            Term::Not(flag) => {
                return Some(vec![vec![zero.exceeds(&self.variable(Atom::Opaque(Term::clone(flag))), 0)?]]);
            }
            flag => return Some(vec![vec![self.variable(Atom::Opaque(flag.clone())).exceeds(&zero, 1)?]]),
        };
        let mut ways = Vec::new();
        for (region, a, b) in self.pairs(a, b)? {
            let options = match relation {
                Relation::Equal => vec![vec![a.exceeds(&b, 0)?, b.exceeds(&a, 0)?]],
                Relation::NotEqual => vec![vec![a.exceeds(&b, 1)?], vec![b.exceeds(&a, 1)?]],
                Relation::Less => vec![vec![b.exceeds(&a, 1)?]],
                Relation::LessOrEqual => vec![vec![b.exceeds(&a, 0)?]],
                Relation::Greater => vec![vec![a.exceeds(&b, 1)?]],
                Relation::GreaterOrEqual => vec![vec![a.exceeds(&b, 0)?]],
            };
            ways.extend(options.into_iter().map(|option| [region.clone(), option].concat()));
        }
        Some(ways)
    }

    fn pairs(&mut self, a: &Term, b: &Term) -> Option<Vec<(Region, Linear, Linear)>> {
        let a = self.cases(a)?;
        let b = self.cases(b)?;
        let pairs = a
            .iter()
            .cartesian_product(&b)
            .map(|((p, a), (q, b))| ([&p[..], q].concat(), a.clone(), b.clone()));
        (a.len() * b.len() <= MOST_CASES).then(|| pairs.collect())
    }

    fn cases(&mut self, term: &Term) -> Option<Cases> {
        match term {
            Term::Int(n) => Some(vec![(Vec::new(), Linear::constant((*n).into()))]),
            Term::Binary(operator, a, b) => (self.pairs(a, b)?.into_iter())
                .map(|(region, a, b)| {
                    let value = self.operate(*operator, &a, &b);
                    Some((region, value.unwrap_or_else(|| self.variable(Atom::Opaque(term.clone())))))
                })
                .collect(),
            Term::Call(builtin @ (Builtin::Min | Builtin::Max), terms) => {
                let mut cases = Vec::new();
                for (region, a, b) in self.pairs(terms.first()?, terms.last()?)? {
                    for (low, high, margin) in [(&a, &b, 0), (&b, &a, 1)] {
                        let value = if *builtin == Builtin::Min { low } else { high };
                        cases.push((
                            [region.clone(), vec![high.exceeds(low, margin)?]].concat(),
                            value.clone(),
                        ));
                    }
                }
                Some(cases)
            }
            Term::Call(Builtin::Abs, terms) => {
                self.cases(&Term::call(Builtin::Max, vec![terms.first()?.clone(), -terms.first()?.clone()]))
            }
            Term::If(test, then, orelse) => {
                let mut cases = Vec::new();
                for (test, value) in [(Term::clone(test), then), (!Term::clone(test), orelse)] {
                    for (region, value) in self.cases(value)? {
                        cases.extend(
                            self.narrow(vec![region], &test)?
                                .into_iter()
                                .map(|region| (region, value.clone())),
                        );
                    }
                }
                Some(cases)
            }
            _ => Some(vec![(Vec::new(), self.variable(Atom::Opaque(term.clone())))]),
        }
    }

    /// `a operator b`, if that is linear.
    fn operate(&mut self, operator: Operator, a: &Linear, b: &Linear) -> Option<Linear> {
        use Operator::*;
        match (operator, b.as_constant()) {
            (Add, _) => a.combine(1, b, 1),
            (Subtract, _) => a.combine(1, b, -1),
            (Multiply, Some(times)) => a.combine(times, b, 0),
            (Multiply, None) => b.combine(a.as_constant()?, a, 0),
            (FloorDivide, Some(divisor @ 1..)) => self.quotient(a, divisor),
            (Modulo, Some(divisor @ 1..)) => a.combine(1, &self.quotient(a, divisor)?, -divisor),
            (ShiftLeft, Some(bits @ 0..64)) => a.combine(1 << bits, b, 0),
            (ShiftRight, Some(bits @ 0..64)) => self.quotient(a, 1 << bits),
            _ => None,
        }
    }
}
