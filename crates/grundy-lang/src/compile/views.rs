//! Replaces a collection header by plain variables where its address never escapes, as for a slice or a
//! letter that is only read.

use super::ir::{Function, Inst, Var, Word, header};

const FIELDS: usize = header::SIZE as usize / 8;

/// For each variable, whether it is a bare header whose address is only loaded from and stored to.
fn confined(function: &Function) -> Vec<bool> {
    let count = function.addresses.len();
    let mut bare = vec![false; count];
    let mut definitions = vec![0; count];
    let mut escapes = vec![false; count];
    let mut escape = |word| {
        if let Word::Var(var) = word {
            escapes[var.0] = true;
        }
    };
    for block in &function.blocks {
        for inst in &block.insts {
            if let Some(var) = inst.result() {
                definitions[var.0] += 1;
            }
            match inst {
                Inst::Allocate(var, Word::Const(header::SIZE)) => bare[var.0] = true,
                Inst::Load(_, _, offset) if i64::from(*offset) < header::SIZE => {}
                Inst::Store(_, offset, word) if i64::from(*offset) < header::SIZE => escape(*word),
                _ => inst.reads(&mut escape),
            }
        }
        for word in block.exit.reads() {
            escape(word);
        }
    }
    (0..count).map(|var| bare[var] && definitions[var] == 1 && !escapes[var]).collect()
}

pub fn dissolve(function: &mut Function) {
    let confined = confined(function);
    let mut fresh = |field: usize| {
        function.addresses.push(8 * field as i32 == header::ITEMS);
        Var(function.addresses.len() - 1)
    };
    let fields: Vec<Option<[Var; FIELDS]>> =
        confined.into_iter().map(|confined| confined.then(|| std::array::from_fn(&mut fresh))).collect();
    let field = |var: Var, offset: i32| Some(fields[var.0]?[offset as usize / 8]);
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            match *inst {
                Inst::Allocate(var, _) => return fields[var.0].is_none(),
                Inst::Load(to, Word::Var(var), offset) if let Some(field) = field(var, offset) => {
                    *inst = Inst::Copy(to, field.into());
                }
                Inst::Store(Word::Var(var), offset, word) if let Some(field) = field(var, offset) => {
                    *inst = Inst::Copy(field, word);
                }
                _ => {}
            }
            true
        });
    }
}
