//! Evaluates a position from all of its options, in whichever theory gives it a value.

use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};

use super::table::Table;
use super::{Halt, Meter, list, place, push, release, window};
use crate::{Budget, Game, Player, Stop};

/// What is known of a position's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueState<V> {
    Unknown,
    /// On the stack, or known to lead to a cycle: to meet it is to find that play need not end.
    Open,
    Known(V),
}

impl<V> ValueState<V> {
    #[inline]
    pub fn map<W>(self, change: impl FnOnce(V) -> W) -> ValueState<W> {
        match self {
            Self::Unknown => ValueState::Unknown,
            Self::Open => ValueState::Open,
            Self::Known(value) => ValueState::Known(change(value)),
        }
    }
}

/// A kind of value.
pub(super) trait Theory {
    type Value: Copy;
    /// A [`ValueState`] as the table keeps it.
    type Entry: Copy + From<ValueState<Self::Value>> + Into<ValueState<Self::Value>>;
    /// Whether Right's options are listed too.
    const PARTISAN: bool;

    /// An option that earns `points` and leaves nothing.
    fn empty(points: i128) -> Self::Value;
    /// The option with one more part.
    fn add(&mut self, option: Self::Value, part: Self::Value) -> Result<Self::Value, Stop>;
    /// The option that earns nothing and leaves one part.
    #[inline]
    fn alone(&mut self, part: Self::Value) -> Result<Self::Value, Stop> {
        self.add(Self::empty(0), part)
    }
    /// The value of a position with these options.
    fn close(&mut self, left: &[Self::Value], right: &[Self::Value]) -> Result<Self::Value, Stop>;
}

/// A position being evaluated. It stands on the stack just below the unsolved parts of its options.
#[derive(Clone, Copy)]
struct FoldFrame {
    parts: u32,
    /// Where Left's options start among the sums, and where Right's do.
    left: u32,
    right: u32,
    round: u8,
    /// Whether the listing was cut short, so that no sums are kept and it must be done again.
    more: bool,
}

/// Parts are looked up this many at a time, so that the processor waits for several cache misses at once.
const BATCH: usize = 32;

/// Stands for the option of a part whose frame keeps no sums.
const NO_OPTION: u32 = u32::MAX;

/// The values found so far, and the stacks that find more.
pub(super) struct Fold<P, T: Theory> {
    pub table: Table<P, T::Entry>,
    frames: Vec<FoldFrame>,
    /// Unsolved parts, each with the option that waits for it.
    stack: Vec<(P, u32)>,
    /// For each option of each frame, the sum of its parts that are known so far.
    sums: Vec<T::Value>,
    /// A buffer for [`Game::moves_in_bulk`], kept to reuse its allocation.
    options: Vec<P>,
    budget: Budget,
}

#[inline]
fn slot<P: Clone + Eq + Hash, T: Theory>(table: &Table<P, T::Entry>, position: &P) -> ValueState<T::Value> {
    table.get(position).map_or(ValueState::Unknown, Into::into)
}

/// Adds the known parts on the stack from `first` up to their options, and gives the height without them.
fn look_up<P: Clone + Eq + Hash, T: Theory>(
    table: &Table<P, T::Entry>,
    theory: &mut T,
    stack: &mut Vec<(P, u32)>,
    first: usize,
    sums: &mut [T::Value],
) -> Result<usize, Stop> {
    let mut height = first;
    for index in first..stack.len() {
        let part = &stack[index].0;
        let option = stack[index].1 as usize;
        if let ValueState::Known(value) = slot::<P, T>(table, part) {
            sums[option] = theory.add(sums[option], value)?;
        } else {
            stack.swap(height, index);
            height += 1;
        }
    }
    stack.truncate(height);
    Ok(height)
}

/// Adds options of one part each: their values to the sums, and those that have none to the stack.
#[inline(never)]
fn take_options<P: Clone + Eq + Hash, T: Theory>(
    table: &Table<P, T::Entry>,
    theory: &mut T,
    options: &[P],
    (stack, sums): (&mut Vec<(P, u32)>, &mut Vec<T::Value>),
    budget: &Budget,
) -> Result<(), Stop> {
    let first = sums.len();
    budget.grow(sums, options.len())?;
    budget.grow(stack, options.len())?;
    sums.resize(place(first + options.len())? as usize, T::empty(0));
    let sums = &mut sums[first..][..options.len()];
    table.get_each(options, |index, entry| {
        match entry.map(Into::into) {
            Some(ValueState::Known(value)) => sums[index] = theory.alone(value)?,
            _ => stack.push((options[index].clone(), (first + index) as u32)),
        }
        Ok(())
    })
}

impl<P: Clone + Eq + Hash, T: Theory> Fold<P, T> {
    pub fn new(budget: Budget) -> Self {
        Self {
            table: Table::default(),
            frames: Vec::new(),
            stack: Vec::new(),
            sums: Vec::new(),
            options: Vec::new(),
            budget,
        }
    }

