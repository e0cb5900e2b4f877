//! A small set of squares as a bitboard. `cells` is its twin for any size.

use super::bitboard::{self, Bitboard};
use super::bits::{below, deposit, extract, ones};

/// The low bits of a board's code say how high it is.
pub const HEIGHT_BITS: u32 = 5;
/// What is left of an inline key's 63 bits.
const SQUARES: u32 = 58;

/// For each height, the bottom square of every column.
const BOTTOMS: [u64; 64] = {
    let mut bottoms = [0; 64];
    let mut index = 64;
    while index < 64 * 64 {
        let height = index / 64;
        let bit = index % 64;
        bottoms[height] |= ((bit % height == 0) as u64) << bit;
        index += 1;
    }
    bottoms
};

/// Square (x, y) is bit `x * height + y`, so that the bits are in the squares' sorted order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    bits: u64,
    height: u32,
}

impl Board {
    pub const LONE_SQUARE: Self = Self { bits: 1, height: 1 };

    /// The board of some sorted squares, if they fit one.
    pub fn of(squares: &[[i64; 2]]) -> Option<Self> {
        let (Some([left, _]), Some([right, top])) = (squares.first(), squares.last()) else {
            return Some(Self::decode(0));
        };
        let highest = squares.iter().map(|[_, y]| *y as u64).max().filter(|y| *y < below(HEIGHT_BITS))?;
        let height = highest as i64 + 1;
        let fits = *left >= 0 && *right < 64 && right * height + top < SQUARES.into();
        fits.then(|| Self {
            bits: squares.iter().fold(0, |bits, [x, y]| bits | 1 << (x * height + y)),
            height: height as u32,
        })
    }

    /// The board with these bits in columns of this height, if it has a code.
    #[inline]
    pub fn with_height(bits: u128, height: u64) -> Option<Self> {
        let fits = bits >> SQUARES == 0 && height <= below(HEIGHT_BITS);
        if fits { Some(Self { bits: bits as u64, height: height as u32 }) } else { None }
    }

    #[inline]
    pub fn decode(code: u64) -> Self {
        Self { bits: code >> HEIGHT_BITS, height: (code & below(HEIGHT_BITS)).max(1) as u32 }
    }

    /// The code that [`Board::of`] leads to for the same squares: empty rows at the top are dropped.
    #[inline]
    pub fn encode(self) -> u64 {
        if self.bits == 0 {
            return 0;
        }
        let tight = if self.bits & self.row(self.height - 1) != 0 {
            self
        } else {
            self.rows(0, self.occupied_rows().ilog2() + 1)
        };
        tight.bits << HEIGHT_BITS | u64::from(tight.height)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.bits.count_ones() as usize
    }

    #[inline]
    pub fn squares(self) -> impl Iterator<Item = [i64; 2]> {
        // Exact for bits and heights below 64, and much cheaper than a division for each square.
        let inverse = (1 << 16) / self.height + 1;
        ones(self.bits).map(move |bit| {
            let x = (bit * inverse) >> 16;
            [x, bit - x * self.height].map(i64::from)
        })
    }

    /// The bit of a square; 0 if the board has no place for it.
    #[inline]
    fn bit(self, [x, y]: [i64; 2]) -> u64 {
        let x = x as u64;
        let y = y as u64;
        let height = u64::from(self.height);
        if x < 64 && y < height { 1_u64.unbounded_shl((x * height + y) as u32) } else { 0 }
    }

    #[inline(always)]
    fn beside(self, squares: u64) -> u64 {
        let bottom = self.row(0);
        let top = self.row(self.height - 1);
        (squares & !top) << 1 | (squares & !bottom) >> 1 | squares << self.height | squares >> self.height
    }

    #[inline(always)]
    pub fn without_lone_squares(self) -> Self {
        Self { bits: self.bits & self.beside(self.bits), ..self }
    }

    #[inline]
    pub fn without(self, squares: &[[i64; 2]]) -> Self {
        Self { bits: squares.iter().fold(self.bits, |bits, square| bits & !self.bit(*square)), ..self }
    }

