//! Ways around a call of `parts`: one that only uses `regions` and `shape` is done on the key, and the
//! answers of any other are remembered for a while.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use grundy_lang::Module;
use grundy_lang::syntax::{Arguments, ComprehensionKind, Expr, ExprKind, Local, Stmt, StmtKind};

use super::bits::with_bit_instructions;
use super::board::Board;
use crate::position::Position;

/// What `parts` does to a lone `Cells`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    regions: bool,
    /// The `turns` of `shape`, if it is applied.
    shape: Option<bool>,
    /// Whether a region of one square has no moves, once that is known.
    lone_square_is_dead: Option<bool>,
}

fn call<'a>(expr: &'a Expr, name: &str) -> Option<&'a Arguments> {
    match &expr.kind {
        ExprKind::Call(callee, arguments) if matches!(&callee.kind, ExprKind::Library(own) if own == name) => {
            Some(arguments)
        }
        _ => None,
    }
}

fn is(expr: &Expr, local: Local) -> bool {
    matches!(expr.kind, ExprKind::Local(own) if own == local)
}

/// For `cells` or `shape(cells, ...)`, the `turns` if there is a shape.
fn shaping(expr: &Expr, cells: Local) -> Option<Option<bool>> {
    let Some(Arguments { positional, keywords }) = call(expr, "grundy.shape") else {
        return is(expr, cells).then_some(None);
    };
    let turns = match (&positional[..], &keywords[..]) {
        ([_], []) => &ExprKind::Bool(false),
        ([_, turns], []) => &turns.kind,
        ([_], [(name, turns)]) if name == "turns" => &turns.kind,
        _ => return None,
    };
    match turns {
        ExprKind::Bool(turns) if is(&positional[0], cells) => Some(Some(*turns)),
        _ => None,
    }
}

fn is_regions(expr: &Expr, cells: Local) -> bool {
    call(expr, "grundy.regions").is_some_and(|given| {
        given.keywords.is_empty() && matches!(&given.positional[..], [only] if is(only, cells))
    })
}

impl Split {
    fn new(regions: bool, shape: Option<bool>) -> Self {
        // Lone squares are all alike only if they are shaped.
        Self { regions, shape, lone_square_is_dead: (!regions || shape.is_none()).then_some(false) }
    }

    #[inline]
    pub fn awaits_lone_square(self) -> bool {
        self.lone_square_is_dead.is_none()
    }

    pub fn with_lone_square(self, dead: bool) -> Self {
        Self { lone_square_is_dead: Some(dead), ..self }
    }

    pub fn of(module: &Module) -> Option<Self> {
        let function = module.function("parts").filter(|function| !function.cached)?;
        let ([parameter], [Stmt { kind, .. }]) = (&function.parameters[..], &function.body[..]) else {
            return None;
        };
        let cells = parameter.local;
        match kind {
            StmtKind::Yield(part) => Some(Self::new(false, shaping(part, cells)?)),
            StmtKind::YieldFrom(parts) | StmtKind::Return(Some(parts)) => Self::listing(parts, cells),
            StmtKind::For { target, iterable, body, orelse } => match (&body[..], &orelse[..]) {
                ([Stmt { kind: StmtKind::Yield(part), .. }], []) => Self::each(target, iterable, part, cells),
                _ => None,
            },
            _ => None,
        }
    }

    fn listing(parts: &Expr, cells: Local) -> Option<Self> {
        match &parts.kind {
            ExprKind::Comprehension(each)
                if matches!(each.kind, ComprehensionKind::List | ComprehensionKind::Generator) =>
            {
                let [clause] = &each.clauses[..] else { return None };
                if !clause.conditions.is_empty() {
                    return None;
                }
                Self::each(&clause.target, &clause.iterable, &each.item, cells)
            }
            _ => is_regions(parts, cells).then_some(Self::new(true, None)),
        }
    }

    /// `part for target in iterable`.
    fn each(target: &Expr, iterable: &Expr, part: &Expr, cells: Local) -> Option<Self> {
        if !is_regions(iterable, cells) {
            return None;
        }
        let ExprKind::Local(region) = &target.kind else {
            return None;
        };
        Some(Self::new(true, shaping(part, *region)?))
    }

    /// Appends the parts of a board. If one does not fit a key it appends none, and gives `None`.
    #[inline]
    pub fn apply(self, board: Board, parts: &mut Vec<Position>) -> Option<()> {
        let before = parts.len();
        let done = with_bit_instructions(
            #[inline(always)]
            || {
                let board =
                    if self.lone_square_is_dead == Some(true) { board.without_lone_squares() } else { board };
                board.split(self.regions, self.shape, |code| parts.push(Position::new(code)))
            },
        );
        if done.is_none() {
            parts.truncate(before);
        }
        done
    }

    /// A part's weight for ordering the search. Only regions have one, since it measures how squares are
    /// joined.
    #[inline]
    pub fn weight(self, part: Board) -> Option<u32> {
        self.regions.then(|| {
            with_bit_instructions(
                #[inline(always)]
                || part.weight(self.shape.is_some()),
            )
        })
    }
}

/// The parts of recent positions that have few. A position takes the place of whichever was in its slot.
#[derive(Default)]
pub struct RecentParts {
    /// A key, its number of parts plus one, and their keys. Slots that are never used take no memory.
    slots: Vec<[u64; 2 + Self::MOST_PARTS]>,
}

impl RecentParts {
    const MOST_PARTS: usize = 2;
    const SLOT_BITS: u32 = 19;

    fn slot(position: Position) -> usize {
        (FixedState::default().hash_one(position) >> (64 - Self::SLOT_BITS)) as usize
    }

    #[inline]
    pub fn get(&self, position: Position) -> Option<impl Iterator<Item = Position>> {
        let [key, count, parts @ ..] = *self.slots.get(Self::slot(position))?;
        if key != position.bits() {
            return None;
        }
        let count = count.checked_sub(1)?;
        Some(parts.into_iter().take(count as usize).map(Position::new))
    }

    pub fn set(&mut self, position: Position, parts: &[Position]) {
        if self.slots.is_empty() {
            self.slots = vec![[0; _]; 1 << Self::SLOT_BITS];
        }
        if parts.len() <= Self::MOST_PARTS {
            let [key, count, kept @ ..] = &mut self.slots[Self::slot(position)];
            *key = position.bits();
            *count = parts.len() as u64 + 1;
            for (kept, part) in kept.iter_mut().zip(parts) {
                *kept = part.bits();
            }
        }
    }
}
