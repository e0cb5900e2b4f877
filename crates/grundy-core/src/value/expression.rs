//! Working out an expression in CGSuite's notation.

use std::cmp::Ordering;

use super::parse::{EvalError, Id, Step, parse};
use super::{Form, Values};
use crate::Limit;

/// What an expression comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluation {
    /// A game value.
    Value(Form),
    /// The answer to a question such as `^ > 0`.
    Comparison {
        /// Whether the relation holds.
        holds: bool,
        /// How the left side does stand to the right, or `None` if they are confused.
        order: Option<Ordering>,
    },
}

impl Values {
    /// Works out a value, such as `{2||1|0} + ^*`, or a comparison of two.
    ///
    /// Brackets and signs may nest 10,000 deep, and a number may have a million digits.
    pub fn evaluate(&mut self, text: &str) -> Result<Evaluation, EvalError> {
        let question = parse(text)?;
        let mut results = Vec::with_capacity(question.steps.len());
        for step in question.steps {
            results.push(self.perform(step, &results)?);
        }
        let subject = results[question.subject];
        let Some((relation, other)) = question.comparison else { return Ok(Evaluation::Value(subject)) };
        let order = self.compare(subject, results[other])?;
        Ok(Evaluation::Comparison { holds: relation.contains(&order), order })
    }

    fn perform(&mut self, step: Step, results: &[Form]) -> Result<Form, Limit> {
        let forms = |ids: Vec<Id>| ids.into_iter().map(|id| results[id]).collect::<Vec<_>>();
        match step {
            Step::Atom(atom) => self.intern_atom(atom),
            Step::Braces(left, right) => self.form(&forms(left), &forms(right)),
            Step::Sum(a, b) => self.sum(results[a], results[b]),
            Step::Negative(game) => self.negate(results[game]),
        }
    }
}
