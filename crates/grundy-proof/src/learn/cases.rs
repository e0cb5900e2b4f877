//! Finds a formula by cases for a number, such as one heap's nimber.

use std::cmp::Reverse;

use grundy_core::{Budget, Limit};
use itertools::Itertools;

use super::atoms::{Atoms, Column};
use super::rows::Rows;
use super::sample::Sample;
use super::term::{Term, constant_cost};
use super::tree::Tree;

const MOST_CASES: u32 = 6;

/// An answer, and the rows on which it is right.
struct Formula {
    term: Term,
    cost: u32,
    right: Rows,
}

/// A list of cases that costs less than `bound` and is right on the sample.
pub fn fit(sample: &Sample, columns: &[Column], bound: u32, budget: &Budget) -> Result<Option<Tree>, Limit> {
    let atoms = Atoms::new(columns, &[sample.wins(), sample.all() - sample.wins()], 40, budget)?;
    let cases = Cases { atoms, formulas: formulas(sample, columns), budget };
    Ok(cases.best(sample.all(), bound, MOST_CASES)?.map(|(_, tree)| tree))
}

/// The small variations on each column, cheapest first.
fn formulas(sample: &Sample, columns: &[Column]) -> Vec<Formula> {
    let formula = |term: Term, extra: u32, values: &mut dyn Iterator<Item = i64>| {
        let right = Rows::of(sample.answers.iter().zip(values).map(|(&answer, value)| answer == value));
        Formula { cost: term.code.cost() + extra, term, right }
    };
    let constant =
        |value| formula(Term::constant(value), constant_cost(value), &mut std::iter::repeat(value));
    let mut formulas = (0..8).map(constant).collect_vec();
    for Column { term, values, .. } in columns.iter().filter(|column| !column.term.is_flag()) {
        let mut add =
            |term, f: &dyn Fn(i64) -> i64| formulas.push(formula(term, 0, &mut values.iter().map(|&n| f(n))));
        for (times, plus) in (1..=2).cartesian_product([0, -1, 1, -2, 2]) {
            add(term.times(times).plus(plus), &|n| n.saturating_mul(times).saturating_add(plus));
        }
        for plus in [0, -1, 1] {
            let half = term.plus(plus).map("$0 // 2", 2, |n| n.div_euclid(2));
            add(half, &|n| n.saturating_add(plus).div_euclid(2));
            for modulus in 2..=8 {
                add(term.plus(plus).modulo(modulus), &|n| n.saturating_add(plus).rem_euclid(modulus));
            }
        }
    }
    formulas.sort_by_key(|formula| formula.cost);
    formulas
        .into_iter()
        .filter(|formula| !formula.right.is_empty())
        .unique_by(|formula| formula.right)
        .collect()
}

struct Cases<'a> {
    atoms: Atoms<'a>,
    formulas: Vec<Formula>,
    budget: &'a Budget,
}

impl Cases<'_> {
    fn best(&self, rows: Rows, mut bound: u32, cases: u32) -> Result<Option<(u32, Tree)>, Limit> {
        self.budget.spend((self.formulas.len() + self.atoms.atoms.len()) as u64)?;
        let leaf = |formula: &Formula| Tree::Number(formula.term.clone());
        if let Some(formula) = self.formulas.iter().find(|formula| (rows - formula.right).is_empty()) {
            return Ok((formula.cost < bound).then(|| (formula.cost, leaf(formula))));
        }
        let width = [0, 0, 1, 1, 2, 2, 3][cases as usize];
        let common = self.formulas.iter().k_smallest_by_key(8, |f| (Reverse((rows & f.right).len()), f.cost));
        let settled = common.filter_map(|formula| Some((self.settled_by(formula, rows, bound)?, formula)));
        let mut best = None;
        for ((atom, passing, side), formula) in
            settled.sorted_by_key(|(case, _)| Reverse(case.2.len())).take(width)
        {
            let cost = self.atoms.atoms[atom].cost + formula.cost;
            if let Some((more, rest)) = self.best(rows - side, bound.saturating_sub(cost), cases - 1)? {
                let (yes, no) = if passing { (leaf(formula), rest) } else { (rest, leaf(formula)) };
                bound = cost + more;
                best = Some((bound, Tree::branch(self.atoms.test(atom), yes, no)));
            }
        }
        Ok(best)
    }

    /// The atom, and its side, that gives `formula` the most rows for its cost and none that it gets wrong.
    fn settled_by(&self, formula: &Formula, rows: Rows, bound: u32) -> Option<(usize, bool, Rows)> {
        let wrong = rows - formula.right;
        let affordable = self.atoms.atoms.partition_point(|atom| atom.cost + formula.cost < bound);
        let side = |(atom, &passes): (usize, &Rows)| {
            if (wrong & passes).is_empty() {
                Some((atom, true, rows & passes))
            } else if (wrong - passes).is_empty() {
                Some((atom, false, rows - passes))
            } else {
                None
            }
        };
        let sides = self.atoms.passes[..affordable].iter().enumerate().filter_map(side);
        let worth =
            |&(atom, _, side): &(usize, bool, Rows)| Reverse(1000 * side.len() / self.atoms.atoms[atom].cost);
        sides.filter(|(_, _, side)| 8 * side.len() >= rows.len()).min_by_key(worth)
    }
}
