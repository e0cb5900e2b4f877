//! `octal:0.77` and `subtraction:1,3,4`, written out as ordinary game files.

use std::collections::BTreeSet;
use std::ops::Range;

use grundy_lang::diagnostic::closest;
use grundy_lang::{Diagnostic, Source};
use itertools::Itertools;

use crate::failure::Failure;
use crate::input::number;
use crate::text::{is_separator, quote};

const FAMILIES: [&str; 2] = ["octal", "subtraction"];
const MOST_DIGITS: usize = 256;
const MOST_AMOUNTS: usize = 10_000;

pub fn is_code(word: &str) -> bool {
    word.split_once(':').is_some_and(|(family, _)| FAMILIES.contains(&&*family.to_lowercase()))
}

/// The game file for `word`, if it is a code.
pub fn generate(word: &str) -> Option<Result<Source, Failure>> {
    let (family, code) = word.split_once(':')?;
    let text = match &*family.to_lowercase() {
        "octal" => octal(code),
        "subtraction" => subtraction(code),
        _ => return None,
    };
    Some(text.map(|text| Source::new(word, text)).map_err(|fault| {
        let start = family.len() + 1;
        let span = start + fault.place.start..start + fault.place.end;
        Failure::in_text(Diagnostic::at(span.into(), fault.cause).help(fault.help), Source::new("GAME", word))
    }))
}

/// The code that `word` may be a misspelling of.
pub fn suggest(word: &str) -> Option<String> {
    match word.split_once(':') {
        Some((family, code)) => closest(family, FAMILIES).map(|family| format!("{family}:{code}")),
        None if octal(word).is_ok() => Some(format!("octal:{word}")),
        None => subtraction(word).is_ok().then(|| format!("subtraction:{word}")),
    }
}

struct Fault {
    place: Range<usize>,
    cause: String,
    help: &'static str,
}

fn octal(code: &str) -> Result<String, Fault> {
    let help = "an octal code is `0.` or `4.` and then digits from 0 to 7, such as octal:0.77";
    let fault = |place, cause: &str| Err(Fault { place, cause: cause.to_owned(), help });
    let Some((whole, fraction)) = code.split_once(['.', '·']) else {
        return fault(0..code.len(), "this octal code has no point");
    };
    if !matches!(whole, "" | "0" | "4") {
        return fault(
            0..whole.len(),
            "only 0 or 4 can stand before the point: a move that takes nothing must split",
        );
    }
    let start = code.len() - fraction.len();
    if let Some((at, c)) = fraction.char_indices().find(|(_, c)| !c.is_digit(8)) {
        let cause = format!("{} is not an octal digit", quote(&c.to_string()));
        return fault(start + at..start + at + c.len_utf8(), &cause);
    }
    if fraction.len() > MOST_DIGITS {
        return fault(0..0, &format!("an octal code may have at most {MOST_DIGITS} digits"));
    }
    if fraction.is_empty() && whole != "4" {
        return fault(0..code.len(), "this octal code has no digits");
    }
    let whole = if whole.is_empty() { "0" } else { whole };
    let digits = whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0');
    let moves: String = digits.enumerate().map(|(take, digit)| octal_moves(take, digit)).collect();
    Ok(format!(
        "\"\"\"The octal game {whole}.{fraction}: digit k says how many heaps may be left on taking k from one.\"\"\"\n{}\n\n\
         def moves(n):\n{}",
        if moves.contains("Sum") { "\nfrom grundy import Sum\n" } else { "" },
        if moves.is_empty() { "    return []\n" } else { &moves },
    ))
}

/// A digit's bits allow leaving no heap, one heap and two heaps.
fn octal_moves(take: usize, digit: u8) -> String {
    let mut moves = match digit & 3 {
        0 => String::new(),
        1 => format!("    if n == {take}:\n        yield 0\n"),
        2 => format!("    if n > {take}:\n        yield n - {take}\n"),
        _ => format!("    if n >= {take}:\n        yield n - {take}\n"),
    };
    if digit & 4 != 0 {
        let rest = if take == 0 { "n".to_owned() } else { format!("n - {take}") };
        let half = if take == 0 { "n // 2".to_owned() } else { format!("({rest}) // 2") };
        moves += &format!("    for a in range(1, {half} + 1):\n        yield Sum(a, {rest} - a)\n");
    }
    moves
}

fn subtraction(code: &str) -> Result<String, Fault> {
    let help = "list the amounts that a move may take, such as subtraction:1,3,4 or subtraction:1-3,10";
    let mut amounts = BTreeSet::new();
    let listed = code.trim_start_matches(['{', '[', '(']).trim_end_matches(['}', ']', ')']);
    for item in listed.split(is_separator).filter(|item| !item.is_empty()) {
        let start = item.as_ptr().addr() - code.as_ptr().addr();
        let fault = |cause: String| Fault { place: start..start + item.len(), cause, help };
        let range = item.split_once("..").or_else(|| item.split_once('-').filter(|(low, _)| !low.is_empty()));
        let (low, high) = range.unwrap_or((item, item));
        let low = number::count(low).map_err(fault)?;
        let high = number::count(high).map_err(fault)?;
        if low == 0 {
            return Err(fault("a move must take at least 1".into()));
        }
        if low > high {
            return Err(fault("this range is empty".into()));
        }
        amounts.extend((low..=high).take(MOST_AMOUNTS + 1));
        if amounts.len() > MOST_AMOUNTS {
            return Err(fault(format!("a code may list at most {MOST_AMOUNTS} amounts; write a game file")));
        }
    }
    if amounts.is_empty() {
        return Err(Fault {
            place: 0..code.len(),
            cause: "this subtraction game has no amounts".into(),
            help,
        });
    }
    let list = amounts.iter().join(", ");
    let comma = if amounts.len() == 1 { "," } else { "" };
    Ok(format!(
        "\"\"\"A subtraction game: take one of {{{list}}} from a heap.\"\"\"\n\n\n\
         def moves(n):\n    for take in ({list}{comma}):\n        if take <= n:\n            yield n - take\n"
    ))
}
