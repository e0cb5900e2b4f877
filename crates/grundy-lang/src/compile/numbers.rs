//! Lowers arithmetic, with Python's rounding and no silent overflow.

use super::ir::{FLOAT_FUNCTIONS, Op, Routine, Word};
use super::types::{CollectionKind, Type};
use super::value::{Data, Value};
use super::{Lower, Lowered};
use crate::syntax::{Operator, Unary};

pub const OVERFLOW: &str = "a number that outgrows 64 bits";

pub fn float(x: f64) -> Data {
    Data::new(Type::Float, x.to_bits() as i64)
}

pub fn is_number(ty: &Type) -> bool {
    ty.is_integer() || *ty == Type::Float
}

impl<'m> Lower<'m> {
    pub(super) fn unary(&mut self, op: Unary, operand: Value<'m>) -> Lowered<Data> {
        if op == Unary::Not {
            let holds = self.truth(operand)?;
            return Ok(Data::bool(self.not(holds)));
        }
        let data = self.present_data(operand)?;
        Ok(match (op, &data.ty) {
            (Unary::Negate, Type::Float) => Data::new(Type::Float, self.op(Op::Xor, data.word(), i64::MIN)),
            (Unary::Negate, Type::Int | Type::Bool) => Data::int(self.checked(Op::Subtract, 0, data.word())),
            (Unary::Invert, Type::Int | Type::Bool) => Data::int(self.op(Op::Xor, data.word(), -1)),
            (Unary::Plus, Type::Int | Type::Bool) => Data::int(data.word()),
            (_, ty) => return Err(self.unsupported(format!("a sign before a `{ty}`"))),
        })
    }

