//! A square of a board, and the pair of integers that a game file knows it by.

use grundy_lang::Value;

/// A column and a row.
pub type Square = (i64, i64);

pub fn to_value((column, row): Square) -> Value {
    Value::Row(vec![column.into(), row.into()])
}

pub fn from_value(value: &Value) -> Option<Square> {
    let [column, row] = value.items()? else { return None };
    Some((column.as_int()?, row.as_int()?))
}
