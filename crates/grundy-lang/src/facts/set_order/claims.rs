//! `if key not in seen: seen.add(key); ...` inside a loop over a set.
//!
//! The order decides which turn claims a key, but not which keys are claimed. So the code that follows the claim
//! is safe if it looks at nothing of its turn but the key. This is what makes a flood fill safe.

use super::Pass;
use super::effects::{Purpose, Use};
use super::loops::Jumps;
use super::objects::Value;
use super::patterns::{self, Exits, Variables};
use super::state::{Status, Variable};
use crate::source::Source;
use crate::syntax::{Comparison, Expr, ExprKind, Node, Stmt, StmtKind};

pub struct Claim<'m> {
    key: &'m Expr,
    seen: &'m Expr,
    /// Whether a key is claimed by adding it to `seen`, and not by removing it.
    adds: bool,
    /// The other conditions of the `if`.
    conditions: Vec<&'m Expr>,
    /// What runs for a key that is claimed, and the statement of it that does the claiming.
    body: &'m [Stmt],
    mark: &'m Stmt,
    /// Whether the body is the rest of the loop's turn, after an `if` that continues.
    pub takes_rest: bool,
}

/// The claim whose body is running.
pub struct ActiveClaim<'m> {
    depth: usize,
    mark: &'m Stmt,
    /// `None` if the body assigns a variable that the key is made of.
    key: Option<(&'m Expr, Value)>,
}

impl<'m> Claim<'m> {
    /// The claim that starts these statements. `ends_turn` says that a turn of a loop ends after them.
    fn of(source: &Source, statements: &'m [Stmt], ends_turn: bool) -> Option<Self> {
        let (first, rest) = statements.split_first()?;
        let StmtKind::If(test, then, orelse) = &first.kind else { return None };
        let takes_rest = matches!(&then[..], [Stmt { kind: StmtKind::Continue, .. }]);
        let body = if takes_rest { rest } else { then };
        let may_continue = ends_turn && (takes_rest || rest.is_empty());
        if !orelse.is_empty() || (takes_rest && !ends_turn) {
            return None;
        }
        if Exits::of(body, &Variables::new()).breaks || (continues(body) && !may_continue) {
            return None;
        }
        let conditions: Vec<&Expr> = match &test.kind {
            ExprKind::And(operands) if !takes_rest => operands.iter().collect(),
            ExprKind::Or(operands) if takes_rest => operands.iter().collect(),
            _ => vec![test],
        };
        for (place, condition) in conditions.iter().enumerate() {
            let Some((key, op, seen)) = patterns::single_comparison(condition) else { continue };
            let adds = match op {
                Comparison::NotIn => !takes_rest,
                Comparison::In => takes_rest,
                _ => continue,
            };
            if let Some(mark) = find_mark(source, body, key, seen, adds) {
                let mut conditions = conditions.clone();
                conditions.remove(place);
                return Some(Self { key, seen, adds, conditions, body, mark, takes_rest });
            }
        }
        None
    }
}

/// Whether a block has a `continue` of the loop around it.
fn continues(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Continue => true,
        StmtKind::If(_, body, orelse) => continues(body) || continues(orelse),
        StmtKind::For { orelse, .. } | StmtKind::While { orelse, .. } => continues(orelse),
        _ => false,
    })
}

/// The statement that adds the key to `seen`, or removes it, if it is sure to run with the key unchanged.
fn find_mark<'m>(source: &Source, body: &'m [Stmt], key: &Expr, seen: &Expr, adds: bool) -> Option<&'m Stmt> {
    Variable::of(seen)?;
    let methods = if adds { ["add", "append"] } else { ["remove", "discard"] };
    let used = &patterns::mentioned(key) | &patterns::mentioned(seen);
    for stmt in body {
        if let StmtKind::Expr(call) = &stmt.kind
            && let Some((owner, method, [item])) = patterns::method_call(call)
            && methods.contains(&method)
            && patterns::same_text(source, owner, seen)
            && patterns::same_text(source, item, key)
        {
            return Some(stmt);
        }
        let is_simple = matches!(
            stmt.kind,
            StmtKind::Expr(_) | StmtKind::Assign(..) | StmtKind::Update(..) | StmtKind::Yield(_)
        );
        if !is_simple || !patterns::assigned(&[Node::Stmt(stmt)]).is_disjoint(&used) {
            return None;
        }
    }
    None
}

