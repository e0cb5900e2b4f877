//! Seeded property tests.

use std::collections::HashSet;

use num_bigint::BigInt;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::naive::Forest;
use super::value;
use crate::Player::{Left, Right};
use crate::value::store::{Options, Sides};
use crate::value::{Dyadic, Form, Values};

/// Random values, among them numbers on both sides of what fits a word.
fn random_form(values: &mut Values, rng: &mut impl Rng, height: u32) -> Form {
    if height == 0 || rng.random_ratio(1, 5) {
        let wide =
            ["2147483647", "-2147483648", "2147483648", "1/4294967296", "1/8589934592", "-3/8589934592"];
        let numbers: &[_] =
            if rng.random_ratio(1, 8) { &wide } else { &["0", "0", "1", "-1", "2", "1/2", "-3/4"] };
        let small = ["", "", "", "*", "*", "*2", "*3", "^", "v", "^*", "v*", "^^", "v3*2", "Tiny(1)"];
        return value(values, &format!("{}{}", numbers.choose(rng).unwrap(), small.choose(rng).unwrap()));
    }
    let [left, right] = [(); 2].map(|()| {
        (0..rng.random_range(1..=2)).map(|_| random_form(values, rng, height - 1)).collect::<Vec<_>>()
    });
    values.form(&left, &right).unwrap()
}

fn for_random_forms<const N: usize>(count: u32, height: u32, mut test: impl FnMut(&mut Values, [Form; N])) {
    let mut values = Values::default();
    let mut rng = ChaCha8Rng::seed_from_u64(count.into());
    for _ in 0..count {
        let forms = [(); N].map(|()| random_form(&mut values, &mut rng, height));
        test(&mut values, forms);
    }
}

fn options(values: &mut Values, form: Form) -> Sides<Options> {
    let mut side = |player| values.places(form, player).unwrap().map(|place| values.option(place)).collect();
    Sides(side(Left), side(Right))
}

#[test]
fn values_are_an_ordered_group() {
    for_random_forms(1500, 2, |values, [a, b, c]| {
        let ab = values.sum(a, b).unwrap();
        let bc = values.sum(b, c).unwrap();
        assert_eq!(values.sum(ab, c), values.sum(a, bc));
        assert_eq!(values.sum(b, a), Ok(ab));
        assert_eq!(values.sum(a, Form::ZERO), Ok(a));
        assert_eq!(values.difference(a, a), Ok(Form::ZERO));
        assert_eq!(values.difference(ab, b), Ok(a));
        assert_eq!(values.compare(ab, bc), values.compare(a, c));
    });
}

#[test]
fn order_and_sums_agree_with_search_of_the_difference() {
    let mut values = Values::default();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..1500 {
        let mut forest = Forest::new();
        let trees = [4, 3, 2].map(|height| forest.random(&mut rng, height));
        let [a, b, c] = trees.map(|tree| forest.value(&mut values, tree));
        for mover in [Left, Right] {
            assert_eq!(values.wins(a, mover), Ok(forest.wins(&[(trees[0], false)], mover)));
        }
        assert_eq!(values.compare(a, b), Ok(forest.sign(&[(trees[0], false), (trees[1], true)])));
        let sum = values.sum(b, c).unwrap();
        let difference = [(trees[0], false), (trees[1], true), (trees[2], true)];
        assert_eq!(values.compare(a, sum), Ok(forest.sign(&difference)));
    }
}

#[test]
fn remote_stars_agree_with_search() {
    let mut values = Values::default();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..500 {
        let mut forest = Forest::new();
        let tree = forest.random(&mut rng, 4);
        let size = rng.random_range(0..10);
        let game = forest.value(&mut values, tree);
        let star = values.nimber(size as u64).unwrap();
        let heap = forest.nim_heap(size);
        assert_eq!(values.compare(game, star), Ok(forest.sign(&[(tree, false), (heap, true)])));
    }
}

#[test]
fn a_long_atom_adds_as_its_pieces_do() {
    for_random_forms(200, 2, |values, [game]| {
        for (whole, pieces) in [("^14*", ["^5", "^5*", "^4"]), ("*15", ["*8", "*4", "*3"])] {
            let whole = value(values, whole);
            let by_pieces = pieces.iter().try_fold(game, |total, piece| {
                let piece = value(values, piece);
                values.sum(total, piece)
            });
            assert_eq!(values.sum(game, whole), by_pieces);
        }
    });
}

#[test]
fn there_are_22_values_on_day_two_and_1474_on_day_three() {
    let mut values = Values::default();
    let mut born = vec![Form::ZERO];
    for (day, count) in [(1, 4), (2, 22), (3, 1474)] {
        let mut antichains = vec![vec![]];
        for &form in &born {
            let mut longer = antichains.clone();
            longer.retain(|chain| chain.iter().all(|&other| values.compare(form, other) == Ok(None)));
            antichains.extend(longer.into_iter().map(|chain| [chain, vec![form]].concat()));
        }
        let pairs = antichains.iter().flat_map(|left| antichains.iter().map(move |right| (left, right)));
        let today: HashSet<_> = pairs.map(|(left, right)| values.form(left, right).unwrap()).collect();
        assert_eq!(today.len(), count);
        for &form in today.iter().filter(|form| !born.contains(form)) {
            assert_eq!(values.birthday(form), Ok(day.into()), "{:?}", values.display(form));
        }
        born = today.into_iter().collect();
    }
}

