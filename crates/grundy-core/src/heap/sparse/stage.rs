//! One stretch of heaps under one mask, worked through a tile at a time.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::mask::Mask;
use super::planes::{Planes, Windows};
use super::target::Target;
use super::{Anchor, Sparse};
use crate::budget::{Budget, Limit};
use crate::heap::Split;
use crate::kernels::{Level, MEX_BYTES, NARROW_BITS as TILE, find_split, first_unmarked};

/// A stage is at least this long if it can be, to pay for its set-up.
const STAGE_HEAPS: usize = 1 << 17;
/// The planes reach at least this far back, for the witnesses that the stage will find.
const LEAST_REACH: usize = 1 << 15;
/// This many witnesses may lie further back than the planes reach, and be followed heap by heap.
const FAR_WITNESSES: usize = 8;
/// A stage ends early once it has added this many anchors that must be followed heap by heap.
const MOST_NEW_ANCHORS: usize = 2048;
/// The work that a heap counts for.
const STEPS_A_HEAP: u64 = 20;

/// Threads share a tile's targets only if they have this many rows to follow. Tests need less work.
const ROWS_FOR_THREADS: usize = if cfg!(test) { 2_000 } else { 24_000 };

/// A split with the size of one part fixed, which is not yet a move from every heap to come.
#[derive(Clone, Copy)]
struct Pending {
    part: usize,
    split: Split,
}

pub(super) struct Stage<'a> {
    level: Level,
    values: &'a mut Vec<u16>,
    splits: &'a [Split],
    witnesses: &'a mut [Vec<Anchor>],
    mask: Option<Mask>,
    end: usize,
    /// The first heap of the current tile.
    tile: usize,
    planes: Planes,
    targets: Vec<Target>,
    /// The anchors with a rare part that the planes can follow, grouped by nimber.
    rare: Vec<Vec<Anchor>>,
    /// Anchors that are followed heap by heap, mostly because they lead into the tile itself.
    near: Vec<Anchor>,
    pending: Vec<Pending>,
    /// Each target's `found`, transposed: a row for eight heaps, with a byte for each nimber.
    flags: Vec<u8>,
    /// For each nimber, the last heap of the tile found to have it as an option through `near` or `pending`.
    stamps: Box<[u8; 1 << 16]>,
}

impl<'a> Stage<'a> {
    pub fn new(
        sparse: &'a mut Sparse,
        values: &'a mut Vec<u16>,
        end: usize,
        takes: &[usize],
        splits: &'a [Split],
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let start = values.len();
        let width = sparse.census.width();
        let census = &sparse.census;
        let distances = sparse.witnesses.iter().flatten().map(|anchor| anchor.distance);
        let mut far: Vec<usize> = distances.filter(|&distance| distance > LEAST_REACH / 2).collect();
        far.sort_unstable();
        let witnesses = far.into_iter().nth_back(FAR_WITNESSES).map(|distance| distance / 2 * 3).into_iter();
        let rare = splits.iter().filter_map(|split| Some(census.rare.last()? + split.take));
        let reach = witnesses
            .chain(rare)
            .fold(LEAST_REACH, usize::max)
            .min(start)
            .min(Planes::most_reach(census.bound()));
        let end = end.min(start + STAGE_HEAPS.max(reach));
        let mut stage = Self {
            level: Level::best(),
            planes: Planes::new(values, census.bound(), reach, &(start..end), budget)?,
            values,
            splits,
            witnesses: &mut sparse.witnesses,
            mask: census.mask,
            end,
            tile: start,
            targets: (0..width).map(|_| Target::default()).collect(),
            rare: vec![Vec::new(); width],
            near: takes.iter().map(|&distance| Anchor { distance, nimber: 0 }).collect(),
            pending: Vec::new(),
            flags: vec![0; TILE / 8 * (width + MEX_BYTES)],
            stamps: Box::new([0; _]),
        };
        for &part in &census.rare {
            for &split in splits.iter().filter(|split| part >= split.least) {
                if let Some(anchor) = stage.place(part, split) {
                    stage.rare[usize::from(anchor.nimber)].push(anchor);
                }
            }
        }
        let planes = &stage.planes;
        stage.near.extend(stage.witnesses.iter().flatten().filter(|&&anchor| !fits(planes, anchor)));
        stage.near.sort_unstable_by_key(|anchor| (anchor.distance, anchor.nimber));
        stage.near.dedup_by_key(|anchor| (anchor.distance, anchor.nimber));
        Ok(stage)
    }

