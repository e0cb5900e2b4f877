//! Splits a function's variables into webs: the assignments that can reach a common use.
//!
//! Each web has one type, so `row = list(row)` compiles. A web with one assignment needs no storage, and
//! so can hold a constant, a function or a generator.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use crate::syntax::{
    Comprehension, ComprehensionKind, Expr, ExprKind, Function, Local, Node, Stmt, StmtKind,
};

/// Names a node of a tree that outlives the compilation.
pub fn place<T>(node: &T) -> usize {
    std::ptr::from_ref(node) as usize
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Web {
    pub id: usize,
    /// The [`place`] of the function whose variable it is.
    pub owner: usize,
    /// Whether one assignment is certain to be the last before every use.
    pub single: bool,
    /// Whether a use may come before any assignment.
    pub checked: bool,
}

/// The web of each parameter, nested definition and mention of a local, by its [`place`].
#[derive(Default)]
pub struct Webs(HashMap<usize, Web>);

impl Webs {
    pub fn of_function(function: &Function) -> Self {
        let mut flow = Flow::default();
        flow.function(function);
        flow.finish()
    }

    /// For top-level statements, whose only locals are those of comprehensions and `match`.
    pub fn of_statements(statements: &[&Stmt]) -> Self {
        let mut flow = Flow { state: Some(State::new()), ..Flow::default() };
        for stmt in statements {
            flow.stmt(stmt);
        }
        flow.finish()
    }

    pub fn at<T>(&self, node: &T) -> Option<Web> {
        self.0.get(&place(node)).copied()
    }

    pub fn checked_in(&self, owner: usize) -> BTreeSet<Web> {
        self.0.values().copied().filter(|web| web.checked && web.owner == owner).collect()
    }
}

/// The definition that each variable has at a point.
type State = BTreeMap<Local, usize>;

struct Definition {
    local: Local,
    /// For a meeting of paths, the definitions that arrive; `None` where the variable is unassigned.
    arrivals: Vec<Option<usize>>,
    /// The loops around it.
    loops: Vec<usize>,
    used: bool,
    needs_storage: bool,
}

#[derive(Default)]
struct Loop {
    id: usize,
    breaks: Vec<State>,
    continues: Vec<State>,
}

#[derive(Default)]
struct Flow {
    /// `None` in code that cannot be reached.
    state: Option<State>,
    definitions: Vec<Definition>,
    sites: Vec<(usize, usize)>,
    loops: Vec<Loop>,
    owners: HashMap<Local, usize>,
    function: usize,
    /// Variables of closures that may run after a later assignment.
    shared: BTreeSet<Local>,
    /// Variables of closures that run within their statement, so that only a `:=` can assign them first.
    captured: BTreeSet<Local>,
    /// Variables that a `:=` assigns.
    named: BTreeSet<Local>,
    /// Variables that a `def` binds.
    functions: BTreeSet<Local>,
    /// Whether a closure made here can outlive its statement.
    lasting: bool,
}

/// Calls that use up any generator or function they are given.
const EAGER: &str =
    "all any frozenset len list max min next set sorted sum tuple grundy.Heaps grundy.mex grundy.xor";

fn mentioned<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> BTreeSet<Local> {
    let mut found = BTreeSet::new();
    let mut visit = |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Define(local, _), .. })
        | Node::Expr(Expr { kind: ExprKind::Local(local), .. }) => {
            found.insert(*local);
        }
        _ => {}
    };
    for node in nodes {
        node.walk(&mut visit);
    }
    found
}

/// The variables that are assigned under `root`, apart from those that belong to a comprehension.
fn assigned(root: Node<'_>) -> BTreeSet<Local> {
    let mut found = BTreeSet::new();
    root.walk(&mut |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Define(local, _), .. }) => {
            found.insert(*local);
        }
        Node::Expr(Expr { kind: ExprKind::Comprehension(_), .. }) => {}
        _ => found.extend(node.targets().filter_map(Expr::as_local)),
    });
    found
}