    /// The value of `root`, if play from it ends within `depth` plies of what is known.
    pub fn value<G: Game<Position = P>>(
        &mut self,
        game: &mut G,
        theory: &mut T,
        root: &P,
        depth: usize,
        meter: &mut Meter,
    ) -> Result<T::Value, Halt<G::Error>> {
        match slot::<P, T>(&self.table, root) {
            ValueState::Known(value) => return Ok(value),
            ValueState::Open => return Err(Halt::Cycle),
            ValueState::Unknown => self.stack.push((root.clone(), NO_OPTION)),
        }
        let result = self.search(game, theory, depth, meter);
        // Every position on the way to a cycle has no value either, and stays open.
        if !matches!(result, Err(Halt::Cycle)) {
            for frame in &self.frames {
                self.table.amend(&self.stack[frame.parts as usize - 1].0, |_| ValueState::Unknown.into());
            }
        }
        release(&mut self.frames);
        release(&mut self.stack);
        release(&mut self.sums);
        result
    }

    fn search<G: Game<Position = P>>(
        &mut self,
        game: &mut G,
        theory: &mut T,
        depth: usize,
        meter: &mut Meter,
    ) -> Result<T::Value, Halt<G::Error>> {
        let mut solved = self.enter(game, theory, meter)?;
        loop {
            if let Some(value) = solved {
                let (_, option) = self.stack.pop().expect("a solved position is on the stack");
                if self.frames.is_empty() {
                    return Ok(value);
                }
                if option != NO_OPTION {
                    self.sums[option as usize] = theory.add(self.sums[option as usize], value)?;
                }
            }
            let top = self.frames.len() - 1;
            let frame = self.frames[top];
            solved = if self.stack.len() > frame.parts as usize {
                match slot::<P, T>(&self.table, &self.stack[self.stack.len() - 1].0) {
                    ValueState::Known(value) => Some(value),
                    ValueState::Open => return Err(Halt::Cycle),
                    ValueState::Unknown if top >= depth => return Err(Halt::Deep),
                    ValueState::Unknown => self.enter(game, theory, meter)?,
                }
            } else if frame.more {
                self.frames[top] = self.list(game, theory, frame.round + 1, meter)?;
                None
            } else {
                let value = self.close(theory, frame)?;
                self.frames.pop();
                Some(value)
            };
        }
    }

    /// Starts on the position atop the stack. Gives its value if one listing settles it, else opens a frame.
    fn enter<G: Game<Position = P>>(
        &mut self,
        game: &mut G,
        theory: &mut T,
        meter: &mut Meter,
    ) -> Result<Option<T::Value>, Halt<G::Error>> {
        let frame = self.list(game, theory, 0, meter)?;
        if self.stack.len() == frame.parts as usize {
            return Ok(Some(self.close(theory, frame)?));
        }
        push(&mut self.frames, frame, &self.budget)?;
        self.table.set(&self.stack[frame.parts as usize - 1].0, ValueState::Open.into(), &self.budget)?;
        Ok(None)
    }

    fn close(&mut self, theory: &mut T, frame: FoldFrame) -> Result<T::Value, Stop> {
        let left = frame.left as usize;
        let right = frame.right as usize;
        let value = theory.close(&self.sums[left..right], &self.sums[right..])?;
        self.sums.truncate(left);
        self.table.set(
            &self.stack[frame.parts as usize - 1].0,
            ValueState::Known(value).into(),
            &self.budget,
        )?;
        Ok(value)
    }

    /// Lists the options of the position atop the stack, and stacks a window of their unsolved parts.
    fn list<G: Game<Position = P>>(
        &mut self,
        game: &mut G,
        theory: &mut T,
        round: u8,
        meter: &mut Meter,
    ) -> Result<FoldFrame, Halt<G::Error>> {
        let Self { table, stack, sums, options, budget, .. } = self;
        let parts = stack.len();
        let left = sums.len();
        let position = stack[parts - 1].0.clone();
        let most = window(round, parts + left).min(1 << 28) * 4;
        let mut frame = FoldFrame { parts: place(parts)?, left: place(left)?, right: 0, round, more: false };
        options.clear();
        for player in [Player::Left, Player::Right] {
            let waiting = options.len();
            frame.right = place(sums.len() + waiting)?;
            if frame.more || (player == Player::Right && !T::PARTISAN) {
                break;
            }
            let in_bulk = game.moves_in_bulk(&position, player, options);
            if in_bulk {
                meter.listing(options.len() - waiting)?;
            } else {
                options.truncate(waiting);
            }
            // Left's options wait for Right's, so that the cache misses of both overlap.
            if in_bulk && T::PARTISAN && player == Player::Left {
                continue;
            }
            if !options.is_empty() {
                take_options(table, theory, options, (stack, sums), budget)?;
                options.clear();
                frame.more = stack.len() - parts > most;
                stack.truncate(parts + most + 1);
            }
            if in_bulk || frame.more {
                continue;
            }
            let mut unsolved = stack.len();
            list(game, &position, player, meter, |option| {
                let index = place(sums.len() + 1)? - 1;
                push(sums, T::empty(option.points), budget)?;
                for part in option.parts {
                    table.prefetch(part);
                    push(stack, (part.clone(), index), budget)?;
                }
                if stack.len() - unsolved >= BATCH {
                    unsolved = look_up(table, theory, stack, unsolved, sums)?;
                    frame.more = unsolved - parts > most;
                }
                Ok(if frame.more { Break(()) } else { Continue(()) })
            })?;
            look_up(table, theory, stack, unsolved, sums)?;
        }
        // A deep line of positions with many options each cannot keep them all while it waits.
        frame.more |= stack.len() > parts && sums.len() - left > 4 * most;
        if frame.more {
            sums.truncate(left);
            for (_, option) in &mut stack[parts..] {
                *option = NO_OPTION;
            }
        }
        stack[parts..].reverse();
        Ok(frame)
    }
}
