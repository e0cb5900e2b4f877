//! A board of at most 8 by 8 squares, on which a mirror image or a turn takes a few instructions.

use super::bits::below;

/// The bottom square of every column.
const BOTTOM: u64 = u64::MAX / 0xff;

/// Square (x, y) is bit `8 * x + y`.
#[derive(Clone, Copy)]
pub struct Bitboard(pub u64);

/// The squares of the lowest `height` rows.
#[inline(always)]
pub fn rows(height: u32) -> u64 {
    BOTTOM * below(height)
}

#[inline(always)]
fn transposed(bits: u64) -> u64 {
    let swap = |bits: u64, (mask, distance): (u64, u32)| {
        let differing = (bits ^ bits >> distance) & mask;
        bits ^ differing ^ differing << distance
    };
    [(0x00aa_00aa_00aa_00aa, 7), (0x0000_cccc_0000_cccc, 14), (0x0000_0000_f0f0_f0f0, 28)]
        .into_iter()
        .fold(bits, swap)
}

/// Of the mirror images of squares that touch both axes, the least, with its bits reversed.
///
/// The least has the first square that differs, so reversed it is the greatest number. A half turn reverses
/// the bits too, so the reversed images are just the images, moved to the far corner.
#[inline(always)]
fn least_reversed(bits: u64, width: u32, height: u32) -> u64 {
    let right = 8 * (8 - width);
    let up = 8 - height;
    let turned = bits.reverse_bits();
    (bits << (right + up)).max(bits.swap_bytes() << up).max(turned.max(turned.swap_bytes() << right))
}

impl Bitboard {
    /// Takes out the region of the least square.
    #[inline(always)]
    pub fn take_region(&mut self) -> Self {
        let all = self.0;
        let mut region = self.0 & self.0.wrapping_neg();
        let has_below = all & !BOTTOM;
        let has_above = all & !(BOTTOM << 7);
        // Masks for growing the region two squares at a time, upward and to the right, where most squares
        // lie.
        let two_below = has_below & has_below << 1;
        let two_beside = all & all << 8;
        loop {
            let before = region | (region << 16 & two_beside) | (region << 2 & two_below);
            let across = before | (before << 8 | before >> 8) & all;
            region = across | across << 1 & has_below | across >> 1 & has_above;
            if (region == before) | (region == all) {
                self.0 ^= region;
                return Self(region);
            }
        }
    }

    /// As `Board::shape` for a bitboard that is not empty, with the shape's height, and the area of its box.
    #[inline(always)]
    pub fn shape(self, turns: bool) -> (Self, u32, u32) {
        let rows = [32, 16, 8].into_iter().fold(self.0, |rows, distance| rows | rows >> distance) as u8;
        let bits = self.0 >> ((self.0.trailing_zeros() & !7) + rows.trailing_zeros());
        let width = 8 - bits.leading_zeros() / 8;
        let height = 8 - rows.leading_zeros() - rows.trailing_zeros();
        let upright = least_reversed(bits, width, height);
        let turned = if turns { least_reversed(transposed(bits), height, width) } else { 0 };
        let high = std::hint::select_unpredictable(turned > upright, width, height);
        (Self(upright.max(turned).reverse_bits()), high, width * height)
    }
}
