//! Canonical forms and scores, as values to fold.

use super::entry::Entry;
use super::fold::{Theory, ValueState};
use crate::Stop;
use crate::value::{Form, Values};

/// Stores a form's index in a nimber's [`Entry`], which is half the size of a `ValueState<Form>`.
impl From<ValueState<Form>> for Entry {
    #[inline]
    fn from(slot: ValueState<Form>) -> Self {
        slot.map(|form| form.0).into()
    }
}

impl From<Entry> for ValueState<Form> {
    #[inline]
    fn from(entry: Entry) -> Self {
        ValueState::<u32>::from(entry).map(Form)
    }
}

impl Theory for Values {
    type Value = Form;
    type Entry = Entry;
    const PARTISAN: bool = true;

    #[inline]
    fn empty(_: i128) -> Form {
        Form::ZERO
    }

    #[inline]
    fn add(&mut self, option: Form, part: Form) -> Result<Form, Stop> {
        Ok(self.sum(option, part)?)
    }

    #[inline]
    fn alone(&mut self, part: Form) -> Result<Form, Stop> {
        Ok(part)
    }

    fn close(&mut self, left: &[Form], right: &[Form]) -> Result<Form, Stop> {
        Ok(self.form(left, right)?)
    }
}

/// The mover's lead under best play, in a game whose every move leaves one position.
pub(super) struct Leads;

impl Theory for Leads {
    type Value = i128;
    type Entry = ValueState<i128>;
    const PARTISAN: bool = false;

    fn empty(points: i128) -> i128 {
        points
    }

    fn add(&mut self, points: i128, reply: i128) -> Result<i128, Stop> {
        points.checked_sub(reply).ok_or(Stop::ScoreOverflow)
    }

    fn close(&mut self, options: &[i128], _: &[i128]) -> Result<i128, Stop> {
        Ok(options.iter().copied().max().unwrap_or(0))
    }
}
