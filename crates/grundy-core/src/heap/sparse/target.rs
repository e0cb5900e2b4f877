//! The search for one nimber among the options of a tile's heaps.

use super::planes::Windows;
use crate::kernels::{Level, Narrow, or_rows};

#[derive(Default)]
pub(super) struct Target {
    /// The anchors that may lead to the nimber, likeliest first; listed on first need.
    pub windows: Option<Windows>,
    /// How many of their rows have been followed for this tile.
    pub followed: usize,
    /// The heaps of the tile from which those lead to it.
    pub found: Narrow,
    /// Whether some heap of the tile has needed more than was found by then.
    pub lacked: bool,
}

impl Target {
    fn rows(&self) -> &[[u32; 8]] {
        self.windows.as_ref().map_or(&[], |windows| &windows.rows)
    }

    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.windows.as_ref().is_some_and(|windows| self.followed == windows.rows.len())
    }

    pub fn is_found(&self, lane: usize) -> bool {
        self.found[lane / 64] >> (lane % 64) & 1 == 1
    }

    /// Begins a new tile, with about as many rows as the last one needed.
    pub fn restart(&mut self, level: Level, planes: &[u8]) {
        let rows = if self.lacked && self.is_exhausted() { self.followed } else { self.followed * 3 / 4 };
        self.followed = 0;
        self.found = Narrow::default();
        self.lacked = false;
        if rows > 0 {
            self.follow(level, planes, rows);
        }
    }

    /// Follows up to `count` more rows.
    pub fn follow(&mut self, level: Level, planes: &[u8], count: usize) {
        let mut found = self.found;
        let end = self.rows().len().min(self.followed + count);
        or_rows(level, &mut found, planes, &self.rows()[self.followed..end]);
        self.followed = end;
        self.found = found;
    }

    /// Catches up after an anchor was added to `row`, when all the others had been followed.
    pub fn follow_added(&mut self, level: Level, planes: &[u8], row: usize) {
        self.followed = row;
        self.follow(level, planes, 1);
        self.followed = self.rows().len();
    }
}
