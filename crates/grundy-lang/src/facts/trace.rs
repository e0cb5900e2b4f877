//! Follows a file's code without running it, and records what each phase reads and changes.
//!
//! Each function is gone through once a round for each phase that calls it, with all the arguments that it
//! has been seen to get. Rounds go on until the [`Heap`] stops growing. So the record has all that can
//! happen, and some things that cannot.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use ruff_python_ast as ast;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_text_size::Ranged;

use super::heap::{FAILURE, Heap, Id, PLAIN, Phase, RESULT, Site, Thing, Things};
use super::library::Shape;
use super::modules::Parsed;
use crate::ruff::bindings::Bindings;
use crate::ruff::{is_main_guard, span};

/// How many expressions may be gone through and values moved about, over all rounds.
const MOST_STEPS: usize = 3_000_000;

/// The code of one scope.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    Module(&'a [ast::Stmt]),
    Class(&'a ast::StmtClassDef),
    Def(&'a ast::StmtFunctionDef),
    Lambda(&'a ast::ExprLambda),
    Comprehension(&'a [ast::Comprehension]),
}

impl<'a> Code<'a> {
    pub fn parameters(self) -> Option<&'a ast::Parameters> {
        match self {
            Self::Def(def) => Some(&def.parameters),
            Self::Lambda(lambda) => lambda.parameters.as_deref(),
            _ => None,
        }
    }
}

/// The names that belong to one scope.
pub struct Scope {
    pub own: BTreeSet<String>,
    pub declared_global: Vec<String>,
    /// Those that a nested function or a `:=` assigns, perhaps long after the statement that it stands in.
    pub shared: BTreeSet<String>,
    pub is_generator: bool,
}

/// All runs of one scope's code in one phase.
#[derive(Clone)]
pub struct Activation<'a> {
    pub code: Code<'a>,
    pub site: Site,
    pub phase: Phase,
    pub outer: Option<usize>,
    pub scope: Rc<Scope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// An assignment to a variable, an attribute, an item or a slice, or a call of `clear`.
    Overwrite,
    /// Any other change to what is there.
    Edit,
    /// A loop over an iterator.
    UseUp,
    /// The lookup of a key in a `defaultdict`.
    Lookup,
}

/// A change to something that outlasts the call.
#[derive(Clone, Debug)]
pub struct Change {
    pub target: Id,
    pub kind: ChangeKind,
    /// False if the code may well change something else, or nothing.
    pub is_sure: bool,
    pub site: Site,
    pub phase: Phase,
    pub frame: usize,
}

/// What happened in a round.
#[derive(Default)]
pub struct Record {
    pub changes: Vec<Change>,
    /// Where each thing that outlasts a call is read.
    pub reads: BTreeSet<(Id, Phase, Site)>,
    /// For each thing, those that its value was worked out from.
    pub sources: BTreeMap<(Phase, Id), Things>,
    pub yields: BTreeSet<(usize, Site)>,
    /// Calls of functions about which nothing is known.
    pub unknown_calls: Vec<(Phase, Site, String)>,
    /// The first code that can reach variables out of sight, worded to follow "uses".
    pub reflection: Option<(Site, String)>,
    /// The first import that may fail as the file loads.
    pub unsure_import: Option<(Site, String)>,
    /// Collections that one list holds several times, as in `[[0] * 3] * 3`.
    pub repeated: Things,
    pub seeds_random: BTreeSet<Phase>,
    /// The calls that, if they are of `random`, only put items in another order.
    pub shuffles: BTreeSet<Site>,
    /// The phases in which an exception may be caught.
    pub catches: BTreeSet<Phase>,
    /// The factories of the `defaultdict`s that are made at each place.
    pub factories: BTreeMap<Site, Things>,
}

/// What the statement being gone through has read and written.
#[derive(Default)]
pub struct Flow {
    pub read: Things,
    pub written: Things,
}

pub struct Tracer<'a> {
    pub modules: &'a [Parsed<'a>],
    pub heap: Heap,
    pub record: Record,
    pub frames: Vec<Activation<'a>>,
    /// The code of each function and class.
    pub definitions: BTreeMap<Site, Code<'a>>,
    /// The frame being gone through.
    pub frame: usize,
    pub flow: Flow,
    /// The latest value of each variable that was assigned earlier in the current block or one around it.
    pub latest: HashMap<Id, Things>,
    /// Whether an exception may be caught here, so that any statement can decide what comes next.
    pub in_try: bool,
    /// The calls that have begun within the current expression and not yet ended.
    pub calling: Vec<Id>,
    frame_ids: HashMap<(Site, Phase, Option<usize>), usize>,
    scopes: HashMap<Site, Rc<Scope>>,
    steps: usize,
}

