//! Turns the positions of one case into short keys and back.
//!
//! A key holds the mover of a partisan game, and then each parameter as its role allows: nothing for a fixed
//! one, two indices for a slice, a mask for a subset, and the bits of its [`Extent`] for any other.

use grundy_core::Player;
use grundy_core::search::bounds::Key;
use grundy_lang::roles::Role;

use super::bits::{BitReader, BitWriter, bits_for, wide_ones};
use super::extent::{Extent, Interval, LARGEST_MASK, place_in};
use super::input::{Input, Run};
use crate::native::arena::{Arena, Full};
use crate::native::layout::Layout;
use crate::native::rows::{COUNT_BITS, Row};

/// The most words in a key.
pub const WIDEST: usize = 4;

#[derive(Clone)]
pub struct Parameter {
    pub role: Role,
    pub layout: Layout,
    /// The place of its first word.
    pub offset: usize,
    /// It is used only while the role is [`Role::Changing`].
    pub extent: Extent,
}

#[derive(Clone)]
pub struct Codec {
    pub parameters: Vec<Parameter>,
    partisan: bool,
    /// The most bits that a position has been seen to need.
    needed: usize,
}

impl Parameter {
    #[inline]
    pub fn words<'a>(&self, position: &'a [i64]) -> &'a [i64] {
        &position[self.offset..][..self.layout.width]
    }

    #[inline]
    pub fn run(&self, position: &[i64]) -> Run<'_> {
        Run::of(&self.layout, position[self.offset])
    }

    /// Whether it is a collection that stays out of the key, whole or in part.
    pub fn is_bound(&self) -> bool {
        self.role != Role::Changing && !self.layout.flat
    }

    #[inline]
    fn pack<const WORDS: usize>(
        &self,
        position: &[i64],
        input: &Input,
        out: &mut BitWriter<WORDS>,
    ) -> Option<()> {
        match self.role {
            Role::Changing => self.extent.pack(&position[self.offset..], out),
            Role::Fixed if self.layout.width == 1 && position[self.offset] == input.words[self.offset] => {
                Some(())
            }
            _ => self.pack_against(position, input, out),
        }
    }

    fn pack_against<const WORDS: usize>(
        &self,
        position: &[i64],
        input: &Input,
        out: &mut BitWriter<WORDS>,
    ) -> Option<()> {
        if self.role == Role::Fixed {
            let own = self.words(&input.words);
            let other = self.words(position);
            return if own == other || self.layout.compare(own, other).is_eq() { Some(()) } else { None };
        }
        let whole = self.run(&input.words);
        let part = self.run(position);
        if let Role::Slice { front, back } = self.role {
            let bits = bits_for(whole.len() as u64);
            out.push(part.len() as u64, bits);
            let start = whole.find(part, front, back)?;
            if front && back {
                out.push(start as u64, bits);
            }
        } else {
            out.push_wide(whole.select(part)?, whole.len() as u32);
        }
        Some(())
    }

    /// The word of a slice or a subset.
    fn unpack_part<const WORDS: usize>(
        &self,
        bits: &mut BitReader<WORDS>,
        input: &Input,
        arena: &mut Arena,
    ) -> Result<i64, Full> {
        let whole = self.run(&input.words);
        let width = whole.item.width;
        if let Role::Slice { front, back } = self.role {
            let length = bits.take(bits_for(whole.len() as u64)) as usize;
            let start = match (front, back) {
                (true, true) => bits.take(bits_for(whole.len() as u64)) as usize,
                (true, false) => whole.len() - length,
                (false, _) => 0,
            };
            return Ok(arena.sharing(&whole.words[start * width..], length)?.word());
        }
        let mask = bits.take_wide(whole.len() as u32);
        let count = mask.count_ones() as usize;
        let part = arena.make(count, width, |out| {
            for place in wide_ones(mask) {
                out.extend(&whole.words[place as usize * width..][..width]);
            }
            count
        });
        Ok(part?.word())
    }
}

