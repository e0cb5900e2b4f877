//! Runs the workers. Now and then it pauses them, to choose how they order moves.

use super::cache::{self, Interval};
use super::ordering::{History, Ordering};
use super::shared::Shared;
use super::worker::{Question, Worker};
use super::{Declined, Key, Packed};
use crate::{Budget, Goal};

/// The other threads take over what the leader has learned each time that it has done this much work.
const LESSON: u64 = if cfg!(test) { 8 } else { 1 << 19 };

/// The work before the first trial of the orderings, and the factor between trials.
const FIRST_TRIAL: u64 = if cfg!(test) { 1 << 8 } else { 1 << 18 };
const TRIAL_FACTOR: u64 = 6;
/// Each ordering gets one part in this many of the work so far, on questions that take a smaller part each.
const TRIAL_SHARE: u64 = if cfg!(test) { 4 } else { 32 };
const SAMPLE_SHARE: u64 = if cfg!(test) { 64 } else { 2048 };
/// A trial on fewer questions says too little.
const FEWEST_SAMPLES: usize = if cfg!(test) { 1 } else { 4 };

pub struct Team<G, const WORDS: usize> {
    shared: Shared<WORDS>,
    /// The first one leads: it works when no other does, and its work sets the time of the trials.
    workers: Vec<Worker<G, WORDS>>,
    /// Those that have not lost a trial badly.
    orderings: Vec<Ordering>,
    next_trial: u64,
}

impl<G: Packed<WORDS>, const WORDS: usize> Team<G, WORDS> {
    pub fn new(game: G, budget: Budget) -> Self {
        let mut leader = Worker::new(game);
        leader.sample_work = FIRST_TRIAL / SAMPLE_SHARE;
        let mut orderings = vec![Ordering::History, Ordering::Replies];
        if leader.game.rules().goal == Goal::Scoring {
            orderings.push(Ordering::Points);
        }
        let shared = Shared::new(budget);
        Self { shared, workers: vec![leader], orderings, next_trial: FIRST_TRIAL }
    }

    pub fn game(&mut self) -> &mut G {
        &mut self.workers[0].game
    }

    /// The leader's count of work.
    pub fn work(&self) -> u64 {
        self.workers[0].work
    }

    /// The table's lower and upper bound on a position.
    pub fn known(&self, key: &Key<WORDS>) -> (i64, i64) {
        let known = self.shared.cache.get(key, cache::hash(key)).unwrap_or(Interval::ANY);
        (known.lower, known.upper)
    }

    pub fn history(&self) -> &History {
        &self.workers[0].history
    }

    /// Finds whether the value of `key` is at least `target`, and gives the bound that shows it.
    ///
    /// `None` means that the leader's work reached `until` first.
    pub fn test(
        &mut self,
        key: Key<WORDS>,
        target: i64,
        threads: usize,
        until: u64,
    ) -> Result<Option<i64>, Declined<G::Error>> {
        while self.workers.len() < threads {
            self.workers.push(self.workers[0].fork().map_err(Declined::Failed)?);
        }
        self.shared.prepare(threads)?;
        for worker in &mut self.workers[..threads] {
            worker.begin(Question { key, target, ply: 1 }, &self.shared)?;
        }
        loop {
            let shared = &self.shared;
            let next_lesson = if threads > 1 { self.work() + LESSON } else { u64::MAX };
            let leaders_end = until.min(self.next_trial).min(next_lesson);
            let work = |thread, worker: &mut Worker<G, WORDS>| {
                worker.run(shared, if thread == 0 { leaders_end } else { u64::MAX })
            };
            if let Some(bound) = shared.run(&mut self.workers[..threads], work)? {
                return Ok(Some(bound));
            }
            if self.work() >= self.next_trial {
                self.choose_ordering()?;
            }
            if self.work() >= until {
                return Ok(None);
            }
            if let [leader, others @ ..] = &mut self.workers[..threads] {
                for other in others {
                    other.follow(leader);
                }
            }
            self.shared.prepare(threads)?;
        }
    }

    /// Tries each ordering on questions that the search has met, and keeps the one that answers the most.
    fn choose_ordering(&mut self) -> Result<(), Declined<G::Error>> {
        let effort = self.next_trial / TRIAL_SHARE;
        self.next_trial = self.next_trial.saturating_mul(TRIAL_FACTOR);
        let leader = &mut self.workers[0];
        leader.sample_work = self.next_trial / SAMPLE_SHARE;
        let samples = std::mem::take(&mut leader.samples);
        // Neighbours are much alike, so the questions are taken from all over the list.
        let spread: Vec<_> = (0..samples.len()).map(|index| samples[index * 7919 % samples.len()]).collect();
        let current = leader.ordering;
        if self.orderings.len() < 2 {
            return Ok(());
        }
        let (answered, work) = self.try_ordering(current, &spread, effort)?;
        if answered < FEWEST_SAMPLES {
            return Ok(());
        }
        // The samples are few, so another ordering must win clearly.
        let mut least = work - work / 5;
        for ordering in self.orderings.clone().into_iter().filter(|ordering| *ordering != current) {
            let (count, its_work) = self.try_ordering(ordering, &spread[..answered], least)?;
            if count == answered {
                least = its_work;
                self.workers[0].ordering = ordering;
            } else if 3 * count < answered && ordering != Ordering::History {
                self.orderings.retain(|other| *other != ordering);
            }
        }
        Ok(())
    }

    /// How many of the questions an ordering answers within `effort` from an empty table, and for what work.
    fn try_ordering(
        &self,
        ordering: Ordering,
        questions: &[Question<WORDS>],
        effort: u64,
    ) -> Result<(usize, u64), Declined<G::Error>> {
        let mut worker = self.workers[0].fork().map_err(Declined::Failed)?;
        worker.ordering = ordering;
        let mut shared = Shared::new(self.shared.budget.clone());
        let before = shared.budget.work();
        let mut answered = (0, 0);
        for &question in questions {
            worker.begin(question, &shared)?;
            loop {
                let result = worker.run(&shared, effort)?;
                // The budget also counts the work inside the game's own code.
                let work = shared.budget.work() - before;
                shared.prepare(1)?;
                if work >= effort {
                    return Ok(answered);
                }
                if result.is_some() {
                    answered = (answered.0 + 1, work);
                    break;
                }
            }
        }
        Ok(answered)
    }
}
