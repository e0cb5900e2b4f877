//! The forms against the moves that the file really makes.
//!
//! Outcomes cannot show that a file has been misread, since a fast path takes them from the same forms.

use std::collections::BTreeSet;
use std::time::Duration;

use grundy_core::Player;
use grundy_lang::{Annotation, Diagnostic, Value};
use itertools::Itertools;

use super::game::Game;
use super::{Halt, Oracle, Tuple, briefly};

/// How many positions are compared, and for how long.
const POSITIONS: usize = 32;
const TIME: Duration = Duration::from_millis(200);

/// Says where the forms differ from the file, if they do at some of the positions that these inputs start from.
pub(super) fn misread(
    oracle: &mut dyn Oracle,
    game: &Game,
    inputs: &[Tuple],
) -> Result<Option<Diagnostic>, Halt> {
    let spread = inputs.iter().step_by(inputs.len().div_ceil(POSITIONS).max(1));
    let positions = spread.map_while(|inputs| game.opening(inputs)).flatten().unique().take(POSITIONS);
    let found = briefly(oracle, TIME, |oracle| {
        for (position, (side, forms)) in positions.cartesian_product(game.sides.iter().enumerate()) {
            let Some(read) = game.options(&position, forms.clone()) else { break };
            let made = oracle.options(&position, game.player(side).unwrap_or(Player::Left))?;
            if unordered(game, read) != unordered(game, made) {
                return Ok(Some(position));
            }
        }
        Ok(None)
    })?;
    Ok(found.flatten().map(|position| {
        let position = position.iter().join(", ");
        Diagnostic::new(format!("the moves from {position} are not those that the proof speaks of"))
    }))
}

/// Options without the order of their parts and rows, which forms do not keep.
fn unordered(game: &Game, mut options: Vec<Vec<Tuple>>) -> BTreeSet<Vec<Tuple>> {
    for (value, var) in options.iter_mut().flatten().flat_map(|part| part.iter_mut().zip(&game.position)) {
        if let (Value::Row(items), Annotation::Tuple(_) | Annotation::List(_)) =
            (value, &game.vars[*var].annotation)
        {
            items.sort_unstable();
        }
    }
    options.into_iter().update(|parts| parts.sort_unstable()).collect()
}
