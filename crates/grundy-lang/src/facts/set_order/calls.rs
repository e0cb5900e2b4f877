//! Calls of the file's own functions. Each is inlined; a recursive one stands for the call that it is inside.

use std::collections::BTreeSet;

use super::effects::{Effects, Purpose};
use super::objects::{Callable, ObjectId, ObjectKind, Value};
use super::state::{State, Status, Variable};
use super::{Pass, Site, patterns};
use crate::source::Span;
use crate::syntax::{Arguments, Expr, ExprKind, Function, Node, ParameterKind, Stmt, StmtKind};

/// The arguments of a call.
#[derive(Clone, Default)]
pub struct Call<'m> {
    pub positional: Vec<Value>,
    /// All the arguments from the first starred one of unknown length on.
    pub spread: Option<Value>,
    pub spread_is_unordered: bool,
    pub keywords: Vec<(&'m str, Value)>,
}

impl Call<'_> {
    pub fn with(positional: Vec<Value>) -> Self {
        Self { positional, ..Self::default() }
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|(given, _)| *given == name).map(|(_, value)| value)
    }

    /// The argument at a place, or with a name; a number if there is none.
    pub fn argument(&self, place: usize, name: &str) -> Value {
        let given = self.positional.get(place).or(self.keyword(name)).or(self.spread.as_ref());
        given.cloned().unwrap_or_default()
    }

    /// Any of the arguments that are not keywords.
    pub fn any_positional(&self) -> Value {
        Value::union(self.positional.iter().chain(&self.spread))
    }

    pub fn any(&self) -> Value {
        let keywords = self.keywords.iter().map(|(_, value)| value);
        Value::union(self.positional.iter().chain(&self.spread).chain(keywords))
    }
}

/// A call that is running.
pub struct RunningCall<'m> {
    function: &'m Function,
    site: Site,
    /// What it returns, or yields.
    result: Value,
    yields_unordered: bool,
    /// The state in which it returns.
    exit: State<'m>,
    recurses: bool,
}

/// What a call does, for the recursive calls inside it.
#[derive(Clone, Default)]
pub struct Summary<'m> {
    /// What the recursive calls pass.
    arguments: Vec<Value>,
    result: Value,
    effects: Effects<'m>,
    /// The objects that each call makes for itself.
    own_objects: BTreeSet<ObjectId>,
    /// It has no variables.
    exit: State<'m>,
}

fn own_variables(function: &Function) -> patterns::Variables<'_> {
    let mut own = patterns::assigned(&patterns::nodes(&function.body));
    own.extend(function.parameters.iter().map(|parameter| Variable::Local(parameter.local)));
    for node in function.nodes() {
        node.walk(&mut |inner| {
            if let Node::Stmt(Stmt { kind: StmtKind::Define(local, _), .. }) = inner {
                own.insert(Variable::Local(*local));
            }
        });
    }
    own
}

impl<'m> Pass<'m> {
    /// A nested function or a lambda.
    pub(super) fn define(&mut self, function: &'m Function) -> Value {
        for parameter in &function.parameters {
            if let Some(default) = &parameter.default {
                self.expr(default);
            }
        }
        self.make_callable(Callable::Function(function), &Value::number())
    }

    pub(super) fn call_expression(&mut self, callee: &'m Expr, arguments: &'m Arguments) -> Value {
        let target = self.expr(callee);
        let mut call = Call::default();
        for argument in &arguments.positional {
            let value = self.expr(argument);
            if matches!(argument.kind, ExprKind::Starred(_)) {
                call.spread_is_unordered |= self.is_unordered(&value);
                let items = self.items(&value);
                call.spread.get_or_insert_default().join(&items);
            } else if let Some(spread) = &mut call.spread {
                spread.join(&value);
            } else {
                call.positional.push(value);
            }
        }
        for (name, argument) in &arguments.keywords {
            call.keywords.push((name, self.expr(argument)));
        }
        if let ExprKind::Attribute(owner, name) = &callee.kind {
            let receiver = self.stored_items(&target);
            return self.call_written_method(owner, &receiver, name, arguments, &call);
        }
        self.call(&target, &call)
    }

    pub(super) fn call(&mut self, callee: &Value, call: &Call<'m>) -> Value {
        let mut result = Value::number();
        for one in callee.each() {
            let Some(callable) = self.object(&one).callable else { continue };
            let value = self.within(one.id(), self.span, |pass| match callable {
                Callable::Function(function) => pass.call_function(function, call),
                Callable::Library(name) => pass.call_library(name, call),
                Callable::Method(name) => pass.call_method(&pass.stored_items(&one), name, call),
            });
            result.join(&value);
        }
        result
    }

    /// The value of each parameter.
    fn bind(&mut self, function: &'m Function, call: &Call<'m>) -> Vec<Value> {
        let mut values = Vec::new();
        for (place, parameter) in function.parameters.iter().enumerate() {
            let is_positional = parameter.kind != ParameterKind::KeywordOnly;
            if parameter.kind == ParameterKind::Rest {
                let rest = Value::union(call.positional.iter().skip(place).chain(&call.spread));
                values.push(self.gather(ObjectKind::Tuple, &rest, call.spread_is_unordered));
            } else if is_positional && let Some(value) = call.positional.get(place) {
                values.push(value.clone());
            } else if let Some(value) = call.keyword(self.module.name(parameter.local)) {
                values.push(value.clone());
            } else {
                let mut value =
                    parameter.default.as_ref().map_or(Value::number(), |default| self.expr(default));
                if is_positional && let Some(spread) = &call.spread {
                    value.join(spread);
                    if call.spread_is_unordered {
                        self.order_shows();
                    }
                }
                values.push(value);
            }
        }
        values
    }

