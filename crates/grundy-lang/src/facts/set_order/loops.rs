//! Loops. One over a set is safe if its turns commute: none sees what another did, and any exit is the same.

use itertools::Itertools;

use super::effects::{Purpose, Scope, Use};
use super::objects::{ObjectKind, Value};
use super::patterns::{self, Exits, Variables};
use super::state::{State, Status, Variable};
use super::{Pass, symmetry};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Node, Stmt, StmtKind};

/// The states in which a loop's body reached a `break`, or a `continue`.
#[derive(Default)]
pub struct Jumps<'m> {
    pub broken: State<'m>,
    pub continued: State<'m>,
}

/// A loop whose turns come in the order of a set.
#[derive(Default)]
pub struct UnorderedLoop<'m> {
    pub span: Span,
    /// The variables that it assigns, apart from its totals.
    pub temporaries: Variables<'m>,
    pub totals: Variables<'m>,
    /// The variables that tell one turn from another. If it is empty, none do.
    pub identity: Variables<'m>,
    pub exits: Exits<'m>,
    /// The collection that the loop takes its members from, and may add to.
    pub worklist: Value,
    /// The set of members that a worklist's loop skips, since it has had them.
    pub visited: Option<Variable<'m>>,
    pub yields: bool,
    /// Whether the code now running runs once for each claimed key, however many turns meet that key.
    pub is_in_claim: bool,
    /// Whether it would show if a member came twice.
    counts: bool,
}

impl UnorderedLoop<'_> {
    pub fn note_counting(&mut self) {
        self.counts |= !self.is_in_claim;
    }
}

impl<'m> Pass<'m> {
    pub(super) fn for_loop(
        &mut self,
        target: &'m Expr,
        iterable: &'m Expr,
        body: &'m [Stmt],
        orelse: &'m [Stmt],
    ) {
        let source = self.expr(iterable);
        let members = self.items(&source);
        self.join_earlier_turns();
        let mut unordered = None;
        if self.is_unordered(&source) {
            let mut described = self.describe_loop(iterable.span, target, body);
            let identity = patterns::identity(target, iterable);
            if identity.is_disjoint(&patterns::assigned(&patterns::nodes(body))) {
                described.identity = identity;
            }
            unordered = Some(described);
        }
        let is_unordered = unordered.is_some();
        self.run_loop(unordered, orelse, |pass| {
            if is_unordered {
                pass.run_deferred(&source);
                pass.assign_member(target, &members, &patterns::nodes(body));
            } else {
                pass.assign(target, &members, None);
            }
            pass.turn(body);
        });
    }

    pub(super) fn while_loop(&mut self, test: &'m Expr, body: &'m [Stmt], orelse: &'m [Stmt]) {
        self.join_earlier_turns();
        if let Some((todo, member)) = patterns::worklist(test, body)
            && self.state.binding(todo).is_some_and(|binding| self.is_unordered(&binding.value))
        {
            return self.worklist_loop(todo, member, body, orelse);
        }
        self.operand(test);
        self.run_loop(None, orelse, |pass| pass.turn(body));
    }

    /// A loop that takes one member after another out of `todo` until none is left.
    fn worklist_loop(&mut self, todo: Variable<'m>, member: &'m Expr, body: &'m [Stmt], orelse: &'m [Stmt]) {
        let worklist = self.read_variable(todo);
        self.record(&worklist, Use::Other);
        let members = self.stored_items(&worklist);
        let mut described = self.describe_loop(body[0].span, member, &body[1..]);
        if described.temporaries.contains(&todo) || is_replaced(todo, body) {
            self.order_shows_at(body[0].span);
        }
        described.visited = self.visited_set(member, &body[1..]);
        described.worklist = worklist;
        self.run_loop(Some(described), orelse, |pass| {
            pass.assign(member, &members, None);
            pass.turn(&body[1..]);
        });
    }

    pub(super) fn end_turn(&mut self, state: &State<'m>) {
        self.learned.objects.changed |= self.learned.loop_ends.entry(self.site).or_default().join(state);
    }

    pub(super) fn join_earlier_turns(&mut self) {
        if self.state.is_reached
            && let Some(end) = self.learned.loop_ends.get(&self.site)
        {
            self.state.join(end);
        }
    }

