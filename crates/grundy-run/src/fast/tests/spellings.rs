//! Well-known games, each spelled in many ways, in `spellings.txt`.

use super::*;

fn position(parameters: &str, text: &str) -> Vec<Value> {
    let value = |json: &serde_json::Value| match json.as_array() {
        Some(items) => {
            let items = items.iter().map(|item| Value::Int(item.as_i64().unwrap()));
            if parameters.contains("Heaps") { Value::heaps(items) } else { Value::Row(items.collect()) }
        }
        None => Value::Int(json.as_i64().unwrap()),
    };
    serde_json::from_str::<Vec<_>>(&format!("[{text}]")).unwrap().iter().map(value).collect()
}

#[test]
fn each_spelling_takes_its_path_and_agrees_with_search() {
    let mut missed = Vec::new();
    for game in include_str!("spellings.txt").split("\n@ ").skip(1) {
        let (heading, spellings) = game.split_once('\n').unwrap();
        let (parameters, small, large, path) = heading.split(" | ").collect_tuple().unwrap();
        let mut nimbers = BTreeSet::new();
        for spelling in spellings.trim_end().split("\n--\n") {
            let (above, body): (Vec<_>, Vec<_>) = spelling.lines().partition(|line| line.starts_with('!'));
            let above = above.iter().map(|line| &line[1..]).join("\n");
            let mut twins = Twins::new(&format!("{above}\ndef moves({parameters}):\n {}", body.join("\n ")));
            for small in small.split("; ") {
                twins.agree_on(&[position(parameters, small)]);
            }
            let large = twins.positions(&[position(parameters, large)]);
            let outcome = twins.fast.outcome(&mut twins.game, &large).unwrap();
            if outcome.is_none() || !path.split(" or ").contains(&twins.fast.path().unwrap()) {
                missed.push(format!("{:?} for\n{}", twins.fast.path(), twins.code));
                continue;
            }
            nimbers.insert(twins.fast.nimber(&mut twins.game, &large).unwrap().map(|known| known.value));
        }
        assert!(nimbers.len() < 2, "{nimbers:?} for {heading}");
    }
    assert!(missed.is_empty(), "{}", missed.join("\n\n"));
}
