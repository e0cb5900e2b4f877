//! Follows expressions, and finds what each may be.

use ruff_python_ast as ast;
use ruff_python_ast::visitor::{self, Visitor};

use super::heap::{Id, PLAIN, Phase, RESULT, Site, Thing, Things};
use super::library::{self, Shape};
use super::statements::BASES;
use super::trace::{ChangeKind, Code, Tracer};
use crate::ruff::names;

/// A library's dotted name is followed through this many attributes.
const MOST_DOTS: usize = 3;

/// The items of a tuple up to this long are told apart when it is unpacked.
const SHORT_TUPLE: usize = 8;

/// The attribute of a short tuple that holds one of its items.
pub fn place_in_tuple(index: usize, length: usize) -> String {
    format!("item {index} of {length}")
}

impl<'a> Tracer<'a> {
    pub fn expr(&mut self, expr: &'a ast::Expr) -> Things {
        if !self.step(1) {
            return Things::new();
        }
        let site = self.site(expr);
        let value = stacker::maybe_grow(64 << 10, 1 << 20, || self.evaluate(expr, site));
        self.step(value.len());
        for &id in &value {
            match self.heap.thing(id) {
                Thing::Object { .. } | Thing::Library(_) | Thing::Varying(_) => self.read(id, site),
                Thing::Instance { .. } => {
                    self.read(id, site);
                    self.call_special_methods(id, site);
                }
                _ => {}
            }
        }
        value
    }

    fn evaluate(&mut self, expr: &'a ast::Expr, site: Site) -> Things {
        use ast::Expr as E;
        match expr {
            E::Name(name) => self.name(&name.id, site),
            E::Attribute(field) => {
                let mut found = Things::new();
                for owner in self.expr(&field.value) {
                    found.extend(self.attribute(owner, &field.attr, site));
                }
                found
            }
            E::Subscript(subscript) => self.subscript(subscript, site),
            E::Call(call) => self.call_expr(call, site),
            E::Tuple(tuple) if tuple.len() <= SHORT_TUPLE && !tuple.iter().any(E::is_starred_expr) => {
                let id = self.object(site, Shape::Frozen, &Things::new());
                for (index, item) in tuple.iter().enumerate() {
                    let value = self.expr(item);
                    let place = self.heap.attribute(id, &place_in_tuple(index, tuple.len()));
                    self.heap.put(place, &value);
                    self.heap.put(id, &value);
                }
                Things::from([id])
            }
            E::Tuple(tuple) => self.display(tuple, Shape::Frozen, site),
            E::List(list) => self.display(list, Shape::Mutable, site),
            E::Set(set) => self.display(set, Shape::Mutable, site),
            E::Dict(dict) => {
                let mut items = Things::new();
                for item in dict {
                    let value = self.expr(&item.value);
                    match &item.key {
                        Some(key) => items.extend(self.expr(key).union(&value)),
                        None => items.extend(self.items(&value, site)),
                    }
                }
                Things::from([self.object(site, Shape::Mutable, &items)])
            }
            E::Starred(starred) => {
                let value = self.expr(&starred.value);
                self.items(&value, site)
            }
            E::BinOp(binary) => {
                let left = self.expr(&binary.left);
                let right = self.expr(&binary.right);
                if binary.op.is_mult() {
                    let repeated = self.contents(&(&left | &right));
                    self.record.repeated.extend(repeated);
                }
                self.combine(&left, &right, site)
            }
            E::UnaryOp(unary) => {
                let operand = self.expr(&unary.operand);
                if unary.op.is_not() { Things::from([PLAIN]) } else { self.combine(&operand, &operand, site) }
            }
            E::Compare(chain) => {
                let mut operands = self.expr(&chain.left);
                for (op, right) in chain.ops.iter().zip(&chain.comparators) {
                    let right = self.expr(right);
                    if op.is_in() || op.is_not_in() {
                        self.items(&right, site);
                    }
                    operands.extend(right);
                }
                self.offer_to_instances(&operands, &operands);
                Things::from([PLAIN])
            }
            E::BoolOp(chain) => chain.values.iter().flat_map(|value| self.expr(value)).collect(),
            E::If(choice) => {
                self.expr(&choice.test);
                &self.expr(&choice.body) | &self.expr(&choice.orelse)
            }
            E::Named(named) => {
                let value = self.expr(&named.value);
                self.assign(&named.target, &value);
                value
            }
            E::Lambda(lambda) => Things::from([self.define(Code::Lambda(lambda), site)]),
            E::Generator(each) => self.comprehension(&each.generators, [&*each.elt], Shape::Iterator, site),
            E::ListComp(each) => self.comprehension(&each.generators, [&*each.elt], Shape::Mutable, site),
            E::SetComp(each) => self.comprehension(&each.generators, [&*each.elt], Shape::Mutable, site),
            E::DictComp(each) => {
                let items = each.key.as_deref().into_iter().chain([&*each.value]);
                self.comprehension(&each.generators, items, Shape::Mutable, site)
            }
            E::Yield(given) => {
                let value = given.value.as_ref().map(|value| self.expr(value)).unwrap_or_default();
                self.give_out(&value, site)
            }
            E::YieldFrom(given) => {
                let value = self.expr(&given.value);
                let items = self.items(&value, self.site(&*given.value));
                self.give_out(&items, site)
            }
            E::Await(_) => {
                self.reflection(site, "`await`");
                Things::from([PLAIN])
            }
            // Literals, slices and formatted strings.
            _ => {
                visitor::walk_expr(&mut Operands(self), expr);
                Things::from([PLAIN])
            }
        }
    }

