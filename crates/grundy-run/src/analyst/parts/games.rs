//! Random games from the position in hand, along which `parts` is tested. They are the same on every run.

use std::ops::ControlFlow::{Break, Continue};

use grundy_core::Game;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::super::methods::Methods;
use super::test::players;
use crate::file::{GameFile, Position};
use crate::{Error, effort};

const MOST_GAMES: usize = 64;
/// No one game gets more than this fraction of the work.
const LEAST_GAMES: u64 = 8;
/// A game picks among this many of a position's first moves. The games take these in turn.
const WIDTHS: [usize; 2] = [32, 1024];

impl Methods {
    pub(super) fn test_in_random_games(
        &mut self,
        game: &mut GameFile,
        positions: &[Position],
        weight: u64,
    ) -> Result<(), Error> {
        let mut parts = Vec::new();
        for position in positions {
            game.parts(position, &mut parts)?;
        }
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let play_steps = effort::RANDOM_GAMES * self.parts.slowness / weight;
        let test_steps = effort::PARTS_IN_GAMES * self.parts.slowness;
        let mut playing = effort::Allowance::new(play_steps);
        let mut testing = effort::Allowance::new(test_steps);
        for number in 0..MOST_GAMES {
            // Search goes on from the parts, so some games do too.
            let starts = if number % 3 == 2 { &parts } else { positions };
            let Some(&start) = starts.choose(&mut random) else { continue };
            if playing.remaining() == 0 || testing.remaining() == 0 || self.parts.tests.has_failed() {
                break;
            }
            let mut line = vec![start];
            let width = WIDTHS[number % WIDTHS.len()];
            playing.start(self.solver.meter());
            self.within(play_steps / LEAST_GAMES, |this| this.play_on(game, &mut line, width, &mut random))?;
            playing.charge(self.solver.meter(), |steps| steps);

            line.shuffle(&mut random);
            testing.start(self.solver.meter());
            self.within(test_steps / LEAST_GAMES, |this| {
                line.iter().try_for_each(|&position| this.test(game, position, weight))
            })?;
            testing.charge(self.solver.meter(), |steps| steps);
        }
        Ok(())
    }

    /// Adds positions to `line` until play ends.
    fn play_on(
        &mut self,
        game: &mut GameFile,
        line: &mut Vec<Position>,
        width: usize,
        random: &mut ChaCha8Rng,
    ) -> Result<(), Error> {
        // Even choices would keep every game near the same line, so each game has a move that it favours.
        let favourite = random.random_range(0..width);
        let loyalty: f64 = random.random();
        while let Some(&last) = line.last() {
            let next = self.successors(game, last, width)?;
            if next.is_empty() {
                break;
            }
            let choice =
                if random.random_bool(loyalty) { favourite } else { random.random_range(0..next.len()) };
            line.push(next[choice % next.len()]);
        }
        Ok(())
    }

    /// The positions that the first moves of either player leave, up to about `most` for each.
    pub(super) fn successors(
        &mut self,
        game: &mut GameFile,
        position: Position,
        most: usize,
    ) -> Result<Vec<Position>, Error> {
        let mut found = Vec::new();
        for &player in players(game) {
            let end = found.len().saturating_add(most);
            game.moves(&position, player, &mut |option| {
                found.extend_from_slice(option.parts);
                if found.len() < end { Continue(()) } else { Break(()) }
            })?;
        }
        self.solver.meter().charge(1 + found.len() as u64)?;
        Ok(found)
    }
}
