//! The routines that compiled code calls; [`Routine`] says what each does.
//!
//! Their signatures state what the IR's types guarantee: a `Layout` is that of the items, an `Items` is a
//! live collection, and a pointer is to one value.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::io::Write;

use foldhash::fast::FixedState;
use grundy_core::Limit;
use grundy_lang::compile::ir::{FLOAT_FUNCTIONS, Routine};

use super::arena::{Full, Items, Writer};
use super::board::Board;
use super::cells;
use super::context::Context;
use super::layout::{self, Layout};

/// Items of no width take no memory, so their count needs a bound of its own.
const LONGEST: usize = 1 << 48;

pub fn address(routine: Routine) -> *const () {
    match routine {
        Routine::Grow => grow as _,
        Routine::Copy => copy as _,
        Routine::Concat => concat as _,
        Routine::Repeat => repeat as _,
        Routine::Splice => splice as _,
        Routine::Sort => sort as _,
        Routine::Compare => compare as _,
        Routine::Search => search as _,
        Routine::HasSquare => has_square as _,
        Routine::Lookup => lookup as _,
        Routine::Merge => merge as _,
        Routine::Without => without as _,
        Routine::Select => select as _,
        Routine::AddHeap => add_heap as _,
        Routine::Regions => regions as _,
        Routine::Shape => shape as _,
        Routine::Isqrt => isqrt as _,
        Routine::IsPrime => is_prime as _,
        Routine::MultiplyModulo => multiply_modulo as _,
        Routine::Float => float as _,
        Routine::Text => text as _,
        Routine::Print => print as _,
        Routine::Stamp => stamp as _,
        Routine::Recall => recall as _,
        Routine::Remember => remember as _,
    }
}

pub extern "C" fn poll(context: &mut Context) -> i64 {
    context.poll();
    0
}

/// The address of one value's words.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct At(*mut i64);

impl At {
    fn words<'a>(self, layout: &Layout) -> &'a [i64] {
        // SAFETY: compiled code passes the address of a value of this layout.
        unsafe { std::slice::from_raw_parts(self.0, layout.width) }
    }
}

#[inline]
fn make(context: &mut Context, room: usize, width: usize, fill: impl FnOnce(&mut Writer) -> usize) -> i64 {
    let made = context.arena.make(room, width, fill).map(Items::word);
    if made.is_ok() {
        context.spend(room * width);
    }
    context.give(made)
}

/// Makes room for `room` items in all.
fn reserve(context: &mut Context, width: usize, items: Items, room: usize) -> Result<i64, Full> {
    let old = items.words(width);
    // SAFETY: the items are copied to new memory that has this much room.
    unsafe {
        let header = items.header();
        if room > header.room {
            let room = room.max(header.room * 2).max(4);
            let new = context.arena.take(room.saturating_mul(width))?;
            new.copy_from_nonoverlapping(old.as_ptr(), old.len());
            (header.items, header.room) = (new, room);
            context.arena.touch(items);
        }
    }
    Ok(0)
}

extern "C" fn grow(context: &mut Context, item: &Layout, items: Items) -> i64 {
    let done = reserve(context, item.width, items, items.len() + 1);
    context.give(done)
}

extern "C" fn copy(
    context: &mut Context,
    item: &Layout,
    items: Items,
    start: i64,
    step: i64,
    count: usize,
) -> i64 {
    let (width, words) = (item.width, items.words(item.width));
    make(context, count, width, |out| {
        if step == 1 && count > 0 {
            out.extend(&words[start as usize * width..][..count * width]);
        } else {
            (0..count as i64)
                .for_each(|index| out.extend(&words[(start + index * step) as usize * width..][..width]));
        }
        count
    })
}

extern "C" fn concat(context: &mut Context, item: &Layout, first: Items, second: Items) -> i64 {
    let count = first.len() + second.len();
    if count > LONGEST {
        context.stop_at(Limit::Memory);
        return 0;
    }
    make(context, count, item.width, |out| {
        out.extend(first.words(item.width));
        out.extend(second.words(item.width));
        count
    })
}

extern "C" fn repeat(context: &mut Context, item: &Layout, items: Items, times: i64) -> i64 {
    let (words, times) = (items.words(item.width), times.max(0) as usize);
    let count = items.len().saturating_mul(times);
    if count > LONGEST {
        context.stop_at(Limit::Memory);
        return 0;
    }
    make(context, count, item.width, |out| {
        (0..if words.is_empty() { 0 } else { times }).for_each(|_| out.extend(words));
        count
    })
}

