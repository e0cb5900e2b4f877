//! A lossy cache that is small enough to stay in the processor's cache.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

/// A direct-mapped cache: a new key evicts whichever key was in its slot.
pub(super) struct Recent<K, V>(Vec<Option<(K, V)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Copy + Eq + Hash, V: Copy> Recent<K, V> {
    /// The number of slots, at most 100 kB in all. Tests use few, so that evictions happen.
    const SLOTS: usize =
        if cfg!(test) { 8 } else { 1 << ((100 << 10) / size_of::<Option<(K, V)>>()).ilog2() };

    #[inline]
    fn slot(key: K) -> usize {
        FixedState::default().hash_one(key) as usize % Self::SLOTS
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<V> {
        self.0.get(Self::slot(key))?.filter(|(own, _)| *own == key).map(|(_, value)| value)
    }

    #[inline]
    pub fn set(&mut self, key: K, value: V) {
        if self.0.is_empty() {
            self.0 = vec![None; Self::SLOTS];
        }
        self.0[Self::slot(key)] = Some((key, value));
    }
}
