//! The hash index that lets a large set or dict be searched and changed in constant time.
//!
//! A set is normally sorted, and a dict is in order of insertion. A change through the index *shuffles* the
//! items: it appends one, or moves the last into a gap. [`settle`] restores the order, and whatever reads the
//! order calls that first.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use super::arena::{Full, Hint, Items};
use super::context::Context;
use super::layout::Layout;

/// How many times a large set may shift items to stay sorted, between two reads of its order. So a set that
/// is read as often as it is changed stays sorted.
const MOST_SHIFTS: usize = 32;

/// The hash index of one set or dict. It lives in the arena, as do its arrays.
#[repr(C)]
pub struct Index {
    /// Open addressing with linear probing. A slot holds an item's place plus one, or 0.
    slots: *mut usize,
    /// How many slots are in use: a power of two, or 0 if they must be filled afresh.
    size: usize,
    capacity: usize,
    /// The items before this place are in the slots. Compiled code appends to a dict without telling its index.
    covered: usize,
    /// For each covered pair of a dict, a number that rises in order of insertion.
    ranks: *mut usize,
    next_rank: usize,
    shifts: usize,
    is_dict: bool,
    shuffled: bool,
}

/// A set or a dict, with the layout of its keys. An item is a key, followed in a dict by its value.
#[derive(Clone, Copy)]
pub struct Keyed<'a> {
    pub items: Items,
    pub key: &'a Layout,
    pub width: usize,
    pub is_dict: bool,
}

/// The collection's index, if it has one.
#[inline]
fn index_of<'a>(items: Items) -> Option<&'a mut Index> {
    match items.hint() {
        // SAFETY: an index lives as long as its collection, and no two references to it are in use together.
        Hint::Index(index) => Some(unsafe { &mut *index }),
        _ => None,
    }
}

#[inline]
pub fn is_shuffled(items: Items) -> bool {
    index_of(items).is_some_and(|index| index.shuffled)
}

/// Puts a set or a dict back in order. Any other collection is left alone.
pub fn settle(item: &Layout, items: Items) {
    let Some(index) = index_of(items) else { return };
    index.shifts = 0;
    if !index.shuffled {
        return;
    }
    // SAFETY: nothing else reads the collection during this call.
    let words = unsafe { items.words_mut(item.width) };
    if index.is_dict {
        // Pairs that are not covered yet came last, and are still in order.
        let mut places: Vec<usize> = (0..index.covered).collect();
        places.sort_by_key(|place| index.ranks()[*place]);
        let mut ordered = Vec::with_capacity(places.len() * item.width);
        for place in places {
            ordered.extend_from_slice(&words[place * item.width..][..item.width]);
        }
        words[..ordered.len()].copy_from_slice(&ordered);
    } else {
        item.sort(words);
    }
    index.shuffled = false;
    index.size = 0;
    index.covered = 0;
}

impl Index {
    fn slots<'a>(&self) -> &'a mut [usize] {
        // SAFETY: `size` is at most the capacity, and that many slots were cleared.
        unsafe { std::slice::from_raw_parts_mut(self.slots, self.size) }
    }

    fn ranks<'a>(&self) -> &'a mut [usize] {
        assert!(self.is_dict);
        // SAFETY: a dict has room for half as many ranks as slots, and each covered pair has one.
        unsafe { std::slice::from_raw_parts_mut(self.ranks, self.covered) }
    }

    fn after(&self, slot: usize) -> usize {
        (slot + 1) & (self.size - 1)
    }
}

