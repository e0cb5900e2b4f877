//! Scaled-down copies of an input, on which to try a rule. They are the same on every run.

use grundy_lang::{Annotation, Contract, Entry, Value};
use grundy_run::Error;
use grundy_run::analyst::Analyst;
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Does `work` on inputs that grundy made up, if they are legal and it takes at most `steps`.
///
/// They need not be inputs that the file was written for, so a fault on them is ignored.
pub fn on_made_up<T>(
    analyst: &mut Analyst,
    inputs: &[Value],
    steps: u64,
    work: impl FnOnce(&mut Analyst) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    let result = analyst.unless_faulty(steps, |analyst| {
        if analyst.game().legal(inputs)? && analyst.can_start(inputs) {
            work(analyst).map(Some)
        } else {
            Ok(None)
        }
    })?;
    Ok(result.flatten())
}

/// A copy of `like` in which each number and length is about its own to the power `scale`, from 0 to 1.
pub fn scaled(contract: &Contract, like: &[Value], scale: f64, random: &mut ChaCha8Rng) -> Vec<Value> {
    let mut shrinker = Shrinker { target: Target::Scale(scale), random };
    contract.inputs.iter().zip(like).map(|(field, value)| shrinker.value(&field.annotation, value)).collect()
}

/// Makes tiny copies of an input, which grow slowly from one to the next.
pub struct Samples {
    annotations: Vec<Annotation>,
    /// Whether an `int` input may keep its full size, as a parameter that play never changes should.
    may_keep_size: bool,
    made: usize,
    random: ChaCha8Rng,
}

impl Samples {
    pub fn new(contract: &Contract) -> Self {
        let annotations: Vec<_> = contract.inputs.iter().map(|field| field.annotation.clone()).collect();
        let may_keep_size = annotations.len() > 1 && !contract.has(Entry::Start);
        Self { annotations, may_keep_size, made: 0, random: ChaCha8Rng::seed_from_u64(0) }
    }

    pub fn next(&mut self, like: &[Value]) -> Vec<Value> {
        self.made += 1;
        let mut shrinker =
            Shrinker { target: Target::Size(1 + self.made.isqrt() / 2), random: &mut self.random };
        let shrunk = |(annotation, value): (&Annotation, &Value)| match annotation {
            Annotation::Int if self.may_keep_size && shrinker.random.random_ratio(1, 3) => value.clone(),
            _ => shrinker.value(annotation, value),
        };
        self.annotations.iter().zip(like).map(shrunk).collect()
    }
}

/// How small a copy is to be.
#[derive(Clone, Copy)]
enum Target {
    /// Each number and length is about the original's to this power.
    Scale(f64),
    /// Lengths go up to this and numbers up to twice this, however large the original is.
    Size(usize),
}

struct Shrinker<'a> {
    target: Target,
    random: &'a mut ChaCha8Rng,
}

impl Shrinker<'_> {
    fn value(&mut self, annotation: &Annotation, value: &Value) -> Value {
        let item = |index| annotation.item(index).unwrap_or(&Annotation::Any);
        match (annotation, value) {
            (_, Value::Bool(_)) => match self.target {
                Target::Scale(_) => value.clone(),
                Target::Size(_) => Value::Bool(self.random.random()),
            },
            (_, Value::Int(_) | Value::Big(_)) => self.number(value),
            (_, Value::Str(text)) => {
                let letters: Vec<char> = text.chars().collect();
                Value::Str(self.some(&letters).into_iter().collect())
            }
            (Annotation::Cells, Value::Set(squares)) => Value::set(self.some(squares).into_iter().cloned()),
            (Annotation::Fixed(_), Value::Row(items)) => Value::Row(
                items.iter().enumerate().map(|(index, one)| self.value(item(index), one)).collect(),
            ),
            (_, Value::Row(items) | Value::Set(items)) => {
                let items = self.some(items).into_iter().map(|one| self.value(item(0), one));
                match (annotation, value) {
                    (Annotation::Heaps, _) => Value::heaps(items),
                    (_, Value::Set(_)) => Value::set(items),
                    _ => Value::Row(items.collect()),
                }
            }
        }
    }

    /// A smaller number with the same sign.
    fn number(&mut self, value: &Value) -> Value {
        let number = value.as_big().and_then(|number| number.to_f64()).unwrap_or(0.0);
        let range = match self.target {
            Target::Scale(scale) => {
                let most = number.abs().powf(scale).round() as i64;
                most / 2..=most
            }
            Target::Size(size) => 0..=2 * size as i64,
        };
        let drawn = self.random.random_range(range);
        Value::Int(if number < 0.0 { -drawn } else { drawn })
    }

    /// Fewer of `items`: a run of them, or for a tiny copy perhaps some that are picked from anywhere.
    fn some<'a, T>(&mut self, items: &'a [T]) -> Vec<&'a T> {
        let count = match self.target {
            Target::Scale(scale) => ((items.len() as f64).powf(scale).round() as usize).min(items.len()),
            Target::Size(size) => self.random.random_range(0..=size.min(items.len())),
        };
        if matches!(self.target, Target::Scale(_)) || self.random.random() {
            let first = self.random.random_range(0..=items.len() - count);
            return items[first..first + count].iter().collect();
        }
        (0..count).map(|_| &items[self.random.random_range(0..items.len())]).collect()
    }
}