impl Codec {
    pub fn new(layout: &Layout, roles: &[Role], partisan: bool, input: &Input) -> Self {
        let mut offset = 0;
        let mut parameters = Vec::new();
        for (layout, &role) in layout.inner().iter().zip(roles) {
            let mut parameter =
                Parameter { role, layout: layout.clone(), offset, extent: Extent::of(&layout.ty) };
            if role == Role::Subset {
                let mut extent = parameter.extent.clone();
                extent.admit(parameter.words(&input.words));
                // A small box of points is quicker to pack than places in the input.
                if matches!(extent, Extent::Mask(_))
                    || parameter.run(&input.words).len() as u64 > LARGEST_MASK
                {
                    parameter.role = Role::Changing;
                }
            }
            offset += layout.width;
            parameters.push(parameter);
        }
        let mut codec = Self { parameters, partisan, needed: 0 };
        codec.admit(&input.words, input);
        codec
    }

    /// Whether a position has what this case's input gave its collections.
    pub fn shares_input(&self, position: &[i64], input: &Input) -> bool {
        let mut bound = self.parameters.iter().filter(|parameter| parameter.is_bound());
        bound.all(|parameter| parameter.pack(position, input, &mut BitWriter::<0>::new()).is_some())
    }

    /// Changes the code, so that a position fits. Keys that were made before mean nothing afterwards.
    pub fn admit(&mut self, position: &[i64], input: &Input) {
        let mut out = BitWriter::<0>::new();
        for parameter in &mut self.parameters {
            if parameter.pack(position, input, &mut BitWriter::<0>::new()).is_none() {
                parameter.role = Role::Changing;
            }
            if parameter.role == Role::Changing {
                // A string that turns out not to be ASCII is coded anew, and must be admitted again.
                for _ in 0..2 {
                    parameter.extent.admit(parameter.words(position));
                }
            }
            let fits = parameter.pack(position, input, &mut out);
            debug_assert!(fits.is_some());
        }
        self.needed = self.needed.max(out.used + usize::from(self.partisan));
    }

    /// Stops binding the parameters that the rules could change in place. Says whether there were any.
    pub fn release_lists(&mut self) -> bool {
        let mut released = false;
        for parameter in &mut self.parameters {
            let is_mutable =
                parameter.layout.ty.contains(&|ty| ty.kind().is_some_and(|kind| kind.is_mutable()));
            if parameter.is_bound() && is_mutable {
                parameter.role = Role::Changing;
                released = true;
            }
        }
        released
    }

    /// The words that a key needs.
    pub fn words(&self) -> usize {
        self.needed.div_ceil(64).next_power_of_two()
    }

    /// A copy in which the integers share the key's spare bits, so that they seldom outgrow it.
    pub fn with_slack(&self) -> Self {
        let mut codec = self.clone();
        let changing = |parameter: &&mut Parameter| parameter.role == Role::Changing;
        let is_rigid =
            codec.parameters.iter_mut().filter(changing).all(|parameter| parameter.extent.is_rigid());
        let numbers =
            codec.parameters.iter_mut().filter(changing).filter_map(|parameter| {
                match &mut parameter.extent {
                    Extent::Number(interval) => Some(interval),
                    _ => None,
                }
            });
        let numbers: Vec<&mut Interval> = numbers.collect();
        let share = (64 * self.words() - self.needed) / numbers.len().max(1);
        let share = if is_rigid { share } else { share.min(2) };
        for interval in numbers {
            interval.bits = (interval.bits + share as u32).min(u64::BITS);
        }
        codec
    }

    #[inline]
    pub fn pack<const WORDS: usize>(
        &self,
        position: &[i64],
        mover: Player,
        input: &Input,
    ) -> Option<Key<WORDS>> {
        let mut out = BitWriter::new();
        out.push(u64::from(self.partisan && mover == Player::Right), self.partisan.into());
        for parameter in &self.parameters {
            parameter.pack(position, input, &mut out)?;
        }
        out.finish()
    }

