//! Packs a move's result into bits as its pieces are worked out, where the position is one row or string.
//!
//! In `row[:i] + tuple(...)` nothing is built, and a slice of the position is a shift of the position's own
//! bits. If the result does not fit, the expression is evaluated again in the ordinary way.

use std::rc::Rc;

use super::ir::{Inst, Label, Op, Var, Word};
use super::iterate::{Each, MOST_UNROLLED};
use super::types::{CollectionKind, Type};
use super::value::{Data, InlinedCall, Value};
use super::{Lower, Lowered, webs};
use crate::syntax::{ComprehensionKind, Expr, ExprKind, Node, Operator};

/// Built-ins that change nothing, and call nothing unless they are given a keyword.
const PURE: [&str; 13] = [
    "abs",
    "all",
    "any",
    "enumerate",
    "int",
    "len",
    "list",
    "max",
    "min",
    "range",
    "reversed",
    "sum",
    "tuple",
];

/// The position whose moves are being lowered. [`Inst::EmitRow`] says what its words are.
#[derive(Clone)]
pub struct PackedRow {
    /// The address of the consumer that takes the moves. It is only compared.
    pub mover: *const (),
    pub whole: Data,
    pub bits: Word,
    pub width: Word,
    pub codes: Word,
    /// Whether an index may be into a `defaultdict`, which a read can change.
    pub reads_may_insert: bool,
}

/// The state of a result while it is being packed.
struct Packer<'a, 'm> {
    row: &'a PackedRow,
    frame: &'a Rc<InlinedCall<'m>>,
    bits: Var,
    count: Var,
    /// The bitwise or of the new items, those not sliced from the position.
    all: Var,
    /// Where to go if it cannot be packed.
    plain: Label,
}

impl PackedRow {
    pub fn suits(ty: &Type) -> bool {
        matches!(ty, Type::Collection(CollectionKind::Str | CollectionKind::Tuple | CollectionKind::List, item) if **item == Type::Int)
    }

    fn takes(&self, kind: CollectionKind) -> bool {
        (kind == CollectionKind::Str) == self.is_text()
    }

    fn is_text(&self) -> bool {
        self.whole.ty.kind() == Some(CollectionKind::Str)
    }
}

/// The items and the kind of `tuple(items)`, `list(items)` or `"".join(items)`.
fn gathering(expr: &Expr) -> Option<(&Expr, CollectionKind)> {
    let ExprKind::Call(callee, arguments) = &expr.kind else { return None };
    let ([items], []) = (&arguments.positional[..], &arguments.keywords[..]) else { return None };
    let kind = match &callee.kind {
        _ if matches!(items.kind, ExprKind::Starred(_)) => return None,
        ExprKind::Library(name) if name == "tuple" => CollectionKind::Tuple,
        ExprKind::Library(name) if name == "list" => CollectionKind::List,
        ExprKind::Attribute(glue, name) if name == "join" => {
            if !matches!(&glue.kind, ExprKind::Str(glue) if glue.is_empty()) {
                return None;
            }
            CollectionKind::Str
        }
        _ => return None,
    };
    Some((items, kind))
}

fn has_pieces(expr: &Expr) -> bool {
    use ExprKind::{Binary, Comprehension, List, Slice, Tuple};
    matches!(expr.kind, Binary(Operator::Add, ..) | Slice(..) | Tuple(_) | List(_) | Comprehension(_))
        || gathering(expr).is_some()
}

/// Whether evaluating it twice cannot be told from evaluating it once.
fn is_repeatable(expr: &Expr, frame: &Rc<InlinedCall<'_>>, row: &PackedRow) -> bool {
    let mut repeatable = true;
    Node::Expr(expr).walk(&mut |node| {
        let Node::Expr(inner) = node else { return };
        repeatable &= match &inner.kind {
            ExprKind::Call(callee, arguments) => {
                let pure = matches!(&callee.kind, ExprKind::Library(name) if PURE.contains(&name.as_str()));
                pure && arguments.keywords.is_empty() || gathering(inner).is_some()
            }
            ExprKind::Local(_) => {
                !frame.webs.at(inner).is_some_and(|web| Lower::is_consumed_by_reading(frame, web))
            }
            ExprKind::Index(..) => !row.reads_may_insert,
            ExprKind::Walrus(..) | ExprKind::Lambda(_) | ExprKind::Foreign(..) => false,
            _ => true,
        };
    });
    repeatable
}

