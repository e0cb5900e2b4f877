//! Writes instructions and control flow, folding constants as it goes.

use super::ir::{self, Block, Exit, Fault, Inst, Iteration, Label, Op, Routine, Var, Word};
use super::types::Type;
use super::value::{Data, Value};
use super::{Dead, Lower, Lowered, Unsupported};

/// The function being written.
pub struct Code {
    pub function: ir::Function,
    current: Option<Label>,
    reached: Vec<bool>,
    /// The starts of the run-time loops around the current block.
    pub loops: Vec<Label>,
    /// Whether the current block is in a generator that `zip` suspends, where iterations do not nest.
    pub suspended: bool,
    /// The items and the length of each immutable argument, by its word and their offsets. They are read
    /// once.
    pub headers: Vec<((Word, i32), Word)>,
    /// What the file's own loops around the current block are at, in code for one case.
    pub loop_items: Vec<Data>,
}

impl Code {
    pub fn new() -> Self {
        let function = ir::Function { blocks: vec![Block::default()], ..ir::Function::default() };
        Self {
            function,
            current: Some(Label(0)),
            reached: vec![true],
            loops: Vec::new(),
            suspended: false,
            headers: Vec::new(),
            loop_items: Vec::new(),
        }
    }
}

/// Blocks that are left open, each with the value that it brings to a meeting point.
pub type Arrivals<'m> = Vec<(Label, Value<'m>)>;

fn fold(op: Op, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Op::Add => a.checked_add(b)?,
        Op::Subtract => a.checked_sub(b)?,
        Op::Multiply => a.checked_mul(b)?,
        Op::Quotient => a.checked_div(b)?,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft => a.wrapping_shl(b as u32),
        Op::ShiftRight => a.wrapping_shr(b as u32),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Equal => (a == b).into(),
        Op::NotEqual => (a != b).into(),
        Op::Less => (a < b).into(),
        Op::LessOrEqual => (a <= b).into(),
        Op::Below => ((a as u64) < b as u64).into(),
        _ => return None,
    })
}

fn simplified(op: Op, a: Word, b: Word) -> Option<Word> {
    match (op, a, b) {
        (_, Word::Const(a), Word::Const(b)) => fold(op, a, b).map(Word::Const),
        (Op::Add | Op::Subtract | Op::Or | Op::Xor, same, Word::Const(0))
        | (Op::Add | Op::Or | Op::Xor, Word::Const(0), same)
        | (Op::Multiply | Op::Quotient, same, Word::Const(1)) => Some(same),
        (Op::And | Op::Multiply, _, Word::Const(0)) | (Op::And, Word::Const(0), _) => Some(Word::Const(0)),
        _ => None,
    }
}

impl<'m> Lower<'m> {
    pub(super) fn var(&mut self, address: bool) -> Var {
        self.code.function.addresses.push(address);
        Var(self.code.function.addresses.len() - 1)
    }

    /// Fresh variables for a value of type `ty`.
    pub(super) fn vars(&mut self, ty: &Type) -> Data {
        Data {
            ty: ty.clone(),
            words: ty.addresses().into_iter().map(|address| self.var(address).into()).collect(),
        }
    }

    pub(super) fn push(&mut self, inst: Inst) {
        if let Some(label) = self.code.current {
            self.code.function.blocks[label.0].insts.push(inst);
        }
    }

    pub(super) fn define(&mut self, address: bool, inst: impl FnOnce(Var) -> Inst) -> Word {
        let var = self.var(address);
        self.push(inst(var));
        var.into()
    }

    /// A variable that starts as `first` and is then changed by [`Lower::set`].
    pub(super) fn counter(&mut self, first: impl Into<Word>) -> Var {
        let var = self.var(false);
        self.set(var, first);
        var
    }

    pub(super) fn set(&mut self, var: Var, word: impl Into<Word>) {
        self.push(Inst::Copy(var, word.into()));
    }

