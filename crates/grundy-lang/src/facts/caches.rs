//! Knows the two plain ways to write a true cache, whose contents no earlier call can affect.
//!
//! A memo is filled and read at one key, which holds all that the value is worked out from:
//!
//! ```python
//! if n not in MEMO:
//!     MEMO[n] = work(n)
//! return MEMO[n]
//! ```
//!
//! A growing table is extended from itself alone, and is read only after that, as far as it has been grown:
//!
//! ```python
//! while FIB[-1] < n:
//!     FIB.append(FIB[-1] + FIB[-2])
//! return [n - f for f in FIB if f <= n]
//! ```
//!
//! A cache that is written in another way is not refused. It is checked as it runs.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::helpers::any_over_body;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Operator};

use super::heap::{Id, PLAIN, Phase, Site, Thing, Things};
use super::library::{self, Effect, Shape};
use super::trace::{Change, ChangeKind, Code, Tracer};
use crate::ruff::bindings::{Bindings, Mentions};
use crate::ruff::span;
use crate::source::Span;

pub struct Caches {
    memos: Things,
    /// Each growing table, and the loop that grows it.
    growing: BTreeMap<Id, Site>,
    /// The `defaultdict`s that are read only by `thing[key]`, and whose default is always the same.
    only_indexed: Things,
}

impl Caches {
    pub fn find(tracer: &Tracer<'_>) -> Self {
        let mut caches = Self { memos: Things::new(), growing: BTreeMap::new(), only_indexed: Things::new() };
        let mut uses = Uses::default();
        for (module, parsed) in tracer.modules.iter().enumerate() {
            uses.module = module;
            uses.visit_body(parsed.suite.unwrap_or_default());
        }
        let finder = Finder { tracer, uses: uses.found };
        for (frame, its) in tracer.frames.iter().enumerate() {
            if let (Code::Def(def), Phase::Call(_)) = (its.code, its.phase) {
                finder.search(&Function::new(tracer, frame, def), &def.body, &mut caches);
            }
        }
        for change in tracer.record.changes.iter().filter(|change| change.kind == ChangeKind::Lookup) {
            let is_indexed = |site: Site| matches!(finder.uses.get(&site), Some(Use::Indexed(_)));
            if finder.sites(change.target).all(is_indexed) && finder.has_fixed_default(change.target) {
                caches.only_indexed.insert(change.target);
            }
        }
        caches
    }

    /// Whether `reader` gives the same results with this change as without it.
    pub fn excuse(&self, tracer: &Tracer<'_>, change: &Change, reader: Phase) -> bool {
        if self.memos.contains(&change.target) {
            return true;
        }
        if let Some(growth) = self.growing.get(&change.target) {
            // A reader that does not grow the table relies on another to have done so.
            return tracer.record.changes.iter().any(|own| own.phase == reader && growth.contains(own.site));
        }
        change.kind == ChangeKind::Lookup && self.only_indexed.contains(&change.target)
    }
}

/// A function in one phase.
struct Function<'a> {
    def: &'a ast::StmtFunctionDef,
    module: usize,
    /// The variables in sight that may differ from call to call.
    varying: BTreeSet<String>,
    /// How often each variable is assigned.
    assignments: BTreeMap<String, usize>,
    /// The variables that a nested function or a `:=` assigns.
    shared: BTreeSet<String>,
}

impl<'a> Function<'a> {
    fn new(tracer: &Tracer<'a>, frame: usize, def: &'a ast::StmtFunctionDef) -> Self {
        let mut varying = BTreeSet::new();
        for name in names_in(&def.body) {
            let Some(home) = tracer.home(frame, &name) else { continue };
            let variable = tracer.heap.find(&Thing::Variable { frame: home, name: name.clone() });
            let values = variable.map(|variable| tracer.heap.held_by(variable)).cloned().unwrap_or_default();
            let is_fixed = values.len() == 1 && values.iter().all(|id| is_single(tracer, *id));
            if !is_fixed {
                varying.insert(name);
            }
        }
        let mut assignments = BTreeMap::new();
        for (name, ..) in Bindings::of(&def.body).bound {
            *assignments.entry(name).or_default() += 1;
        }
        let shared = tracer.frames[frame].scope.shared.clone();
        Self { def, module: tracer.frames[frame].site.module, varying, assignments, shared }
    }

    fn site(&self, span: Span) -> Site {
        Site { module: self.module, span }
    }

