//! Solves the slices of a row from the shortest up, so that the recursion finds each result known.
//!
//! That pays only if play reaches most of them. It may never reach some, and the rules may fail there. The sweep
//! then stops, and no harm is done.

use grundy_lang::compile::table::Halt;

use super::filler::{Filler, Stopped};
use super::setting::FEWEST_ROLLING_BITS;

/// The length of the first items on which play is tried. Even a rolling table holds all their slices.
const SAMPLE: i64 = (1 << FEWEST_ROLLING_BITS) - 1;

/// How many of a row's slices play reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Density {
    /// About as many as the row has items, as when it is cut in the middle or at its largest item.
    Sparse,
    Middling,
    Dense,
}

/// Plays the game on the first few of a row's `whole` items. The table must be empty.
pub fn density(filler: &mut Filler<'_>, whole: usize) -> Result<Density, Stopped> {
    if whole as i64 <= SAMPLE {
        return Ok(Density::Middling);
    }
    filler.machine.context.patience = 512;
    match filler.call(&[0, SAMPLE, SAMPLE], 1) {
        Ok(()) => {}
        Err(stopped @ (Stopped::Limit(_) | Stopped::Halted(Halt::Sum, _))) => return Err(stopped),
        Err(_) => return Ok(Density::Middling),
    }
    let slices = (1..=SAMPLE).flat_map(|end| (1..=end).map(move |length| (end, length)));
    let is_reached =
        |&(end, length): &(i64, i64)| (0..2).any(|mover| filler.known(&[mover, end, length]).is_some());
    let reached = slices.clone().filter(is_reached).count();
    Ok(match 6 * reached / slices.count() {
        0 => Density::Sparse,
        1 => Density::Middling,
        _ => Density::Dense,
    })
}

/// Solves the slices that end at `next` or later, and keeps `next` up to date.
pub fn sweep(next: &mut Option<i64>, filler: &mut Filler<'_>, whole: usize) -> Result<(), Stopped> {
    let whole = whole as i64;
    while let Some(end) = *next {
        filler.machine.context.patience = 512 + (end * whole) as u64 / 64;
        *next = match filler.call(&[0, end, 0], end + 1) {
            Ok(()) if end < whole => Some(end + 1),
            Err(stopped @ (Stopped::Limit(_) | Stopped::Halted(Halt::Collision, _))) => return Err(stopped),
            _ => None,
        };
    }
    Ok(())
}
