//! What takes the place of `child.rs` in a build without the `python` feature: a child that never starts.

use std::path::Path;
use std::time::Duration;

use grundy_core::Budget;
use grundy_lang::Diagnostic;

use crate::Error;

pub(super) enum Child {}

impl Child {
    pub(super) fn start(_: Option<&Path>, _: &Budget) -> Result<Self, Error> {
        let error = Diagnostic::new("this needs Python, and this build of grundy has no Python engine");
        Err(error.help("build it with the Cargo feature `python`").into())
    }

    pub(super) fn send(&mut self, _: &str) {
        match *self {}
    }

    pub(super) fn receive(&mut self, _: Option<Duration>) -> Result<Option<Vec<u8>>, Error> {
        match *self {}
    }
}

pub(crate) fn is_installed(_: Option<&Path>) -> bool {
    false
}
