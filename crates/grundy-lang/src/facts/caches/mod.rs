//! Knows the two plain ways to write a true cache, whose contents no earlier call can affect.
//!
//! They are [`memos`] and [`growing`] tables.
//! A cache that is written in another way is not refused. It is checked as it runs.

mod function;
mod growing;
mod memos;
mod uses;

use std::collections::BTreeMap;

use ruff_python_ast as ast;
use ruff_python_ast::visitor::Visitor;

use self::function::Function;
use self::uses::{Use, Uses};
use super::heap::{Id, Phase, Site, Thing, Things};
use super::library::{self, Effect, Shape};
use super::trace::{Change, ChangeKind, Code, Tracer};
use crate::ruff::span;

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
}
