//! Blanks as they are really typed and pasted, and words for messages.

/// The mark that ends a text file on DOS.
pub const CTRL_Z: char = '\x1a';

pub const OPENERS: [char; 3] = ['[', '(', '{'];
pub const CLOSERS: [char; 3] = [']', ')', '}'];

/// Whether a character shows as nothing but space.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Zero-width marks, which come along with pasted or joined text.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}

pub fn is_separator(c: char) -> bool {
    is_blank(c) || matches!(c, ',' | ';' | '，' | '；' | '、')
}

/// Whether `text` is read as one word.
pub fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(['"', '\'']) && !text.contains(ends_word)
}

pub fn ends_word(c: char) -> bool {
    is_separator(c) || OPENERS.contains(&c) || CLOSERS.contains(&c)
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

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// `1 case` or `2,500 cases`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A line without the blanks around it, or a final Ctrl-Z.
pub fn trimmed(line: &str) -> &str {
    line.trim_matches(|c| is_blank(c) || c == CTRL_Z)
}
