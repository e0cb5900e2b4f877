//! Whole numbers as people write them, exactly: `10^18`, `1e18`, `2**31-1`, `1_000`.

use std::time::Duration;

use grundy_lang::Value;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use crate::text::quote;

/// The most digits that Python reads in a number by default.
const MOST_DIGITS: usize = 4300;
/// Just below the bits of 10 to the power `MOST_DIGITS`.
const MOST_BITS: u64 = 14_284;
/// The characters that printed text puts between groups of three digits.
pub const THIN_SPACES: [char; 2] = ['\u{2009}', '\u{202f}'];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

enum Fault {
    NotNumber,
    NotWhole,
    TooLong,
}

/// An integer, or a sum of products of powers of them.
pub fn integer(word: &str) -> Result<Value, String> {
    if let Ok(small) = word.parse() {
        return Ok(Value::Int(small));
    }
    let text = in_ascii(word).replace("**", "^");
    // With no power in it, `3-5` is a range, a date or an edge, and no sum.
    let plain = !text.contains(['^', 'e', 'E']) && text.chars().skip(1).any(|c| "+-*".contains(c));
    if plain { Err(Fault::NotNumber) } else { sum(&text) }.map(Value::from).map_err(|fault| match fault {
        Fault::NotNumber => format!("{} is not a number", quote(word)),
        Fault::NotWhole => format!("{} is not a whole number", quote(word)),
        Fault::TooLong => {
            format!("{} is too large: a number may have about {MOST_DIGITS} digits", quote(word))
        }
    })
}

/// A number that was pasted from a statement, or typed in full width, as a keyboard would have it.
fn in_ascii(word: &str) -> String {
    let grouped = word.replace(THIN_SPACES, ",");
    if grouped != word && is_grouped(&grouped) {
        return grouped.replace(',', "");
    }
    let mut text = String::new();
    let mut raised = false;
    for c in word.chars() {
        let exponent = SUPERSCRIPTS.chars().zip('0'..).find(|(small, _)| *small == c);
        // After a superscript, a plain digit is no part of it.
        if raised != exponent.is_some() && (!raised || c.is_numeric()) {
            text.push('^');
        }
        raised = exponent.is_some();
        text.push(match c {
            '−' => '-',
            '×' | '·' | '⋅' => '*',
            '！'..='～' => char::from((u32::from(c) - u32::from('！')) as u8 + b'!'),
            _ => exponent.map_or(c, |(_, digit)| digit),
        });
    }
    text
}

fn sum(text: &str) -> Result<BigInt, Fault> {
    // A sign starts a term, unless it is an exponent's.
    let signs = text.match_indices(['+', '-']).map(|(at, _)| at);
    let ends = signs.filter(|&at| at > 0 && !text[..at].ends_with(['e', 'E', '^']));
    let mut total = BigInt::ZERO;
    let mut start = 0;
    for end in ends.chain([text.len()]) {
        let term = &text[start..end];
        let mut factors = term.strip_prefix(['+', '-']).unwrap_or(term).split('*');
        let product =
            factors.try_fold(BigInt::from(1), |product, factor| bounded(product * power(factor)?))?;
        total += if term.starts_with('-') { -product } else { product };
        start = end;
    }
    bounded(total)
}

fn power(text: &str) -> Result<BigInt, Fault> {
    match text.split_once('^') {
        None => decimal(text),
        Some((_, exponent)) if exponent.starts_with('-') => Err(Fault::NotWhole),
        Some((base, exponent)) => raise(&decimal(base)?, &decimal(exponent)?),
    }
}

fn raise(base: &BigInt, exponent: &BigInt) -> Result<BigInt, Fault> {
    let exponent = u32::try_from(exponent).map_err(|_| Fault::TooLong)?;
    if base.bits().saturating_sub(1) * u64::from(exponent) > MOST_BITS {
        return Err(Fault::TooLong);
    }
    bounded(base.pow(exponent))
}