extern "C" fn splice(
    context: &mut Context,
    item: &Layout,
    items: Items,
    start: usize,
    stop: usize,
    new: Items,
) -> i64 {
    let (width, length, added) = (item.width, items.len(), new.len());
    assert!(start <= stop && stop <= length);
    // The new items may be the collection's own.
    context.words.clear();
    context.words.extend_from_slice(new.words(width));
    if reserve(context, width, items, length - (stop - start) + added).is_err() {
        return context.give(Err(Full));
    }
    // SAFETY: the bounds were checked, and there is room for the new length.
    unsafe {
        let header = items.header();
        if start == 0 && added == 0 {
            // A queue's front is dropped without moving the rest.
            (header.items, header.room) = (header.items.add(stop * width), header.room - stop);
        } else {
            header
                .items
                .add(stop * width)
                .copy_to(header.items.add((start + added) * width), (length - stop) * width);
            header.items.add(start * width).copy_from_nonoverlapping(context.words.as_ptr(), added * width);
            context.spend((length - stop + added) * width);
        }
        header.length = length - (stop - start) + added;
    }
    if !item.flat {
        context.arena.touch(items);
    }
    0
}

extern "C" fn sort(context: &mut Context, item: &Layout, items: Items, unique: i64) -> i64 {
    let width = item.width;
    // SAFETY: nothing else reads the collection during this call.
    let words = unsafe { items.words_mut(width) };
    match (item.flat, width) {
        (_, 0) => {}
        (true, 1) => words.sort_unstable(),
        (true, 2) => words.as_chunks_mut::<2>().0.sort_unstable(),
        _ => {
            let mut order: Vec<&[i64]> = words.chunks(width).collect();
            order.sort_by(|a, b| item.compare(a, b));
            let sorted = order.concat();
            words.copy_from_slice(&sorted);
        }
    }
    if unique != 0 {
        let mut kept = 0;
        for index in 0..items.len() {
            if kept == 0
                || item
                    .compare(&words[(kept - 1) * width..][..width], &words[index * width..][..width])
                    .is_ne()
            {
                words.copy_within(index * width..(index + 1) * width, kept * width);
                kept += 1;
            }
        }
        items.truncate(kept);
    }
    context.spend(8 * items.len());
    0
}

extern "C" fn compare(_: &mut Context, layout: &Layout, a: At, b: At) -> i64 {
    layout.compare(a.words(layout), b.words(layout)) as i64
}

extern "C" fn search(_: &mut Context, item: &Layout, items: Items, wanted: At) -> i64 {
    bisect(item, items, wanted.words(item))
}

/// Compiled code asks only if the set remembers no board.
extern "C" fn has_square(_: &mut Context, item: &Layout, items: Items, x: i64, y: i64) -> i64 {
    (bisect(item, items, &[x, y]) >= 0).into()
}

fn bisect(item: &Layout, items: Items, wanted: &[i64]) -> i64 {
    let (width, words) = (item.width, items.words(item.width));
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = (low + high) / 2;
        match item.compare(&words[middle * width..][..width], wanted) {
            Ordering::Less => low = middle + 1,
            Ordering::Equal => return middle as i64,
            Ordering::Greater => high = middle,
        }
    }
    !(low as i64)
}

/// Small dicts are scanned. A larger one has an index: its size, how many pairs it covers, and then slots
/// that hold a pair's place plus one.
extern "C" fn lookup(context: &mut Context, key: &Layout, dict: Items, wanted: At, width: usize) -> i64 {
    let (pairs, wanted) = (dict.words(width), wanted.words(key));
    let key_at = |place: usize| &pairs[place * width..][..key.width];
    let found = |place: &usize| key.compare(key_at(*place), wanted).is_eq();
    if dict.len() <= 8 {
        return (0..dict.len()).find(found).map_or(-1, |place| place as i64);
    }
    // SAFETY: the index is 0 or was made below, with two words before its slots.
    let index = unsafe {
        let header = dict.header();
        if header.index == 0 || *(header.index as *const usize) < 2 * header.length {
            let size = (4 * header.length).next_power_of_two();
            let Ok(index) = context.arena.take(size + 2) else { return context.give(Err(Full)) };
            index.write_bytes(0, size + 2);
            index.write(size as i64);
            header.index = index as u64;
            context.arena.touch(dict);
        }
        let index = dict.header().index as *mut i64;
        std::slice::from_raw_parts_mut(index, *index as usize + 2)
    };
    let (head, slots) = index.split_at_mut(2);
    let (mask, bytes) = (slots.len() - 1, &mut context.bytes);
    let mut probes = |words: &[i64]| {
        bytes.clear();
        key.pack(words, bytes);
        (FixedState::default().hash_one(&bytes) as usize & mask..).map(move |slot| slot & mask)
    };
    for place in head[1] as usize..dict.len() {
        let free = probes(key_at(place)).find(|slot| slots[*slot] == 0);
        free.into_iter().for_each(|slot| slots[slot] = place as i64 + 1);
    }
    head[1] = dict.len() as i64;
    let mut places = probes(wanted).map_while(|slot| (slots[slot] as usize).checked_sub(1));
    places.find(found).map_or(-1, |place| place as i64)
}

