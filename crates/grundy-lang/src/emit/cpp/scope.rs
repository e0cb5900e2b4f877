//! The statements being written, the names in sight, and reading and writing variables.

use itertools::Itertools;

use super::code::Code;
use super::survey::Known;
use super::text::{global_name, local_name};
use super::types::{Kind, LONGEST, Ty};
use super::{Mark, Pass};
use crate::emit::{fresh, indent};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Function, Global, Local};

/// The widest line on which a block may be written without braces.
const SHORT: usize = 90;
pub const SHARING: &str = "a collection that is changed while it has two names";

/// Something that holds values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot<'m> {
    Local(Local),
    /// A parameter after a new collection has been assigned to it.
    Rebound(Local),
    Global(&'m str),
    /// The result of the function at this place, and the function itself.
    Result(Span),
}

#[derive(Clone)]
pub struct Name<'m> {
    pub text: String,
    /// None for a temporary.
    pub slot: Option<Slot<'m>>,
    /// The value, if it is never changed.
    pub steady: Option<Code<'m>>,
    pub function: Option<&'m Function>,
}

/// A loop of the user's.
pub struct Loop<'m> {
    /// Where `break` goes, if C++'s would not do; and whether it went there.
    pub label: Option<String>,
    pub jumped: bool,
    /// What holds at any `continue`.
    pub continued: Known<'m>,
}

/// The state of one top-level function.
#[derive(Default)]
pub struct Frame<'m> {
    pub lines: Vec<String>,
    pub names: Vec<Name<'m>>,
    /// The innermost function, and where its names start.
    pub function: Option<&'m Function>,
    pub base: usize,
    /// How many blocks are open inside it.
    pub blocks: usize,
    /// The most rounds of each open C++ loop, and how many of them were open when this statement began.
    pub counts: Vec<i128>,
    pub statement_depth: usize,
    pub loops: Vec<Loop<'m>>,
    /// What holds here, and at any `break` of each of the user's open loops.
    pub known: Known<'m>,
    pub broken: Vec<Known<'m>>,
    /// The first value and the step of the latest loop over a `range`, if they are fixed.
    pub counter: Option<(i128, i128)>,
    /// Whether the consumer in hand may stop before the last item, and the generator's call that it cuts short.
    pub may_stop: bool,
    pub cut: Option<Span>,
    pub labels: usize,
    /// The variables that the statement in hand has read. Statements that an expression needs go before
    /// it, so they must not change these.
    pub read: Vec<Slot<'m>>,
    /// How many times a collection has been changed, and one that may change has been copied to loop over.
    pub writes: usize,
    pub copies: usize,
    /// Whether the consumer in hand gives the same result for items in any order.
    pub unordered: bool,
    /// The expression that is being assigned to a new variable, and that variable's name.
    pub naming: Option<(Span, &'m str)>,
    /// Whether an operand in this statement changes a variable only if control reaches it.
    pub unsettled: bool,
}

/// `header { body }`.
pub fn braced(header: &str, body: &[String]) -> String {
    format!("{header} {{\n{}\n}}", indent(&body.join("\n"))).trim_start().to_owned()
}

/// As [`braced`], but on one line where that is short and plain.
pub fn compact(header: &str, body: &[String]) -> String {
    let is_plain = |line: &str| !line.contains('\n') && !line.starts_with("if ") && !line.starts_with("for ");
    match body {
        [line] if is_plain(line) && header.len() + line.len() < SHORT => format!("{header} {line}"),
        _ => braced(header, body),
    }
}

impl<'m> Pass<'m> {
    pub(super) fn line(&mut self, line: String) {
        self.frame.lines.push(line);
    }

    /// The statements that `work` writes, in a scope of their own.
    pub(super) fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (Vec<String>, T) {
        let (outer, names) = (std::mem::take(&mut self.frame.lines), self.frame.names.len());
        self.frame.blocks += 1;
        let result = work(self);
        self.frame.blocks -= 1;
        self.frame.names.truncate(names);
        (std::mem::replace(&mut self.frame.lines, outer), result)
    }

    pub(super) fn block(&mut self, header: &str, work: impl FnOnce(&mut Self)) {
        let (body, ()) = self.capture(work);
        self.line(compact(header, &body));
    }

    /// Takes a name that hides no other.
    pub(super) fn reserve(&mut self, hint: &str) -> String {
        let text = fresh(&local_name(hint), |name| self.frame.names.iter().any(|known| known.text == name));
        self.frame.names.push(Name { text: text.clone(), slot: None, steady: None, function: None });
        text
    }

