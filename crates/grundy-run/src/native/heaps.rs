//! The code of small `Heaps`: the heap of size a at place i sets bit a + i - 1.

use super::bits::{below, deposit};
use super::inline::BITS;
use crate::position::Position;

/// What a heap adds to a shelf's number beside its size. It is odd, and large enough that heaps whose
/// totals and counts are both near get different shelves.
const SHELF_STEP: i64 = 37;

#[inline]
pub fn pack(sizes: impl ExactSizeIterator<Item = i64>, largest: i64) -> Option<u64> {
    (largest <= i64::from(BITS) + 1 - sizes.len() as i64)
        .then(|| sizes.zip(-1..).fold(0, |bits, (size, place)| bits | 1 << (size + place)))
}

/// Heaps with the same total and count share a shelf. A move changes both by little, so a table that is
/// filled in order of size works on a few shelves at a time, which stay in the cache.
#[inline]
pub fn shelf(sizes: impl Iterator<Item = i64>) -> u8 {
    sizes.fold(0, |shelf: u8, size| shelf.wrapping_add(if size == 0 { 0 } else { (size + SHELF_STEP) as u8 }))
}

/// [`edited`] for the key of lone `Heaps`, whose code is `bits`.
#[inline(always)]
pub fn edited_key(
    key: Position,
    bits: u64,
    sizes: &[i64],
    removed: [i64; 2],
    added: [i64; 2],
) -> Option<Position> {
    let bits = edited(bits, sizes, removed, added)?;
    let before = key.shelf().unwrap_or_else(|| shelf(sizes.iter().copied()));
    let taken = removed.map(|place| sizes.get(place as usize).copied().unwrap_or(0));
    let after = before.wrapping_sub(shelf(taken.into_iter())).wrapping_add(shelf(added.into_iter()));
    Some(Position::on_shelf(bits, after))
}

/// The bits of `Heaps` after a move that takes out the places `removed` and puts in `added`, if they
/// still fit. A place of -1 and a size of 0 stand for none.
#[inline(always)]
fn edited(mut bits: u64, sizes: &[i64], removed: [i64; 2], added: [i64; 2]) -> Option<u64> {
    let mut remove = |place: i64| {
        if let Some(size) = sizes.get(place as usize) {
            let kept = below((size + place - 1) as u32);
            bits = bits & kept | bits >> 1 & !kept;
        }
    };
    remove(removed[0].max(removed[1]));
    remove(removed[0].min(removed[1]));
    for &size in &added {
        if size == 0 {
            continue;
        }
        if size > i64::from(BITS) || bits >> (BITS - 1) != 0 {
            return None;
        }
        // Each 0 raises the size by one, so the new heap's 1 can stand just before the `size`th of them.
        let bit = deposit(1 << (size - 1), !bits).trailing_zeros();
        if bit >= BITS {
            return None;
        }
        bits = bits & below(bit) | 1 << bit | (bits & !below(bit)) << 1;
    }
    Some(bits)
}

/// The moves of one listing that picked two heaps. `pick` gives each pair both ways round, and most games
/// then make the same move twice.
#[derive(Default)]
pub struct Pairs {
    listing: i64,
    /// For each pair of places i < j: the first size added, the listing that last picked the pair, and the
    /// second size. The sizes are kept apart, or they would be read as one vector, which waits for compiled
    /// code's two stores.
    made: Vec<[i64; 3]>,
}

impl Pairs {
    #[inline]
    pub fn begin(&mut self) {
        self.listing += 1;
    }

    /// Whether this listing has made the same move with the places swapped. Both places are below 64.
    #[inline(always)]
    pub fn repeats(&mut self, [i, j]: [i64; 2], [a, b]: [i64; 2]) -> bool {
        if j < 0 {
            return false;
        }
        if self.made.is_empty() {
            self.made = vec![[0; 3]; 64 * 64];
        }
        if i < j {
            self.made[(64 * i + j) as usize] = [a, self.listing, b];
        }
        i > j
            && matches!(self.made[(64 * j + i) as usize], [x, listing, y] if (x, listing, y) == (a, self.listing, b))
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn editing_a_key_agrees_with_packing_the_edited() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let pack = |sizes: &[i64]| super::pack(sizes.iter().copied(), sizes.last().copied().unwrap_or(0));
        let mut edits = 0;
        for _ in 0..20_000 {
            let top = random.random_range(1..60);
            let mut sizes: Vec<i64> =
                (0..random.random_range(2..30)).map(|_| random.random_range(1..=top)).collect();
            sizes.sort_unstable();
            let Some(bits) = pack(&sizes) else { continue };
            let first = random.random_range(0..sizes.len() as i64);
            let removed = [
                first,
                Some(random.random_range(-1..sizes.len() as i64)).filter(|&j| j != first).unwrap_or(-1),
            ];
            let added = [random.random_range(0..70), random.random_range(0..3)];
            let kept =
                sizes.iter().zip(0..).filter(|(_, place)| !removed.contains(place)).map(|(size, _)| *size);
            let mut after: Vec<i64> = kept.chain(added).filter(|size| *size > 0).collect();
            after.sort_unstable();
            assert_eq!(edited(bits, &sizes, removed, added), pack(&after), "{sizes:?} {removed:?} {added:?}");
            edits += 1;
        }
        assert!(edits > 10_000);
    }
}