    fn name(&mut self, name: &str, site: Site) -> Things {
        let variable = self.holder(name);
        self.read(variable, site);
        if let Some(value) = self.latest.get(&variable) {
            return value.clone();
        }
        let mut value = self.heap.held_by(variable).clone();
        let home = self.home(self.frame, name);
        // A name that a class has not yet bound is looked up in the module.
        if home.is_some_and(|frame| matches!(self.frames[frame].code, Code::Class(_))) {
            let module = self.heap.id(Thing::Module(site.module));
            value.extend(self.attribute(module, name, site));
        }
        if home.is_none() && !self.frames[site.module].scope.own.contains(name) {
            let builtins = self.heap.id(Thing::Library("builtins".to_owned()));
            let added = self.heap.attribute(builtins, name);
            self.read(added, site);
            value.extend(self.heap.held_by(added));
            if names::is_builtin(name) {
                value.insert(self.builtin(name, site));
            }
        }
        value
    }

    fn builtin(&mut self, name: &str, site: Site) -> Id {
        if ["__name__", "__file__", "__doc__", "__debug__"].contains(&name) {
            return PLAIN;
        }
        if names::REFLECTIVE.contains(name) || library::is_special(name) {
            self.reflection(site, format!("`{name}`"));
        }
        self.heap.id(Thing::Library(name.to_owned()))
    }

