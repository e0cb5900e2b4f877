//! The routines on sets and dicts. A small one is searched and shifted in place, and a large one has an index.

use std::cmp::Ordering;

use super::arena::{Full, Hint, Items};
use super::bits::ones;
use super::context::Context;
use super::index::{self, Keyed};
use super::layout::Layout;
use super::routines::{At, make, replace};

/// Moving this many items costs less than keeping an index.
const SHORT_SHIFT: usize = 64;
/// A dict of this many pairs is scanned.
const SMALL_DICT: usize = 8;
/// A set that is this many times as large as another is searched for the other's items, and not read through.
const LOPSIDED: usize = 16;

fn set<'a>(item: &'a Layout, items: Items) -> Keyed<'a> {
    Keyed { items, key: item, width: item.width, is_dict: false }
}

/// One number in the order of the pair, which is compared without a branch.
#[inline]
fn rank([x, y]: [i64; 2]) -> i128 {
    (i128::from(x) << 64) + i128::from(y)
}

/// Sorts distinct numbers below 64, or pairs of numbers below 8, as the bits of a word. Gives their count.
#[inline]
pub fn sort_small(words: &mut [i64], width: usize) -> Option<usize> {
    let all = words.iter().fold(0, |all, word| all | word.cast_unsigned());
    if width == 1 && all < 64 {
        let bits = words.iter().fold(0, |bits, number| bits | 1 << number);
        for (place, bit) in words.iter_mut().zip(ones(bits)) {
            *place = bit.into();
        }
        return Some(bits.count_ones() as usize);
    }
    if width == 2 && all < 8 {
        let pairs = words.as_chunks_mut().0;
        let bits = pairs.iter().fold(0, |bits, [x, y]| bits | 1 << (8 * x + y));
        for (place, bit) in pairs.iter_mut().zip(ones(bits)) {
            *place = [bit / 8, bit % 8].map(i64::from);
        }
        return Some(bits.count_ones() as usize);
    }
    None
}

/// The place of `wanted` in sorted items, or else where it would go.
fn bisect(item: &Layout, items: Items, wanted: &[i64]) -> Result<usize, usize> {
    let width = item.width;
    let words = items.words(width);
    match (item.flat, wanted) {
        (true, [number]) => return words.binary_search(number),
        (true, &[x, y]) => {
            return words.as_chunks().0.binary_search_by_key(&rank([x, y]), |pair| rank(*pair));
        }
        _ => {}
    }
    let mut low = 0;
    let mut high = items.len();
    while low < high {
        let middle = (low + high) / 2;
        match item.compare(&words[middle * width..][..width], wanted) {
            Ordering::Less => low = middle + 1,
            Ordering::Equal => return Ok(middle),
            Ordering::Greater => high = middle,
        }
    }
    Err(low)
}

#[inline]
fn find(item: &Layout, items: Items, wanted: &[i64], bytes: &mut Vec<u8>) -> Option<usize> {
    if index::is_shuffled(items) {
        set(item, items).find_in_shuffled(wanted, bytes)
    } else {
        bisect(item, items, wanted).ok()
    }
}

fn place_or_missing(place: Option<usize>) -> i64 {
    place.map_or(-1, |place| place as i64)
}

pub extern "C" fn search(context: &mut Context, item: &Layout, items: Items, wanted: At) -> i64 {
    place_or_missing(find(item, items, wanted.words(item), &mut context.bytes))
}

/// Whether a set holds the square (x, y). Compiled code calls this only if the set has no cached board.
pub extern "C" fn has_square(_: &mut Context, item: &Layout, items: Items, x: i64, y: i64) -> i64 {
    bisect(item, items, &[x, y]).is_ok().into()
}

pub extern "C" fn lookup(context: &mut Context, key: &Layout, dict: Items, wanted: At, width: usize) -> i64 {
    let wanted = wanted.words(key);
    if dict.len() <= SMALL_DICT {
        let pairs = dict.words(width);
        let has_key = |place: &usize| key.compare(&pairs[place * width..][..key.width], wanted).is_eq();
        return place_or_missing((0..dict.len()).find(has_key));
    }
    let found = Keyed { items: dict, key, width, is_dict: true }.find(context, wanted);
    context.give(found.map(place_or_missing))
}

pub extern "C" fn add_member(context: &mut Context, item: &Layout, items: Items, new: At) -> i64 {
    let done = add(context, item, items, new.words(item));
    context.give(done.map(|()| 0))
}

fn add(context: &mut Context, item: &Layout, items: Items, new: &[i64]) -> Result<(), Full> {
    let length = items.len();
    if index::is_shuffled(items) {
        if find(item, items, new, &mut context.bytes).is_some() {
            return Ok(());
        }
    } else {
        let Err(place) = bisect(item, items, new) else { return Ok(()) };
        forget_board(items);
        if length - place <= SHORT_SHIFT || !set(item, items).has_shifted_enough(context)? {
            return replace(context, item, items, place..place, new, 1);
        }
    }
    replace(context, item, items, length..length, new, 1)?;
    set(item, items).cover_appended(context)
}

