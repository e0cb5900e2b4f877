//! Puts each question to the methods in turn.

use std::time::Duration;

use grundy_core::search::{Effort, Meter};
use grundy_core::value::{Form, Values};
use grundy_core::{Game, Goal, Limit, Outcome, Player, Rules, Solver};

use super::parts::Hint;
use crate::Error;
use crate::fast::{Fast, Known};
use crate::file::{GameFile, Position};

/// The nanoseconds that a move is taken to cost, when an effort must be turned into time.
const NATIVE_MOVE: u64 = 50;
const PYTHON_MOVE: u64 = 5000;
/// Added to a fast path's time, so that a busy machine does not cut a small effort short.
const LEAST_SLICE: Duration = Duration::from_millis(10);
/// How long the Python child first searches before a short win is looked for.
const FIRST_SLICE: Duration = Duration::from_millis(500);

/// The method that gave an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    pub name: &'static str,
    /// Whether it rests on a proved period or a closed form, and not on a table that reaches the position.
    pub theorem: bool,
}

impl Path {
    pub(super) const fn named(name: &'static str) -> Self {
        Self { name, theorem: false }
    }
}

/// What a position is worth, in the theory that fits its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Worth {
    Nimber(u64),
    Form(Form),
    /// The first player's lead.
    Score(i128),
}

impl Worth {
    pub fn display(self, values: &mut Values) -> Result<String, Error> {
        Ok(match self {
            Self::Nimber(nimber) => nimber.to_string(),
            Self::Form(form) => values.display(form)?,
            Self::Score(lead) => lead.to_string(),
        })
    }
}

/// All of an analyst but its game, which is lent out while inputs are listed.
pub(super) struct Methods {
    pub solver: Solver<GameFile>,
    pub fast: Fast,
    pub hint: Hint,
    pub path: Path,
}

fn wins(wins: bool) -> Outcome {
    if wins { Outcome::Win } else { Outcome::Loss }
}

impl Methods {
    pub fn new(game: &GameFile) -> Self {
        let solver = Solver::new(game.options().budget.clone());
        Self { solver, fast: Fast::new(game), hint: Hint::new(game), path: Path::named("search") }
    }

    pub fn forget(&mut self, game: &GameFile) {
        self.solver = Solver::new(game.options().budget.clone());
        self.fast = Fast::new(game);
    }

    pub fn within<T>(
        &mut self,
        effort: Effort,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        Meter::within(self, |this| this.solver.meter(), effort, work)
    }

    pub fn outcome(
        &mut self,
        game: &mut GameFile,
        parts: &[Position],
        player: Player,
    ) -> Result<Outcome, Error> {
        if game.rules().goal == Goal::Scoring {
            return self.score(game, parts, player).map(Outcome::of_lead);
        }
        if let Some(outcome) = self.by_fast_path(|fast| fast.outcome(game, parts))? {
            return Ok(outcome);
        }
        self.by_hint(game, parts, |this, game, split| {
            let child = |game: &mut GameFile| match parts {
                [position] if !split => game.searched_outcome(*position, player),
                _ => Ok(searched_nimber(game, parts, split)?.map(|nimber| wins(nimber != 0))),
            };
            this.by_search(game, child, |solver, game| solver.outcome(game, parts, player))
        })
    }

    pub fn nimber(&mut self, game: &mut GameFile, parts: &[Position]) -> Result<Option<u64>, Error> {
        if game.rules() != Rules::default() {
            return Ok(None);
        }
        if let Some(nimber) = self.by_fast_path(|fast| fast.nimber(game, parts))? {
            return Ok(Some(nimber));
        }
        self.by_hint(game, parts, |this, game, split| {
            let child = |game: &mut GameFile| Ok(searched_nimber(game, parts, split)?.map(Some));
            this.by_search(game, child, |solver, game| solver.nimber(game, parts))
        })
    }

    pub fn score(&mut self, game: &mut GameFile, parts: &[Position], player: Player) -> Result<i128, Error> {
        let child = |game: &mut GameFile| match parts {
            [position] => game.searched_score(*position, player),
            _ => Ok(None),
        };
        self.by_search(game, child, |solver, game| solver.score(game, parts, player))
    }

