//! Keeps a loop's `Mark` and `Release` only where an iteration allocates and no variable carries that memory
//! on.
//!
//! Memory that escapes through an older collection is caught at run time, by `Touch`. The same look at an
//! iteration shows whether it is quick, so that a loop over a collection need not poll.

use fixedbitset::FixedBitSet;

use super::ir::{Block, Exit, Function, Inst, Iteration, Label, Word};

/// `Mark` is the first instruction of its block, and `Release` the only one of its own.
pub fn reclaim(function: &mut Function) {
    let position = |wanted: Iteration| {
        function.blocks.iter().position(
            |block| matches!(block.insts.first(), Some(Inst::Release(iteration)) if *iteration == wanted),
        )
    };
    let loops: Vec<_> = (function.blocks.iter().enumerate())
        .filter_map(|(start, block)| match block.insts.first() {
            Some(Inst::Mark(iteration)) => Some((*iteration, start, position(*iteration))),
            _ => None,
        })
        .collect();
    if loops.is_empty() {
        return;
    }
    let mut sources = vec![Vec::new(); function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        for target in block.exit.targets() {
            sources[target.0].push(index);
        }
    }
    let live = live_addresses(function, &sources);
    let mut kept = Vec::new();
    let mut quick = Vec::new();
    for (iteration, start, end) in loops {
        let region = end.map(|end| (end, between(&sources, start, end)));
        if let Some((end, region)) = &region
            && let Exit::Jump(latch) = function.blocks[*end].exit
            && is_quick(function, (start, region))
        {
            quick.push(latch);
        }
        match region.filter(|(end, region)| frees_safely(function, (start, region), &live[*end])) {
            Some((end, region)) if touches(function, &region) => kept.push((iteration, end, region)),
            Some((end, _)) => {
                let iteration = Iteration { touched: None, ..iteration };
                function.blocks[start].insts[0] = Inst::Mark(iteration);
                function.blocks[end].insts[0] = Inst::Release(iteration);
            }
            None => {
                function.blocks[start].insts.remove(0);
                if let Some(end) = end {
                    function.blocks[end].insts.clear();
                }
            }
        }
    }
    for latch in quick {
        function.blocks[latch.0].insts.retain(|inst| !matches!(inst, Inst::PollIfSlow));
    }
    for (iteration, end, region) in kept {
        abandon_at_exits(function, iteration, end, &region, sources.len());
    }
}

/// The blocks on paths from `start` to `end`. An iteration is entered only at its start.
fn between(sources: &[Vec<usize>], start: usize, end: usize) -> FixedBitSet {
    let mut region = FixedBitSet::with_capacity(sources.len());
    region.insert(start);
    let mut todo = vec![end];
    while let Some(block) = todo.pop() {
        if !region.put(block) {
            todo.extend(&sources[block]);
        }
    }
    region
}

/// Whether an iteration has no call and no poll. Cold blocks inside a hot loop are ignored, since they poll
/// for themselves.
fn is_quick(function: &Function, (start, region): (usize, &FixedBitSet)) -> bool {
    let slow =
        |inst: &Inst| matches!(inst, Inst::Runtime(..) | Inst::Call(..) | Inst::Poll | Inst::PollIfSlow);
    let blocks = region.ones().map(|block| &function.blocks[block]);
    !blocks
        .filter(|block| !block.cold || function.blocks[start].cold)
        .flat_map(|block| &block.insts)
        .any(slow)
}

fn touches(function: &Function, region: &FixedBitSet) -> bool {
    region.ones().flat_map(|block| &function.blocks[block].insts).any(|inst| match inst {
        Inst::Runtime(_, routine, _) => routine.touches(),
        _ => matches!(inst, Inst::Touch(_) | Inst::Call(..)),
    })
}

/// Whether an iteration allocates, and leaves no address in a live variable. Allocations in the cold blocks
/// of a hot loop do not count, since those free their own.
fn frees_safely(function: &Function, (start, region): (usize, &FixedBitSet), live: &FixedBitSet) -> bool {
    let blocks = || region.ones().map(|block| &function.blocks[block]);
    let own = blocks().filter(|block| block.cold == function.blocks[start].cold);
    let allocates = |inst: &Inst| match inst {
        Inst::Runtime(_, routine, _) => routine.allocates(),
        _ => matches!(inst, Inst::Allocate(..) | Inst::Call(..)),
    };
    own.flat_map(|block| &block.insts).any(allocates)
        && !blocks().flat_map(|block| &block.insts).filter_map(Inst::result).any(|var| live.contains(var.0))
}

/// For each block, the variables holding addresses that may be read before they are next assigned.
fn live_addresses(function: &Function, sources: &[Vec<usize>]) -> Vec<FixedBitSet> {
    let mut live = vec![FixedBitSet::with_capacity(function.addresses.len()); function.blocks.len()];
    let mut todo: Vec<usize> = (0..function.blocks.len()).collect();
    while let Some(index) = todo.pop() {
        let block = &function.blocks[index];
        let mut now = FixedBitSet::with_capacity(function.addresses.len());
        for target in block.exit.targets() {
            now.union_with(&live[target.0]);
        }
        for inst in block.insts.iter().rev() {
            if let Some(var) = inst.result() {
                now.remove(var.0);
            }
            inst.reads(|word| {
                if let Word::Var(var) = word {
                    now.set(var.0, function.addresses[var.0]);
                }
            });
        }
        if now != live[index] {
            live[index] = now;
            todo.extend(&sources[index]);
        }
    }
    live
}

/// Adds an `Abandon` on each edge that leaves the iteration early, so that an outer loop learns what it
/// touched. Blocks from `original` on were added by earlier calls.
fn abandon_at_exits(
    function: &mut Function,
    iteration: Iteration,
    end: usize,
    region: &FixedBitSet,
    original: usize,
) {
    for index in region.ones().filter(|&index| index != end) {
        let mut exit = std::mem::take(&mut function.blocks[index].exit);
        if let Exit::Branch(_, then, orelse) = &mut exit {
            for label in [then, orelse] {
                let mut target = label.0;
                while target >= original
                    && let Exit::Jump(next) = &function.blocks[target].exit
                {
                    target = next.0;
                }
                if !region.contains(target) && !matches!(function.blocks[target].exit, Exit::Fail(..)) {
                    function.blocks.push(Block {
                        insts: vec![Inst::Abandon(iteration)],
                        exit: Exit::Jump(*label),
                        cold: false,
                    });
                    *label = Label(function.blocks.len() - 1);
                }
            }
        }
        function.blocks[index].exit = exit;
    }
}