impl<'m> Pass<'m> {
    /// The claim that starts these statements, if it is one for a loop over a set.
    pub(super) fn find_claim(&mut self, statements: &'m [Stmt], ends_turn: bool) -> Option<Claim<'m>> {
        self.own_loops().next()?;
        let claim = Claim::of(&self.module.source, statements, ends_turn)?;
        let seen = &self.state.binding(Variable::of(claim.seen)?)?.value;
        // A list may hold a key twice, so removing it once claims nothing.
        let is_list = self.may_be(seen, |kind| !kind.is_set());
        if (is_list && !claim.adds) || self.loops_sharing(seen).is_empty() { None } else { Some(claim) }
    }

    /// The places among the scopes of this function's loops whose turns share this collection.
    fn loops_sharing(&self, seen: &Value) -> Vec<usize> {
        let shares = |place: &usize| {
            let scope = &self.scopes[*place];
            matches!(scope.purpose, Purpose::Loop(_))
                && scope.depth == self.frames.len()
                && !seen.objects.is_subset(&scope.born)
        };
        (0..self.scopes.len()).filter(shares).collect()
    }

    pub(super) fn run_claim(&mut self, claim: &Claim<'m>) {
        for condition in &claim.conditions {
            self.operand(condition);
        }
        let key = self.operand(claim.key);
        let seen = self.expr(claim.seen);
        self.require_definite(&key);
        for one in seen.each() {
            self.record_for_each(one.id(), Use::Other, |_| Some(Use::Claim(claim.mark.span)));
            self.add_items(&one, &key);
        }

        let before = self.state.clone();
        let sharing = self.loops_sharing(&seen);
        let known = patterns::recoverable(claim.key);
        let mut hidden = Vec::new();
        let mut were_in_claim = Vec::new();
        for place in &sharing {
            if let Purpose::Loop(unordered) = &mut self.scopes[*place].purpose {
                hidden.extend(unordered.temporaries.iter().map(|variable| (*variable, unordered.span)));
                were_in_claim.push(std::mem::replace(&mut unordered.is_in_claim, true));
            }
        }
        for (variable, span) in &hidden {
            if !known.contains(variable) {
                self.state.set_status(*variable, Status::Leftover(*span));
            }
        }

        let assigned = patterns::assigned(&patterns::nodes(claim.body));
        let is_stable = patterns::mentioned(claim.key).is_disjoint(&assigned);
        let key = if is_stable { Some((claim.key, key)) } else { None };
        let outer = self.claim.replace(ActiveClaim { depth: self.frames.len(), mark: claim.mark, key });
        self.jumps.push(Jumps::default());
        self.block(claim.body);
        let continued = self.jumps.pop().unwrap_or_default().continued;
        self.state.join(&continued);
        self.claim = outer;

        for (place, was_in_claim) in sharing.into_iter().zip(were_in_claim) {
            if let Purpose::Loop(unordered) = &mut self.scopes[place].purpose {
                unordered.is_in_claim = was_in_claim;
            }
        }
        // What the body assigned shows whether this turn made the claim.
        for (variable, span) in hidden {
            let status =
                if assigned.contains(&variable) { Status::Leftover(span) } else { before.status(variable) };
            self.state.set_status(variable, status);
        }
        self.state.join(&before);
    }

    fn own_claim(&self) -> Option<&ActiveClaim<'m>> {
        self.claim.as_ref().filter(|claim| claim.depth == self.frames.len())
    }

    pub(super) fn is_claim_mark(&self, stmt: &Stmt) -> bool {
        self.own_claim().is_some_and(|claim| std::ptr::eq(claim.mark, stmt))
    }

    /// The value of an expression that spells the claimed key again.
    pub(super) fn claimed_key(&self, expr: &Expr) -> Option<Value> {
        let (key, value) = self.own_claim()?.key.as_ref()?;
        if patterns::same_text(&self.module.source, key, expr) { Some(value.clone()) } else { None }
    }

    /// The set in which a worklist's loop claims each member before it does anything else.
    pub(super) fn visited_set(&self, member: &'m Expr, body: &'m [Stmt]) -> Option<Variable<'m>> {
        let source = &self.module.source;
        let claim = Claim::of(source, body, true)?;
        let is_whole_turn = claim.takes_rest || body.len() == 1;
        if claim.adds && is_whole_turn && patterns::same_text(source, claim.key, member) {
            Variable::of(claim.seen)
        } else {
            None
        }
    }

    /// Whether this condition only keeps out of a worklist a member that its loop would skip anyway.
    pub(super) fn only_prunes(&mut self, condition: &'m Expr, body: &'m [Stmt]) -> bool {
        let Some((key, Comparison::NotIn, seen)) = patterns::single_comparison(condition) else {
            return false;
        };
        let [Stmt { kind: StmtKind::Expr(push), .. }] = body else { return false };
        let Some((todo, "append" | "add", [item])) = patterns::method_call(push) else { return false };
        let Some(todo) = Variable::of(todo).and_then(|todo| self.state.binding(todo)) else { return false };
        let todo = todo.value.objects.clone();
        let seen = Variable::of(seen);
        patterns::same_text(&self.module.source, key, item)
            && seen.is_some()
            && self
                .own_loops()
                .any(|unordered| unordered.visited == seen && unordered.worklist.objects == todo)
    }
}
