//! Follows calls: of the file's own functions and classes, and of the library.

use ruff_python_ast as ast;

use super::heap::{Id, PLAIN, Phase, Site, Thing, Things};
use super::library::{self, Effect, Method, Shape};
use super::spelling::{is_length_of, is_name, whole_number};
use super::trace::{ChangeKind, Code, Tracer};
use crate::ruff::span;
use crate::source::Span;

/// What a call is given.
#[derive(Clone, Default)]
struct Arguments<'a> {
    positional: Vec<Things>,
    named: Vec<(&'a str, Things)>,
    /// What may go to any parameter, as after a `*`.
    spread: Things,
    /// The second argument, if it is a string literal: the name in `getattr` and `setattr`.
    literal: Option<&'a str>,
}

impl Arguments<'_> {
    fn all(&self) -> Things {
        let given = self.positional.iter().chain(self.named.iter().map(|(_, value)| value));
        given.flatten().chain(&self.spread).copied().collect()
    }

    fn at(&self, index: usize) -> Things {
        self.positional.get(index).unwrap_or(&self.spread).clone()
    }

    fn without_first(&self) -> Self {
        Self { positional: self.positional.iter().skip(1).cloned().collect(), ..self.clone() }
    }
}

/// The attribute of a function that holds the default of a parameter.
fn default_of(parameter: &str) -> String {
    format!("the default of {parameter}")
}

/// The part of a call that would only shuffle, were it a call of `random`: all of `sample(row, len(row))`, or
/// the key in `sorted(row, key=lambda _: random())`.
fn shuffling_part(call: &ast::ExprCall) -> Option<Span> {
    let is_called = |name: &str| {
        is_name(&call.func, name) || call.func.as_attribute_expr().is_some_and(|method| &method.attr == name)
    };
    if is_called("sorted") || is_called("sort") {
        let key = call.arguments.find_keyword("key")?.value.as_lambda_expr()?;
        return Some(span(key.body.as_call_expr()?));
    }
    if !is_called("sample") {
        return None;
    }
    let row = call.arguments.args.first()?;
    let count = call.arguments.find_argument_value("k", 1)?;
    let takes_all = match row {
        ast::Expr::List(ast::ExprList { elts, .. }) | ast::Expr::Tuple(ast::ExprTuple { elts, .. }) => {
            whole_number(count) == Some(elts.len()) && !elts.iter().any(ast::Expr::is_starred_expr)
        }
        _ => is_length_of(count, row),
    };
    if takes_all { Some(span(call)) } else { None }
}

impl<'a> Tracer<'a> {
    /// Makes a function, and works out its defaults.
    pub fn define(&mut self, code: Code<'a>, site: Site) -> Id {
        self.definitions.insert(site, code);
        let function = self.heap.id(Thing::Function { site, outer: self.frame });
        for parameter in code.parameters().into_iter().flatten() {
            if let Some(annotation) = parameter.annotation() {
                self.annotation(annotation);
            }
            if let Some(default) = parameter.default() {
                let value = self.expr(default);
                let holder = self.heap.attribute(function, &default_of(parameter.name()));
                self.flow.written.insert(holder);
                self.heap.put(holder, &value);
            }
        }
        function
    }

    pub fn call_expr(&mut self, call: &'a ast::ExprCall, site: Site) -> Things {
        if let Some(span) = shuffling_part(call) {
            self.record.shuffles.insert(Site { span, ..site });
        }
        let callees = self.expr(&call.func);
        let mut arguments = Arguments::default();
        let mut is_spread = false;
        for argument in &call.arguments.args {
            let value = self.expr(argument);
            is_spread |= argument.is_starred_expr();
            if is_spread {
                arguments.spread.extend(value);
            } else {
                arguments.positional.push(value);
            }
        }
        for keyword in &call.arguments.keywords {
            let value = self.expr(&keyword.value);
            match &keyword.arg {
                Some(name) => arguments.named.push((name, value)),
                None => arguments.spread.extend(self.contents(&value)),
            }
        }
        let second = call.arguments.args.get(1).and_then(ast::Expr::as_string_literal_expr);
        arguments.literal = second.map(|text| text.value.to_str());
        self.call(&callees, &arguments, site)
    }