/// Digits, perhaps with a point and an exponent.
fn decimal(text: &str) -> Result<BigInt, Fault> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // `1.000` is a thousand in much of the world.
    if fraction.len() == 3 && mantissa == text && digits(fraction).is_ok() {
        return Err(Fault::NotWhole);
    }
    let size = digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))?;
    let shift = if exponent.starts_with('-') { -size } else { size } - fraction.replace('_', "").len();
    let number = digits(&format!("{whole}{fraction}"))?;
    let scale = raise(&10.into(), &shift.abs())?;
    if !shift.is_negative() {
        return bounded(number * scale);
    }
    let (quotient, remainder) = number.div_rem(&scale);
    if remainder.is_zero() { Ok(quotient) } else { Err(Fault::NotWhole) }
}

fn digits(text: &str) -> Result<BigInt, Fault> {
    if !text.split('_').all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err(Fault::NotNumber);
    }
    if text.len() > MOST_DIGITS {
        return Err(Fault::TooLong);
    }
    text.parse().map_err(|_| Fault::NotNumber)
}

fn bounded(number: BigInt) -> Result<BigInt, Fault> {
    if number.bits() > MOST_BITS { Err(Fault::TooLong) } else { Ok(number) }
}

/// Whether a word is digits in threes between commas, as in `1,000,000`.
pub fn is_grouped(word: &str) -> bool {
    let Some((head, tail)) = word.strip_prefix('-').unwrap_or(word).split_once(',') else { return false };
    let group = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&head.len())
        && !head.starts_with('0')
        && group(head)
        && tail.split(',').all(|text| text.len() == 3 && group(text))
}

/// Whether a word looks like the end of `1 000` or `2 050`, more than like a number.
pub fn is_later_group(word: &str) -> bool {
    matches!(word.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9'])
}

/// A size or a count, for a flag such as `--up-to 1e7`.
pub fn count(word: &str) -> Result<u64, String> {
    let number = if is_grouped(word) { integer(&word.replace(',', "")) } else { integer(word) }?;
    match number.as_big().map(u64::try_from) {
        Some(Ok(count)) => Ok(count),
        _ if number < Value::Int(0) => Err(format!("{} is negative", quote(word))),
        _ => Err(format!("{} is too large: the most is 2^64 - 1", quote(word))),
    }
}

/// A positive amount with one of `units`, each a list of spellings and a scale.
fn measure(word: &str, units: &[(&[&str], f64)]) -> Option<f64> {
    let word = word.trim().to_lowercase();
    let figure = word.trim_end_matches(char::is_alphabetic);
    let (_, scale) = units.iter().find(|(names, _)| names.contains(&&word[figure.len()..]))?;
    let amount = figure.trim().parse::<f64>().ok()? * scale;
    if amount > 0.0 { Some(amount) } else { None }
}

pub fn seconds(word: &str) -> Result<Duration, String> {
    // So long that it is no real limit, yet short enough to add to the clock without overflow.
    const LONGEST: f64 = 1e9;
    measure(word, &[(&["", "s", "sec"], 1.0), (&["ms"], 1e-3), (&["m", "min"], 60.0), (&["h"], 3600.0)])
        .map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST)))
        .ok_or_else(|| "expected a time above zero, such as 30, 0.5 or 10m".into())
}

pub fn bytes(word: &str) -> Result<usize, String> {
    const K: f64 = 1024.0;
    let units: [(&[&str], f64); 5] = [
        (&["", "b"], 1.0),
        (&["k", "kb", "kib"], K),
        (&["m", "mb", "mib"], K * K),
        (&["g", "gb", "gib"], K * K * K),
        (&["t", "tb", "tib"], K * K * K * K),
    ];
    match measure(word, &units) {
        Some(bytes) if bytes >= K * K => Ok(bytes as usize),
        _ => Err("expected a size of at least 1M, with its unit, such as 512M or 2G".into()),
    }
}
