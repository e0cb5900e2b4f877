//! Evaluates the terms of a numbered reading where the number of heaps is known, but not their sizes.
//!
//! Indices come out as numbers, and whatever depends on a size stays a term. The innermost loop can be taken
//! many turns at a time: its variable then has a slope, and each comparison shortens the *span* of turns to
//! those on which it comes out the same.

use std::cmp::Ordering;

use foldhash::HashMap;
use grundy_lang::forms::{Binder, Builtin, Each, Relation, Term, Var, heap_place, least_value};
use grundy_lang::syntax::Operator;

use super::{HEAPS, MOST_RANGES, range_var};

/// The turns of loops that one number of heaps may take, and the tests of sizes that one move may depend on.
const MOST_TURNS: u32 = 1 << 18;
const MOST_ASSUMED: usize = 8;

/// A term that has been [added](Evaluator::add).
pub type Id = usize;

/// A term whose equal parts are shared. A truth value is 1 or 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Int(i64),
    /// The number of heaps.
    Count,
    /// The variable of the loop at this depth.
    Loop(usize),
    Heap(Id),
    Binary(Operator, Id, Id),
    /// A function of one argument has it twice.
    Call(Builtin, Id, Id),
    Compare(Relation, Id, Id),
    If(Id, Id, Id),
}

/// Nested ranges, each as its start, stop and step, with a guard inside them.
pub struct Loops {
    /// How many loops there are around these.
    depth: usize,
    ranges: Vec<[Id; 3]>,
    guard: Id,
}

/// A number that is `at` on this turn, and grows by `slope` with each turn of the span.
#[derive(Clone, Copy)]
pub struct Index {
    pub at: i32,
    pub slope: i32,
}

#[derive(Clone, Copy)]
pub enum Value {
    Known(Index),
    /// The size of the heap at this place, whose slope is 0 or 1.
    Heap(Index),
    /// Any other term, by its index in [`Evaluator::terms`].
    Open(u32),
}

impl From<i32> for Value {
    fn from(at: i32) -> Self {
        Self::Known(Index { at, slope: 0 })
    }
}

/// Why there is no value.
pub enum Halt {
    /// It depends on a test of the sizes, which is in [`Evaluator::undecided`].
    Undecided,
    Unfit,
}

pub type Step<T = ()> = Result<T, Halt>;
type Body<'a> = &'a mut dyn FnMut(&mut Evaluator) -> Step;

/// A node, and its last value.
struct TermSlot {
    node: Node,
    /// The number of loops that it depends on. The value holds until the clock for that number moves on.
    level: usize,
    clock: u64,
    /// If the value rests on what is assumed, the case in which it was found.
    case: Option<u64>,
    value: Value,
}

#[derive(Default)]
pub struct Evaluator {
    slots: Vec<TermSlot>,
    ids: HashMap<Node, Id>,
    clocks: Vec<u64>,
    /// It moves on whenever what is assumed changes.
    case: u64,
    /// How often a value has rested on what is assumed.
    reliances: u64,
    /// The terms of open values. In them, the heap at place `k` is `Term::Field(HEAPS, k)`.
    terms: Vec<Term>,
    undecided: Option<Term>,
    count: i32,
    loops: Vec<Value>,
    turns: u32,
    /// How many turns of the innermost loop are being taken at once.
    pub span: i32,
    /// The tests of sizes that are taken to hold, and the ranges around that depend on sizes.
    pub assumed: Vec<Term>,
    pub open_ranges: Vec<Binder>,
}

