//! CGSuite's notation, from text to a list of steps. All of a text is read before any is worked out.
//!
//! ```text
//! question = sum [relation sum]
//! sum      = signed {("+" | "-" | "+-") signed}
//! signed   = ("+" | "-" | "+-") signed | term
//! term     = (number | braces | "(" sum ")") {small} | small {small}     with no spaces between
//! small    = "*" [digits] | ("^" | "v") [digits] | ("Tiny" | "Miny") ["(" sum ")"]
//! braces   = "{" list {bars list} "}"                                   split at the longest bars
//! ```

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::Dyadic;
use super::number_up_star::NumberUpStar;
use super::store::with_stack;
use crate::Limit;

/// How deep brackets and signs may nest.
pub(super) const MAX_NESTING: usize = 10_000;
/// How long a number may be. Reading one takes quadratic time, which the budget cannot cut short.
const MAX_DIGITS: usize = 1_000_000;

/// The results of a comparison for which a relation holds.
pub(super) type Relation = &'static [Option<Ordering>];

/// Each symbol comes before any that is a prefix of it, so the first match is the longest.
const RELATIONS: [(&str, Relation); 13] = [
    ("==", &[Some(Equal)]),
    ("=", &[Some(Equal)]),
    ("!=", &[Some(Less), Some(Greater), None]),
    ("≠", &[Some(Less), Some(Greater), None]),
    ("<=", &[Some(Less), Some(Equal)]),
    ("≤", &[Some(Less), Some(Equal)]),
    (">=", &[Some(Greater), Some(Equal)]),
    ("≥", &[Some(Greater), Some(Equal)]),
    ("<>", &[None]),
    ("<|", &[Some(Less), None]),
    ("|>", &[Some(Greater), None]),
    ("<", &[Some(Less)]),
    (">", &[Some(Greater)]),
];

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvalError {
    /// The text is at fault.
    #[error("{message}")]
    Notation {
        /// The bytes at fault.
        span: Range<usize>,
        /// What is wrong with them.
        message: String,
    },
    /// The budget ran out.
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// The place of a step in its list.
pub(super) type Id = usize;

/// One operation on the results of earlier steps.
pub(super) enum Step {
    Atom(NumberUpStar),
    Braces(Vec<Id>, Vec<Id>),
    Sum(Id, Id),
    Negative(Id),
}

pub(super) struct Question {
    pub steps: Vec<Step>,
    pub subject: Id,
    pub comparison: Option<(Relation, Id)>,
}

/// The options between two runs of bars, or between one and a brace.
type List = Vec<Id>;
/// Where a run of bars is.
type Bars = Range<usize>;
type Parsed<T> = Result<T, EvalError>;

/// Zero-width marks, which come along with pasted text.
const INVISIBLE: [char; 5] = ['\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];
const PLUS_MINUS: &[&str] = &["+-", "±"];
const MINUS: &[&str] = &["-", "−", "–"];
const STAR: &[&str] = &["*", "∗"];
const ARROWS: [(&str, i64); 6] = [("^", 1), ("v", -1), ("↑", 1), ("↓", -1), ("⇑", 2), ("⇓", -2)];

fn fault<T>(span: Range<usize>, message: impl Into<String>) -> Parsed<T> {
    Err(EvalError::Notation { span, message: message.into() })
}

pub(super) fn parse(text: &str) -> Parsed<Question> {
    let mut parser = Parser { text, at: 0, depth: 0, steps: Vec::new() };
    let subject = parser.sum()?;
    let relation = RELATIONS.iter().find(|(symbol, _)| parser.token(&[symbol]));
    let comparison =
        relation.map(|&(_, relation)| parser.sum().map(|other| (relation, other))).transpose()?;
    match parser.peek() {
        None => Ok(Question { steps: parser.steps, subject, comparison }),
        Some('|' | ',') => fault(parser.next_span(), "options must stand between braces, as in `{1|0}`"),
        Some(_) => parser.unexpected("`+`, `-` or the end"),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The longest prefix of the rest whose characters are `wanted`.
    fn run(&self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())]
    }

    /// Skips spaces, and gives the next character.
    fn peek(&mut self) -> Option<char> {
        self.at += self.run(|c| c.is_whitespace() || INVISIBLE.contains(&c)).len();
        self.rest().chars().next()
    }

    /// Takes one of `spellings` if it comes at once, in either case.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        let comes =
            |word: &&&str| self.rest().get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
        spellings.iter().find(comes).map(|word| self.at += word.len()).is_some()
    }

    /// Takes one of `spellings` if it comes after any spaces.
    fn token(&mut self, spellings: &[&str]) -> bool {
        let before = self.at;
        self.peek();
        self.eat(spellings) || {
            self.at = before;
            false
        }
    }

    /// The next word, number or character.
    fn next_span(&self) -> Range<usize> {
        let character = self.rest().chars().next().map_or(0, char::len_utf8);
        self.at..self.at + self.run(char::is_alphanumeric).len().max(character)
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        self.peek();
        let span = self.next_span();
        let found: String = self.text[span.clone()].chars().take(20).flat_map(char::escape_debug).collect();
        let message = match found.as_str() {
            "" => format!("expected {wanted}, but the text ends"),
            "*" => format!("expected {wanted}, found `*`, which is a star and does not multiply"),
            _ => format!("expected {wanted}, found `{found}`"),
        };
        fault(span, message)
    }

    fn push(&mut self, step: Step) -> Id {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn number_step(&mut self, number: Dyadic) -> Id {
        self.push(Step::Atom(NumberUpStar::number(number)))
    }

    fn sum(&mut self) -> Parsed<Id> {
        let mut total = self.signed()?;
        loop {
            let next = if self.token(PLUS_MINUS) {
                self.nested(Self::switch)?
            } else if self.token(&["+"]) {
                self.signed()?
            } else if self.token(MINUS) {
                self.negative()?
            } else {
                return Ok(total);
            };
            total = self.push(Step::Sum(total, next));
        }
    }

    /// Runs `read` one nesting level deeper, after an opening bracket or a sign.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            let span = self.text.floor_char_boundary(self.at - 1)..self.at;
            return fault(span, format!("this is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let read = with_stack(|| read(self))?;
        self.depth -= 1;
        Ok(read)
    }

    fn signed(&mut self) -> Parsed<Id> {
        if self.token(PLUS_MINUS) {
            self.nested(Self::switch)
        } else if self.token(&["+"]) {
            self.nested(Self::signed)
        } else if !self.token(MINUS) {
            self.term()
        } else if self.peek().is_some_and(|c| c.is_ascii_digit()) {
            // The sign is the number's own: `-1^` is -1 plus an up.
            let number = self.number()?;
            let number = self.number_step(-&number);
            self.with_smalls(number)
        } else {
            self.nested(Self::negative)
        }
    }

    fn negative(&mut self) -> Parsed<Id> {
        self.signed().map(|game| self.push(Step::Negative(game)))
    }

    /// What follows `+-`: one game, or a list of them between brackets.
    fn switch(&mut self) -> Parsed<Id> {
        let left = if self.token(&["("]) {
            self.parenthesised(Self::list)?
        } else if self.token(&["{"]) {
            let (list, rest) = self.lists()?;
            if rest.is_empty() { list } else { vec![self.split(list, rest)?] }
        } else {
            vec![self.signed()?]
        };
        let right = left.iter().map(|&option| self.push(Step::Negative(option))).collect();
        let switch = self.push(Step::Braces(left, right));
        self.with_smalls(switch)
    }

    fn term(&mut self) -> Parsed<Id> {
        let first = if self.peek().is_some_and(|c| c.is_ascii_digit()) {
            self.number().map(|number| self.number_step(number))?
        } else if self.eat(&["("]) {
            self.nested(|parser| parser.parenthesised(Self::sum))?
        } else if self.eat(&["{"]) {
            self.nested(Self::braces)?
        } else if let Some(small) = self.small()? {
            small
        } else {
            return self.unexpected("a value such as `1/2`, `*3`, `^`, `+-1`, `Tiny(2)` or `{1|0}`");
        };
        self.with_smalls(first)
    }

    fn with_smalls(&mut self, mut total: Id) -> Parsed<Id> {
        while let Some(small) = self.small()? {
            total = self.push(Step::Sum(total, small));
        }
        Ok(total)
    }

    /// An infinitesimal, if one comes at once.
    fn small(&mut self) -> Parsed<Option<Id>> {
        let mut atom = NumberUpStar::number(Dyadic::ZERO);
        if self.eat(STAR) {
            atom.star = Dyadic::new(self.digits()?.unwrap_or_else(BigInt::one), 0);
        } else if let Some((_, ups)) = ARROWS.iter().find(|(arrow, _)| self.eat(&[arrow])) {
            atom.ups = Dyadic::new(self.digits()?.unwrap_or_else(BigInt::one) * ups, 0);
        } else if self.eat(&["Tiny"]) {
            return self.tiny().map(Some);
        } else if self.eat(&["Miny"]) {
            return self.tiny().map(|tiny| Some(self.push(Step::Negative(tiny))));
        } else {
            return Ok(None);
        }
        Ok(Some(self.push(Step::Atom(atom))))
    }

    /// `{0||0|-g}`, where `g` is 1 unless it is given.
    fn tiny(&mut self) -> Parsed<Id> {
        let size = if self.token(&["("]) {
            self.nested(|parser| parser.parenthesised(Self::sum))?
        } else {
            self.number_step(Dyadic::ONE)
        };
        let zero = self.number_step(Dyadic::ZERO);
        let loss = self.push(Step::Negative(size));
        let threat = self.push(Step::Braces(vec![zero], vec![loss]));
        Ok(self.push(Step::Braces(vec![zero], vec![threat])))
    }

    fn digits(&mut self) -> Parsed<Option<BigInt>> {
        let start = self.at;
        let digits = self.run(|c| c.is_ascii_digit());
        self.at += digits.len();
        if digits.len() > MAX_DIGITS {
            return fault(start..self.at, format!("this number has more than {MAX_DIGITS} digits"));
        }
        Ok(digits.parse().ok())
    }

    fn required_digits(&mut self, wanted: &str) -> Parsed<BigInt> {
        self.digits()?.map_or_else(|| self.unexpected(wanted), Ok)
    }

    /// An integer, a fraction or a decimal, with no sign.
    fn number(&mut self) -> Parsed<Dyadic> {
        let start = self.at;
        let mut numerator = self.required_digits("a number")?;
        let mut denominator = BigInt::one();
        if self.eat(&["."]) {
            let point = self.at;
            let decimals = self.required_digits("digits after the point")?;
            denominator = num_traits::pow(BigInt::from(10), self.at - point);
            numerator = numerator * &denominator + decimals;
        } else if self.token(&["/"]) {
            self.peek();
            denominator = self.required_digits("a denominator")?;
        }
        let Some(exponent) = denominator.trailing_zeros() else {
            return fault(start..self.at, "the denominator is zero");
        };
        let (numerator, remainder) = numerator.div_rem(&(denominator >> exponent));
        if !remainder.is_zero() {
            return fault(start..self.at, "this is not a game value: its denominator must be a power of two");
        }
        Ok(Dyadic::new(numerator, exponent))
    }

    /// Takes the bracket that closes the one at `open`.
    fn close(&mut self, open: usize, bracket: &str, wanted: &str) -> Parsed<()> {
        if self.token(&[bracket]) {
            Ok(())
        } else if self.peek().is_none() {
            fault(open..open + 1, format!("this `{}` is never closed", &self.text[open..=open]))
        } else {
            self.unexpected(wanted)
        }
    }

    fn parenthesised<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let open = self.at - 1;
        let inside = read(self)?;
        self.close(open, ")", "`)`").map(|()| inside)
    }

    fn list(&mut self) -> Parsed<List> {
        let mut list = vec![self.sum()?];
        while self.token(&[","]) {
            list.push(self.sum()?);
        }
        Ok(list)
    }

    fn list_or_nothing(&mut self) -> Parsed<List> {
        if matches!(self.peek(), None | Some('|' | '}')) { Ok(List::new()) } else { self.list() }
    }

    /// All that is between braces: the first list, and each later one with the bars before it.
    fn lists(&mut self) -> Parsed<(List, Vec<(Bars, List)>)> {
        let open = self.at - 1;
        let first = self.list_or_nothing()?;
        let mut rest = Vec::new();
        while self.peek() == Some('|') {
            let bars = self.at..self.at + self.run(|c| c == '|').len();
            self.at = bars.end;
            rest.push((bars, self.list_or_nothing()?));
        }
        self.close(open, "}", "`,`, `|` or `}`").map(|()| (first, rest))
    }

    fn braces(&mut self) -> Parsed<Id> {
        let open = self.at - 1;
        let (first, rest) = self.lists()?;
        if rest.is_empty() {
            return fault(open..self.at, "these braces need a `|` between Left's options and Right's");
        }
        self.split(first, rest)
    }

    /// The game made of lists and at least one run of bars. Shorter runs bind tighter.
    fn split(&mut self, first: List, rest: Vec<(Bars, List)>) -> Parsed<Id> {
        // Lists that wait for their right side, with their bars, which get shorter towards the top.
        let mut waiting: Vec<(List, usize)> = Vec::new();
        let mut current = first;
        for (bars, next) in rest {
            while let Some((left, length)) = waiting.pop_if(|(_, length)| *length <= bars.len()) {
                if length == bars.len() {
                    return fault(bars, "two runs of bars are equally long: lengthen one, or add braces");
                }
                current = vec![self.push(Step::Braces(left, current))];
            }
            waiting.push((std::mem::replace(&mut current, next), bars.len()));
        }
        while let Some((left, _)) = waiting.pop() {
            current = vec![self.push(Step::Braces(left, current))];
        }
        Ok(current[0])
    }
}
