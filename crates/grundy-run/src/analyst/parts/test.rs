//! A test of `parts` at one position, which costs little however large the position is.
//!
//! If `parts` is right for all the options of a position, then it is right for the position just when its parts
//! have the value that those options give. Mostly that needs no values at all: moving and then splitting leaves
//! the same sums as splitting and then moving in one part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::ops::ControlFlow::{Break, Continue};

use foldhash::quality::FixedState;
use grundy_core::value::Form;
use grundy_core::{Game, Player};
use hashbrown::{HashMap, HashSet};

use super::super::methods::Methods;
use super::Size;
use crate::Error;
use crate::file::{GameFile, Position};

/// No more options of one position are compared, counting each by the weight of the position.
const MOST_OPTIONS: u64 = 1 << 20;
/// The steps that may go into values at one position, before it is put off.
const VALUE_STEPS: u64 = 20_000;
const MOST_UNDECIDED: usize = 1024;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Undecided {
    magnitude: u64,
    position: Position,
    weight: u64,
}

#[derive(Default)]
pub(super) struct Tests {
    seen: HashSet<Position, FixedState>,
    /// Whether a part leaves neither player a move.
    dead: HashMap<Position, bool, FixedState>,
    /// Positions whose test needs values that were too costly. The smallest comes first.
    undecided: BinaryHeap<Reverse<Undecided>>,
    /// `parts` is wrong here, or somewhere after.
    pub wrong_at: Option<Position>,
    /// With a cycle there is no value to keep.
    met_cycle: bool,
}

impl Tests {
    pub fn has_seen(&self, position: Position) -> bool {
        self.seen.contains(&position)
    }

    pub fn has_failed(&self) -> bool {
        self.wrong_at.is_some() || self.met_cycle
    }
}

/// One player's first moves, each as the sum that it leaves.
struct Options {
    sums: Vec<Vec<Position>>,
    complete: bool,
}

pub(super) fn players(game: &GameFile) -> &'static [Player] {
    if game.rules().partisan { &[Player::Left, Player::Right] } else { &[Player::Left] }
}

impl Methods {
    /// Tests `position`, and puts it off if that needs costly values.
    pub(super) fn test(&mut self, game: &mut GameFile, position: Position, weight: u64) -> Result<(), Error> {
        if self.parts.tests.has_seen(position) || self.parts.tests.has_failed() {
            return Ok(());
        }
        if !self.has_same_moves(game, position, weight)? {
            let compared = self.within(VALUE_STEPS, |this| this.compare_values(game, position, weight))?;
            if compared.is_none() && self.parts.tests.undecided.len() < MOST_UNDECIDED {
                let magnitude = Size::of(game, &[position])?.magnitude;
                self.parts.tests.undecided.push(Reverse(Undecided { magnitude, position, weight }));
            }
        }
        self.parts.tests.seen.insert(position);
        Ok(())
    }

    /// Tests `position`, whatever values that needs.
    pub(super) fn test_in_full(
        &mut self,
        game: &mut GameFile,
        position: Position,
        weight: u64,
    ) -> Result<(), Error> {
        if !self.parts.tests.has_failed() && !self.has_same_moves(game, position, weight)? {
            self.compare_values(game, position, weight)?;
        }
        Ok(())
    }

    pub(super) fn test_undecided(&mut self, game: &mut GameFile) -> Result<(), Error> {
        while let Some(Reverse(Undecided { position, weight, .. })) = self.parts.tests.undecided.pop() {
            if !self.parts.tests.has_failed() {
                self.compare_values(game, position, weight)?;
            }
        }
        Ok(())
    }

    fn options(
        &mut self,
        game: &mut GameFile,
        position: Position,
        player: Player,
        weight: u64,
    ) -> Result<Options, Error> {
        let most = (MOST_OPTIONS / weight).max(1) as usize;
        let mut sums = Vec::new();
        game.moves(&position, player, &mut |option| {
            sums.push(option.parts.to_vec());
            if sums.len() < most { Continue(()) } else { Break(()) }
        })?;
        self.solver.meter().charge(1 + sums.len() as u64)?;
        Ok(Options { complete: sums.len() < most, sums })
    }