#[test]
fn an_atom_is_the_game_of_its_options() {
    let mut values = Values::default();
    for (ups, star) in
        ["v4", "v3", "vv", "v", "", "^", "^^", "^3"].iter().flat_map(|ups| (0..6).map(move |n| (ups, n)))
    {
        let atom = value(&mut values, &format!("-5/4{ups}*{star}"));
        if values.is_number(atom) {
            continue;
        }
        let Sides(left, right) = options(&mut values, atom);
        assert_eq!(values.form(&left, &right), Ok(atom));
        let latest = left.iter().chain(&right).map(|&option| values.birthday(option).unwrap()).max().unwrap();
        assert_eq!(values.birthday(atom), Ok(&latest + &Dyadic::ONE));
    }
}

#[test]
fn what_is_printed_parses_back_and_prints_alike_in_a_new_store() {
    for_random_forms(1000, 3, |values, [game]| {
        let mirrored = values.negate(game).unwrap();
        let switch = values.form(&[game], &[mirrored]).unwrap();
        let threat = values.form(&[Form::ZERO], &[game]).unwrap();
        let tiny = values.form(&[Form::ZERO], &[threat]).unwrap();
        for form in [game, switch, tiny] {
            let text = values.display(form).unwrap();
            assert_eq!(value(values, &text), form, "{text}");
            let mut fresh = Values::default();
            let again = value(&mut fresh, &format!("-(-({text}))"));
            assert_eq!(fresh.display(again), Ok(text));
        }
    });
}

/// `form` cooled by `t`, for `t` up to its temperature, by the definition.
fn cooled(values: &mut Values, form: Form, t: &Dyadic) -> Form {
    let thermograph = values.thermograph(form).unwrap();
    if t > thermograph.temperature() {
        return values.number(thermograph.mean().clone()).unwrap();
    }
    let mut options = options(values, form);
    for (player, tax) in [(Left, -t), (Right, t.clone())] {
        let tax = values.number(tax).unwrap();
        for option in &mut options[player] {
            let cool = cooled(values, *option, t);
            *option = values.sum(cool, tax).unwrap();
        }
    }
    values.form(&options[Left], &options[Right]).unwrap()
}

#[test]
fn walls_are_the_stops_of_the_cooled_game() {
    for_random_forms(1000, 4, |values, [form]| {
        let thermograph = values.thermograph(form).unwrap();
        for player in [Left, Right] {
            let wall = thermograph.wall(player);
            let middles = wall.windows(2).map(|w| ((&w[0].0 + &w[1].0).half(), (&w[0].1 + &w[1].1).half()));
            for (t, stop) in middles.chain(wall.iter().cloned()) {
                let cool = cooled(values, form, &t);
                assert_eq!(*values.stop(cool, player), stop);
                assert_eq!(
                    values.stop(cool, Left) == values.stop(cool, Right),
                    t >= *thermograph.temperature()
                );
            }
            assert_eq!(wall.last().unwrap().1, *thermograph.mean());
        }
    });
}

#[test]
fn means_add_and_a_sum_is_no_hotter_than_its_parts() {
    for_random_forms(500, 2, |values, [a, b]| {
        let sum = values.sum(a, b).unwrap();
        let [a, b, sum] = [a, b, sum].map(|form| values.thermograph(form).unwrap());
        assert_eq!(a.mean() + b.mean(), *sum.mean());
        assert!(sum.temperature() <= a.temperature().max(b.temperature()));
    });
}

#[test]
fn dyadics_agree_with_big_integers() {
    const SCALE: u64 = 80;
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| {
            let near_power = (BigInt::from(rng.random_range(-2..=2)) << rng.random_range(0..66))
                + rng.random_range(-2..=2);
            near_power << (SCALE - [0, 1, 31, 32, 33, 70].choose(&mut rng).unwrap())
        });
        let exact = |numerator: BigInt| Dyadic::new(numerator, SCALE);
        let x = exact(BigInt::clone(&a));
        let y = exact(b.clone());
        assert_eq!((&x + &y, &x - &y, x.cmp(&y)), (exact(&a + &b), exact(&a - &b), a.cmp(&b)));
        assert_eq!((x.half(), x.floor()), (exact(&a >> 1), exact(&a >> SCALE << SCALE)));
        if a < b {
            assert!(x.rough() <= y.rough());
            // The simplest is on the coarsest grid with a point between them, and nearest to zero.
            let simplest = (0..=SCALE).rev().find_map(|cut| {
                let first: BigInt = ((&a >> cut) + 1) << cut;
                let last: BigInt = (&b - 1) >> cut << cut;
                (first <= last).then(|| BigInt::ZERO.clamp(first, last))
            });
            assert_eq!(Some(Dyadic::simplest(Some(&x), Some(&y))), simplest.map(exact));
        }
    }
}