    pub fn attribute(&mut self, owner: Id, name: &str, site: Site) -> Things {
        if library::is_reflective_attribute(name) {
            self.reflection(site, format!("`{name}`"));
        }
        let thing = self.heap.thing(owner).clone();
        match thing {
            _ if name == "__dict__" => return Things::from([self.heap.id(Thing::Namespace(owner))]),
            Thing::Instance { class, .. } if name == "__class__" => return Things::from([class]),
            // It is data, as in `day.year.real`, and a method of it can do no more than its owner's can.
            Thing::LibraryMethod { receiver, .. } => return self.attribute(receiver, name, site),
            Thing::Method { function, .. } => return self.attribute(function, name, site),
            // It is `property.setter`, which adds another function to the property.
            Thing::Decorated { decorator, .. } => {
                return Things::from([self.heap.id(Thing::Library(decorator))]);
            }
            _ => {}
        }
        let mut found = Things::new();
        if owner != PLAIN {
            let own = self.heap.attribute(owner, name);
            self.read(own, site);
            found.extend(self.heap.held_by(own));
        }
        match thing {
            Thing::Module(index) => {
                let path = format!("{}.{name}", self.modules[index].name);
                if self.modules.iter().any(|module| module.name == path) {
                    found.insert(self.module(&path));
                }
            }
            Thing::Library(path) if path == "builtins" => _ = found.insert(self.builtin(name, site)),
            Thing::Library(path) => {
                let is_long = path.matches('.').count() >= MOST_DOTS;
                let path = if is_long { path } else { format!("{path}.{name}") };
                if path == "sys.modules" {
                    self.reflection(site, "`sys.modules`");
                }
                found.insert(self.heap.id(Thing::Library(path)));
            }
            Thing::Class { .. } => found = self.class_attribute(owner, owner, name, site),
            Thing::Instance { class, .. } => {
                found.extend(self.class_attribute(class, owner, name, site));
                // The fields of a dataclass or a named tuple are not assigned in the source.
                if self.declares_field(class, name) {
                    found.extend(self.heap.held_by(owner));
                }
            }
            Thing::Function { .. } => _ = found.insert(PLAIN),
            _ => {
                found.insert(self.heap.id(Thing::LibraryMethod { receiver: owner, name: name.to_owned() }));
                if self.heap.shape(owner) == Some(Shape::Opaque) {
                    found.extend(self.heap.held_by(owner));
                }
            }
        }
        found
    }

    /// A class and all that it inherits from.
    pub fn lineage(&mut self, class: Id) -> Things {
        let mut found = Things::new();
        let mut waiting = vec![class];
        while let Some(next) = waiting.pop() {
            if found.insert(next) && matches!(self.heap.thing(next), Thing::Class { .. }) {
                let bases = self.heap.attribute(next, BASES);
                waiting.extend(self.heap.held_by(bases));
            }
        }
        found
    }

    fn declares_field(&mut self, class: Id, name: &str) -> bool {
        let declares = |stmt: &ast::Stmt| {
            let target = stmt.as_ann_assign_stmt().and_then(|field| field.target.as_name_expr());
            target.is_some_and(|target| target.id == name)
        };
        self.lineage(class).into_iter().any(|ancestor| match self.heap.thing(ancestor) {
            Thing::Class { site, .. } => {
                matches!(self.definitions.get(site), Some(Code::Class(class)) if class.body.iter().any(declares))
            }
            // It may be a named tuple.
            thing => matches!(thing, Thing::Object { .. }),
        })
    }

    /// What `receiver`, which is `class` or an instance of it, finds under `name` in the class.
    pub fn class_attribute(&mut self, class: Id, receiver: Id, name: &str, site: Site) -> Things {
        let mut found = Things::new();
        let mut is_defined = false;
        let mut has_library_base = false;
        for ancestor in self.lineage(class) {
            if !matches!(self.heap.thing(ancestor), Thing::Class { .. }) {
                has_library_base = true;
                continue;
            }
            let attribute = self.heap.attribute(ancestor, name);
            self.read(attribute, site);
            for value in self.heap.held_by(attribute).clone() {
                is_defined = true;
                found.extend(self.bound(value, class, receiver, site));
            }
        }
        if has_library_base && (!is_defined || library::changes_a_collection(name)) {
            found.insert(self.heap.id(Thing::LibraryMethod { receiver, name: name.to_owned() }));
        }
        found
    }

    /// A value of a class, as it is when it is looked up on `receiver`.
    fn bound(&mut self, value: Id, class: Id, receiver: Id, site: Site) -> Things {
        let id = match self.heap.thing(value).clone() {
            Thing::Function { .. } | Thing::Cached { .. } if receiver != class => {
                self.heap.id(Thing::Method { receiver, function: value })
            }
            Thing::Decorated { function, decorator } => match decorator.as_str() {
                "staticmethod" => function,
                "classmethod" => self.heap.id(Thing::Method { receiver: class, function }),
                _ => return self.call_on(&Things::from([function]), vec![Things::from([receiver])], site),
            },
            _ => value,
        };
        Things::from([id])
    }