    /// Copies `from` into the variables of `to`.
    pub(super) fn copy(&mut self, to: &Data, from: &Data) {
        for (to, from) in to.words.iter().zip(&from.words) {
            if let Word::Var(var) = to {
                self.set(*var, *from);
            }
        }
    }

    pub(super) fn op(&mut self, op: Op, a: impl Into<Word>, b: impl Into<Word>) -> Word {
        let a = a.into();
        let b = b.into();
        let address = op == Op::Add && matches!(a, Word::Var(var) if self.code.function.addresses[var.0]);
        simplified(op, a, b).unwrap_or_else(|| self.define(address, |var| Inst::Op(var, op, a, b)))
    }

    pub(super) fn not(&mut self, flag: Word) -> Word {
        self.op(Op::Equal, flag, 0)
    }

    pub(super) fn checked(&mut self, op: Op, a: impl Into<Word>, b: impl Into<Word>) -> Word {
        let a = a.into();
        let b = b.into();
        simplified(op, a, b).unwrap_or_else(|| {
            let fault = self.fault(super::numbers::OVERFLOW.into(), None, true);
            self.define(false, |var| Inst::Checked(var, op, a, b, fault))
        })
    }

    pub(super) fn load(&mut self, ty: &Type, address: Word, offset: i32) -> Data {
        let offsets = (offset..).step_by(8).zip(ty.addresses());
        let words = offsets.map(|(offset, holds)| self.define(holds, |var| Inst::Load(var, address, offset)));
        Data { words: words.collect(), ty: ty.clone() }
    }

    pub(super) fn store(&mut self, address: Word, offset: i32, words: &[Word]) {
        for (offset, word) in (offset..).step_by(8).zip(words) {
            self.push(Inst::Store(address, offset, *word));
        }
    }

    pub(super) fn spill(&mut self, words: &[Word]) -> Word {
        self.define(false, |var| Inst::Spill(var, words.to_vec()))
    }

    /// Stack space for a value that a call will store.
    pub(super) fn room_for(&mut self, ty: &Type) -> Word {
        self.spill(&vec![Word::Const(0); ty.width()])
    }

    pub(super) fn runtime(&mut self, routine: Routine, arguments: &[Word], ty: Type) -> Data {
        let word = self.define(ty.kind().is_some(), |var| Inst::Runtime(var, routine, arguments.to_vec()));
        Data::new(ty, word)
    }

    pub(super) fn type_word(&mut self, ty: &Type) -> Word {
        Word::Type(intern(&mut self.program.types, ty.clone()))
    }

    pub(super) fn literal(&mut self, text: &str) -> Data {
        Data::new(Type::str(), Word::Literal(intern(&mut self.program.literals, text.to_owned())))
    }

    pub(super) fn label(&mut self) -> Label {
        self.code.function.blocks.push(Block::default());
        self.code.reached.push(false);
        Label(self.code.reached.len() - 1)
    }

    pub(super) fn end(&mut self, exit: Exit) -> Dead {
        if let Some(label) = self.code.current.take() {
            for target in exit.targets() {
                self.code.reached[target.0] = true;
            }
            self.code.function.blocks[label.0].exit = exit;
        }
        Dead
    }

    pub(super) fn jump(&mut self, label: Label) -> Dead {
        self.end(Exit::Jump(label))
    }

    pub(super) fn branch(&mut self, test: Word, then: Label, orelse: Label) -> Dead {
        self.end(match test {
            Word::Const(flag) => Exit::Jump(if flag == 0 { orelse } else { then }),
            _ => Exit::Branch(test, then, orelse),
        })
    }

    /// Goes on at `label`, falling into it if the current block is still open.
    pub(super) fn enter(&mut self, label: Label) -> Lowered {
        self.jump(label);
        if !self.code.reached[label.0] {
            return Err(Dead);
        }
        self.code.current = Some(label);
        Ok(())
    }

