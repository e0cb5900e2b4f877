//! Errors that show their line with a caret.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::printable::{printable, printable_name};
use crate::source::{Source, Span};

/// A construct outside the compiled subset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    pub span: Span,
    /// Worded to follow "uses".
    pub construct: String,
}

/// A fault in a text: its cause, its place if it has one, and perhaps a way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    /// What was going on, such as the position whose moves were being listed.
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None, notes: Vec::new() }
    }

    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::new(message) }
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds "did you mean" if one of `known` is close to `name`.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, known) {
            Some(close) => self.help(format!("did you mean `{close}`?")),
            None => self,
        }
    }

    /// The whole message, starting with `error:`. Its only control codes are those of colour, if `styled`.
    pub fn render(&self, source: &Source, styled: bool) -> String {
        let text = &source.text;
        let snippet = self.span.map(|span| {
            let start = text.floor_char_boundary(span.start as usize);
            // One line says enough, however long the statement.
            let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
            let end = text.floor_char_boundary(span.end as usize).clamp(start, line_end);
            let shown = printable(&text[..start]).len()..printable(&text[..end]).len();
            Snippet::source(printable(text))
                .path(printable_name(&source.name))
                .annotation(AnnotationKind::Primary.span(shown))
        });
        let group = Level::ERROR
            .primary_title(printable(&self.message))
            .elements(snippet)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(printable(note))))
            .elements(self.help.iter().map(|help| Level::HELP.message(printable(help))));
        if styled { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The name among `known` that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let most = name.chars().count().saturating_add(1) / 3;
    known
        .into_iter()
        .filter(|&other| other != name)
        .map(|other| (strsim::damerau_levenshtein(&lower, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= most)
        .min()
        .map(|(_, other)| other)
}
