//! The depth-first search itself, which stops at the first winning move.

use super::limit::Reading;
use super::sum::Sum;
use super::{Search, reached};
use crate::search::{Halt, place, push};
use crate::value::Form;
use crate::{Game, Limit, Player};

/// A move in a sum.
#[derive(Clone, Copy)]
enum Play {
    /// To an option of the part at this place.
    InPart { place: u32, option: u32 },
    /// To this option of the sum's value.
    InValue(Form),
}

/// A sum being searched.
struct SumFrame {
    sum: Sum,
    mover: Player,
    /// Where its moves start in [`Stack::plays`].
    plays: u32,
    /// Whether a part has options that were not listed.
    more: bool,
}

#[derive(Default)]
struct Stack {
    frames: Vec<SumFrame>,
    /// The moves that each frame has yet to try, with their costs. The one being searched is on top.
    plays: Vec<(i64, Play)>,
}

impl Stack {
    /// Whether play has come back to a landmark. As in Brent's method, the landmark moves up whenever the
    /// height doubles, so that a search that goes round any cycle soon meets it.
    #[inline]
    fn has_returned(&self, sum: &Sum, mover: Player) -> bool {
        let landmark = &self.frames[(1 << self.frames.len().ilog2()) - 1];
        landmark.mover == mover && landmark.sum == *sum
    }
}

/// Whether the player to move wins, or `None` if a frame has been opened to find out.
type Progress<E> = Result<Option<bool>, Halt<E>>;

