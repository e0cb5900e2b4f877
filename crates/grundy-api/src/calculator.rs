//! Arithmetic on game values, in CGSuite's notation.

use std::cmp::Ordering;
use std::fmt;

use grundy_core::value::{self, EvalError, Form, OutcomeClass, Values};
use grundy_core::{Limit, Player};
use grundy_lang::{Diagnostic, Source};
use serde::{Serialize, Serializer};

use crate::failure::Failure;
use crate::options::Options;
use crate::picture;
use crate::report::Stopped;

/// What to find besides a canonical form.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvalOptions {
    pub details: bool,
    pub thermograph: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Evaluation {
    Value {
        /// The canonical form.
        value: String,
        #[serde(flatten)]
        details: Option<Details>,
        /// An SVG picture.
        #[serde(skip)]
        thermograph: Option<String>,
    },
    Comparison {
        #[serde(rename = "value")]
        holds: bool,
        relation: Relation,
    },
}

/// How the left side of a comparison stands to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Relation {
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = "<>")]
    Confused,
}

/// What else there is to say of a value. The numbers are exact, and so are text.
#[derive(Clone, Debug, Serialize)]
pub struct Details {
    #[serde(serialize_with = "as_letter")]
    pub outcome: OutcomeClass,
    pub left_stop: String,
    pub right_stop: String,
    pub mean: String,
    pub temperature: String,
    pub birthday: String,
}

fn as_letter<S: Serializer>(outcome: &OutcomeClass, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(outcome)
}

/// Works out a value such as `{0|*} + ^`, or a comparison such as `^^ > *`.
pub fn evaluate(
    text: &str,
    options: EvalOptions,
    common: &Options,
) -> Result<Evaluation, Stopped<Evaluation>> {
    common.report_progress();
    let mut values = Values::new(common.budget.clone());
    let form = match values.evaluate(text) {
        Ok(value::Evaluation::Value(form)) => form,
        Ok(value::Evaluation::Comparison { holds, order }) => {
            return Ok(Evaluation::Comparison { holds, relation: Relation::of(order) });
        }
        Err(EvalError::Limit(limit)) => return Err(Failure::from(limit).into()),
        Err(EvalError::Notation { span, message }) => {
            let fault = Diagnostic::at(span.into(), message);
            return Err(Failure::in_text(fault, Source::new("EXPRESSION", text)).into());
        }
    };
    let value = values.display(form).map_err(Failure::from)?;
    let mut thermograph = None;
    if options.thermograph {
        let graph = values.thermograph(form).map_err(Failure::from)?;
        thermograph = Some(picture::thermograph(&format!("Thermograph of {value}"), &graph)?);
    }
    let mut details = None;
    let mut failure = None;
    if options.details {
        match Details::of(&mut values, form) {
            Ok(found) => details = Some(found),
            Err(limit) => failure = Some(limit.into()),
        }
    }
    Stopped::unless(failure, Evaluation::Value { value, details, thermograph })
}

impl Relation {
    fn of(order: Option<Ordering>) -> Self {
        match order {
            Some(Ordering::Less) => Self::Less,
            Some(Ordering::Equal) => Self::Equal,
            Some(Ordering::Greater) => Self::Greater,
            None => Self::Confused,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Less => "less than",
            Self::Equal => "equal to",
            Self::Greater => "greater than",
            Self::Confused => "confused with",
        }
    }
}

impl Details {
    fn of(values: &mut Values, form: Form) -> Result<Self, Limit> {
        let thermograph = values.thermograph(form)?;
        Ok(Self {
            left_stop: values.stop(form, Player::Left).to_string(),
            right_stop: values.stop(form, Player::Right).to_string(),
            mean: thermograph.mean().to_string(),
            temperature: thermograph.temperature().to_string(),
            birthday: values.birthday(form)?.to_string(),
            outcome: values.outcome(form)?,
        })
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self.outcome {
            OutcomeClass::Left => "Left wins, whoever starts",
            OutcomeClass::Right => "Right wins, whoever starts",
            OutcomeClass::Next => "whoever starts wins",
            OutcomeClass::Previous => "whoever starts loses",
        };
        writeln!(f, "outcome      {}: {meaning}", self.outcome)?;
        writeln!(f, "left stop    {}", self.left_stop)?;
        writeln!(f, "right stop   {}", self.right_stop)?;
        writeln!(f, "mean         {}", self.mean)?;
        writeln!(f, "temperature  {}", self.temperature)?;
        writeln!(f, "birthday     {}", self.birthday)
    }
}
