//! Linear equations that hold on all the losses of a sample, or on all its wins.

use itertools::Itertools;
use num_integer::Integer;

use super::InputParts;
use crate::learn::code::{Code, shifted};
use crate::learn::sample::Sample;
use crate::learn::term::Term;

const LARGEST_FACTOR: i64 = 10;
const MOST_NUMBERS: usize = 6;
/// Fewer rows than this lie on a line by chance.
const FEWEST_ROWS: usize = 12;

/// For each two or three numbers, the simplest such equation, as a truth value.
pub fn fitted(input_parts: &InputParts, sample: &Sample) -> Vec<Term> {
    let numbers = input_parts.numbers.iter().map(|number| &number.term).take(MOST_NUMBERS).collect_vec();
    let groups = (2..=3).flat_map(|size| numbers.iter().copied().combinations(size));
    let fit = |(terms, won): (Vec<&Term>, bool)| {
        let class = sample.inputs.iter().zip(&sample.answers).filter(|(_, answer)| (**answer != 0) == won);
        let rows =
            class.map(|(inputs, _)| terms.iter().map(|term| term.of(inputs)).collect_vec()).collect_vec();
        let holds = |factors: &Vec<i64>| rows.iter().map(|row| dot(factors, row)).all_equal();
        let choices = terms.iter().map(|_| (-LARGEST_FACTOR..=LARGEST_FACTOR).filter(|&factor| factor != 0));
        let lowest = |factors: &Vec<i64>| factors[0] > 0 && factors.iter().fold(0, |g, f| f.gcd(&g)) == 1;
        let factors = choices.multi_cartesian_product().filter(lowest).find(holds)?;
        let total = dot(&factors, rows.get(FEWEST_ROWS)?);
        Some(equation(&terms, factors, total))
    };
    groups.cartesian_product([false, true]).filter_map(fit).collect()
}

fn dot(factors: &[i64], values: &[i64]) -> i64 {
    factors.iter().zip(values).map(|(factor, value)| factor * value).sum()
}

fn equation(terms: &[&Term], factors: Vec<i64>, total: i64) -> Term {
    let side = |sign: i64| {
        let product = |(place, factor): (usize, &i64)| match factor.abs() {
            1 => format!("${place}"),
            factor => format!("{factor} * ${place}"),
        };
        factors.iter().enumerate().filter(|(_, factor)| factor.signum() == sign).map(product).join(" + ")
    };
    let left = side(1);
    let right = side(-1);
    let right = if right.is_empty() { total.to_string() } else { shifted(&right, total) };
    let parts = terms.iter().map(|term| &term.code).collect_vec();
    let code = Code::new(&format!("{left} == {right}"), &parts, 2 * terms.len() as u32);
    let terms = terms.iter().map(|&term| term.clone()).collect_vec();
    let holds =
        move |inputs: &[_]| dot(&factors, &terms.iter().map(|term| term.of(inputs)).collect_vec()) == total;
    Term::new(code, move |inputs| holds(inputs).into()).negation(&format!("{left} != {right}"))
}
