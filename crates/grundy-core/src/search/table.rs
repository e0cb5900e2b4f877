//! A hash table for searches, which spend most of their time waiting for it.
//!
//! It is written here because a lookup must cost one cache miss, which can be asked for ahead of time; a
//! general table keeps its control bytes apart, and offers no prefetch.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

use crate::{Budget, Limit};

const FIRST_SLOTS: usize = 16;
/// About as many cache misses as a processor can wait for at once.
const AHEAD: usize = 16;
/// A table of more entries than this no longer fits the nearer caches. Tests get to both sides of it.
const CACHED_ENTRIES: usize = if cfg!(test) { 20 } else { 1 << 15 };

/// Whole keys are stored and compared. They are kept on shelves, by the `u8` that they hash last, if any:
/// keys that are needed together can so stay in the cache together.
pub(super) struct Table<K, V> {
    shelves: Vec<Shelf<K, V>>,
    entries: usize,
}

/// Open addressing with linear probing. A slot takes just its key and its value, if the value has a spare
/// bit pattern.
struct Shelf<K, V> {
    /// A power of two long, and at most two thirds full.
    slots: Box<[Option<(K, V)>]>,
    entries: usize,
}

/// Where a key belongs, in any table.
#[derive(Clone, Copy)]
struct Address {
    shelf: usize,
    hash: u64,
}

impl Address {
    #[inline]
    fn of(key: &impl Hash) -> Self {
        struct Addresser<H>(u8, H);

        impl<H: Hasher> Hasher for Addresser<H> {
            #[inline]
            fn write_u8(&mut self, shelf: u8) {
                // Any earlier one must still count.
                if self.0 != 0 {
                    self.1.write_u8(self.0);
                }
                self.0 = shelf;
            }

            #[inline]
            fn write_u32(&mut self, word: u32) {
                self.1.write_u32(word);
            }

            #[inline]
            fn write_u64(&mut self, word: u64) {
                self.1.write_u64(word);
            }

            #[inline]
            fn write_usize(&mut self, word: usize) {
                self.1.write_usize(word);
            }

            #[inline]
            fn write(&mut self, bytes: &[u8]) {
                self.1.write(bytes);
            }

            #[inline]
            fn finish(&self) -> u64 {
                self.1.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }
        }

        let state = FixedState::default();
        let mut addresser = Addresser(0, state.build_hasher());
        key.hash(&mut addresser);
        Self { shelf: addresser.0.into(), hash: addresser.finish() }
    }
}

impl<K: Eq + Hash, V> Shelf<K, V> {
    fn new(length: usize, budget: &Budget) -> Result<Self, Limit> {
        let mut slots = Vec::new();
        budget.grow(&mut slots, length)?;
        slots.resize_with(length, || None);
        Ok(Self { slots: slots.into(), entries: 0 })
    }