    /// The anchor of this part and split, if the planes can follow it. If not, it is followed heap by heap.
    fn place(&mut self, part: usize, split: Split) -> Option<Anchor> {
        let anchor = Anchor { distance: part + split.take, nimber: self.values[part] };
        if part + anchor.distance >= self.tile {
            self.pending.push(Pending { part, split });
        } else if fits(&self.planes, anchor) {
            return Some(anchor);
        } else {
            self.near.push(anchor);
        }
        None
    }

    pub fn run(mut self, budget: &Budget) -> Result<(), Limit> {
        let most_anchors = self.near.len() + self.pending.len() + MOST_NEW_ANCHORS;
        while self.values.len() < self.end && self.near.len() + self.pending.len() <= most_anchors {
            self.begin_tile();
            self.level.run(
                #[inline(always)]
                || {
                    while self.values.len() < self.end.min(self.tile + TILE) {
                        let nimber = self.next_nimber();
                        self.push(nimber);
                    }
                },
            );
            let heaps = (self.values.len() - self.tile) as u64;
            budget.count(heaps);
            budget.spend(heaps * STEPS_A_HEAP)?;
        }
        Ok(())
    }

    fn begin_tile(&mut self) {
        self.tile = self.values.len();
        let level = self.level;
        let planes = self.planes.at(self.tile);
        let rows: usize = self.targets.iter().map(|target| target.followed).sum();
        if rows >= ROWS_FOR_THREADS && rayon::current_num_threads() > 1 {
            self.targets.par_iter_mut().with_min_len(8).for_each(|target| target.restart(level, planes));
        } else {
            for target in &mut self.targets {
                target.restart(level, planes);
            }
        }
        self.flags.fill(0);
        for nimber in 0..self.targets.len() {
            if self.targets[nimber].followed > 0 {
                self.publish(nimber);
            }
        }
    }

    /// Copies a target's `found` into `flags`.
    fn publish(&mut self, nimber: usize) {
        let found = self.targets[nimber].found.map(u64::to_le_bytes);
        let rows = self.flags.chunks_exact_mut(self.targets.len() + MEX_BYTES);
        for (row, &byte) in rows.zip(found.as_flattened()) {
            row[nimber] = byte;
        }
    }

    #[inline(always)]
    fn next_nimber(&mut self) -> u16 {
        let heap = self.values.len();
        let width = self.targets.len();
        let lane = heap - self.tile;
        let stamp = (lane % 128) as u8;
        if stamp == 0 {
            self.stamps[..width + MEX_BYTES].fill(u8::MAX);
        }
        self.stamp_options(stamp);
        let mut from = 0;
        loop {
            let flags = &self.flags[lane / 8 * (width + MEX_BYTES)..];
            let nimber = first_unmarked(flags, 1 << (lane % 8), &self.stamps[..], stamp, from);
            if nimber == width || !self.is_option(nimber as u16) {
                return nimber as u16;
            }
            from = nimber + 1;
        }
    }

    #[inline(always)]
    fn stamp_options(&mut self, stamp: u8) {
        let values = self.values.as_slice();
        let stamps = &mut *self.stamps;
        let heap = values.len();
        let option = |anchor: &Anchor| usize::from(values[heap - anchor.distance] ^ anchor.nimber);
        // A load may have to wait for the address of each store before it, so the loads go in batches.
        let (batches, rest) = self.near.as_chunks::<8>();
        for batch in batches {
            let mut options = [0; 8];
            for i in 0..8 {
                options[i] = option(&batch[i]);
            }
            for option in options {
                stamps[option] = stamp;
            }
        }
        for anchor in rest {
            stamps[option(anchor)] = stamp;
        }
        for &Pending { part, split } in &self.pending {
            if let Some(other) = heap.checked_sub(part + split.take)
                && other >= split.least
                && !(split.unequal && other == part)
            {
                stamps[usize::from(values[part] ^ values[other])] = stamp;
            }
        }
    }

