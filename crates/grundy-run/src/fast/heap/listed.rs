//! Any moves at all on a heap of a collection: the file lists them for that heap alone.

use std::ops::ControlFlow;

use grundy_core::{Game, Player};
use grundy_lang::Value;
use hashbrown::HashMap;

use super::{Answer, HeapValue, Leaves, Listed, Method, Size, Subject, Want};
use crate::Error;
use crate::file::GameFile;

const NAME: &str = "heap by heap";
/// A heap with more moves than this is left to a search, which need not look at them all.
const MOST_MOVES: usize = 1 << 20;

struct ByListing {
    /// A position of the game, in which the collection is parameter `slot`.
    position: Vec<Value>,
    slot: usize,
    nimbers: HashMap<Size, HeapValue>,
    /// The least heap that has been declined. Larger ones are not tried.
    too_large: Size,
}

pub(super) fn recognise(subject: &Subject) -> Option<Box<dyn Method>> {
    let (slot, position) = subject.bag?;
    let mut position = position.to_vec();
    position[slot] = Value::Row(Vec::new());
    Some(Box::new(ByListing { position, slot, nimbers: HashMap::new(), too_large: Size::MAX }))
}

impl ByListing {
    /// What each move from `heap` leaves, if those are few and all nearer to 0, so that play ends.
    fn options(&mut self, game: &mut GameFile, heap: Size) -> Result<Option<Vec<Vec<Size>>>, Error> {
        let Ok(size) = i64::try_from(heap) else { return Ok(None) };
        self.position[self.slot] = Value::Row(vec![size.into()]);
        let position = game.position(&self.position)?;
        let mut results = Vec::new();
        game.moves(&position, Player::Left, &mut |next| {
            results.extend_from_slice(next.parts);
            if results.len() > MOST_MOVES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if results.len() > MOST_MOVES {
            return Ok(None);
        }
        let smaller = |left: &Value| left.as_int().map(Size::from).filter(|left| (0..heap).contains(left));
        let left = |result| {
            Ok(game.values(result)?[self.slot].items().and_then(|left| left.iter().map(smaller).collect()))
        };
        results.into_iter().map(left).collect()
    }

    fn total(&self, heaps: &[Size]) -> Option<HeapValue> {
        heaps.iter().try_fold(0, |total, heap| Some(total ^ self.nimbers.get(heap)?))
    }

    /// Depth first with its own stack. Each heap is listed at most twice.
    fn nimber(&mut self, game: &mut GameFile, heap: Size) -> Result<Option<HeapValue>, Error> {
        let budget = game.options().budget.clone();
        let mut stack = vec![heap];
        while let Some(&top) = stack.last() {
            if self.nimbers.contains_key(&top) {
                stack.pop();
                continue;
            }
            let Some(options) = self.options(game, top)? else { return Ok(None) };
            budget.spend(4 + 4 * options.len() as u64)?;
            if let Some(mut values) =
                options.iter().map(|left| self.total(left)).collect::<Option<Vec<HeapValue>>>()
            {
                values.sort_unstable();
                self.nimbers.insert(
                    top,
                    values.into_iter().fold(0, |mex, value| mex + HeapValue::from(value == mex)),
                );
                budget.count(1);
                continue;
            }
            // Solve the smallest heap first, so that larger ones seldom need to push it again.
            let mut unknown: Vec<Size> =
                options.into_iter().flatten().filter(|left| !self.nimbers.contains_key(left)).collect();
            unknown.sort_unstable_by(|a, b| b.cmp(a));
            unknown.dedup();
            budget.grow(&mut stack, unknown.len())?;
            stack.extend(unknown);
        }
        Ok(self.total(&[heap]))
    }
}

impl Method for ByListing {
    fn solve(&mut self, game: &mut GameFile, heap: Size, want: Want) -> Result<Option<Answer>, Error> {
        if want == Want::MisereNim || game.contract().misere || heap >= self.too_large {
            return Ok(None);
        }
        let nimber = self.nimber(game, heap)?;
        if nimber.is_none() {
            self.too_large = heap;
        }
        Ok(nimber.map(|value| Answer { value, theorem: false, path: NAME }))
    }

    fn moves_to(
        &mut self,
        game: &mut GameFile,
        heap: Size,
        _: Want,
        target: HeapValue,
        leaves: &mut Leaves,
    ) -> Listed {
        for left in self.options(game, heap)?.unwrap_or_default() {
            if self.total(&left) == Some(target) && leaves(game, &left)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
