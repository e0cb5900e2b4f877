//! Statements and assignments.

use super::Pass;
use super::effects::Use;
use super::objects::{ObjectKind, Value};
use super::patterns::{self, Accumulation, Step};
use super::state::{Status, Variable};
use crate::syntax::{Expr, ExprKind, Operator, Stmt, StmtKind};

impl<'m> Pass<'m> {
    pub(super) fn block(&mut self, block: &'m [Stmt]) {
        self.statements(block, false);
    }

    /// The body of a loop.
    pub(super) fn turn(&mut self, block: &'m [Stmt]) {
        self.statements(block, true);
    }

    fn statements(&mut self, block: &'m [Stmt], ends_turn: bool) {
        for (place, stmt) in block.iter().enumerate() {
            let Some(claim) = self.find_claim(&block[place..], ends_turn) else {
                self.statement(stmt);
                continue;
            };
            self.within(std::ptr::from_ref(stmt), stmt.span, |pass| pass.run_claim(&claim));
            if claim.takes_rest {
                return;
            }
        }
    }

    pub(super) fn statement(&mut self, stmt: &'m Stmt) {
        if !self.state.is_reached || self.is_claim_mark(stmt) {
            return;
        }
        self.within(std::ptr::from_ref(stmt), stmt.span, |pass| {
            if let Some(accumulation) = patterns::accumulation(&pass.module.source, stmt)
                && matches!(pass.state.status(accumulation.variable), Status::Accumulating(_))
            {
                pass.accumulate(stmt, &accumulation);
            } else {
                pass.plain_statement(stmt);
            }
        });
    }

    fn plain_statement(&mut self, stmt: &'m Stmt) {
        match &stmt.kind {
            StmtKind::Expr(expr) => drop(self.expr(expr)),
            StmtKind::Assert(expr) => drop(self.operand(expr)),
            StmtKind::Assign(targets, value) => self.assignment(targets, value),
            StmtKind::Update(target, op, amount) => self.update(target, *op, amount),
            StmtKind::If(test, body, orelse) => self.branch(test, body, orelse),
            StmtKind::While { test, body, orelse } => self.while_loop(test, body, orelse),
            StmtKind::For { target, iterable, body, orelse } => self.for_loop(target, iterable, body, orelse),
            StmtKind::Break | StmtKind::Continue => {
                let state = std::mem::take(&mut self.state);
                if let Some(jumps) = self.jumps.last_mut() {
                    let is_break = matches!(stmt.kind, StmtKind::Break);
                    if is_break { &mut jumps.broken } else { &mut jumps.continued }.join(&state);
                }
            }
            StmtKind::Return(value) => self.return_value(value.as_ref()),
            StmtKind::Yield(value) => {
                let value = self.operand(value);
                self.yield_value(stmt, &value, false);
            }
            StmtKind::YieldFrom(values) => {
                let values = self.operand(values);
                let items = self.items(&values);
                self.yield_value(stmt, &items, self.is_unordered(&values));
            }
            StmtKind::Raise => self.state.is_reached = false,
            StmtKind::Define(local, function) => {
                let closure = self.define(function);
                self.state.assign(Variable::Local(*local), closure);
            }
            // Only Python runs a function that has one.
            StmtKind::Foreign(..) => {}
        }
    }

    fn branch(&mut self, test: &'m Expr, body: &'m [Stmt], orelse: &'m [Stmt]) {
        let conditions = match &test.kind {
            ExprKind::And(operands) if orelse.is_empty() => &operands[..],
            _ => std::slice::from_ref(test),
        };
        let before = self.state.clone();
        for condition in conditions {
            if !(orelse.is_empty() && self.only_prunes(condition, body)) {
                self.operand(condition);
            }
        }
        let mut skipped = self.state.clone();
        if conditions.len() > 1 {
            skipped.join(&before);
        }
        self.block(body);
        let taken = std::mem::replace(&mut self.state, skipped);
        self.block(orelse);
        self.state.join(&taken);
    }

