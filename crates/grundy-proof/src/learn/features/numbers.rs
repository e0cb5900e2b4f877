//! Features of one, two or three integers.

use itertools::Itertools;
use num_integer::Integer;

use super::{InputParts, Number};
use crate::learn::code::{Code, Helper};
use crate::learn::term::Term;

const GOLDEN: Helper = Helper::Written {
    name: "golden",
    source: r#"def golden(n: int) -> int:
    """n times the golden ratio, rounded down."""
    return (n + isqrt(5 * n * n)) // 2
"#,
};

const IS_FIBONACCI: Helper = Helper::Written {
    name: "is_fibonacci",
    source: "def is_fibonacci(n: int) -> bool:
    a, b = 0, 1
    while a < n:
        a, b = b, a + b
    return a == n
",
};

const SCALED_DOWN: Helper = Helper::Written {
    name: "scaled_down",
    source: r#"def scaled_down(n: int, ratio: int) -> int:
    """n divided by ratio, rounding up, until it is at most ratio."""
    while n > ratio:
        n = (n + ratio - 1) // ratio
    return n
"#,
};

const PRIME_FACTORS: Helper = Helper::Written {
    name: "prime_factors",
    source: r#"def prime_factors(n: int) -> int:
    """How many primes multiply to n, counting repeats."""
    count, p = 0, 2
    while p * p <= n:
        while n % p == 0:
            count, n = count + 1, n // p
        p += 1
    return count + (n > 1)
"#,
};

impl InputParts<'_> {
    fn naturals(&self) -> impl Iterator<Item = &Number> + Clone {
        self.numbers.iter().filter(|number| number.least >= 0)
    }

    fn pairs(&self) -> impl Iterator<Item = (&Term, &Term)> {
        self.numbers.iter().map(|number| &number.term).tuple_combinations()
    }

    fn total(&self) -> Option<Term> {
        self.all_numbers(["", " + ", ""], |a, b| a + b).map(|total| total.named("total"))
    }

    /// All the numbers as one quantity, if there are from three to ten.
    fn all_numbers(&self, [open, between, close]: [&str; 3], f: fn(i64, i64) -> i64) -> Option<Term> {
        let terms = self.numbers.iter().map(|number| number.term.clone()).collect_vec();
        let slots = (0..terms.len()).map(|place| format!("${place}")).join(between);
        let parts = terms.iter().map(|term| &term.code).collect_vec();
        let code = Code::new(&format!("{open}{slots}{close}"), &parts, 0);
        let compute = move |inputs: &[_]| terms.iter().map(|term| term.of(inputs)).reduce(f).unwrap_or(0);
        (3..=10).contains(&self.numbers.len()).then(|| Term::new(code, compute))
    }
}

fn low(a: &Term, b: &Term) -> Term {
    a.with(b, "min($0, $1)", 1, i64::min).named("low")
}

fn high(a: &Term, b: &Term) -> Term {
    a.with(b, "max($0, $1)", 1, i64::max).named("high")
}

fn gap(a: &Term, b: &Term) -> Term {
    a.with(b, "abs($0 - $1)", 2, |a, b| (a - b).abs()).named("gap")
}

/// How many pairs can be made of items from different heaps.
pub fn pairings(total: &Term, largest: &Term) -> Term {
    let count = |total: i64, largest| total.div_euclid(2).min(total - largest);
    total.with(largest, "min($0 // 2, $0 - $1)", 4, count).named("pairings")
}

pub fn golden(n: &Term) -> Term {
    n.map("golden($0)", 3, |n| (n + (5 * i128::from(n).pow(2)).isqrt() as i64).div_euclid(2)).using(GOLDEN)
}

pub fn quotient(a: i64, b: i64) -> i64 {
    if b == 0 { 0 } else { Integer::div_floor(&a, &b) }
}

pub fn remainder(a: i64, b: i64) -> i64 {
    a - b * quotient(a, b)
}

fn bit_length(n: i64) -> i64 {
    i64::from(u64::BITS - n.unsigned_abs().leading_zeros())
}

