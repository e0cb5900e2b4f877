//! Writes and reads the fields of a key, from its lowest bit up.

use grundy_core::search::bounds::Key;

use crate::native::bits::ones;

/// The bits that the numbers up to `most` need.
#[inline]
pub fn bits_for(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}

/// The largest number of this many bits, up to 64.
#[inline]
pub fn largest(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(u64::BITS - bits)
}

pub struct BitWriter<const WORDS: usize> {
    key: Key<WORDS>,
    /// It goes on counting when the key is full.
    pub used: usize,
}

impl<const WORDS: usize> BitWriter<WORDS> {
    #[inline]
    pub fn new() -> Self {
        Self { key: [0; WORDS], used: 0 }
    }

    /// `value` must fit `bits`, which is at most 64.
    #[inline]
    pub fn push(&mut self, value: u64, bits: u32) {
        let wide = u128::from(value) << (self.used % 64);
        for (index, word) in self.key.iter_mut().enumerate() {
            if index == self.used / 64 {
                *word |= wide as u64;
            } else if index == self.used / 64 + 1 {
                *word |= (wide >> 64) as u64;
            }
        }
        self.used += bits as usize;
    }

    #[inline]
    pub fn push_wide(&mut self, value: u128, bits: u32) {
        self.push(value as u64, bits.min(64));
        if bits > 64 {
            self.push((value >> 64) as u64, bits - 64);
        }
    }

    /// The key, if all that was pushed fits it.
    #[inline]
    pub fn finish(self) -> Option<Key<WORDS>> {
        if self.used <= 64 * WORDS { Some(self.key) } else { None }
    }
}

pub struct BitReader<const WORDS: usize>(pub Key<WORDS>);

impl<const WORDS: usize> BitReader<WORDS> {
    #[inline]
    pub fn take(&mut self, bits: u32) -> u64 {
        let value = self.0[0] & largest(bits);
        for index in 0..WORDS {
            let next = self.0.get(index + 1).copied().unwrap_or(0);
            self.0[index] = ((u128::from(next) << 64 | u128::from(self.0[index])) >> bits) as u64;
        }
        value
    }

    #[inline]
    pub fn take_wide(&mut self, bits: u32) -> u128 {
        let low = u128::from(self.take(bits.min(64)));
        if bits > 64 { low | u128::from(self.take(bits - 64)) << 64 } else { low }
    }
}

/// The places of the set bits, ascending.
#[inline]
pub fn wide_ones(mask: u128) -> impl Iterator<Item = u32> {
    ones(mask as u64).chain(ones((mask >> 64) as u64).map(|place| place + 64))
}
