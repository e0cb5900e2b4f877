//! Learns a tree from examples: fit a sample, try the tree on the rest, and add what it misses.

use grundy_core::{Budget, Limit};
use grundy_lang::contract::Field;
use itertools::Itertools;

use super::atoms::{Atoms, Column, columns};
use super::features::{InputParts, Reach, relations};
use super::sample::{Sample, first_and_spread};
use super::search::{Effort, Search};
use super::term::Term;
use super::tree::Tree;
use super::{Example, cases, near, period, polish};
use crate::oracle::Tuple;

/// A rule that costs this much, about eight tests, is no longer short.
const TOO_LONG: u32 = 80;
const ROUNDS: usize = 10;
/// How many pairs of features make atoms at first, and when that is not enough.
const PAIRS: [usize; 2] = [120, 2500];

/// The searches to try in order. Each has an index into [`PAIRS`], an effort, and the cost at which a rule is
/// good enough to skip the later searches.
const STEPS: [(usize, Effort, u32); 5] = [
    (0, Effort { forks: 0, tries: 0, work: 2_000_000 }, 10),
    (0, Effort { forks: 1, tries: 300, work: 25_000_000 }, 14),
    (1, Effort { forks: 0, tries: 0, work: 5_000_000 }, 34),
    (1, Effort { forks: 1, tries: 30, work: 20_000_000 }, 42),
    (0, Effort { forks: 2, tries: 12, work: 20_000_000 }, 0),
];

pub struct Learner<'a> {
    fields: &'a [Field],
    budget: &'a Budget,
    pub reach: Reach,
    /// Features beyond the usual ones.
    pub extra: Vec<Term>,
    /// Integers to treat as if they were inputs.
    pub derived: Vec<Term>,
    /// Inputs, with no answer, on which the rule must not raise.
    pub edges: Vec<Tuple>,
    /// The examples that earlier trees got wrong. So examples may be added between calls, never removed.
    missed: Vec<usize>,
}

/// The places of the examples that `tree` gets wrong.
pub fn misses(tree: &Tree, examples: &[Example]) -> Vec<usize> {
    examples.iter().positions(|example| tree.of(&example.inputs) != example.answer).collect()
}

impl<'a> Learner<'a> {
    pub fn new(fields: &'a [Field], reach: Reach, budget: &'a Budget) -> Self {
        Self {
            fields,
            budget,
            reach,
            extra: Vec::new(),
            derived: Vec::new(),
            edges: Vec::new(),
            missed: Vec::new(),
        }
    }

    /// A short tree of truth values that is right on every example.
    pub fn outcomes(&mut self, examples: &[Example]) -> Result<Option<Tree>, Limit> {
        self.learn(examples, period::outcomes(examples), |learner, sample, columns, bound| {
            learner.fit(examples, sample, columns, bound)
        })
    }

    /// A short tree of numbers that is right on every example.
    pub fn numbers(&mut self, examples: &[Example]) -> Result<Option<Tree>, Limit> {
        self.learn(examples, period::nimbers(examples), |learner, sample, columns, bound| {
            cases::fit(sample, columns, bound, learner.budget)
        })
    }

    /// A very short tree that is wrong on few examples.
    pub fn nearest(&self, examples: &[Example]) -> Result<Tree, Limit> {
        let sample = Sample::new(examples, &[]);
        let columns = self.columns(examples, &sample)?;
        let atoms = self.atoms(&columns, &sample, PAIRS[0])?;
        let trees = (0..=2).map(|depth| near::greedy(&atoms, sample.wins(), sample.all(), depth));
        Ok(trees.min_by_key(|tree| misses(tree, examples).len()).unwrap_or(Tree::Truth(true)))
    }

    fn learn(
        &mut self,
        examples: &[Example],
        periodic: Option<Tree>,
        fit: impl Fn(&Self, &Sample, &[Column], u32) -> Result<Option<Tree>, Limit>,
    ) -> Result<Option<Tree>, Limit> {
        let bound = periodic.as_ref().map_or(TOO_LONG, |tree| TOO_LONG.min(tree.cost() + 1));
        for _ in 0..ROUNDS {
            let sample = Sample::new(examples, &self.missed);
            let Some(tree) = fit(self, &sample, &self.columns(examples, &sample)?, bound)? else { break };
            let missed = misses(&tree, examples);
            if missed.is_empty() {
                return Ok(Some(tree));
            }
            self.missed.extend(first_and_spread(&missed, 12, 24));
        }
        Ok(periodic)
    }

    fn columns(&self, examples: &[Example], sample: &Sample) -> Result<Vec<Column>, Limit> {
        let smallest = examples.iter().take(1000).map(|example| &example.inputs).chain(&self.edges);
        let known = smallest.map(|inputs| &inputs[..]).chain(sample.inputs.iter().copied()).collect_vec();
        let input_parts = InputParts::new(self.fields, &self.derived, &known);
        let mut features = input_parts.features(self.reach);
        features.extend(relations::fitted(&input_parts, sample));
        features.extend(self.extra.iter().cloned());
        columns(features, &sample.inputs, self.budget)
    }

    fn atoms<'c>(&self, columns: &'c [Column], sample: &Sample, pairs: usize) -> Result<Atoms<'c>, Limit> {
        Atoms::new(columns, &[sample.wins(), sample.all() - sample.wins()], pairs, self.budget)
    }

    fn fit(
        &self,
        examples: &[Example],
        sample: &Sample,
        columns: &[Column],
        mut bound: u32,
    ) -> Result<Option<Tree>, Limit> {
        let wins = sample.wins();
        let budget = self.budget;
        let mut pools = Vec::new();
        let mut best = None;
        for (pool, effort, enough) in STEPS {
            if pool == pools.len() {
                pools.push(self.atoms(columns, sample, PAIRS[pool])?);
            }
            if let Some((cost, tree)) =
                (Search { atoms: &pools[pool], wins, effort, budget }).tree(sample.all(), bound)?
            {
                bound = cost;
                best = Some(tree);
            }
            if bound <= enough {
                break;
            }
        }
        let search = Search { atoms: &pools[pools.len() - 1], wins, effort: STEPS[2].1, budget };
        let best = near::with_exceptions(search, self.fields, examples, sample, bound)?.or(best);
        best.map(|tree| polish::polished(tree, columns, sample, budget)).transpose()
    }
}
