//! The kinds of position that a proof tells apart, and their labels.

use std::ops::Range;

use grundy_core::Player;
use grundy_lang::Value;
use grundy_proof::prove::{Proof, Side};

/// The winning cases of a side, in runs that share the conditions of their last case. Each run is one
/// kind of position, and its cases are the ways to win from it.
pub fn kinds(side: &Side) -> Vec<Range<usize>> {
    let mut kinds = Vec::new();
    let mut end = side.winning.len();
    while end > 0 {
        let shared = &side.winning[end - 1].when;
        let start = (0..end).rev().find(|&case| !side.winning[case].when.starts_with(shared));
        kinds.push(start.map_or(0, |case| case + 1)..end);
        end = kinds[kinds.len() - 1].start;
    }
    kinds.reverse();
    kinds
}

/// `W1`, `L2` and so on. The second player's, where they differ, are numbered after the first's.
pub fn label(proof: &Proof, player: Player, winning: bool, case: usize) -> String {
    let own = if player == Player::Left { 0 } else { proof.sides.len().saturating_sub(1) };
    let before = |(place, side): (usize, &Side)| match (winning, place < own) {
        (true, true) => kinds(side).len(),
        (true, false) => kinds(side).partition_point(|kind| kind.end <= case),
        (false, true) => side.losing.len(),
        (false, false) => case,
    };
    let before: usize = proof.sides.iter().take(own + 1).enumerate().map(before).sum();
    format!("{}{}", if winning { 'W' } else { 'L' }, before + 1)
}

/// The label of a position that is not a sum.
pub fn label_of(proof: &Proof, parts: &[Vec<Value>], player: Player) -> Option<String> {
    let [position] = parts else { return None };
    let place = proof.locate(position, player)?;
    Some(label(proof, player, place.winning, place.case))
}
