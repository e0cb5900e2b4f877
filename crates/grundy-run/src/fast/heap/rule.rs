//! The moves of one heap, as terms.

use grundy_lang::Value;
use grundy_lang::forms::{Binder, Each, Term, Var};
use itertools::Itertools;

use crate::fast::reading::parameter;
use crate::symbolic::linear::{cover, impossible};
use crate::symbolic::loops::{reached, rewritten, substituted};

/// The size of the heap.
pub const HEAP: Var = Var(u32::MAX);

/// More forms than this are not read.
pub(super) const MOST_FORMS: usize = 1 << 16;

#[derive(Clone)]
pub struct Rule {
    /// Each move, with the heaps that it leaves. There are none once the game has ended.
    pub moves: Vec<Each<Vec<Term>>>,
    /// When Python would raise an error.
    pub hazards: Vec<Each<Vec<Term>>>,
    /// Whether a player with no move has won.
    pub stuck_wins: Term,
    pub misere: bool,
    pub has_ending: bool,
    /// Larger heaps may meet a hazard, and are not spoken of.
    pub top: Option<i64>,
}

impl Rule {
    pub fn is_normal(&self) -> bool {
        !self.misere && !self.has_ending
    }

    /// Whether no heap of which `domain` holds can meet a hazard.
    pub fn is_safe(&self, domain: &Term) -> bool {
        !self.hazards.iter().any(|hazard| self.may_meet(hazard, domain))
    }

    pub fn may_meet(&self, hazard: &Each<Vec<Term>>, domain: &Term) -> bool {
        let is_low = self.top.map_or(Term::Bool(true), |top| Term::Var(HEAP).at_most(top));
        !impossible(&(domain.clone() & is_low & reached(hazard)))
    }

    /// The rule for heaps below any hazard that only large ones meet, such as a float that is no longer exact.
    pub fn bounded(self) -> Self {
        const LARGE: i64 = 1 << 16;
        let least = |hazard| {
            let boxes = cover(&(Term::Var(HEAP).at_least(0) & reached(hazard)), &[Term::Var(HEAP)])?;
            let least = boxes.iter().map(|sides| sides[0].low).min()?;
            Some(i64::try_from(least).unwrap_or(i64::MAX)).filter(|&least| least >= LARGE)
        };
        Self { top: self.hazards.iter().filter_map(least).min().map(|least| least - 1), ..self }
    }

    /// The rule when the parameters that never change have these values.
    pub fn given(&self, fixed: &[Option<Value>]) -> Option<Self> {
        let all = |list: &[Each<Vec<Term>>]| {
            let known = list.iter().map(|each| rewritten(each, &|term| evaluated(term, fixed)));
            known.map(|each| unrolled(each, fixed)).collect::<Option<Vec<_>>>().map(|lists| lists.concat())
        };
        let stuck_wins = evaluated(&self.stuck_wins, fixed);
        let rule = Self { moves: all(&self.moves)?, hazards: all(&self.hazards)?, stuck_wins, ..*self };
        (rule.moves.iter().all(is_closed) && rule.stuck_wins.free().iter().all(|&var| var == HEAP))
            .then_some(rule)
    }
}

fn value_of(var: Var, fixed: &[Option<Value>]) -> Option<&Value> {
    fixed.iter().enumerate().find(|(index, _)| parameter(*index) == var)?.1.as_ref()
}

fn evaluated(term: &Term, fixed: &[Option<Value>]) -> Term {
    let known = || match (term, value_of(*term.free().first()?, fixed)?) {
        (Term::Var(_), value) => value.as_int().map(Term::Int),
        (Term::Flag(_), Value::Bool(flag)) => Some(Term::Bool(*flag)),
        (Term::Field(_, index), value) => value.items()?.get(*index)?.as_int().map(Term::Int),
        (Term::Len(_), value) => Some(Term::Int(value.items()?.len() as i64)),
        _ => None,
    };
    match term {
        Term::Var(_) | Term::Flag(_) | Term::Field(..) | Term::Len(_) => {
            known().unwrap_or_else(|| term.clone())
        }
        _ => term.map(&mut |child| evaluated(child, fixed)),
    }
}

/// A form for each turn of the loops over collections that never change.
fn unrolled(mut each: Each<Vec<Term>>, fixed: &[Option<Value>]) -> Option<Vec<Each<Vec<Term>>>> {
    let over_fixed = each.binders.iter().enumerate().find_map(|(at, binder)| match *binder {
        Binder::Pick { item, from, .. } => Some((at, item, value_of(from, fixed)?.items()?)),
        _ => None,
    });
    let Some((at, item, values)) = over_fixed else { return Some(vec![each]) };
    each.binders.remove(at);
    let mut forms = Vec::new();
    for value in values.iter().dedup() {
        forms.extend(unrolled(substituted(&each, item, &value.as_int()?.into()), fixed)?);
        if forms.len() > MOST_FORMS {
            return None;
        }
    }
    Some(forms)
}

/// Whether a form depends on the heap alone.
fn is_closed(each: &Each<Vec<Term>>) -> bool {
    let bound: Vec<Var> = each.binders.iter().flat_map(Binder::bound).chain([HEAP]).collect();
    each.binders.iter().all(|binder| binder.source().is_none())
        && each.terms().chain(&each.item).flat_map(Term::free).all(|var| bound.contains(&var))
}
