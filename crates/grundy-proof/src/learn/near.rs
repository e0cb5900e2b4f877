//! Trees that are nearly right: the nearest miss, and rules that fail only on a few tiny inputs.

use grundy_core::Limit;
use grundy_lang::contract::Field;
use grundy_lang::{Annotation, Value};
use itertools::Itertools;

use super::Example;
use super::atoms::Atoms;
use super::code::{Code, literal};
use super::rows::Rows;
use super::sample::Sample;
use super::search::Search;
use super::term::Term;
use super::tree::{Check, Test, Tree};

/// Only this many of the smallest inputs may be exceptions.
const TINY: usize = 16;
const MOST_EXCEPTIONS: usize = 4;

/// A tree of at most `depth` levels, each test chosen to leave the fewest mistakes.
pub fn greedy(atoms: &Atoms, wins: Rows, rows: Rows, depth: u32) -> Tree {
    let mistakes = |rows: Rows| (rows & wins).len().min((rows - wins).len());
    let left = |&(_, passes): &(usize, &Rows)| mistakes(rows & *passes) + mistakes(rows - *passes);
    let best = if depth > 0 { atoms.passes.iter().enumerate().min_by_key(left) } else { None };
    match best.filter(|best| 4 * left(best) < 3 * mistakes(rows)) {
        Some((atom, &passes)) => {
            let side = |rows| greedy(atoms, wins, rows, depth - 1);
            match (side(rows & passes), side(rows - passes)) {
                (Tree::Truth(yes), Tree::Truth(no)) if yes == no => Tree::Truth(yes),
                (yes, no) => Tree::branch(atoms.test(atom), yes, no),
            }
        }
        None => Tree::Truth(2 * (rows & wins).len() >= rows.len()),
    }
}

/// A tree cheaper than `bound` that lists a few of the smallest inputs, then has a rule for the rest.
pub fn with_exceptions(
    search: Search,
    fields: &[Field],
    examples: &[Example],
    sample: &Sample,
    bound: u32,
) -> Result<Option<Tree>, Limit> {
    if examples.len() < 10 * TINY {
        return Ok(None);
    }
    let rest = Rows::of(sample.places.iter().map(|&place| place >= TINY));
    let Some((_, mut tree)) = search.tree(rest, bound.saturating_sub(7))? else { return Ok(None) };
    let wrong =
        examples[..TINY].iter().filter(|example| tree.of(&example.inputs) != example.answer).collect_vec();
    for wins in [false, true] {
        let own = wrong.iter().filter(|example| (example.answer != 0) == wins);
        let own = own.map(|example| example.inputs.clone()).sorted().collect_vec();
        if !own.is_empty() {
            let Some(listed) = among(fields, own) else { return Ok(None) };
            tree = Tree::branch(Test::new(&listed, None, Check::Equal(0)), tree, Tree::Truth(wins));
        }
    }
    Ok(((1..=MOST_EXCEPTIONS).contains(&wrong.len()) && tree.cost() < bound).then_some(tree))
}

/// Whether the inputs are one of `listed`, if that can be written plainly.
fn among(fields: &[Field], listed: Vec<Vec<Value>>) -> Option<Term> {
    let slot = |(place, field): (usize, &Field)| match &field.annotation {
        _ if place > 9 => None,
        Annotation::Int | Annotation::Bool | Annotation::Str => Some(format!("${place}")),
        other if other.item(0) != Some(&Annotation::Int) => None,
        Annotation::Heaps | Annotation::List(_) | Annotation::Tuple(_) => Some(format!("list(${place})")),
        _ => None,
    };
    let written =
        |value: &Value| if let Value::Str(text) = value { literal(text) } else { value.to_string() };
    let tuple = |items: Vec<String>| {
        if items.len() == 1 { items.concat() } else { format!("({})", items.join(", ")) }
    };
    let subject = tuple(fields.iter().enumerate().map(slot).collect::<Option<_>>()?);
    let values = listed.iter().map(|inputs| tuple(inputs.iter().map(written).collect())).join(", ");
    let ([yes, no], values) = match listed.len() {
        1 => (["==", "!="], values),
        _ => (["in", "not in"], format!("[{values}]")),
    };
    let parameters = (0..fields.len()).map(Code::parameter).collect_vec();
    let cost = 2 * listed.len() as u32;
    let code = Code::new(&format!("{subject} {yes} {values}"), &parameters.iter().collect_vec(), cost);
    let term = Term::new(code, move |inputs| listed.iter().any(|known| known == inputs).into());
    Some(term.negation(&format!("{subject} {no} {values}")))
}