    pub fn worth(
        &mut self,
        game: &mut GameFile,
        parts: &[Position],
    ) -> Result<(Outcome, Option<Worth>), Error> {
        let rules = game.rules();
        if rules.goal == Goal::Scoring {
            let lead = self.score(game, parts, Player::Left)?;
            return Ok((Outcome::of_lead(lead), Some(Worth::Score(lead))));
        }
        if let Some(nimber) = self.nimber(game, parts)? {
            return Ok((wins(nimber != 0), Some(Worth::Nimber(nimber))));
        }
        if rules.partisan
            && let Some(form) = self.by_hint(game, parts, |this, game, _| this.solver.form(game, parts))?
        {
            self.path = Path::named("canonical forms");
            return Ok((wins(self.solver.values().wins(form, Player::Left)?), Some(Worth::Form(form))));
        }
        Ok((self.outcome(game, parts, Player::Left)?, None))
    }

    /// The time that is left of the current effort, if there is one and a move takes this long.
    fn slice(&mut self, nanoseconds: u64) -> Option<Duration> {
        let (moves, time) = self.solver.meter().left();
        let moves = moves.map(|moves| Duration::from_nanos(moves.saturating_mul(nanoseconds)));
        moves.into_iter().chain(time).min()
    }

    /// Ends the current effort, whose `slice` went on work that counted no moves.
    fn give_up(&mut self, slice: Duration, nanoseconds: u64) -> Error {
        let (meter, moves) = (self.solver.meter(), slice.as_nanos() / u128::from(nanoseconds));
        meter.spend(moves as u64).err().unwrap_or_else(|| meter.give_up()).into()
    }

    /// Asks the fast paths, which count no moves, and so are held to an effort by the clock.
    pub fn ask_fast<T>(
        &mut self,
        ask: impl FnOnce(&mut Fast) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(slice) = self.slice(NATIVE_MOVE) else { return ask(&mut self.fast) };
        let budget = self.solver.meter().budget().clone();
        match budget.within(slice + LEAST_SLICE, || ask(&mut self.fast)) {
            Err(error) if error.limit() == Some(Limit::Time) => Err(self.give_up(slice, NATIVE_MOVE)),
            answer => answer,
        }
    }

    fn by_fast_path<T>(
        &mut self,
        ask: impl FnOnce(&mut Fast) -> Result<Option<Known<T>>, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(Known { value, theorem }) = self.ask_fast(ask)? else { return Ok(None) };
        self.path = Path { name: self.fast.path().unwrap_or("a fast path"), theorem };
        Ok(Some(value))
    }

    /// Searches in the Python child if the moves run there and it can, and otherwise with the solver.
    ///
    /// The child only goes depth first. So it works in growing slices of time, and between them the solver
    /// gets a short turn, in which it finds any short win beside an endless line.
    fn by_search<T>(
        &mut self,
        game: &mut GameFile,
        mut child: impl FnMut(&mut GameFile) -> Result<Option<T>, Error>,
        mut solve: impl FnMut(&mut Solver<GameFile>, &mut GameFile) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut slice = FIRST_SLICE;
        while game.searches() {
            self.path = Path::named("search in Python");
            let budget = game.options().budget.clone();
            let time = self.slice(PYTHON_MOVE);
            let answer = budget.within(time.map_or(slice, |time| time.min(slice)), || child(game));
            match answer {
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => break,
                Err(error) if error.limit() != Some(Limit::Time) => return Err(error),
                Err(_) => self.solver.meter().spend(1)?,
            }
            if let Some(time) = time.filter(|&time| time <= slice) {
                return Err(self.give_up(time, PYTHON_MOVE));
            }
            let turn = Effort::moves(u64::MAX).or_time(slice / 8);
            if let Some(answer) = self.solver.within(turn, |solver| solve(solver, game))? {
                return Ok(answer);
            }
            slice *= 8;
        }
        self.path = Path::named("search");
        solve(&mut self.solver, game)
    }
}

/// The nimber of a sum by the Python child's search, unless it hands the question back.
fn searched_nimber(game: &mut GameFile, parts: &[Position], split: bool) -> Result<Option<u64>, Error> {
    if game.rules() != Rules::default() {
        return Ok(None);
    }
    let mut pieces = Vec::new();
    for part in parts {
        if split { game.parts(part, &mut pieces)? } else { pieces.push(*part) }
    }
    let mut sum = 0;
    for piece in pieces {
        let Some(nimber) = game.searched_nimber(piece, split)? else { return Ok(None) };
        sum ^= nimber;
    }
    Ok(Some(sum))
}
