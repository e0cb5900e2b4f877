//! Follows statements and assignments.

use ruff_python_ast as ast;
use ruff_python_ast::visitor::{self, Visitor};

use super::expressions::place_in_tuple;
use super::heap::{Id, PLAIN, Phase, RAISED, RESULT, Site, Thing, Things};
use super::library::{self, Effect, Shape};
use super::trace::{ChangeKind, Code, Tracer};
use crate::ruff::bindings::Bindings;
use crate::ruff::{MODULE_NAME, names};

/// The attribute of a class that holds its bases. No Python name has a space.
pub const BASES: &str = "the bases";

impl<'a> Tracer<'a> {
    pub fn block(&mut self, block: &'a [ast::Stmt]) {
        for stmt in block {
            stacker::maybe_grow(64 << 10, 1 << 20, || self.stmt(stmt));
        }
    }

    /// Goes through a block that may run any number of times, or only in part.
    fn branch(&mut self, block: &'a [ast::Stmt]) {
        self.forget_latest(block);
        self.block(block);
        self.forget_latest(block);
    }

    fn forget_latest(&mut self, block: &[ast::Stmt]) {
        if self.latest.is_empty() {
            return;
        }
        for (name, ..) in Bindings::of(block).bound {
            let variable = self.holder(&name);
            self.latest.remove(&variable);
        }
    }

    pub fn stmt(&mut self, stmt: &'a ast::Stmt) {
        use ast::Stmt as S;
        let whole = std::slice::from_ref(stmt);
        match stmt {
            S::Expr(statement) => _ = self.expr(&statement.value),
            S::Assign(assign) => self.assignment(&assign.targets, &assign.value),
            S::AnnAssign(assign) => {
                self.annotation(&assign.annotation);
                if let Some(value) = &assign.value {
                    self.assignment(std::slice::from_ref(&assign.target), value);
                }
            }
            S::TypeAlias(alias) => self.assign(&alias.name, &Things::from([PLAIN])),
            S::AugAssign(update) => self.update(update),
            S::Delete(delete) => {
                for target in &delete.targets {
                    self.assign(target, &Things::new());
                }
            }
            S::Return(result) => {
                if let Some(value) = &result.value {
                    let value = self.decisive(value);
                    self.give_back(&value);
                }
            }
            S::If(branch) => self.conditional(branch),
            S::While(repeat) => {
                self.forget_latest(whole);
                self.decisive(&repeat.test);
                self.branch(&repeat.body);
                self.branch(&repeat.orelse);
            }
            S::For(each) => {
                let iterable = self.expr(&each.iter);
                let items = self.items(&iterable, self.site(&*each.iter));
                self.forget_latest(whole);
                self.assign(&each.target, &items);
                self.flow.written.insert(RESULT);
                self.end_statement();
                self.block(&each.body);
                self.forget_latest(whole);
                self.branch(&each.orelse);
            }
            S::With(with) => {
                for item in &with.items {
                    let mut entered = self.decisive(&item.context_expr);
                    entered.extend(self.contents(&entered));
                    if let Some(target) = &item.optional_vars {
                        self.assign(target, &entered);
                    }
                }
                self.branch(&with.body);
            }
            S::Try(attempt) => self.attempt(attempt),
            S::Match(choice) => self.choice(choice, whole),
            S::Assert(claim) => {
                self.guard(&claim.test);
                if let Some(message) = &claim.msg {
                    self.raise(message);
                }
            }
            S::Raise(raise) => {
                for value in raise.exc.iter().chain(&raise.cause) {
                    self.raise(value);
                }
            }
            S::FunctionDef(def) => {
                if let Some(returns) = &def.returns {
                    self.annotation(returns);
                }
                let function = self.define(Code::Def(def), self.site(def));
                let decorated = self.decorate(function, &def.decorator_list);
                self.bind(&def.name, &decorated, self.site(&def.name));
            }
            S::ClassDef(class) => self.class(class),
            S::Import(import) => self.import(import),
            S::ImportFrom(import) => self.import_from(import),
            S::Global(_)
            | S::Nonlocal(_)
            | S::Pass(_)
            | S::Break(_)
            | S::Continue(_)
            | S::IpyEscapeCommand(_) => {}
        }
        self.end_statement();
    }

    pub fn annotation(&mut self, annotation: &'a ast::Expr) {
        let acts = |part: &ast::Expr| part.is_call_expr() || part.is_named_expr();
        if ast::helpers::any_over_expr(annotation, acts) {
            self.expr(annotation);
        }
    }

