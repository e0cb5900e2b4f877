//! A proof that one heap's values repeat, in words.

use grundy_lang::Entry;
use itertools::Itertools;

use super::Subject;
use super::markdown::Page;

/// The most values that are listed.
const MOST_SHOWN: usize = 400;

pub fn write(
    page: &mut Page,
    subject: &Subject,
    (start, length): (u64, u64),
    values: &[u64],
    checked: u64,
    splits: bool,
) {
    if !subject.contract.misere && !subject.contract.has(Entry::Ending) {
        page.paragraph("The **nimber** of a heap is the least number that is not the nimber of anything that one move can leave; several heaps together have the xor of their nimbers. By the Sprague–Grundy theorem, the player to move wins exactly when the nimber is not 0, and does so by moving to nimber 0. Every move makes the heaps smaller, so play ends and the nimbers can be worked out in order.");
    } else {
        page.paragraph("Give a heap the value 1 if the player to move wins it, and 0 if not. Unless the game is over, the value is 1 exactly when some move leaves a heap of value 0, and that is the move to make. Every move makes the heap smaller, so play ends and the values can be worked out in order.");
    }
    page.paragraph(format_args!(
        "**From heap {start} on, the values repeat with period {length}.** The first ones are:"
    ));
    page.block("text", &rows(values, length as usize));
    page.paragraph(format_args!("Working out {checked} heaps shows the repeat that far, and that is enough for all the rest. {}", if splits {
        format!("This is the theorem of Guy and Smith. Beyond that point, any move from a heap of n + {length} leaves one heap so large that {length} can be taken off it without changing its value, and what remains is a move from n. It works the other way too. So n and n + {length} can move to the same values, and have the same value themselves.")
    } else {
        format!("A move takes only a bounded amount, so a heap's value is fixed by the few values just before it. Once those agree with the values {length} heaps earlier, so does the next one, and so on for ever.")
    }));
    page.paragraph("The second player wins exactly when the value at the start is 0 (for several heaps, the xor of their values), and those are the inputs that the rule picks out.");
}

/// The values, a period to a row where that fits, each row headed by its first heap.
fn rows(values: &[u64], length: usize) -> String {
    let shown = &values[..values.len().min(MOST_SHOWN)];
    let across = if (4..=36).contains(&length) { length } else { 20 };
    let width = shown.iter().max().map_or(1, |largest| largest.to_string().len());
    let row = |(place, row): (usize, &[u64])| {
        format!(
            "from {:>3}: {}",
            place * across,
            row.iter().map(|value| format!("{value:>width$}")).join(" ")
        )
    };
    let more = (shown.len() < values.len()).then(|| "...".to_owned());
    shown.chunks(across).enumerate().map(row).chain(more).join("\n")
}
