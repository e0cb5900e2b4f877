//! What the values of one type have been seen to hold, and so how few bits each of them needs.
//!
//! An extent starts empty, and admits each value that does not fit it. Every function here must be given words
//! that are a live value of the extent's type.

use grundy_lang::compile::ir::CODED_LETTERS;
use grundy_lang::compile::{CollectionKind, Type};

use super::bits::{BitReader, BitWriter, bits_for, largest, wide_ones};
use crate::native::arena::{Arena, Full, Items};
use crate::native::board::Board;

/// A set whose members lie in a box of at most this many points takes a bit for each.
pub const LARGEST_MASK: u64 = 128;

/// Integers, coded by their distance from the least.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub least: i64,
    pub most: i64,
    pub bits: u32,
}

impl Interval {
    pub const ZERO: Self = Self { least: 0, most: 0, bits: 0 };

    pub fn new(least: i64, most: i64) -> Self {
        Self { least, most, bits: bits_for(most.abs_diff(least)) }
    }

    /// Numbers that have gone below zero tend to go further, so that end is taken generously.
    fn admit(&mut self, number: i64) {
        let least = if number < self.least { number.saturating_mul(4) } else { self.least };
        *self = Self::new(least, self.most.max(number));
    }

    #[inline]
    fn code(self, number: i64) -> u64 {
        number.wrapping_sub(self.least).cast_unsigned()
    }

    #[inline]
    fn number(self, code: u64) -> i64 {
        self.least.wrapping_add(code.cast_signed())
    }

    #[inline]
    pub fn pack<const WORDS: usize>(self, number: i64, out: &mut BitWriter<WORDS>) -> Option<()> {
        let code = self.code(number);
        if code > largest(self.bits) {
            return None;
        }
        out.push(code, self.bits);
        Some(())
    }

    #[inline]
    pub fn unpack<const WORDS: usize>(self, bits: &mut BitReader<WORDS>) -> i64 {
        self.number(bits.take(self.bits))
    }

    fn count(self) -> u64 {
        self.most.abs_diff(self.least).saturating_add(1)
    }
}

/// The ASCII letters of some strings.
#[derive(Clone)]
pub struct Alphabet {
    letters: Vec<i64>,
    /// Each letter's place among those, or -1. Compiled code reads this too.
    pub codes: Box<[i64; CODED_LETTERS + 1]>,
    pub bits: u32,
}

#[derive(Clone)]
pub enum Extent {
    Number(Interval),
    /// The items of a string, until one is not ASCII.
    Letter(Alphabet),
    Fields(Vec<Extent>),
    /// Its length, and then its items. The length is `None` until one has been seen.
    Row {
        lengths: Option<Interval>,
        item: Box<Extent>,
        width: usize,
    },
    /// A set of integers or of tuples of them, with an interval for each coordinate.
    Mask(Vec<Interval>),
}

#[inline]
fn items<'a>(collection: i64, width: usize) -> &'a [i64] {
    // SAFETY: the word is a live collection, by this module's rule.
    unsafe { Items::at(collection) }.words(width)
}

fn volume(sides: &[Interval]) -> u64 {
    sides.iter().fold(1, |volume, side| volume.saturating_mul(side.count()))
}

/// A point's place in a box. The places are in the points' sorted order.
#[inline]
pub fn place_in(sides: &[Interval], point: &[i64]) -> Option<u32> {
    let mut place = 0;
    for (side, coordinate) in sides.iter().zip(point) {
        if !(side.least..=side.most).contains(coordinate) {
            return None;
        }
        place = place * (side.code(side.most) + 1) + side.code(*coordinate);
    }
    Some(place as u32)
}

impl Extent {
    pub fn of(ty: &Type) -> Self {
        let is_flat = |ty: &Type| !ty.contains(&|inner| inner.kind().is_some());
        match ty {
            Type::Fixed(fields) => Self::Fields(fields.iter().map(Self::of).collect()),
            Type::Collection(CollectionKind::Str, _) => {
                let alphabet = Alphabet { letters: Vec::new(), codes: Box::new([-1; _]), bits: 0 };
                Self::Row { lengths: None, item: Box::new(Self::Letter(alphabet)), width: 1 }
            }
            Type::Collection(kind, item) if kind.is_set() && is_flat(item) => {
                Self::Mask(vec![Interval::ZERO; item.width()])
            }
            Type::Collection(_, item) => {
                Self::Row { lengths: None, item: Box::new(Self::of(item)), width: item.width() }
            }
            _ => Self::Number(Interval::ZERO),
        }
    }

    /// How many words a value has.
    #[inline]
    fn width(&self) -> usize {
        if let Self::Fields(fields) = self { fields.iter().map(Self::width).sum() } else { 1 }
    }