    /// The variables that can be told from the value of a key.
    fn told_by(&self, key: &ast::Expr, told: &mut BTreeSet<String>) {
        match key {
            ast::Expr::Name(name) => {
                let is_parameter = self.def.parameters.includes(&name.id);
                let assignments = self.assignments.get(name.id.as_str()).copied().unwrap_or(0);
                if assignments + usize::from(is_parameter) > 1 || !told.insert(name.id.to_string()) {
                    return;
                }
                for assign in self.def.body.iter().filter_map(ast::Stmt::as_assign_stmt) {
                    if matches!(&assign.targets[..], [ast::Expr::Name(target)] if target.id == name.id) {
                        self.told_by(&assign.value, told);
                    }
                }
            }
            ast::Expr::Tuple(tuple) => {
                for item in tuple {
                    self.told_by(item, told);
                }
            }
            ast::Expr::Call(call) if is_name(&call.func, "tuple") => {
                if let [row] = &call.arguments.args[..] {
                    self.told_by(row, told);
                }
            }
            _ => {}
        }
    }

    /// Whether the key tells all the varying values that the function is given.
    fn is_decided_by(&self, told: &BTreeSet<String>) -> bool {
        self.varying.iter().all(|name| {
            told.contains(name) || self.assignments.contains_key(name) && !self.def.parameters.includes(name)
        })
    }

    /// The variables that `stmt` assigns, if nothing outside it mentions them.
    fn private_to(&self, stmt: &ast::Stmt) -> Option<BTreeSet<String>> {
        let own: BTreeSet<String> =
            Bindings::of(std::slice::from_ref(stmt)).bound.into_iter().map(|(name, ..)| name).collect();
        let is_outside = |expr: &ast::Expr| {
            expr.as_name_expr()
                .is_some_and(|name| own.contains(name.id.as_str()) && !covers(span(stmt), span(name)))
        };
        let is_shared = any_over_body(&self.def.body, is_outside)
            || own.iter().any(|name| self.def.parameters.includes(name));
        (!is_shared).then_some(own)
    }

    /// Whether `expr` is arithmetic on variables that keep their values all through `block`.
    fn is_unchanged(&self, expr: &ast::Expr, block: &[ast::Stmt]) -> bool {
        match expr {
            ast::Expr::NumberLiteral(_) => true,
            ast::Expr::BinOp(binary) => {
                self.is_unchanged(&binary.left, block) && self.is_unchanged(&binary.right, block)
            }
            ast::Expr::Name(name) => {
                let assignments = self.assignments.get(name.id.as_str()).copied().unwrap_or(0);
                let is_parameter = self.def.parameters.includes(&name.id);
                let assigns = |part: &ast::Expr| {
                    part.as_name_expr().is_some_and(|found| found.id == name.id && !found.ctx.is_load())
                };
                assignments + usize::from(is_parameter) <= 1
                    && !self.shared.contains(name.id.as_str())
                    && !any_over_body(block, assigns)
            }
            _ => false,
        }
    }

    /// Whether the function has ruled out a negative `index` by the time that it reaches `stmt`.
    fn rules_out_negative(&self, index: &ast::Expr, stmt: &ast::Stmt) -> bool {
        let compares = |test: &ast::Expr, ops: [CmpOp; 2]| {
            let Some(compare) = test.as_compare_expr() else { return false };
            let ([op], [least]) = (&*compare.ops, &*compare.comparators) else { return false };
            ops.contains(op) && same(&compare.left, index) && whole_number(least).is_some()
        };
        let mut earlier = self.def.body.iter().take_while(|earlier| span(*earlier).end <= span(stmt).start);
        earlier.any(|earlier| match earlier {
            ast::Stmt::Assert(claim) => compares(&claim.test, [CmpOp::Gt, CmpOp::GtE]),
            ast::Stmt::If(branch) => {
                matches!(branch.body.last(), Some(ast::Stmt::Return(_) | ast::Stmt::Raise(_)))
                    && compares(&branch.test, [CmpOp::Lt, CmpOp::LtE])
            }
            _ => false,
        })
    }

    /// Whether `block` mentions no varying name but these.
    fn uses_only(&self, block: &[ast::Stmt], allowed: &BTreeSet<String>) -> bool {
        names_in(block).iter().all(|name| !self.varying.contains(name) || allowed.contains(name))
    }
}

