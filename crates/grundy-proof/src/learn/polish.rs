//! Rewrites a tree that is right into one that reads better.

use grundy_core::{Budget, Limit};
use hashbrown::HashSet;
use itertools::Itertools;

use super::atoms::{Atoms, Column};
use super::rows::Rows;
use super::sample::Sample;
use super::tree::{Test, Tree};

/// Drops the tests that the sample does not need, and restates tests with quantities already in use.
pub fn polished(mut tree: Tree, columns: &[Column], sample: &Sample, budget: &Budget) -> Result<Tree, Limit> {
    let mut used = HashSet::new();
    for term in tree.terms() {
        term.code.walk(&mut used, &mut |_| {});
    }
    let columns = columns.iter().filter(|column| used.contains(&column.term.code.key)).collect_vec();
    let mut pools = Vec::new();
    for column in &columns {
        pools.push(Atoms::new(std::slice::from_ref(*column), &[sample.all()], 0, budget)?);
    }
    let polisher = Polisher { pools, sample };
    loop {
        let cheapest = polisher.rewrites(&tree, sample.all()).into_iter().min_by_key(Tree::cost);
        match cheapest.filter(|cheapest| cheapest.cost() < tree.cost()) {
            Some(cheapest) => tree = cheapest,
            None => return Ok(special_case_first(&tree, sample, sample.all())),
        }
    }
}

/// When the answer is whether two tests agree, the one that is seldom passed, or seldom failed, reads
/// best as the special case.
fn special_case_first(tree: &Tree, sample: &Sample, rows: Rows) -> Tree {
    let Tree::Branch(root) = tree else { return tree.clone() };
    let (outer, yes, no) = &**root;
    let passes = |test: &Test| rows & Rows::of(sample.inputs.iter().map(|inputs| test.holds(inputs)));
    let balance = |test: &Test| passes(test).len().min((rows - passes(test)).len());
    match (yes, no) {
        (Tree::Branch(yes), Tree::Branch(no))
            if tree.nodes().len() == 7
                && passes(&yes.0) == passes(&no.0)
                && balance(&yes.0) < balance(outer) =>
        {
            let side = |a: &Tree, b: &Tree| Tree::branch(outer.clone(), a.clone(), b.clone());
            Tree::branch(yes.0.clone(), side(&yes.1, &no.1), side(&yes.2, &no.2))
        }
        _ => {
            let yes = special_case_first(yes, sample, passes(outer));
            let no = special_case_first(no, sample, rows - passes(outer));
            Tree::branch(outer.clone(), yes, no)
        }
    }
}

struct Polisher<'a> {
    pools: Vec<Atoms<'a>>,
    sample: &'a Sample<'a>,
}

impl Polisher<'_> {
    /// The trees that differ from `tree` at one test, and answer as it does on `rows`.
    fn rewrites(&self, tree: &Tree, rows: Rows) -> Vec<Tree> {
        let Tree::Branch(branch) = tree else { return Vec::new() };
        let (test, yes, no) = &**branch;
        let agree = |tree: &Tree| {
            let right = |(inputs, &answer): (&&[_], &i64)| tree.of(inputs) == answer;
            rows & Rows::of(self.sample.inputs.iter().zip(&self.sample.answers).map(right))
        };
        // A test is free to send a row either way when both sides get it right.
        let must_pass = rows - agree(no);
        let must_fail = rows - agree(yes);
        let mut trees = Vec::new();
        if must_fail.is_empty() {
            trees.push(yes.clone());
        }
        if must_pass.is_empty() {
            trees.push(no.clone());
        }
        for atoms in &self.pools {
            for (atom, &passes) in atoms.passes.iter().enumerate() {
                for (inside, outside, a, b) in
                    [(must_pass, must_fail, yes, no), (must_fail, must_pass, no, yes)]
                {
                    if (inside - passes).is_empty() && (outside & passes).is_empty() {
                        trees.push(Tree::branch(atoms.test(atom), a.clone(), b.clone()));
                    }
                }
            }
        }
        let passes = Rows::of(self.sample.inputs.iter().map(|inputs| test.holds(inputs)));
        let left = self.rewrites(yes, rows & passes);
        let right = self.rewrites(no, rows - passes);
        trees.extend(left.into_iter().map(|yes| Tree::branch(test.clone(), yes, no.clone())));
        trees.extend(right.into_iter().map(|no| Tree::branch(test.clone(), yes.clone(), no)));
        trees
    }
}