    /// Calls each of `callees` with any of `values` for any parameter.
    pub fn call_with(&mut self, callees: &Things, values: Things, site: Site) -> Things {
        self.call(callees, &Arguments { spread: values, ..Arguments::default() }, site)
    }

    pub fn call_on(&mut self, callees: &Things, positional: Vec<Things>, site: Site) -> Things {
        self.call(callees, &Arguments { positional, ..Arguments::default() }, site)
    }

    fn call(&mut self, callees: &Things, arguments: &Arguments<'a>, site: Site) -> Things {
        let mut results = Things::new();
        // The receivers of one library method are taken together, to know whether a change is sure.
        let mut methods = std::collections::BTreeMap::<String, Things>::new();
        for &callee in callees {
            // A library function can be handed itself, as in `map(map, ...)`.
            if !self.step(1 + arguments.spread.len()) || self.calling.contains(&callee) {
                continue;
            }
            if let Thing::LibraryMethod { receiver, name } = self.heap.thing(callee) {
                methods.entry(name.clone()).or_default().insert(*receiver);
                continue;
            }
            self.calling.push(callee);
            results.extend(self.call_one(callee, arguments, site));
            self.calling.pop();
        }
        for (name, receivers) in methods {
            let outer = self.calling.len();
            self.calling.extend(callees);
            results.extend(self.call_method(&receivers, &name, arguments, site));
            self.calling.truncate(outer);
        }
        results
    }

    fn call_one(&mut self, callee: Id, arguments: &Arguments<'a>, site: Site) -> Things {
        match self.heap.thing(callee).clone() {
            Thing::Function { site: defined, outer } => self.enter(callee, defined, outer, arguments),
            Thing::Cached { function, made } => {
                let result = self.call(&Things::from([function]), arguments, site);
                if made == Phase::Load { self.heap.kept(&result) } else { result }
            }
            Thing::Decorated { function, .. } => self.call(&Things::from([function]), arguments, site),
            Thing::Method { receiver, function } => {
                let mut arguments = arguments.clone();
                arguments.positional.insert(0, Things::from([receiver]));
                self.call(&Things::from([function]), &arguments, site)
            }
            Thing::Class { .. } => {
                let instance = self.heap.id(Thing::Instance { class: callee, site, made: self.phase() });
                self.flow.written.insert(instance);
                let mut setup = self.class_attribute(callee, instance, "__init__", site);
                setup.retain(|method| matches!(self.heap.thing(*method), Thing::Method { .. }));
                if setup.is_empty() {
                    let given = arguments.all();
                    self.heap.put(instance, &(&given | &self.contents(&given)));
                    setup = self.class_attribute(callee, instance, "__post_init__", site);
                    setup.retain(|method| matches!(self.heap.thing(*method), Thing::Method { .. }));
                }
                self.call(&setup, arguments, site);
                Things::from([instance])
            }
            Thing::Instance { class, .. } => {
                let method = self.class_attribute(class, callee, "__call__", site);
                self.call(&method, arguments, site)
            }
            // It is a `partial`, or a class that the library made.
            Thing::Object { shape: Shape::Opaque, .. } => {
                let mut given = &arguments.all() | self.heap.held_by(callee);
                given.extend(self.contents(&given));
                let mut result = self.call_back(&given, given.clone(), site);
                result.insert(self.object(site, Shape::Opaque, &given));
                &result | &given
            }
            Thing::Library(path) => self.call_library(&path, arguments, site),
            _ => Things::new(),
        }
    }

