//! Packs a small position into 63 bits. Each parameter has a fixed share of them.

use std::cell::Cell;

use grundy_lang::compile::ir::CODED_LETTERS;
use grundy_lang::compile::{CollectionKind, Type};

use super::arena::{Arena, Full, Items};
use super::bits::{below, ones};
use super::board::Board;
use super::heaps;
use super::layout::{unzigzag, zigzag};
use super::rows::{self, Row};

pub const BITS: u32 = 63;
/// An int's share where collections need the rest.
const INT_BITS_BESIDE_OTHERS: u32 = 12;

/// How one word of a position is coded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Bool,
    Int,
    Heaps,
    /// A bit for each member.
    Numbers,
    Row,
    /// As a row, of each letter's place in the alphabet.
    Text,
    Board,
}

pub struct Packing {
    /// Each word's code and share. `None` if the type has no inline form.
    shares: Option<Vec<(Code, u32)>>,
    lone: Option<Code>,
    /// The ASCII letters met so far, and each letter's place among them or -1. Compiled code reads those.
    alphabet: Vec<u8>,
    places: Box<[Cell<i64>; CODED_LETTERS + 1]>,
}

fn codes(ty: &Type, found: &mut Vec<Code>) -> Option<()> {
    found.push(match ty {
        Type::Fixed(types) => return types.iter().try_for_each(|ty| codes(ty, found)),
        Type::Bool => Code::Bool,
        Type::Int => Code::Int,
        Type::Collection(CollectionKind::Str, _) => Code::Text,
        Type::Collection(CollectionKind::Heaps, _) => Code::Heaps,
        Type::Collection(kind, item) if **item == Type::Int => {
            if kind.is_set() {
                Code::Numbers
            } else {
                Code::Row
            }
        }
        Type::Collection(kind, item) if kind.is_set() && **item == Type::fixed([Type::Int, Type::Int]) => {
            Code::Board
        }
        _ => return None,
    });
    Some(())
}

fn shares(ty: &Type) -> Option<Vec<(Code, u32)>> {
    let mut found = Vec::new();
    codes(ty, &mut found)?;
    let count = |wanted| found.iter().filter(|code| **code == wanted).count() as u32;
    let ints = count(Code::Int);
    let others = found.len() as u32 - count(Code::Int) - count(Code::Bool);
    let spare = BITS.checked_sub(count(Code::Bool))?;
    let even = spare / (ints + others).max(1);
    let int = if others == 0 { even } else { even.min(INT_BITS_BESIDE_OTHERS) };
    let other = (spare - ints * int) / others.max(1);
    let share = |code| match code {
        Code::Bool => 1,
        Code::Int => int,
        _ => other,
    };
    Some(found.into_iter().map(|code| (code, share(code))).collect())
}

impl Packing {
    pub fn of(ty: &Type) -> Self {
        let shares = shares(ty);
        let lone = shares.as_ref().filter(|shares| shares.len() == 1).map(|shares| shares[0].0);
        Self { shares, lone, alphabet: Vec::new(), places: Box::new([const { Cell::new(-1) }; _]) }
    }

    /// Whether the position is one word with this code.
    #[inline]
    pub fn is_lone(&self, wanted: Code) -> bool {
        self.lone == Some(wanted)
    }

    /// The bits of a position's words, which must be live, if it is small.
    #[inline]
    pub fn pack(&mut self, words: &[i64]) -> Option<u64> {
        let mut bits = 0;
        for (index, &word) in words.iter().enumerate() {
            let (code, share) = self.shares.as_ref()?[index];
            let packed = match code {
                Code::Bool => word as u64,
                Code::Int => zigzag(word),
                // SAFETY: the other codes are for collections.
                _ => self.pack_collection(code, share, unsafe { Items::at(word) })?,
            };
            if packed >> share != 0 {
                return None;
            }
            bits = bits << share | packed;
        }
        Some(bits)
    }

    fn pack_collection(&mut self, code: Code, share: u32, collection: Items) -> Option<u64> {
        if collection.len() > BITS as usize {
            return None;
        }
        let items = collection.words(1);
        match code {
            Code::Heaps => heaps::pack(items.iter().copied(), items.last().copied().unwrap_or(0)),
            Code::Numbers => {
                items.iter().try_fold(0, |bits, &item| (0..64).contains(&item).then(|| bits | 1 << item))
            }
            Code::Text => {
                for &letter in items {
                    let place = self.places[..CODED_LETTERS].get(letter as usize)?;
                    if place.get() < 0 {
                        place.set(self.alphabet.len() as i64);
                        self.alphabet.push(letter as u8);
                    }
                }
                rows::pack(items.iter().map(|&letter| self.places[letter as usize].get() as u64), share)
            }
            Code::Board => Board::of(collection.words(2).as_chunks().0).map(Board::encode),
            _ => rows::pack(items.iter().map(|&item| item as u64), share),
        }
    }

    /// The row or string that these bits pack, if it is the whole position; else an empty one.
    #[inline]
    pub fn lone_row(&self, bits: u64) -> Row {
        if matches!(self.lone, Some(Code::Row | Code::Text)) { Row::decode(bits, BITS) } else { Row::EMPTY }
    }

    /// The address of the letters' places.
    #[inline]
    pub fn places(&self) -> i64 {
        self.places.as_ptr() as i64
    }

    /// Appends the words of what [`Packing::pack`] gave.
    #[inline]
    pub fn unpack(&self, bits: u64, arena: &mut Arena, words: &mut Vec<i64>) -> Result<(), Full> {
        if let Some(code @ (Code::Heaps | Code::Row | Code::Text | Code::Board)) = self.lone {
            return self.unpack_collection(code, bits, BITS, arena).map(|items| words.push(items.word()));
        }
        let shares = self.shares.as_deref().unwrap_or_default();
        let mut shift: u32 = shares.iter().map(|(_, share)| share).sum();
        for &(code, share) in shares {
            shift -= share;
            let packed = bits >> shift & below(share);
            words.push(match code {
                Code::Bool => packed as i64,
                Code::Int => unzigzag(packed),
                _ => self.unpack_collection(code, packed, share, arena)?.word(),
            });
        }
        Ok(())
    }

    #[inline]
    fn unpack_collection(&self, code: Code, bits: u64, share: u32, arena: &mut Arena) -> Result<Items, Full> {
        let count = || bits.count_ones() as usize;
        match code {
            Code::Heaps => arena.make(count(), 1, |out| {
                out.fill(ones(bits).zip(-1..).map(|(bit, place)| i64::from(bit) - place))
            }),
            Code::Numbers => arena.make(count(), 1, |out| out.fill(ones(bits).map(i64::from))),
            Code::Board => arena.board(Board::decode(bits)),
            Code::Text => {
                let places = Row::decode(bits, share).unpack();
                let alphabet = &self.alphabet;
                arena.make(places.len(), 1, |out| {
                    out.fill(places.map(|place| alphabet[place as usize].into()))
                })
            }
            _ => {
                let items = Row::decode(bits, share).unpack();
                arena.make(items.len(), 1, |out| out.fill(items.map(u64::cast_signed)))
            }
        }
    }
}