extern "C" fn merge(context: &mut Context, item: &Layout, first: Items, second: Items, keep: i64) -> i64 {
    let (width, room) = (item.width, first.len() + if keep & 4 != 0 { second.len() } else { 0 });
    let (a, b) = (first.words(width), second.words(width));
    make(context, room, width, |out| {
        let (mut i, mut j, mut count) = (0, 0, 0);
        while i < first.len() && j < second.len() {
            let (x, y) = (&a[i * width..][..width], &b[j * width..][..width]);
            let order = item.compare(x, y);
            if keep >> (order as i64 + 1) & 1 != 0 {
                out.extend(if order.is_gt() { y } else { x });
                count += 1;
            }
            (i, j) = (i + usize::from(order.is_le()), j + usize::from(order.is_ge()));
        }
        for (bit, words, left) in
            [(1, &a[i * width..], first.len() - i), (4, &b[j * width..], second.len() - j)]
        {
            if keep & bit != 0 {
                out.extend(words);
                count += left;
            }
        }
        count
    })
}

extern "C" fn without(context: &mut Context, item: &Layout, items: Items, i: usize, j: i64) -> i64 {
    let (width, words) = (item.width, items.words(item.width));
    let (low, high) = usize::try_from(j).map_or((i, i), |j| (i.min(j), i.max(j)));
    let count = items.len() - 1 - usize::from(low < high);
    make(context, count, width, |out| {
        out.extend(&words[..low * width]);
        out.extend(&words[(low + 1).min(high) * width..high * width]);
        out.extend(&words[(high + 1) * width..]);
        count
    })
}

extern "C" fn select(context: &mut Context, item: &Layout, items: Items, mask: u64) -> i64 {
    #[inline]
    fn each<const WIDTH: usize>(words: &[i64], mut mask: u64, out: &mut Writer) {
        let items = words.as_chunks::<WIDTH>().0;
        while mask != 0 {
            out.extend(&items[mask.trailing_zeros() as usize]);
            mask &= mask - 1;
        }
    }
    let (width, words, mask) = (item.width, items.words(item.width), mask & ((1 << items.len()) - 1));
    let count = mask.count_ones() as usize;
    make(context, count, width, |out| {
        match width {
            1 => each::<1>(words, mask, out),
            2 => each::<2>(words, mask, out),
            _ => (0..items.len())
                .filter(|place| mask >> place & 1 != 0)
                .for_each(|place| out.extend(&words[place * width..][..width])),
        }
        count
    })
}

extern "C" fn add_heap(context: &mut Context, heaps: Items, size: i64) -> i64 {
    if size == 0 {
        return heaps.word();
    }
    let sizes = heaps.words(1);
    let (smaller, larger) = sizes.split_at(sizes.partition_point(|other| *other < size));
    make(context, sizes.len() + 1, 1, |out| {
        out.extend(smaller);
        out.push(size);
        out.extend(larger);
        sizes.len() + 1
    })
}

fn squares<'a>(cells: Items) -> Option<&'a [[i64; 2]]> {
    let words = cells.words(2);
    words.iter().all(|word| word.unsigned_abs() < 1 << 61).then_some(words.as_chunks().0)
}

extern "C" fn regions(context: &mut Context, cells: Items) -> i64 {
    let Some(squares) = squares(cells) else { return 0 };
    let arena = &mut context.arena;
    let regions: Result<Vec<i64>, Full> = match Board::of(squares) {
        Some(board) => board.regions().map(|region| arena.board(region).map(Items::word)).collect(),
        None => {
            let mut held = |region: Vec<[i64; 2]>| arena.holding(region.len(), 2, region.as_flattened());
            cells::regions(squares).into_iter().map(|region| held(region).map(Items::word)).collect()
        }
    };
    let made = regions.and_then(|regions| arena.holding(regions.len(), 1, &regions)).map(Items::word);
    context.spend(8 * cells.len());
    context.give(made)
}