    /// The functions of the property that an instance has under this name.
    pub fn properties(&mut self, owner: Id, name: &str) -> Vec<Id> {
        let Thing::Instance { class, .. } = *self.heap.thing(owner) else { return Vec::new() };
        let mut found = Vec::new();
        for ancestor in self.lineage(class) {
            let attribute = self.heap.attribute(ancestor, name);
            for value in self.heap.held_by(attribute) {
                if let Thing::Decorated { function, .. } = self.heap.thing(*value) {
                    found.push(*function);
                }
            }
        }
        found
    }

    /// Any use of an instance may call its operators. They take their operands from it, and leave their
    /// results in it, as if these were its items.
    fn call_special_methods(&mut self, instance: Id, site: Site) {
        let Thing::Instance { class, .. } = *self.heap.thing(instance) else { return };
        for ancestor in self.lineage(class) {
            for attribute in self.heap.attributes(ancestor) {
                let Thing::Attribute { name, .. } = self.heap.thing(attribute) else { continue };
                if !library::is_special(name)
                    || ["__init__", "__post_init__", "__call__"].contains(&name.as_str())
                {
                    continue;
                }
                let mut operands = self.heap.held_by(instance).clone();
                operands.insert(PLAIN);
                for function in self.heap.held_by(attribute).clone() {
                    let method = self.bound(function, class, instance, site);
                    let mut result = self.call_with(&method, operands.clone(), site);
                    result.extend(self.contents(&result));
                    if self.lasts(instance) {
                        result = self.heap.kept(&result);
                    }
                    self.heap.put(instance, &result);
                }
            }
        }
    }

    /// Lets the operators of any instances among `receivers` see these operands.
    pub fn offer_to_instances(&mut self, receivers: &Things, operands: &Things) {
        for &id in receivers {
            if matches!(self.heap.thing(id), Thing::Instance { .. }) {
                self.heap.put(id, operands);
            }
        }
    }

