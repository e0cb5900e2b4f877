//! Random programs from `grammar.txt`, and random positions to run them on.

use std::collections::BTreeMap;

use grundy_lang::Value;
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

/// The types that a position may have, by their letters in the grammar.
const FIELDS: [(char, &str); 12] = [
    ('i', "int"),
    ('b', "bool"),
    ('s', "str"),
    ('l', "list[int]"),
    ('t', "tuple[int, ...]"),
    ('p', "tuple[int, int]"),
    ('h', "Heaps"),
    ('c', "Cells"),
    ('e', "set[int]"),
    ('f', "frozenset[int]"),
    ('g', "list[list[int]]"),
    ('q', "list[tuple[int, int]]"),
];

pub struct Programs {
    pub random: ChaCha8Rng,
    /// Each letter's templates, and whether each ends a recursion.
    grammar: BTreeMap<char, Vec<(bool, &'static str)>>,
    /// The letters of the position's parameters.
    fields: Vec<char>,
    /// The variables that may be assigned, and the letter of each.
    variables: Vec<(char, String)>,
    /// The loop variables in scope, which are ints.
    bound: Vec<String>,
    /// Declarations of the variables that are not parameters.
    declarations: String,
    names: usize,
}

impl Programs {
    /// Programs that share one random position type.
    pub fn new(mut random: ChaCha8Rng) -> Self {
        let mut grammar = BTreeMap::<_, Vec<_>>::new();
        for line in
            include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            let (head, template) = line.split_once(' ').unwrap();
            grammar.entry(head.chars().last().unwrap()).or_default().push((head.starts_with('!'), template));
        }
        // Few parameters get keys of special forms; many show more of what a program did.
        let fields = match random.random_range(0..6) {
            count @ 1..=3 => {
                (0..count).map(|_| *b"iiiibslthhcfe".choose(&mut random).unwrap() as char).collect()
            }
            _ => FIELDS.iter().map(|(letter, _)| *letter).chain(['i', 'l']).collect(),
        };
        let (variables, bound, declarations, names) = Default::default();
        Self { random, grammar, fields, variables, bound, declarations, names }
    }

    /// The names of the position's parameters.
    pub fn parameters(&self) -> Vec<String> {
        self.fields.iter().enumerate().map(|(place, letter)| format!("{letter}{place}")).collect()
    }

    /// The parameters with their annotations.
    pub fn signature(&self) -> String {
        let annotation = |letter: &char| FIELDS.iter().find(|(known, _)| known == letter).unwrap().1;
        let parameters = self.parameters().into_iter().zip(&self.fields);
        parameters.map(|(name, letter)| format!("{name}: {}", annotation(letter))).join(", ")
    }

    /// The body of a `moves`.
    pub fn body(&mut self) -> String {
        self.variables = self.fields.iter().copied().zip(self.parameters()).collect();
        self.declarations = String::new();
        self.names = self.fields.len();
        let statements = (0..self.random.random_range(1..=4)).map(|_| self.statement(2)).join("\n");
        let last = self.result();
        indented(&format!("{}{statements}\n{last}", self.declarations)) + "\n"
    }