extern "C" fn shape(context: &mut Context, cells: Items, turns: i64) -> i64 {
    let Some(squares) = squares(cells) else { return 0 };
    if let Some(shape) =
        cells.board().or_else(|| Board::of(squares)).and_then(|board| board.shape(turns != 0))
    {
        let made = context.arena.board(shape).map(Items::word);
        return context.give(made);
    }
    let shape = cells::shape(squares, turns != 0);
    make(context, shape.len(), 2, |out| {
        out.extend(shape.as_flattened());
        shape.len()
    })
}

extern "C" fn isqrt(_: &mut Context, n: i64) -> i64 {
    n.max(0).isqrt()
}

fn product(a: i64, b: i64, modulus: i64) -> i64 {
    (i128::from(a) * i128::from(b)).checked_rem_euclid(modulus.into()).unwrap_or(0) as i64
}

extern "C" fn multiply_modulo(_: &mut Context, a: i64, b: i64, modulus: i64) -> i64 {
    product(a, b, modulus)
}

/// Miller and Rabin's test, which these bases make exact below 2^64.
extern "C" fn is_prime(_: &mut Context, n: i64) -> i64 {
    const BASES: [i64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 41 * 41 || BASES.iter().any(|base| n % base == 0) {
        return (n > 1 && BASES.iter().all(|&base| n == base || n % base != 0)).into();
    }
    let twos = (n - 1).trailing_zeros();
    let passes = |&base: &i64| {
        let step =
            |power, bit| product(product(power, power, n), if (n - 1) >> bit & 1 == 1 { base } else { 1 }, n);
        let power = (twos..63 - n.leading_zeros() + 1).rev().fold(1, step);
        power == 1
            || std::iter::successors(Some(power), |&x| Some(product(x, x, n)))
                .take(twos as usize)
                .any(|x| x == n - 1)
    };
    BASES.iter().all(passes).into()
}

extern "C" fn float(_: &mut Context, function: usize, x: u64, y: u64) -> i64 {
    let (x, y) = (f64::from_bits(x), f64::from_bits(y));
    let result = match FLOAT_FUNCTIONS[function] {
        "int" => return x as i64,
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "round" => x.round_ties_even(),
        "sqrt" => x.sqrt(),
        "log" => x.ln(),
        "log2" => x.log2(),
        "log10" => x.log10(),
        _ => x.powf(y),
    };
    result.to_bits() as i64
}

extern "C" fn text(context: &mut Context, layout: &Layout, value: At) -> i64 {
    let text = layout.repr(value.words(layout));
    make(context, text.len(), 1, |out| text.bytes().map(|byte| out.push(byte.into())).count())
}

extern "C" fn print(_: &mut Context, text: Items) -> i64 {
    let text = layout::to_string(text.words(1));
    let _ = std::io::stderr().write_all(grundy_lang::printable::printable(&text).as_bytes());
    0
}

extern "C" fn stamp(context: &mut Context) -> i64 {
    context.stamp += 1;
    context.stamp
}

/// Packs a cache's key, and says which cache it is for: a key begins with its function's stamp.
fn cache_key(context: &mut Context, layout: &Layout, key: At) -> usize {
    context.bytes.clear();
    layout.pack(key.words(layout), &mut context.bytes);
    usize::from(key.words(layout)[0] != 0)
}

extern "C" fn recall(
    context: &mut Context,
    key_layout: &Layout,
    key: At,
    layout: &Layout,
    result: At,
) -> i64 {
    let cache = cache_key(context, key_layout, key);
    let Some(bytes) = context.caches[cache].get(&context.bytes[..]) else { return 0 };
    context.words.clear();
    let unpacked = layout.unpack(&mut &bytes[..], &mut context.arena, &mut context.words).map(|()| {
        // SAFETY: compiled code passes room for a value of this layout, and that is what was unpacked.
        unsafe { result.0.copy_from_nonoverlapping(context.words.as_ptr(), layout.width) };
        1
    });
    context.give(unpacked)
}

extern "C" fn remember(
    context: &mut Context,
    key_layout: &Layout,
    key: At,
    layout: &Layout,
    result: At,
) -> i64 {
    let (cache, mut bytes) = (cache_key(context, key_layout, key), Vec::new());
    layout.pack(result.words(layout), &mut bytes);
    let cache = &mut context.caches[cache];
    let larger_table =
        if cache.len() == cache.capacity() { 3 * cache.len() * size_of::<[Box<[u8]>; 2]>() } else { 0 };
    if context.budget.reserve(larger_table + bytes.len()).is_err() || cache.try_reserve(1).is_err() {
        context.stop_at(Limit::Memory);
        return 0;
    }
    cache.insert(context.bytes[..].into(), bytes.into());
    context.spend(context.bytes.len());
    0
}
