//! Compiles recursive, cached and large functions as functions of their own, one for each set of types.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::builder::Code;
use super::ir::{Exit, Inst, Routine, Word};
use super::needs::{is_changed_around, is_endless, reads_changeable};
use super::stmt::Results;
use super::types::{CollectionKind, Type};
use super::value::{Closure, Data, InlinedCall, Source, Value};
use super::webs::{Web, place};
use super::{Lower, Lowered, subkey};
use crate::syntax::{Expr, ExprKind, Function, Node, Stmt, StmtKind};

/// An argument or a captured variable, apart from its words.
enum Passed<'m> {
    Data(Type),
    /// A function, and the captured variables through which it reads its own.
    Function(Closure<'m>),
    Library(&'m str),
}

/// What one instance is compiled for. Its words are passed in the same order.
struct Signature<'m> {
    passed: Vec<Passed<'m>>,
    /// The webs of the captured variables, which follow the arguments in `passed`.
    captured: Vec<Web>,
}

impl<'m> Lower<'m> {
    pub(super) fn call_outlined(
        &mut self,
        closure: &Closure<'m>,
        mut values: Vec<Value<'m>>,
    ) -> Lowered<Value<'m>> {
        let function = closure.function;
        if values.iter().any(|value| matches!(value, Value::Function(Closure { outer: Some(_), .. }))) {
            return Err(self.unsupported("a nested function passed to a recursive one"));
        }
        if function.generator && is_endless(closure.module, function) {
            return Err(self.unsupported("a recursive generator that never ends"));
        }
        let mut captured = BTreeMap::new();
        self.capture(closure, &mut captured)?;
        let webs = captured.keys().copied().collect();
        values.extend(captured.into_values());
        let mut passed = Vec::new();
        let mut words = vec![closure.stamp];
        let mut key = subkey(0, place(function));
        for value in values {
            let (each, its_words, its_key) = match value {
                Value::Function(inner) => {
                    (Passed::Function(inner.clone()), vec![inner.stamp], subkey(key, place(inner.function)))
                }
                Value::Library(name) => (Passed::Library(name), Vec::new(), subkey(key, name)),
                value => {
                    let data = self.data(value)?;
                    (Passed::Data(data.ty.clone()), data.words, subkey(key, data.ty))
                }
            };
            passed.push(each);
            words.extend(its_words);
            key = its_key;
        }
        let signature = Signature { passed, captured: webs };
        let index = match self.instances.get(&key) {
            Some(index) => *index,
            None => self.instance(closure, &signature, key),
        };
        // With no type yet, no way out of the function is known; it may still fail or loop.
        let ty = self.hint(key);
        let result = self.room_for(ty.as_ref().unwrap_or(&Type::None));
        self.push(Inst::Call(index, [vec![result], words].concat()));
        let ty = ty.ok_or_else(|| self.leave("a function that never returns"))?;
        let result = self.load(&ty, result, 0).into();
        Ok(if function.generator { self.stream(Source::Iterable(result)) } else { result })
    }

    /// The current values of the outer variables that a nested function reads, itself or through others.
    fn capture(&mut self, closure: &Closure<'m>, captured: &mut BTreeMap<Web, Value<'m>>) -> Lowered {
        let Some(outer) = &closure.outer else { return Ok(()) };
        let mut inner = vec![place(closure.function)];
        let mut free = Vec::new();
        let mut visit = |node| match node {
            Node::Expr(expr @ Expr { kind: ExprKind::Local(_), .. }) => free.extend(outer.webs.at(expr)),
            Node::Expr(Expr { kind: ExprKind::Lambda(function), .. })
            | Node::Stmt(Stmt { kind: StmtKind::Define(_, function), .. }) => inner.push(place(&**function)),
            _ => {}
        };
        for node in closure.function.nodes() {
            node.walk(&mut visit);
        }
        for web in free {
            if inner.contains(&web.owner) || captured.contains_key(&web) {
                continue;
            }
            let value = self.read(outer, web, |lower| {
                lower.leave("a closure over a variable that is not assigned yet")
            })?;
            captured.insert(web, value.clone());
            match value {
                Value::Function(other @ Closure { outer: Some(_), .. })
                    if other.outer.as_ref().is_some_and(|its| Rc::ptr_eq(its, outer)) =>
                {
                    self.capture(&other, captured)?;
                }
                Value::Function(Closure { outer: Some(_), .. }) => {
                    return Err(self.unsupported("a recursive function that calls a closure from elsewhere"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn instance(&mut self, closure: &Closure<'m>, signature: &Signature<'m>, key: u64) -> usize {
        let index = self.program.functions.len();
        self.program.functions.push(Default::default());
        self.instances.insert(key, index);
        let caller = std::mem::replace(&mut self.code, Code::new());
        let _ = self.step(|lower| lower.instance_body(closure, signature, key));
        self.end(Exit::Return);
        self.program.functions[index] = std::mem::replace(&mut self.code, caller).function;
        index
    }

    pub(super) fn parameter(&mut self, ty: &Type) -> Data {
        let data = self.vars(ty);
        let vars =
            data.words.iter().filter_map(|word| if let Word::Var(var) = word { Some(*var) } else { None });
        self.code.function.parameters.extend(vars);
        data
    }

    fn instance_body(&mut self, closure: &Closure<'m>, signature: &Signature<'m>, key: u64) -> Lowered {
        let function = closure.function;
        let result = self.parameter(&Type::Int).word();
        let stamp = self.parameter(&Type::Int);
        let outer = closure
            .outer
            .as_ref()
            .map(|outer| Rc::new(self.frame(outer.module, None, Rc::clone(&outer.webs), key)));
        let within = |closure: &Closure<'m>, stamp| Closure {
            outer: closure.outer.as_ref().and(outer.clone()),
            stamp,
            ..closure.clone()
        };
        let mut values: Vec<Value<'m>> = (signature.passed.iter())
            .map(|passed| match passed {
                Passed::Data(ty) => self.parameter(ty).into(),
                Passed::Function(inner) => Value::Function(within(inner, self.parameter(&Type::Int).word())),
                Passed::Library(name) => Value::Library(name),
            })
            .collect();
        let captured = values.split_off(function.parameters.len());
        if let Some(InlinedCall { singles, .. }) = outer.as_deref() {
            singles.borrow_mut().extend(signature.captured.iter().map(|web| web.id).zip(captured));
        }
        let cache =
            if function.cached { Some(self.recall(stamp.clone(), &values, key, result)?) } else { None };
        let frame = self.open(&within(closure, stamp.word()), values, key, &[])?;
        let value = self.result(closure, frame)?;
        if function.generator && self.eagerness_may_show(function, signature, &value.ty) {
            return Err(self.unsupported("a recursive generator that shares changing values with its caller"));
        }
        let ty = self.learn(key, &value.ty)?;
        let value = self.convert(value, &ty)?;
        self.store(result, 0, &value.words);
        if let Some(cache_key) = cache {
            if !ty.is_immutable() {
                return Err(self.unsupported("a cached function whose result can be changed"));
            }
            self.cache(Routine::Remember, &cache_key, &ty, result);
        }
        Ok(())
    }

    /// Whether running a generator to its end before its consumer starts could change the result. It could if
    /// either may change a value that the other holds.
    fn eagerness_may_show(&self, function: &'m Function, signature: &Signature<'m>, items: &Type) -> bool {
        let is_shared = |passed: &Passed<'m>| match passed {
            Passed::Data(ty) => !ty.is_immutable(),
            Passed::Function(inner) => reads_changeable(inner.module, inner.function),
            Passed::Library(_) => false,
        };
        let shares = || {
            !items.is_immutable()
                || signature.passed.iter().any(is_shared)
                || reads_changeable(self.module, function)
        };
        signature.captured.iter().any(|web| !web.single)
            || is_changed_around(self.module, function) && shares()
    }

    /// What the function returns; for a generator, a tuple of all that it yields.
    fn result(&mut self, closure: &Closure<'m>, frame: Rc<InlinedCall<'m>>) -> Lowered<Data> {
        let function = closure.function;
        if function.generator {
            let items = self.stream(Source::Generator(function, frame));
            return self.collect(items, CollectionKind::Tuple);
        }
        let value = self.body(&function.body, &frame, Results::Returned)?;
        if matches!(value, Value::Stream(_) | Value::Function(_))
            && !self.hints.inline.contains_key(&place(function))
        {
            self.hints.inline.insert(place(function), true);
            self.hints.changed = true;
        }
        self.data(value)
    }

    /// Returns at once if the result is cached; otherwise gives the key to cache it under.
    fn recall(&mut self, stamp: Data, arguments: &[Value<'m>], key: u64, result: Word) -> Lowered<Data> {
        let arguments = self.all_data(arguments.to_vec())?;
        let cache_key = Data::tuple([stamp, Data::int(key as i64)].into_iter().chain(arguments));
        if !cache_key.ty.contains(&|ty| *ty == Type::Float) && cache_key.ty.is_immutable() {
            if let Some(ty) = self.hint(key) {
                let found = self.cache(Routine::Recall, &cache_key, &ty, result);
                let missing = self.not(found);
                self.unless(missing, |lower| lower.end(Exit::Return))?;
            }
            return Ok(cache_key);
        }
        Err(self.unsupported("a cached function whose arguments cannot be hashed"))
    }

    fn cache(&mut self, routine: Routine, key: &Data, ty: &Type, result: Word) -> Word {
        let arguments = [self.type_word(&key.ty), self.spill(&key.words), self.type_word(ty), result];
        self.runtime(routine, &arguments, Type::Bool).word()
    }
}
