//! Finds a file that keeps part of its position in a top-level variable, where no table can see it.

use std::collections::{BTreeSet, HashMap};

use crate::constant::definition;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Function, Global, Local, Module, Node, Stmt, StmtKind};

const MOVERS: [&str; 5] = ["moves", "left_moves", "right_moves", "ending", "parts"];
/// The functions that are run for each input, before its moves are asked for.
const PREPARERS: [&str; 3] = ["start", "read", "legal"];
/// The methods with which an input is commonly stored.
const STORES: [&str; 8] = ["add", "append", "clear", "extend", "insert", "remove", "setdefault", "update"];
/// How many names a collection is followed through.
const MOST_ALIASES: usize = 4;

/// A fault, if an input is stored in a variable that the moves read. One that they change too is a cache.
pub fn stored_input(module: &Module) -> Option<Diagnostic> {
    let movers = Reached::from(module, &MOVERS);
    let read: BTreeSet<_> = movers.names.iter().flat_map(|name| movers.named(name, MOST_ALIASES)).collect();
    let caches = movers.changes();
    let is_input = |name: &str| read.contains(name) && caches.iter().all(|(cache, _)| *cache != name);
    PREPARERS.iter().find_map(|entry| {
        let (name, span) = Reached::from(module, &[*entry]).changes().into_iter().find(|(name, _)| is_input(name))?;
        Some(Diagnostic::at(span, format!("`{entry}` changes `{name}`, which the moves depend on")).help(format!(
            "a position must hold all that its moves depend on: make `{name}` a part of the position, and pass it on in each move"
        )))
    })
}

/// Some functions, and all that they call.
struct Reached<'m> {
    module: &'m Module,
    /// The top-level names of these, and those that they mention.
    names: BTreeSet<&'m str>,
    nodes: Vec<Node<'m>>,
    /// What is assigned to each variable, and what is passed for each parameter.
    assigned: HashMap<Local, Vec<&'m Expr>>,
    passed: HashMap<Local, Vec<&'m Expr>>,
}