impl Flow {
    fn definition(&mut self, local: Local, arrivals: Vec<Option<usize>>) -> usize {
        let loops = self.loops.iter().map(|each| each.id).collect();
        let needs_storage = !arrivals.is_empty();
        self.definitions.push(Definition { local, arrivals, loops, used: false, needs_storage });
        self.definitions.len() - 1
    }

    fn define(&mut self, local: Local, site: usize) {
        let definition = self.definition(local, Vec::new());
        self.owners.entry(local).or_insert(self.function);
        self.sites.push((site, definition));
        if let Some(state) = &mut self.state {
            state.insert(local, definition);
        }
    }

    fn read(&mut self, local: Local, site: usize) {
        let reaching = self.state.as_ref().and_then(|state| state.get(&local).copied());
        let index = reaching.unwrap_or_else(|| self.definition(local, vec![None]));
        let definition = &mut self.definitions[index];
        definition.used = true;
        // A loop's body may be compiled several times over, so what leaves it needs storage.
        definition.needs_storage |=
            !self.loops.iter().map(|each| &each.id).take(definition.loops.len()).eq(&definition.loops);
        self.sites.push((site, index));
    }

    fn meet(&mut self, states: impl IntoIterator<Item = State>) {
        let states: Vec<State> = states.into_iter().chain(self.state.take()).collect();
        let locals: BTreeSet<Local> = states.iter().flat_map(State::keys).copied().collect();
        let mut met = State::new();
        for local in locals {
            let arrivals: Vec<_> = states.iter().map(|state| state.get(&local).copied()).collect();
            let definition = match arrivals[0] {
                Some(first) if arrivals.iter().all_equal() => first,
                _ => self.definition(local, arrivals),
            };
            met.insert(local, definition);
        }
        self.state = (!states.is_empty()).then_some(met);
    }

    fn either(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let before = self.state.clone();
        first(self);
        let after = std::mem::replace(&mut self.state, before);
        second(self);
        self.meet(after);
    }

    /// Follows a loop. `iteration` gives the state in which the loop ends by itself; the breaks are returned.
    fn repeat(
        &mut self,
        assigned: BTreeSet<Local>,
        iteration: impl FnOnce(&mut Self) -> Option<State>,
    ) -> Vec<State> {
        let mut heads = Vec::new();
        for local in assigned {
            let Some(arrival) = self.state.as_ref().map(|state| state.get(&local).copied()) else { break };
            let head = self.definition(local, vec![arrival]);
            if let Some(state) = &mut self.state {
                state.insert(local, head);
            }
            heads.push((local, head));
        }
        self.loops.push(Loop { id: self.sites.len() + self.definitions.len(), ..Loop::default() });
        let ended = iteration(self);
        let Loop { breaks, continues, .. } = self.loops.pop().unwrap_or_default();
        for state in continues.iter().chain(&self.state) {
            for (local, head) in &heads {
                self.definitions[*head].arrivals.push(state.get(local).copied());
            }
        }
        self.state = ended;
        breaks
    }

    fn function(&mut self, function: &Function) {
        let outer_state = self.state.clone();
        let outer_function = std::mem::replace(&mut self.function, place(function));
        self.state.get_or_insert_default();
        for parameter in &function.parameters {
            self.define(parameter.local, place(parameter));
        }
        self.block(&function.body);
        self.state = outer_state;
        self.function = outer_function;
    }

