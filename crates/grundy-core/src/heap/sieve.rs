//! Who wins a subtraction game, by a sieve: a heap is won if it is a lost heap plus a take.
//!
//! The won heaps are the sum of two sets, so a tile of them is the union of shifted windows of one set's
//! bitset, a window for each member of the other. The smaller set supplies the shifts.

use rayon::prelude::*;

use super::{Period, zeros};
use crate::budget::{Budget, Limit};
use crate::kernels::{Level, WIDE_BITS as TILE, WIDE_BYTES, Wide, or_columns};

/// The number of tiles in a batch. Their moves to losses in earlier batches are found together, in parallel.
const BATCH_TILES: usize = 128;
/// The numbers of windows per tile from which it pays to use threads, and to work in cache-sized blocks.
const WINDOWS_FOR_THREADS: usize = 1024;
const WINDOWS_FOR_BLOCKS: usize = 2048;
/// The number of windows of each column that are joined for every tile before going on to the next windows.
/// Neighbouring tiles read neighbouring bytes, so these stay in the cache.
const BLOCK: usize = 48;

/// The heaps of a subtraction game that the player to move loses.
#[derive(Debug)]
pub struct Losses {
    lost: Set,
    heaps: usize,
    count: usize,
}

impl Losses {
    /// Solves the heaps below `heaps`, when a move takes one of `takes` and no more than there is.
    /// Whoever cannot move loses, or if `misere` wins.
    ///
    /// Costs a vector step for each 256 heaps and each take or lost heap, whichever are fewer.
    ///
    /// # Panics
    ///
    /// If a take is 0.
    pub fn sieve(takes: &[usize], heaps: usize, misere: bool, budget: &Budget) -> Result<Self, Limit> {
        assert!(!takes.contains(&0), "a move must take something");
        let mut sorted: Vec<usize> = takes.iter().copied().filter(|&take| take < heaps).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let mut sieve = Sieve {
            level: Level::best(),
            takes: Set::new(heaps, sorted.len(), budget)?,
            lost: Set::new(heaps, sorted.len(), budget)?,
            first_loss: if misere { sorted.first().map_or(heaps, |&take| take) } else { 0 },
            small_takes: sorted.iter().copied().take_while(|&take| take < TILE).collect(),
        };
        for take in sorted {
            sieve.takes.push(take);
        }
        for start in (0..heaps).step_by(BATCH_TILES * TILE) {
            sieve.solve_batch(start, heaps.min(start + BATCH_TILES * TILE), budget)?;
        }
        Ok(Self { count: sieve.lost.count, lost: sieve.lost, heaps })
    }

    /// Whether the player to move loses `heap`, if it was solved.
    pub fn is_lost(&self, heap: usize) -> Option<bool> {
        (heap < self.heaps).then(|| self.lost.contains(heap))
    }

    /// How many of the heaps solved are lost.
    pub fn count(&self) -> usize {
        self.count
    }

    /// A repeat in the outcomes, as [`Period::seen`] finds it.
    pub fn seen_period(&self) -> Option<Period> {
        Period::seen_in(self.heaps, |heap| self.lost.contains(heap))
    }
}

/// A set of numbers that are added in order: a bitset, and while it is small a list of shifts too.
#[derive(Debug)]
struct Set {
    /// The bits, with an empty window before them.
    bytes: Vec<u8>,
    /// The members, grouped by shift: a member `8 * q - shift` is stored as `q` in `columns[shift]`.
    columns: [Vec<usize>; 8],
    count: usize,
    most_listed: usize,
}

impl Set {
    fn new(bound: usize, most_listed: usize, budget: &Budget) -> Result<Self, Limit> {
        let bytes = zeros(bound / 8 + 3 * WIDE_BYTES, budget)?;
        Ok(Self { bytes, columns: Default::default(), count: 0, most_listed })
    }

    fn contains(&self, number: usize) -> bool {
        self.bytes[WIDE_BYTES + number / 8] >> (number % 8) & 1 == 1
    }

    fn push(&mut self, number: usize) {
        self.bytes[WIDE_BYTES + number / 8] |= 1 << (number % 8);
        self.count += 1;
        if self.count <= self.most_listed {
            self.columns[number.wrapping_neg() % 8].push(number.div_ceil(8));
        }
    }

