//! The `main` of a Python program.

use grundy_lang::contract::Field;
use grundy_lang::emit::indent;
use grundy_lang::emit::python::{Program, literal};
use grundy_lang::{Annotation, Contract, Diagnostic, Entry};
use grundy_run::GRUNDY_MODULE;
use grundy_run::file::GameFile;
use itertools::Itertools;

use super::{Variables, items};
use crate::judge::format::{Arithmetic, Cases, Format, Item, Length, Piece, Size};

const SEARCHED: [Entry; 5] = [Entry::Moves, Entry::LeftMoves, Entry::RightMoves, Entry::Ending, Entry::Start];

const WINNING_MOVE: &str = "\
def winning_move(search, first, is_lost):
    table = search.parts(first)
    for place, position in enumerate(table if search.ended((table, 0)) is None else ()):
        for result in search.movers[0](position) or ():
            after = table[:place] + search.parts(result) + table[place + 1 :]
            if is_lost(after):
                return after";

/// Adds to `remarks` how a move is found, if the rule does not tell.
pub fn program(
    game: &GameFile,
    format: &Format,
    searches: bool,
    remarks: &mut Vec<String>,
) -> Result<String, Diagnostic> {
    let (module, contract) = (game.module(), game.contract());
    let shows_move = module.function("write").is_none() && format.output.contains(&Piece::Move);
    let mut entries = if searches || shows_move { SEARCHED.to_vec() } else { Vec::new() };
    if !searches {
        entries.push(Entry::FirstWins);
        entries.extend(shows_move.then_some(Entry::Legal));
    }
    let entries = entries.iter().filter(|entry| contract.has(**entry)).map(|entry| entry.name());
    let custom = ["read", "write"].into_iter().filter(|name| module.function(name).is_some()).collect_vec();
    let mut program = Program::new(module, &entries.chain(custom.clone()).collect_vec(), GRUNDY_MODULE)?;
    let plain =
        !searches && !shows_move && custom.is_empty() && program.simplify_heaps(Entry::FirstWins.name());
    let names = Variables::new(format, |name| spell(&program, name));
    let heaps = if plain { "as_heaps" } else { "Heaps" };
    let mut main = Main { game, format, program: &program, names, heaps, lines: Vec::new() };
    main.write(searches, shows_move);
    if shows_move && !searches {
        let how = match rule_judges_moves(contract) && !program.uses("Sum") {
            true => "It tries the moves in turn until the rule says that one wins.",
            false => "It finds a winning move by search, so it suits only small inputs.",
        };
        remarks.push(how.into());
    }
    let call =
        if searches || shows_move || program.may_recurse() { "with_deep_stack(main)" } else { "main()" };
    let text = format!("def main() -> None:\n{}\n\n\n{call}", indent(&main.lines.join("\n")));
    program.finish(&if shows_move { format!("{WINNING_MOVE}\n\n\n{text}") } else { text })
}

/// A name that a variable of `main` may have.
fn spell(program: &Program, name: &str) -> String {
    if program.is_taken(name) || name == "winning_move" { format!("{name}_") } else { name.into() }
}

/// Whether a position that a move leaves is an input, with the same moves for whoever is to play.
fn rule_judges_moves(contract: &Contract) -> bool {
    !contract.has(Entry::Start) && !contract.partisan()
}

/// Each parameter of the position called `position`, with an expression for its value.
fn members<'a>(fields: &'a [Field], position: &'a str) -> impl Iterator<Item = (&'a Annotation, String)> {
    fields.iter().enumerate().map(move |(place, field)| {
        (&field.annotation, if fields.len() == 1 { position.into() } else { format!("{position}[{place}]") })
    })
}

/// A call of one of the file's functions on the position called `position`.
fn call(entry: Entry, fields: &[Field], position: &str) -> String {
    format!(
        "{}({})",
        entry.name(),
        members(fields, position).map(|(kind, value)| copy(kind, &value)).join(", ")
    )
}

struct Main<'a> {
    game: &'a GameFile,
    format: &'a Format,
    program: &'a Program<'a>,
    names: Variables,
    /// What makes `Heaps` of sizes.
    heaps: &'static str,
    lines: Vec<String>,
}