    pub(super) fn binary(&mut self, op: Operator, left: Value<'m>, right: Value<'m>) -> Lowered<Value<'m>> {
        match (left.as_data(), right.as_data()) {
            (Some(a), Some(b)) if a.ty.is_integer() && b.ty.is_integer() => {
                return self.on_integers(op, a, b).map(Value::Data);
            }
            (Some(a), Some(b)) if is_number(&a.ty) && is_number(&b.ty) => {
                return self.on_floats(op, a, b).map(Value::Data);
            }
            _ => {}
        }
        match (op, left.fields(), right.fields(), left) {
            (Operator::Add, Some(a), Some(b), _) => Ok(Value::tuple([a, b].concat())),
            (Operator::Add, _, Some(sizes), Value::Rest(mut rest))
                if rest.whole.ty.kind() == Some(CollectionKind::Heaps) =>
            {
                for size in sizes {
                    let size = self.prelude("grundy", "heap_size", vec![size])?;
                    rest.added.push(self.integer(size)?);
                }
                Ok(Value::Rest(rest))
            }
            (Operator::Multiply, Some(items), _, _)
                if right.constant().is_some_and(|n| (0..=8).contains(&n) && items.len() <= 2) =>
            {
                Ok(Value::tuple((0..right.constant().unwrap_or(0)).flat_map(|_| items.clone()).collect()))
            }
            (_, _, _, left) => {
                let symbol = self.literal(op.symbol()).into();
                self.prelude("operators", "binary", vec![left, symbol, right])
            }
        }
    }

    fn on_integers(&mut self, op: Operator, left: &Data, right: &Data) -> Lowered<Data> {
        let a = left.word();
        let b = right.word();
        let bitwise = if left.ty == Type::Bool && right.ty == Type::Bool { Type::Bool } else { Type::Int };
        Ok(Data::int(match op {
            Operator::Add => self.checked(Op::Add, a, b),
            Operator::Subtract => self.checked(Op::Subtract, a, b),
            Operator::Multiply => self.checked(Op::Multiply, a, b),
            Operator::FloorDivide | Operator::Modulo => self.divide(op == Operator::Modulo, a, b)?,
            Operator::ShiftLeft | Operator::ShiftRight => self.shift(op == Operator::ShiftLeft, a, b)?,
            Operator::And => return Ok(Data::new(bitwise, self.op(Op::And, a, b))),
            Operator::Or => return Ok(Data::new(bitwise, self.op(Op::Or, a, b))),
            Operator::Xor => return Ok(Data::new(bitwise, self.op(Op::Xor, a, b))),
            Operator::Divide => {
                let a = self.exact_float(left)?;
                let b = self.exact_float(right)?;
                return self.on_floats(op, &a, &b);
            }
            Operator::Power => match (a, b) {
                (Word::Const(a), Word::Const(b @ 0..64)) if let Some(power) = a.checked_pow(b as u32) => {
                    power.into()
                }
                (_, Word::Const(2)) => self.checked(Op::Multiply, a, a),
                _ => {
                    let power =
                        self.prelude("operators", "power", vec![Data::int(a).into(), Data::int(b).into()])?;
                    self.integer(power)?
                }
            },
        }))
    }

    fn divide(&mut self, modulo: bool, a: Word, b: Word) -> Lowered<Word> {
        if let Word::Const(power @ 1..) = b
            && power.count_ones() == 1
        {
            let bits = i64::from(power.trailing_zeros());
            return Ok(if modulo {
                self.op(Op::And, a, power - 1)
            } else {
                self.op(Op::ShiftRight, a, bits)
            });
        }
        let positive = self.op(Op::Less, 0, b);
        let rare = self.not(positive);
        self.when(rare, |lower| {
            lower.require(b, "division by zero", &[])?;
            let fits = lower.op(Op::NotEqual, a, i64::MIN);
            lower.unless(fits, |lower| lower.leave(OVERFLOW))
        })?;
        let quotient = self.op(Op::Quotient, a, b);
        let taken = self.op(Op::Multiply, quotient, b);
        let remainder = self.op(Op::Subtract, a, taken);
        // The machine rounds toward zero; Python rounds down. They differ when the remainder opposes `b`.
        let opposed = if matches!(positive, Word::Const(1)) {
            self.op(Op::ShiftRight, remainder, 63)
        } else {
            let signs = self.op(Op::Xor, remainder, b);
            let inexact = self.op(Op::NotEqual, remainder, 0);
            let signs = self.op(Op::ShiftRight, signs, 63);
            self.op(Op::Multiply, signs, inexact)
        };
        let (rounded, fix) =
            if modulo { (remainder, self.op(Op::And, opposed, b)) } else { (quotient, opposed) };
        Ok(self.op(Op::Add, rounded, fix))
    }

    fn shift(&mut self, left: bool, a: Word, count: Word) -> Lowered<Word> {
        // One test lets the usual counts through.
        let capped = self.counter(count);
        let is_long = self.op(Op::Below, 62, count);
        let count = if is_long == Word::Const(0) { count } else { capped.into() };
        self.seldom(is_long, |lower| {
            let natural = lower.op(Op::LessOrEqual, 0, count);
            lower.require(natural, "a shift by {}, which is negative", &[count])?;
            if left {
                let fits = lower.op(Op::Equal, count, 63);
                lower.unless(fits, |lower| lower.leave(OVERFLOW))?;
            }
            lower.set(capped, 63);
            Ok(())
        })?;
        if !left {
            return Ok(self.op(Op::ShiftRight, a, count));
        }
        let shifted = self.op(Op::ShiftLeft, a, count);
        let back = self.op(Op::ShiftRight, shifted, count);
        let fits = self.op(Op::Equal, back, a);
        self.unless(fits, |lower| lower.leave(OVERFLOW))?;
        Ok(shifted)
    }

    pub(super) fn rounded_float(&mut self, number: &Data) -> Word {
        if number.ty == Type::Float { number.word() } else { self.op(Op::ToFloat, number.word(), 0) }
    }

    /// Python compares and divides ints exactly, which floats do only up to 2^53.
    pub(super) fn exact_float(&mut self, number: &Data) -> Lowered<Data> {
        if number.ty != Type::Float {
            let shifted = self.op(Op::Add, number.word(), 1 << 53);
            let exact = self.op(Op::Below, shifted, 1 << 54);
            self.unless(exact, |lower| lower.leave("a float that cannot hold its int exactly"))?;
        }
        Ok(Data::new(Type::Float, self.rounded_float(number)))
    }

    fn on_floats(&mut self, op: Operator, left: &Data, right: &Data) -> Lowered<Data> {
        let a = self.rounded_float(left);
        let b = self.rounded_float(right);
        let op = match op {
            Operator::Add => Op::FloatAdd,
            Operator::Subtract => Op::FloatSubtract,
            Operator::Multiply => Op::FloatMultiply,
            Operator::Divide => {
                let magnitude = self.op(Op::ShiftLeft, b, 1);
                self.require(magnitude, "division by zero", &[])?;
                Op::FloatDivide
            }
            Operator::Power => return self.float_function("pow", a, b),
            _ => return Err(self.unsupported(format!("`{}` on a float", op.symbol()))),
        };
        Ok(Data::new(Type::Float, self.op(op, a, b)))
    }

    /// One of [`FLOAT_FUNCTIONS`]. Python has its own ways with what is infinite or undefined.
    pub(super) fn float_function(&mut self, name: &str, x: Word, y: Word) -> Lowered<Data> {
        let index =
            FLOAT_FUNCTIONS.iter().position(|known| *known == name).ok_or_else(|| self.unsupported(name))?;
        let within = |lower: &mut Self, x: Word, bound: f64| {
            let magnitude = lower.op(Op::And, x, i64::MAX);
            let inside = lower.op(Op::Less, magnitude, float(bound).word());
            lower.unless(inside, |lower| lower.leave("a float that is too large or undefined"))
        };
        let arguments = [Word::Const(index as i64), x, y];
        if name == "int" {
            within(self, x, 9e18)?;
            return Ok(self.runtime(Routine::Float, &arguments, Type::Int));
        }
        let result = self.runtime(Routine::Float, &arguments, Type::Float);
        within(self, result.word(), f64::INFINITY)?;
        Ok(result)
    }
}