impl<'m> Reached<'m> {
    fn from(module: &'m Module, roots: &[&'m str]) -> Self {
        let first =
            || roots.iter().filter_map(|name| module.function(name)).flat_map(|function| function.nodes());
        let names = module.mentions(first()).into_iter().chain(roots.iter().copied()).collect();
        let (mut nodes, mut assigned, mut passed) =
            (Vec::new(), HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        module.reach(first(), &mut |node| nodes.push(node));
        for &node in &nodes {
            if !matches!(node, Node::Stmt(Stmt { kind: StmtKind::Update(..), .. })) {
                let locals =
                    node.assignments().into_iter().filter_map(|(to, value)| Some((to.as_local()?, value)));
                locals.for_each(|(local, value)| assigned.entry(local).or_default().push(value));
            }
            arguments(module, node)
                .into_iter()
                .for_each(|(local, value)| passed.entry(local).or_default().push(value));
        }
        Self { module, names, nodes, assigned, passed }
    }

    /// The top-level variables that are plainly changed, and where.
    fn changes(&self) -> Vec<(&'m str, Span)> {
        let mut found = Vec::new();
        for (place, changed) in self.nodes.iter().flat_map(|node| stores(*node)) {
            found.extend(self.owners(changed, MOST_ALIASES).into_iter().map(|name| (name, place)));
        }
        let is_inside = |span: &Span| {
            let mut functions = self.names.iter().filter_map(|name| self.module.function(name));
            functions.any(|function| function.span.range().contains(&span.range().start))
        };
        found.extend(self.module.globals.iter().filter_map(|(name, global)| match global {
            Global::Foreign(span, _) if is_inside(span) => Some((name.as_str(), *span)),
            _ => None,
        }));
        found
    }

    /// The top-level variables that `expr` may be, or be an item of.
    fn owners(&self, expr: &'m Expr, aliases: usize) -> Vec<&'m str> {
        match &expr.kind {
            ExprKind::Global(name) => self.named(name, aliases),
            ExprKind::Index(whole, _) => self.owners(whole, aliases),
            ExprKind::Local(local) if aliases > 0 => {
                // A variable that is bound twice may have become a copy.
                let values = match (self.assigned.get(local), self.passed.get(local)) {
                    (Some(values), None) if values.len() == 1 => values,
                    (None, Some(values)) => values,
                    _ => return Vec::new(),
                };
                values.iter().flat_map(|value| self.owners(value, aliases - 1)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A top-level variable, and any that it is another name for.
    fn named(&self, name: &'m str, aliases: usize) -> Vec<&'m str> {
        let value = definition(self.module, name).filter(|_| aliases > 0);
        [name]
            .into_iter()
            .chain(value.into_iter().flat_map(|value| self.owners(value, aliases - 1)))
            .collect()
    }
}

/// The collections that this one node changes, each with the place.
fn stores(node: Node<'_>) -> Vec<(Span, &Expr)> {
    let mut found: Vec<_> = (node.targets())
        .filter_map(|target| match &target.kind {
            ExprKind::Index(whole, _) | ExprKind::Slice(whole, _) => Some((target.span, &**whole)),
            ExprKind::Global(_) => Some((target.span, target)),
            _ => None,
        })
        .collect();
    match node {
        Node::Expr(Expr { kind: ExprKind::Attribute(owner, method), .. })
            if STORES.contains(&method.as_str()) =>
        {
            found.push((owner.span, owner));
        }
        Node::Stmt(Stmt {
            kind: StmtKind::Update(target, _, Expr { kind: ExprKind::List(_), .. }), ..
        }) => {
            found.push((target.span, target));
        }
        _ => {}
    }
    found
}

/// The parameters and arguments of this one node, if it calls a top-level function.
fn arguments<'m>(module: &'m Module, node: Node<'m>) -> Vec<(Local, &'m Expr)> {
    let Node::Expr(Expr { kind: ExprKind::Call(callee, given), .. }) = node else { return Vec::new() };
    let ExprKind::Global(name) = &callee.kind else { return Vec::new() };
    let Some(Function { parameters, .. }) = module.function(name).map(|function| &**function) else {
        return Vec::new();
    };
    let locals = || parameters.iter().map(|parameter| parameter.local);
    let in_order = given.positional.iter().take_while(|value| !matches!(value.kind, ExprKind::Starred(_)));
    let by_name = given
        .keywords
        .iter()
        .filter_map(|(key, value)| Some((locals().find(|local| module.name(*local) == key)?, value)));
    locals().zip(in_order).chain(by_name).collect()
}

#[cfg(test)]
mod tests {
    use super::stored_input;
    use crate::{Source, parse::parse};

    fn is_refused(start: &str) -> bool {
        let text = format!(
            "STEPS = [[1]]\nOTHER = STEPS\ndef fill(row, k): row[0] = k\ndef moves(n): yield n - STEPS[0][0]
def start(n, k):\n    {start}\n    return n\n"
        );
        stored_input(&parse(Source::new("game.py", &text)).unwrap()).is_some()
    }

    #[test]
    fn a_store_is_seen_through_other_names() {
        for start in [
            "STEPS[0][0] = k",
            "n, STEPS[0] = n, [k]",
            "OTHER[0] = [k]",
            "row = STEPS[0]; row[0] = k",
            "rows = STEPS; row = rows[0]; row += [k]",
            "for row in STEPS: row.append(k)",
            "fill(STEPS[0], k)",
            "fill(k=k, row=OTHER[0])",
        ] {
            assert!(is_refused(start), "{start}");
        }
    }

    #[test]
    fn a_store_in_a_copy_is_allowed() {
        for start in [
            "row = STEPS[0][:]; row[0] = k",
            "row = STEPS[0]; row = list(row); row[0] = k",
            "x = STEPS[0][0]; x += 1",
            "fill(list(STEPS[0]), k)",
        ] {
            assert!(!is_refused(start), "{start}");
        }
    }
}