impl<'m> Lower<'m> {
    /// Evaluates `item` and passes it to `each`. `place` identifies that step, for hints.
    pub(super) fn give(
        &mut self,
        item: &'m Expr,
        frame: &Rc<InlinedCall<'m>>,
        place: usize,
        each: Each<'_, 'm>,
    ) -> Lowered {
        let plainly = |lower: &mut Self, each: Each<'_, 'm>| {
            let value = lower.expr(item, frame)?;
            lower.at(frame, item.span, place, |lower| each(lower, value))
        };
        let moved = self.packed_row.clone().filter(|row| std::ptr::addr_eq(row.mover, &raw const *each));
        let Some(row) = moved.filter(|row| has_pieces(item) && is_repeatable(item, frame, row)) else {
            return plainly(self, each);
        };
        let plain = self.label();
        let after = self.label();
        let [bits, count, all] = [0; 3].map(|zero| self.counter(zero));
        let packer = Packer { row: &row, frame, bits, count, all, plain };
        let mut packs = false;
        if let Ok(kind) = self.guard(row.width, plain).and_then(|()| self.pack(item, &packer))
            && row.takes(kind)
        {
            let words = vec![row.whole.word(), bits.into(), count.into(), all.into()];
            let declined = self.define(false, |var| Inst::EmitRow(var, words));
            self.branch(declined, plain, after);
            packs = true;
        }
        let first = self.code.function.blocks.len();
        self.arm(plain, after, |lower| {
            if packs {
                lower.push(Inst::Poll);
            }
            lower.once(|lower| plainly(lower, each))
        });
        let blocks = &mut self.code.function.blocks;
        for block in &mut blocks[first..] {
            block.cold = packs;
        }
        blocks[plain.0].cold = packs;
        self.enter(after)
    }

    /// Appends the items of a sequence, and gives its kind.
    fn pack(&mut self, expr: &'m Expr, packer: &Packer<'_, 'm>) -> Lowered<CollectionKind> {
        let frame = packer.frame;
        self.at(frame, expr.span, webs::place(expr), |lower| match &expr.kind {
            ExprKind::Binary(Operator::Add, left, right) => {
                let left_kind = lower.pack(left, packer)?;
                let right_kind = lower.pack(right, packer)?;
                if left_kind == right_kind { Ok(left_kind) } else { Err(lower.jump(packer.plain)) }
            }
            ExprKind::Tuple(items) | ExprKind::List(items) if !packer.row.is_text() => {
                for item in items {
                    match &item.kind {
                        ExprKind::Starred(inner) => lower.pack_each(inner, packer)?,
                        _ => lower.expr(item, frame).and_then(|item| lower.pack_item(item, packer))?,
                    }
                }
                Ok(if matches!(expr.kind, ExprKind::List(_)) {
                    CollectionKind::List
                } else {
                    CollectionKind::Tuple
                })
            }
            ExprKind::Comprehension(each) if each.kind == ComprehensionKind::List => {
                lower.pack_each(expr, packer).map(|()| CollectionKind::List)
            }
            _ if let Some((items, kind)) = gathering(expr).filter(|(_, kind)| packer.row.takes(*kind)) => {
                lower.pack_each(items, packer).map(|()| kind)
            }
            ExprKind::Slice(owner, bounds) => {
                let mut arguments = lower.slice_arguments(owner, bounds, frame)?;
                let own = |data: &Data| data.words == packer.row.whole.words && data.ty.is_immutable();
                match arguments[0].as_data().filter(|data| own(data)).and_then(|data| data.ty.kind()) {
                    Some(kind) if bounds[2].is_none() => {
                        arguments.pop();
                        lower.pack_run(arguments, packer).map(|()| kind)
                    }
                    _ => lower.slice(arguments).and_then(|items| lower.pack_sequence(items, packer)),
                }
            }
            _ => lower.expr(expr, frame).and_then(|items| lower.pack_sequence(items, packer)),
        })
    }

