//! Blanks as they are really typed and pasted, and words for messages.

/// The mark that ends a text file on DOS.
pub const CTRL_Z: char = '\x1a';

/// Whether a character shows as nothing but space.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Zero-width marks, which come along with pasted or joined text.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// A word from the user in backticks, cut short, with what cannot be seen spelled out.
pub fn quote(word: &str) -> String {
    const MOST: usize = 40;
    let mut quoted = String::from("`");
    for c in word.chars().take(MOST) {
        if c.is_control() || (is_blank(c) && c != ' ') {
            quoted.extend(c.escape_default())
        } else {
            quoted.push(c)
        }
    }
    quoted + if word.chars().nth(MOST).is_some() { "...`" } else { "`" }
}

/// `1 case` or `2,500 cases`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// A line without the blanks around it, or a final Ctrl-Z.
pub fn trimmed(line: &str) -> &str {
    line.trim_matches(|c| is_blank(c) || c == CTRL_Z)
}