    #[inline]
    fn row(self, y: u32) -> u64 {
        BOTTOMS[self.height as usize % 64] << y
    }

    /// A bit for each row that has a square.
    #[inline]
    fn occupied_rows(self) -> u64 {
        (0..6).fold(self.bits, |rows, doubling| rows | rows.unbounded_shr(self.height << doubling))
            & below(self.height)
    }

    /// The board of `count` rows from `first` up.
    #[inline]
    fn rows(self, first: u32, count: u32) -> Self {
        Self { bits: extract(self.bits, self.row(first).wrapping_mul(below(count))), height: count }
    }

    /// Passes `take` the code of each region if `regions`, and otherwise of the whole board. If `shape` is
    /// `Some(turns)`, each is first reduced to its shape. Returns `None` if a shape might not fit a board.
    #[inline(always)]
    pub fn split(self, regions: bool, shape: Option<bool>, mut take: impl FnMut(u64)) -> Option<()> {
        let fits_bitboard =
            self.height <= 8 && self.bits.unbounded_shr(8 * self.height) == 0 && self.bits != 0;
        let turns = match shape {
            Some(turns) if fits_bitboard => turns,
            _ => return self.split_plainly(regions, shape, &mut take),
        };
        let mut left = Bitboard(deposit(self.bits, bitboard::rows(self.height)));
        while left.0 != 0 {
            let part = if regions { left.take_region() } else { Bitboard(std::mem::take(&mut left.0)) };
            let (shape, height, area) = part.shape(turns);
            if area > SQUARES {
                return None;
            }
            take(extract(shape.0, bitboard::rows(height)) << HEIGHT_BITS | u64::from(height));
        }
        Some(())
    }

    #[inline(always)]
    fn split_plainly(self, regions: bool, shape: Option<bool>, take: &mut impl FnMut(u64)) -> Option<()> {
        let mut shaped =
            |part: Self| shape.map_or(Some(part), |turns| part.shape(turns)).map(|part| take(part.encode()));
        if regions { self.regions().try_for_each(shaped) } else { shaped(self) }
    }

    /// How hard a region is to search: mostly the pairs of neighbours that hold it together.
    ///
    /// A compact one counts for less, and so does a symmetric one where images are `folded`, since more lines
    /// of play lead to the same positions from there.
    #[inline(always)]
    pub fn weight(self, folded: bool) -> u32 {
        let upright = self.bits & (self.bits & !self.row(0)) >> 1;
        let pairs = upright.count_ones() + (self.bits & self.bits >> self.height).count_ones();
        let weight = 10 * pairs - 5 * (upright & upright >> self.height).count_ones();
        if !folded || self.len() < 12 {
            return weight;
        }
        let width = self.bits.ilog2() / self.height + 1;
        let mirrored = self.mirrored(width);
        let turned = self.bits.reverse_bits().unbounded_shr(64_u32.wrapping_sub(width * self.height));
        if self.bits == mirrored || self.bits == turned || mirrored == turned {
            weight * 7 / 10
        } else {
            weight
        }
    }

    /// The bits with the first `width` columns in reverse order.
    #[inline(always)]
    fn mirrored(self, width: u32) -> u64 {
        (0..width).fold(0, |all, x| all << self.height | self.bits >> (x * self.height) & below(self.height))
    }

    /// The groups of squares that are joined side to side, by their least squares.
    #[inline]
    pub fn regions(self) -> impl Iterator<Item = Self> {
        let mut left = self.bits;
        std::iter::from_fn(move || {
            let mut region = left & left.wrapping_neg();
            let mut before = 0;
            while region != before && region != left {
                before = region;
                region |= self.beside(region) & left;
            }
            left &= !region;
            (region != 0).then_some(Self { bits: region, ..self })
        })
    }

