//! Classes of integers on each of which a rule's summands are affine.
//!
//! The items of a collection in one class matter only by their count and their total, so a few integers
//! stand for a collection of any size.

use grundy_lang::forms::{Scope, Term, Var};
use num_integer::Integer;

/// The variable that a summand is a function of.
pub(super) const ITEM: Var = Var(0);

/// The finest classes that are tried, and how far a summand is looked at to choose them.
const MOST_SINGLES: i64 = 24;
const LONGEST_PERIOD: i64 = 12;
const HORIZON: i64 = 150;

/// What the items of a collection may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Domain {
    Positive,
    Integers,
    /// Tuples of this many integers, of which only the count is kept.
    Tuples(usize),
}

/// `first`, `first + step` and so on; `first` alone if `step` is 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Class {
    pub first: i64,
    pub step: i64,
}

impl Class {
    pub fn holds(self, x: &Term) -> Term {
        let end = match self.step.signum() {
            0 => x.clone().equals(self.first),
            1 => x.clone().at_least(self.first),
            _ => x.clone().at_most(self.first),
        };
        let period = self.step.abs().max(1);
        end & (x.clone() % period).equals(self.first.rem_euclid(period))
    }

    /// How many steps a member is from the first.
    pub fn steps(self, x: &Term) -> Term {
        match self.step.signum() {
            0 => 0.into(),
            1 => (x.clone() - self.first) / self.step,
            _ => (Term::Int(self.first) - x.clone()) / -self.step,
        }
    }

    /// An affine summand's value at the first member, and its rise with each step.
    pub fn line(self, summand: &Term) -> Option<(i64, i64)> {
        let first = value(summand, self.first)?;
        Some((first, value(summand, self.first + self.step)?.checked_sub(first)?))
    }
}

fn value(summand: &Term, x: i64) -> Option<i64> {
    Scope::new(&[ITEM], &[x.into()]).value(summand)
}

/// Single values from 0 up to `from`, and progressions with this period above and below them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Classes {
    from: i64,
    period: i64,
}

impl Default for Classes {
    fn default() -> Self {
        Self { from: 1, period: 1 }
    }
}

impl Classes {
    pub fn list(self, domain: Domain) -> Vec<Class> {
        let single = |first| Class { first, step: 0 };
        let rising = (0..self.period).map(|at| Class { first: self.from + at, step: self.period });
        let falling = (0..self.period).map(|at| Class { first: -1 - at, step: -self.period });
        match domain {
            Domain::Positive => (1..self.from).map(single).chain(rising).collect(),
            Domain::Integers => (0..self.from).map(single).chain(rising).chain(falling).collect(),
            Domain::Tuples(_) => vec![single(0)],
        }
    }

    /// The common refinement of two sets of classes, unless its period would be too long.
    pub fn meet(self, other: Self) -> Option<Self> {
        let period = self.period.lcm(&other.period);
        (period <= LONGEST_PERIOD).then_some(Self { from: self.from.max(other.from), period })
    }

    /// The fewest classes on which `summand` seems affine.
    pub fn guess(summand: &Term, domain: Domain) -> Option<Self> {
        let values: Vec<i128> =
            (-HORIZON..=HORIZON).map(|x| value(summand, x).map(i128::from)).collect::<Option<_>>()?;
        let at = |x: i64| values[(x + HORIZON) as usize];
        let bends = |x: i64, step: i64| at(x + 2 * step) + at(x) != 2 * at(x + step);
        let fit = |period: i64| {
            let from = (1..=HORIZON - 2 * period).rfind(|x| bends(*x, period)).map_or(1, |x| x + 1);
            let below = domain == Domain::Integers && (1..=HORIZON - 2 * period).any(|x| bends(-x, -period));
            (from <= MOST_SINGLES && !below).then_some(Self { from, period })
        };
        (1..=LONGEST_PERIOD).filter_map(fit).min_by_key(|classes| classes.from + classes.period)
    }

    /// Whether `summand` fails to be affine at [`ITEM`], in one of these classes.
    pub fn bend(self, summand: &Term, domain: Domain) -> Term {
        let x = Term::Var(ITEM);
        let bends = |step: i64| {
            let at = |steps: i64| summand.replace(&x, &(x.clone() + steps * step));
            !(at(2) + at(0)).equals(at(1) * 2)
        };
        let below = Term::Bool(domain == Domain::Integers) & x.clone().below(0) & bends(-self.period);
        (x.clone().at_least(self.from) & bends(self.period)) | below
    }
}