    /// The slot where a search starts. It goes by the hash's top bits, so that growing keeps the entries in
    /// order and writes its way straight through the new slots.
    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// The slot that holds `key` or is free for it.
    #[inline]
    fn find(&self, key: &K, hash: u64) -> usize {
        let mut index = self.home(hash);
        while matches!(&self.slots[index], Some((other, _)) if other != key) {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<(), Limit> {
        let larger = Self::new(2 * self.slots.len(), budget)?;
        for entry in std::mem::replace(&mut self.slots, larger.slots).into_iter().flatten() {
            let index = self.find(&entry.0, Address::of(&entry.0).hash);
            self.slots[index] = Some(entry);
        }
        Ok(())
    }
}

/// The value of `key`, for which the search starts at `index`.
#[inline(always)]
fn value<K: Eq, V: Copy>(slots: &[Option<(K, V)>], mut index: usize, key: &K) -> Option<V> {
    loop {
        let (other, value) = slots.get(index)?.as_ref()?;
        if other == key {
            return Some(*value);
        }
        index = (index + 1) & (slots.len() - 1);
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { shelves: Vec::new(), entries: 0 }
    }
}

impl<K: Clone + Eq + Hash, V: Copy> Table<K, V> {
    #[inline]
    pub fn get(&self, key: &K) -> Option<V> {
        let Address { shelf, hash } = Address::of(key);
        let shelf = self.shelves.get(shelf)?;
        value(&shelf.slots, shelf.home(hash), key)
    }

    /// Hands `found` the place of each key with its value, waiting for many cache misses at once.
    #[inline]
    pub fn get_each<E>(
        &self,
        keys: &[K],
        mut found: impl FnMut(usize, Option<V>) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.entries <= CACHED_ENTRIES {
            return keys.iter().enumerate().try_for_each(|(index, key)| found(index, self.get(key)));
        }
        let Some(first) = keys.first() else { return Ok(()) };
        let mut starts = [self.start(first); AHEAD];
        starts.iter_mut().zip(keys).skip(1).for_each(|(start, key)| *start = self.start(key));
        for (index, key) in keys.iter().enumerate() {
            let (slots, home) = starts[index % AHEAD];
            if let Some(later) = keys.get(index + AHEAD) {
                starts[index % AHEAD] = self.start(later);
            }
            found(index, value(slots, home, key))?;
        }
        Ok(())
    }

    /// The slots that `key` would be among, and where to start. They begin to come into the cache.
    #[inline(always)]
    fn start(&self, key: &K) -> (&[Option<(K, V)>], usize) {
        let Address { shelf, hash } = Address::of(key);
        let Some(shelf) = self.shelves.get(shelf) else { return (&[], 0) };
        let home = shelf.home(hash);
        // A search often goes a little way on, and so into the next cache line.
        [home, home + 2].into_iter().for_each(|slot| prefetch(shelf.slots.as_ptr().wrapping_add(slot)));
        (&shelf.slots, home)
    }

    /// How many keys to [`Table::prefetch`] before looking them up: `most`, unless the table is small.
    #[inline]
    pub fn batch(&self, most: usize) -> usize {
        if self.entries > CACHED_ENTRIES { most } else { 1 }
    }

    /// Starts to bring the slot of `key` into the cache.
    #[inline]
    pub fn prefetch(&self, key: &K) {
        self.start(key);
    }

    /// Changes an entry only if it is there, and so cannot fail.
    pub fn amend(&mut self, key: &K, change: impl FnOnce(V) -> V) {
        let Address { shelf, hash } = Address::of(key);
        if let Some(shelf) = self.shelves.get_mut(shelf)
            && let Some((_, value)) = &mut shelf.slots[shelf.find(key, hash)]
        {
            *value = change(*value);
        }
    }

    /// Replaces the value of `key`, if it has one, by what `change` makes of it.
    #[inline]
    pub fn update(
        &mut self,
        key: &K,
        budget: &Budget,
        change: impl FnOnce(Option<V>) -> V,
    ) -> Result<(), Limit> {
        let Address { shelf, hash } = Address::of(key);
        while self.shelves.len() <= shelf {
            self.shelves.push(Shelf::new(FIRST_SLOTS, budget)?);
        }
        let shelf = &mut self.shelves[shelf];
        if 3 * shelf.entries >= 2 * shelf.slots.len() {
            shelf.grow(budget)?;
        }
        match &mut shelf.slots[shelf.find(key, hash)] {
            Some((_, value)) => *value = change(Some(*value)),
            free => {
                *free = Some((key.clone(), change(None)));
                shelf.entries += 1;
                self.entries += 1;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn set(&mut self, key: &K, value: V, budget: &Budget) -> Result<(), Limit> {
        self.update(key, budget, |_| value)
    }
}

/// A hint, which any address will do for.
#[allow(unsafe_code)]
#[inline]
fn prefetch<T>(_address: *const T) {
    // SAFETY: every such processor has the instruction, which never faults and changes nothing in sight.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    // SAFETY: likewise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