    /// Binds the parameters of one of the file's functions, and gives what it is known to return so far.
    fn enter(&mut self, function: Id, defined: Site, outer: usize, arguments: &Arguments<'a>) -> Things {
        let code = self.definitions[&defined];
        let frame = self.open_frame(code, defined, self.phase(), Some(outer));
        if let Some(parameters) = code.parameters() {
            let mut positional = arguments.positional.iter();
            let by_place = parameters.posonlyargs.len() + parameters.args.len();
            for (index, parameter) in parameters.iter_non_variadic_params().enumerate() {
                let name = parameter.name().as_str();
                let placed = if index < by_place { positional.next() } else { None };
                let named = arguments.named.iter().find(|(key, _)| *key == name).map(|(_, value)| value);
                let value = match placed.or(named) {
                    Some(value) => value.clone(),
                    None => {
                        let default = self.heap.attribute(function, &default_of(name));
                        self.flow.read.insert(default);
                        &arguments.spread | self.heap.held_by(default)
                    }
                };
                self.pass(frame, name, &value);
            }
            let mut others: Things = positional.flatten().chain(&arguments.spread).copied().collect();
            others.extend(arguments.named.iter().flat_map(|(_, value)| value));
            for (rest, shape) in [(&parameters.vararg, Shape::Frozen), (&parameters.kwarg, Shape::Mutable)] {
                if let Some(rest) = rest {
                    let site = Site { span: span(&**rest), ..defined };
                    let collection = self.object(site, shape, &others);
                    self.pass(frame, &rest.name, &Things::from([collection]));
                }
            }
        }
        let returned = self.heap.id(Thing::Returned { frame });
        let mut result = self.heap.held_by(returned).clone();
        if self.frames[frame].scope.is_generator {
            return Things::from([self.object(defined, Shape::Iterator, &result)]);
        }
        // It may also return `None`. That is left out where it would only blur a result.
        if let Code::Def(def) = code
            && !def.body.last().is_some_and(ast::Stmt::is_return_stmt)
        {
            result.insert(PLAIN);
        }
        result
    }

    fn pass(&mut self, frame: usize, name: &str, value: &Things) {
        let variable = self.heap.id(Thing::Variable { frame, name: name.to_owned() });
        self.flow.written.insert(variable);
        self.heap.put(variable, value);
    }

    /// Calls the functions among a library function's arguments, and gives what they return.
    fn call_back(&mut self, given: &Things, mut values: Things, site: Site) -> Things {
        let mut callees = given.clone();
        callees.retain(|id| self.heap.shape(*id).is_none_or(|shape| shape == Shape::Opaque) && *id != PLAIN);
        // A library's name that is only data, such as `sys.stderr`, is not called.
        callees.retain(|id| !matches!(self.heap.thing(*id), Thing::Library(path) if is_data(path)));
        if callees.is_empty() {
            return Things::new();
        }
        // Their results may come back to them, as in `reduce`.
        let results =
            self.heap.id(Thing::Object { site, shape: Shape::Opaque, made: self.phase(), inner: true });
        values.extend(self.heap.held_by(results));
        values.insert(PLAIN);
        let result = self.call_with(&callees, values, site);
        self.heap.put(results, &result);
        result
    }

