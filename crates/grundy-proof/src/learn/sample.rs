//! The few hundred examples that a rule is learned from. The others only check it.

use grundy_lang::Value;
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::Example;
use super::rows::{CAPACITY, Rows};

/// Of the examples with a zero answer, and of the others, this many of the smallest are taken.
const SMALLEST: usize = 120;
/// And this many more, spread over the rest.
const SPREAD: usize = 200;

pub struct Sample<'a> {
    /// Each row's place among the examples.
    pub places: Vec<usize>,
    pub inputs: Vec<&'a [Value]>,
    pub answers: Vec<i64>,
}

/// The `first` of `places`, and `more` of the rest. They are drawn at random, since a period could hide
/// behind a stride.
pub fn first_and_spread(places: &[usize], first: usize, more: usize) -> Vec<usize> {
    let (head, rest) = places.split_at(first.min(places.len()));
    head.iter().chain(rest.choose_multiple(&mut ChaCha8Rng::seed_from_u64(0), more)).copied().collect()
}

impl<'a> Sample<'a> {
    /// Draws a sample of `examples`, and adds the most recent of `missed`.
    pub fn new(examples: &'a [Example], missed: &[usize]) -> Self {
        let (zero, other): (Vec<_>, Vec<_>) =
            (0..examples.len()).partition(|&place| examples[place].answer == 0);
        let chosen = [zero, other].into_iter().flat_map(|class| first_and_spread(&class, SMALLEST, SPREAD));
        let mut places = chosen.chain(missed.iter().rev().copied()).unique().take(CAPACITY).collect_vec();
        // Shuffle the rows, so that the first word of a bitset is usually enough to reject a useless atom.
        places.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let inputs = places.iter().map(|&place| &examples[place].inputs[..]).collect();
        let answers = places.iter().map(|&place| examples[place].answer).collect();
        Self { places, inputs, answers }
    }

    pub fn all(&self) -> Rows {
        Rows::of(self.places.iter().map(|_| true))
    }

    /// The rows whose answer is not zero.
    pub fn wins(&self) -> Rows {
        Rows::of(self.answers.iter().map(|&answer| answer != 0))
    }
}