/// Whether a thing stands for one object, which is there before any call.
fn is_single(tracer: &Tracer<'_>, id: Id) -> bool {
    if id == PLAIN || !tracer.lasts(id) {
        return false;
    }
    // An item of a table stands for all its items.
    let is_item =
        |holder: Id| tracer.heap.shape(holder).is_some() && tracer.heap.held_by(holder).contains(&id);
    !(0..tracer.heap.len()).any(is_item)
}

/// One place in a memo: `table[key]`, or `table[key][key]`.
struct Entry<'a> {
    /// The expression that stands for the collection which is changed.
    table: &'a ast::Expr,
    key: &'a ast::Expr,
}

impl<'a> Entry<'a> {
    /// The entry that a test asks about, and whether the test holds when that entry is filled.
    fn tested(test: &'a ast::Expr) -> Option<(Self, bool)> {
        let compare = test.as_compare_expr()?;
        let ([op], [right]) = (&*compare.ops, &*compare.comparators) else { return None };
        if matches!(op, CmpOp::In | CmpOp::NotIn) {
            return Some((Self { table: right, key: &compare.left }, *op == CmpOp::In));
        }
        let subscript = compare.left.as_subscript_expr()?;
        let is_filled = match op {
            CmpOp::Is | CmpOp::IsNot if right.is_none_literal_expr() => *op == CmpOp::IsNot,
            CmpOp::Eq | CmpOp::NotEq if is_negative(right) => *op == CmpOp::NotEq,
            CmpOp::Lt | CmpOp::GtE if is_zero(right) => *op == CmpOp::GtE,
            _ => return None,
        };
        Some((Self { table: &subscript.value, key: &subscript.slice }, is_filled))
    }

    fn is(&self, expr: &ast::Expr) -> bool {
        expr.as_subscript_expr()
            .is_some_and(|subscript| same(&subscript.value, self.table) && same(&subscript.slice, self.key))
    }

    /// The value and the other targets of a statement that fills this entry.
    fn filled_by<'s>(&self, stmt: &'s ast::Stmt) -> Option<&'s ast::StmtAssign> {
        stmt.as_assign_stmt().filter(|assign| assign.targets.iter().any(|target| self.is(target)))
    }

    /// The places where `block` fills this entry as its last act, and where it then returns it.
    /// `next` is the statement after the block.
    fn last_acts(&self, block: &[ast::Stmt], next: Option<&ast::Stmt>, is_last: bool, found: &mut Vec<Span>) {
        for (index, stmt) in block.iter().enumerate() {
            let after = block.get(index + 1).or(next);
            let is_last = is_last && index + 1 == block.len();
            if let Some(assign) = self.filled_by(stmt) {
                let returned =
                    after.and_then(ast::Stmt::as_return_stmt).and_then(|stmt| stmt.value.as_deref());
                let is_stored = |value: &ast::Expr| {
                    let is_plain = value.is_name_expr() || value.is_literal_expr();
                    is_plain && same(value, &assign.value)
                        || assign.targets.iter().any(|target| same(value, target))
                };
                if is_last || returned.is_some_and(is_stored) {
                    found
                        .extend(assign.targets.iter().chain(returned).filter(|expr| self.is(expr)).map(span));
                }
                continue;
            }
            match stmt {
                ast::Stmt::If(branch) => {
                    self.last_acts(&branch.body, after, is_last, found);
                    for clause in &branch.elif_else_clauses {
                        self.last_acts(&clause.body, after, is_last, found);
                    }
                }
                ast::Stmt::For(ast::StmtFor { body, .. }) | ast::Stmt::While(ast::StmtWhile { body, .. }) => {
                    self.last_acts(body, None, false, found);
                }
                _ => {}
            }
        }
    }
}

