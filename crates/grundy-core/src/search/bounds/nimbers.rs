//! The nimber of every position below one, for games whose nimbers are too large for pruning to pay.
//!
//! The threads go through the same game in different orders, so each mostly finds what another will need.

use std::ops::ControlFlow::{Break, Continue};

use super::cache::{self, Interval};
use super::shared::{Report, STRIDE, Shared};
use super::{Declined, Key, MOST_MOVES, MOST_PLIES, Packed, SOLO};
use crate::Budget;

/// Finds nimbers in one impartial game with normal play, and remembers as many as memory allows.
pub struct AllNimbers<G, const WORDS: usize> {
    shared: Shared<WORDS>,
    workers: Vec<Worker<G, WORDS>>,
}

/// A position being evaluated. Its unsolved options lie from `first` to the next node's, or to the top.
struct Node<const WORDS: usize> {
    key: Key<WORDS>,
    first: usize,
    /// A bit for each nimber among its options so far.
    seen: u128,
    /// The worker's count of work when it was opened.
    began: u64,
}

struct Worker<G, const WORDS: usize> {
    game: G,
    nodes: Vec<Node<WORDS>>,
    /// Each with its hash.
    options: Vec<(Key<WORDS>, u64)>,
    work: u64,
    report: Report,
}

impl<G: Packed<WORDS>, const WORDS: usize> AllNimbers<G, WORDS> {
    /// A search that knows nothing yet.
    pub fn new(game: G, budget: Budget) -> Self {
        Self { shared: Shared::new(budget), workers: vec![Worker::new(game)] }
    }

    /// The game.
    pub fn game(&mut self) -> &mut G {
        &mut self.workers[0].game
    }

    /// The nimber of a position. A long search uses this many threads.
    pub fn solve(&mut self, key: Key<WORDS>, threads: usize) -> Result<u32, Declined<G::Error>> {
        if let Some(known) = self.shared.cache.get(&key, cache::hash(&key)) {
            return Ok(known.lower as u32);
        }
        for worker in &mut self.workers {
            worker.nodes.clear();
            worker.options.clear();
        }
        let solo_ends = self.workers[0].work + SOLO;
        loop {
            let is_solo = self.workers[0].work < solo_ends;
            let count = if is_solo { 1 } else { threads };
            while self.workers.len() < count {
                self.workers.push(Worker::new(self.workers[0].game.fork().map_err(Declined::Failed)?));
            }
            self.shared.prepare(count)?;
            let shared = &self.shared;
            let until = if is_solo { solo_ends } else { u64::MAX };
            let work = |thread, worker: &mut Worker<G, WORDS>| worker.run(key, thread, shared, until);
            if let Some(nimber) = shared.run(&mut self.workers[..count], work)? {
                return Ok(nimber);
            }
        }
    }
}

impl<G: Packed<WORDS>, const WORDS: usize> Worker<G, WORDS> {
    fn new(game: G) -> Self {
        Self { game, nodes: Vec::new(), options: Vec::new(), work: 0, report: Report::default() }
    }

    /// Works on `root` until it has the nimber, or must pause.
    fn run(
        &mut self,
        root: Key<WORDS>,
        thread: usize,
        shared: &Shared<WORDS>,
        until: u64,
    ) -> Result<Option<u32>, Declined<G::Error>> {
        if self.nodes.is_empty() {
            self.open(root, thread, shared)?;
        }
        loop {
            // The table's count of entries must be kept up even after an error.
            let stepped = self.stride(thread, shared);
            let must_pause = shared.report(std::mem::take(&mut self.report))?;
            let nimber = stepped?;
            if nimber.is_some() || must_pause || self.work >= until {
                return Ok(nimber);
            }
        }
    }

    fn stride(&mut self, thread: usize, shared: &Shared<WORDS>) -> Result<Option<u32>, Declined<G::Error>> {
        for _ in 0..STRIDE {
            if let Some(nimber) = self.step(thread, shared)? {
                return Ok(Some(nimber));
            }
        }
        Ok(None)
    }

    /// Takes the next option of the node on top, or closes that node. Gives the root's nimber at the end.
    #[inline]
    fn step(&mut self, thread: usize, shared: &Shared<WORDS>) -> Result<Option<u32>, Declined<G::Error>> {
        let top = self.nodes.len() - 1;
        let node = &mut self.nodes[top];
        if self.options.len() > node.first
            && let Some((key, hash)) = self.options.pop()
        {
            match shared.cache.get(&key, hash) {
                Some(known) => node.seen |= 1 << known.lower,
                None => self.open(key, thread, shared)?,
            }
            return Ok(None);
        }
        let nimber = node.seen.trailing_ones();
        if nimber == u128::BITS {
            return Err(Declined::Unsuited);
        }
        let exact = Interval { lower: nimber.into(), upper: nimber.into() };
        let is_new = shared.cache.put(&node.key, cache::hash(&node.key), exact, self.work - node.began);
        self.report.entries += usize::from(is_new);
        self.nodes.pop();
        let Some(parent) = self.nodes.last_mut() else { return Ok(Some(nimber)) };
        parent.seen |= 1 << nimber;
        Ok(None)
    }

    #[inline]
    fn open(
        &mut self,
        key: Key<WORDS>,
        thread: usize,
        shared: &Shared<WORDS>,
    ) -> Result<(), Declined<G::Error>> {
        let options = &mut self.options;
        let first = options.len();
        let take = &mut |edge: super::Edge<WORDS>| {
            let hash = cache::hash(&edge.key);
            shared.cache.prefetch(hash);
            options.push((edge.key, hash));
            if options.len() - first > MOST_MOVES { Break(()) } else { Continue(()) }
        };
        self.game.moves(&key, take).map_err(Declined::Failed)?;
        let count = options.len() - first;
        if count > MOST_MOVES || self.nodes.len() >= MOST_PLIES {
            return Err(Declined::Unsuited);
        }
        let mut node = Node { key, first, seen: 0, began: self.work };
        let mut kept = first;
        for index in first..options.len() {
            let (option, hash) = options[index];
            if let Some(known) = shared.cache.get(&option, hash) {
                node.seen |= 1 << known.lower;
            } else {
                options[kept] = (option, hash);
                kept += 1;
            }
        }
        options.truncate(kept);
        // The first thread takes the options as they were listed, and each other one starts somewhere else.
        let unsolved = &mut options[first..];
        unsolved.reverse();
        if thread > 0 && unsolved.len() > 1 {
            let start = cache::hash(&[cache::hash(&key), thread as u64]) >> 32;
            unsolved.rotate_left(start as usize % unsolved.len());
        }
        self.nodes.push(node);
        self.work += 1 + count as u64;
        self.report.steps += 1 + count as u64;
        self.report.positions += 1;
        Ok(())
    }
}
