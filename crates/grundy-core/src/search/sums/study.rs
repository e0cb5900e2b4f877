//! Studies the whole tree of a part, to find its canonical form, or else its twin and its negative.
//!
//! That needs every option, where an outcome needs one good move. So a part is studied only for about as long as
//! search has already spent on sums that hold it beside other parts. Small parts soon earn that, and one large
//! board never does.

use super::parts::PartId;
use super::sum::{PartIds, Sum};
use super::{Search, reached};
use crate::Player::{self, Left, Right};
use crate::search::{Halt, push};
use crate::value::Form;
use crate::{Game, Limit};

/// For each move of a sum, a part earns this many steps for each part beside it.
const CREDIT_A_MOVE: u64 = 3;
/// The replies to each move that a study must be able to afford before it starts.
const MOST_REPLIES: u64 = 16;
/// Search has no hope in a sum of more parts than this, so forms are used whatever their size.
const MOST_PARTS: usize = if cfg!(test) { 5 } else { 16 };

/// Left's options and Right's, each sorted. Parts with the same tree are equal.
pub(super) type Tree = [Vec<Sum>; 2];

/// A part being studied, and the first of its options that may have a part that is not yet studied.
struct StudyFrame {
    id: PartId,
    player: Player,
    option: u32,
}

impl<G: Game> Search<'_, G> {
    /// Credits the parts of `sum` with the work of searching it, and studies those whose credit has doubled.
    pub(super) fn invest(&mut self, sum: &Sum) -> Result<(), Halt<G::Error>> {
        if sum.parts.len() < 2 {
            return Ok(());
        }
        if sum.parts.len() > MOST_PARTS {
            self.sums.limit.lift();
        }
        let mut moves = 0;
        for &id in &sum.parts {
            moves += self.moves_of_both(id)?;
        }
        let earned = moves * (sum.parts.len() as u64 - 1) * CREDIT_A_MOVE;
        for &id in &sum.parts {
            let part = &mut self.sums.parts[id];
            let before = part.credit;
            let credit = u32::try_from(u64::from(before) + earned).unwrap_or(u32::MAX);
            part.credit = credit;
            let has_doubled = credit.leading_zeros() < before.leading_zeros();
            let own_moves = self.moves_of_both(id)?;
            // Less would hardly cover two plies, unless the part is so wide that its options share most replies.
            let least = own_moves * own_moves.min(MOST_REPLIES);
            if has_doubled && u64::from(credit) >= least {
                self.study(id, credit.into())?;
            }
        }
        Ok(())
    }

    fn moves_of_both(&mut self, id: PartId) -> Result<u64, Halt<G::Error>> {
        Ok(self.mobility(id)?.into_iter().map(u64::from).sum())
    }

    /// Studies `root` and the parts that follow from it, the last first, for about `allowance` steps.
    fn study(&mut self, root: PartId, allowance: u64) -> Result<(), Halt<G::Error>> {
        let mut frames = Vec::new();
        let result = self.study_on(&mut frames, root, self.meter.work() + allowance);
        // Every part on the way to a cycle leads to one too, and stays open.
        if !matches!(result, Err(Halt::Cycle)) {
            for frame in frames {
                self.sums.parts[frame.id].is_open = false;
            }
        }
        result
    }

    fn study_on(
        &mut self,
        frames: &mut Vec<StudyFrame>,
        root: PartId,
        end: u64,
    ) -> Result<(), Halt<G::Error>> {
        let mut next = self.unstudied(&[root])?;
        loop {
            if let Some(id) = next.take() {
                push(frames, StudyFrame { id, player: Left, option: 0 }, self.meter.budget())?;
                self.sums.parts[id].is_open = true;
            }
            let Some(frame) = frames.last_mut() else { return Ok(()) };
            if self.meter.work() > end {
                return Ok(());
            }
            self.meter.tick()?;
            let part = &self.sums.parts[frame.id];
            let options = part.listed(frame.player);
            if !part.is_complete(frame.player) {
                self.list_more(frame.id, frame.player)?;
            } else if frame.option < options.end - options.start {
                next = self.unstudied(self.sums.parts.result(options.start + frame.option))?;
                frame.option += u32::from(next.is_none());
            } else if frame.player == Left {
                frame.player = Right;
                frame.option = 0;
            } else {
                self.conclude(frame.id)?;
                frames.pop();
            }
        }
    }

    /// The first of `parts` that needs study.
    fn unstudied(&self, parts: &[PartId]) -> Result<Option<PartId>, Halt<G::Error>> {
        for &id in parts {
            let id = self.sums.parts[id].twin.unwrap_or(id);
            let part = &self.sums.parts[id];
            if part.is_open {
                reached("cycle in study");
                return Err(Halt::Cycle);
            }
            if part.form.is_none() && part.studied < self.sums.limit.size() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Ends the study of a part, all of whose followers are studied. It gets a form if theirs are small.
    fn conclude(&mut self, id: PartId) -> Result<(), Limit> {
        let tree = [self.options_as_sums(id, Left)?, self.options_as_sums(id, Right)?];
        if tree.iter().flatten().all(|option| option.parts.is_empty()) {
            let [left, right] =
                tree.each_ref().map(|side| side.iter().map(|option| option.value).collect::<Vec<_>>());
            let form = self.values.form(&left, &right)?;
            self.sums.limit.note_form(self.values.size(form));
            self.sums.parts[id].form = Some(form);
        }
        if self.sums.parts[id].studied == 0 && self.small_form(id).is_none() {
            self.match_tree(id, &tree)?;
        }
        self.sums.parts[id].studied = self.sums.limit.size();
        self.sums.parts[id].is_open = false;
        Ok(())
    }

    fn options_as_sums(&mut self, id: PartId, player: Player) -> Result<Vec<Sum>, Limit> {
        let listed = self.sums.parts[id].listed(player);
        let mut options = Vec::new();
        self.meter.budget().grow(&mut options, listed.len())?;
        for option in listed {
            let mut sum = Sum::of_value(Form::ZERO);
            self.add_option(&mut sum, option)?;
            options.push(sum);
        }
        options.sort_unstable();
        options.dedup();
        Ok(options)
    }

    /// Looks for an earlier part with this tree, and else for one with the players' roles swapped.
    fn match_tree(&mut self, id: PartId, tree: &Tree) -> Result<(), Limit> {
        if let Some(twin) = self.sums.trees.get(tree) {
            self.sums.parts[id].twin = Some(twin).filter(|&twin| twin != id);
            return Ok(());
        }
        self.sums.trees.set(tree, id, self.meter.budget())?;
        if let Some(left) = self.negated(&tree[Right as usize])?
            && let Some(right) = self.negated(&tree[Left as usize])?
            && let Some(negative) = self.sums.trees.get(&[left, right])
        {
            self.sums.parts[id].negative = Some(negative);
            self.sums.parts[negative].negative = Some(id);
        }
        Ok(())
    }

    /// The negatives of `options`, sorted, if those of all their parts are known.
    fn negated(&mut self, options: &[Sum]) -> Result<Option<Vec<Sum>>, Limit> {
        let mut negated = Vec::new();
        for option in options {
            let parts = option.parts.iter().map(|&id| self.sums.parts[id].negative);
            let Some(mut parts) = parts.collect::<Option<PartIds>>() else { return Ok(None) };
            parts.sort_unstable();
            negated.push(Sum { parts, value: self.values.negate(option.value)? });
        }
        negated.sort_unstable();
        Ok(Some(negated))
    }
}
