//! Features of strings.

use itertools::Itertools;

use super::collections::repeats;
use super::{InputParts, Word};
use crate::learn::code::literal;
use crate::learn::term::{Quantity, Term};

/// With more letters than this, no one of them is singled out.
const FEW_LETTERS: usize = 6;

impl Word {
    /// The letters that a rule may mention.
    pub fn special(&self) -> &[char] {
        if self.alphabet.len() <= FEW_LETTERS { &self.alphabet } else { &[] }
    }

    /// A name for a quantity that is about one letter.
    fn name(&self, kind: &str, letter: char) -> String {
        if letter.is_ascii_alphanumeric() {
            format!("{}{kind}_{}", self.prefix, letter.to_ascii_lowercase())
        } else {
            format!("{}{kind}", self.prefix)
        }
    }

    /// The lengths of the runs of `letter`.
    pub fn runs(&self, letter: char) -> Quantity<Vec<i64>> {
        let quoted = literal(&letter.to_string());
        let template = format!("[len(list(run)) for letter, run in groupby($0) if letter == {quoted}]");
        let runs = self.text.map(&template, 2, move |text| {
            text.into_iter()
                .dedup_with_count()
                .filter(|run| run.1 == letter)
                .map(|run| run.0 as i64)
                .collect()
        });
        runs.named(self.name("runs", letter))
    }

    /// The places of `letter`, from 1.
    pub fn places(&self, letter: char) -> Quantity<Vec<i64>> {
        let quoted = literal(&letter.to_string());
        let template = format!("[i for i, letter in enumerate($0, 1) if letter == {quoted}]");
        let places = self.text.map(&template, 3, move |text| {
            (1..).zip(text).filter(|&(_, found)| found == letter).map(|(place, _)| place).collect()
        });
        places.named(self.name("places", letter))
    }

    fn about(&self, letter: char) -> Vec<Term> {
        let quoted = literal(&letter.to_string());
        let count = move |text: Vec<char>| text.into_iter().filter(|&found| found == letter).count() as i64;
        let mut terms = vec![self.text.map(&format!("$0.count({quoted})"), 1, count)];
        for (method, last) in [("startswith", false), ("endswith", true)] {
            let yes = format!("$0.{method}({quoted})");
            let test = move |text: Vec<char>| if last { text.last() } else { text.first() } == Some(&letter);
            terms.push(self.text.flag([&yes, &format!("not {yes}")], 2, test));
        }
        for (length, kind) in [(2, "pairs"), (3, "triples")] {
            let run = literal(&letter.to_string().repeat(length));
            let template = format!("sum($0[i : i + {length}] == {run} for i in range(len($0)))");
            let count = move |text: Vec<char>| {
                text.windows(length).filter(|window| window.iter().all(|&found| found == letter)).count()
                    as i64
            };
            terms.push(self.text.map(&template, 3, count).named(self.name(kind, letter)));
        }
        terms
    }
}

/// The lists of integers that a string stands for, with their names.
pub fn as_numbers(word: &Word) -> Vec<(String, Quantity<Vec<i64>>)> {
    let mut lists = Vec::new();
    if word.alphabet.len() <= 3 {
        for &letter in word.special().iter().take(3) {
            lists.extend([word.runs(letter), word.places(letter)]);
        }
    }
    if word.alphabet.len() > 2 && word.alphabet.iter().all(char::is_ascii_digit) {
        let digits =
            |text: Vec<char>| text.iter().filter_map(|digit| digit.to_digit(10)).map(i64::from).collect();
        let digits = word.text.map("[int(digit) for digit in $0 if digit in \"0123456789\"]", 1, digits);
        lists.push(digits.named(format!("{}digits", word.prefix)));
    }
    lists.into_iter().map(|list| (list.code.name.clone().unwrap_or_default(), list)).collect()
}

pub fn letters(input_parts: &InputParts) -> Vec<Term> {
    let features = |word: &Word| {
        let Word { text, prefix, .. } = word;
        let named = |name: &str, template, cost, f: fn(Vec<char>) -> usize| {
            text.map(template, cost, move |text| f(text) as i64).named(format!("{prefix}{name}"))
        };
        let mut terms = vec![
            text.map("len($0)", 1, |text| text.len() as i64),
            text.flag(["$0[:1] == $0[-1:]", "$0[:1] != $0[-1:]"], 3, |text| text.first() == text.last()),
            text.flag(["$0 == $0[::-1]", "$0 != $0[::-1]"], 3, |text| text.iter().eq(text.iter().rev())),
            named("distinct", "len(set($0))", 3, |text| repeats(text).count()),
            named("unpaired", "sum($0.count(letter) % 2 for letter in set($0))", 4, |text| {
                repeats(text).filter(|count| count % 2 == 1).count()
            }),
            named("changes", "sum(a != b for a, b in pairwise($0))", 3, |text| {
                text.iter().tuple_windows().filter(|(a, b)| a != b).count()
            }),
        ];
        terms.extend(word.special().iter().flat_map(|&letter| word.about(letter)));
        terms
    };
    input_parts.words.iter().flat_map(features).collect()
}
