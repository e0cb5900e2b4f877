//! Expressions.

use num_traits::ToPrimitive;

use super::effects::Use;
use super::objects::{Callable, ObjectKind, Value};
use super::patterns::{self, Variables};
use super::state::Variable;
use super::{MOST_STEPS, Pass};
use crate::syntax::{Comparison, Comprehension, ComprehensionKind, Expr, ExprKind, Node, Operator, Unary};

/// What the clauses of a comprehension give.
struct Produced<'m> {
    item: Value,
    is_unordered: bool,
    /// The variables that tell apart the turns of the clauses over sets.
    identity: Variables<'m>,
}

impl<'m> Pass<'m> {
    /// The value of an expression that is only passed on.
    pub(super) fn expr(&mut self, expr: &'m Expr) -> Value {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            self.finding.get_or_insert(self.span);
            return Value::number();
        }
        match self.claimed_key(expr) {
            Some(key) => key,
            None => self.within(std::ptr::from_ref(expr), expr.span, |pass| pass.evaluate(expr)),
        }
    }

    /// The value of an expression that is looked into.
    pub(super) fn operand(&mut self, expr: &'m Expr) -> Value {
        let value = self.expr(expr);
        self.read_deeply(&value);
        value
    }

    fn evaluate(&mut self, expr: &'m Expr) -> Value {
        match &expr.kind {
            ExprKind::None | ExprKind::Ellipsis | ExprKind::Bool(_) | ExprKind::Int(_) => Value::number(),
            // Only Python runs a function that has one.
            ExprKind::Foreign(..) => Value::number(),
            ExprKind::Float(_) => Value::float(),
            ExprKind::Str(_) => Value::text(),
            ExprKind::Local(local) => self.read_variable(Variable::Local(*local)),
            ExprKind::Global(name) => match self.module.function(name) {
                Some(function) => self.make_callable(Callable::Function(function), &Value::number()),
                None => self.read_variable(Variable::Global(name)),
            },
            ExprKind::Library(name) => self.library_value(name),
            ExprKind::Tuple(items) => self.display(ObjectKind::Tuple, items),
            ExprKind::List(items) => self.display(ObjectKind::List, items),
            ExprKind::Set(items) => self.display(ObjectKind::Set, items),
            ExprKind::Dict(pairs) => self.dict_display(pairs),
            ExprKind::Starred(inner) => self.operand(inner),
            ExprKind::Unary(op, inner) => {
                let value = self.operand(inner);
                if *op == Unary::Not { Value::number() } else { value }
            }
            ExprKind::Binary(op, left, right) => {
                let left = self.operand(left);
                let right = self.operand(right);
                self.binary(*op, &left, &right)
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => self.short_circuit(operands),
            ExprKind::Compare(first, chain) => self.comparison(first, chain),
            ExprKind::Conditional(test, then, orelse) => {
                self.operand(test);
                let before = self.state.clone();
                let mut value = self.expr(then);
                let taken = std::mem::replace(&mut self.state, before);
                value.join(&self.expr(orelse));
                self.state.join(&taken);
                value
            }
            ExprKind::Call(callee, arguments) => self.call_expression(callee, arguments),
            ExprKind::Attribute(owner, name) => {
                let owner = self.expr(owner);
                if matches!(name.as_str(), "start" | "stop" | "step") {
                    return Value::number();
                }
                self.make_callable(Callable::Method(name), &owner)
            }
            ExprKind::Index(owner, key) => self.index(owner, key),
            ExprKind::Slice(owner, bounds) => self.slice(owner, bounds),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::Lambda(function) => self.define(function),
            ExprKind::Walrus(target, value) => {
                let value = self.expr(value);
                self.assign(target, &value, None);
                value
            }
        }
    }

    fn display(&mut self, kind: ObjectKind, items: &'m [Expr]) -> Value {
        let mut fields = Vec::new();
        let mut has_star = false;
        let mut unordered = false;
        for item in items {
            let value = self.expr(item);
            if matches!(item.kind, ExprKind::Starred(_)) {
                has_star = true;
                unordered |= self.is_unordered(&value);
                fields.push(self.items(&value));
            } else {
                fields.push(value);
            }
        }
        if kind == ObjectKind::Tuple && !has_star {
            return self.make_tuple(kind, fields);
        }
        self.gather(kind, &Value::union(&fields), unordered)
    }

    fn dict_display(&mut self, pairs: &'m [(Expr, Expr)]) -> Value {
        let made = self.make(ObjectKind::Dict, &Value::number());
        for (key, value) in pairs {
            let key = self.operand(key);
            let value = self.expr(value);
            self.add_items(&made, &key);
            self.add_values(&made, &value);
        }
        made
    }

    fn short_circuit(&mut self, operands: &'m [Expr]) -> Value {
        let mut value = self.operand(&operands[0]);
        for operand in &operands[1..] {
            let stopped = self.state.clone();
            value.join(&self.operand(operand));
            self.state.join(&stopped);
        }
        value
    }

    pub(super) fn binary(&mut self, op: Operator, left: &Value, right: &Value) -> Value {
        let both = Value::union([left, right]);
        let items = self.items(&both);
        let unordered = self.is_unordered(left) || self.is_unordered(right);
        let mut result = if op == Operator::Divide { Value::float() } else { Value::number() };
        // `Heaps` takes any iterable, and sorts it.
        let is_heaps =
            |side: &Value| !side.is_number() && !self.may_be(side, |kind| kind != ObjectKind::Heaps);
        if op == Operator::Add && (is_heaps(left) || is_heaps(right)) {
            return self.make(ObjectKind::Heaps, &Value::number());
        }
        for one in both.each() {
            let made = match self.kind(&one) {
                ObjectKind::Text | ObjectKind::Float => one,
                ObjectKind::Set | ObjectKind::FrozenSet if !left.objects.contains(&one.id()) => continue,
                kind @ (ObjectKind::Set | ObjectKind::FrozenSet) => self.make(kind, &items),
                ObjectKind::Heaps if op == Operator::Add => self.make(ObjectKind::Heaps, &Value::number()),
                ObjectKind::Heaps | ObjectKind::Tuple | ObjectKind::Choice => {
                    self.gather(ObjectKind::Tuple, &items, unordered)
                }
                ObjectKind::List => self.gather(ObjectKind::List, &items, unordered),
                // Views of dicts give sets.
                _ => self.make(ObjectKind::Set, &items),
            };
            result.join(&made);
        }
        result
    }

    fn comparison(&mut self, first: &'m Expr, chain: &'m [(Comparison, Expr)]) -> Value {
        let mut left = self.operand(first);
        for (op, right) in chain {
            let right = self.operand(right);
            match op {
                Comparison::Is | Comparison::IsNot => {}
                Comparison::In | Comparison::NotIn => {
                    let items = self.items(&right);
                    self.may_stop_early(&right);
                    self.require_definite(&left);
                    self.require_definite(&items);
                }
                _ => {
                    self.require_definite(&left);
                    self.require_definite(&right);
                }
            }
            left = right;
        }
        Value::number()
    }

    fn index(&mut self, owner: &'m Expr, key: &'m Expr) -> Value {
        let owner = self.expr(owner);
        let wanted = self.operand(key);
        self.require_definite(&wanted);
        for one in owner.each() {
            if self.kind(&one) == ObjectKind::DefaultDict {
                self.record(&one, Use::Insert);
                self.add_items(&one, &wanted);
            } else {
                self.record(&one, Use::Read);
            }
        }
        let place = if let ExprKind::Int(place) = &key.kind { place.to_usize() } else { None };
        self.stored_at(&owner, place)
    }

    /// What an index gives; `place` is the index, if it is known.
    pub(super) fn stored_at(&mut self, owner: &Value, place: Option<usize>) -> Value {
        let mut found = Value::number();
        for one in owner.each() {
            let object = self.object(&one);
            if object.kind.is_dict() {
                found.join(&object.values);
                continue;
            }
            let field = if object.kind == ObjectKind::Tuple {
                place.and_then(|place| object.fields.get(place))
            } else {
                None
            };
            found.join(field.unwrap_or(&object.items));
            // Python refuses an index into a set, and so does every engine.
            if !object.kind.is_set() {
                self.require_ordered(&one);
            }
        }
        found
    }

    fn slice(&mut self, owner: &'m Expr, bounds: &'m [Option<Expr>; 3]) -> Value {
        let owner = self.expr(owner);
        let items = self.items(&owner);
        for bound in bounds.iter().flatten() {
            self.operand(bound);
        }
        if bounds.iter().any(Option::is_some) {
            self.require_ordered(&owner);
        }
        let mut result = Value::number();
        for one in owner.each() {
            let made = match self.kind(&one) {
                ObjectKind::Text => one,
                ObjectKind::Heaps if bounds[2].is_none() => one,
                ObjectKind::List => self.gather(ObjectKind::List, &items, self.is_unordered(&one)),
                _ => self.gather(ObjectKind::Tuple, &items, self.is_unordered(&one)),
            };
            result.join(&made);
        }
        result
    }

    fn comprehension(&mut self, comprehension: &'m Comprehension) -> Value {
        let first = self.expr(&comprehension.clauses[0].iterable);
        let kind = match comprehension.kind {
            ComprehensionKind::Generator => {
                return self.make_iterator(|pass| {
                    let produced = pass.produce(comprehension, &first);
                    (produced.item, produced.is_unordered)
                });
            }
            ComprehensionKind::Dict => return self.dict_comprehension(comprehension, &first),
            ComprehensionKind::List => ObjectKind::List,
            ComprehensionKind::Set => ObjectKind::Set,
        };
        let produced = self.produce(comprehension, &first);
        self.gather(kind, &produced.item, produced.is_unordered)
    }

    fn dict_comprehension(&mut self, comprehension: &'m Comprehension, first: &Value) -> Value {
        let produced = self.produce(comprehension, first);
        // If two turns give one key, the last value stays.
        if produced.is_unordered
            && let ExprKind::Tuple(pair) = &comprehension.item.kind
        {
            let told = patterns::recoverable(&pair[0]);
            let mut varying = patterns::assigned(&[Node::Expr(&comprehension.item)]);
            for clause in &comprehension.clauses {
                varying.extend(patterns::mentioned(&clause.target));
                varying.extend(patterns::assigned(
                    &clause.conditions.iter().map(Node::Expr).collect::<Vec<_>>(),
                ));
            }
            let follows_key = (&patterns::mentioned(&pair[1]) & &varying).is_subset(&told);
            if !follows_key && !produced.identity.is_subset(&told) {
                self.order_shows();
            }
        }
        let made = self.gather(ObjectKind::Dict, &Value::number(), produced.is_unordered);
        self.add_pairs(&made, &produced.item);
        made
    }

    pub(super) fn add_pairs(&mut self, dict: &Value, pairs: &Value) {
        for pair in pairs.each() {
            self.require_ordered(&pair);
            let fields = self.fields(&pair, 2);
            self.add_items(dict, &fields[0]);
            self.add_values(dict, &fields[1]);
        }
    }

    fn produce(&mut self, comprehension: &'m Comprehension, first: &Value) -> Produced<'m> {
        let mut produced =
            Produced { item: Value::number(), is_unordered: false, identity: Variables::new() };
        // It may have no turns, and each may see what an earlier one assigned.
        self.join_earlier_turns();
        let before = self.state.clone();
        self.clause(comprehension, 0, first, &mut produced);
        self.state.join(&before);
        for clause in &comprehension.clauses {
            for variable in patterns::mentioned(&clause.target) {
                self.retire(variable);
            }
        }
        self.end_turn(&self.state.clone());
        produced
    }

    fn clause(
        &mut self,
        comprehension: &'m Comprehension,
        place: usize,
        source: &Value,
        produced: &mut Produced<'m>,
    ) {
        let clause = &comprehension.clauses[place];
        let mut body: Vec<Node> = clause.conditions.iter().map(Node::Expr).collect();
        for later in &comprehension.clauses[place + 1..] {
            body.extend(later.conditions.iter().chain([&later.iterable]).map(Node::Expr));
        }
        body.push(Node::Expr(&comprehension.item));

        let members = self.items(source);
        let is_unordered = self.is_unordered(source);
        self.for_each_member(source, &body, |pass| {
            if is_unordered {
                produced.is_unordered = true;
                produced.identity.extend(patterns::identity(&clause.target, &clause.iterable));
                pass.assign_member(&clause.target, &members, &body);
            } else {
                pass.assign(&clause.target, &members, None);
            }
            for condition in &clause.conditions {
                pass.operand(condition);
            }
            if let Some(next) = comprehension.clauses.get(place + 1) {
                let source = pass.expr(&next.iterable);
                pass.clause(comprehension, place + 1, &source, produced);
            } else {
                produced.item = pass.expr(&comprehension.item);
            }
        });
    }
}