impl Evaluator {
    /// Adds a term whose loops, outermost first, have the variables in `scope`. `None` if it cannot be evaluated.
    pub fn add(&mut self, term: &Term, scope: &[Var]) -> Option<Id> {
        let node = match term {
            _ if let Some(place) = heap_place(term, HEAPS) => Node::Heap(self.add(&place, scope)?),
            Term::Int(n) => Node::Int(*n),
            Term::Bool(flag) => Node::Int((*flag).into()),
            Term::Len(HEAPS) => Node::Count,
            Term::Var(var) => Node::Loop(scope.iter().rposition(|other| other == var)?),
            Term::Binary(operator, a, b) => Node::Binary(*operator, self.add(a, scope)?, self.add(b, scope)?),
            Term::Call(builtin, terms) => {
                Node::Call(*builtin, self.add(terms.first()?, scope)?, self.add(terms.last()?, scope)?)
            }
            Term::Compare(relation, a, b) => {
                Node::Compare(*relation, self.add(a, scope)?, self.add(b, scope)?)
            }
            Term::Not(test) => {
                Node::Compare(Relation::Equal, self.add(test, scope)?, self.intern(Node::Int(0)))
            }
            Term::And(tests) | Term::Or(tests) => {
                let is_and = matches!(term, Term::And(_));
                let settled = self.intern(Node::Int((!is_and).into()));
                let (last, earlier) = tests.split_last()?;
                let mut later = self.add(last, scope)?;
                for test in earlier.iter().rev() {
                    let test = self.add(test, scope)?;
                    let (then, orelse) = if is_and { (later, settled) } else { (settled, later) };
                    later = self.intern(Node::If(test, then, orelse));
                }
                return Some(later);
            }
            Term::If(test, then, orelse) => {
                Node::If(self.add(test, scope)?, self.add(then, scope)?, self.add(orelse, scope)?)
            }
            _ => return None,
        };
        Some(self.intern(node))
    }

    /// Adds the loops and the guard of `each`, and appends their variables to `scope`.
    pub fn add_loops<T>(&mut self, each: &Each<T>, scope: &mut Vec<Var>) -> Option<Loops> {
        let depth = scope.len();
        let mut ranges = Vec::new();
        for binder in &each.binders {
            let Binder::Range { var, start, stop, step } = binder else { return None };
            ranges.push([self.add(start, scope)?, self.add(stop, scope)?, self.add(step, scope)?]);
            scope.push(*var);
        }
        self.loops.resize(self.loops.len().max(scope.len()), 0.into());
        self.clocks.resize(self.loops.len() + 1, 0);
        // Tests of indices go first, since they never split a case.
        let mut tests = each.guard.conjuncts().to_vec();
        tests.sort_by_cached_key(reads_sizes);
        Some(Loops { depth, ranges, guard: self.add(&Term::all(tests), scope)? })
    }

    fn intern(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let level = |id: Id| self.slots[id].level;
        let own_level = match node {
            Node::Int(_) | Node::Count => 0,
            Node::Loop(depth) => depth + 1,
            Node::Heap(place) => level(place),
            Node::Binary(_, a, b) | Node::Call(_, a, b) | Node::Compare(_, a, b) => level(a).max(level(b)),
            Node::If(test, then, orelse) => level(test).max(level(then)).max(level(orelse)),
        };
        self.ids.insert(node, self.slots.len());
        self.slots.push(TermSlot { node, level: own_level, clock: 0, case: None, value: 0.into() });
        self.slots.len() - 1
    }

    /// Starts afresh, on a position with this many heaps.
    pub fn restart(&mut self, count: usize) {
        self.count = count as i32;
        self.turns = 0;
        self.terms.clear();
        self.assumed.clear();
        self.open_ranges.clear();
        for clock in &mut self.clocks {
            *clock += 1;
        }
    }

    fn set_loop(&mut self, depth: usize, value: Value) {
        self.loops[depth] = value;
        self.clocks[depth + 1] += 1;
    }

    /// Runs `body` on each turn that passes the guard, and again for each outcome of the tests that it needs. It
    /// must have no effect until it has all of its values. With `spans`, it may be run for many turns at once.
    pub fn each_case(&mut self, loops: &Loops, spans: bool, body: Body<'_>) -> Step {
        self.nest(loops, 0, spans, body)
    }

