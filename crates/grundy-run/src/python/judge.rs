//! Calls of `read` and `write`.

use grundy_lang::Value;
use grundy_lang::contract::Field;
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::link::{Channel, Stream};
use super::{Python, no_answer, wire, with_key};
use crate::Error;

pub(crate) enum Reading {
    Case(Vec<Value>),
    /// After the last case: the number of the first line with unread text.
    Unread(u64),
}

/// What `write` may ask for beside the inputs.
pub(crate) struct Facts<'a> {
    pub case: u64,
    pub winner: &'a str,
    pub score: Option<i128>,
    /// The parts that each winning move leaves.
    pub moves: Vec<Vec<Vec<Value>>>,
}

impl Python {
    pub(crate) fn read(&self, path: &str) -> Stream<Reading> {
        Stream::new(Channel::Cases, format!(r#""read",{}"#, json!(path)), self.inputs, |json, count| {
            match json {
                Json::Array(case) => wire::key(case.first()?, count).map(Reading::Case),
                _ => json.as_u64().map(Reading::Unread),
            }
        })
    }

    pub(crate) fn write(
        &mut self,
        wanted: &[String],
        fields: &[Field],
        inputs: &[Value],
        facts: &Facts<'_>,
    ) -> Result<String, Error> {
        let key = |values: &Vec<Value>| with_key(String::new(), values);
        let moves =
            facts.moves.iter().map(|parts| format!("[{}]", parts.iter().map(key).join(","))).join(",");
        let names = Json::from_iter(fields.iter().map(|field| field.name.as_str()));
        let request = with_key(format!(r#""write",{},{names},"#, json!(wanted)), inputs);
        let case = facts.case;
        let winner = json!(facts.winner);
        let score = json!(facts.score);
        let request = format!(
            r#"{request},[["case",{case}],["winner",{winner}],["score",{score}],["moves",[{moves}]]]"#
        );
        Ok(self.first_answers(Channel::Call, request)?[0].as_str().ok_or_else(no_answer)?.to_owned())
    }
}
