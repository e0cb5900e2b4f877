//! The ways to choose which move is searched first. None is best for every game, so the team tries them.

/// Which moves come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    /// Those that have settled other positions, and otherwise as the game lists them.
    History,
    /// Those that leave the opponent the fewest moves, less the mover's own in a partisan game.
    Replies,
    /// Those that earn the most.
    Points,
}

const NAME_BITS: u32 = 13;
/// Merits stay within this, so that old lessons fade.
const MOST_MERIT: i32 = 1 << 14;

/// The places of a move's merits.
pub type Places = [u16; 2];

/// How well each move has done, by each of its names and for each player.
#[derive(Clone)]
pub struct History(Box<[i16; 4 << NAME_BITS]>);

impl History {
    pub fn new() -> Self {
        Self(Box::new([0; _]))
    }

    #[inline]
    pub fn places(names: [u64; 2], ply: usize) -> Places {
        [0, 1].map(|kind| {
            let mixed = names[kind].wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - NAME_BITS);
            ((2 * kind + ply % 2) << NAME_BITS) as u16 | mixed as u16
        })
    }

    #[inline]
    pub fn merit(&self, places: Places) -> i64 {
        places.iter().map(|&place| i64::from(self.0[usize::from(place) % self.0.len()])).sum()
    }

    /// Credits a move, or debits it if `change` is negative.
    #[inline]
    pub fn learn(&mut self, places: Places, change: i32) {
        for place in places {
            let merit = &mut self.0[usize::from(place) % (4 << NAME_BITS)];
            let old = i32::from(*merit);
            *merit = (old + change - old * change.abs() / MOST_MERIT) as i16;
        }
    }
}
