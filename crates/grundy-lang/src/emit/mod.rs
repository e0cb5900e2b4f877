//! A file's rule as source text that stands alone. The caller adds a `main` that reads the judge's input.

pub mod cpp;
mod outside;
pub mod python;

use itertools::Itertools;

/// Shifts every line of `text` one level in.
pub fn indent(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { String::new() } else { format!("    {line}") }).join("\n")
}

/// `name`, or the first of `name2`, `name3` and so on that is not `taken`.
pub fn fresh(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// Whether `word` is among the space-separated `words`.
fn listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}