    /// The least of the mirror images that touch both axes, and of the quarter turns if asked. `None` if
    /// some image might not fit a board.
    #[inline(always)]
    pub fn shape(self, turns: bool) -> Option<Self> {
        if self.bits == 0 {
            return Some(self);
        }
        let rows = self.occupied_rows();
        let Self { bits, height } =
            self.rows(rows.trailing_zeros(), rows.ilog2() + 1 - rows.trailing_zeros());
        let bits = bits >> (bits.trailing_zeros() / height * height);
        let tight = Self { bits, height };
        let width = bits.ilog2() / height + 1;
        if width * height > SQUARES || turns && u64::from(width) > below(HEIGHT_BITS) {
            return None;
        }
        let least = |a: u64, b: u64| {
            let half_turn = |bits: u64| bits.reverse_bits() >> (64 - width * height);
            earlier(earlier(a, b), earlier(half_turn(a), half_turn(b)))
        };
        let upright = Self { bits: least(bits, tight.mirrored(width)), height };
        if !turns {
            return Some(upright);
        }
        let (across, back) = (0..height).fold((0, 0), |(across, back), y| {
            let row = extract(bits, tight.row(y));
            (across | row << (y * width), back << width | row)
        });
        let turned = Self { bits: least(across, back), height: width };
        let columns = |board: Self| {
            (0..width.min(height)).map(move |x| board.bits >> (x * board.height) & below(board.height))
        };
        let differing = columns(upright).zip(columns(turned)).find(|(a, b)| a != b);
        Some(if differing.is_some_and(|(a, b)| earlier(a, b) == b) { turned } else { upright })
    }
}

/// Of two sets of as many squares, the one whose sorted list is less: it has the first square that differs.
#[inline]
fn earlier(a: u64, b: u64) -> u64 {
    let differing = a ^ b;
    if a & differing & differing.wrapping_neg() != 0 { a } else { b }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{Rng, SeedableRng};

    use super::super::cells;
    use super::*;

    #[test]
    fn bitboards_agree_with_lists_of_squares() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut shapes = 0;
        for _ in 0..5000 {
            let most = if random.random() { 8 } else { 32 };
            let height = random.random_range(1..most);
            let density = random.random_range(0.1..1.0);
            let all = (0..random.random_range(1..=64 / height)).cartesian_product(0..height);
            let squares = all.filter(|_| random.random_bool(density)).map(|(x, y)| [x, y]).collect_vec();
            let Some(board) = Board::of(&squares) else { continue };
            let listed = |board: Board| {
                let squares = board.squares().collect_vec();
                assert_eq!(Board::of(&squares).map(Board::encode), Some(board.encode()));
                assert_eq!(Board::decode(board.encode()).squares().collect_vec(), squares);
                squares
            };
            assert_eq!(listed(board), squares);
            assert_eq!(board.regions().map(listed).collect_vec(), cells::regions(&squares));
            let probe = [random.random_range(-1..9), random.random_range(-1..9)];
            let joined = cells::regions(&squares).into_iter().filter(|region| region.len() > 1).flatten();
            assert_eq!(listed(board.without_lone_squares()), joined.sorted().collect_vec());
            assert_eq!(
                listed(board.without(&[probe])),
                squares.iter().copied().filter(|square| *square != probe).collect_vec()
            );
            for (regions, turns) in [false, true].into_iter().cartesian_product([false, true]) {
                let mut framed = Vec::new();
                let mut plain = Vec::new();
                let ends = board.split(regions, Some(turns), |code| framed.push(code));
                assert_eq!(ends, board.split_plainly(regions, Some(turns), &mut |code| plain.push(code)));
                assert_eq!(framed, plain, "{board:?} {turns}");
            }
            for (part, turns) in board.regions().chain([board]).cartesian_product([false, true]) {
                if let Some(shape) = part.shape(turns) {
                    assert_eq!(listed(shape), cells::shape(&listed(part), turns), "{part:?} {turns}");
                    shapes += 1;
                }
            }
        }
        assert!(shapes > 10_000);
    }
}
