//! Pieces that many results share.

use grundy_lang::Value;
use grundy_proof::prove::Standing;
use serde::{Serialize, Serializer};

use crate::failure::Failure;
use crate::show;

/// How well a rule or a solution is known to be right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    /// It agrees with search on the inputs that were tried.
    Checked,
    Refuted,
    Unknown,
}

impl From<&Standing> for Verdict {
    fn from(standing: &Standing) -> Self {
        match standing {
            Standing::Proved(_) => Self::Proved,
            Standing::Checked(_) => Self::Checked,
            Standing::Refuted(_) => Self::Refuted,
            Standing::Unknown(_) => Self::Unknown,
        }
    }
}

/// One value for each of a game's inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inputs(pub Vec<Value>);

impl Serialize for Inputs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        show::json(&self.0).serialize(serializer)
    }
}

/// A file for the caller to save. JSON gives only its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct File {
    /// A relative path, with `/` after each folder.
    pub name: String,
    #[serde(skip)]
    pub contents: String,
}

impl File {
    pub(crate) fn new(name: impl Into<String>, contents: impl Into<String>) -> Self {
        Self { name: name.into(), contents: contents.into() }
    }
}

/// A failure, with what had been found out before it.
#[derive(Debug)]
pub struct Stopped<T> {
    pub failure: Failure,
    pub partial: Option<Box<T>>,
}

impl<T> Stopped<T> {
    /// `result` if nothing has failed, and otherwise the failure with `result` in it.
    pub(crate) fn unless(failure: Option<Failure>, result: T) -> Result<T, Self> {
        match failure {
            Some(failure) => Err(Self { failure, partial: Some(Box::new(result)) }),
            None => Ok(result),
        }
    }

    /// The result, whole or partial, and the failure that cut it short. It fails if there is no result at all.
    pub fn salvage(result: Result<T, Self>) -> Result<(T, Option<Failure>), Failure> {
        match result {
            Ok(whole) => Ok((whole, None)),
            Err(Self { failure, partial: Some(partial) }) => Ok((*partial, Some(failure))),
            Err(Self { failure, partial: None }) => Err(failure),
        }
    }
}

impl<T> From<Failure> for Stopped<T> {
    fn from(failure: Failure) -> Self {
        Self { failure, partial: None }
    }
}

impl<T> From<Stopped<T>> for Failure {
    fn from(stopped: Stopped<T>) -> Self {
        stopped.failure
    }
}

/// Passes on any failure but a limit, after which a partial result is still worth having.
pub fn limit_reached(result: Result<(), impl Into<Failure>>) -> Result<Option<Failure>, Failure> {
    match result.map_err(Into::into) {
        Ok(()) => Ok(None),
        Err(failure) if failure.limit().is_some() => Ok(Some(failure)),
        Err(failure) => Err(failure),
    }
}
