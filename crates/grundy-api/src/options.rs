//! How work is run, and how it talks to its caller.

use std::sync::Arc;

use grundy_core::Budget;
use grundy_run::file::{self, Engine};

/// A line for the user that is no part of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Something that the user should know.
    Note(&'a str),
    /// Which method is used, for a user who has asked.
    Detail(&'a str),
}

#[derive(Clone)]
pub struct Options {
    pub engine: Engine,
    /// The limits on time and memory. Keep a clone to interrupt the work, or to see how far it has come.
    pub budget: Budget,
    pub on_event: Arc<dyn Fn(Event<'_>) + Send + Sync>,
}

/// Either engine, no limits and no remarks.
impl Default for Options {
    fn default() -> Self {
        Self { engine: Engine::Auto, budget: Budget::default(), on_event: Arc::new(|_| {}) }
    }
}

impl Options {
    pub(crate) fn note(&self, text: &str) {
        (self.on_event)(Event::Note(text));
    }

    pub(crate) fn detail(&self, text: &str) {
        (self.on_event)(Event::Detail(text));
    }

    pub(crate) fn for_game_file(&self) -> file::Options {
        let on_event = Arc::clone(&self.on_event);
        let note = Arc::new(move |text: &str| on_event(Event::Note(text)));
        file::Options { engine: self.engine, budget: self.budget.clone(), note }
    }
}
