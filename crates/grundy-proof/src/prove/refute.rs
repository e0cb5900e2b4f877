//! Counterexamples. Each is found on the real game, whatever suggested it, and then shrunk.

use std::ops::ControlFlow;

use grundy_core::Limit;
use grundy_lang::{Annotation, Value};
use grundy_run::analyst::Counterexample;
use grundy_run::effort::{PROOF_REPLAY, PROOF_SMALL_INPUTS};
use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Halt, Oracle, Tuple, briefly};

/// The small inputs that are tried before any proof: how many, and up to what size.
const SMALL_INPUTS: usize = 400;
const SMALL_SIZE: u64 = 60;

/// The first legal inputs, smallest first.
pub(super) fn small_inputs(oracle: &mut dyn Oracle) -> Result<Vec<Tuple>, Halt> {
    let mut inputs = Vec::new();
    let listed = briefly(oracle, PROOF_SMALL_INPUTS, |oracle| {
        for size in 0..=SMALL_SIZE {
            if inputs.len() < SMALL_INPUTS {
                oracle.inputs(size, &mut |found| {
                    inputs.push(found.to_vec());
                    if inputs.len() < SMALL_INPUTS {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                })?;
            }
        }
        Ok(())
    });
    match listed {
        Err(Halt::Limit(limit)) => Err(limit.into()),
        Err(Halt::Fault(_)) if inputs.is_empty() => {
            Ok(briefly(oracle, PROOF_SMALL_INPUTS, made_up)?.unwrap_or_default())
        }
        _ => Ok(inputs),
    }
}

/// Small legal inputs, chosen at random, for a file that cannot list its own.
fn made_up(oracle: &mut dyn Oracle) -> Result<Vec<Tuple>, Halt> {
    let fields = oracle.contract().inputs.clone();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut draw = |at: usize| {
        fields
            .iter()
            .map(|field| any(&field.annotation, 2 + at as i64 / 40, &mut random))
            .collect::<Option<Tuple>>()
    };
    let mut legal = Vec::new();
    for inputs in (0..SMALL_INPUTS).filter_map(&mut draw).unique() {
        match oracle
            .legal(&inputs)
            .and_then(|legal| if legal { oracle.first_wins(&inputs).map(|_| true) } else { Ok(false) })
        {
            Ok(true) => legal.push(inputs),
            Ok(false) | Err(Halt::Fault(_)) => {}
            Err(halt) => return Err(halt),
        }
    }
    Ok(legal)
}

/// A number up to `most`, or a tuple or a short collection of such.
pub(super) fn any(annotation: &Annotation, most: i64, random: &mut ChaCha8Rng) -> Option<Value> {
    let length = match annotation {
        Annotation::Int => return Some(random.random_range(0..=most).into()),
        Annotation::Bool => return Some(Value::Bool(random.random())),
        Annotation::Fixed(items) => items.len(),
        _ => random.random_range(0..=most as usize * 2 / 3),
    };
    let plain = |item: &&Annotation| matches!(item, Annotation::Int | Annotation::Fixed(_));
    annotation.item(0).filter(plain)?;
    let items = (0..length).map(|at| any(annotation.item(at).filter(plain)?, most, random));
    Some(collect(annotation, items.collect::<Option<_>>()?))
}

/// These items as a value of this type.
pub(super) fn collect(annotation: &Annotation, items: Vec<Value>) -> Value {
    match annotation {
        Annotation::Heaps => Value::heaps(items),
        Annotation::Cells | Annotation::Set(_) | Annotation::FrozenSet(_) => Value::set(items),
        _ => Value::Row(items),
    }
}

/// The first of these legal inputs that refutes the rule, as far as the effort goes.
pub(super) fn among_small(oracle: &mut dyn Oracle, inputs: &[Tuple]) -> Result<Option<Counterexample>, Halt> {
    let first = |oracle: &mut dyn Oracle| {
        inputs.iter().find_map(|inputs| compare(oracle, inputs).transpose()).transpose()
    };
    Ok(briefly(oracle, PROOF_SMALL_INPUTS, first)?.flatten())
}

fn compare(oracle: &mut dyn Oracle, inputs: &[Value]) -> Result<Option<Counterexample>, Halt> {
    let claimed = oracle.first_wins(inputs)?;
    let outcome = oracle.outcome(inputs)?;
    Ok(Counterexample::of(inputs, outcome, claimed))
}

/// The first of these that is legal and refutes the rule, as far as search gets before the count of work
/// reaches `until`.
fn first(oracle: &mut dyn Oracle, suspects: &[Tuple], until: u64) -> Result<Option<Counterexample>, Halt> {
    for inputs in suspects {
        let steps = until.saturating_sub(oracle.budget().work());
        let replay = |oracle: &mut dyn Oracle| {
            oracle.budget().check()?;
            if oracle.legal(inputs)? { compare(oracle, inputs) } else { Ok(None) }
        };
        match briefly(oracle, steps, replay) {
            Ok(Some(None)) | Err(Halt::Fault(_)) => {}
            Ok(None) => break,
            Ok(found) => return Ok(found.flatten()),
            Err(halt) => return Err(halt),
        }
    }
    Ok(None)
}

/// Replays the suspects, smallest first, and shrinks one that refutes the rule.
pub(super) fn replay(
    oracle: &mut dyn Oracle,
    mut suspects: Vec<Tuple>,
) -> Result<Option<Counterexample>, Halt> {
    suspects.sort_by_cached_key(|inputs| (weight_of(inputs), inputs.clone()));
    suspects.dedup();
    let until = oracle.budget().work() + PROOF_REPLAY;
    let Some(mut found) = first(oracle, &suspects, until)? else {
        oracle.suspect(&suspects);
        return Ok(None);
    };
    let until = oracle.budget().work() + PROOF_REPLAY;
    let annotations: Vec<Annotation> =
        oracle.contract().inputs.iter().map(|field| field.annotation.clone()).collect();
    loop {
        let nearby = one_smaller(&found.inputs, |at| annotations.get(at));
        match first(oracle, &nearby, until) {
            Ok(Some(smaller)) => found = smaller,
            Ok(None) | Err(Halt::Limit(Limit::Time)) => return Ok(Some(found)),
            Err(halt) => return Err(halt),
        }
    }
}

/// A size by which the plainest examples come first.
pub(crate) fn weight_of(values: &[Value]) -> u128 {
    values.iter().map(weight).sum()
}

fn weight(value: &Value) -> u128 {
    match value {
        Value::Int(n) => n.unsigned_abs().into(),
        _ => value.items().unwrap_or_default().iter().map(|item| 1 + weight(item)).sum(),
    }
}

/// The lists that differ from `values` in one item, which is smaller.
fn one_smaller<'a>(values: &[Value], annotation: impl Fn(usize) -> Option<&'a Annotation>) -> Vec<Tuple> {
    let mut lists = Vec::new();
    for (at, value) in values.iter().enumerate() {
        let options = annotation(at).map(|annotation| smaller(value, annotation)).unwrap_or_default();
        lists
            .extend(options.into_iter().map(|option| [&values[..at], &[option], &values[at + 1..]].concat()));
    }
    lists
}

fn smaller(value: &Value, annotation: &Annotation) -> Vec<Value> {
    match value {
        Value::Int(n) => {
            let halvings =
                std::iter::successors(Some(*n), |step| Some(step / 2)).take_while(|step| *step != 0);
            let steps = halvings.chain((2..n.saturating_abs().min(13)).map(|step| step * n.signum()));
            steps.map(|step| Value::Int(n - step)).collect()
        }
        Value::Row(items) | Value::Set(items) => {
            let removable = if matches!(annotation, Annotation::Fixed(_)) { 0 } else { items.len() };
            let shorter = (0..removable).map(|at| [&items[..at], &items[at + 1..]].concat());
            let rebuild = |items| {
                if let Value::Set(_) = value { Value::set(items) } else { collect(annotation, items) }
            };
            shorter.chain(one_smaller(items, |at| annotation.item(at))).map(rebuild).collect()
        }
        _ => Vec::new(),
    }
}