    /// The listed members below `end`, and perhaps a few more.
    fn below(&self, end: usize) -> [&[usize]; 8] {
        self.columns
            .each_ref()
            .map(|column| &column[..column.partition_point(|&back| back <= end.div_ceil(8))])
    }
}

struct Sieve {
    level: Level,
    takes: Set,
    lost: Set,
    small_takes: Vec<usize>,
    first_loss: usize,
}

impl Sieve {
    fn solve_batch(&mut self, start: usize, end: usize, budget: &Budget) -> Result<(), Limit> {
        let tiles = (start..end).step_by(TILE);
        let windows = size(self.shifts(end).0);
        let late = size(self.takes.below(end - start));
        let mut early = Vec::new();
        if windows >= WINDOWS_FOR_THREADS && windows >= late {
            let starts = Vec::from_iter(tiles.clone());
            let threads = rayon::current_num_threads();
            if threads > 1 {
                let shares = starts.par_chunks(starts.len().div_ceil(threads));
                early = shares.flat_map_iter(|share| self.won_in_blocks(share)).collect();
            } else if windows >= WINDOWS_FOR_BLOCKS {
                early = self.won_in_blocks(&starts);
            }
        }
        for (index, tile) in tiles.enumerate() {
            let won = match early.get(index) {
                // Only moves to this batch's own losses remain, and their takes are shorter than the batch.
                Some(&won) => self.join(won, tile, self.takes.below(tile + TILE - start), &self.lost),
                None => self.won(tile),
            };
            self.finish(won, tile, end.min(tile + TILE));
            budget.spend((TILE / 16 + windows * TILE / 32_768) as u64)?;
        }
        budget.count((end - start) as u64);
        Ok(())
    }

    /// The shorter of the two lists, as far as heaps below `end` need it, and the other set.
    fn shifts(&self, end: usize) -> ([&[usize]; 8], &Set) {
        let takes = self.takes.below(end);
        if self.lost.count < size(takes) { (self.lost.below(end), &self.takes) } else { (takes, &self.lost) }
    }

    /// The heaps of a tile that have a move to a loss that is already known.
    fn won(&self, tile: usize) -> Wide {
        let (shifts, other) = self.shifts(tile + TILE);
        self.join(Wide::default(), tile, shifts, other)
    }

    /// [`Sieve::won`] for each of some neighbouring tiles.
    fn won_in_blocks(&self, tiles: &[usize]) -> Vec<Wide> {
        let shifts = Vec::from_iter(tiles.iter().map(|tile| self.shifts(tile + TILE)));
        let longest = shifts.iter().flat_map(|(columns, _)| columns.map(<[_]>::len)).max().unwrap_or(0);
        let mut won = vec![Wide::default(); tiles.len()];
        for first in (0..longest).step_by(BLOCK) {
            for ((won, &tile), (columns, other)) in won.iter_mut().zip(tiles).zip(&shifts) {
                let block =
                    columns.map(|column| &column[first.min(column.len())..(first + BLOCK).min(column.len())]);
                *won = self.join(*won, tile, block, other);
            }
        }
        won
    }

    fn join(&self, mut won: Wide, tile: usize, shifts: [&[usize]; 8], other: &Set) -> Wide {
        or_columns(self.level, &mut won, &other.bytes, WIDE_BYTES + tile / 8, shifts);
        won
    }

    /// Finds a tile's losses in order; each may win later heaps of the same tile.
    fn finish(&mut self, mut won: Wide, tile: usize, end: usize) {
        for word in 0..(end - tile).div_ceil(64) {
            while won[word] != u64::MAX {
                let lane = 64 * word + won[word].trailing_ones() as usize;
                won[word] |= 1 << (lane % 64);
                if (self.first_loss..end).contains(&(tile + lane)) {
                    self.lost.push(tile + lane);
                    for later in
                        self.small_takes.iter().map(|take| lane + take).take_while(|&later| later < TILE)
                    {
                        won[later / 64] |= 1 << (later % 64);
                    }
                }
            }
        }
    }
}

fn size(columns: [&[usize]; 8]) -> usize {
    columns.iter().map(|column| column.len()).sum()
}