    fn describe_loop(&self, span: Span, target: &'m Expr, body: &'m [Stmt]) -> UnorderedLoop<'m> {
        let nodes = patterns::nodes(body);
        let mut temporaries = patterns::mentioned(target);
        let changing = &temporaries | &patterns::assigned(&nodes);
        let exits = Exits::of(body, &changing);
        let mut totals = Variables::new();
        for (variable, step) in patterns::steps(&self.module.source, &nodes, &exits) {
            if step.is_some() && !temporaries.contains(&variable) {
                totals.insert(variable);
            } else {
                temporaries.insert(variable);
            }
        }
        UnorderedLoop { span, temporaries, totals, exits, ..UnorderedLoop::default() }
    }

    fn run_loop(
        &mut self,
        unordered: Option<UnorderedLoop<'m>>,
        orelse: &'m [Stmt],
        turn: impl FnOnce(&mut Self),
    ) {
        let is_unordered = unordered.is_some();
        let mut ended = self.state.clone();
        if let Some(unordered) = unordered {
            self.begin_unordered(unordered);
        }
        let began = self.state.clone();
        self.jumps.push(Jumps::default());
        turn(self);
        let Jumps { mut broken, continued } = self.jumps.pop().unwrap_or_default();
        self.state.join(&continued);
        let mut turn_end = std::mem::replace(&mut self.state, began);
        if is_unordered {
            let scope = self.close_scope();
            // A total is as definite after the whole loop as it was before it.
            if let Purpose::Loop(unordered) = &scope.purpose {
                for total in &unordered.totals {
                    if turn_end.status(*total) == Status::Accumulating(unordered.span) {
                        turn_end.set_status(*total, ended.status(*total));
                    }
                }
            }
            ended.join(&turn_end);
            self.state = ended;
            self.end_unordered(&scope, &mut broken);
        } else {
            self.state.join(&turn_end);
        }
        self.end_turn(&turn_end);
        self.block(orelse);
        self.state.join(&broken);
    }

    /// Runs `work` as the body of a loop over a set, for a comprehension or a built-in.
    pub(super) fn for_each_member<T>(
        &mut self,
        source: &Value,
        body: &[Node<'m>],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !self.is_unordered(source) {
            return work(self);
        }
        let temporaries = patterns::assigned(body);
        self.begin_unordered(UnorderedLoop { span: self.span, temporaries, ..UnorderedLoop::default() });
        self.run_deferred(source);
        let result = work(self);
        let scope = self.close_scope();
        self.end_unordered(&scope, &mut State::default());
        result
    }

    /// Assigns a member to a loop's target. A group in no order may be unpacked if the names are used alike.
    pub(super) fn assign_member(&mut self, target: &'m Expr, members: &Value, body: &[Node<'m>]) {
        if let ExprKind::Tuple(names) = &target.kind
            && self.is_unordered(members)
        {
            let items = self.items(members);
            let numbers = if names.iter().all(|name| Variable::of(name).is_some()) {
                items.is_number()
            } else {
                self.stored_items(&items).is_number()
            };
            if symmetry::is_symmetric(names, body, numbers) {
                for name in names {
                    self.assign(name, &items, None);
                }
                return;
            }
        }
        self.assign(target, members, None);
    }

    fn begin_unordered(&mut self, unordered: UnorderedLoop<'m>) {
        for variable in &unordered.temporaries {
            self.state.set_status(*variable, Status::Leftover(unordered.span));
        }
        for total in &unordered.totals {
            if self.state.status(*total) == Status::Definite {
                self.state.set_status(*total, Status::Accumulating(unordered.span));
            }
        }
        self.open_scope(Purpose::Loop(unordered));
    }

    /// Judges what the turns did. The current state is that after the last turn.
    fn end_unordered(&mut self, scope: &Scope<'m>, broken: &mut State<'m>) {
        let Purpose::Loop(unordered) = &scope.purpose else { return };
        let UnorderedLoop { span, exits, .. } = unordered;
        let stops_early = exits.breaks || exits.returns;
        if !exits.are_alike(&self.module.source) || (stops_early && unordered.yields) {
            self.order_shows_at(*span);
        }
        self.require_commuting(scope, unordered);
        for variable in &unordered.temporaries {
            self.state.set_status(*variable, Status::Leftover(*span));
            broken.set_status(*variable, Status::Leftover(*span));
        }
        for total in &unordered.totals {
            broken.set_status(*total, Status::Leftover(*span));
        }
        let changed = &scope.effects.changed_objects() | &unordered.worklist.objects;
        broken.torn.extend(changed.iter().map(|id| (*id, *span)));
        if exits.returns {
            self.tear_on_return(&changed, *span);
        }
    }

    fn require_commuting(&mut self, scope: &Scope<'m>, unordered: &UnorderedLoop<'m>) {
        for (id, uses) in &scope.effects.uses.iter().chunk_by(|(id, _)| *id) {
            let kind = self.learned.objects.all[id].kind;
            let uses: Vec<Use> = uses.map(|(_, how)| *how).collect();
            let mut commutes = uses.len() == 1 && uses[0] != Use::Other;
            if unordered.worklist.objects.contains(&id) {
                // A set drops a member that is still waiting, so the order decides how often one comes.
                commutes = uses == [Use::Append] || (uses == [Use::Add] && !unordered.counts);
            }
            if !commutes {
                self.order_shows_at(unordered.span);
            }
            let gains_items = match kind {
                ObjectKind::List => matches!(uses[..], [Use::Append | Use::Claim(_)]),
                _ => kind.is_dict() && !matches!(uses[..], [Use::Read | Use::Remove]),
            };
            if gains_items {
                self.within("scrambled", unordered.span, |pass| pass.scramble(id));
            }
        }
    }
}

/// Whether a block assigns a variable other than by `op=`, which changes a list or a set in place.
fn is_replaced<'m>(variable: Variable<'m>, block: &'m [Stmt]) -> bool {
    let mut found = false;
    for stmt in block {
        Node::Stmt(stmt).walk(&mut |node| {
            let is_update = matches!(node, Node::Stmt(Stmt { kind: StmtKind::Update(..), .. }));
            found |= !is_update && node.targets().any(|target| Variable::of(target) == Some(variable));
        });
    }
    found
}