    fn call_library(&mut self, path: &str, arguments: &Arguments<'a>, site: Site) -> Things {
        if let Some(result) = self.call_intrinsic(path, arguments, site) {
            return result;
        }
        let effect = library::effect(path);
        let given = arguments.all();
        if effect == Effect::Prints || ["isinstance", "issubclass"].contains(&path) {
            return Things::from([PLAIN]);
        }
        if library::is_exception(path) {
            return Things::from([self.object(site, Shape::Frozen, &given)]);
        }
        if path == "next" {
            self.use_up(&given, ChangeKind::Edit, false, site);
        } else if !matches!(effect, Effect::Wraps(_)) {
            for argument in arguments.positional.iter().chain([&arguments.spread]) {
                self.items(argument, site);
            }
        }
        self.offer_to_instances(&given, &given);
        let mut items = self.contents(&given);
        // A function of no arguments, such as `count()`, gives numbers.
        if given.is_empty() && matches!(effect, Effect::Collects(Shape::Iterator)) {
            items.insert(PLAIN);
        }
        let mut passed = items.clone();
        if matches!(effect, Effect::Selects | Effect::Wraps(_) | Effect::Unknown) {
            passed.extend(given.iter().filter(|id| self.heap.shape(**id).is_some()));
        }
        if path == "itertools.starmap" {
            passed.extend(self.contents(&items));
        }
        // A function that is only wrapped is called when its wrapper is.
        let is_wrapped = ["functools.partial", "types.SimpleNamespace"].contains(&path);
        let results = if is_wrapped { Things::new() } else { self.call_back(&given, passed, site) };
        if path == "map" {
            items.clear();
        }
        items.extend(results);
        // A named argument, such as `default` or `initial`, may itself be a result or an item.
        for (name, value) in &arguments.named {
            if *name != "key" {
                items.extend(value);
            }
        }
        match effect {
            Effect::Plain | Effect::Prints => {
                if path == "random.seed" && !given.is_empty() {
                    self.record.seeds_random.insert(self.phase());
                }
                Things::from([PLAIN])
            }
            Effect::Selects => {
                if arguments.positional.len() > 1 || !arguments.spread.is_empty() {
                    items.extend(self.combine(&given, &items, site));
                    items.extend(given);
                }
                items
            }
            Effect::Collects(shape) => {
                if path.starts_with("itertools.accumulate") {
                    items.extend(self.combine(&items, &items, site));
                }
                let mut result = Things::from([self.object(site, shape, &items)]);
                if path == "copy.copy" {
                    // A copy of an instance shares all its attributes.
                    result.extend(
                        given.iter().filter(|id| matches!(self.heap.thing(**id), Thing::Instance { .. })),
                    );
                }
                result
            }
            Effect::Groups(shape) => {
                let is_dict = shape != Shape::Iterator && !path.starts_with("re.");
                if is_dict || path == "itertools.chain.from_iterable" {
                    items.extend(self.contents(&items));
                }
                if path == library::DEFAULTDICT {
                    self.record.factories.entry(site).or_default().extend(arguments.at(0));
                }
                if path == "dict.fromkeys" {
                    items.extend(arguments.at(1));
                }
                if !is_dict {
                    let group = if path.starts_with("grundy.") { Shape::Mutable } else { Shape::Frozen };
                    items.insert(self.group(site, group, &items));
                }
                Things::from([self.object(site, shape, &items)])
            }
            Effect::Forks => {
                let fork = self.object(site, Shape::Iterator, &items);
                Things::from([self.object(site, Shape::Frozen, &Things::from([fork]))])
            }
            Effect::CopiesDeeply => {
                let mut copies = Things::from([self.group(site, Shape::Mutable, &Things::new())]);
                for id in self.heap.within(given) {
                    if let Thing::Instance { class, .. } = *self.heap.thing(id) {
                        copies.insert(self.heap.id(Thing::Instance { class, site, made: self.phase() }));
                    }
                }
                for &copy in &copies {
                    self.heap.put(copy, &copies);
                }
                copies
            }
            Effect::Wraps(shape) => {
                if path == "random.Random" && given.is_empty() {
                    self.read_varying(path, site);
                }
                let held = if shape == Shape::Opaque { &given | &items } else { given };
                Things::from([self.object(site, shape, &held)])
            }
            Effect::ChangesFirst => {
                let stored = arguments.without_first().all();
                let stored = &stored | &self.contents(&stored);
                self.change_collections(&arguments.at(0), &stored, ChangeKind::Edit, true, site);
                if path == "random.shuffle" {
                    self.read_varying(path, site);
                    self.record.unknown_calls.push((self.phase(), site, path.to_owned()));
                }
                &items | &arguments.at(0)
            }
            Effect::Varies => {
                self.read_varying(path, site);
                items.extend([PLAIN, self.object(site, Shape::Mutable, &items)]);
                items
            }
            Effect::Unknown => self.call_unknown(path, &given, site),
        }
    }