    fn nest(&mut self, loops: &Loops, entered: usize, spans: bool, body: Body<'_>) -> Step {
        let Err(halt) = self.enter(loops, entered, spans, body) else { return Ok(()) };
        let (Halt::Undecided, Some(test)) = (halt, self.undecided.take()) else { return Err(Halt::Unfit) };
        if self.assumed.len() >= MOST_ASSUMED {
            return Err(Halt::Unfit);
        }
        for case in [test.clone(), !test] {
            self.assumed.push(case);
            self.nest(loops, entered, spans, body)?;
            self.assumed.pop();
            self.case += 1;
        }
        Ok(())
    }

    fn enter(&mut self, loops: &Loops, entered: usize, spans: bool, body: Body<'_>) -> Step {
        let Some(&range) = loops.ranges.get(entered) else { return self.guarded(loops, body) };
        let depth = loops.depth + entered;
        let bounds = self.bounds(range)?;
        let inner: Body<'_> = &mut |this| this.nest(loops, entered + 1, spans, body);
        if let Some(bounds) = known(&bounds) {
            return self.each_turn(depth, bounds, spans && entered + 1 == loops.ranges.len(), inner);
        }
        if self.open_ranges.len() >= MOST_RANGES {
            return Err(Halt::Unfit);
        }
        let var = range_var(self.open_ranges.len());
        let [start, stop, step] = bounds.map(|bound| self.term(bound));
        self.open_ranges.push(Binder::Range { var, start, stop, step });
        let value = self.value_of(Term::Var(var));
        self.set_loop(depth, value);
        inner(self)?;
        self.open_ranges.pop();
        Ok(())
    }

    /// Runs `body` on each span of at most one loop, whose bounds must be known, where the guard holds.
    pub fn each_span(&mut self, loops: &Loops, body: Body<'_>) -> Step {
        let guarded: Body<'_> = &mut |this| this.guarded(loops, body);
        match loops.ranges[..] {
            [] => guarded(self),
            [range] => {
                let bounds = known(&self.bounds(range)?).ok_or(Halt::Unfit)?;
                self.each_turn(loops.depth, bounds, true, guarded)
            }
            _ => Err(Halt::Unfit),
        }
    }

    fn guarded(&mut self, loops: &Loops, body: Body<'_>) -> Step {
        if self.holds(loops.guard)? { body(self) } else { Ok(()) }
    }

    fn bounds(&mut self, [start, stop, step]: [Id; 3]) -> Step<[Value; 3]> {
        Ok([self.value(start)?, self.value(stop)?, self.value(step)?])
    }

    fn each_turn(
        &mut self,
        depth: usize,
        [start, stop, step]: [i32; 3],
        spans: bool,
        body: Body<'_>,
    ) -> Step {
        let has_slope = spans && step == 1;
        let mut at = start;
        while (step > 0 && at < stop) || (step < 0 && at > stop) {
            self.turns += 1;
            if self.turns > MOST_TURNS {
                return Err(Halt::Unfit);
            }
            self.span = if has_slope { stop.saturating_sub(at) } else { 1 };
            self.set_loop(depth, Value::Known(Index { at, slope: has_slope.into() }));
            body(self)?;
            at = at.saturating_add(if has_slope { self.span } else { step });
        }
        self.span = 1;
        Ok(())
    }

    fn holds(&mut self, test: Id) -> Step<bool> {
        match self.value(test)? {
            Value::Known(Index { at, .. }) => Ok(at != 0),
            _ => Err(Halt::Unfit),
        }
    }

    #[inline(always)]
    pub fn value(&mut self, id: Id) -> Step<Value> {
        let slot = &self.slots[id];
        if slot.clock != self.clocks[slot.level] || slot.case.is_some_and(|case| case != self.case) {
            return self.refresh(id);
        }
        self.reliances += u64::from(slot.case.is_some());
        Ok(slot.value)
    }

    fn refresh(&mut self, id: Id) -> Step<Value> {
        let reliances = self.reliances;
        let value = self.compute(self.slots[id].node)?;
        let slot = &mut self.slots[id];
        slot.clock = self.clocks[slot.level];
        slot.case = if self.reliances == reliances { None } else { Some(self.case) };
        slot.value = value;
        Ok(value)
    }

