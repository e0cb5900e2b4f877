//! Games as bare trees, straight from the definitions: the twin of the store.

use std::collections::HashMap;

use rand::Rng;

use crate::Player::{self, Left, Right};
use crate::value::{Form, Values};

pub type Tree = usize;

/// Trees by number; tree 0 has no options.
pub struct Forest {
    options: Vec<[Vec<Tree>; 2]>,
    wins: HashMap<(Vec<(Tree, bool)>, Player), bool>,
}

impl Forest {
    pub fn new() -> Self {
        Self { options: vec![Default::default()], wins: HashMap::new() }
    }

    pub fn tree(&mut self, left: &[Tree], right: &[Tree]) -> Tree {
        self.options.push([left.to_vec(), right.to_vec()]);
        self.options.len() - 1
    }

    /// A random tree of at most this height. Half are all-small, which is where the subtle cases are.
    pub fn random(&mut self, rng: &mut impl Rng, height: u32) -> Tree {
        let all_small = rng.random();
        self.grow(rng, height, all_small)
    }

    fn grow(&mut self, rng: &mut impl Rng, height: u32, all_small: bool) -> Tree {
        if height == 0 || rng.random_ratio(1, 8) {
            return 0;
        }
        let [left, right] = [(); 2].map(|()| {
            let count = rng.random_range(usize::from(all_small)..=2);
            (0..count).map(|_| self.grow(rng, height - 1, all_small)).collect::<Vec<_>>()
        });
        self.tree(&left, &right)
    }

    pub fn nim_heap(&mut self, size: usize) -> Tree {
        let mut heaps = vec![0];
        for _ in 0..size {
            heaps.push(self.tree(&heaps, &heaps));
        }
        heaps[size]
    }

    pub fn value(&self, values: &mut Values, tree: Tree) -> Form {
        let [left, right] = self.options[tree]
            .each_ref()
            .map(|options| options.iter().map(|&option| self.value(values, option)).collect::<Vec<_>>());
        values.form(&left, &right).unwrap()
    }

    /// Whether `mover` wins the sum of `parts`, of which those marked `true` are negated.
    pub fn wins(&mut self, parts: &[(Tree, bool)], mover: Player) -> bool {
        let key = (parts.to_vec(), mover);
        if let Some(&known) = self.wins.get(&key) {
            return known;
        }
        let wins = parts.iter().enumerate().any(|(place, &(tree, negated))| {
            self.options[tree][usize::from((mover == Right) != negated)].clone().into_iter().any(|option| {
                let mut after = parts.to_vec();
                after[place].0 = option;
                !self.wins(&after, mover.opponent())
            })
        });
        self.wins.insert(key, wins);
        wins
    }

    /// How the sum of `parts` stands to zero.
    pub fn sign(&mut self, parts: &[(Tree, bool)]) -> Option<std::cmp::Ordering> {
        let left = self.wins(parts, Left);
        let right = self.wins(parts, Right);
        (!(left && right)).then(|| left.cmp(&right))
    }
}