impl<'a> Tracer<'a> {
    /// Follows the loading of the file, and then calls of each of the functions named in `called`.
    pub fn run(modules: &'a [Parsed<'a>], called: &[&'static str]) -> Self {
        let mut tracer = Self {
            modules,
            heap: Heap::new(),
            record: Record::default(),
            frames: Vec::new(),
            definitions: BTreeMap::new(),
            frame: 0,
            flow: Flow::default(),
            latest: HashMap::new(),
            in_try: false,
            calling: Vec::new(),
            frame_ids: HashMap::new(),
            scopes: HashMap::new(),
            steps: 0,
        };
        // Activation `i` is the top level of module `i`.
        for (module, parsed) in modules.iter().enumerate() {
            let site = Site { module, span: Default::default() };
            tracer.open_frame(Code::Module(parsed.suite.unwrap_or_default()), site, Phase::Load, None);
            if parsed.suite.is_none() {
                tracer.reflection(site, "a module that only Python can read");
            }
        }
        tracer.settle(Phase::Load, |_| {});
        for &name in called {
            tracer.settle(Phase::Call(name), |tracer| tracer.call_entry(name));
        }
        // One call may store what another then finds.
        loop {
            let mut grew = false;
            for &name in called {
                if tracer.record.changes.iter().any(|change| change.phase != Phase::Load) {
                    grew |= tracer.settle(Phase::Call(name), |tracer| tracer.call_entry(name));
                }
            }
            if !grew {
                break;
            }
        }
        tracer.settle(Phase::Unseen, Self::call_unseen);
        tracer
    }

    /// Goes through a phase until nothing new is learned, and says whether anything was.
    fn settle(&mut self, phase: Phase, begin: impl Fn(&mut Self)) -> bool {
        let mut grew = false;
        while self.step(1) {
            self.heap.grew = false;
            self.record.changes.retain(|change| change.phase != phase);
            // The calls that begin a phase are made from a frame that has no code.
            let caller = Site { module: 0, span: (usize::MAX..usize::MAX).into() };
            self.frame = self.open_frame(Code::Comprehension(&[]), caller, phase, Some(0));
            begin(self);
            let mut frame = 0;
            while frame < self.frames.len() {
                if self.frames[frame].phase == phase {
                    self.go_through(frame);
                }
                frame += 1;
            }
            if !self.heap.grew && self.step(1) {
                return grew;
            }
            grew = true;
        }
        let everywhere = Site { module: 0, span: Default::default() };
        self.record.reflection.get_or_insert((everywhere, "more code than grundy can follow".to_owned()));
        false
    }

    fn go_through(&mut self, frame: usize) {
        self.frame = frame;
        self.latest.clear();
        self.flow = Flow::default();
        match self.frames[frame].code {
            Code::Module(suite) => {
                for stmt in suite.iter().filter(|stmt| !is_main_guard(stmt)) {
                    self.stmt(stmt);
                }
            }
            Code::Def(def) => self.block(&def.body),
            Code::Lambda(lambda) => {
                let result = self.decisive(&lambda.body);
                self.give_back(&result);
            }
            // These are gone through where they stand.
            Code::Class(_) | Code::Comprehension(_) => {}
        }
    }