    fn result(&mut self) -> String {
        let few = self.fields.len() < 4;
        let fields = self.fields.clone().into_iter().zip(self.parameters());
        let mut value = |(letter, name)| if few { self.expression(letter, 2) } else { name };
        let position = format!("({})", fields.map(&mut value).join(", "));
        match self.random.random_range(0..10) {
            0 => format!("yield Sum({position}, ({}))", self.parameters().join(", ")),
            1 => format!("yield from [{position}]"),
            _ => format!("yield {position}"),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        if self.random.random_ratio(1, 8) {
            return self.result();
        }
        let simple = depth == 0 || self.random.random_ratio(2, 3);
        let templates = self.grammar[&';'].iter().filter(|(leaf, _)| *leaf == simple).collect_vec();
        let template = templates.choose(&mut self.random).unwrap().1;
        let inner = self.random.random_range(0..=2) + u32::from(simple);
        self.fill(&template.replace("\\n", "\n"), inner, depth.saturating_sub(1))
    }

    fn expression(&mut self, letter: char, depth: u32) -> String {
        let leaf = depth == 0 || self.random.random_ratio(1, if "nk".contains(letter) { 1 } else { 6 });
        let leaf = leaf && (depth == 0 || self.random.random_ratio(4, 5));
        if leaf && self.random.random_ratio(3, 4) {
            if letter == 'i'
                && self.random.random()
                && let Some(name) = self.bound.choose(&mut self.random)
            {
                return name.clone();
            }
            let letter = if "ru".contains(letter) { 'l' } else { letter };
            if let Some(name) = self.existing(letter) {
                return name;
            }
        }
        let templates = self.grammar[&letter].iter().filter(|(ends, _)| *ends == leaf).collect_vec();
        let template = templates.choose(&mut self.random).unwrap().1;
        self.fill(template, depth.saturating_sub(1), 0)
    }

    fn existing(&mut self, letter: char) -> Option<String> {
        let fitting = self.variables.iter().filter(|(other, _)| *other == letter).collect_vec();
        fitting.choose(&mut self.random).map(|(_, name)| name.clone())
    }

    fn variable(&mut self, letter: char) -> String {
        self.existing(letter).unwrap_or_else(|| {
            let bound = std::mem::take(&mut self.bound);
            let value = self.expression(letter, 0);
            let name = self.name(letter);
            self.declarations += &format!("{name} = {value}\n");
            self.variables.push((letter, name.clone()));
            self.bound = bound;
            name
        })
    }

    fn name(&mut self, letter: char) -> String {
        self.names += 1;
        format!("{letter}{}", self.names)
    }

    /// Fills the holes of a template with expressions of one depth, and blocks of another.
    fn fill(&mut self, template: &str, depth: u32, nesting: u32) -> String {
        let binders = [('X', self.name('x')), ('Y', self.name('y'))];
        let mut text = String::new();
        let mut rest = template;
        while let Some(next) = rest.chars().next() {
            let hole = rest.strip_prefix('<').and_then(|inside| inside.split_once('>'));
            let Some((hole, after)) = hole.filter(|(hole, _)| hole.len() <= 2 && !hole.contains(' ')) else {
                match binders.iter().find(|(letter, _)| *letter == next) {
                    Some((_, name)) => text += name,
                    None => text.push(next),
                }
                rest = &rest[next.len_utf8()..];
                continue;
            };
            let outer = self.bound.len();
            let letter = hole.chars().last().unwrap();
            if letter == ':' || letter.is_uppercase() {
                // A clause further on may be the one that binds Y.
                let used = binders.iter().filter(|(letter, _)| template.contains(*letter));
                self.bound.extend(used.map(|(_, name)| name.clone()));
            }
            text += &match hole {
                ";;" => self.statement(0),
                ";" | ":" => {
                    let block =
                        (0..self.random.random_range(1..=2)).map(|_| self.statement(nesting)).join("\n");
                    format!("\n{}", indented(&block))
                }
                _ if hole.starts_with('=') => self.variable(letter),
                _ => self.expression(letter.to_ascii_lowercase(), depth),
            };
            self.bound.truncate(outer);
            rest = after;
        }
        text
    }

    pub fn position(&mut self) -> Vec<Value> {
        let wild = self.random.random_ratio(1, 3);
        self.fields.iter().map(|letter| value(&mut self.random, *letter, wild)).collect()
    }
}

fn indented(block: &str) -> String {
    block.lines().map(|line| format!("    {line}")).join("\n")
}

/// With `wild`, some numbers are near the edges of words and of packed keys.
fn value(random: &mut ChaCha8Rng, letter: char, wild: bool) -> Value {
    let mut some = |letter| (0..random.random_range(0..6)).map(|_| value(random, letter, wild)).collect_vec();
    match letter {
        'l' | 't' => Value::Row(some('i')),
        'g' => Value::Row(some('l')),
        'q' => Value::Row(some('p')),
        'e' | 'f' => Value::set(some('i')),
        'c' => Value::set([some('p'), some('p')].concat()),
        'h' => Value::heaps(some('i').iter().map(|n| Value::Int(n.as_int().unwrap().saturating_abs()))),
        'p' => Value::Row(vec![value(random, 'i', wild), value(random, 'i', wild)]),
        'b' => Value::Bool(random.random()),
        's' => Value::Str(
            (0..random.random_range(0..6)).map(|_| *b"aab1 0-".choose(random).unwrap() as char).collect(),
        ),
        _ if wild && random.random_ratio(1, 4) => {
            let edge = i64::MAX >> [0, 1, 2, 31, 32, 42, 47, 55, 57, 60].choose(random).unwrap();
            let near = edge.saturating_add(random.random_range(-1..=2));
            Value::Int(if random.random_ratio(1, 3) { !near } else { near })
        }
        _ => Value::Int(random.random_range(if wild { -7..12 } else { 0..5 })),
    }
}