    #[inline(always)]
    fn compute(&mut self, node: Node) -> Step<Value> {
        match node {
            Node::Int(n) => Ok(self.value_of(Term::Int(n))),
            Node::Count => Ok(self.count.into()),
            Node::Loop(depth) => Ok(self.loops[depth]),
            Node::Heap(place) => self.value(place).and_then(|place| self.heap(place)),
            Node::Binary(operator, a, b) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                self.binary(operator, a, b)
            }
            Node::Call(builtin, a, b) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                self.call(builtin, a, b)
            }
            Node::Compare(relation, a, b) => {
                let holds = match (self.value(a)?, self.value(b)?) {
                    (Value::Known(a), Value::Known(b)) => self.compare_indices(relation, a, b)?,
                    (a, b) => self.compare_sizes(relation, a, b)?,
                };
                Ok(i32::from(holds).into())
            }
            Node::If(test, then, orelse) => {
                let taken = if self.holds(test)? { then } else { orelse };
                self.value(taken)
            }
        }
    }

    fn heap(&mut self, place: Value) -> Step<Value> {
        let Value::Known(Index { at, slope }) = place else { return Err(Halt::Unfit) };
        if !(0..self.count).contains(&at) {
            return Err(Halt::Unfit);
        }
        if slope != 0 {
            self.span = self.span.min(if slope == 1 { self.count - at } else { 1 });
        }
        Ok(Value::Heap(Index { at, slope: (slope == 1).into() }))
    }

    #[inline]
    fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Step<Value> {
        use Operator::{Add, And, Multiply, Or, Subtract, Xor};
        match (operator, a, b) {
            (Add, Value::Known(a), Value::Known(b)) => a.plus(1, b).map(Value::Known),
            (Subtract, Value::Known(a), Value::Known(b)) => a.plus(-1, b).map(Value::Known),
            (Add | Subtract, _, Value::Known(Index { at: 0, slope: 0 })) => Ok(a),
            // The two orders of a pair then make the same term.
            (Add | Multiply | And | Or | Xor, Value::Heap(first), Value::Heap(second))
                if first.at > second.at =>
            {
                Ok(self.binary_term(operator, b, a))
            }
            _ => Ok(self.binary_term(operator, a, b)),
        }
    }

    fn binary_term(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let term = Term::binary(operator, self.term(a), self.term(b));
        self.value_of(term)
    }

    fn call(&mut self, builtin: Builtin, a: Value, b: Value) -> Step<Value> {
        let arguments = match (builtin, a, b) {
            (Builtin::Min | Builtin::Max, Value::Known(first), Value::Known(second)) => {
                let is_less = self.is_less(first, second)?;
                return Ok(if is_less == (builtin == Builtin::Min) { a } else { b });
            }
            (Builtin::Min | Builtin::Max | Builtin::Gcd, ..) => vec![self.term(a), self.term(b)],
            _ => vec![self.term(a)],
        };
        let term = Term::call(builtin, arguments);
        Ok(if term.is_bool() { i32::from(self.decide(term)?).into() } else { self.value_of(term) })
    }

    /// Whether `a` is less than `b`, throughout the span.
    #[inline]
    fn is_less(&mut self, a: Index, b: Index) -> Step<bool> {
        let Index { at, slope } = a.plus(-1, b)?;
        if at < 0 && slope > 0 {
            self.span = self.span.min(((-1 - at) / slope).saturating_add(1));
        } else if at >= 0 && slope < 0 {
            self.span = self.span.min(1_i32.saturating_sub(at / slope));
        }
        Ok(at < 0)
    }

    #[inline]
    fn compare_indices(&mut self, relation: Relation, a: Index, b: Index) -> Step<bool> {
        Ok(match relation {
            Relation::Less => self.is_less(a, b)?,
            Relation::Greater => self.is_less(b, a)?,
            Relation::LessOrEqual => !self.is_less(b, a)?,
            Relation::GreaterOrEqual => !self.is_less(a, b)?,
            Relation::Equal => !self.is_less(a, b)? && !self.is_less(b, a)?,
            Relation::NotEqual => self.is_less(a, b)? || self.is_less(b, a)?,
        })
    }

    fn compare_sizes(&mut self, relation: Relation, a: Value, b: Value) -> Step<bool> {
        let holds = |order: Ordering| relation.holds(order as i64, 0);
        match (a, b) {
            // The heaps ascend, so two sizes are either equal or in the order of their places.
            (Value::Heap(first), Value::Heap(second)) => {
                let is_before = self.is_less(first, second)?;
                let order = if is_before { Ordering::Less } else { Ordering::Greater };
                if holds(order) == holds(Ordering::Equal) {
                    return Ok(holds(order));
                }
                let [low, high] = if is_before { [a, b] } else { [b, a] };
                let differ = self.term(low).compare(Relation::NotEqual, self.term(high));
                return Ok(holds(if self.decide(differ)? { order } else { Ordering::Equal }));
            }
            (_, Value::Known(Index { at, slope: 0 })) if let Some(least) = self.least(a) => {
                let bound = i64::from(at);
                if least > bound || (least == bound && holds(Ordering::Greater) == holds(Ordering::Equal)) {
                    return Ok(holds(Ordering::Greater));
                }
            }
            _ => {}
        }
        let test = self.term(a).compare(relation, self.term(b));
        self.decide(test)
    }

    /// The least that a term of the sizes can be, where that is plain.
    fn least(&self, value: Value) -> Option<i64> {
        match value {
            Value::Known(_) => None,
            Value::Heap(_) => Some(1),
            Value::Open(index) => least_value(&self.terms[index as usize], HEAPS),
        }
    }

    fn decide(&mut self, test: Term) -> Step<bool> {
        if let Term::Bool(holds) = test {
            return Ok(holds);
        }
        self.reliances += 1;
        if self.assumed.contains(&test) {
            Ok(true)
        } else if !self.assumed.is_empty() && self.assumed.contains(&!test.clone()) {
            Ok(false)
        } else {
            self.undecided = Some(test);
            Err(Halt::Undecided)
        }
    }

    /// A value as a term. If it has a slope, the span shrinks to this one turn.
    pub fn term(&mut self, value: Value) -> Term {
        if matches!(value, Value::Known(index) | Value::Heap(index) if index.slope != 0) {
            self.span = 1;
        }
        match value {
            Value::Known(index) => Term::Int(index.at.into()),
            Value::Heap(place) => Term::Field(HEAPS, place.at as usize),
            Value::Open(index) => self.terms[index as usize].clone(),
        }
    }

    fn value_of(&mut self, term: Term) -> Value {
        match term {
            Term::Int(n) if let Ok(small) = i32::try_from(n) => small.into(),
            Term::Field(_, place) => Value::Heap(Index { at: place as i32, slope: 0 }),
            _ => {
                self.terms.push(term);
                Value::Open(self.terms.len() as u32 - 1)
            }
        }
    }
}

impl Index {
    /// `self + sign * other`.
    #[inline]
    fn plus(self, sign: i32, other: Self) -> Step<Self> {
        let add = |own: i32, more: i32| own.checked_add(more.checked_mul(sign)?);
        match (add(self.at, other.at), add(self.slope, other.slope)) {
            (Some(at), Some(slope)) => Ok(Self { at, slope }),
            _ => Err(Halt::Unfit),
        }
    }
}

fn reads_sizes(term: &Term) -> bool {
    heap_place(term, HEAPS).is_some() || term.children().into_iter().any(reads_sizes)
}

fn known(bounds: &[Value; 3]) -> Option<[i32; 3]> {
    let [Value::Known(start), Value::Known(stop), Value::Known(step)] = bounds else { return None };
    Some([start.at, stop.at, step.at])
}
