//! The first position of a case, laid out once in a zone that compiled code reads and never changes.

use grundy_core::{Budget, Limit};

use crate::native::arena::{Arena, Full, Items};
use crate::native::context::Context;
use crate::native::layout::Layout;

/// A position with its collections in memory of its own.
pub struct Input {
    /// The words of its parameters.
    pub words: Vec<i64>,
    arena: Arena,
    /// The size of the zone.
    bytes: usize,
    has_sums: bool,
}

impl Input {
    /// `packed` is what [`Layout::pack`] gave. With `has_sums`, the zone's prefix sums follow it.
    pub fn new(layout: &Layout, packed: &[u8], has_sums: bool, budget: &Budget) -> Result<Self, Limit> {
        let mut room = 256 + 16 * packed.len();
        loop {
            let mut input =
                Self { words: Vec::new(), arena: Arena::with_room(room, budget)?, bytes: 0, has_sums };
            if input.lay_out(layout, packed).is_ok() {
                budget.record(input.bytes as u64 / 64);
                return Ok(input);
            }
            room *= 2;
        }
    }

    fn lay_out(&mut self, layout: &Layout, mut packed: &[u8]) -> Result<(), Full> {
        layout.unpack(&mut packed, &mut self.arena, &mut self.words)?;
        // One more word puts the end of the last row inside the zone.
        let last = self.arena.take(1)?;
        self.bytes = self.arena.top - self.arena.start();
        let count = self.bytes / 8;
        let sums = self.arena.take(if self.has_sums { count } else { 0 })?;
        // SAFETY: `count` words end with `last`, and all of them have been written. `sums` has room for as many.
        unsafe {
            last.write(0);
            if self.has_sums {
                let mut total = 0_i64;
                for (index, word) in std::slice::from_raw_parts(last.sub(count - 1), count).iter().enumerate()
                {
                    sums.add(index).write(total);
                    total = total.wrapping_add(*word);
                }
            }
        }
        Ok(())
    }

    /// Whether its prefix sums, which wrap, give every sum of a run exactly.
    pub fn sums_are_exact(&self, layout: &Layout) -> bool {
        !self.has_sums || layout.magnitude(&self.words) <= i64::MAX as u64
    }

    /// Points compiled code at the zone. It must not run once this value is gone.
    pub fn lend_to(&self, context: &mut Context) {
        context.input_start = self.arena.start();
        context.input_bytes = self.bytes;
    }
}

/// The items of a collection, with their layout.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub item: &'a Layout,
    pub words: &'a [i64],
}

impl<'a> Run<'a> {
    /// `word` must be a live collection of the type of `layout`.
    #[inline]
    pub fn of(layout: &'a Layout, word: i64) -> Self {
        let item = &layout.inner()[0];
        // SAFETY: the word is a live collection of such items.
        Self { item, words: unsafe { Items::at(word) }.words(item.width) }
    }

    #[inline]
    pub fn len(self) -> usize {
        if self.item.width == 1 { self.words.len() } else { self.words.len() / self.item.width }
    }

    #[inline]
    pub fn items(self) -> std::slice::ChunksExact<'a, i64> {
        self.words.chunks_exact(self.item.width)
    }

    /// Where `part` starts in this row, which may have lost items at its `front`, its `back` or both.
    #[inline]
    pub fn find(self, part: Self, front: bool, back: bool) -> Option<usize> {
        let spare = self.len().checked_sub(part.len())?;
        let first = if back { 0 } else { spare };
        let last = if front { spare } else { 0 };
        if part.words.is_empty() {
            return Some(first);
        }
        let offset = part.words.as_ptr().addr().wrapping_sub(self.words.as_ptr().addr());
        let shared = offset / (8 * self.item.width);
        if (first..=last).contains(&shared) {
            return Some(shared);
        }
        let stands_at = |start: &usize| {
            let own = self.words[start * self.item.width..].chunks_exact(self.item.width);
            own.zip(part.items()).all(|(a, b)| self.item.compare(a, b).is_eq())
        };
        [last].into_iter().chain(first..last).filter(|start| first <= *start).find(stands_at)
    }

    /// A bit for each item of this collection that `part` has, if it has no others and keeps their order.
    #[inline]
    pub fn select(self, part: Self) -> Option<u128> {
        // Items that came from the input have its very words, so they are seldom compared in depth.
        if self.item.width == 1
            && let Some(mask) = select(self.words.iter(), part.words.iter(), |a, b| a == b)
        {
            return Some(mask);
        }
        select(self.items(), part.items(), |a, b| self.item.compare(a, b).is_eq())
    }
}

#[inline]
fn select<T: Copy>(
    whole: impl Iterator<Item = T>,
    part: impl Iterator<Item = T>,
    equal: impl Fn(T, T) -> bool,
) -> Option<u128> {
    let mut whole = whole.enumerate();
    let mut mask = [0_u64; 2];
    for wanted in part {
        let (place, _) = whole.find(|(_, item)| equal(*item, wanted))?;
        mask[place / 64] |= 1 << (place % 64);
    }
    Some(u128::from(mask[1]) << 64 | u128::from(mask[0]))
}
