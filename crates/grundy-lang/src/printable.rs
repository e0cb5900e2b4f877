//! Text that a terminal shows and does not obey.

use std::borrow::Cow;

/// Whether a terminal would act on a character: move the cursor, start a command or reorder the line.
pub fn is_command(c: char) -> bool {
    match c {
        '\n' | '\t' => false,
        // These override the direction of the text that follows.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => c.is_control(),
    }
}

/// `text` with each such character spelled out, as in `\u001b`. Inside a JSON string, that means the same.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_command) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_command(c) {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// The same for a name, which must also stay on its line.
pub fn printable_name(name: &str) -> String {
    printable(name).replace('\n', "\\n")
}
