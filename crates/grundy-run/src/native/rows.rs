//! The code of a short row: its items at one width, the first highest, and below them their count.
//!
//! The width is the most that the count leaves room for. So a move that keeps the count keeps the width, and
//! compiled code can put its result together from pieces of the code.

use super::bits::below;

pub const COUNT_BITS: u32 = 6;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Row {
    pub items: u64,
    pub count: u32,
    /// 0 for an empty row.
    pub width: u32,
}

#[inline]
fn width(count: u32, share: u32) -> u32 {
    share.saturating_sub(COUNT_BITS).checked_div(count).unwrap_or(0)
}

/// The code of at most 63 items, if it fits `share` bits.
#[inline]
pub fn pack(items: impl ExactSizeIterator<Item = u64>, share: u32) -> Option<u64> {
    let count = items.len() as u32;
    let width = width(count, share);
    let (bits, all) = items.fold((0_u64, 0), |(bits, all), item| (bits << width | item, all | item));
    (all >> width == 0 && (width > 0 || count == 0)).then_some(bits << COUNT_BITS | u64::from(count))
}

impl Row {
    pub const EMPTY: Self = Self { items: 0, count: 0, width: 0 };

    #[inline]
    pub fn decode(code: u64, share: u32) -> Self {
        let count = (code & below(COUNT_BITS)) as u32;
        Self { items: code >> COUNT_BITS, count, width: width(count, share) }
    }

    #[inline]
    pub fn unpack(self) -> impl ExactSizeIterator<Item = u64> {
        let mut bits = self.items.rotate_right(self.count * self.width);
        (0..self.count).map(move |_| {
            bits = bits.rotate_left(self.width);
            bits & below(self.width)
        })
    }

    /// The code of `count` items that were packed at this row's width, if none of them was too wide.
    #[inline]
    pub fn edited(self, [items, count, all]: [u64; 3], share: u32) -> Option<u64> {
        match () {
            () if all >> self.width != 0 => None,
            () if count == u64::from(self.count) => Some(items << COUNT_BITS | count),
            () => self.repacked(items, count, share),
        }
    }

    #[inline(never)]
    fn repacked(self, items: u64, count: u64, share: u32) -> Option<u64> {
        let whole = count < 64 && count as u32 * self.width <= u64::BITS;
        whole.then(|| pack(Self { items, count: count as u32, ..self }.unpack(), share))?
    }
}