    fn call_entry(&mut self, name: &str) {
        let game = self.heap.id(Thing::Module(0));
        let variable = self.heap.attribute(game, name);
        let callee = self.heap.held_by(variable).clone();
        if callee.is_empty() {
            return;
        }
        let site = self.frames[self.frame].site;
        self.flow = Flow::default();
        self.read(variable, site);
        let argument = self.object(site, Shape::Mutable, &Things::from([PLAIN]));
        let values = Things::from([PLAIN, argument]);
        self.heap.put(argument, &values);
        let result = self.call_with(&callee, values, site);
        self.items(&result, site);
        self.flow.written.insert(RESULT);
        self.end_statement();
    }

    fn call_unseen(&mut self) {
        let seen: BTreeSet<Site> =
            self.frames.iter().filter(|frame| frame.phase != Phase::Unseen).map(|frame| frame.site).collect();
        for id in 0..self.heap.len() {
            if let Thing::Function { site, .. } = *self.heap.thing(id)
                && !seen.contains(&site)
            {
                self.call_with(&Things::from([id]), Things::from([PLAIN]), site);
            }
        }
    }

    pub fn open_frame(&mut self, code: Code<'a>, site: Site, phase: Phase, outer: Option<usize>) -> usize {
        if let Some(known) = self.frame_ids.get(&(site, phase, outer)) {
            return *known;
        }
        let scope = self.scopes.entry(site).or_insert_with(|| Rc::new(scope_of(code))).clone();
        self.frames.push(Activation { code, site, phase, outer, scope });
        self.frame_ids.insert((site, phase, outer), self.frames.len() - 1);
        self.heap.grew = true;
        self.frames.len() - 1
    }

    /// Counts some steps, and says whether there is allowance left for them.
    pub fn step(&mut self, count: usize) -> bool {
        self.steps += count;
        self.steps + self.heap.puts < MOST_STEPS
    }

    pub fn phase(&self) -> Phase {
        self.frames[self.frame].phase
    }

    pub fn site(&self, node: &impl Ranged) -> Site {
        Site { module: self.frames[self.frame].site.module, span: span(node) }
    }

    /// The frame that has the variable which `name` means in `frame`. `None` if it is the module's.
    pub fn home(&self, frame: usize, name: &str) -> Option<usize> {
        let mut at = frame;
        loop {
            let Activation { code, outer, scope, .. } = &self.frames[at];
            let outer = (*outer)?;
            if scope.declared_global.iter().any(|global| global == name) {
                return None;
            }
            // The variables of a class are not in sight of its methods.
            if scope.own.contains(name) && (at == frame || !matches!(code, Code::Class(_))) {
                return Some(at);
            }
            at = outer;
        }
    }

    /// The variable or attribute that holds `name` here.
    pub fn holder(&mut self, name: &str) -> Id {
        let owner = match self.home(self.frame, name) {
            Some(frame) => match self.frames[frame] {
                Activation { code: Code::Class(_), site, phase, .. } => Thing::Class { site, made: phase },
                _ => return self.heap.id(Thing::Variable { frame, name: name.to_owned() }),
            },
            None => Thing::Module(self.frames[self.frame].site.module),
        };
        let owner = self.heap.id(owner);
        self.heap.attribute(owner, name)
    }

    /// Whether this is there before a call begins, and so is seen by the next.
    pub fn lasts(&self, id: Id) -> bool {
        match self.heap.thing(id) {
            Thing::Object { made, .. }
            | Thing::Class { made, .. }
            | Thing::Instance { made, .. }
            | Thing::Cached { made, .. } => *made == Phase::Load,
            Thing::Function { outer: frame, .. } | Thing::Variable { frame, .. } => {
                self.frames[*frame].phase == Phase::Load
            }
            Thing::Attribute { owner, .. } | Thing::Namespace(owner) => self.lasts(*owner),
            Thing::Module(_) | Thing::Library(_) | Thing::Varying(_) => true,
            _ => false,
        }
    }