fn primes_of(mut n: i64) -> Vec<i64> {
    let mut primes = Vec::new();
    let mut p = 2;
    while p * p <= n {
        while n % p == 0 {
            primes.push(p);
            n /= p;
        }
        p += 1;
    }
    if n > 1 {
        primes.push(n);
    }
    primes
}

fn is_prime(n: &Term) -> Term {
    n.flag(["is_prime($0)", "not is_prime($0)"], 3, |n| primes_of(n).len() == 1)
}

fn is_power_of_two(n: &Term) -> Term {
    n.flag(["$0.bit_count() == 1", "$0.bit_count() != 1"], 2, |n| n.unsigned_abs().is_power_of_two())
}

pub fn themselves(input_parts: &InputParts) -> Vec<Term> {
    let numbers = input_parts.numbers.iter().map(|number| number.term.clone());
    numbers.chain(input_parts.others.iter().cloned()).chain(input_parts.total()).collect()
}

pub fn extremes(input_parts: &InputParts) -> Vec<Term> {
    let mut terms = input_parts.pairs().flat_map(|(a, b)| [low(a, b), high(a, b), gap(a, b)]).collect_vec();
    terms.extend(input_parts.all_numbers(["min(", ", ", ")"], i64::min).map(|term| term.named("least")));
    let greatest = input_parts.all_numbers(["max(", ", ", ")"], i64::max).map(|term| term.named("greatest"));
    terms.extend(
        input_parts.total().zip(greatest.as_ref()).map(|(total, greatest)| pairings(&total, greatest)),
    );
    terms.extend(greatest);
    terms
}

/// Division by a constant or by a parameter.
pub fn remainders(input_parts: &InputParts) -> Vec<Term> {
    let mut terms = Vec::new();
    for (place, Number { term: n, .. }) in input_parts.numbers.iter().enumerate() {
        terms.extend([2, 3].map(|k| n.map(&format!("$0 // {k}"), k as u32 + 1, move |n| quotient(n, k))));
        let others =
            input_parts.numbers.iter().enumerate().filter(|(other, k)| *other != place && k.least >= 0);
        let others = others.map(|(_, k)| k).collect_vec();
        let mut divisors = Vec::new();
        for k in &others {
            divisors.push(k.term.plus(1));
            if k.least >= 1 {
                divisors.extend([k.term.clone(), k.term.times(2)]);
            }
            divisors.push(k.term.map("$0 + 2", 3, |k| k + 2));
        }
        for (a, b) in others.iter().tuple_combinations().filter(|(a, b)| a.least + b.least >= 1) {
            divisors.push(a.term.with(&b.term, "$0 + $1", 1, |a, b| a + b));
        }
        for divisor in &divisors {
            terms.push(n.with(divisor, "$0 % $1", 1, remainder).named("remainder"));
            terms.push(n.with(divisor, "$0 // $1", 2, quotient).named("quotient"));
            terms.push(n.plus(-1).with(divisor, "$0 % $1", 2, remainder).named("remainder"));
            terms.push(n.plus(-1).with(divisor, "$0 // $1", 3, quotient).named("quotient"));
        }
    }
    terms
}