impl Main<'_> {
    fn fresh(&mut self, name: &str) -> String {
        self.names.fresh(&spell(self.program, name))
    }

    fn write(&mut self, searches: bool, shows_move: bool) {
        let (format, module) = (self.format, self.game.module());
        let search = (searches || shows_move).then(|| self.search("search", false));
        let test = search.as_ref().filter(|_| shows_move).map(|search| self.test_of_moves(search, !searches));
        let (cases, case) = (self.fresh("cases"), self.fresh("case"));
        let own_reader = module.function("read").is_some();
        if !own_reader {
            let has_lines = format
                .items()
                .any(|item| matches!(item, Item::Input(_, lengths) if lengths.contains(&Length::Line)));
            self.lines.push(
                if has_lines || format.cases == Cases::UntilZeros { "load_lines()" } else { "load_words()" }
                    .into(),
            );
            self.read(&format.header, &cases);
        }
        let counted = |rounds: &str| format!("for {case}, _ in enumerate({rounds}, 1):");
        let header = match format.cases {
            _ if own_reader => {
                Some(format!("for {case}, ({}) in enumerate(read(), 1):", self.names.inputs.join(", ")))
            }
            Cases::One => None,
            Cases::Counted => Some(format!("for {case} in range(1, {cases} + 1):")),
            Cases::UntilEnd => Some(counted("iter(more_input, False)")),
            Cases::UntilZeros => Some(counted("iter(at_zeros, True)")),
        };
        let start = self.lines.len();
        if own_reader {
            for (field, name) in format.inputs.iter().zip(&self.names.inputs) {
                let fitted = fit(&field.annotation, name, false);
                self.lines.extend((fitted != *name).then(|| format!("{name} = {fitted}")));
            }
        } else {
            self.read(&format.case, &cases);
        }
        self.answer(
            if header.is_some() { &case } else { "1" },
            search.as_deref().filter(|_| searches),
            search.as_deref().zip(test.as_deref()),
        );
        if let Some(header) = header {
            let body = self.lines.split_off(start).join("\n");
            self.lines.push(format!("{header}\n{}", indent(&body)));
        }
    }

    /// Defines whether the second player loses what a move has left, and gives that function's name.
    fn test_of_moves(&mut self, search: &str, has_rule: bool) -> String {
        let contract = self.game.contract();
        let replies = if contract.partisan() { self.search("replies", true) } else { search.into() };
        let (test, after, fields) = (self.fresh("is_lost"), self.fresh("after"), &contract.position);
        let mut body = format!("return {replies}.lead(Sum(*{after})) < 0");
        if has_rule && rule_judges_moves(contract) {
            // The rule speaks only of legal inputs.
            let position = format!("{after}[0]");
            let numbers = members(fields, &position).filter(|(kind, _)| **kind == Annotation::Int);
            let legal = std::iter::once(format!("len({after}) == 1"))
                .chain(numbers.map(|(_, number)| format!("{number} >= 0")))
                .chain(contract.has(Entry::Legal).then(|| call(Entry::Legal, fields, &position)))
                .join(" and ");
            body =
                format!("if {legal}:\n    return not {}\n{body}", call(Entry::FirstWins, fields, &position));
        }
        self.lines.push(format!("def {test}({after}):\n{}", indent(&body)));
        test
    }

    /// Sets up a search in which the first player starts, or else the `second`, and gives its name.
    fn search(&mut self, name: &str, second: bool) -> String {
        let (search, position) = (self.fresh(name), self.fresh("position"));
        let contract = self.game.contract();
        let fields = &contract.position;
        let call = |entry: Entry| format!("lambda {position}: {}", call(entry, fields, &position));
        let mut movers = SEARCHED[..3].to_vec();
        if second {
            movers.reverse();
        }
        let movers = movers.into_iter().filter(|entry| contract.has(*entry)).map(call).join(", ");
        let frozen = members(fields, &position).map(|(kind, value)| fit(kind, &value, true)).join(", ");
        let frozen = if fields.len() == 1 { frozen } else { format!("({frozen})") };
        let mut arguments = vec![format!("movers=[{movers}]"), format!("freeze=lambda {position}: {frozen}")];
        arguments.extend(contract.has(Entry::Ending).then(|| format!("ending={}", call(Entry::Ending))));
        arguments.extend(contract.misere.then(|| "goal=\"misere\"".into()));
        arguments.extend(contract.scoring.then(|| "goal=\"scoring\"".into()));
        if arguments.len() == 2 && !contract.partisan() && self.program.uses("Sum") {
            arguments.push("by_nimbers=True".into());
        }
        self.lines.push(format!("{search} = Search(\n{},\n)", indent(&arguments.join(",\n"))));
        search
    }

    fn read(&mut self, lines: &[Vec<Item>], cases: &str) {
        for (item, opens_line) in items(lines) {
            let line = match item {
                Item::Cases => format!("{cases} = read_int()"),
                Item::Count(index) => format!("{} = read_int()", self.names.counts[*index]),
                Item::Input(index, lengths) => {
                    self.lines
                        .extend((opens_line && lengths == &[Length::Line]).then(|| "more_input()".into()));
                    format!(
                        "{} = {}",
                        self.names.inputs[*index],
                        self.value(&self.format.inputs[*index].annotation, lengths)
                    )
                }
            };
            self.lines.push(line);
        }
    }

    fn value(&self, annotation: &Annotation, lengths: &[Length]) -> String {
        let rounds = match lengths.first() {
            Some(Length::Given(size)) if *annotation == Annotation::Str => {
                return format!("(read_word() if {} else \"\")", self.size(size));
            }
            Some(Length::Given(size)) => format!("range({})", self.size(size)),
            Some(Length::Line) => "until_line_ends()".into(),
            None => "range(read_int())".into(),
        };
        let item = match (annotation, annotation.item(0)) {
            (Annotation::Any, _) => return "read_any()".into(),
            (Annotation::Str, _) => return "read_word()".into(),
            (_, None) => return format!("read_{annotation}()"),
            (Annotation::Fixed(kinds), _) => {
                return format!("({})", kinds.iter().map(|kind| self.value(kind, &[])).join(", "));
            }
            (Annotation::Cells, _) => "read_square()".into(),
            (_, Some(kind)) => self.value(kind, lengths.get(1..).unwrap_or_default()),
        };
        match annotation {
            Annotation::List(_) => format!("[{item} for _ in {rounds}]"),
            Annotation::Heaps => format!("{}({item} for _ in {rounds})", self.heaps),
            _ => format!("{}({item} for _ in {rounds})", class(annotation, false)),
        }
    }

    fn size(&self, size: &Size) -> String {
        let operand = |size: &Size| {
            if matches!(size, Size::Binary(..)) { format!("({})", self.size(size)) } else { self.size(size) }
        };
        match size {
            Size::Number(number) => number.to_string(),
            Size::Count(index) => self.names.counts[*index].clone(),
            Size::Input(index) => self.names.inputs[*index].clone(),
            Size::Binary(a, arithmetic, b) => {
                let symbol = match arithmetic {
                    Arithmetic::Add => "+",
                    Arithmetic::Subtract => "-",
                    Arithmetic::Multiply => "*",
                    Arithmetic::FloorDivide => "//",
                    Arithmetic::Power => "**",
                };
                format!("{} {symbol} {}", operand(a), operand(b))
            }
        }
    }

    /// `search` decides, if the rule does not. A move is found by `mover`: a search, and a test of moves.
    fn answer(&mut self, case: &str, search: Option<&str>, mover: Option<(&str, &str)>) {
        let (format, game) = (self.format, self.game);
        let (winner, score) = (self.fresh("winner"), self.fresh("lead"));
        let [first, second, draw] = format.players.each_ref().map(|name| literal(name));
        // The file may change its arguments, and they may be needed again.
        let inputs = format.inputs.iter().zip(self.names.inputs.clone());
        let inputs: Vec<(&Field, String)> =
            inputs.map(|(field, name)| (field, copy(&field.annotation, &name))).collect();
        let arguments = inputs.iter().map(|(_, value)| value).join(", ");
        let start = match game.contract().has(Entry::Start) {
            true => format!("start({arguments})"),
            false if inputs.len() == 1 => arguments.clone(),
            false => format!("({arguments})"),
        };
        let left = self.fresh("left");
        self.lines.push(match search {
            Some(search) => {
                format!("{score} = {search}.lead({start})\n{winner} = {first} if {score} > 0 else {second} if {score} < 0 else {draw}")
            }
            None if mover.is_some() => {
                format!("{score} = 1 if first_wins({arguments}) else -1\n{winner} = {first} if {score} > 0 else {second}")
            }
            None => format!("{winner} = {first} if first_wins({arguments}) else {second}"),
        });
        self.lines.extend(mover.map(|(search, test)| {
            format!("{left} = winning_move({search}, {start}, {test}) if {score} > 0 else None")
        }));
        let score = if game.contract().scoring { &score } else { "None" };
        let line = match game.module().function("write") {
            Some(write) => {
                let wanted = write.parameters.iter().map(|parameter| game.module().name(parameter.local));
                let facts = [("case", case), ("winner", &winner), ("score", score)];
                let known =
                    inputs.iter().map(|(field, value)| (&*field.name, &**value)).chain(facts).collect_vec();
                let given = wanted.filter_map(|name| known.iter().find(|(known, _)| *known == name));
                format!("write({})", given.map(|(name, value)| format!("{name}={value}")).join(", "))
            }
            None => self.template(case, &winner, score, &left),
        };
        self.lines.push(format!("print({line}{})", self.program.print_suffix()));
    }

    /// `OUTPUT`, as an expression.
    fn template(&mut self, case: &str, winner: &str, score: &str, left: &str) -> String {
        let format = self.format;
        if format.output == [Piece::Winner] {
            return winner.into();
        }
        let mut text = String::new();
        for piece in &format.output {
            let code = match piece {
                Piece::Text(text) => {
                    let quoted = literal(&text.replace('{', "{{").replace('}', "}}"));
                    quoted[1..quoted.len() - 1].to_owned()
                }
                Piece::Case => format!("{{{case}}}"),
                Piece::Score => format!("{{{score}}}"),
                Piece::Input(index) => {
                    let (name, words) = (self.names.inputs[*index].clone(), self.fresh("shown"));
                    self.lines.push(format!("{words} = {}", shown(&format.inputs[*index].annotation, &name)));
                    format!("{{{words}}}")
                }
                Piece::Winner => format!("{{{winner}}}"),
                Piece::Move => {
                    let (line, part) = (self.fresh("line"), self.fresh("part"));
                    let fields = &self.game.contract().position;
                    let words = members(fields, &part).map(|(kind, value)| shown(kind, &value)).join(", ");
                    let words = format!("as_words([[{words}] for {part} in {left}])");
                    self.lines.push(format!("{line} = f\"{}\"", std::mem::take(&mut text)));
                    self.lines
                        .push(format!("{line} = {line}.rstrip() if {left} is None else {line} + {words}"));
                    format!("{{{line}}}")
                }
            };
            text += &code;
        }
        format!("f\"{text}\"")
    }
}