    fn subscript(&mut self, subscript: &'a ast::ExprSubscript, site: Site) -> Things {
        let collections = self.expr(&subscript.value);
        let index = self.expr(&subscript.slice);
        self.offer_to_instances(&collections, &index);
        if subscript.slice.is_slice_expr() {
            return self.combine(&collections, &Things::new(), site);
        }
        let mut found = self.contents(&collections);
        for id in collections {
            match self.heap.thing(id).clone() {
                Thing::Object { shape: Shape::DefaultDict, .. } => {
                    self.change(id, &Things::new(), ChangeKind::Lookup, false, site);
                }
                Thing::Library(path) if path == "sys.modules" => {
                    _ = found.insert(self.heap.id(Thing::Module(0)))
                }
                Thing::Library(_) | Thing::Class { .. } => _ = found.insert(id),
                Thing::Namespace(owner) => {
                    if let Some(name) = subscript.slice.as_string_literal_expr() {
                        found.extend(self.attribute(owner, name.value.to_str(), site));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The owners of the namespaces among these things.
    pub fn namespaces(&self, things: &Things) -> Vec<Id> {
        let mut owners = Vec::new();
        for id in things {
            if let Thing::Namespace(owner) = self.heap.thing(*id) {
                owners.push(*owner);
            }
        }
        owners
    }

    /// What these things hold directly.
    pub fn contents(&self, collections: &Things) -> Things {
        let mut found = Things::new();
        for &id in collections {
            match self.heap.thing(id) {
                Thing::Object { .. } | Thing::Instance { .. } => found.extend(self.heap.held_by(id)),
                Thing::LibraryMethod { receiver, .. } => {
                    found.extend(self.heap.held_by(*receiver));
                    found.insert(PLAIN);
                }
                Thing::Function { .. } | Thing::Cached { .. } | Thing::Method { .. } => {}
                _ => _ = found.insert(PLAIN),
            }
        }
        found
    }

    /// What a loop over these things sees. It uses up any iterator.
    pub fn items(&mut self, iterables: &Things, site: Site) -> Things {
        let is_sure =
            iterables.iter().all(|id| self.heap.shape(*id) == Some(Shape::Iterator) && self.lasts(*id));
        self.use_up(iterables, ChangeKind::UseUp, is_sure, site);
        self.contents(iterables)
    }

    pub fn use_up(&mut self, iterables: &Things, kind: ChangeKind, is_sure: bool, site: Site) {
        for &id in iterables {
            if self.heap.shape(id) == Some(Shape::Iterator) && self.lasts(id) && self.phase() != Phase::Load {
                self.read(id, site);
                self.change(id, &Things::new(), kind, is_sure, site);
            }
        }
    }

    /// The result of an operator: a number, or a new collection with the items of its operands.
    pub fn combine(&mut self, left: &Things, right: &Things, site: Site) -> Things {
        let operands = left | right;
        self.offer_to_instances(&operands, &operands);
        let items = self.contents(&operands);
        let mut result = Things::new();
        for &id in &operands {
            match self.heap.thing(id) {
                Thing::Object { shape: Shape::Frozen, .. } => {
                    _ = result.insert(self.object(site, Shape::Frozen, &items))
                }
                Thing::Object { .. } | Thing::LibraryMethod { .. } => {
                    result.insert(self.object(site, Shape::Mutable, &items));
                }
                Thing::Instance { .. } => result.extend(self.heap.held_by(id)),
                _ => {}
            }
        }
        let may_be_plain =
            |side: &Things| side.is_empty() || side.iter().any(|id| self.heap.shape(*id).is_none());
        if !operands.is_empty() && may_be_plain(left) && may_be_plain(right) {
            result.insert(PLAIN);
        }
        result
    }

    fn display(
        &mut self,
        elements: impl IntoIterator<Item = &'a ast::Expr>,
        shape: Shape,
        site: Site,
    ) -> Things {
        let items = elements.into_iter().flat_map(|element| self.expr(element)).collect();
        Things::from([self.object(site, shape, &items)])
    }

    fn comprehension(
        &mut self,
        clauses: &'a [ast::Comprehension],
        results: impl IntoIterator<Item = &'a ast::Expr>,
        shape: Shape,
        site: Site,
    ) -> Things {
        let outer = self.frame;
        let inner = self.open_frame(Code::Comprehension(clauses), site, self.phase(), Some(outer));
        let mut latest = None;
        for clause in clauses {
            // The first iterable belongs to the scope around.
            let iterable = self.expr(&clause.iter);
            let items = self.items(&iterable, self.site(&clause.iter));
            self.frame = inner;
            // The rest of a generator runs later, when the variables may have other values.
            if shape == Shape::Iterator && latest.is_none() {
                latest = Some(std::mem::take(&mut self.latest));
            }
            self.assign(&clause.target, &items);
            for test in &clause.ifs {
                self.expr(test);
            }
        }
        let items = results.into_iter().flat_map(|result| self.expr(result)).collect();
        self.frame = outer;
        if let Some(latest) = latest {
            self.latest = latest;
        }
        Things::from([self.object(site, shape, &items)])
    }

    fn give_out(&mut self, values: &Things, site: Site) -> Things {
        self.flow.written.insert(RESULT);
        self.record.yields.insert((self.frame, site));
        self.give_back(values);
        // Whatever is sent to the generator is among its items too.
        let generator = self.object(self.frames[self.frame].site, Shape::Iterator, values);
        self.heap.held_by(generator).clone()
    }
}

/// Goes through the expressions directly inside one.
struct Operands<'t, 'a>(&'t mut Tracer<'a>);

impl<'a> Visitor<'a> for Operands<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        self.0.expr(expr);
    }
}