    pub(super) fn call_function(&mut self, function: &'m Function, call: &Call<'m>) -> Value {
        let arguments = self.bind(function, call);
        if let Some(frame) = self.frames.iter_mut().find(|frame| std::ptr::eq(frame.function, function)) {
            frame.recurses = true;
            let site = frame.site;
            return self.recursive_call(site, &arguments);
        }
        let result = if function.generator {
            self.make_iterator(|pass| pass.run_function(function, arguments))
        } else {
            self.run_function(function, arguments).0
        };
        if let Some(summary) = self.learned.summaries.get_mut(&self.site) {
            self.learned.objects.changed |= summary.result.join(&result);
        }
        result
    }

    /// What the body returns or yields, and whether it yields in the order of a set.
    fn run_function(&mut self, function: &'m Function, arguments: Vec<Value>) -> (Value, bool) {
        let recursive = self.learned.summaries.get(&self.site).map(|summary| summary.arguments.clone());
        let recursive = recursive.unwrap_or_default();
        for (place, (parameter, mut value)) in function.parameters.iter().zip(arguments).enumerate() {
            if let Some(passed) = recursive.get(place) {
                value.join(passed);
            }
            self.state.assign(Variable::Local(parameter.local), value);
        }
        let caller = self.state.clone();
        self.open_scope(Purpose::Call);
        self.frames.push(RunningCall {
            function,
            site: self.site,
            result: Value::number(),
            yields_unordered: false,
            exit: State::default(),
            recurses: false,
        });
        self.block(&function.body);
        let frame = self.frames.pop().expect("the call is running");
        let scope = self.close_scope();
        self.state.join(&frame.exit);
        // A function that always raises is no reason to leave the rest unread.
        if !self.state.is_reached {
            self.state = caller;
        }
        for variable in own_variables(function) {
            self.retire(variable);
        }
        if frame.recurses {
            self.summarise(scope.effects, scope.born);
        }
        (frame.result, frame.yields_unordered)
    }

    /// Takes a variable out of the state, now that only a closure can read it.
    pub(super) fn retire(&mut self, variable: Variable<'m>) {
        if let Some(binding) = self.state.variables.remove(&variable) {
            let mut ended = State::start();
            ended.variables.insert(variable, binding);
            self.learned.objects.changed |= self.learned.retired.join(&ended);
        }
    }

    fn summarise(&mut self, mut effects: Effects<'m>, mut own_objects: BTreeSet<ObjectId>) {
        let mut summary = self.learned.summaries.remove(&self.site).unwrap_or_default();
        for passed in self.reachable(&Value::union(&summary.arguments)) {
            own_objects.remove(&passed.id());
        }
        effects.uses.retain(|(id, _)| !own_objects.contains(id));
        effects.variables.retain(|variable| self.state.binding(*variable).is_some());
        let mut exit = State::start();
        exit.torn = self.state.torn.clone();
        exit.torn.retain(|id, _| effects.changed_objects().contains(id));

        let objects = &mut self.learned.objects;
        objects.changed |= summary.effects.join(&effects);
        objects.changed |= summary.exit.join(&exit);
        objects.changed |= summary.own_objects != own_objects;
        summary.own_objects = own_objects;
        self.learned.summaries.insert(self.site, summary);
    }

    fn recursive_call(&mut self, site: Site, arguments: &[Value]) -> Value {
        let summary = self.learned.summaries.entry(site).or_default();
        summary.arguments.resize(arguments.len(), Value::number());
        for (known, argument) in summary.arguments.iter_mut().zip(arguments) {
            self.learned.objects.changed |= known.join(argument);
        }
        let summary = summary.clone();
        self.replay(&summary.effects);
        self.state.torn.extend(&summary.exit.torn);
        let mut result = Value::number();
        for one in summary.result.each() {
            // The inner call has a collection of its own, which this call's changes do not touch.
            let is_fresh = summary.own_objects.contains(&one.id()) && self.kind(&one).is_mutable();
            result.join(&if is_fresh { self.copy(&one) } else { one });
        }
        result
    }

    pub(super) fn return_value(&mut self, value: Option<&'m Expr>) {
        // Inside a loop over a set, the order decides which turn returns.
        let mut hidden = Vec::new();
        for unordered in self.own_loops() {
            hidden.extend(unordered.temporaries.iter().map(|variable| (*variable, unordered.span)));
        }
        let is_in_loop = self.own_loops().next().is_some();
        for (variable, span) in hidden {
            self.state.set_status(variable, Status::Leftover(span));
        }
        let claim = self.claim.take();
        let value = value.map_or(Value::number(), |value| self.expr(value));
        self.claim = claim;
        if is_in_loop {
            self.read_deeply(&value);
        }
        let state = std::mem::take(&mut self.state);
        if let Some(frame) = self.frames.last_mut() {
            frame.result.join(&value);
            frame.exit.join(&state);
        }
    }

    /// Notes that the caller may find these objects half changed, unless this call made them.
    pub(super) fn tear_on_return(&mut self, changed: &BTreeSet<ObjectId>, span: Span) {
        let call = self.scopes.iter().rfind(|scope| matches!(scope.purpose, Purpose::Call));
        if let (Some(call), Some(frame)) = (call, self.frames.last_mut()) {
            frame.exit.torn.extend(changed.difference(&call.born).map(|id| (*id, span)));
        }
    }

    pub(super) fn yield_value(&mut self, stmt: &Stmt, value: &Value, mut unordered: bool) {
        for each in self.own_loops() {
            if !each.exits.has_in_tail(stmt.span) {
                each.yields = true;
                each.note_counting();
                unordered = true;
            }
        }
        if let Some(frame) = self.frames.last_mut() {
            frame.result.join(value);
            frame.yields_unordered |= unordered;
        }
    }
}