pub extern "C" fn remove_member(context: &mut Context, item: &Layout, items: Items, place: usize) -> i64 {
    let done = remove(context, item, items, place);
    context.give(done.map(|()| 0))
}

fn remove(context: &mut Context, item: &Layout, items: Items, place: usize) -> Result<(), Full> {
    forget_board(items);
    if !index::is_shuffled(items) {
        let is_cheap = place == 0 || items.len() - place <= SHORT_SHIFT;
        if is_cheap || !set(item, items).has_shifted_enough(context)? {
            return replace(context, item, items, place..place + 1, &[], 0);
        }
    }
    set(item, items).swap_remove(context, place)
}

fn forget_board(items: Items) {
    if items.board().is_some() {
        items.set_hint(Hint::None);
    }
}

pub extern "C" fn remove_pair(
    context: &mut Context,
    pair: &Layout,
    key: &Layout,
    dict: Items,
    place: usize,
) -> i64 {
    let done = if dict.len() <= SMALL_DICT && matches!(dict.hint(), Hint::None) {
        replace(context, pair, dict, place..place + 1, &[], 0)
    } else {
        Keyed { items: dict, key, width: pair.width, is_dict: true }.swap_remove(context, place)
    };
    context.give(done.map(|()| 0))
}

pub extern "C" fn settle(_: &mut Context, item: &Layout, items: Items) -> i64 {
    index::settle(item, items);
    0
}

pub extern "C" fn settle_all(_: &mut Context, layout: &Layout, value: At) -> i64 {
    layout.settle_sets(value.words(layout));
    0
}

const ONLY_FIRST: i64 = 1;
const BOTH: i64 = 2;
const ONLY_SECOND: i64 = 4;

pub extern "C" fn merge(context: &mut Context, item: &Layout, first: Items, second: Items, keep: i64) -> i64 {
    let keeps_shared = keep & BOTH != 0;
    if keep & ONLY_SECOND == 0 && first.len() * LOPSIDED < second.len() {
        return sift(context, item, first, second, keeps_shared, keep & ONLY_FIRST != 0);
    }
    if keep & ONLY_FIRST == 0 && second.len() * LOPSIDED < first.len() {
        return sift(context, item, second, first, keeps_shared, keep & ONLY_SECOND != 0);
    }
    index::settle(item, first);
    index::settle(item, second);
    // To take one member out, a search for it is quicker than comparing it with each.
    if keep == ONLY_FIRST && second.len() == 1 && !item.flat {
        let place = bisect(item, first, second.words(item.width)).unwrap_or(first.len());
        let words = first.words(item.width);
        let count = first.len() - usize::from(place < first.len());
        return make(context, count, item.width, |out| {
            out.extend(&words[..place * item.width]);
            out.extend(words.get((place + 1) * item.width..).unwrap_or_default());
            count
        });
    }
    match (item.flat, item.width) {
        (true, 1) => merge_by(context, (first, second), 1, keep, |x, y| x[0].cmp(&y[0])),
        (true, 2) => {
            merge_by(context, (first, second), 2, keep, |x, y| rank([x[0], x[1]]).cmp(&rank([y[0], y[1]])))
        }
        (_, width) => merge_by(context, (first, second), width, keep, |x, y| item.compare(x, y)),
    }
}

#[inline(always)]
fn merge_by(
    context: &mut Context,
    (first, second): (Items, Items),
    width: usize,
    keep: i64,
    compare: impl Fn(&[i64], &[i64]) -> Ordering,
) -> i64 {
    let room = first.len() + if keep & ONLY_SECOND != 0 { second.len() } else { 0 };
    let a = first.words(width);
    let b = second.words(width);
    let a_length = first.len();
    let b_length = second.len();
    make(context, room, width, |out| {
        let mut i = 0;
        let mut j = 0;
        let mut count = 0;
        while i < a_length && j < b_length {
            let x = &a[i * width..][..width];
            let y = &b[j * width..][..width];
            let order = compare(x, y);
            if keep >> (order as i64 + 1) & 1 != 0 {
                out.extend(if order.is_gt() { y } else { x });
                count += 1;
            }
            i += usize::from(order.is_le());
            j += usize::from(order.is_ge());
        }
        if keep & ONLY_FIRST != 0 {
            out.extend(&a[i * width..]);
            count += a_length - i;
        }
        if keep & ONLY_SECOND != 0 {
            out.extend(&b[j * width..]);
            count += b_length - j;
        }
        count
    })
}

/// A new set of the items of `small` that `large` has, or lacks, as the flags say.
fn sift(context: &mut Context, item: &Layout, small: Items, large: Items, shared: bool, own: bool) -> i64 {
    index::settle(item, small);
    let width = item.width;
    let words = small.words(width);
    let mut bytes = std::mem::take(&mut context.bytes);
    let made = make(context, small.len(), width, |out| {
        let mut count = 0;
        for place in 0..small.len() {
            let member = &words[place * width..][..width];
            let is_kept = if find(item, large, member, &mut bytes).is_some() { shared } else { own };
            if is_kept {
                out.extend(member);
                count += 1;
            }
        }
        count
    });
    context.bytes = bytes;
    made
}
