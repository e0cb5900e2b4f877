//! Words and bracketed groups, before it is known what they stand for.

use std::borrow::Cow;
use std::ops::Range;

use grundy_lang::{Diagnostic, Span};
use serde_json::Value as Json;

use super::number::THIN_SPACES;
use crate::text::{CLOSERS, OPENERS, ends_word, is_blank, is_invisible, is_separator, quote};

const DEEPEST: usize = 64;

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub kind: NodeKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NodeKind<'a> {
    Word(Cow<'a, str>),
    Quoted(Cow<'a, str>),
    Group(Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::Word(text) | NodeKind::Quoted(text) => Some(text),
            NodeKind::Group(_) => None,
        }
    }

    pub fn items(&self) -> Option<&[Node<'a>]> {
        match &self.kind {
            NodeKind::Group(items) => Some(items),
            _ => None,
        }
    }

    pub fn from_json(json: &'a Json) -> Result<Self, Diagnostic> {
        let kind = match json {
            Json::Array(items) => {
                NodeKind::Group(items.iter().map(Self::from_json).collect::<Result<_, _>>()?)
            }
            Json::String(text) => NodeKind::Quoted(text.into()),
            Json::Number(number) => NodeKind::Word(number.as_str().into()),
            Json::Bool(flag) => NodeKind::Word(flag.to_string().into()),
            Json::Null | Json::Object(_) => {
                return Err(Diagnostic::new(format!("{} cannot be an input", quote(&json.to_string()))));
            }
        };
        Ok(Self { kind, span: Span::default() })
    }
}

/// The place of several nodes in a row.
pub fn span_of(nodes: &[Node]) -> Option<Span> {
    Some(Span { start: nodes.first()?.span.start, end: nodes.last()?.span.end })
}

/// How many brackets `text` leaves open.
pub fn depth(text: &str) -> isize {
    text.matches(OPENERS).count().cast_signed() - text.matches(CLOSERS).count().cast_signed()
}

/// The word that `text` starts with. A mark that cannot be seen, or a thin space as in `1 000`, does not end it.
fn word(text: &str) -> &str {
    let is_inner = |c| is_invisible(c) || THIN_SPACES.contains(&c);
    text[..text.find(|c| ends_word(c) && !is_inner(c)).unwrap_or(text.len())].trim_end_matches(is_inner)
}

/// The nodes in one stretch of `text`.
pub fn parse(text: &str, within: Range<usize>) -> Result<Vec<Node<'_>>, Diagnostic> {
    let fault = |at: usize, cause: &str| Diagnostic::at((at..at + 1).into(), cause);
    let mut open: Vec<(usize, char, Vec<Node>)> = Vec::new();
    let mut nodes = Vec::new();
    let mut at = within.start;
    let mut after_comma = false;
    while let Some(c) = text[at..within.end].chars().next() {
        let rest = &text[at..within.end];
        let mut start = at;
        at += c.len_utf8();
        if !is_blank(c) && std::mem::replace(&mut after_comma, c == ',') && c == ',' {
            return Err(fault(start, "an item is missing between two commas"));
        }
        let kind = if is_separator(c) {
            continue;
        } else if let Some(which) = OPENERS.iter().position(|&opener| opener == c) {
            if open.len() == DEEPEST {
                return Err(fault(start, &format!("brackets may nest at most {DEEPEST} deep")));
            }
            open.push((start, CLOSERS[which], std::mem::take(&mut nodes)));
            continue;
        } else if CLOSERS.contains(&c) {
            let opened = open.pop().filter(|(_, closer, _)| *closer == c);
            let (opener, _, outer) = opened.ok_or_else(|| fault(start, "this bracket closes nothing"))?;
            start = opener;
            NodeKind::Group(std::mem::replace(&mut nodes, outer))
        } else if matches!(c, '"' | '\'') {
            let length = rest[1..].find(c).ok_or_else(|| fault(start, "this quote is never closed"))?;
            at += length + 1;
            NodeKind::Quoted(rest[1..=length].into())
        } else {
            let word = word(rest);
            at = start + word.len();
            NodeKind::Word(if word.is_ascii() { word.into() } else { word.replace(is_invisible, "").into() })
        };
        nodes.push(Node { kind, span: (start..at).into() });
    }
    open.last().map_or(Ok(nodes), |(start, ..)| Err(fault(*start, "this bracket is never closed")))
}