    /// Runs a step of a total. Only the step itself may read the total.
    fn accumulate(&mut self, stmt: &'m Stmt, accumulation: &Accumulation<'m>) {
        let Accumulation { variable, sort, operands } = accumulation;
        let mut folded = Value::number();
        for operand in operands {
            folded.join(&self.within("operand", self.span, |pass| pass.expr(operand)));
        }
        if matches!(sort, Step::Constant(_)) {
            return self.plain_statement(stmt);
        }
        let status = self.state.status(*variable);
        self.state.set_status(*variable, Status::Definite);
        self.plain_statement(stmt);
        self.state.set_status(*variable, status);

        let total = self.state.binding(*variable).map_or(Value::number(), |binding| binding.value.clone());
        let is_push = self.own_loops().any(|unordered| !total.is_number() && unordered.worklist == total);
        let counts = matches!(
            sort,
            Step::Fixed(_) | Step::Operator(Operator::Add | Operator::Multiply | Operator::Xor, _)
        );
        if counts && !is_push {
            for unordered in self.own_loops() {
                unordered.note_counting();
            }
        }
        match sort {
            // Floats round differently in another order, and strings join differently.
            Step::Operator(..)
                if self.may_be(&total, |kind| matches!(kind, ObjectKind::Float | ObjectKind::Text)) =>
            {
                self.order_shows();
            }
            Step::Operator(..) => {
                for one in total.each() {
                    if self.kind(&one).is_sequence() {
                        self.scramble(one.id());
                    }
                }
            }
            // Of two sets, neither need be the greater.
            Step::Idempotent(_) if self.holds_set(&folded) => self.order_shows(),
            Step::Idempotent(_) | Step::Constant(_) | Step::Fixed(_) => {}
        }
    }

    fn assignment(&mut self, targets: &'m [Expr], value: &'m Expr) {
        if let [target] = targets
            && let Some((op, amount)) = patterns::item_update(&self.module.source, target, value)
        {
            return self.update_item(target, op, amount, false);
        }
        let result = self.expr(value);
        for target in targets {
            self.assign(target, &result, Some(value));
        }
    }

    /// `written` is the expression that gave the value, if it was written out.
    pub(super) fn assign(&mut self, target: &'m Expr, value: &Value, written: Option<&'m Expr>) {
        self.within(std::ptr::from_ref(target), target.span, |pass| match &target.kind {
            ExprKind::Tuple(targets) => pass.unpack(targets, value),
            ExprKind::Index(owner, key) => {
                let owner = pass.expr(owner);
                let key = pass.operand(key);
                let how = match written {
                    Some(constant) if patterns::is_constant(constant) => {
                        Use::StoreConstant(pass.text_of(constant.span))
                    }
                    _ => Use::Other,
                };
                pass.record_store(target, &owner, how);
                pass.store(&owner, &key, value);
            }
            ExprKind::Slice(owner, bounds) => {
                let owner = pass.expr(owner);
                for bound in bounds.iter().flatten() {
                    pass.operand(bound);
                }
                pass.require_ordered(&owner);
                pass.extend(&owner, value, Use::Other);
            }
            _ => {
                if let Some(variable) = Variable::of(target) {
                    pass.state.assign(variable, value.clone());
                }
            }
        });
    }

    fn unpack(&mut self, targets: &'m [Expr], value: &Value) {
        let items = self.items(value);
        if targets.len() > 1 {
            self.require_ordered(value);
        }
        let has_star = targets.iter().any(|target| matches!(target.kind, ExprKind::Starred(_)));
        let mut fields = vec![Value::number(); targets.len()];
        for one in value.each() {
            for (field, known) in fields.iter_mut().zip(self.fields(&one, targets.len())) {
                field.join(if has_star { &items } else { &known });
            }
        }
        for (target, field) in targets.iter().zip(&fields) {
            if let ExprKind::Starred(inner) = &target.kind {
                let rest = self.gather(ObjectKind::List, field, self.is_unordered(value));
                self.assign(inner, &rest, None);
            } else {
                self.assign(target, field, None);
            }
        }
    }