pub fn bits(input_parts: &InputParts) -> Vec<Term> {
    let mut terms = Vec::new();
    for Number { term: n, least, prefix } in input_parts.naturals() {
        let lowest = n.map("$0 & -$0", 3, |n| n & -n).named(format!("{prefix}lowest_bit"));
        let twos = n.map("($0 & -$0).bit_length() - 1", 3, |n| bit_length(n & -n) - 1);
        let digit_sum = |n: i64| n.unsigned_abs().to_string().bytes().map(|d| i64::from(d - b'0')).sum();
        terms.extend([
            is_power_of_two(n),
            is_power_of_two(&n.plus(1)),
            is_power_of_two(&n.plus(-1)),
            is_power_of_two(&n.map("$0 + 2", 2, |n| n + 2)),
            n.map("$0.bit_length()", 2, bit_length),
            n.map("$0.bit_count()", 3, |n| i64::from(n.count_ones())),
            n.plus(-1).map("$0.bit_length()", 3, bit_length),
            n.plus(1).map("$0.bit_length()", 3, bit_length),
            n.plus(-1).map("$0.bit_count()", 3, |n| i64::from(n.unsigned_abs().count_ones())),
            twos.named(format!("{prefix}twos")),
            n.map("sum(int(digit) for digit in str($0))", 5, digit_sum).named(format!("{prefix}digit_sum")),
            lowest,
        ]);
        for shift in (0..=1).filter(|shift| least + shift >= 1) {
            let odd = n.plus(shift).map("$0 // ($0 & -$0)", 3, |n| quotient(n, n & -n));
            let odd = odd.named(format!("{prefix}odd_part"));
            terms.extend([is_prime(&odd), odd]);
        }
    }
    for (a, b) in input_parts.pairs() {
        terms.extend([a.with(b, "$0 ^ $1", 2, |a, b| a ^ b), a.with(b, "$0 & $1", 3, |a, b| a & b)]);
    }
    terms.extend(input_parts.all_numbers(["", " ^ ", ""], |a, b| a ^ b));
    terms
}

pub fn factors(input_parts: &InputParts) -> Vec<Term> {
    let mut terms = Vec::new();
    for Number { term: n, least, prefix } in input_parts.naturals() {
        terms.push(is_prime(n));
        terms.push(n.map("prime_factors($0)", 4, |n| primes_of(n).len() as i64).using(PRIME_FACTORS));
        if *least >= 1 {
            let largest = |n: i64| primes_of(n).first().map_or(0, |p| n / p);
            let largest = n.map("max(divisors($0)[:-1], default=0)", 4, largest);
            terms.push(largest.named(format!("{prefix}largest_part")));
        }
    }
    for (a, b) in input_parts.pairs() {
        let common = a.with(b, "gcd($0, $1)", 3, |a, b| a.gcd(&b));
        terms.extend([a.with(b, "$0 * $1", 2, i64::saturating_mul), common]);
    }
    terms
}

/// Squares, triangular numbers, the golden ratio and Fibonacci numbers.
pub fn roots(input_parts: &InputParts) -> Vec<Term> {
    let root = |n: i64| n.max(0).isqrt();
    let fibonacci = |n: i64| {
        let numbers = std::iter::successors(Some((0, 1)), |&(a, b)| Some((b, a + b)));
        numbers.map(|(a, _)| a).find(|&a| a >= n) == Some(n)
    };
    let mut terms = Vec::new();
    for Number { term: n, prefix, .. } in input_parts.naturals() {
        let triangle = n.map("(isqrt(8 * $0 + 1) - 1) // 2", 5, move |n| (root(8 * n + 1) - 1) / 2);
        terms.extend([
            n.map("isqrt($0)", 4, root),
            n.flag(["isqrt($0) ** 2 == $0", "isqrt($0) ** 2 != $0"], 4, move |n| root(n).pow(2) == n),
            triangle.named(format!("{prefix}triangle_side")),
            golden(n),
        ]);
        for n in [n.clone(), n.plus(1)] {
            terms
                .push(n.flag(["is_fibonacci($0)", "not is_fibonacci($0)"], 4, fibonacci).using(IS_FIBONACCI));
        }
    }
    for (a, b) in input_parts.naturals().map(|number| &number.term).tuple_combinations() {
        terms.extend([golden(&gap(a, b)), golden(&low(a, b))]);
    }
    terms
}

/// For a pattern that repeats each time a lone number is multiplied by a ratio.
pub fn scales(input_parts: &InputParts) -> Vec<Term> {
    if input_parts.inputs != 1 {
        return Vec::new();
    }
    let Some(Number { term: n, .. }) = input_parts.numbers.first() else {
        return Vec::new();
    };
    let scaled = |ratio: i64| {
        let down =
            move |n| std::iter::successors(Some(n), |n| Some((n + ratio - 1) / ratio)).find(|&n| n <= ratio);
        n.map(&format!("scaled_down($0, {ratio})"), 10, move |n| down(n).unwrap_or(0)).using(SCALED_DOWN)
    };
    (3..=20).map(scaled).collect()
}