    fn read_varying(&mut self, path: &str, site: Site) {
        let source = self.heap.id(Thing::Varying(path.to_owned()));
        self.read(source, site);
    }

    /// The tuples or lists that a call makes besides its result. They hold `items`, numbers and each other.
    fn group(&mut self, site: Site, shape: Shape, items: &Things) -> Id {
        let group = self.heap.id(Thing::Object { site, shape, made: self.phase(), inner: true });
        self.heap.put(group, items);
        self.heap.put(group, &Things::from([PLAIN, group]));
        group
    }

    fn call_unknown(&mut self, path: &str, given: &Things, site: Site) -> Things {
        if self.phase() == Phase::Load || library::may_change_settings(path) {
            self.reflection(site, format!("`{path}`"));
        }
        self.record.unknown_calls.push((self.phase(), site, path.to_owned()));
        let reached = self.exposed(given);
        self.change_collections(&reached, &Things::new(), ChangeKind::Edit, false, site);
        Things::from([PLAIN, self.object(site, Shape::Opaque, &reached)])
    }

    /// The lasting objects and the file's own code that unknown code can get at, if it is given these things.
    fn exposed(&mut self, given: &Things) -> Things {
        let mut reached = self.heap.within(given.iter().copied());
        self.step(reached.len());
        reached.retain(|id| match self.heap.thing(*id) {
            Thing::Object { .. } => self.lasts(*id),
            Thing::LibraryMethod { receiver, .. } => self.lasts(*receiver),
            thing => !matches!(thing, Thing::Library(_)),
        });
        reached
    }

    /// The library functions that work on functions, classes and names.
    fn call_intrinsic(&mut self, path: &str, arguments: &Arguments<'a>, site: Site) -> Option<Things> {
        let first = arguments.at(0);
        let mut result = Things::new();
        match (path, arguments.literal) {
            _ if library::is_cache(path) || library::is_transparent(path) => {
                for id in first {
                    let is_data = id == PLAIN || path == "functools.wraps";
                    if is_data {
                        continue;
                    }
                    let cached = Thing::Cached { function: id, made: self.phase() };
                    result.insert(if library::is_cache(path) { self.heap.id(cached) } else { id });
                }
                // Given only options, it gives the decorator.
                if arguments.positional.is_empty()
                    || arguments.at(0).contains(&PLAIN)
                    || path == "functools.wraps"
                {
                    let decorator = if library::is_cache(path) { "functools.cache" } else { "typing.final" };
                    result.insert(self.heap.id(Thing::Library(decorator.to_owned())));
                }
            }
            ("property" | "staticmethod" | "classmethod" | "functools.cached_property", _) => {
                for function in arguments.all() {
                    result.insert(self.heap.id(Thing::Decorated { function, decorator: path.to_owned() }));
                }
            }
            ("super", _) => {
                let Code::Def(def) = self.frames[self.frame].code else { return None };
                let receiver = self.holder(def.parameters.iter().next()?.name());
                result.extend(self.heap.held_by(receiver));
            }
            ("type", _) if arguments.positional.len() == 1 => {
                for id in first {
                    result.insert(match self.heap.thing(id) {
                        Thing::Instance { class, .. } => *class,
                        // Calling a built-in type does no more than calling `list` does.
                        _ => self.heap.id(Thing::Library("list".to_owned())),
                    });
                }
            }
            ("getattr", Some(name)) => {
                for owner in first {
                    result.extend(self.attribute(owner, name, site));
                }
                result.extend(arguments.at(2));
            }
            ("hasattr", Some(name)) => {
                for owner in first {
                    self.attribute(owner, name, site);
                }
                result.insert(PLAIN);
            }
            ("setattr" | "delattr", Some(name)) => {
                self.store_attribute(&first, name, &arguments.at(2), ChangeKind::Overwrite, site);
            }
            ("globals", _) => {
                let module = self.heap.id(Thing::Module(site.module));
                result.insert(self.heap.id(Thing::Namespace(module)));
            }
            ("vars", _) => {
                result.extend(first.into_iter().map(|owner| self.heap.id(Thing::Namespace(owner))))
            }
            ("getattr" | "delattr" | "type" | "operator.attrgetter" | "operator.methodcaller", _) => {
                self.reflection(site, format!("`{path}`"));
                return None;
            }
            // In `list.append(row, x)`, the first argument is the receiver.
            _ => {
                let (class, name) = path.rsplit_once('.')?;
                let classes = ["list", "set", "frozenset", "dict", "tuple", "collections.deque"];
                if !classes.contains(&class) || library::method(name) == Method::Unknown {
                    return None;
                }
                return Some(self.call_method(&first, name, &arguments.without_first(), site));
            }
        }
        Some(result)
    }

