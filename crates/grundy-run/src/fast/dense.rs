//! Any integer positions whose moves go down: a table filled in order by the compiled moves.
//!
//! It needs no forms, but fills the whole box. So one position is solved this way only if a search would visit
//! the whole box too: when its nimber is wanted, and a move lowers each parameter alone by 1.

use std::ops::ControlFlow;

use grundy_core::{Game, Limit, Player};
use grundy_lang::{Annotation, Value};

use super::reading::Forms;
use super::table::{Entries, Table};
use super::{Answer, Moved, Parts, Path};
use crate::Error;
use crate::file::{GameFile, UNSOLVED};

const NAME: &str = "a dense table";
/// The boxes that are filled for one position. A smaller one is not worth compiling for.
const SIZES: std::ops::RangeInclusive<i64> = 1 << 12..=1 << 30;

#[derive(Default)]
struct Dense {
    /// The box that has been solved, and its nimbers.
    sides: Vec<i64>,
    nimbers: Vec<u16>,
    /// Set once a fill has failed, so that no other is tried.
    declined: bool,
}

pub(super) fn recognise(game: &GameFile, _: Option<&Forms>) -> Option<Box<dyn Path>> {
    let on_integers = game.contract().position.iter().all(|field| field.annotation == Annotation::Int);
    on_integers.then(|| Box::new(Dense::default()) as _)
}

/// Fills the box. Running out of memory gives `None`, since a search may need less.
fn fill(game: &mut GameFile, sides: &[i64], nimbers: bool) -> Result<Option<Vec<u16>>, Error> {
    match game.dense(sides, nimbers) {
        Err(error) if error.limit() == Some(Limit::Memory) => Ok(None),
        filled => filled,
    }
}

/// Whether each parameter that is above 0 can be lowered alone by 1.
fn steps_down(game: &mut GameFile, point: &[i64]) -> Result<bool, Error> {
    const MOST_MOVES: usize = 1 << 20;
    let mut position = |lowered: Option<usize>| {
        let values =
            point.iter().enumerate().map(|(axis, at)| Value::Int(at - i64::from(lowered == Some(axis))));
        game.position(&values.collect::<Vec<_>>())
    };
    let lowered = (0..point.len()).filter(|&axis| point[axis] > 0).map(|axis| position(Some(axis)));
    let mut unseen = lowered.collect::<Result<Vec<_>, _>>()?;
    let mut listed = 0;
    let position = position(None)?;
    game.moves(&position, Player::Left, &mut |next| {
        unseen.retain(|step| !next.parts.contains(step));
        listed += 1;
        if unseen.is_empty() || listed == MOST_MOVES {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(unseen.is_empty())
}

impl Dense {
    fn find(&self, point: &[i64]) -> Option<u64> {
        let place = |index, (at, side): (&i64, &i64)| (0..*side).contains(at).then(|| index * side + at);
        let index = point.iter().zip(&self.sides).try_fold(0, place)?;
        self.nimbers.get(index as usize).filter(|&&nimber| nimber != UNSOLVED).map(|&nimber| nimber.into())
    }

    /// Fills a box that holds `point`, if that is worth it. A box is replaced only by one twice its size.
    fn cover(&mut self, game: &mut GameFile, point: &[i64]) -> Result<(), Error> {
        let sides: Vec<i64> = point.iter().map(|at| at.saturating_add(1).max(0)).collect();
        let size = sides.iter().fold(1, |size: i64, &side| size.saturating_mul(side));
        if !self.declined
            && SIZES.contains(&size)
            && size as usize >= 2 * self.nimbers.len()
            && steps_down(game, point)?
        {
            match fill(game, &sides, true)? {
                Some(nimbers) => {
                    self.sides = sides;
                    self.nimbers = nimbers;
                }
                None => self.declined = true,
            }
        }
        Ok(())
    }
}

impl Path for Dense {
    fn solve(&mut self, game: &mut GameFile, parts: &Parts, nimber: bool) -> Result<Option<Answer>, Error> {
        let point = |part: &Vec<Value>| part.iter().map(Value::as_int).collect();
        let Some(points) = parts.iter().map(point).collect::<Option<Vec<Vec<i64>>>>() else {
            return Ok(None);
        };
        let needs_nimbers = nimber || (parts.len() > 1 && game.rules().has_values());
        let volume = |point: &&Vec<i64>| {
            point.iter().fold(1, |size: i64, at| size.saturating_mul(at.saturating_add(1)))
        };
        if needs_nimbers && let Some(largest) = points.iter().max_by_key(volume) {
            self.cover(game, largest)?;
        }
        if self.nimbers.is_empty() {
            return Ok(None);
        }
        let total = points.iter().try_fold(0, |total, point| Some(total ^ self.find(point)?));
        Ok(total.map(|value| Answer { value, theorem: false, path: NAME }))
    }

    /// Always declines. The caller then tries each move, and [`Path::solve`] looks up its result.
    fn winning_moves(&mut self, _: &mut GameFile, _: &Parts, _: &mut Moved) -> Result<Option<()>, Error> {
        Ok(None)
    }

    fn table(&mut self, game: &mut GameFile, up_to: u64, nimbers: bool) -> Result<Option<Table>, Error> {
        let side = i64::try_from(up_to).unwrap_or(i64::MAX).saturating_add(1);
        let dimensions = game.contract().position.len();
        let entries = fill(game, &vec![side; dimensions], nimbers)?.map(Entries::Dense);
        Ok(entries.map(|entries| Table { path: NAME, up_to, dimensions, nimbers, entries }))
    }
}
