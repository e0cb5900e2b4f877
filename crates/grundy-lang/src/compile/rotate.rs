//! Copies a short test into the blocks that jump to it.
//!
//! A loop's iteration then takes one jump and not two, and a condition that one way in has settled is not
//! tested.

use super::ir::{Block, Exit, Function, Inst, Word};

const LONGEST_TEST: usize = 6;

fn is_test(block: &Block, longest: usize) -> bool {
    let plain = |inst: &Inst| matches!(inst, Inst::Copy(..) | Inst::Op(..) | Inst::Load(..) | Inst::Mark(_));
    matches!(block.exit, Exit::Branch(..)) && block.insts.len() <= longest && block.insts.iter().all(plain)
}

pub fn rotate(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let Exit::Jump(target) = function.blocks[index].exit else { continue };
        // A jump to an earlier block is a loop's back edge. Only there is a test with instructions copied.
        if !is_test(&function.blocks[target.0], if target.0 < index { LONGEST_TEST } else { 0 }) {
            continue;
        }
        let Block { insts, exit, .. } = function.blocks[target.0].clone();
        let block = &mut function.blocks[index];
        block.insts.extend(insts);
        block.exit = match (block.insts.last(), exit) {
            (Some(Inst::Copy(var, Word::Const(flag))), Exit::Branch(test, then, orelse))
                if test == (*var).into() =>
            {
                Exit::Jump(if *flag == 0 { orelse } else { then })
            }
            (_, exit) => exit,
        };
    }
}