    fn conditional(&mut self, branch: &'a ast::StmtIf) {
        if branch.elif_else_clauses.is_empty() && branch.body.iter().all(|stmt| self.only_prints(stmt)) {
            self.expr(&branch.test);
            self.end_statement();
        } else if branch.elif_else_clauses.is_empty() && matches!(&branch.body[..], [ast::Stmt::Raise(_)]) {
            self.guard(&branch.test);
        } else {
            self.decisive(&branch.test);
        }
        let before = self.latest.clone();
        self.block(&branch.body);
        for clause in &branch.elif_else_clauses {
            self.latest.clone_from(&before);
            if let Some(test) = &clause.test {
                self.decisive(test);
            }
            self.block(&clause.body);
        }
        self.latest = before;
        self.forget_latest(&branch.body);
        for clause in &branch.elif_else_clauses {
            self.forget_latest(&clause.body);
        }
    }

    fn only_prints(&mut self, stmt: &'a ast::Stmt) -> bool {
        let Some(call) = stmt.as_expr_stmt().and_then(|statement| statement.value.as_call_expr()) else {
            return false;
        };
        let prints =
            |thing: &Thing| matches!(thing, Thing::Library(path) if library::effect(path) == Effect::Prints);
        self.expr(&call.func).iter().all(|callee| prints(self.heap.thing(*callee)))
    }

