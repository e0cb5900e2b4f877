//! Lowers calls: binds arguments, and inlines the function where it can.

use std::rc::Rc;

use super::ir::Word;
use super::stmt::Results;
use super::types::CollectionKind;
use super::value::{Arguments, Closure, Data, InlinedCall, Source, Value};
use super::webs::{Webs, place};
use super::{Dead, Lower, Lowered, subkey};
use crate::syntax::{self, Function, Node, ParameterKind};

/// Larger functions of the file are compiled once for each set of argument types.
const MOST_INLINED_NODES: usize = 120;

impl<'m> Lower<'m> {
    pub(super) fn arguments(
        &mut self,
        arguments: &'m syntax::Arguments,
        frame: &Rc<InlinedCall<'m>>,
    ) -> Lowered<Arguments<'m>> {
        let (positional, spread) = self.spread(&arguments.positional, frame)?;
        let keywords =
            arguments.keywords.iter().map(|(name, value)| Ok((name.as_str(), self.expr(value, frame)?)));
        Ok(Arguments { positional, spread, keywords: keywords.collect::<Lowered<_>>()? })
    }

    pub(super) fn call(
        &mut self,
        callee: Value<'m>,
        arguments: Arguments<'m>,
        callers: &[usize],
    ) -> Lowered<Value<'m>> {
        match callee {
            Value::Function(closure) => self.call_closure(&closure, arguments, callers),
            Value::Library(name) => self.call_library(name, arguments, callers),
            Value::Method(owner, name) => self.call_method(*owner, name, arguments, callers),
            _ => {
                let what = callee.ty().map_or("generator", |ty| ty.name());
                Err(self.fail(format!("a value of type `{what}` cannot be called"), None, &[]))
            }
        }
    }

    pub(super) fn call_closure(
        &mut self,
        closure: &Closure<'m>,
        arguments: Arguments<'m>,
        callers: &[usize],
    ) -> Lowered<Value<'m>> {
        let values = self.bind(closure, arguments)?;
        self.enter_function(closure, values, callers)
    }

    pub(super) fn enter_function(
        &mut self,
        closure: &Closure<'m>,
        values: Vec<Value<'m>>,
        callers: &[usize],
    ) -> Lowered<Value<'m>> {
        let function = closure.function;
        if !self.inlines(closure, &values, callers)? {
            return self.call_outlined(closure, values);
        }
        let frame = self.open(closure, values, subkey(self.key, place(function)), callers)?;
        if function.generator {
            return Ok(self.stream(Source::Generator(function, frame)));
        }
        self.body(&function.body, &frame, Results::Returned)
    }

    /// The prelude is always inlined: its recursion unfolds on tuples whose length is known.
    pub(super) fn inlines(
        &mut self,
        closure: &Closure<'m>,
        values: &[Value<'m>],
        callers: &[usize],
    ) -> Lowered<bool> {
        let function = closure.function;
        let own = std::ptr::eq(closure.module, self.module);
        if !own {
            return Ok(true);
        }
        let hint = self.hints.inline.get(&place(function)).copied();
        if hint != Some(false) && callers.contains(&place(function)) {
            self.hints.inline.insert(place(function), false);
            self.hints.changed = true;
            return Err(self.unsupported("recursion"));
        }
        let mut nodes = 0;
        for node in function.nodes() {
            node.walk(&mut |_: Node<'_>| nodes += 1);
        }
        let plain =
            !function.generator && closure.outer.is_none() && values.iter().all(|value| value.ty().is_some());
        Ok(!function.cached && hint.unwrap_or(!plain || nodes <= MOST_INLINED_NODES || callers.is_empty()))
    }

    pub(super) fn webs(&mut self, key: usize, analyse: impl FnOnce() -> Webs) -> Rc<Webs> {
        Rc::clone(self.hints.webs.entry(key).or_insert_with(|| Rc::new(analyse())))
    }

    pub(super) fn frame(
        &mut self,
        module: &'m syntax::Module,
        function: Option<usize>,
        webs: Rc<Webs>,
        key: u64,
    ) -> InlinedCall<'m> {
        let checked = function.map(|function| webs.checked_in(function)).unwrap_or_default();
        let assigned = checked.into_iter().map(|web| (web.id, self.counter(0))).collect();

        InlinedCall {
            module,
            function,
            webs,
            key,
            callers: Vec::new(),
            outer: None,
            singles: Default::default(),
            stored: Default::default(),
            assigned,
        }
    }

    /// A frame for a call, with its parameters assigned.
    pub(super) fn open(
        &mut self,
        closure: &Closure<'m>,
        values: Vec<Value<'m>>,
        key: u64,
        callers: &[usize],
    ) -> Lowered<Rc<InlinedCall<'m>>> {
        let function = closure.function;
        let webs = match &closure.outer {
            Some(outer) => Rc::clone(&outer.webs),
            None => self.webs(place(function), || Webs::of_function(function)),
        };
        let frame = self.frame(closure.module, Some(place(function)), webs, key);
        let frame = Rc::new(InlinedCall {
            callers: [callers, &[place(function)]].concat(),
            outer: closure.outer.clone(),
            ..frame
        });
        for (parameter, value) in function.parameters.iter().zip(values) {
            self.write(&frame, frame.webs.at(parameter), value)?;
        }
        Ok(frame)
    }

    /// A value for each parameter, as Python matches them.
    pub(super) fn bind(
        &mut self,
        closure: &Closure<'m>,
        arguments: Arguments<'m>,
    ) -> Lowered<Vec<Value<'m>>> {
        let Arguments { mut positional, mut spread, keywords } = arguments;
        let parameters = &closure.function.parameters;
        let count = parameters
            .iter()
            .take_while(|p| matches!(p.kind, ParameterKind::PositionalOnly | ParameterKind::Plain))
            .count();
        let has_rest = parameters.get(count).is_some_and(|p| p.kind == ParameterKind::Rest);
        if (!has_rest || positional.len() < count)
            && let Some(items) = spread.take()
        {
            let wanted = count.saturating_sub(positional.len());
            if !keywords.is_empty() || has_rest || parameters.iter().any(|p| p.default.is_some()) {
                return Err(self.unsupported("a starred argument of unknown length in this call"));
            }
            positional.extend(self.unpack(items.into(), wanted, None)?);
        }
        let extra = positional.split_off(count.min(positional.len()));
        if !has_rest && !extra.is_empty() {
            return Err(self.mismatch(
                closure,
                &format!("takes {count} arguments by position, not {}", count + extra.len()),
            ));
        }
        let mut values: Vec<_> = positional.into_iter().map(Some).collect();
        values.resize(parameters.len(), None);
        if has_rest {
            values[count] = Some(self.rest(extra, spread)?);
        }
        for (name, value) in keywords {
            let named = |p: &syntax::Parameter| {
                matches!(p.kind, ParameterKind::Plain | ParameterKind::KeywordOnly)
                    && closure.module.name(p.local) == name
            };
            match parameters.iter().position(named).map(|index| &mut values[index]) {
                Some(slot @ None) => *slot = Some(value),
                Some(_) => return Err(self.mismatch(closure, &format!("is given `{name}` twice"))),
                None => return Err(self.mismatch(closure, &format!("has no parameter `{name}`"))),
            }
        }
        parameters
            .iter()
            .zip(values)
            .map(|(parameter, value)| value.map_or_else(|| self.default(closure, parameter), Ok))
            .collect()
    }

    /// The tuple for `*args`.
    pub(super) fn rest(&mut self, known: Vec<Value<'m>>, spread: Option<Data>) -> Lowered<Value<'m>> {
        match spread {
            None => Ok(Value::tuple(known)),
            Some(spread) if known.is_empty() => Ok(spread.into()),
            Some(spread) => {
                let head = self.collect(Value::Pack(known), CollectionKind::Tuple)?;
                self.concat(head, spread).map(Value::Data)
            }
        }
    }

    /// Python evaluates a default once, so only a constant may be evaluated at each call.
    fn default(&mut self, closure: &Closure<'m>, parameter: &'m syntax::Parameter) -> Lowered<Value<'m>> {
        match &parameter.default {
            Some(default)
                if !std::ptr::eq(closure.module, self.module) || self.variables.is_constant(default) =>
            {
                let frame = self.frame(closure.module, None, Rc::default(), self.key);
                self.expr(default, &Rc::new(frame))
            }
            Some(_) => Err(self.unsupported("a default value that is not a constant")),
            None => Err(self
                .mismatch(closure, &format!("needs a value for `{}`", closure.module.name(parameter.local)))),
        }
    }

    /// Reports arguments that do not match. That is an error only for the file's own functions: a prelude
    /// function may just lack a parameter that Python's has.
    fn mismatch(&mut self, closure: &Closure<'m>, complaint: &str) -> Dead {
        let Function { name, .. } = closure.function;
        if std::ptr::eq(closure.module, self.module) {
            self.fail(format!("`{name}` {complaint}"), None, &[])
        } else {
            self.unsupported(format!("`{name}` with these arguments"))
        }
    }
}

impl<'m> Closure<'m> {
    pub fn top_level(function: &'m Function, module: &'m syntax::Module) -> Self {
        Self { function, module, outer: None, stamp: Word::Const(0) }
    }
}