impl<G: Game> Search<'_, G> {
    /// Whether `mover` wins the sum of `positions`, if no line needs more than `depth` plies or meets a cycle.
    pub fn wins(
        &mut self,
        positions: &[G::Position],
        mover: Player,
        depth: usize,
    ) -> Result<bool, Halt<G::Error>> {
        let mut before = Reading::of(self.meter, self.values);
        let mut parts = Vec::new();
        for position in positions {
            let id = self.sums.parts.id(position, self.meter.budget())?;
            push(&mut parts, id, self.meter.budget())?;
        }
        self.meter.charge(parts.len() as u64)?;
        parts.sort_unstable();
        let root = self.simplified(&parts, Form::ZERO)?;
        let stack = &mut Stack::default();
        let mut solved = self.enter(stack, root, mover)?;
        loop {
            let after = Reading::of(self.meter, self.values);
            self.sums.limit.count(before, after);
            before = after;
            if stack.frames.is_empty() {
                return Ok(solved.expect("a sum is solved or has a frame"));
            }
            solved = self.advance(stack, solved, depth)?;
        }
    }

    /// Tries the next move of the top frame, or closes it. `reply_wins` is the result of the move last tried.
    #[inline]
    fn advance(&mut self, stack: &mut Stack, reply_wins: Option<bool>, depth: usize) -> Progress<G::Error> {
        let wins = reply_wins == Some(false);
        if reply_wins.is_some()
            && let Some((_, Play::InPart { option, .. })) = stack.plays.pop()
        {
            self.sums.parts.history(option).note(wins);
        }
        let frame = &stack.frames[stack.frames.len() - 1];
        if !wins && let Some(&(_, play)) = stack.plays[frame.plays as usize..].last() {
            let next = self.after(&frame.sum, play)?;
            let replier = frame.mover.opponent();
            if stack.has_returned(&next, replier) {
                reached("cycle in search");
                return Err(Halt::Cycle);
            }
            if stack.frames.len() >= depth {
                return Err(Halt::Deep);
            }
            return self.enter(stack, next, replier);
        }
        let SumFrame { sum, mover, plays, more } = stack.frames.pop().expect("there is a top frame");
        stack.plays.truncate(plays as usize);
        if !wins && more {
            self.widen(&sum, mover)?;
            return self.expand(stack, sum, mover);
        }
        self.record(&sum, mover, wins)?;
        Ok(Some(wins))
    }

    /// Starts on a sum. What is known, or what a study of its parts shows, may settle it.
    fn enter(&mut self, stack: &mut Stack, sum: Sum, mover: Player) -> Progress<G::Error> {
        if let Some(wins) = self.look_up(&sum, mover)? {
            return Ok(Some(wins));
        }
        self.invest(&sum)?;
        let simpler = self.simplified(&sum.parts, sum.value)?;
        if simpler != sum
            && let Some(wins) = self.look_up(&simpler, mover)?
        {
            return Ok(Some(wins));
        }
        self.expand(stack, simpler, mover)
    }

    /// Looks up every option of `sum`, and unless that settles it, opens a frame for the unknown ones.
    fn expand(&mut self, stack: &mut Stack, sum: Sum, mover: Player) -> Progress<G::Error> {
        let first = stack.plays.len();
        self.stack_plays(&mut stack.plays, &sum, mover)?;
        let more = sum.parts.iter().any(|&id| !self.sums.parts[id].is_complete(mover));
        let mut height = first;
        for index in first..stack.plays.len() {
            let next = self.after(&sum, stack.plays[index].1)?;
            match self.look_up(&next, mover.opponent())? {
                Some(true) => {}
                Some(false) => {
                    stack.plays.truncate(first);
                    self.record(&sum, mover, true)?;
                    return Ok(Some(true));
                }
                None => {
                    stack.plays.swap(height, index);
                    height += 1;
                }
            }
        }
        stack.plays.truncate(height);
        if height - first > 1 {
            self.sort(&mut stack.plays[first..], &sum, mover)?;
        }
        push(&mut stack.frames, SumFrame { sum, mover, plays: place(first)?, more }, self.meter.budget())?;
        Ok(None)
    }

    /// Stacks `mover`'s moves. Of equal parts, only the first is moved in.
    fn stack_plays(
        &mut self,
        plays: &mut Vec<(i64, Play)>,
        sum: &Sum,
        mover: Player,
    ) -> Result<(), Halt<G::Error>> {
        self.meter.position()?;
        for option in self.values.options(sum.value, mover)? {
            push(plays, (0, Play::InValue(option)), self.meter.budget())?;
        }
        for (index, &id) in sum.parts.iter().enumerate() {
            if index > 0 && sum.parts[index - 1] == id {
                reached("equal parts");
                continue;
            }
            let part = &self.sums.parts[id];
            if part.listed(mover).is_empty() && !part.is_complete(mover) {
                self.list_more(id, mover)?;
            }
            let place = place(index)?;
            let options = self.sums.parts[id].listed(mover);
            self.meter.budget().grow(plays, options.len())?;
            plays.extend(options.map(|option| (0, Play::InPart { place, option })));
        }
        Ok(())
    }

    /// Puts the most promising move on top.
    ///
    /// A move in a number comes last. It cannot be left out, since the parts may add up to a number too.
    fn sort(&mut self, plays: &mut [(i64, Play)], sum: &Sum, mover: Player) -> Result<(), Halt<G::Error>> {
        for (cost, play) in plays.iter_mut() {
            let bonus = match *play {
                Play::InPart { option, .. } => self.sums.parts.history(option).bonus(),
                Play::InValue(_) if self.values.as_number(sum.value).is_some() => {
                    reached("move in a number");
                    *cost = i64::MAX;
                    continue;
                }
                Play::InValue(_) => 0,
            };
            let next = self.after(sum, *play)?;
            *cost = self.cost(&next, mover)? - bonus;
        }
        plays.sort_by_key(|&(cost, _)| cost);
        plays.reverse();
        Ok(())
    }

    /// Lists more options of each part that has more.
    fn widen(&mut self, sum: &Sum, mover: Player) -> Result<(), Halt<G::Error>> {
        reached("wider listing");
        for equal in sum.parts.chunk_by(|a, b| a == b) {
            if !self.sums.parts[equal[0]].is_complete(mover) {
                self.list_more(equal[0], mover)?;
            }
        }
        Ok(())
    }

    /// The sum that `play` leaves.
    #[inline]
    fn after(&mut self, sum: &Sum, play: Play) -> Result<Sum, Limit> {
        self.meter.charge(1 + sum.parts.len() as u64 / 4)?;
        match play {
            Play::InValue(option) => self.simplified(&sum.parts, option),
            Play::InPart { place, option } => {
                let mut next = self.simplified(&sum.parts[..place as usize], sum.value)?;
                for &id in &sum.parts[place as usize + 1..] {
                    self.add(&mut next, id)?;
                }
                self.add_option(&mut next, option)?;
                Ok(next)
            }
        }
    }
}
