//! The parts that the search has met, each with its options, which are listed and split only once.

use std::hash::Hash;
use std::num::NonZeroU32;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::{Index, IndexMut, Range};

use super::bounds::Bounds;
use super::order::History;
use super::{Search, reached};
use crate::search::table::Table;
use crate::search::views::InParts;
use crate::search::{Halt, count_moves, list, place, push};
use crate::value::Form;
use crate::{Budget, Game, Limit, Player};

/// A part may have a billion options, of which the first wins. So at first only this many are listed.
const FIRST_OPTIONS: usize = if cfg!(test) { 3 } else { 256 };
/// No more of a player's moves are counted.
const MOST_COUNTED: u8 = u8::MAX;
/// In some games both players always have as many moves. After this many such parts, Right's moves are counted
/// in only one part in this many. The counts only guide the search.
const EVEN_PARTS: u64 = if cfg!(test) { 2 } else { 64 };

/// A part's place among [`Parts`], from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PartId(NonZeroU32);

pub(super) struct Part<P> {
    position: P,
    /// The places of each player's options in [`Parts::options`].
    listed: [Range<u32>; 2],
    /// For each player, whether those are all the options.
    complete: [bool; 2],
    /// How many moves each player has.
    mobility: Option<[u8; 2]>,
    pub bounds: Bounds,
    pub form: Option<Form>,
    /// An earlier part with the same tree, which stands for this one.
    pub twin: Option<PartId>,
    pub negative: Option<PartId>,
    /// The limit on the size of forms when the part was last studied, or 0 if it never was.
    pub studied: u32,
    /// Whether it is being studied, or known to lead to a cycle: to meet it is to find that play need not end.
    pub is_open: bool,
    /// Whether it is in any key of the table of bounds.
    pub is_in_table: bool,
    /// What search has earned towards a study of it, in steps.
    pub credit: u32,
}

/// What a move in a part leaves.
struct PartOption {
    /// Where its parts end in [`Parts::results`]. They start where those of the option before end.
    end: u32,
    history: History,
}

pub(super) struct Parts<P> {
    ids: Table<P, PartId>,
    parts: Vec<Part<P>>,
    /// The first is no option, and only marks where the second starts.
    options: Vec<PartOption>,
    results: Vec<PartId>,
    /// How many parts in a row have been found to give both players as many moves.
    even_parts: u64,
    /// The parts of the options being listed, and where each option's parts end.
    found: Vec<P>,
    ends: Vec<usize>,
}

impl<P> Default for Parts<P> {
    fn default() -> Self {
        Self {
            ids: Table::default(),
            parts: Vec::new(),
            options: vec![PartOption { end: 0, history: History::default() }],
            results: Vec::new(),
            even_parts: 0,
            found: Vec::new(),
            ends: Vec::new(),
        }
    }
}

impl<P> Index<PartId> for Parts<P> {
    type Output = Part<P>;

    #[inline]
    fn index(&self, id: PartId) -> &Part<P> {
        &self.parts[id.0.get() as usize - 1]
    }
}

impl<P> IndexMut<PartId> for Parts<P> {
    #[inline]
    fn index_mut(&mut self, id: PartId) -> &mut Part<P> {
        &mut self.parts[id.0.get() as usize - 1]
    }
}

impl<P> Part<P> {
    /// The options of `player`'s that have been listed.
    #[inline]
    pub fn listed(&self, player: Player) -> Range<u32> {
        self.listed[player as usize].clone()
    }

    #[inline]
    pub fn is_complete(&self, player: Player) -> bool {
        self.complete[player as usize]
    }
}

impl<P: Clone + Eq + Hash> Parts<P> {
    /// The id of `position`, which becomes a part if it is new.
    pub fn id(&mut self, position: &P, budget: &Budget) -> Result<PartId, Limit> {
        if let Some(id) = self.ids.get(position) {
            return Ok(id);
        }
        let part = Part {
            position: position.clone(),
            listed: [0..0, 0..0],
            complete: [false; 2],
            mobility: None,
            bounds: Bounds::UNKNOWN,
            form: None,
            twin: None,
            negative: None,
            studied: 0,
            is_open: false,
            is_in_table: false,
            credit: 0,
        };
        push(&mut self.parts, part, budget)?;
        let id = PartId(NonZeroU32::new(place(self.parts.len())?).expect("a part was just added"));
        self.ids.set(position, id, budget)?;
        Ok(id)
    }