    /// A new object that holds `items`.
    pub fn object(&mut self, site: Site, shape: Shape, items: &Things) -> Id {
        let id = self.heap.id(Thing::Object { site, shape, made: self.phase(), inner: false });
        self.heap.put(id, items);
        id
    }

    pub fn read(&mut self, id: Id, site: Site) {
        self.flow.read.insert(id);
        if self.lasts(id) {
            self.record.reads.insert((id, self.phase(), site));
        }
    }

    /// Puts values in a variable, an attribute or a collection, and records the change.
    pub fn change(&mut self, target: Id, values: &Things, kind: ChangeKind, is_sure: bool, site: Site) {
        self.flow.written.insert(target);
        if !self.lasts(target) {
            return self.heap.put(target, values);
        }
        let values = self.heap.kept(values);
        self.heap.put(target, &values);
        self.record.changes.push(Change {
            target,
            kind,
            is_sure,
            site,
            phase: self.phase(),
            frame: self.frame,
        });
    }

    /// Records that all that was written since the last call may depend on all that was read.
    pub fn end_statement(&mut self) {
        let Flow { read, mut written } = std::mem::take(&mut self.flow);
        if self.in_try {
            written.insert(RESULT);
        }
        if !self.step(read.len() * written.len()) {
            return;
        }
        for target in written {
            self.record.sources.entry((self.phase(), target)).or_default().extend(&read);
        }
    }

    /// Goes through an expression whose value decides what the call does or gives.
    pub fn decisive(&mut self, expr: &'a ast::Expr) -> Things {
        let value = self.expr(expr);
        self.flow.written.insert(RESULT);
        self.end_statement();
        value
    }

    /// Goes through an expression whose value decides only whether, or how, the call fails.
    pub fn guard(&mut self, expr: &'a ast::Expr) -> Things {
        let value = self.expr(expr);
        self.flow.written.insert(FAILURE);
        self.end_statement();
        value
    }

    pub fn give_back(&mut self, result: &Things) {
        let returned = self.heap.id(Thing::Returned { frame: self.frame });
        self.heap.put(returned, result);
    }

    pub fn reflection(&mut self, site: Site, construct: impl Into<String>) {
        if self.phase() != Phase::Unseen {
            self.record.reflection.get_or_insert_with(|| (site, construct.into()));
        }
    }
}

fn scope_of(code: Code<'_>) -> Scope {
    let bindings = match code {
        Code::Module(body) => Bindings::of(body),
        Code::Class(class) => Bindings::of(&class.body),
        Code::Def(def) => Bindings::of(&def.body),
        Code::Lambda(lambda) => Bindings::of_expr(&lambda.body),
        Code::Comprehension(clauses) => {
            let mut bindings = Bindings::default();
            for clause in clauses {
                bindings.bound.extend(Bindings::of_expr(&clause.target).bound);
            }
            bindings
        }
    };
    let mut own: BTreeSet<String> = bindings.bound.into_iter().map(|(name, ..)| name).collect();
    own.extend(code.parameters().into_iter().flatten().map(|parameter| parameter.name().to_string()));
    own.retain(|name| !bindings.declared_nonlocal.contains(name));
    let mut shared = Shared::default();
    if let Code::Def(def) = code {
        shared.visit_body(&def.body);
    }
    Scope { own, declared_global: bindings.declared_global, shared: shared.0, is_generator: bindings.yields }
}

#[derive(Default)]
struct Shared(BTreeSet<String>);

impl<'a> Visitor<'a> for Shared {
    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        if let ast::Stmt::Nonlocal(outer) = stmt {
            self.0.extend(outer.names.iter().map(ToString::to_string));
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        if let ast::Expr::Named(named) = expr {
            self.0.extend(named.target.as_name_expr().map(|target| target.id.to_string()));
        }
        visitor::walk_expr(self, expr);
    }
}
