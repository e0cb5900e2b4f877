//! Features of heaps, rows and sets of integers.

use std::cmp::Reverse;

use itertools::Itertools;
use num_integer::Integer;

use super::numbers::{golden, pairings, quotient, remainder};
use super::{Collection, InputParts, Order};
use crate::learn::term::{Quantity, Term};

type Items = Quantity<Vec<i64>>;

fn xor(items: impl IntoIterator<Item = i64>) -> i64 {
    items.into_iter().fold(0, |total, item| total ^ item)
}

/// How many times each distinct item occurs.
pub fn repeats<T: Ord>(items: Vec<T>) -> impl Iterator<Item = usize> {
    items.into_iter().sorted_unstable().dedup_with_count().map(|(count, _)| count)
}

/// The items at `start`, `start + 2` and so on.
fn alternate(items: impl Iterator<Item = i64>, start: usize) -> impl Iterator<Item = i64> {
    items.skip(start).step_by(2)
}

impl Collection {
    fn term(&self, name: &str, template: &str, cost: u32, f: impl Fn(Vec<i64>) -> i64 + 'static) -> Term {
        self.items.map(template, cost, f).named(format!("{}{name}", self.prefix))
    }

    fn total(&self, name: &str, summand: &str, cost: u32, f: impl Fn(i64) -> i64 + 'static) -> Term {
        let template = match summand.split_once(" if ") {
            Some((summand, condition)) => format!("sum({summand} for x in $0 if {condition})"),
            None => format!("sum({summand} for x in $0)"),
        };
        self.term(name, &template, cost, move |items| items.into_iter().map(&f).sum())
    }

    fn count(&self, name: &str, condition: &str, cost: u32, f: impl Fn(i64) -> bool + 'static) -> Term {
        self.total(name, condition, cost, move |x| i64::from(f(x)))
    }

    fn any(&self, [yes, no]: [&str; 2], cost: u32, f: fn(i64) -> bool) -> Term {
        let yes = format!("any({yes} for x in $0)");
        let no = format!("all({no} for x in $0)");
        self.items.flag([&yes, &no], cost, move |items| items.into_iter().any(f))
    }

    fn len(&self) -> Term {
        self.items.map("len($0)", 1, |items| items.len() as i64)
    }

    fn sum(&self) -> Term {
        self.items.map("sum($0)", 1, |items| items.iter().sum())
    }

    fn extreme(&self, name: &str, function: &str, f: fn(i64, i64) -> i64) -> Term {
        let default = if self.never_empty { "" } else { ", default=0" };
        self.term(name, &format!("{function}($0{default})"), 2, move |items| {
            items.into_iter().reduce(f).unwrap_or(0)
        })
    }

    fn largest(&self) -> Term {
        self.extreme("largest", "max", i64::max)
    }

    fn smallest(&self) -> Term {
        self.extreme("smallest", "min", i64::min)
    }

    /// How many items equal `value`. Python's sets have no `count`, so they use `sum`.
    fn occurrences(&self, value: &Term, cost: u32) -> Term {
        let template = if self.order == Order::None { "sum(x == $1 for x in $0)" } else { "$0.count($1)" };
        let count = |items: Vec<i64>, value| items.into_iter().filter(|&x| x == value).count() as i64;
        self.items.with(value, template, cost, count)
    }

    fn ascending(&self) -> Items {
        match self.order {
            Order::Ascending => self.items.clone(),
            _ => self.items.map("sorted($0)", 1, |items| items.into_iter().sorted_unstable().collect()),
        }
    }
}

fn each(input_parts: &InputParts, features: impl Fn(&Collection) -> Vec<Term>) -> Vec<Term> {
    input_parts.collections.iter().flat_map(features).collect()
}

/// Sums over the items, and counts under a condition.
pub fn totals(input_parts: &InputParts) -> Vec<Term> {
    each(input_parts, |c| {
        let mut terms = vec![
            c.len(),
            c.sum(),
            c.any(["x % 2 == 1", "x % 2 == 0"], 2, |x| x % 2 != 0),
            c.any(["x % 2 == 0", "x % 2 == 1"], 3, |x| x % 2 == 0),
            c.any(["x > 1", "x <= 1"], 2, |x| x > 1),
            c.any(["x > 2", "x <= 2"], 3, |x| x > 2),
            c.count("odds", "x % 2 == 1", 3, |x| x % 2 != 0),
            c.count("evens", "x % 2 == 0", 3, |x| x % 2 == 0),
            c.count("large", "x > 1", 3, |x| x > 1),
            c.count("over_two", "x > 2", 4, |x| x > 2),
            c.total("surplus", "x - 1", 3, |x| x - 1),
            c.total("steps", "x + 1 if x > 1", 3, |x| if x > 1 { x + 1 } else { 0 }),
            c.total("bulk", "x if x > 1", 4, |x| if x > 1 { x } else { 0 }),
            c.total("excess", "x - 2 if x > 2", 4, |x| (x - 2).max(0)),
            c.total("pairs", "x // 2", 4, |x| x.div_euclid(2)),
            c.total("triples", "x // 3", 5, |x| x.div_euclid(3)),
        ];
        for (value, name, cost) in [(1, "ones", 2), (0, "zeros", 2), (2, "twos", 3), (3, "threes", 4)] {
            terms.push(c.occurrences(&Term::constant(value), cost).named(format!("{}{name}", c.prefix)));
        }
        for (modulus, residue) in (3..=4).flat_map(|modulus| (0..modulus).map(move |r| (modulus, r))) {
            let name = format!("mod{modulus}_is_{residue}");
            let condition = format!("x % {modulus} == {residue}");
            terms.push(
                c.count(&name, &condition, modulus as u32 + 1, move |x| x.rem_euclid(modulus) == residue),
            );
        }
        terms
    })
}

