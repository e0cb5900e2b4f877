//! Smaller likenesses of an input, on which to try a rule. They are the same on every run.

use grundy_lang::{Annotation, Contract, Entry, Value};
use grundy_run::Error;
use grundy_run::analyst::Analyst;
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Does `work` on inputs that grundy made up, if they are legal and it takes at most `steps`.
///
/// They need not be inputs that the file was written for, so a fault on them counts for nothing.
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

/// A likeness of `like` in which each number and length is about its own to the power `scale`, from 0 to 1.
pub fn scaled(contract: &Contract, like: &[Value], scale: f64, random: &mut ChaCha8Rng) -> Vec<Value> {
    let fields = contract.inputs.iter().zip(like);
    fields.map(|(field, value)| scaled_value(&field.annotation, value, scale, random)).collect()
}

fn scaled_value(annotation: &Annotation, value: &Value, scale: f64, random: &mut ChaCha8Rng) -> Value {
    let item = |index| annotation.item(index).unwrap_or(&Annotation::Any);
    match value {
        Value::Bool(_) => value.clone(),
        Value::Int(_) | Value::Big(_) => {
            let number = value.as_big().and_then(|number| number.to_f64()).unwrap_or(0.0);
            let most = number.abs().powf(scale).round() as i64;
            let drawn = random.random_range(most / 2..=most);
            Value::Int(if number < 0.0 { -drawn } else { drawn })
        }
        Value::Str(text) => {
            let letters: Vec<char> = text.chars().collect();
            Value::Str(stretch_of(&letters, scale, random).iter().collect())
        }
        Value::Set(squares) if *annotation == Annotation::Cells => {
            Value::Set(stretch_of(squares, scale, random).to_vec())
        }
        Value::Row(items) if matches!(annotation, Annotation::Fixed(_)) => {
            let items = items.iter().enumerate();
            Value::Row(items.map(|(index, one)| scaled_value(item(index), one, scale, random)).collect())
        }
        Value::Row(items) | Value::Set(items) => {
            let kept = stretch_of(items, scale, random);
            let items = kept.iter().map(|one| scaled_value(item(0), one, scale, random));
            match (annotation, value) {
                (Annotation::Heaps, _) => Value::heaps(items),
                (_, Value::Set(_)) => Value::set(items),
                _ => Value::Row(items.collect()),
            }
        }
    }
}

fn stretch_of<'a, T>(items: &'a [T], scale: f64, random: &mut ChaCha8Rng) -> &'a [T] {
    let length = ((items.len() as f64).powf(scale).round() as usize).min(items.len());
    let first = random.random_range(0..=items.len() - length);
    &items[first..first + length]
}

/// About how many times dearer it is to handle these values than a few small numbers.
pub fn weight(values: &[Value]) -> u64 {
    fn size(value: &Value) -> usize {
        match value {
            Value::Str(text) => text.len() / 4,
            _ => value.items().map_or(1, |items| items.iter().map(size).sum()),
        }
    }
    1 + values.iter().map(size).sum::<usize>() as u64 / 8
}

/// Small likenesses that grow slowly.
pub struct Samples {
    annotations: Vec<Annotation>,
    /// Whether an `int` input may keep its full size, as a parameter that play never changes should.
    keeps: bool,
    made: usize,
    rng: ChaCha8Rng,
}

impl Samples {
    pub fn new(contract: &Contract) -> Self {
        let annotations: Vec<_> = contract.inputs.iter().map(|field| field.annotation.clone()).collect();
        let keeps = annotations.len() > 1 && !contract.has(Entry::Start);
        Self { annotations, keeps, made: 0, rng: ChaCha8Rng::seed_from_u64(0) }
    }

    /// Another sample. They grow slowly.
    pub fn next(&mut self, like: &[Value]) -> Vec<Value> {
        self.made += 1;
        let mut shrinker = Shrinker { size: 1 + self.made.isqrt() / 2, rng: &mut self.rng };
        let shrunk = |(annotation, value): (&Annotation, &Value)| match annotation {
            Annotation::Int if self.keeps && shrinker.rng.random_ratio(1, 3) => value.clone(),
            _ => shrinker.value(annotation, value),
        };
        self.annotations.iter().zip(like).map(shrunk).collect()
    }
}

struct Shrinker<'a> {
    size: usize,
    rng: &'a mut ChaCha8Rng,
}

impl Shrinker<'_> {
    fn value(&mut self, annotation: &Annotation, value: &Value) -> Value {
        let item = |index| annotation.item(index).unwrap_or(&Annotation::Any);
        match (annotation, value) {
            (_, Value::Bool(_)) => Value::Bool(self.rng.random()),
            (_, Value::Int(_) | Value::Big(_)) => {
                let small = self.rng.random_range(0..=2 * self.size as i64);
                Value::Int(if *value < Value::Int(0) { -small } else { small })
            }
            (_, Value::Str(text)) => {
                Value::Str(self.some(&text.chars().collect::<Vec<_>>()).into_iter().collect())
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

    /// A few of `items`: a run of them, or some picked from anywhere.
    fn some<'a, T>(&mut self, items: &'a [T]) -> Vec<&'a T> {
        let count = self.rng.random_range(0..=self.size.min(items.len()));
        if self.rng.random() {
            return items[self.rng.random_range(0..=items.len() - count)..][..count].iter().collect();
        }
        (0..count).map(|_| &items[self.rng.random_range(0..items.len())]).collect()
    }
}