/// An expression for a value's words.
fn shown(annotation: &Annotation, value: &str) -> String {
    match annotation {
        Annotation::Cells => format!("\" \".join(map(square_name, sorted({value})))"),
        _ => format!("as_words({value})"),
    }
}

/// The class of a collection, or with `frozen` one that can be hashed.
fn class(annotation: &Annotation, frozen: bool) -> &'static str {
    match annotation {
        Annotation::Heaps => "Heaps",
        Annotation::List(_) if !frozen => "list",
        Annotation::Set(_) if !frozen => "set",
        Annotation::Cells | Annotation::Set(_) | Annotation::FrozenSet(_) => "frozenset",
        _ => "tuple",
    }
}

/// An expression that fits `value` to an annotation.
fn fit(annotation: &Annotation, value: &str, frozen: bool) -> String {
    match (annotation, annotation.item(0)) {
        (Annotation::Any, _) => format!("frozen({value})"),
        (_, None) => value.into(),
        (Annotation::Fixed(kinds), _) if kinds.iter().any(|kind| kind.item(0).is_some()) => {
            format!(
                "({})",
                kinds
                    .iter()
                    .enumerate()
                    .map(|(place, kind)| fit(kind, &format!("{value}[{place}]"), frozen))
                    .join(", ")
            )
        }
        (_, Some(item)) if item.item(0).is_none() => format!("{}({value})", class(annotation, frozen)),
        (_, Some(item)) => {
            format!("{}({} for item in {value})", class(annotation, frozen), fit(item, "item", frozen))
        }
    }
}

/// An expression for a value that the file may change.
fn copy(annotation: &Annotation, value: &str) -> String {
    fn is_mutable(annotation: &Annotation) -> bool {
        match annotation {
            Annotation::List(_) | Annotation::Set(_) => true,
            Annotation::Fixed(kinds) => kinds.iter().any(is_mutable),
            Annotation::Tuple(item) => is_mutable(item),
            _ => false,
        }
    }
    if is_mutable(annotation) { fit(annotation, value, false) } else { value.into() }
}
