//! A cache that forgets, and so stays small enough for the processor's own.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

/// A key takes the place of whichever was in its slot.
pub(super) struct Recent<K, V>(Vec<Option<(K, V)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Copy + Eq + Hash, V: Copy> Recent<K, V> {
    /// At most 100 kB of them. Tests get to a full one.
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