/// How far a loop extends a table.
enum Extent<'a> {
    /// Until it has an item at this index.
    Index(&'a ast::Expr),
    /// Until it has all the items up to this value.
    Value(&'a ast::Expr),
}

impl<'a> Extent<'a> {
    /// The extent of the loop `stmt`, which appends `item` to `table`.
    fn of(stmt: &'a ast::Stmt, table: &ast::Expr, item: &ast::Expr) -> Option<Self> {
        if let ast::Stmt::For(each) = stmt {
            // The counter is then the length of the table.
            let range = each.iter.as_call_expr().filter(|call| is_name(&call.func, "range"))?;
            let [first, end] = &range.arguments.args[..] else { return None };
            if !is_length_of(first, table) {
                return None;
            }
            return without_one(end).map(Self::Index);
        }
        let test = stmt.as_while_stmt()?.test.as_compare_expr()?;
        let ([op @ (CmpOp::Lt | CmpOp::LtE)], [limit]) = (&*test.ops, &*test.comparators) else {
            return None;
        };
        if is_length_of(&test.left, table) {
            let last = if *op == CmpOp::LtE { limit } else { without_one(limit)? };
            return Some(Self::Index(last));
        }
        let is_next_item = *op == CmpOp::LtE && same(&test.left, item);
        if (is_last_of(&test.left, table) || is_next_item) && rises(item, table) {
            return Some(Self::Value(limit));
        }
        None
    }
}

/// The `n` of `n + 1`.
fn without_one(expr: &ast::Expr) -> Option<&ast::Expr> {
    let sum = expr.as_bin_op_expr()?;
    if sum.op.is_add() && whole_number(&sum.right) == Some(1) { Some(&sum.left) } else { None }
}

/// Whether appending `item` over and over keeps a table of positive numbers in rising order.
fn rises(item: &ast::Expr, table: &ast::Expr) -> bool {
    let reads_items = ast::helpers::any_over_expr(item, ast::Expr::is_subscript_expr);
    is_positive(item, table) && (!reads_items || builds_on_last(item, table))
}

/// Whether `expr` only adds and multiplies positive numbers, the table's items and its length.
fn is_positive(expr: &ast::Expr, table: &ast::Expr) -> bool {
    match expr {
        ast::Expr::BinOp(binary) => {
            matches!(binary.op, Operator::Add | Operator::Mult | Operator::Pow | Operator::LShift)
                && is_positive(&binary.left, table)
                && is_positive(&binary.right, table)
        }
        ast::Expr::Subscript(item) => same(&item.value, table),
        _ => is_length_of(expr, table) || whole_number(expr).is_some_and(|number| number > 0),
    }
}

/// Whether the last item of the table is a term or a factor of `expr`.
fn builds_on_last(expr: &ast::Expr, table: &ast::Expr) -> bool {
    let ast::Expr::BinOp(binary) = expr else { return is_last_of(expr, table) };
    let commutes = matches!(binary.op, Operator::Add | Operator::Mult);
    builds_on_last(&binary.left, table) || commutes && builds_on_last(&binary.right, table)
}

struct Finder<'t, 'a> {
    tracer: &'t Tracer<'a>,
    uses: BTreeMap<Site, Use<'a>>,
}

impl<'a> Finder<'_, 'a> {
    fn search(&self, function: &Function<'a>, block: &'a [ast::Stmt], caches: &mut Caches) {
        for (index, stmt) in block.iter().enumerate() {
            match stmt {
                ast::Stmt::If(branch) => {
                    caches.memos.extend(self.memo(function, block, index).unwrap_or_default());
                    self.search(function, &branch.body, caches);
                    for clause in &branch.elif_else_clauses {
                        self.search(function, &clause.body, caches);
                    }
                }
                ast::Stmt::For(ast::StmtFor { body, .. }) | ast::Stmt::While(ast::StmtWhile { body, .. }) => {
                    for table in self.growing(function, &block[index..]).unwrap_or_default() {
                        caches.growing.insert(table, function.site(span(stmt)));
                    }
                    self.search(function, body, caches);
                }
                _ => {}
            }
        }
    }

    /// The collections of the memo, if `block[index]` is the test of one.
    fn memo(&self, function: &Function<'a>, block: &'a [ast::Stmt], index: usize) -> Option<Things> {
        let stmt = &block[index];
        let rest = &block[index + 1..];
        let branch = stmt.as_if_stmt()?;
        let (entry, is_filled) = Entry::tested(&branch.test)?;
        let mut told = BTreeSet::new();
        function.told_by(entry.key, &mut told);
        let mut tables = self.read_at(function.site(span(entry.table)))?;
        if let ast::Expr::Subscript(row) = entry.table {
            if !tables.is_disjoint(&self.tracer.record.repeated) {
                return None;
            }
            function.told_by(&row.slice, &mut told);
            tables.extend(self.read_at(function.site(span(&*row.value)))?);
        }
        let is_decided = std::ptr::eq(block, &function.def.body[..]) && function.is_decided_by(&told);
        let mut allowed = vec![span(&*branch.test)];
        if is_filled {
            let [ast::Stmt::Return(ast::StmtReturn { value: Some(value), .. })] = &branch.body[..] else {
                return None;
            };
            if !is_decided || !entry.is(value) || Bindings::of(&function.def.body).yields {
                return None;
            }
            allowed.push(span(&**value));
            for clause in &branch.elif_else_clauses {
                entry.last_acts(&clause.body, rest.first(), false, &mut allowed);
            }
            entry.last_acts(rest, None, false, &mut allowed);
        } else {
            told.extend(function.private_to(stmt)?);
            // Nothing but the entry may show that the block was run.
            let is_closed = branch.elif_else_clauses.is_empty() && !leaves(&branch.body);
            let changes_variable = function.varying.iter().any(|name| {
                !told.contains(name)
                    && any_over_body(&branch.body, |expr: &ast::Expr| is_receiver(expr, name))
            });
            if !is_closed || changes_variable || !is_decided && !function.uses_only(&branch.body, &told) {
                return None;
            }
            entry.last_acts(&branch.body, None, true, &mut allowed);
            any_over_body(rest, |expr: &ast::Expr| {
                if entry.is(expr) && expr.as_subscript_expr().is_some_and(|read| read.ctx.is_load()) {
                    allowed.push(span(expr));
                }
                false
            });
            // Of these, `table[key] += 1` looks like a read too.
            let filling = function.site(span(stmt));
            if self.changes(&tables).any(|change| !filling.contains(change.site) && !self.clears(change.site))
            {
                return None;
            }
        }
        let is_allowed = |site: Site| match self.uses.get(&site) {
            Some(Use::Cleared) => true,
            Some(Use::PassedTo(callee)) if *callee == function.def.name.as_str() => true,
            _ => allowed.iter().any(|span| function.site(*span).contains(site)),
        };
        tables.iter().flat_map(|table| self.sites(*table)).all(is_allowed).then_some(tables)
    }

    /// The collections of the growing table, if `block` begins with the loop that grows one and has all its reads.
    fn growing(&self, function: &Function<'a>, block: &'a [ast::Stmt]) -> Option<Things> {
        let stmt = block.first()?;
        let body = match stmt {
            ast::Stmt::For(each) if each.orelse.is_empty() => &each.body,
            ast::Stmt::While(repeat) if repeat.orelse.is_empty() => &repeat.body,
            _ => return None,
        };
        let append = body.last()?.as_expr_stmt()?.value.as_call_expr()?;
        let method = append.func.as_attribute_expr().filter(|method| &method.attr == "append")?;
        let table = &*method.value;
        let extent = Extent::of(stmt, table, append.arguments.args.first()?)?;
        let (Extent::Index(bound) | Extent::Value(bound)) = extent;
        if !function.is_unchanged(bound, block) || !function.is_unchanged(table, block) {
            return None;
        }
        if leaves(body) || !function.uses_only(body, &function.private_to(stmt)?) {
            return None;
        }
        let tables = self.read_at(function.site(span(table)))?;
        if self.changes(&tables).any(|change| change.site != function.site(span(append))) {
            return None;
        }
        let is_within_extent = |site: Site| match (self.uses.get(&site), &extent) {
            // A negative index counts from the end, which moves.
            (Some(Use::Indexed(index)), Extent::Index(_)) => {
                same(index, bound) && function.rules_out_negative(index, stmt)
            }
            (Some(Use::UpTo(limit)), Extent::Value(_)) => same(limit, bound),
            _ => false,
        };
        let source = self.tracer.modules[function.module].source;
        let is_allowed = |site: Site| {
            if function.site(span(stmt)).contains(site) {
                return true;
            }
            block.iter().any(|later| self.runs_as_part_of(function.site(span(later)), site))
                && source.slice(site.span) == source.slice(span(table))
                && is_within_extent(site)
        };
        tables.iter().flat_map(|table| self.sites(*table)).all(is_allowed).then_some(tables)
    }

    /// Whether `inner` stands in `outer`, and not in a function that is defined there.
    fn runs_as_part_of(&self, outer: Site, inner: Site) -> bool {
        let mut definitions = self.tracer.definitions.keys();
        outer.contains(inner) && !definitions.any(|nested| outer.contains(*nested) && nested.contains(inner))
    }

    /// Whether a `defaultdict` gives a missing key the same value, whenever it is first asked for.
    fn has_fixed_default(&self, table: Id) -> bool {
        let heap = &self.tracer.heap;
        let Thing::Object { site, .. } = heap.thing(table) else { return false };
        let Some(factories) = self.tracer.record.factories.get(site) else { return false };
        if heap.find(&Thing::Attribute { owner: table, name: "default_factory".to_owned() }).is_some() {
            return false;
        }
        factories.iter().all(|factory| match heap.thing(*factory) {
            Thing::Marker(_) => true,
            Thing::Library(path) => {
                matches!(library::effect(path), Effect::Plain | Effect::Collects(_) | Effect::Groups(_))
            }
            Thing::Function { site, .. } => self.tracer.lasts(*factory) && self.uses_only_constants(*site),
            _ => false,
        })
    }

    /// Whether the code at this place changes nothing, reads nothing that calls change, and calls only the library.
    fn uses_only_constants(&self, code: Site) -> bool {
        let Tracer { heap, record, .. } = self.tracer;
        if record.changes.iter().any(|change| code.contains(change.site)) {
            return false;
        }
        let reads = record.reads.iter().filter(|(.., site)| code.contains(*site));
        heap.within(reads.map(|(id, ..)| *id)).into_iter().all(|id| match heap.thing(id) {
            Thing::Object { site, .. } if code.contains(*site) => true,
            Thing::Object { shape: Shape::Frozen | Shape::Mutable, .. }
            | Thing::Attribute { .. }
            | Thing::Variable { .. } => self.changes(&Things::from([id])).next().is_none(),
            Thing::Marker(_) | Thing::Library(_) => true,
            _ => false,
        })
    }

    /// The lasting collections that calls find at this place.
    fn read_at(&self, site: Site) -> Option<Things> {
        let mut found = Things::new();
        for &(id, phase, at) in &self.tracer.record.reads {
            if at == site
                && matches!(phase, Phase::Call(_))
                && self.tracer.heap.shape(id) == Some(Shape::Mutable)
            {
                found.insert(id);
            }
        }
        (!found.is_empty()).then_some(found)
    }

    /// Where calls get hold of this thing.
    fn sites(&self, thing: Id) -> impl Iterator<Item = Site> {
        let reads = self.tracer.record.reads.iter();
        reads
            .filter(move |(id, phase, _)| *id == thing && matches!(phase, Phase::Call(_)))
            .map(|(.., site)| *site)
    }

    fn changes(&self, things: &Things) -> impl Iterator<Item = &Change> {
        let changes = self.tracer.record.changes.iter();
        changes.filter(|change| things.contains(&change.target) && matches!(change.phase, Phase::Call(_)))
    }

    fn clears(&self, site: Site) -> bool {
        matches!(self.uses.get(&site), Some(Use::Cleared))
    }
}