    /// Whether the next heap has an option of this nimber, which no anchor followed so far leads to.
    #[inline(always)]
    fn is_option(&mut self, nimber: u16) -> bool {
        let heap = self.values.len();
        self.targets[usize::from(nimber)].lacked = true;
        let exhausted = self.targets[usize::from(nimber)].is_exhausted();
        if !exhausted && self.follow_further(nimber) {
            return true;
        }
        !self.mask.is_some_and(|mask| mask.is_common(heap, nimber)) && self.scan(nimber)
    }

    /// Follows more of a target's anchors, until one leads to it from the next heap.
    fn follow_further(&mut self, nimber: u16) -> bool {
        let index = usize::from(nimber);
        let lane = self.values.len() - self.tile;
        if self.targets[index].windows.is_none() {
            self.targets[index].windows = Some(self.list_windows(nimber));
        }
        let target = &mut self.targets[index];
        while !target.is_found(lane) && !target.is_exhausted() {
            target.follow(self.level, self.planes.at(self.tile), 4 + target.followed / 4);
        }
        self.publish(index);
        self.targets[index].is_found(lane)
    }

    #[cold]
    fn list_windows(&mut self, nimber: u16) -> Windows {
        let planes = &self.planes;
        let likeliest = |part: u16| Reverse(planes.count(part ^ nimber));
        let mut windows = Windows::default();
        let common = [0, 1].map(|heap| self.mask.is_some_and(|mask| mask.is_common(heap, nimber)));
        if common.contains(&false) {
            let witnesses = &mut self.witnesses[usize::from(nimber)];
            witnesses.sort_by_cached_key(|anchor| likeliest(anchor.nimber));
            for &anchor in witnesses.iter().filter(|&&anchor| fits(planes, anchor)) {
                planes.add(&mut windows, anchor, nimber);
            }
        }
        if common.contains(&true) {
            let may_lead = |anchor: &Anchor| planes.has(anchor.nimber ^ nimber);
            let mut groups: Vec<_> =
                self.rare.iter().filter(|group| group.first().is_some_and(may_lead)).collect();
            groups.sort_by_cached_key(|group| likeliest(group[0].nimber));
            for &anchor in groups.into_iter().flatten() {
                planes.add(&mut windows, anchor, nimber);
            }
        }
        windows.rows.shrink_to_fit();
        windows
    }

    /// Looks through all splits of the next heap for one of this nimber, and keeps it as a witness.
    #[inline(never)]
    fn scan(&mut self, nimber: u16) -> bool {
        let heap = self.values.len();
        // Small parts come last, since each such witness costs every later heap a step.
        let found = [TILE..heap, 0..TILE].into_iter().find_map(|sizes| {
            self.splits.iter().find_map(|&split| {
                let parts = split.smaller_parts(heap);
                let parts = parts.start.max(sizes.start)..parts.end.min(sizes.end);
                Some((find_split(self.level, self.values, heap - split.take, parts, nimber)?, split))
            })
        });
        let Some((part, split)) = found else { return false };
        let index = usize::from(nimber);
        self.witnesses[index].push(Anchor { distance: part + split.take, nimber: self.values[part] });
        if let Some(anchor) = self.place(part, split) {
            let row = self.planes.add(self.targets[index].windows.get_or_insert_default(), anchor, nimber);
            self.targets[index].follow_added(self.level, self.planes.at(self.tile), row);
            self.publish(index);
        }
        true
    }

    #[inline(always)]
    fn push(&mut self, nimber: u16) {
        let heap = self.values.len();
        self.values.push(nimber);
        if !self.planes.has(nimber) {
            // It has no plane, so the next stage must be wider.
            self.end = heap;
            return;
        }
        self.planes.insert(heap, nimber);
        if self.mask.is_some_and(|mask| !mask.is_common(heap, nimber)) {
            let splits = self.splits.iter().filter(|split| heap >= split.least);
            self.pending.extend(splits.map(|&split| Pending { part: heap, split }));
        }
    }
}

/// Whether `anchor` leads from every heap of a tile to an earlier tile that the planes hold.
fn fits(planes: &Planes, anchor: Anchor) -> bool {
    (TILE..=planes.reach).contains(&{ anchor.distance })
}
