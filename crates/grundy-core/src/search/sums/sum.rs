//! A position of the search, and how it is kept in its simplest terms.

use smallvec::SmallVec;

use super::parts::PartId;
use super::{Search, reached};
use crate::value::Form;
use crate::{Game, Limit};

pub(super) type PartIds = SmallVec<[PartId; 4]>;

/// Some parts, sorted, beside the value of all the parts that have a small form.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Sum {
    pub parts: PartIds,
    pub value: Form,
}

impl Sum {
    #[inline]
    pub fn of_value(value: Form) -> Self {
        Self { parts: PartIds::new(), value }
    }

    #[inline]
    pub fn without_value(&self) -> Self {
        Self { parts: self.parts.clone(), value: Form::ZERO }
    }
}

impl<G: Game> Search<'_, G> {
    /// The form of a part, if it is small enough to take the part's place.
    #[inline]
    pub(super) fn small_form(&self, id: PartId) -> Option<Form> {
        self.sums.parts[id].form.filter(|&form| self.values.size(form) <= self.sums.limit.size())
    }

    /// Adds a part to `sum`: by its form if that is small, and else by cancelling its negative if that is there.
    #[inline]
    pub(super) fn add(&mut self, sum: &mut Sum, id: PartId) -> Result<(), Limit> {
        let id = self.sums.parts[id].twin.inspect(|_| reached("twin")).unwrap_or(id);
        if let Some(form) = self.small_form(id) {
            reached("small form");
            sum.value = self.values.sum(sum.value, form)?;
        } else if let Some(negative) = self.sums.parts[id].negative
            && let Ok(place) = sum.parts.binary_search(&negative)
        {
            reached("cancelled negative");
            sum.parts.remove(place);
        } else if sum.parts.last().is_none_or(|&last| last <= id) {
            sum.parts.push(id);
        } else {
            sum.parts.insert(sum.parts.partition_point(|&other| other < id), id);
        }
        Ok(())
    }

    /// Adds what an option leaves.
    #[inline]
    pub(super) fn add_option(&mut self, sum: &mut Sum, option: u32) -> Result<(), Limit> {
        for index in 0..self.sums.parts.result(option).len() {
            self.add(sum, self.sums.parts.result(option)[index])?;
        }
        Ok(())
    }

    /// The sum of `parts` and `value`, as simple as all that is now known can make it.
    #[inline]
    pub(super) fn simplified(&mut self, parts: &[PartId], value: Form) -> Result<Sum, Limit> {
        let mut sum = Sum::of_value(value);
        for &id in parts {
            self.add(&mut sum, id)?;
        }
        Ok(sum)
    }
}