/// What is done with the value of an expression.
enum Use<'a> {
    /// The item at this index or key is taken.
    Indexed(&'a ast::Expr),
    /// Only the items up to this one are looked at.
    UpTo(&'a ast::Expr),
    /// It is emptied. The call that does so has this use too.
    Cleared,
    PassedTo(&'a str),
}

#[derive(Default)]
struct Uses<'a> {
    module: usize,
    found: BTreeMap<Site, Use<'a>>,
}

impl<'a> Uses<'a> {
    fn note(&mut self, expr: &ast::Expr, how: Use<'a>) {
        self.found.insert(Site { module: self.module, span: span(expr) }, how);
    }

    /// Notes a loop over `iterable` that goes on only where `test` compares its item by one of `ops`.
    fn note_loop(&mut self, target: &ast::Expr, iterable: &ast::Expr, test: &'a ast::Expr, ops: [CmpOp; 2]) {
        if let ast::Expr::Compare(compare) = test
            && let ([op], [limit]) = (&*compare.ops, &*compare.comparators)
            && ops.contains(op)
            && same(&compare.left, target)
        {
            self.note(iterable, Use::UpTo(limit));
        }
    }
}

impl<'a> Visitor<'a> for Uses<'a> {
    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        if let ast::Stmt::For(each) = stmt
            && each.orelse.is_empty()
            && let Some(ast::Stmt::If(branch)) = each.body.first()
        {
            if matches!(&branch.body[..], [ast::Stmt::Break(_)]) {
                self.note_loop(&each.target, &each.iter, &branch.test, [CmpOp::Gt, CmpOp::GtE]);
            } else if each.body.len() == 1 && branch.elif_else_clauses.is_empty() {
                self.note_loop(&each.target, &each.iter, &branch.test, [CmpOp::Lt, CmpOp::LtE]);
            }
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_comprehension(&mut self, clause: &'a ast::Comprehension) {
        if let Some(test) = clause.ifs.first() {
            self.note_loop(&clause.target, &clause.iter, test, [CmpOp::Lt, CmpOp::LtE]);
        }
        visitor::walk_comprehension(self, clause);
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        match expr {
            ast::Expr::Subscript(item) if !item.slice.is_slice_expr() => {
                self.note(&item.value, Use::Indexed(&item.slice));
            }
            ast::Expr::Compare(compare) => {
                if let ([CmpOp::In | CmpOp::NotIn], [table]) = (&*compare.ops, &*compare.comparators) {
                    self.note(table, Use::UpTo(&compare.left));
                }
            }
            ast::Expr::Call(call) => match &*call.func {
                ast::Expr::Attribute(method) if &method.attr == "clear" => {
                    self.note(&method.value, Use::Cleared);
                    self.note(expr, Use::Cleared);
                }
                ast::Expr::Name(callee) => {
                    for argument in &call.arguments.args {
                        self.note(argument, Use::PassedTo(&callee.id));
                    }
                }
                _ => {}
            },
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}

/// Whether a block yields or returns, or jumps out of a loop that is around it.
fn leaves(block: &[ast::Stmt]) -> bool {
    fn jumps(block: &[ast::Stmt], in_loop: bool) -> bool {
        block.iter().any(|stmt| match stmt {
            ast::Stmt::Break(_) | ast::Stmt::Continue(_) => !in_loop,
            ast::Stmt::If(branch) => {
                jumps(&branch.body, in_loop)
                    || branch.elif_else_clauses.iter().any(|clause| jumps(&clause.body, in_loop))
            }
            ast::Stmt::For(ast::StmtFor { body, orelse, .. })
            | ast::Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                jumps(body, true) || jumps(orelse, in_loop)
            }
            ast::Stmt::Assign(_) | ast::Stmt::AugAssign(_) | ast::Stmt::AnnAssign(_) | ast::Stmt::Expr(_) => {
                false
            }
            _ => true,
        })
    }
    Bindings::of(block).yields || jumps(block, false)
}

/// Whether `expr` is a method of the variable `name`, or an item of it that is assigned.
fn is_receiver(expr: &ast::Expr, name: &str) -> bool {
    match expr {
        ast::Expr::Attribute(method) => is_name(&method.value, name),
        ast::Expr::Subscript(item) => !item.ctx.is_load() && is_name(&item.value, name),
        _ => false,
    }
}

fn names_in(block: &[ast::Stmt]) -> BTreeSet<String> {
    block.iter().flat_map(|stmt| Mentions::of(stmt).names).collect()
}

fn same(one: &ast::Expr, other: &ast::Expr) -> bool {
    ComparableExpr::from(one) == ComparableExpr::from(other)
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub(super) fn is_name(expr: &ast::Expr, name: &str) -> bool {
    expr.as_name_expr().is_some_and(|found| found.id == name)
}

pub(super) fn is_length_of(expr: &ast::Expr, row: &ast::Expr) -> bool {
    let Some(call) = expr.as_call_expr() else { return false };
    is_name(&call.func, "len") && call.arguments.args.first().is_some_and(|argument| same(argument, row))
}

/// Whether `expr` is `row[-1]`.
fn is_last_of(expr: &ast::Expr, row: &ast::Expr) -> bool {
    let Some(item) = expr.as_subscript_expr() else { return false };
    let Some(sign) = item.slice.as_unary_op_expr() else { return false };
    same(&item.value, row) && sign.op.is_u_sub() && whole_number(&sign.operand) == Some(1)
}

/// The value of an integer literal, which is never negative.
pub(super) fn whole_number(expr: &ast::Expr) -> Option<usize> {
    expr.as_number_literal_expr()?.value.as_int()?.as_usize()
}

fn is_negative(expr: &ast::Expr) -> bool {
    expr.as_unary_op_expr().is_some_and(|sign| sign.op.is_u_sub() && sign.operand.is_number_literal_expr())
}

fn is_zero(expr: &ast::Expr) -> bool {
    whole_number(expr) == Some(0)
}
