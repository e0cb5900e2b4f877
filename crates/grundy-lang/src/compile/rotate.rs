//! Repeats a loop's test at its end, so that a turn takes one jump and not two.

use super::ir::{Block, Exit, Function, Inst};

const LONGEST_TEST: usize = 6;

fn is_test(block: &Block) -> bool {
    let plain = |inst: &Inst| matches!(inst, Inst::Copy(..) | Inst::Op(..) | Inst::Load(..) | Inst::Mark(_));
    matches!(block.exit, Exit::Branch(..))
        && block.insts.len() <= LONGEST_TEST
        && block.insts.iter().all(plain)
}

pub fn rotate(function: &mut Function) {
    for index in 0..function.blocks.len() {
        // A loop's start is labelled before its end.
        if let Exit::Jump(start) = function.blocks[index].exit
            && start.0 < index
            && is_test(&function.blocks[start.0])
        {
            let Block { insts, exit } = function.blocks[start.0].clone();
            function.blocks[index].insts.extend(insts);
            function.blocks[index].exit = exit;
        }
    }
}
