//! The decision procedure against evaluation at every point of a square.

use grundy_lang::forms::{Builtin, Relation, Scope, Term, Var};

use super::*;
use crate::symbolic::linear::{cover, impossible};

const VARS: [Var; 2] = [Var(0), Var(1)];

fn number(rng: &mut ChaCha8Rng, depth: u32) -> Term {
    if depth == 0 {
        return if rng.random() { Term::Var(one_of(rng, &VARS)) } else { rng.random_range(-4..=4).into() };
    }
    let [a, b] = [(); 2].map(|()| number(rng, depth - 1));
    let factor = rng.random_range(-3..=4);
    match rng.random_range(0..10) {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => a * factor,
        4 => a / factor,
        5 => a % factor,
        6 => Term::call(one_of(rng, &[Builtin::Min, Builtin::Max]), vec![a, b]),
        7 => Term::call(one_of(rng, &[Builtin::Abs, Builtin::Isqrt]), vec![a]),
        8 => comparison(rng, 0).choose(a, b),
        _ => a,
    }
}

fn comparison(rng: &mut ChaCha8Rng, depth: u32) -> Term {
    use Relation::*;
    let relation = one_of(rng, &[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
    number(rng, depth).compare(relation, number(rng, depth.min(1)))
}

#[test]
fn no_solution_is_ever_lost() {
    let mut rng = seeded(1);
    let mut refuted = 0;
    for _ in 0..1500 {
        let [a, b, c, d] = [2, 1, 1, 1].map(|depth| comparison(&mut rng, depth));
        let condition = a & b & (c | d);
        let quantities = [Term::Var(VARS[0]), Term::Var(VARS[0]) - Term::Var(VARS[1])];
        let is_impossible = impossible(&condition);
        let boxes = cover(&condition, &quantities);
        for (x, y) in (-7..=7).cartesian_product(-7..=7) {
            if Scope::new(&VARS, &ints(&[x, y])).holds(&condition).unwrap() {
                assert!(!is_impossible, "{condition:?} holds at {x}, {y}");
                let is_covered = |boxes: &Vec<Vec<crate::symbolic::linear::Bounds>>| {
                    boxes.iter().any(|sides| sides[0].contains(x.into()) && sides[1].contains((x - y).into()))
                };
                assert!(boxes.as_ref().is_none_or(is_covered), "{condition:?} holds at {x}, {y}");
            }
        }
        refuted += usize::from(is_impossible && condition != Term::Bool(false));
    }
    assert!(refuted > 100, "only {refuted} conditions were refuted");
}