    /// Whether all its values take the same number of bits.
    pub fn is_rigid(&self) -> bool {
        match self {
            Self::Fields(fields) => fields.iter().all(Self::is_rigid),
            Self::Row { lengths, item, .. } => {
                lengths.is_some_and(|lengths| lengths.bits == 0) && item.is_rigid()
            }
            _ => true,
        }
    }

    pub fn admit(&mut self, words: &[i64]) {
        match self {
            Self::Number(interval) => interval.admit(words[0]),
            Self::Letter(alphabet) => match alphabet.codes[..CODED_LETTERS].get_mut(words[0] as usize) {
                Some(code @ -1) => {
                    *code = alphabet.letters.len() as i64;
                    alphabet.bits = bits_for(*code as u64);
                    alphabet.letters.push(words[0]);
                }
                Some(_) => {}
                None => *self = Self::Number(Interval::new(0, words[0])),
            },
            Self::Fields(fields) => {
                let mut rest = words;
                for field in fields {
                    field.admit(rest);
                    rest = &rest[field.width()..];
                }
            }
            Self::Row { lengths, item, width } => {
                let all = items(words[0], *width).chunks_exact(*width);
                let length = all.len() as i64;
                *lengths = Some(match *lengths {
                    Some(known) if (known.least, known.most) != (length, length) => {
                        Interval::new(0, known.most.max(length))
                    }
                    _ => Interval::new(length, length),
                });
                for each in all {
                    item.admit(each);
                }
            }
            Self::Mask(sides) => {
                let width = sides.len();
                for (index, &coordinate) in items(words[0], width).iter().enumerate() {
                    let side = &mut sides[index % width];
                    *side = Interval::new(side.least.min(coordinate), side.most.max(coordinate));
                }
                if volume(sides) > LARGEST_MASK {
                    let item = Self::Fields(sides.iter().copied().map(Self::Number).collect());
                    *self = Self::Row { lengths: None, item: Box::new(item), width };
                    self.admit(words);
                }
            }
        }
    }

    /// Appends a value's bits, or gives `None` if it does not fit.
    #[inline]
    pub fn pack<const WORDS: usize>(&self, words: &[i64], out: &mut BitWriter<WORDS>) -> Option<()> {
        match self {
            Self::Number(interval) => interval.pack(words[0], out),
            _ => self.pack_parts(words, out),
        }
    }

    fn pack_parts<const WORDS: usize>(&self, words: &[i64], out: &mut BitWriter<WORDS>) -> Option<()> {
        match self {
            Self::Number(_) | Self::Letter(_) => return self.pack_all(&words[..1], 1, out),
            Self::Fields(fields) => {
                let mut rest = words;
                for field in fields {
                    field.pack(rest, out)?;
                    rest = &rest[field.width()..];
                }
            }
            Self::Row { lengths, item, width } => {
                // SAFETY: the word is a live collection, by this module's rule.
                let row = unsafe { Items::at(words[0]) };
                (*lengths)?.pack(row.len() as i64, out)?;
                item.pack_all(row.words(*width), *width, out)?;
            }
            // The squares of a board are the commonest members, and need no test each.
            Self::Mask(sides)
                if let [columns, rows] = sides[..]
                    && volume(sides) <= 64 =>
            {
                let mut mask = 0;
                let mut is_outside = false;
                for &[x, y] in items(words[0], 2).as_chunks().0 {
                    is_outside |= (columns.code(x) >= columns.count()) | (rows.code(y) >= rows.count());
                    mask |= 1_u64.wrapping_shl(
                        columns.code(x).wrapping_mul(rows.count()).wrapping_add(rows.code(y)) as u32,
                    );
                }
                if is_outside {
                    return None;
                }
                out.push(mask, volume(sides) as u32);
            }
            Self::Mask(sides) => {
                let mut mask = 0;
                for point in items(words[0], sides.len()).chunks_exact(sides.len()) {
                    mask |= 1 << place_in(sides, point)?;
                }
                out.push_wide(mask, volume(sides) as u32);
            }
        }
        Some(())
    }

    /// Appends the bits of many values of this extent.
    #[inline]
    fn pack_all<const WORDS: usize>(
        &self,
        words: &[i64],
        width: usize,
        out: &mut BitWriter<WORDS>,
    ) -> Option<()> {
        match self {
            Self::Number(interval) => pack_codes(words, interval.bits, |number| interval.code(number), out),
            Self::Letter(Alphabet { codes, bits, .. }) => {
                pack_codes(words, *bits, |letter| codes[CODED_LETTERS.min(letter as usize)] as u64, out)
            }
            _ => words.chunks_exact(width).try_for_each(|each| self.pack_parts(each, out)),
        }
    }