    /// Calls a method that the file does not define.
    fn call_method(
        &mut self,
        receivers: &Things,
        name: &str,
        arguments: &Arguments<'a>,
        site: Site,
    ) -> Things {
        let given = arguments.all();
        for owner in self.namespaces(receivers) {
            for (key, value) in &arguments.named {
                self.store_attribute(&Things::from([owner]), key, value, ChangeKind::Overwrite, site);
            }
        }
        let takes_items = name.starts_with("extend") || name.ends_with("update") || name.starts_with("__i");
        let stores_whole = library::method(name) == Method::Changes && !takes_items;
        let their_items = if stores_whole { Things::new() } else { self.items(&given, site) };
        let mut items = self.contents(receivers);
        if !stores_whole || name == "sort" {
            self.call_back(&given, items.clone(), site);
        }
        match library::method(name) {
            Method::Changes => {
                let mut stored = if takes_items { their_items } else { given.clone() };
                if name == "update" {
                    // A dict takes pairs, and keywords.
                    stored.extend(self.contents(&stored));
                    stored.extend(arguments.named.iter().flat_map(|(_, value)| value));
                }
                let kind = if name == "clear" { ChangeKind::Overwrite } else { ChangeKind::Edit };
                self.change_collections(receivers, &stored, kind, true, site);
                if name == "popitem" {
                    items.insert(self.object(site, Shape::Frozen, &items));
                }
                if name.starts_with("pop") || name == "setdefault" {
                    &items | &given
                } else {
                    Things::from([PLAIN])
                }
            }
            Method::Counts => Things::from([PLAIN]),
            Method::Selects => {
                items.extend(arguments.at(1));
                items.insert(PLAIN);
                items
            }
            Method::Collects if ["items", "most_common"].contains(&name) => {
                let pair = self.object(site, Shape::Frozen, &items);
                Things::from([self.object(site, Shape::Mutable, &Things::from([pair]))])
            }
            Method::Collects => Things::from([self.object(site, Shape::Mutable, &(&items | &their_items))]),
            Method::Iterates => {
                items.insert(PLAIN);
                Things::from([self.object(site, Shape::Iterator, &items)])
            }
            Method::Unknown => {
                let mut objects = receivers.clone();
                objects.retain(|id| *id != PLAIN && !matches!(self.heap.thing(*id), Thing::Cached { .. }));
                // A list has no such method, so the receiver is a string or a number after all.
                objects.retain(|id| !matches!(self.heap.shape(*id), Some(Shape::Frozen | Shape::Mutable)));
                if objects.is_empty() {
                    return Things::from([PLAIN]);
                }
                let given = self.exposed(&given);
                self.change_collections(&objects, &given, ChangeKind::Edit, false, site);
                let mut items = &self.exposed(&items) | &given;
                items.extend([PLAIN, self.object(site, Shape::Opaque, &items)]);
                items
            }
        }
    }
}

/// Whether a library's name stands for a value, and not for a function.
fn is_data(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    let is_constant = name.chars().all(|letter| !letter.is_lowercase());
    let values = ["math.", "string.", "sys.maxsize", "sys.stderr", "sys.stdout", "typing."];
    is_constant || values.iter().any(|prefix| path.starts_with(prefix))
}
