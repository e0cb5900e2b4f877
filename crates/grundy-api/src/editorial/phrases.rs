//! The pieces of a proof in words: its conditions, its kinds of move and the choices in them.

use grundy_proof::prove::MoveKind;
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
        let parts = words.split_once("` is ").filter(|_| simple).map(|(a, b)| (a.to_owned(), b.to_owned()));
        match (&parts, clauses.last_mut()) {
            // A "not" would seem to reach over the "and".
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

/// A remark of the proof's that starts with a name, as "ones falls by 1" or "x is an item with x > 2".
pub fn remark(remark: &str) -> String {
    let Some((name, rest)) = remark.split_once(' ') else { return code(remark) };
    if rest.starts_with("= ") {
        return code(remark);
    }
    if let Some(test) = rest.strip_prefix("is an item with ") {
        return clause(test);
    }
    match rest.strip_prefix("holds every item with ") {
        Some(test) => format!("{} holds every item for which {}", code(name), clause(test)),
        None => format!("{} {}", code(name), text(&rest.replace("just any item", "any one item"))),
    }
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