pub fn nim_sums(input_parts: &InputParts) -> Vec<Term> {
    each(input_parts, |c| {
        let of = |item: &str, cost, f: Box<dyn Fn(i64) -> i64>| {
            c.term("nim_sum", &format!("xor({item} for x in $0)"), cost, move |items| {
                xor(items.into_iter().map(&f))
            })
        };
        let mut terms = vec![c.items.map("xor($0)", 2, xor), of("x - 1", 5, Box::new(|x| x - 1))];
        terms.extend((3..=5).map(|m| of(&format!("x % {m}"), 5, Box::new(move |x| x.rem_euclid(m)))));
        terms
    })
}

pub fn extremes(input_parts: &InputParts) -> Vec<Term> {
    each(input_parts, |c| {
        let largest = c.largest();
        let smallest = c.smallest();
        let spread = largest.with(&smallest, "$0 - $1", 0, |a, b| a - b);
        let divisor = c.term("divisor", "gcd(*$0)", 3, |items| items.iter().fold(0, |g, x| x.gcd(&g)));
        let second = |items: Vec<i64>| items.into_iter().sorted_by_key(|&x| Reverse(x)).nth(1).unwrap_or(0);
        let mut terms = vec![
            pairings(&c.sum(), &largest),
            golden(&spread),
            golden(&smallest),
            c.occurrences(&largest, 2).named(format!("{}at_largest", c.prefix)),
            c.occurrences(&smallest, 2).named(format!("{}at_smallest", c.prefix)),
            c.term("second_largest", "max(sorted($0)[:-1], default=0)", 5, second),
        ];
        for (start, template) in [(0, "mex($0)"), (1, "mex([0, *$0])")] {
            let missing = move |items: Vec<i64>| (start..).find(|x| !items.contains(x)).unwrap_or(0);
            terms.push(c.term("missing", template, 4, missing));
        }
        if c.never_empty && c.least >= 1 {
            terms.push(
                largest.with(&divisor, "$0 // $1", 0, quotient).named(format!("{}multiples", c.prefix)),
            );
        }
        terms.extend([largest, smallest, divisor]);
        terms
    })
}

pub fn multiplicities(input_parts: &InputParts) -> Vec<Term> {
    each(input_parts, |c| {
        let mut terms = vec![c.term("distinct", "len(set($0))", 3, |items| repeats(items).count() as i64)];
        if c.order != Order::None {
            let odd = |items| repeats(items).filter(|count| count % 2 == 1).count() as i64;
            let most = |items| repeats(items).max().unwrap_or(0) as i64;
            terms.push(c.term("unpaired", "sum($0.count(x) % 2 for x in set($0))", 4, odd));
            terms.push(c.term("commonest", "max(($0.count(x) for x in set($0)), default=0)", 5, most));
        }
        terms
    })
}

/// Features that depend on where in a row an item stands.
pub fn places(input_parts: &InputParts) -> Vec<Term> {
    each(input_parts, |c| {
        let mut terms = alternating(&c.ascending(), 4);
        if c.order != Order::Given {
            return terms;
        }
        terms.extend(alternating(&c.items, 3));
        let leading = |items: Vec<i64>| items.iter().take_while(|&&x| x == 1).count() as i64;
        let inversions =
            |items: Vec<i64>| items.iter().tuple_combinations().filter(|(a, b)| a > b).count() as i64;
        let descents = |items: Vec<i64>| items.iter().tuple_windows().filter(|(a, b)| a > b).count() as i64;
        let weighted = |items: Vec<i64>| (0..).zip(items).map(|(i, x)| x.saturating_mul(i)).sum();
        let (first, last) = if c.never_empty { ("$0[0]", "$0[-1]") } else { ("sum($0[:1])", "sum($0[-1:])") };
        terms.extend([
            c.items.map(first, 2, |items| items.first().copied().unwrap_or(0)),
            c.items.map(last, 2, |items| items.last().copied().unwrap_or(0)),
            c.term(
                "leading_ones",
                "min([i for i, x in enumerate($0) if x != 1], default=len($0))",
                4,
                leading,
            ),
            c.term("inversions", "sum(a > b for a, b in combinations($0, 2))", 5, inversions),
            c.term("descents", "sum(a > b for a, b in pairwise($0))", 5, descents),
            c.term("moment", "sum(i * x for i, x in enumerate($0))", 5, weighted),
        ]);
        for (extreme, name) in [(c.smallest(), "smallest_place"), (c.largest(), "largest_place")] {
            let place = |items: Vec<i64>, x| items.iter().position(|&item| item == x).unwrap_or(0) as i64;
            let term = c.items.with(&extreme, "$0.index($1)", 2, place).named(format!("{}{name}", c.prefix));
            if c.never_empty {
                terms.push(term);
            }
        }
        terms
    })
}