    /// The parts that an option leaves.
    #[inline]
    pub fn result(&self, option: u32) -> &[PartId] {
        let option = option as usize;
        &self.results[self.options[option - 1].end as usize..self.options[option].end as usize]
    }

    #[inline]
    pub fn history(&mut self, option: u32) -> &mut History {
        &mut self.options[option as usize].history
    }

    /// Turns the listing in `found` and `ends` into options, and gives their places.
    fn keep_found(&mut self, budget: &Budget) -> Result<Range<u32>, Limit> {
        let first = self.options.len();
        let start = self.options[first - 1].end as usize;
        // A limit may have cut the last listing short.
        self.results.truncate(start);
        budget.grow(&mut self.results, self.found.len())?;
        budget.grow(&mut self.options, self.ends.len())?;
        for index in 0..self.found.len() {
            let id = self.id(&self.found[index].clone(), budget)?;
            crate::prefetch(&raw const self[id]);
            self.results.push(id);
        }
        for end in &self.ends {
            self.options.push(PartOption { end: place(start + end)?, history: History::default() });
        }
        Ok(place(first)?..place(self.options.len())?)
    }
}

impl<G: Game> Search<'_, G> {
    /// Lists `player`'s first options in a part, or four times as many as before.
    pub(super) fn list_more(&mut self, id: PartId, player: Player) -> Result<(), Halt<G::Error>> {
        let parts = &mut self.sums.parts;
        let position = parts[id].position.clone();
        let most = FIRST_OPTIONS.max(4 * parts[id].listed(player).len());
        let budget = self.meter.budget().clone();
        let Parts { ids, found, ends, .. } = parts;
        found.clear();
        ends.clear();
        let game = &mut InParts { game: self.game, split: self.split };
        list(game, &position, player, self.meter, |option| {
            for part in option.parts {
                ids.prefetch(part);
                push(found, part.clone(), &budget)?;
            }
            push(ends, found.len(), &budget)?;
            Ok(if ends.len() < most { Continue(()) } else { Break(()) })
        })?;
        let listed = parts.keep_found(&budget)?;
        parts[id].complete[player as usize] = listed.len() < most;
        parts[id].listed[player as usize] = listed;
        Ok(())
    }

    /// How many moves each player has in a part. One with none is thereby known to be zero.
    #[inline]
    pub(super) fn mobility(&mut self, id: PartId) -> Result<[u8; 2], Halt<G::Error>> {
        self.sums.parts[id].mobility.map_or_else(|| self.count_mobility(id), Ok)
    }

    fn count_mobility(&mut self, id: PartId) -> Result<[u8; 2], Halt<G::Error>> {
        let left = self.count_moves(id, Player::Left)?;
        let even_parts = self.sums.parts.even_parts;
        let is_assumed = left > 0 && even_parts > EVEN_PARTS && !even_parts.is_multiple_of(EVEN_PARTS);
        let right = if is_assumed {
            reached("assumed mobility");
            left
        } else {
            self.count_moves(id, Player::Right)?
        };
        self.sums.parts.even_parts = if left == right { even_parts + 1 } else { 0 };
        let mobility = [left, right];
        let part = &mut self.sums.parts[id];
        if mobility == [0, 0] {
            part.form = Some(Form::ZERO);
        }
        part.mobility = Some(mobility);
        Ok(mobility)
    }

    fn count_moves(&mut self, id: PartId, player: Player) -> Result<u8, Halt<G::Error>> {
        let part = &self.sums.parts[id];
        if part.is_complete(player) {
            return Ok(u8::try_from(part.listed(player).len()).unwrap_or(MOST_COUNTED));
        }
        let moves = count_moves(self.game, &part.position, player, MOST_COUNTED.into(), self.meter)?;
        self.meter.charge(moves.into())?;
        Ok(moves as u8)
    }
}
