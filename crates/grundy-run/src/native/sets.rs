//! The routines on sets and dicts. A small one is searched and shifted in place, and a large one has an index.

use std::cmp::Ordering;

use super::arena::{Full, Hint, Items};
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

/// The place of `wanted` in sorted items, or else where it would go.
fn bisect(item: &Layout, items: Items, wanted: &[i64]) -> Result<usize, usize> {
    let width = item.width;
    let words = items.words(width);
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
    let width = item.width;
    let room = first.len() + if keep & ONLY_SECOND != 0 { second.len() } else { 0 };
    let a = first.words(width);
    let b = second.words(width);
    make(context, room, width, |out| {
        let mut i = 0;
        let mut j = 0;
        let mut count = 0;
        while i < first.len() && j < second.len() {
            let x = &a[i * width..][..width];
            let y = &b[j * width..][..width];
            let order = item.compare(x, y);
            if keep >> (order as i64 + 1) & 1 != 0 {
                out.extend(if order.is_gt() { y } else { x });
                count += 1;
            }
            i += usize::from(order.is_le());
            j += usize::from(order.is_ge());
        }
        if keep & ONLY_FIRST != 0 {
            out.extend(&a[i * width..]);
            count += first.len() - i;
        }
        if keep & ONLY_SECOND != 0 {
            out.extend(&b[j * width..]);
            count += second.len() - j;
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
