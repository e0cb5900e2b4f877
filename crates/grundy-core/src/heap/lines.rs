//! Nimbers of games whose moves slide along lines, such as Wythoff's, with one bitset for each line.

use super::zeros;
use crate::budget::{Budget, Limit};
use crate::kernels::{Chunk, Level};

/// The nimbers of all points of a box, with the last coordinate changing fastest.
///
/// Coordinate `i` is below `sides[i]`. A move subtracts any positive multiple of one of `directions` that
/// leaves no coordinate negative. A point costs a vector step for each direction and each 256 nimbers.
///
/// # Panics
///
/// If a direction is zero or has the wrong length.
pub fn slide_nimbers(sides: &[usize], directions: &[Vec<usize>], budget: &Budget) -> Result<Vec<u32>, Limit> {
    for direction in directions {
        assert!(direction.len() == sides.len(), "a direction needs an entry for each coordinate");
        assert!(direction.iter().any(|&step| step > 0), "a direction must not be zero");
    }
    let points =
        sides.iter().try_fold(1usize, |points, &side| points.checked_mul(side)).ok_or(Limit::Memory)?;
    let mut nimbers = zeros(points, budget)?;
    if points == 0 {
        return Ok(nimbers);
    }
    let Some((&row_length, outer_sides)) = sides.split_last() else {
        return Ok(nimbers);
    };
    let mut lines = Lines::new(sides, directions, budget)?;
    let mut outer = vec![0; outer_sides.len()];
    let level = Level::best();
    for row in nimbers.chunks_mut(row_length) {
        lines.begin_row(&outer);
        for (index, piece) in row.chunks_mut(POINTS_BETWEEN_CHECKS).enumerate() {
            level.run(
                #[inline(always)]
                || lines.fill(piece, index * POINTS_BETWEEN_CHECKS),
            );
            budget.count(piece.len() as u64);
            budget.spend(1 + piece.len() as u64 / 4)?;
        }
        for (coordinate, &side) in outer.iter_mut().zip(outer_sides).rev() {
            *coordinate = (*coordinate + 1) % side;
            if *coordinate > 0 {
                break;
            }
        }
    }
    Ok(nimbers)
}

const POINTS_BETWEEN_CHECKS: usize = 1 << 14;

/// A ring buffer of bitsets for the lines in one direction. Neighbours on a line are a fixed number of points
/// apart in the table, so a ring of that many bitsets hands each point the one that its neighbour used.
#[derive(Clone, Copy)]
struct Ring<'a> {
    direction: &'a [usize],
    /// Its bitsets are those from `first` up to `end`.
    first: usize,
    end: usize,
    /// The next point's bitset.
    line: usize,
    /// In the current row, points before this one are the first of their lines.
    fresh: usize,
}

struct Lines<'a> {
    rings: Vec<Ring<'a>>,
    seen: Seen,
}

/// For each line, the nimbers on it so far.
struct Seen {
    /// Every line's first chunk, then every line's second, and so on, so that a row reads them in order.
    chunks: Vec<Chunk>,
    /// For each line, a count of leading chunks that are known to be full.
    full: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(sides: &[usize], directions: &'a [Vec<usize>], budget: &Budget) -> Result<Self, Limit> {
        let longest = |direction: &[usize]| {
            direction
                .iter()
                .zip(sides)
                .filter_map(|(&step, side)| (side - 1).checked_div(step))
                .min()
                .unwrap_or(0)
        };
        // A nimber is at most the number of moves.
        let most: usize = directions.iter().map(|direction| longest(direction)).sum();
        u32::try_from(most).map_err(|_| Limit::Memory)?;
        let mut rings = Vec::new();
        let mut lines = 0;
        for direction in directions.iter().filter(|direction| longest(direction) > 0) {
            let gap = direction.iter().zip(sides).fold(0, |gap, (step, side)| gap * side + step);
            rings.push(Ring { direction, first: lines, end: lines + gap, line: lines, fresh: 0 });
            lines += gap;
        }
        let chunks = zeros(lines.saturating_mul(most / Chunk::BITS + 2), budget)?;
        Ok(Self { rings, seen: Seen { chunks, full: zeros(lines, budget)? } })
    }

    fn begin_row(&mut self, outer: &[usize]) {
        for ring in &mut self.rings {
            let has_neighbours =
                outer.iter().zip(ring.direction).all(|(coordinate, step)| coordinate >= step);
            ring.fresh = if has_neighbours { ring.direction[outer.len()] } else { usize::MAX };
        }
    }

    /// Solves the points of the current row from `column` on.
    #[inline(always)]
    fn fill(&mut self, nimbers: &mut [u32], column: usize) {
        // With a known number of rings, the loops over them are unrolled and their state is in registers.
        match self.rings.len() {
            2 => self.fill_with::<2>(nimbers, column),
            3 => self.fill_with::<3>(nimbers, column),
            4 => self.fill_with::<4>(nimbers, column),
            _ => self.seen.fill(&mut self.rings, nimbers, column),
        }
    }

    #[inline(always)]
    fn fill_with<const RINGS: usize>(&mut self, nimbers: &mut [u32], column: usize) {
        let mut rings: [Ring; RINGS] = std::array::from_fn(|ring| self.rings[ring]);
        self.seen.fill(&mut rings, nimbers, column);
        self.rings.copy_from_slice(&rings);
    }
}

impl Seen {
    #[inline(always)]
    fn fill(&mut self, rings: &mut [Ring], nimbers: &mut [u32], column: usize) {
        let chunks = self.chunks.as_mut_slice();
        let full = self.full.as_mut_slice();
        let lines = full.len();
        for (column, nimber) in (column..).zip(nimbers) {
            let mut level = 0;
            for ring in &*rings {
                if column < ring.fresh {
                    for chunk in chunks[ring.line..].iter_mut().step_by(lines) {
                        *chunk = Chunk::default();
                    }
                    full[ring.line] = 0;
                }
                level = level.max(full[ring.line]);
            }
            let union = loop {
                let mut union = Chunk::default();
                for ring in &*rings {
                    union = union.union(chunks[level * lines + ring.line]);
                }
                if !union.is_full() {
                    break union;
                }
                level += 1;
            };
            let (mex, only) = union.mex();
            *nimber = (level * Chunk::BITS + mex) as u32;
            for ring in &mut *rings {
                let chunk = &mut chunks[level * lines + ring.line];
                *chunk = chunk.union(only);
                if chunk.is_full() {
                    while chunks[full[ring.line] * lines + ring.line].is_full() {
                        full[ring.line] += 1;
                    }
                }
                ring.line = if ring.line + 1 == ring.end { ring.first } else { ring.line + 1 };
            }
        }
    }
}