    /// Lowers `work` at `label` if anything leads there, and then jumps to `next`.
    pub(super) fn arm(&mut self, label: Label, next: Label, work: impl FnOnce(&mut Self) -> Lowered) {
        if self.enter(label).and_then(|()| work(self)).is_ok() {
            self.jump(next);
        }
    }

    /// Goes on only if `test` holds, and otherwise at `orelse`.
    pub(super) fn guard(&mut self, test: Word, orelse: Label) -> Lowered {
        if matches!(test, Word::Const(1)) {
            return Ok(());
        }
        let next = self.label();
        self.branch(test, next, orelse);
        self.enter(next)
    }

    pub(super) fn when(&mut self, test: Word, work: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let after = self.label();
        let _ = self.guard(test, after).and_then(|()| work(self));
        self.enter(after)
    }

    /// As [`Lower::when`], for work that is kept out of the way of the usual path.
    pub(super) fn seldom(&mut self, test: Word, work: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let after = self.label();
        let first = self.code.function.blocks.len();
        if self.guard(test, after).and_then(|()| work(self)).is_ok() {
            self.end(Exit::Jump(after));
        }
        for block in &mut self.code.function.blocks[first..] {
            block.cold = true;
        }
        self.enter(after)
    }

    /// Leaves the current block open, to be finished by [`Lower::meet`].
    pub(super) fn arrive(&mut self, arrivals: &mut Arrivals<'m>, value: impl Into<Value<'m>>) -> Dead {
        if let Some(label) = self.code.current.take() {
            arrivals.push((label, value.into()));
        }
        Dead
    }

    /// Leaves the current block open with `value`, and continues in a new block. The caller must later jump
    /// to that block.
    pub(super) fn suspend(&mut self, arrivals: &mut Arrivals<'m>, value: impl Into<Value<'m>>) -> Label {
        self.arrive(arrivals, value);
        let resumption = self.label();
        self.code.current = Some(resumption);
        resumption
    }

    /// Finishes each open block by giving `each` its value, converted to a type that holds them all.
    pub(super) fn resume(
        &mut self,
        arrivals: Arrivals<'m>,
        mut each: impl FnMut(&mut Self, usize, Data),
    ) -> Lowered<Type> {
        let mut built = Vec::new();
        let mut joined = Type::Unknown(0);
        for (index, (label, value)) in arrivals.into_iter().enumerate() {
            self.code.current = Some(label);
            let Ok(data) = self.data(value) else { continue };
            joined = self.join(&joined, &data.ty)?;
            built.push((index, self.code.current.take(), data));
        }
        let joined = self.widened(&joined);
        for (index, label, data) in built {
            self.code.current = label;
            if let Ok(data) = self.convert(data, &joined) {
                each(self, index, data);
            }
        }
        Ok(joined)
    }