    /// Writes the words of what [`Extent::pack`] gave, with its collections made anew.
    #[inline]
    pub fn unpack<const WORDS: usize>(
        &self,
        bits: &mut BitReader<WORDS>,
        arena: &mut Arena,
        words: &mut [i64],
    ) -> Result<(), Full> {
        match self {
            Self::Number(interval) => {
                words[0] = interval.unpack(bits);
                Ok(())
            }
            _ => self.unpack_parts(bits, arena, words),
        }
    }

    fn unpack_parts<const WORDS: usize>(
        &self,
        bits: &mut BitReader<WORDS>,
        arena: &mut Arena,
        words: &mut [i64],
    ) -> Result<(), Full> {
        match self {
            Self::Number(_) | Self::Letter(_) => self.unpack_all(bits, arena, &mut words[..1], 1)?,
            Self::Fields(fields) => {
                let mut rest = words;
                for field in fields {
                    field.unpack(bits, arena, rest)?;
                    rest = &mut rest[field.width()..];
                }
            }
            Self::Row { lengths, item, width } => {
                let length = lengths.unwrap_or(Interval::ZERO).unpack(bits) as usize;
                let row = arena.zeros(length, *width)?;
                // SAFETY: nothing else has the new row yet.
                item.unpack_all(bits, arena, unsafe { row.words_mut(*width) }, *width)?;
                words[0] = row.word();
            }
            Self::Mask(sides) => {
                words[0] = unpack_mask(sides, bits.take_wide(volume(sides) as u32), arena)?.word()
            }
        }
        Ok(())
    }

    #[inline]
    fn unpack_all<const WORDS: usize>(
        &self,
        bits: &mut BitReader<WORDS>,
        arena: &mut Arena,
        words: &mut [i64],
        width: usize,
    ) -> Result<(), Full> {
        match self {
            Self::Number(interval) => unpack_codes(bits, interval.bits, |code| interval.number(code), words),
            Self::Letter(alphabet) => {
                unpack_codes(bits, alphabet.bits, |code| alphabet.letters[code as usize], words)
            }
            _ => {
                for each in words.chunks_exact_mut(width) {
                    self.unpack_parts(bits, arena, each)?;
                }
            }
        }
        Ok(())
    }
}

/// For each width of code, how many codes go into one field.
const CODES_A_FIELD: [usize; 65] = {
    let mut counts = [64; 65];
    let mut bits = 1;
    while bits <= 64 {
        counts[bits] = 64 / bits;
        bits += 1;
    }
    counts
};

/// Packs runs of codes into fields, the first highest, as compiled code packs a row.
#[inline]
fn pack_codes<const WORDS: usize>(
    items: &[i64],
    bits: u32,
    code_of: impl Fn(i64) -> u64,
    out: &mut BitWriter<WORDS>,
) -> Option<()> {
    let mut all = 0;
    for run in items.chunks(CODES_A_FIELD[bits as usize]) {
        let mut field = 0_u64;
        for &item in run {
            let code = code_of(item);
            all |= code;
            field = field.wrapping_shl(bits) | code;
        }
        out.push(field, run.len() as u32 * bits);
    }
    if all <= largest(bits) { Some(()) } else { None }
}

#[inline]
fn unpack_codes<const WORDS: usize>(
    reader: &mut BitReader<WORDS>,
    bits: u32,
    item_of: impl Fn(u64) -> i64,
    items: &mut [i64],
) {
    let mask = largest(bits);
    for run in items.chunks_mut(CODES_A_FIELD[bits as usize]) {
        let mut field = reader.take(run.len() as u32 * bits);
        for item in run.iter_mut().rev() {
            *item = item_of(field & mask);
            field = field.wrapping_shr(bits);
        }
    }
}

#[inline]
fn unpack_mask(sides: &[Interval], mask: u128, arena: &mut Arena) -> Result<Items, Full> {
    if let [Interval { least: 0, .. }, rows @ Interval { least: 0, .. }] = sides
        && let Some(board) = Board::with_height(mask, rows.count())
    {
        return arena.board(board);
    }
    let set = arena.zeros(mask.count_ones() as usize, sides.len())?;
    let places = wide_ones(mask);
    // SAFETY: nothing else has the new set yet.
    for (point, mut place) in unsafe { set.words_mut(sides.len()) }.chunks_exact_mut(sides.len()).zip(places)
    {
        for (coordinate, side) in point[1..].iter_mut().zip(&sides[1..]).rev() {
            *coordinate = side.number((place % side.count() as u32).into());
            place /= side.count() as u32;
        }
        point[0] = sides[0].number(place.into());
    }
    Ok(set)
}