    /// Whether the moves of `position` leave the same sums as the moves of its parts.
    fn has_same_moves(
        &mut self,
        game: &mut GameFile,
        position: Position,
        weight: u64,
    ) -> Result<bool, Error> {
        let mut parts = Vec::new();
        game.parts(&position, &mut parts)?;
        if parts == [position] {
            return Ok(true);
        }
        let total = self.fingerprint(game, &parts)?;
        parts.sort_unstable();
        parts.dedup();
        for &player in players(game) {
            let mut in_parts = HashSet::with_hasher(FixedState::default());
            let mut complete = true;
            for &part in &parts {
                let others = total.wrapping_sub(self.fingerprint(game, &[part])?);
                let options = self.options(game, part, player, 1)?;
                complete &= options.complete;
                for sum in &options.sums {
                    in_parts.insert(others.wrapping_add(self.fingerprint_of_parts(game, sum)?));
                }
            }
            let mut whole = HashSet::with_hasher(FixedState::default());
            let options = self.options(game, position, player, weight)?;
            for sum in &options.sums {
                whole.insert(self.fingerprint_of_parts(game, sum)?);
            }
            let has_extra_move = complete && !whole.is_subset(&in_parts);
            let lacks_move = options.complete && !in_parts.is_subset(&whole);
            if has_extra_move || lacks_move {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn fingerprint_of_parts(&mut self, game: &mut GameFile, sum: &[Position]) -> Result<u64, Error> {
        let mut parts = Vec::new();
        for position in sum {
            game.parts(position, &mut parts)?;
        }
        self.solver.meter().charge(4 + parts.len() as u64)?;
        self.fingerprint(game, &parts)
    }

    /// A hash of a sum that ignores the order of its parts, and those in which no one can move.
    fn fingerprint(&mut self, game: &mut GameFile, parts: &[Position]) -> Result<u64, Error> {
        let mut total = 0u64;
        for &part in parts {
            if !self.is_dead(game, part)? {
                total = total.wrapping_add(FixedState::default().hash_one(part));
            }
        }
        Ok(total)
    }

    fn is_dead(&mut self, game: &mut GameFile, part: Position) -> Result<bool, Error> {
        if let Some(&dead) = self.parts.tests.dead.get(&part) {
            return Ok(dead);
        }
        let mut dead = true;
        for player in players(game) {
            game.moves(&part, *player, &mut |_| {
                dead = false;
                Break(())
            })?;
        }
        self.solver.meter().charge(4)?;
        self.parts.tests.dead.insert(part, dead);
        Ok(dead)
    }

    /// Compares the value of `position` by its parts with the value that its options give, each by its parts.
    fn compare_values(&mut self, game: &mut GameFile, position: Position, weight: u64) -> Result<(), Error> {
        let Some(claimed) = self.value(game, &[position])? else { return Ok(()) };
        let mut sides = Vec::new();
        let mut complete = true;
        for &player in players(game) {
            let options = self.options(game, position, player, weight)?;
            complete &= options.complete;
            let mut values = Vec::new();
            let mut known = HashSet::with_hasher(FixedState::default());
            for sum in &options.sums {
                let Some(value) = self.value(game, sum)? else { return Ok(()) };
                if known.insert(value) {
                    values.push(value);
                }
            }
            sides.push(values);
        }
        let is_right = if complete {
            self.solver.values().form(&sides[0], &sides[sides.len() - 1])? == claimed
        } else {
            // No game has the value of one of its options.
            !sides.concat().contains(&claimed)
        };
        if !is_right {
            self.parts.tests.wrong_at = Some(position);
        }
        Ok(())
    }

    fn value(&mut self, game: &mut GameFile, sum: &[Position]) -> Result<Option<Form>, Error> {
        let value = self.solver.form(game, sum)?;
        self.parts.tests.met_cycle |= value.is_none();
        Ok(value)
    }
}
