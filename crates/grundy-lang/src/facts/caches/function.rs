//! What the search for caches knows of the variables of one function.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::helpers::any_over_body;
use ruff_python_ast::{self as ast, CmpOp};

use crate::facts::heap::{Id, PLAIN, Site, Thing};
use crate::facts::spelling::{covers, is_name, names_in, same, whole_number};
use crate::facts::trace::Tracer;
use crate::ruff::bindings::Bindings;
use crate::ruff::span;
use crate::source::Span;

/// A function in one phase.
pub struct Function<'a> {
    pub def: &'a ast::StmtFunctionDef,
    pub module: usize,
    /// The variables in sight that may differ from call to call.
    pub varying: BTreeSet<String>,
    /// How often each variable is assigned.
    assignments: BTreeMap<String, usize>,
    /// The variables that a nested function or a `:=` assigns.
    shared: BTreeSet<String>,
}

impl<'a> Function<'a> {
    pub fn new(tracer: &Tracer<'a>, frame: usize, def: &'a ast::StmtFunctionDef) -> Self {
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

    pub fn site(&self, span: Span) -> Site {
        Site { module: self.module, span }
    }

    /// The variables that can be told from the value of a key.
    pub fn told_by(&self, key: &ast::Expr, told: &mut BTreeSet<String>) {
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
    pub fn is_decided_by(&self, told: &BTreeSet<String>) -> bool {
        self.varying.iter().all(|name| {
            told.contains(name) || self.assignments.contains_key(name) && !self.def.parameters.includes(name)
        })
    }

    /// The variables that `stmt` assigns, if nothing outside it mentions them.
    pub fn private_to(&self, stmt: &ast::Stmt) -> Option<BTreeSet<String>> {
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
    pub fn is_unchanged(&self, expr: &ast::Expr, block: &[ast::Stmt]) -> bool {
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
    pub fn rules_out_negative(&self, index: &ast::Expr, stmt: &ast::Stmt) -> bool {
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
    pub fn uses_only(&self, block: &[ast::Stmt], allowed: &BTreeSet<String>) -> bool {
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