    /// A store commutes with those of other turns if its indices tell which turn made it.
    fn record_store(&mut self, target: &'m Expr, owner: &Value, how: Use<'m>) {
        let mut told = patterns::Variables::new();
        let mut place = target;
        while let ExprKind::Index(outer, key) = &place.kind {
            told.extend(patterns::recoverable(key));
            place = outer;
        }
        let text = self.text_of(target.span);
        for id in &owner.objects {
            self.record_for_each(*id, how, |unordered| {
                let is_own = !unordered.identity.is_empty() && unordered.identity.is_subset(&told);
                if is_own && how == Use::Other { Some(Use::StoreOwn(text)) } else { None }
            });
        }
    }

    fn store(&mut self, owner: &Value, key: &Value, value: &Value) {
        for one in owner.each() {
            if self.kind(&one).is_dict() {
                self.add_items(&one, key);
                self.add_values(&one, value);
            } else if self.kind(&one) == ObjectKind::List {
                self.require_ordered(&one);
                self.add_items(&one, value);
            }
        }
    }

    fn update(&mut self, target: &'m Expr, op: Operator, amount: &'m Expr) {
        let Some(variable) = Variable::of(target) else { return self.update_item(target, op, amount, true) };
        let old = self.read_variable(variable);
        let amount = self.operand(amount);
        let new = self.update_value(&old, op, &amount);
        self.state.assign(variable, new);
    }

    /// `owner[key] op= amount`, or if not `in_place`, `owner[key] = owner[key] op amount`.
    fn update_item(&mut self, target: &'m Expr, op: Operator, amount: &'m Expr, in_place: bool) {
        let ExprKind::Index(owner, key) = &target.kind else { return self.order_shows() };
        let owner = self.expr(owner);
        let key = self.operand(key);
        let amount = self.operand(amount);
        let old = self.stored_at(&owner, None);
        let new =
            if in_place { self.update_value(&old, op, &amount) } else { self.binary(op, &old, &amount) };
        let is_changed_in_place = in_place && !self.may_be(&old, |kind| !kind.is_mutable());
        let commutes = new.is_number() || (is_changed_in_place && new == old);
        self.record_store(target, &owner, if commutes { Use::combining(op) } else { Use::Other });
        self.store(&owner, &key, &new);
    }

    /// The result of `old op= amount`.
    fn update_value(&mut self, old: &Value, op: Operator, amount: &Value) -> Value {
        if old.is_number() {
            return self.binary(op, old, amount);
        }
        let mut new = Value::number();
        for one in old.each() {
            match (self.kind(&one), op) {
                (ObjectKind::List, Operator::Add)
                    if !self.may_be(amount, |kind| kind == ObjectKind::Heaps) =>
                {
                    self.extend(&one, amount, Use::Append);
                }
                (ObjectKind::Set, Operator::Or) => self.extend(&one, amount, Use::Add),
                (ObjectKind::Set, Operator::Subtract) => self.record(&one, Use::Remove),
                (ObjectKind::Set, _) => self.extend(&one, amount, Use::combining(op)),
                (kind, _) => {
                    if kind.is_mutable() {
                        self.extend(&one, amount, Use::Other);
                        new.join(&one);
                    }
                    new.join(&self.binary(op, &one, amount));
                    continue;
                }
            }
            new.join(&Value { is_sorted: one.is_sorted && !self.is_unordered(amount), ..one });
        }
        new
    }

    /// Adds the items of `more` to a list or a set.
    pub(super) fn extend(&mut self, owner: &Value, more: &Value, how: Use<'m>) {
        let items = self.items(more);
        self.record(owner, how);
        self.require_untouched_by(owner, more);
        for one in owner.each() {
            if !self.kind(&one).is_mutable() {
                continue;
            }
            self.add_items(&one, &items);
            if !self.kind(&one).is_set() && self.is_unordered(more) {
                self.scramble(one.id());
            }
        }
    }
}