    /// Appends the items of any iterable: numbers to a row, and strings to a string.
    fn pack_each(&mut self, items: &'m Expr, packer: &Packer<'_, 'm>) -> Lowered {
        let frame = packer.frame;
        let each = &mut |lower: &mut Self, item| lower.pack_item(item, packer);
        match &items.kind {
            ExprKind::Comprehension(inner)
                if matches!(inner.kind, ComprehensionKind::List | ComprehensionKind::Generator) =>
            {
                let first = self.iterable(&inner.clauses[0].iterable, frame)?;
                self.clauses(inner, 0, first, frame, each)
            }
            _ if has_pieces(items) && !packer.row.is_text() => self.pack(items, packer).map(drop),
            _ => self.each_of(items, frame, each),
        }
    }

    fn pack_item(&mut self, item: Value<'m>, packer: &Packer<'_, 'm>) -> Lowered {
        match item.as_data() {
            Some(data) if data.ty == Type::str() => self.pack_sequence(item, packer).map(drop),
            Some(data) if data.ty.is_integer() && !packer.row.is_text() => {
                self.pack_bits(data.word(), 1.into(), packer);
                self.note_item(data.word(), packer);
                Ok(())
            }
            _ => Err(self.jump(packer.plain)),
        }
    }

    fn pack_sequence(&mut self, items: Value<'m>, packer: &Packer<'_, 'm>) -> Lowered<CollectionKind> {
        let kind = if items.fields().is_some() {
            Some(CollectionKind::Tuple)
        } else {
            items.ty().and_then(Type::kind)
        };
        match (kind, packer.row.is_text()) {
            (Some(CollectionKind::Str), true) => {
                let text = self.data(items)?;
                let letters = match text.word() {
                    Word::Literal(index) if self.program.literals[index].len() <= MOST_UNROLLED => {
                        Data::tuple(
                            self.program.literals[index].chars().map(|letter| Data::int(letter as i64)),
                        )
                    }
                    word => Data::new(Type::of(CollectionKind::Tuple, Type::Int), word),
                };
                self.each(letters.into(), &mut |lower, letter| lower.pack_letter(letter, packer))?;
                Ok(CollectionKind::Str)
            }
            (Some(kind @ (CollectionKind::Tuple | CollectionKind::List)), false) => {
                self.each(items, &mut |lower, item| lower.pack_item(item, packer)).map(|()| kind)
            }
            _ => Err(self.jump(packer.plain)),
        }
    }

    fn pack_letter(&mut self, letter: Value<'m>, packer: &Packer<'_, 'm>) -> Lowered {
        let letter = self.integer(letter)?;
        let place = self.op(Op::Min, letter, super::ir::CODED_LETTERS as i64);
        let offset = self.op(Op::Multiply, place, 8);
        let address = self.op(Op::Add, packer.row.codes, offset);
        let code = self.load(&Type::Int, address, 0).word();
        self.pack_bits(code, 1.into(), packer);
        self.note_item(code, packer);
        Ok(())
    }

    /// Appends a slice of the position. `arguments` are the position, the start and the stop.
    fn pack_run(&mut self, arguments: Vec<Value<'m>>, packer: &Packer<'_, 'm>) -> Lowered {
        let PackedRow { bits, width, .. } = *packer.row;
        let length = self.length(arguments[0].clone())?;
        let run = self.prelude("operators", "run", arguments)?;
        let [first, count] = self.data(run)?.words[..] else { return Err(self.jump(packer.plain)) };
        let stop = self.op(Op::Add, first, count);
        let later = self.op(Op::Subtract, length, stop);
        let [later, size] = [later, count].map(|items| self.op(Op::Multiply, items, width));
        let lowered = self.op(Op::ShiftRight, bits, later);
        let above = self.op(Op::ShiftLeft, 1, size);
        let mask = self.op(Op::Subtract, above, 1);
        let piece = self.op(Op::And, lowered, mask);
        self.pack_bits(piece, count, packer);
        Ok(())
    }

    fn pack_bits(&mut self, piece: Word, count: Word, packer: &Packer<'_, 'm>) {
        let size = self.op(Op::Multiply, packer.row.width, count);
        let raised = self.op(Op::ShiftLeft, packer.bits, size);
        let bits = self.op(Op::Or, raised, piece);
        let count = self.op(Op::Add, packer.count, count);
        self.set(packer.bits, bits);
        self.set(packer.count, count);
    }

    fn note_item(&mut self, item: Word, packer: &Packer<'_, 'm>) {
        let all = self.op(Op::Or, packer.all, item);
        self.set(packer.all, all);
    }
}