impl<'a> Keyed<'a> {
    fn key_at(self, place: usize) -> &'a [i64] {
        &self.items.words(self.width)[place * self.width..][..self.key.width]
    }

    /// The slot where the search for a key starts.
    fn home(self, index: &Index, key: &[i64], bytes: &mut Vec<u8>) -> usize {
        let mut hasher = FixedState::default().build_hasher();
        if self.key.flat {
            for word in key {
                hasher.write_i64(*word);
            }
        } else {
            bytes.clear();
            self.key.pack(key, bytes);
            hasher.write(bytes);
        }
        let mixed = hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (64 - index.size.ilog2())) as usize
    }

    /// The slot that holds `wanted`, searching from the home of the key at `place`.
    fn slot_holding(self, index: &Index, place: usize, wanted: usize, bytes: &mut Vec<u8>) -> usize {
        let mut slot = self.home(index, self.key_at(place), bytes);
        while index.slots()[slot] != wanted {
            slot = index.after(slot);
        }
        slot
    }

    fn index(self, context: &mut Context) -> Result<&'a mut Index, Full> {
        if let Some(index) = index_of(self.items) {
            return Ok(index);
        }
        let index = context.arena.take(size_of::<Index>().div_ceil(8))?.cast::<Index>();
        let nothing = std::ptr::dangling_mut();
        self.items.set_hint(Hint::Index(index));
        context.arena.touch(self.items);
        // SAFETY: the memory was just taken, and is large enough.
        unsafe {
            index.write(Index {
                slots: nothing,
                size: 0,
                capacity: 0,
                covered: 0,
                ranks: nothing,
                next_rank: 0,
                shifts: 0,
                is_dict: self.is_dict,
                shuffled: false,
            });
            Ok(&mut *index)
        }
    }

    /// The index, with every item in its slots, which are at most half full.
    fn covering_index(self, context: &mut Context) -> Result<&'a mut Index, Full> {
        let index = self.index(context)?;
        let length = self.items.len();
        let mut first_missing = index.covered;
        if index.size <= 2 * length {
            self.clear_slots(index, context)?;
            first_missing = 0;
        }
        for place in first_missing..length {
            let free = self.slot_holding(index, place, 0, &mut context.bytes);
            index.slots()[free] = place + 1;
        }
        if index.is_dict {
            for place in index.covered..length {
                // SAFETY: there is room for half as many ranks as slots.
                unsafe { index.ranks.add(place).write(index.next_rank) };
                index.next_rank += 1;
            }
        }
        index.covered = length;
        Ok(index)
    }

    fn clear_slots(self, index: &mut Index, context: &mut Context) -> Result<(), Full> {
        let size = (3 * self.items.len()).next_power_of_two().max(16);
        if size > index.capacity {
            let rank_count = if index.is_dict { size / 2 } else { 0 };
            let slots = context.arena.take(size + rank_count)?.cast::<usize>();
            let ranks = slots.wrapping_add(size);
            if index.is_dict {
                // SAFETY: the new memory has room for more ranks than the old.
                unsafe { ranks.copy_from_nonoverlapping(index.ranks, index.covered) };
            }
            index.slots = slots;
            index.ranks = ranks;
            index.capacity = size;
            context.arena.touch(self.items);
        }
        // SAFETY: the capacity is at least this.
        unsafe { index.slots.write_bytes(0, size) };
        index.size = size;
        Ok(())
    }

    /// The place of a key, by hashing. A set must be shuffled.
    pub fn find(self, context: &mut Context, wanted: &[i64]) -> Result<Option<usize>, Full> {
        let index = self.covering_index(context)?;
        Ok(self.find_covered(index, wanted, &mut context.bytes))
    }

    /// The same for a set that is shuffled, whose index always covers it.
    pub fn find_in_shuffled(self, wanted: &[i64], bytes: &mut Vec<u8>) -> Option<usize> {
        self.find_covered(index_of(self.items)?, wanted, bytes)
    }

    fn find_covered(self, index: &Index, wanted: &[i64], bytes: &mut Vec<u8>) -> Option<usize> {
        let mut slot = self.home(index, wanted, bytes);
        loop {
            let place = index.slots()[slot].checked_sub(1)?;
            if self.key.compare(self.key_at(place), wanted).is_eq() {
                return Some(place);
            }
            slot = index.after(slot);
        }
    }

    /// Counts a change that would move many items of a sorted set, and says whether to shuffle it instead.
    pub fn has_shifted_enough(self, context: &mut Context) -> Result<bool, Full> {
        let index = self.index(context)?;
        index.shifts += 1;
        Ok(index.shifts > MOST_SHIFTS)
    }

    /// Takes note of an item that was appended to a set out of order.
    pub fn cover_appended(self, context: &mut Context) -> Result<(), Full> {
        self.covering_index(context)?.shuffled = true;
        Ok(())
    }

    /// Removes the item at a place, and moves the last one there.
    pub fn swap_remove(self, context: &mut Context, place: usize) -> Result<(), Full> {
        let index = self.covering_index(context)?;
        let bytes = &mut context.bytes;
        let last = self.items.len() - 1;
        let slot = self.slot_holding(index, place, place + 1, bytes);
        self.vacate(index, slot, bytes);
        if place != last {
            let slot = self.slot_holding(index, last, last + 1, bytes);
            index.slots()[slot] = place + 1;
            // SAFETY: no slice of the items is in use.
            let words = unsafe { self.items.words_mut(self.width) };
            words.copy_within(last * self.width.., place * self.width);
            if index.is_dict {
                index.ranks().swap(place, last);
            }
        }
        self.items.truncate(last);
        index.covered = last;
        index.shuffled = true;
        Ok(())
    }

    /// Empties a slot, and moves back the later ones whose search would have passed through it.
    fn vacate(self, index: &Index, mut gap: usize, bytes: &mut Vec<u8>) {
        let slots = index.slots();
        let distance = |from: usize, to: usize| to.wrapping_sub(from) & (index.size - 1);
        let mut slot = index.after(gap);
        while slots[slot] != 0 {
            let home = self.home(index, self.key_at(slots[slot] - 1), bytes);
            if distance(home, slot) >= distance(gap, slot) {
                slots[gap] = slots[slot];
                gap = slot;
            }
            slot = index.after(slot);
        }
        slots[gap] = 0;
    }
}