    #[inline]
    pub fn mover<const WORDS: usize>(&self, key: &Key<WORDS>) -> Player {
        if self.partisan && key[0] & 1 == 1 { Player::Right } else { Player::Left }
    }

    /// Writes a position's words. Its collections are made anew, or else they are the input's.
    #[inline]
    pub fn unpack<const WORDS: usize>(
        &self,
        key: &Key<WORDS>,
        input: &Input,
        arena: &mut Arena,
        words: &mut [i64],
    ) -> Result<(), Full> {
        let mut bits = BitReader(*key);
        bits.take(self.partisan.into());
        for parameter in &self.parameters {
            let own = &mut words[parameter.offset..];
            match parameter.role {
                Role::Changing => parameter.extent.unpack(&mut bits, arena, own)?,
                Role::Fixed if parameter.layout.width == 1 => own[0] = input.words[parameter.offset],
                Role::Fixed => own[..parameter.layout.width].copy_from_slice(parameter.words(&input.words)),
                _ => own[0] = parameter.unpack_part(&mut bits, input, arena)?,
            }
        }
        Ok(())
    }

    /// How the key of a move can be had without building its result, if the position is one small collection.
    pub fn editor(&self) -> Editor {
        let [Parameter { role: Role::Changing, extent, .. }] = &self.parameters[..] else {
            return Editor::None;
        };
        let shift = u32::from(self.partisan);
        match extent {
            Extent::Mask(sides) if self.needed <= 64 && sides.len() == 2 => {
                Editor::Squares { sides: sides.clone(), shift }
            }
            Extent::Row { lengths: Some(Interval { most, bits: 0, .. }), item, .. } if self.needed < 64 => {
                let (width, codes) = match &**item {
                    Extent::Number(Interval { least: 0, bits, .. }) if !self.is_text() => (*bits, 0),
                    Extent::Letter(alphabet) => (alphabet.bits, alphabet.codes.as_ptr() as i64),
                    _ => return Editor::None,
                };
                Editor::Row { count: *most as u32, width, codes, shift }
            }
            _ => Editor::None,
        }
    }

    fn is_text(&self) -> bool {
        self.parameters[0].layout.ty == grundy_lang::compile::Type::str()
    }
}

/// Makes the first word of a move's key, without its mover, from the edits that compiled code reports.
pub enum Editor {
    None,
    /// `codes` is the address of the letters' codes, which lasts as long as the codec.
    Row {
        count: u32,
        width: u32,
        codes: i64,
        shift: u32,
    },
    Squares {
        sides: Vec<Interval>,
        shift: u32,
    },
}

impl Editor {
    /// The three words that follow a position's arguments.
    #[inline]
    pub fn arguments(&self, key: u64) -> [i64; 3] {
        match *self {
            Self::Row { width, codes, shift, .. } => [(key >> shift) as i64, width.into(), codes],
            _ => [0, Row::EMPTY.width.into(), 0],
        }
    }

    /// The position as a row, if compiled code can store the keys of its moves with their count below them.
    #[inline]
    pub fn row(&self, key: u64) -> Option<Row> {
        match *self {
            Self::Row { count, width, shift, .. } if count * width + COUNT_BITS <= u64::BITS => {
                Some(Row { items: key >> shift, count, width })
            }
            _ => None,
        }
    }

    #[inline]
    pub fn edit(&self, key: u64, changes: &[i64]) -> Option<u64> {
        match (self, changes) {
            (&Self::Row { count, width, shift, .. }, &[items, length, all]) => {
                let fits = length == i64::from(count) && all.cast_unsigned() >> width == 0;
                if fits { Some(items.cast_unsigned() << shift) } else { None }
            }
            (Self::Squares { sides, shift }, _) => {
                let mut mask = key >> shift;
                for square in changes.as_chunks::<2>().0 {
                    if let Some(place) = place_in(sides, square) {
                        mask &= !(1 << place);
                    }
                }
                Some(mask << shift)
            }
            _ => None,
        }
    }
}