    /// `code` under a name, so that it can be used twice.
    pub(super) fn keep(&mut self, code: Code<'m>, hint: &str) -> Code<'m> {
        if code.is_name() || code.steady { code } else { self.copy(code, hint) }
    }

    /// The value that `code` has now.
    pub(super) fn copy(&mut self, code: Code<'m>, hint: &str) -> Code<'m> {
        let name = self.reserve(hint);
        self.line(format!("{} {name} = {code};", code.ty.spelling()));
        Code { fresh: code.fresh, live: code.live, ..Code::steady(name, code.ty) }
    }

    pub(super) fn global(&mut self, slot: Slot<'m>, prefix: &str, name: &str) -> String {
        if let Some((_, known)) = self.globals.iter().find(|(known, _)| *known == slot) {
            return known.clone();
        }
        let name =
            fresh(&global_name(prefix, name), |name| self.globals.iter().any(|(_, known)| known == name));
        self.globals.push((slot, name.clone()));
        name
    }

    /// The innermost name of a local, and its place among the names.
    pub(super) fn find(&self, local: Local) -> Option<(usize, Name<'m>)> {
        let is_it =
            |name: &&Name| name.slot == Some(Slot::Local(local)) || name.slot == Some(Slot::Rebound(local));
        self.frame
            .names
            .iter()
            .rev()
            .find_position(is_it)
            .map(|(back, name)| (self.frame.names.len() - 1 - back, name.clone()))
    }

    pub(super) fn variable(&mut self, expr: &'m Expr) -> Code<'m> {
        let code = self.named(expr);
        match code.place.and_then(|(slot, _)| self.frame.known.get(slot)) {
            Some(ty) => Code { ty: ty.clone(), ..code },
            None => code,
        }
    }

    fn named(&mut self, expr: &'m Expr) -> Code<'m> {
        let (slot, text) = match &expr.kind {
            ExprKind::Local(local) => {
                self.mark(Slot::Local(*local), Mark::Read);
                match self.find(*local) {
                    Some((_, Name { function: Some(_), .. })) => return self.refuse("a function as a value"),
                    Some((_, Name { steady: Some(code), slot, .. })) => {
                        return Code { place: slot.map(|slot| (slot, 0)), ..code };
                    }
                    Some((_, Name { slot: Some(slot), text, .. })) => (slot, text),
                    _ => {
                        self.mark(Slot::Local(*local), Mark::Outlives);
                        return self.refuse("a variable that may have no value yet");
                    }
                }
            }
            ExprKind::Global(name) => match self.module.globals.get(name) {
                Some(Global::Variable(_)) => (Slot::Global(name), self.global(Slot::Global(name), "k", name)),
                Some(Global::Foreign(_, construct)) => return self.refuse(*construct),
                Some(_) => return self.refuse("a function as a value"),
                None => return self.refuse(format!("`{name}`, a name that is not defined")),
            },
            _ => return self.refuse("this kind of target"),
        };
        let live = self.changed(slot);
        let steady = live == 0 && !self.is(slot, Mark::Varies);
        if !steady {
            self.frame.read.push(slot);
            self.reach_out(slot, Mark::Watches);
        }
        Code { place: Some((slot, 0)), live, steady, ..Code::shared(text, self.type_of(slot)) }
    }

    pub(super) fn is_own(&self, slot: Slot<'m>) -> bool {
        self.frame.names[self.frame.base..].iter().any(|name| name.slot == Some(slot))
    }

    /// Marks the function in hand if `slot` is not its own.
    fn reach_out(&mut self, slot: Slot<'m>, mark: Mark) {
        if let (Some(function), false) = (self.frame.function, self.is_own(slot)) {
            self.mark(Slot::Result(function.span), mark);
        }
    }

    /// `code`, which is about to get another name.
    pub(super) fn stored(&mut self, code: Code<'m>) -> Code<'m> {
        if code.ty == Ty::Void {
            return self.refuse("a value that may be `None`");
        }
        if code.live > 0 && code.ty.is_mutable() {
            self.refuse(SHARING);
        }
        code
    }

    /// Checks that `code` may be put `level` levels down in `slot`, given how deeply that is changed.
    pub(super) fn check_stored(&mut self, slot: Slot<'m>, level: u8, code: &Code<'m>) {
        self.stored(code.clone());
        if code.freshness() < self.changed(slot).saturating_sub(level) {
            self.refuse(SHARING);
        }
    }

    pub(super) fn set_variable(&mut self, target: &'m Expr, code: Code<'m>) {
        let (slot, name) = match &target.kind {
            ExprKind::Local(local) => match self.find(*local) {
                Some((place, Name { slot: Some(slot), text, .. })) if !self.rebinds(slot, place) => {
                    (slot, text)
                }
                Some(_) => return self.declare(Slot::Rebound(*local), self.module.name(*local), code),
                None => return self.declare(Slot::Local(*local), self.module.name(*local), code),
            },
            ExprKind::Global(name) => (Slot::Global(name), self.global(Slot::Global(name), "k", name)),
            _ => return drop(self.refuse("this kind of target")),
        };
        self.check_stored(slot, 0, &code);
        self.mark(slot, Mark::Varies);
        self.reach_out(slot, Mark::Writes);
        self.learn_value(slot, &code);
        let ty = self.admit(slot, &code.ty);
        let code = self.convert(code, &ty);
        self.line(assignment(&name, &code));
    }

    /// Whether an assignment to a parameter can start a new variable, as in `row = sorted(row)`.
    fn rebinds(&self, slot: Slot<'m>, place: usize) -> bool {
        let Some(function) = self.frame.function else { return false };
        self.frame.blocks == 0
            && place >= self.frame.base
            && function.parameters.iter().any(|parameter| Slot::Local(parameter.local) == slot)
            && !self.type_of(slot).is_scalar()
            && self.frame.names[place..].iter().all(|name| name.function.is_none())
    }

    pub(super) fn declare(&mut self, slot: Slot<'m>, hint: &str, code: Code<'m>) {
        self.check_stored(slot, 0, &code);
        self.learn_value(slot, &code);
        let steady = !self.is(slot, Mark::Varies) && self.changed(slot) == 0;
        // A loop's own variable, or a total that has just been made, needs no second name.
        let (text, value) = if steady
            && code.steady
            && code.is_name()
            && code.place.is_none()
            && (!code.narrow || code.ty == Ty::Bool)
        {
            (code.text.clone(), Code::steady(code.text, code.ty))
        } else {
            let ty = if steady { code.ty.clone() } else { self.admit(slot, &code.ty) };
            let (code, name) = (self.convert(code, &ty), self.reserve(hint));
            let spelling = ty.spelling();
            let is_read = !matches!(slot, Slot::Local(_)) || self.is(slot, Mark::Read);
            match code.text.strip_prefix(&spelling).filter(|rest| is_initializer(rest)) {
                _ if steady && !is_read && !self.frame.unsettled => {}
                Some("{}") => self.line(format!("{spelling} {name};")),
                Some(rest) if rest.starts_with('{') => self.line(format!("{spelling} {name} = {rest};")),
                _ => self.line(format!("{spelling} {name} = {code};")),
            }
            (name.clone(), Code::steady(name, ty))
        };
        self.frame.names.push(Name {
            text,
            slot: Some(slot),
            steady: steady.then_some(value),
            function: None,
        });
    }

    /// Records that `collection` is changed in place, and comes to hold `item`, which is new at `stored`.
    pub(super) fn change(&mut self, collection: &Code<'m>, item: &Ty, stored: Option<&Code<'m>>) {
        let (Some((slot, level)), Some(kind)) = (collection.place, collection.ty.kind()) else {
            return drop(self.refuse("a change to a collection that is not held in a variable"));
        };
        if matches!(kind, Kind::Tuple | Kind::Heaps | Kind::Sequence | Kind::Range) {
            self.refuse("a change to what may be a tuple");
        }
        if self.changed(slot) <= level {
            self.facts.changed.insert(slot, level + 1);
            self.facts.grown = true;
        }
        self.frame.writes += 1;
        self.reach_out(slot, Mark::Writes);
        stored.into_iter().for_each(|code| self.check_stored(slot, level + 1, code));
        let added =
            if stored.is_some() || kind.is_dict() { self.times(self.frame.statement_depth) } else { 0 };
        let length = if self.surveys() { collection.ty.length().saturating_add(added) } else { LONGEST };
        let changed = Ty::many(kind, item.clone(), length);
        if let Some(now) = self.frame.known.get(slot) {
            match nested(now, level, changed.clone()).and_then(|more| more.join(now)) {
                Some(ty) => self.learn(slot, &ty),
                None => self.frame.known.forget(slot),
            }
        }
        match nested(&self.type_of(slot), level, changed) {
            Some(ty) => drop(self.admit(slot, &ty)),
            None => drop(self.refuse("a change to a collection inside a tuple")),
        }
    }
}

/// A type shaped like `outer`, with `inner` at `level` levels down.
fn nested(outer: &Ty, level: u8, inner: Ty) -> Option<Ty> {
    match outer {
        _ if level == 0 => Some(inner),
        Ty::Many(kind, ..) if kind.is_dict() => {
            let value = nested(&outer.entry()[1], level - 1, inner)?;
            Some(Ty::many(*kind, Ty::Fixed(vec![Ty::Unknown, value]), 0))
        }
        Ty::Many(kind, item, _) => Some(Ty::many(*kind, nested(item, level - 1, inner)?, 0)),
        _ => None,
    }
}

/// Whether `text` is one pair of braces and what they hold.
fn is_initializer(text: &str) -> bool {
    text.starts_with('{') && text.ends_with('}') && text.matches('}').count() == 1
}

/// `target = code;`, as `target += ...` where that says the same.
pub fn assignment(target: &str, code: &Code) -> String {
    let update = code.text.strip_prefix(target).and_then(|rest| rest.strip_prefix(' ')?.split_once(' '));
    match update {
        Some((operator, rest))
            if "+-*/%^|&".contains(operator) && operator.len() == 1 && is_operand(rest) =>
        {
            format!("{target} {operator}= {};", unbracketed(rest))
        }
        _ => format!("{target} = {code};"),
    }
}

/// Whether `text` has no operator outside brackets.
fn is_operand(text: &str) -> bool {
    let mut depth = 0;
    text.chars().all(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter != '"' && (letter != ' ' || depth > 0)
    })
}

fn unbracketed(operand: &str) -> &str {
    let inner = operand.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inner.filter(|inner| !inner.contains('(')).unwrap_or(operand)
}
