//! The functions of a game file that grundy calls.

/// A function of a game file that grundy calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Entry {
    Moves,
    LeftMoves,
    RightMoves,
    Ending,
    Parts,
    Start,
    Legal,
    Inputs,
    FirstWins,
}

impl Entry {
    pub const ALL: [Self; 9] = [
        Self::Moves,
        Self::LeftMoves,
        Self::RightMoves,
        Self::Ending,
        Self::Parts,
        Self::Start,
        Self::Legal,
        Self::Inputs,
        Self::FirstWins,
    ];

    pub fn name(self) -> &'static str {
        ["moves", "left_moves", "right_moves", "ending", "parts", "start", "legal", "inputs", "first_wins"]
            [self as usize]
    }
}