    fn attempt(&mut self, attempt: &'a ast::StmtTry) {
        self.record.catches.insert(self.phase());
        let outer = std::mem::replace(&mut self.in_try, true);
        self.branch(&attempt.body);
        self.in_try = outer;
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            if let Some(name) = &handler.name {
                let raised = self.heap.held_by(RAISED).clone();
                let mut caught = self.heap.within(raised);
                let exception = self.object(self.site(name), Shape::Opaque, &caught);
                caught.insert(exception);
                self.bind(name, &caught, self.site(name));
            }
            self.branch(&handler.body);
        }
        self.branch(&attempt.orelse);
        self.branch(&attempt.finalbody);
    }

    fn raise(&mut self, value: &'a ast::Expr) {
        let value = self.guard(value);
        self.heap.put(RAISED, &value);
    }

    fn choice(&mut self, choice: &'a ast::StmtMatch, whole: &[ast::Stmt]) {
        let subject = self.decisive(&choice.subject);
        for case in &choice.cases {
            self.forget_latest(whole);
            let mut pattern = Pattern::default();
            pattern.visit_pattern(&case.pattern);
            let mut parts = self.heap.within(subject.iter().copied());
            if pattern.has_class {
                let attributes: Vec<Id> = parts.iter().flat_map(|part| self.heap.attributes(*part)).collect();
                for attribute in attributes {
                    self.read(attribute, self.site(case));
                    parts.extend(self.heap.held_by(attribute));
                }
            }
            parts.insert(self.object(self.site(case), Shape::Mutable, &parts));
            for name in pattern.captures {
                self.bind(name, &parts, self.site(name));
            }
            for value in pattern.values.into_iter().chain(case.guard.as_deref()) {
                self.decisive(value);
            }
            self.block(&case.body);
        }
        self.forget_latest(whole);
    }

    fn assignment(&mut self, targets: &'a [ast::Expr], value: &'a ast::Expr) {
        let value = self.expr(value);
        for target in targets {
            self.assign(target, &value);
        }
    }

    pub fn assign(&mut self, target: &'a ast::Expr, value: &Things) {
        self.store(target, value, ChangeKind::Overwrite);
    }

    fn store(&mut self, target: &'a ast::Expr, value: &Things, kind: ChangeKind) {
        let site = self.site(target);
        match target {
            ast::Expr::Name(name) => self.store_name(&name.id, value, kind, site),
            ast::Expr::Tuple(ast::ExprTuple { elts, .. }) | ast::Expr::List(ast::ExprList { elts, .. }) => {
                self.items(value, site);
                for (index, inner) in elts.iter().enumerate() {
                    let mut items = Things::new();
                    for &owner in value {
                        let name = place_in_tuple(index, elts.len());
                        match self.heap.find(&Thing::Attribute { owner, name }) {
                            Some(place) => items.extend(self.heap.held_by(place)),
                            None => items.extend(self.contents(&Things::from([owner]))),
                        }
                    }
                    self.assign(inner, &items);
                }
            }
            ast::Expr::Starred(starred) => {
                let list = self.object(site, Shape::Mutable, value);
                self.assign(&starred.value, &Things::from([list]));
            }
            ast::Expr::Attribute(field) => {
                let owners = self.expr(&field.value);
                self.store_attribute(&owners, &field.attr, value, kind, site);
            }
            ast::Expr::Subscript(subscript) => {
                let collections = self.expr(&subscript.value);
                let mut stored = self.expr(&subscript.slice);
                if subscript.slice.is_slice_expr() {
                    stored.extend(self.items(value, site));
                } else {
                    stored.extend(value);
                }
                for owner in self.namespaces(&collections) {
                    if let Some(name) = subscript.slice.as_string_literal_expr() {
                        self.store_attribute(&Things::from([owner]), name.value.to_str(), value, kind, site);
                    }
                }
                self.change_collections(&collections, &stored, kind, true, site);
            }
            _ => {}
        }
    }

    pub fn bind(&mut self, name: &str, value: &Things, site: Site) {
        self.store_name(name, value, ChangeKind::Overwrite, site);
    }

    fn store_name(&mut self, name: &str, value: &Things, kind: ChangeKind, site: Site) {
        let variable = self.holder(name);
        self.change(variable, value, kind, true, site);
        // Only a function's own variable keeps its value until the next statement.
        let frame = &self.frames[self.frame];
        let is_own =
            matches!(self.heap.thing(variable), Thing::Variable { frame, .. } if *frame == self.frame);
        if is_own && matches!(frame.code, Code::Def(_)) && !frame.scope.shared.contains(name) {
            self.latest.insert(variable, value.clone());
        }
    }

    pub fn store_attribute(
        &mut self,
        owners: &Things,
        name: &str,
        value: &Things,
        kind: ChangeKind,
        site: Site,
    ) {
        if library::is_reflective_attribute(name) {
            self.reflection(site, format!("`{name}`"));
        }
        let is_sure = owners.iter().all(|owner| *owner == PLAIN || self.lasts(*owner));
        for &owner in owners {
            match self.heap.thing(owner) {
                Thing::Marker(_) => continue,
                Thing::Library(_) | Thing::Module(0) => self.reflection(site, "a change to a module"),
                _ => {}
            }
            let attribute = self.heap.attribute(owner, name);
            self.change(attribute, value, kind, is_sure, site);
            for setter in self.properties(owner, name) {
                let mut arguments = value.clone();
                arguments.insert(owner);
                self.call_with(&Things::from([setter]), arguments, site);
            }
        }
    }

    /// Records a change to each of these things that can be changed.
    pub fn change_collections(
        &mut self,
        collections: &Things,
        stored: &Things,
        kind: ChangeKind,
        is_sure: bool,
        site: Site,
    ) {
        let mut targets = Vec::new();
        for &id in collections {
            match self.heap.thing(id) {
                Thing::Object { shape: Shape::Frozen, .. } => {}
                Thing::Object { .. } | Thing::Instance { .. } => targets.push(id),
                Thing::Library(_) | Thing::Namespace(_) => {
                    self.reflection(site, "a change to a module");
                    targets.push(id);
                }
                _ => {}
            }
        }
        let is_sure = is_sure && targets.iter().all(|target| self.lasts(*target));
        for target in targets {
            // An instance's own `__setitem__` decides what is changed.
            let is_instance = matches!(self.heap.thing(target), Thing::Instance { .. });
            self.change(target, stored, kind, is_sure && !is_instance, site);
        }
    }

    fn update(&mut self, update: &'a ast::StmtAugAssign) {
        use ast::Operator as O;
        let site = self.site(&*update.target);
        let old = self.expr(&update.target);
        let operand = self.expr(&update.value);
        let may_be_number = old.contains(&PLAIN);
        // A number cannot be added to a list, though a string can.
        let adds_number =
            may_be_number && operand == Things::from([PLAIN]) && !update.value.is_string_literal_expr();
        let in_place = match update.op {
            O::Add | O::Sub | O::BitAnd | O::BitOr | O::BitXor => !adds_number,
            O::Mult => true,
            _ => false,
        };
        let mut new = self.combine(&old, &operand, site);
        if in_place {
            let collections = old.iter().copied().filter(|id| self.is_changeable(*id)).collect();
            let added = self.items(&operand, site);
            self.change_collections(&collections, &added, ChangeKind::Edit, !may_be_number, site);
            // A list that is changed in place stays the same list.
            if collections == old {
                new.retain(|id| self.heap.shape(*id).is_none());
            }
            new.extend(collections);
        }
        self.store(&update.target, &new, ChangeKind::Edit);
    }

    fn is_changeable(&self, id: Id) -> bool {
        match self.heap.thing(id) {
            Thing::Object { shape, .. } => *shape != Shape::Frozen,
            thing => matches!(thing, Thing::Instance { .. }),
        }
    }

    fn class(&mut self, class: &'a ast::StmtClassDef) {
        let site = self.site(class);
        let id = self.heap.id(Thing::Class { site, made: self.phase() });
        self.definitions.insert(site, Code::Class(class));
        if !class.keywords().is_empty() {
            self.reflection(site, "a class with keywords");
        }
        for base in class.bases() {
            let base = self.expr(base);
            let bases = self.heap.attribute(id, BASES);
            self.heap.put(bases, &base);
        }
        self.end_statement();
        let outer = self.frame;
        self.frame = self.open_frame(Code::Class(class), site, self.phase(), Some(outer));
        if let Some(hook) = self.frames[self.frame].scope.own.iter().find(|name| library::is_hook(name)) {
            self.reflection(site, format!("`{hook}`"));
        }
        self.block(&class.body);
        self.frame = outer;
        let decorated = self.decorate(id, &class.decorator_list);
        self.bind(&class.name, &decorated, self.site(&class.name));
    }

    fn decorate(&mut self, plain: Id, decorators: &'a [ast::Decorator]) -> Things {
        let mut value = Things::from([plain]);
        for decorator in decorators.iter().rev() {
            let callee = self.expr(&decorator.expression);
            value = self.call_on(&callee, vec![value], self.site(decorator));
        }
        value
    }

    /// The module beside the file, or the library, that has this dotted name.
    pub fn module(&mut self, path: &str) -> Id {
        match self.modules.iter().position(|module| module.name == path) {
            Some(index) => self.heap.id(Thing::Module(index)),
            None => self.heap.id(Thing::Library(path.to_owned())),
        }
    }

    fn note_import(&mut self, path: &str, site: Site) {
        let root = path.split('.').next().unwrap_or(path);
        let is_beside = self.modules.iter().any(|module| module.name == root);
        if is_beside && library::is_standard_module(root) {
            self.reflection(site, format!("the folder's own `{root}`"));
        }
        if root == "__main__" || root == MODULE_NAME || root.is_empty() {
            self.reflection(site, "this kind of import");
        }
        if self.phase() == Phase::Load && (is_beside || !library::exists(path)) {
            self.record.unsure_import.get_or_insert((site, format!("`{path}`")));
        }
    }

    fn import(&mut self, import: &'a ast::StmtImport) {
        for alias in &import.names {
            let site = self.site(alias);
            self.note_import(&alias.name, site);
            let root = alias.name.split('.').next().unwrap_or_default();
            let module = self.module(if alias.asname.is_some() { &alias.name } else { root });
            self.bind(alias.asname.as_deref().unwrap_or(root), &Things::from([module]), site);
        }
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let path = ".".repeat(import.level as usize) + import.module.as_deref().unwrap_or_default();
        let module = self.module(&path);
        for alias in &import.names {
            let site = self.site(alias);
            if &alias.name != "*" {
                self.note_import(&format!("{path}.{}", alias.name), site);
                let value = self.attribute(module, &alias.name, site);
                self.bind(alias.asname.as_ref().unwrap_or(&alias.name), &value, site);
                continue;
            }
            self.note_import(&path, site);
            let names: Vec<String> = match (self.heap.thing(module), names::exports(&path)) {
                (Thing::Module(index), _) => self.frames[*index].scope.own.iter().cloned().collect(),
                (_, Some(exports)) => exports.iter().map(str::to_owned).collect(),
                _ => {
                    self.reflection(site, "a star import");
                    Vec::new()
                }
            };
            for name in names {
                let value = self.attribute(module, &name, site);
                self.bind(&name, &value, site);
            }
        }
    }
}

/// What a `case` binds and compares with.
#[derive(Default)]
struct Pattern<'a> {
    captures: Vec<&'a ast::Identifier>,
    values: Vec<&'a ast::Expr>,
    has_class: bool,
}

impl<'a> Visitor<'a> for Pattern<'a> {
    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        match pattern {
            ast::Pattern::MatchAs(ast::PatternMatchAs { name, .. })
            | ast::Pattern::MatchStar(ast::PatternMatchStar { name, .. })
            | ast::Pattern::MatchMapping(ast::PatternMatchMapping { rest: name, .. }) => {
                self.captures.extend(name)
            }
            ast::Pattern::MatchClass(_) => self.has_class = true,
            _ => {}
        }
        visitor::walk_pattern(self, pattern);
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        self.values.push(expr);
    }
}