    fn capture<'a>(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        own: &BTreeSet<Local>,
        lasting: bool,
    ) {
        let variables = if lasting { &mut self.shared } else { &mut self.captured };
        variables.extend(mentioned(nodes).difference(own));
    }

    fn closure(&mut self, function: &Function, lasting: bool) {
        self.function(function);
        let own = self.owners.iter().filter(|(_, owner)| **owner == place(function)).map(|(local, _)| *local);
        self.capture(function.nodes(), &own.collect(), lasting);
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.stmt(stmt);
        }
    }

    fn expr_where(&mut self, lasting: bool, expr: &Expr) {
        let outer = std::mem::replace(&mut self.lasting, lasting);
        self.expr(expr);
        self.lasting = outer;
    }

    /// An item of a tuple or a generator. A closure there is handed on, even by a call that is eager.
    fn item(&mut self, item: &Expr) {
        self.expr_where(
            self.lasting || matches!(item.kind, ExprKind::Lambda(_) | ExprKind::Comprehension(_)),
            item,
        );
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(targets, value) => {
                self.expr_where(true, value);
                for target in targets {
                    self.assign(target);
                }
            }
            StmtKind::Update(target, _, value) => {
                self.expr(target);
                self.expr(value);
                if let ExprKind::Local(local) = target.kind {
                    self.define(local, place(stmt));
                }
            }
            StmtKind::If(test, body, orelse) => {
                self.expr(test);
                self.either(|flow| flow.block(body), |flow| flow.block(orelse));
            }
            StmtKind::While { test, body, orelse } => {
                let breaks = self.repeat(assigned(Node::Stmt(stmt)), |flow| {
                    flow.expr(test);
                    let is_endless = matches!(test.kind, ExprKind::Bool(true));
                    let ended = if is_endless { None } else { flow.state.clone() };
                    flow.block(body);
                    ended
                });
                self.block(orelse);
                self.meet(breaks);
            }
            StmtKind::For { target, iterable, body, orelse } => {
                let assigned = assigned(Node::Stmt(stmt));
                let lasting = !assigned.is_disjoint(&mentioned([Node::Expr(iterable)]));
                self.expr_where(lasting, iterable);
                let breaks = self.repeat(assigned, |flow| {
                    let ended = flow.state.clone();
                    flow.assign(target);
                    flow.block(body);
                    ended
                });
                self.block(orelse);
                self.meet(breaks);
            }
            StmtKind::Break | StmtKind::Continue => {
                if let Some(state) = self.state.take()
                    && let Some(innermost) = self.loops.last_mut()
                {
                    if matches!(stmt.kind, StmtKind::Break) {
                        innermost.breaks.push(state);
                    } else {
                        innermost.continues.push(state);
                    }
                }
            }
            StmtKind::Define(local, function) => {
                self.define(*local, place(stmt));
                self.functions.insert(*local);
                self.closure(function, true);
            }
            StmtKind::Yield(value)
            | StmtKind::YieldFrom(value)
            | StmtKind::Expr(value)
            | StmtKind::Assert(value) => {
                self.expr_where(false, value);
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    self.expr_where(false, value);
                }
                self.state = None;
            }
            StmtKind::Raise | StmtKind::Foreign(..) => self.state = None,
        }
    }

    fn assign(&mut self, target: &Expr) {
        for target in target.unpacked() {
            match target.as_local() {
                Some(local) => self.define(local, place(target)),
                None => self.expr(target),
            }
        }
    }

    /// Operands of which only the first is sure to be evaluated.
    fn short_circuit<'a>(&mut self, operands: impl IntoIterator<Item = &'a Expr>) {
        let mut exits = Vec::new();
        for operand in operands {
            self.expr(operand);
            exits.extend(self.state.clone());
        }
        self.meet(exits);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Local(local) => self.read(*local, place(expr)),
            ExprKind::Walrus(target, value) => {
                self.expr_where(true, value);
                self.assign(target);
                self.named.extend(target.as_local());
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                for item in items {
                    self.item(item);
                }
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => self.short_circuit(operands),
            ExprKind::Compare(first, rest) => {
                self.expr(first);
                self.short_circuit(rest.iter().map(|(_, operand)| operand));
            }
            ExprKind::Conditional(test, then, orelse) => {
                self.expr(test);
                self.either(|flow| flow.expr(then), |flow| flow.expr(orelse));
            }
            ExprKind::Lambda(function) => self.closure(function, self.lasting),
            ExprKind::Comprehension(comprehension) => self.comprehension(expr, comprehension),
            _ => {
                let eager = matches!(&expr.kind, ExprKind::Call(callee, _)
                    if matches!(&callee.kind, ExprKind::Library(name) if EAGER.split(' ').any(|known| known == name)));
                for child in Node::Expr(expr).children() {
                    if let Node::Expr(child) = child {
                        self.expr_where(self.lasting && !eager, child);
                    }
                }
            }
        }
    }

    fn comprehension(&mut self, expr: &Expr, Comprehension { kind, item, clauses }: &Comprehension) {
        let assigned = assigned(Node::Expr(expr));
        let lasting = self.lasting || !assigned.is_empty();
        self.expr(&clauses[0].iterable);
        self.repeat(assigned, |flow| {
            let ended = flow.state.clone();
            let mut skipped = Vec::new();
            for (index, clause) in clauses.iter().enumerate() {
                if index > 0 {
                    flow.expr(&clause.iterable);
                }
                skipped.extend(flow.state.clone());
                flow.assign(&clause.target);
                for condition in &clause.conditions {
                    flow.expr(condition);
                    skipped.extend(flow.state.clone());
                }
            }
            flow.item(item);
            flow.meet(skipped);
            ended
        });
        // The clauses were followed as one loop, which misses a target that a later clause binds again.
        let targets = clauses.iter().flat_map(|clause| mentioned([Node::Expr(&clause.target)]));
        self.shared.extend(targets.duplicates());
        if *kind == ComprehensionKind::Generator {
            let own = mentioned(clauses.iter().map(|clause| Node::Expr(&clause.target)));
            self.capture(Node::Expr(expr).children().into_iter().skip(1), &own, lasting);
        }
    }

    fn finish(mut self) -> Webs {
        self.shared.extend(self.captured.intersection(&self.named));
        let count = self.definitions.len();
        let mut leaders: Vec<usize> = (0..count).collect();
        fn leader(leaders: &mut [usize], mut index: usize) -> usize {
            while leaders[index] != index {
                leaders[index] = leaders[leaders[index]];
                index = leaders[index];
            }
            index
        }
        let mut unite = |a, b| {
            let a = leader(&mut leaders, a);
            let b = leader(&mut leaders, b);
            leaders[a] = b;
        };
        let mut first_of = HashMap::new();
        let mut unassigned = Vec::new();
        let mut todo: Vec<usize> = (0..count).filter(|&index| self.definitions[index].used).collect();
        while let Some(index) = todo.pop() {
            for arrival in self.definitions[index].arrivals.clone() {
                let Some(arrival) = arrival else {
                    unassigned.push(index);
                    continue;
                };
                unite(index, arrival);
                if !std::mem::replace(&mut self.definitions[arrival].used, true) {
                    todo.push(arrival);
                }
            }
        }
        let relevant = |definition: &Definition| definition.used || definition.arrivals.is_empty();
        for (index, definition) in self.definitions.iter().enumerate() {
            if relevant(definition) && self.shared.contains(&definition.local) {
                unite(index, *first_of.entry(definition.local).or_insert(index));
            }
        }
        let ids: Vec<usize> = (0..count).map(|index| leader(&mut leaders, index)).collect();
        let mut assignments = vec![0; count];
        let mut stored = vec![false; count];
        let mut checked = vec![false; count];
        for index in unassigned {
            checked[ids[index]] = true;
        }
        for (definition, &id) in self.definitions.iter().zip(&ids) {
            assignments[id] += usize::from(definition.arrivals.is_empty());
            // A nested function may call one that is defined after it.
            let forward = definition.arrivals == [None] && self.functions.contains(&definition.local);
            stored[id] |= definition.needs_storage && !forward;
        }
        let web = |index: usize| {
            let id = ids[index];
            let single = assignments[id] == 1 && !stored[id];
            let owner = self.owners.get(&self.definitions[index].local).copied().unwrap_or_default();
            Web { id, owner, single, checked: checked[id] && !single }
        };
        Webs(self.sites.iter().map(|&(site, index)| (site, web(index))).collect())
    }
}
