//! Positions as short keys.

use std::cmp::Ordering;

/// The key of a position. Within one game file, equal positions have equal keys, even after an error.
///
/// It has no alignment, so that tables can pack it beside a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position([u8; 8]);

impl Position {
    /// A key with both top bits set holds a shelf number in the next eight bits.
    const SHELVED: u64 = 0b11 << 62;
    const BELOW_SHELF: u32 = 54;

    /// The key for these bits, tagged with its shelf in the search table if they leave room for the tag.
    #[inline]
    pub(crate) fn on_shelf(bits: u64, shelf: u8) -> Self {
        let label = Self::SHELVED | u64::from(shelf) << Self::BELOW_SHELF;
        Self::new(if bits >> Self::BELOW_SHELF == 0 { label | bits } else { bits })
    }

    #[inline]
    pub(crate) fn shelf(self) -> Option<u8> {
        (self.bits() >= Self::SHELVED).then_some((self.bits() >> Self::BELOW_SHELF) as u8)
    }

    /// Its bits without the shelf.
    #[inline]
    pub(crate) fn off_shelf(self) -> u64 {
        if self.shelf().is_some() { self.bits() & ((1 << Self::BELOW_SHELF) - 1) } else { self.bits() }
    }

    #[inline]
    pub(crate) fn new(bits: u64) -> Self {
        Self(bits.to_ne_bytes())
    }

    #[inline]
    pub(crate) fn bits(self) -> u64 {
        u64::from_ne_bytes(self.0)
    }
}

impl std::hash::Hash for Position {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u8(self.shelf().unwrap_or(0));
        state.write_u64(self.bits());
    }
}

impl Ord for Position {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.bits().cmp(&other.bits())
    }
}

impl PartialOrd for Position {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
