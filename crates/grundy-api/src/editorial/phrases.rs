//! The pieces of a proof in words: its conditions, its kinds of move and the choices in them.

use grundy_proof::prove::{Advice, ItemAdvice, MoveKind};
use itertools::Itertools;

use super::markdown::{code, listed, text};
use super::words::clause;

/// A longer guard is better read in the game's own code.
const LONGEST_GUARD: usize = 80;

/// That all of `conditions` hold, without naming one thing twice in a row.
pub fn all_of(conditions: &[String]) -> String {
    if let Some(words) = of_a_pair(conditions) {
        return words;
    }
    let mut clauses: Vec<String> = Vec::new();
    let mut subject = None;
    for (condition, words) in conditions.iter().map(|c| (c, clause(c))).unique_by(|(_, words)| words.clone())
    {
        let simple = [" or ", " and ", " for ", " if "].iter().all(|word| !condition.contains(word));
        let parts = match words.split_once("` is ") {
            Some((name, rest)) if simple => Some((name.to_owned(), rest.to_owned())),
            _ => None,
        };
        match (&parts, clauses.last_mut()) {
            // After a "not", the reader would take the "and" to be negated too.
            (Some((name, rest)), Some(last)) if subject.as_ref() == Some(name) && !last.contains(" not ") => {
                *last += &format!(" and {rest}");
            }
            _ if conditions.len() > 1 && condition.contains(" or ") => clauses.push(format!("({words})")),
            _ => clauses.push(words),
        }
        subject = parts.map(|(name, _)| name);
    }
    match &clauses[..] {
        [] => "always".into(),
        [first, second] if conditions.len() > 2 => format!("{first}, and {second}"),
        _ => listed(clauses, "and"),
    }
}

/// A condition on the smaller of two items and one on the larger, as the proof sorts two picked heaps.
fn of_a_pair(conditions: &[String]) -> Option<String> {
    let [low, high] = conditions else { return None };
    let (pair, low) = low.strip_prefix("min(")?.split_once(')')?;
    let high = high.strip_prefix(&format!("max({pair})"))?;
    let (x, y) = pair.split(", ").map(code).collect_tuple()?;
    let size = |test: &str| {
        let exact = test.strip_prefix(" == ").map(text);
        exact.or_else(|| Some(format!("at least {}", text(test.strip_prefix(" >= ")?))))
    };
    match (size(low)?, size(high)?) {
        (low, high) if low == high => Some(format!("{x} and {y} are both {low}")),
        (small, large) => {
            low.starts_with(" == ").then(|| format!("one of {x} and {y} is {small} and the other is {large}"))
        }
    }
}

/// What to choose for the variable `name` of a move. `None` if any choice will do.
pub fn advice(name: &str, advice: &Advice) -> Option<String> {
    let predicate = match advice {
        Advice::Item(ItemAdvice::Any) => return None,
        Advice::Number(value) => return Some(code(&format!("{name} = {value}"))),
        Advice::Item(ItemAdvice::Where(test)) => return Some(clause(test)),
        Advice::EveryItem(Some(test)) => format!("holds every item for which {}", clause(test)),
        Advice::EveryItem(None) => "holds every item".to_owned(),
        Advice::Item(one) => text(&format!("is {}", item(one))),
        Advice::SubsetOfSize(size) => text(&format!("is any subset of size {size}")),
        Advice::Items(items) => {
            let mut words = items.iter().map(item).collect_vec();
            if let Some(first) = words.first_mut() {
                *first = if items[0] == ItemAdvice::Any {
                    "any one item".to_owned()
                } else {
                    format!("just {first}")
                };
            }
            text(&format!("holds {}", words.join(" and ")))
        }
    };
    Some(format!("{} {predicate}", code(name)))
}

fn item(advice: &ItemAdvice) -> String {
    match advice {
        ItemAdvice::Any => "any item".to_owned(),
        ItemAdvice::Where(test) => format!("an item with {test}"),
        ItemAdvice::Least => "a least item".to_owned(),
        ItemAdvice::Greatest => "a greatest item".to_owned(),
        ItemAdvice::TopBit { term, xor } => format!("an item for which {term} has the top bit of {xor}"),
    }
}

/// How a move may change a quantity, as in "`ones` falls by 1 or stays".
pub fn change(name: &str, rises: &[i64]) -> String {
    let words = |rise: &i64| match rise {
        0 => "stays".to_owned(),
        1.. => format!("rises by {rise}"),
        _ => format!("falls by {}", rise.unsigned_abs()),
    };
    format!("{} {}", code(name), rises.iter().map(words).join(" or "))
}

/// What a kind of move does.
pub fn action(form: &MoveKind) -> String {
    let choice = form.choice.trim_start_matches("for ");
    let done = replacement(choice, &form.result).unwrap_or_else(|| match choice {
        "" => format!("leave {}", code(&form.result)),
        _ => format!("choose {} and leave {}", code(choice), code(&form.result)),
    });
    match &form.guard {
        None => done,
        Some(guard) if guard.len() > LONGEST_GUARD => format!("{done}, where the code above allows it"),
        Some(guard) => format!("{done}, provided that {}", clause(guard)),
    }
}

/// The usual move on a collection: `x, rest in pick(heaps)`, leaving `rest + [x - 1]`.
fn replacement(choice: &str, result: &str) -> Option<String> {
    let (picked, loops) = choice.split_once(" in pick(")?;
    let (items, rest) = picked.rsplit_once(", ")?;
    let noun = if items.contains(',') { "items" } else { "an item" };
    let items = format!("{noun} {}", listed(items.split(", ").map(code), "and"));
    let further = loops.split_once(" for ").map(|(_, loops)| format!(", for any {}", code(loops)));
    let done = match result.strip_prefix(rest)? {
        "" => format!("remove {items}"),
        added => {
            let added = added.strip_prefix(" + [")?.strip_suffix(']').filter(|added| !added.contains(']'))?;
            format!("replace {items} by {}", code(added))
        }
    };
    Some(done + &further.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_are_joined_without_a_change_of_meaning() {
        let words = |conditions: &[&str]| all_of(&conditions.iter().map(|&c| c.to_owned()).collect_vec());
        assert_eq!(words(&["a > 1", "a % 2 == 0", "b == 0"]), "`a` is more than 1 and even, and `b` is 0");
        assert_eq!(words(&["a != 1", "a < 5"]), "`a` is not 1 and `a` is less than 5");
        assert_eq!(words(&["a == 1 or a == 3", "a > b"]), "(`a` is 1 or `a` is 3) and `a` is more than `b`");
        assert_eq!(words(&["min(x, y) >= 2", "max(x, y) >= 2"]), "`x` and `y` are both at least 2");
    }
}