/// The sum and the xor of every other item, from either end.
fn alternating(row: &Items, cost: u32) -> Vec<Term> {
    let slices = [("::2", false, 0), ("1::2", false, 1), ("::-2", true, 0), ("-2::-2", true, 1)];
    let features = |(slice, backwards, start): (&str, bool, usize)| {
        let chosen = row.map(&format!("$0[{slice}]"), 0, move |items| {
            if backwards {
                alternate(items.into_iter().rev(), start).collect_vec()
            } else {
                alternate(items.into_iter(), start).collect_vec()
            }
        });
        [chosen.map("xor($0)", cost, xor), chosen.map("sum($0)", cost + 1, |items| items.iter().sum())]
    };
    slices.into_iter().flat_map(features).collect()
}

/// The room between neighbours, as in the staircase games.
pub fn gaps(input_parts: &InputParts) -> Vec<Term> {
    let ways = [
        ("[b - a for a, b in pairwise([0, *$0])]", 0, 0),
        ("[b - a - 1 for a, b in pairwise([0, *$0])]", 0, 1),
        ("[b - a - 1 for a, b in pairwise([-1, *$0])]", -1, 1),
    ];
    each(input_parts, |c| {
        let features = |(template, wall, width): (&str, i64, i64)| {
            let gaps = c.ascending().map(template, 2, move |items| {
                [wall].into_iter().chain(items).tuple_windows().map(|(a, b)| b - a - width).collect_vec()
            });
            let gaps = gaps.named(format!("{}gaps", c.prefix));
            let whole = [gaps.map("xor($0)", 3, xor), gaps.map("sum($0)", 3, |items| items.iter().sum())];
            alternating(&gaps, 3).into_iter().chain(whole)
        };
        ways.into_iter().flat_map(features).collect()
    })
}

/// Features of a collection together with an integer input.
pub fn with_parameters(input_parts: &InputParts) -> Vec<Term> {
    each(input_parts, |c| {
        let mut terms = Vec::new();
        for k in &input_parts.numbers {
            let over = |items: Vec<i64>, k| items.into_iter().filter(|&x| x > k).count() as i64;
            terms.push(c.occurrences(&k.term, 2).named("occurrences"));
            terms.push(c.items.with(&k.term, "sum(x > $1 for x in $0)", 3, over).named("larger"));
            for divisor in (0..=1).filter(|shift| k.least + shift >= 1).map(|shift| k.term.plus(shift)) {
                let fold = |template, f: fn(Vec<i64>, i64) -> i64| c.items.with(&divisor, template, 4, f);
                terms.extend([
                    c.len().with(&divisor, "$0 % $1", 1, remainder).named("remainder"),
                    c.sum().with(&divisor, "$0 % $1", 1, remainder).named("remainder"),
                    fold("xor(x % $1 for x in $0)", |items, m| {
                        xor(items.into_iter().map(|x| remainder(x, m)))
                    }),
                    fold("sum(x // $1 for x in $0)", |items, m| {
                        items.into_iter().map(|x| quotient(x, m)).sum()
                    }),
                ]);
            }
        }
        terms
    })
}

/// As in Moore's Nim: whether some binary digit is set in a number of heaps that is no multiple of a modulus.
pub fn columns(input_parts: &InputParts) -> Vec<Term> {
    const UNEVEN: &str = "any(sum(x >> bit & 1 for x in $0) % $1 for bit in range(sum($0).bit_length()))";
    let uneven = |items: Vec<i64>, modulus| {
        let column = |bit: u32| remainder(items.iter().map(|x| x >> bit & 1).sum(), modulus) != 0;
        (0..i64::BITS - items.iter().sum::<i64>().leading_zeros()).any(column).into()
    };
    let parameters =
        input_parts.numbers.iter().filter(|k| k.least >= 0).map(|k| k.term.plus(1)).collect_vec();
    let moduli = parameters.iter().cloned().chain([3, 4].map(Term::constant)).collect_vec();
    each(input_parts, |c| {
        let reduce = |items: Vec<i64>, modulus| items.into_iter().map(|x| remainder(x, modulus)).collect();
        let reduced =
            parameters.iter().map(|k| c.items.with(k, "[x % $1 for x in $0]", 3, reduce).named("reduced"));
        let lists = reduced.chain([c.items.clone()]).cartesian_product(&moduli);
        lists
            .map(|(items, modulus)| items.with(modulus, UNEVEN, 5, uneven).negation(&format!("not {UNEVEN}")))
            .collect()
    })
}
