//! Systems of linear inequalities over the integers, by Fourier–Motzkin elimination.
//!
//! Elimination can miss that a region has no integer point, but never loses one. Each answer is `None`
//! if a number or the system grows too large.

use itertools::Itertools;
use num_integer::Integer;

use super::Bounds;

/// A constant plus multiples of variables. As a constraint, it says that this is at least 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Linear {
    /// By variable, with no zero at the end.
    factors: Vec<i128>,
    constant: i128,
}

impl Linear {
    pub fn constant(constant: i128) -> Self {
        Self { factors: Vec::new(), constant }
    }

    pub fn variable(index: usize) -> Self {
        Self { factors: (0..=index).map(|other| (other == index).into()).collect(), constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.factors.is_empty().then_some(self.constant)
    }

    fn factor(&self, variable: usize) -> i128 {
        self.factors.get(variable).copied().unwrap_or(0)
    }

    /// `self * times + other * other_times`.
    pub fn combine(&self, times: i128, other: &Self, other_times: i128) -> Option<Self> {
        let mix = |a: i128, b: i128| {
            let sum = a.checked_mul(times)?.checked_add(b.checked_mul(other_times)?)?;
            (sum.unsigned_abs() < Bounds::ENDLESS.unsigned_abs()).then_some(sum)
        };
        let count = self.factors.len().max(other.factors.len());
        let mut factors: Vec<i128> =
            (0..count).map(|at| mix(self.factor(at), other.factor(at))).collect::<Option<_>>()?;
        while factors.last() == Some(&0) {
            factors.pop();
        }
        Some(Self { factors, constant: mix(self.constant, other.constant)? })
    }

    /// The constraint that `self` is at least `other` plus `margin`.
    pub fn exceeds(&self, other: &Self, margin: i128) -> Option<Self> {
        self.combine(1, other, -1)?.combine(1, &Self::constant(margin), -1)
    }

    /// The floor of `self / divisor`, if that is linear.
    pub fn divided(&self, divisor: i128) -> Option<Self> {
        let factors = self.factors.iter().map(|factor| (factor % divisor == 0).then(|| factor / divisor));
        Some(Self { factors: factors.collect::<Option<_>>()?, constant: self.constant.div_euclid(divisor) })
    }

    /// The same constraint on integers, in lowest terms.
    fn tightened(self) -> Self {
        let divisor = self.factors.iter().fold(0, |divisor, factor| factor.gcd(&divisor));
        if divisor > 1 { self.divided(divisor).unwrap_or(self) } else { self }
    }
}

/// The points that meet all of some constraints.
pub(super) type Region = Vec<Linear>;

const MOST_CONSTRAINTS: usize = 256;

pub(super) fn is_empty(region: Region) -> Option<bool> {
    Some(project(region, None)?.iter().any(|constraint| constraint.constant < 0))
}

/// Bounds on `quantity` in a region that is not empty. `spare` is a variable that neither has.
pub(super) fn bounds(mut region: Region, quantity: &Linear, spare: usize) -> Option<Bounds> {
    let named = Linear::variable(spare);
    region.extend([named.exceeds(quantity, 0)?, quantity.exceeds(&named, 0)?]);
    let mut bounds = Bounds::ALL;
    for constraint in project(region, Some(spare))? {
        match constraint.factor(spare) {
            1 => bounds.low = bounds.low.max(-constraint.constant),
            -1 => bounds.high = bounds.high.min(constraint.constant),
            _ => {}
        }
    }
    Some(bounds)
}

/// Eliminates every variable but `kept`.
fn project(mut region: Region, kept: Option<usize>) -> Option<Region> {
    loop {
        region = region.into_iter().map(Linear::tightened).sorted_unstable().collect();
        // Of constraints that differ only in their constants, the first implies the rest.
        region.dedup_by(|later, first| later.factors == first.factors);
        let count = region.iter().map(|constraint| constraint.factors.len()).max().unwrap_or(0);
        let signs =
            |variable: usize, sign: i128| region.iter().filter(move |c| c.factor(variable).signum() == sign);
        // With factors of 1, elimination is exact on integers.
        let cost = |&variable: &usize| {
            let is_unit = |sign| signs(variable, sign).all(|constraint| constraint.factor(variable) == sign);
            (!is_unit(1) && !is_unit(-1), signs(variable, 1).count() * signs(variable, -1).count())
        };
        let left = (0..count)
            .filter(|&variable| Some(variable) != kept && signs(variable, 0).count() < region.len());
        let Some(variable) = left.min_by_key(cost) else { return Some(region) };
        let mut next: Region = signs(variable, 0).cloned().collect();
        for (lower, upper) in signs(variable, 1).cartesian_product(signs(variable, -1)) {
            next.push(lower.combine(-upper.factor(variable), upper, lower.factor(variable))?);
        }
        region = (next.len() <= MOST_CONSTRAINTS).then_some(next)?;
    }
}