    /// Goes on where all the arrivals meet, with the value of whichever came.
    pub(super) fn meet(&mut self, mut arrivals: Arrivals<'m>) -> Lowered<Value<'m>> {
        if arrivals.len() <= 1 {
            let (label, value) = arrivals.pop().ok_or(Dead)?;
            self.code.current = Some(label);
            return Ok(value);
        }
        let after = self.label();
        let mut result = None;
        self.resume(arrivals, |lower, _, data| {
            let result = result.get_or_insert_with(|| lower.vars(&data.ty));
            lower.copy(result, &data);
            lower.jump(after);
        })?;
        self.enter(after)?;
        result.map(Value::Data).ok_or(Dead)
    }

    /// `then if test else orelse`.
    pub(super) fn choose(
        &mut self,
        test: Word,
        then: impl FnOnce(&mut Self) -> Lowered<Data>,
        orelse: impl FnOnce(&mut Self) -> Lowered<Data>,
    ) -> Lowered<Data> {
        let other = self.label();
        let mut arrivals = Arrivals::new();
        if let Ok(data) = self.guard(test, other).and_then(|()| then(self)) {
            self.arrive(&mut arrivals, data);
        }
        if let Ok(data) = self.enter(other).and_then(|()| orelse(self)) {
            self.arrive(&mut arrivals, data);
        }
        let value = self.meet(arrivals)?;
        self.data(value)
    }

    /// A loop. `iteration` is given the label that leaves it, and `step`, which must poll, runs between
    /// iterations.
    pub(super) fn repeat(
        &mut self,
        iteration: impl FnOnce(&mut Self, Label) -> Lowered,
        step: impl FnOnce(&mut Self),
    ) -> Lowered {
        let [start, release, latch, after] = [(); 4].map(|()| self.label());
        let mark = (!self.code.suspended)
            .then(|| Iteration { top: self.var(false), touched: Some(self.var(false)) });
        self.code.loops.push(start);
        self.arm(start, release, |lower| {
            if let Some(mark) = mark {
                lower.push(Inst::Mark(mark));
            }
            iteration(lower, after)
        });
        self.code.loops.pop();
        self.arm(release, latch, |lower| {
            if let Some(mark) = mark {
                lower.push(Inst::Release(mark));
            }
            Ok(())
        });
        self.arm(latch, start, |lower| {
            step(lower);
            Ok(())
        });
        self.enter(after)
    }

    /// Lowers `work` as if it were one iteration of a loop, so that what it allocates is freed.
    pub(super) fn once(&mut self, work: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let [start, release, after] = [(); 3].map(|()| self.label());
        let iteration = Iteration { top: self.var(false), touched: Some(self.var(false)) };
        self.enter(start)?;
        self.push(Inst::Mark(iteration));
        work(self)?;
        self.enter(release)?;
        self.push(Inst::Release(iteration));
        self.enter(after)
    }

    fn fault(&mut self, message: String, help: Option<String>, needs_python: bool) -> usize {
        intern(&mut self.program.faults, Fault { span: self.site, message, help, needs_python })
    }

    /// Raises an error, as Python would here. Each `{}` in `message` takes one of `numbers`.
    pub(super) fn fail(
        &mut self,
        message: impl Into<String>,
        help: Option<String>,
        numbers: &[Word],
    ) -> Dead {
        let fault = self.fault(message.into(), help, false);
        self.end(Exit::Fail(fault, [0, 1].map(|index| numbers.get(index).copied().unwrap_or(Word::Const(0)))))
    }

    pub(super) fn require(&mut self, test: Word, message: &str, numbers: &[Word]) -> Lowered {
        self.unless(test, |lower| lower.fail(message, None, numbers))
    }

    /// Hands this call to Python, which can go on from here.
    pub(super) fn leave(&mut self, construct: &str) -> Dead {
        let fault = self.fault(construct.to_owned(), None, true);
        self.end(Exit::Fail(fault, [Word::Const(0); 2]))
    }

    pub(super) fn unless(&mut self, test: Word, stop: impl FnOnce(&mut Self) -> Dead) -> Lowered {
        if matches!(test, Word::Const(1)) {
            return Ok(());
        }
        let failed = self.label();
        let next = self.label();
        self.branch(test, next, failed);
        self.arm(failed, next, |lower| Err(stop(lower)));
        self.enter(next)
    }

    /// Gives up on the entry, unless a later pass finds types for which this compiles.
    pub(super) fn unsupported(&mut self, construct: impl Into<String>) -> Dead {
        self.unsupported.get_or_insert(Unsupported { span: self.site, construct: construct.into() });
        self.end(Exit::Return)
    }

    /// Bounds the size and the depth of what inlining makes.
    pub(super) fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.steps += 1;
        if self.steps > 200_000 || self.depth > 400 {
            return Err(self.unsupported("more code than is worth compiling"));
        }
        self.depth += 1;
        let result = stacker::maybe_grow(256 << 10, 4 << 20, || work(self));
        self.depth -= 1;
        result
    }
}

/// The index of `item`, which is added if it is not among the last 64. Searching no further keeps compilation
/// linear.
fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    (0..items.len()).rev().take(64).find(|&index| items[index] == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
