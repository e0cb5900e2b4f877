//! The mask that divides nimbers into rare and common (Berlekamp, Conway and Guy, *Winning Ways*, chapter 4).

use crate::heap::Split;

/// A nimber is common if it has an odd number of the mask's bits, so two common nimbers never xor to one.
///
/// When all splits take amounts of one parity, the heap's own parity can count as one more bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mask {
    bits: u16,
    /// The parity of the heaps on which rare and common change places.
    flipped: Option<usize>,
}

impl Mask {
    #[inline]
    pub fn is_common(self, heap: usize, nimber: u16) -> bool {
        ((nimber & self.bits).count_ones() % 2 == 1) != (self.flipped == Some(heap % 2))
    }
}

/// The best mask so far, with the heaps that are rare under it.
#[derive(Debug, Default)]
pub(super) struct Census {
    /// For each nimber, how many even and odd heaps have it.
    counts: Vec<[i64; 2]>,
    counted: usize,
    pub mask: Option<Mask>,
    pub rare: Vec<usize>,
}

impl Census {
    /// Following a rare heap costs about as much as scanning this many splits.
    const SPLITS_A_RARE_HEAP: i64 = 16;

    /// A power of two above every nimber counted.
    pub fn width(&self) -> usize {
        self.counts.len()
    }

    /// A number a little above every nimber counted, and at most the width.
    pub fn bound(&self) -> usize {
        let used = self.counts.iter().rposition(|counts| *counts != [0; 2]).map_or(0, |most| most + 1);
        used.next_multiple_of(32).min(self.width())
    }

    /// Counts the new `values`, and chooses the mask again: none, if none is sparse.
    pub fn update(&mut self, values: &[u16], splits: &[Split]) {
        for (heap, &value) in values.iter().enumerate().skip(self.counted) {
            let value = usize::from(value);
            if value >= self.counts.len() {
                self.counts.resize((value + 1).next_power_of_two(), [0; 2]);
            }
            self.counts[value][heap % 2] += 1;
        }
        let best = self.best_mask(values.len() as i64, splits);
        if best != self.mask {
            self.mask = best;
            self.counted = 0;
            self.rare.clear();
        }
        if let Some(mask) = best {
            self.rare
                .extend((self.counted..values.len()).filter(|&heap| !mask.is_common(heap, values[heap])));
        }
        self.counted = values.len();
    }

    fn best_mask(&self, heaps: i64, splits: &[Split]) -> Option<Mask> {
        let parity = splits.first()?.take % 2;
        let flip = splits.iter().all(|split| split.take % 2 == parity).then_some(Some(1 - parity));
        let masks = [None].into_iter().chain(flip).flat_map(|flipped| {
            let sign = |parity| if flipped == Some(parity) { -1 } else { 1 };
            let signed = self.counts.iter().map(|[even, odd]| sign(0) * even + sign(1) * odd);
            // Each entry of the transform is a mask's rare heaps less its common ones.
            (0..=u16::MAX)
                .zip(walsh_transform(signed.collect()))
                .map(move |(bits, lead)| (lead, Mask { bits, flipped }))
        });
        let (lead, mask) = masks.min_by_key(|&(lead, _)| lead)?;
        ((heaps + lead) / 2 * Self::SPLITS_A_RARE_HEAP <= heaps).then_some(mask)
    }
}

fn walsh_transform(mut row: Vec<i64>) -> Vec<i64> {
    for bit in (0..row.len().trailing_zeros()).map(|bit| 1 << bit) {
        for i in (0..row.len()).filter(|i| i & bit == 0) {
            let low = row[i];
            let high = row[i | bit];
            row[i] = low + high;
            row[i | bit] = low - high;
        }
    }
    row
}
