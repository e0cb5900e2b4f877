//! A whole game file as terms: its play, its start, its rule and its legal inputs.

use std::ops::Range;

use grundy_core::Player;
use grundy_lang::forms::{self, Argument, Binder, Each, Ending, Form, Printer, Scope, Term, Var, Vars};
use grundy_lang::{Annotation, Span, Value};

use super::Tuple;

/// Something that must never happen, since the terms would not then say what the file does.
#[derive(Clone, Debug)]
pub(super) struct Risk {
    pub when: Each<()>,
    pub what: String,
    pub span: Span,
}

/// A term, with the names that its source gives to parts of it.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    pub term: Term,
    pub names: Vec<(String, Term)>,
}

impl Formula {
    #[must_use]
    pub fn map(&self, change: impl Fn(&Term) -> Term) -> Self {
        Self {
            term: change(&self.term),
            names: self.names.iter().map(|(name, term)| (name.clone(), change(term))).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Game {
    pub vars: Vars,
    pub position: Vec<Var>,
    /// The same variables as `position`, if there is no `start`.
    pub inputs: Vec<Var>,
    /// True of all legal inputs, and of others too if `legal` cannot be read.
    pub legal: Term,
    pub claim: Formula,
    pub claim_span: Span,
    pub start: Vec<Form>,
    pub forms: Vec<Form>,
    /// The forms of the one side, or Left's and then Right's.
    pub sides: Vec<Range<usize>>,
    pub ending: Ending,
    pub misere: bool,
    pub input_risks: Vec<Risk>,
    pub play_risks: Vec<Risk>,
    /// Variables for a proof's own use: an item of a collection, and a number to aim at.
    pub item: Var,
    pub target: Var,
}

impl Game {
    /// Whether the inputs are the position.
    pub fn is_direct(&self) -> bool {
        self.inputs == self.position
    }

    pub fn is_about_position(&self, term: &Term) -> bool {
        term.free().iter().all(|var| self.position.contains(var))
    }

    pub fn has_sums(&self) -> bool {
        self.start.iter().chain(&self.forms).any(|form| form.single().is_none())
    }

    /// Whether each position has a nimber, provided that play ends.
    pub fn has_nimbers(&self) -> bool {
        self.sides.len() == 1 && !self.misere && self.playing() == Term::Bool(true)
    }

    /// Whether `ending` lets play go on.
    pub fn playing(&self) -> Term {
        playing(&self.ending)
    }

    pub fn opponent(&self, side: usize) -> usize {
        (side + 1) % self.sides.len()
    }

    pub fn player(&self, side: usize) -> Option<Player> {
        (self.sides.len() > 1).then_some([Player::Left, Player::Right][side])
    }

    pub fn printer<'a>(&'a self, names: &'a [(String, Term)]) -> Printer<'a> {
        Printer { vars: &self.vars, names }
    }

    pub fn scope(&self, position: &[Value]) -> Scope {
        Scope::new(&self.position, position)
    }

    /// What each move of these forms leaves; none if the game is over.
    pub fn options(&self, position: &[Value], forms: Range<usize>) -> Option<Vec<Vec<Tuple>>> {
        let mut scope = self.scope(position);
        if scope.holds(&self.playing())? {
            scope.options(&self.forms[forms], &self.vars, &self.position)
        } else {
            Some(Vec::new())
        }
    }

    /// The parts that play starts from.
    pub fn opening(&self, inputs: &[Value]) -> Option<Vec<Tuple>> {
        Scope::new(&self.inputs, inputs).options(&self.start, &self.vars, &self.position)?.pop()
    }

    /// The position's collections.
    pub fn bags(&self) -> impl Iterator<Item = Var> {
        self.position
            .iter()
            .copied()
            .filter(|var| matches!(unchanged(&self.vars, *var), Argument::Bag { .. }))
    }

    /// The position's integers and flags.
    pub fn scalars(&self) -> Vec<Term> {
        let arguments: Vec<Argument> = self.position.iter().map(|var| unchanged(&self.vars, *var)).collect();
        arguments.iter().flat_map(Argument::terms).cloned().collect()
    }

    /// `term` at a position that has no collection.
    pub fn at(&self, term: &Term, arguments: &[Argument]) -> Term {
        let values = arguments.iter().flat_map(Argument::terms).cloned();
        substitute(term, &self.scalars().into_iter().zip(values).collect::<Vec<_>>())
    }

    /// The xor of `nimber` over the parts that a form leaves.
    pub fn total(&self, nimber: &Term, form: &Form) -> Term {
        Term::fold_all(
            forms::Fold::Xor,
            form.each.item.iter().map(|part| part.with(self.at(nimber, &part.item))),
        )
    }

    /// `item`, which speaks of [`Game::item`], for each item of a collection of integers.
    pub fn over(&self, bag: Var, item: Term) -> Each<Term> {
        Each {
            binders: vec![Binder::Pick { item: self.item, rest: self.target, from: bag }],
            ..Each::one(item)
        }
    }

    /// The sizes of the constants in the rules of play, ascending.
    pub fn constants(&self) -> Vec<i64> {
        play_constants(&self.forms, &self.ending, &self.play_risks)
    }
}

/// The sizes of the constants in some rules of play, ascending.
pub(super) fn play_constants(forms: &[Form], ending: &Ending, risks: &[Risk]) -> Vec<i64> {
    let ending = [&ending.win, &ending.loss, &ending.draw];
    let risks = risks.iter().flat_map(|risk| risk.when.terms());
    constants(forms.iter().flat_map(Form::terms).chain(ending).chain(risks))
}

pub(super) fn constants<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<i64> {
    let mut found = Vec::new();
    for term in terms {
        term.walk(&mut |term| found.extend(term.as_int().map(i64::saturating_abs)));
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// `term` with all these replacements made at once.
pub(super) fn substitute(term: &Term, pairs: &[(Term, Term)]) -> Term {
    match pairs.iter().find(|(old, _)| old == term) {
        Some((_, new)) => new.clone(),
        None => term.map(&mut |child| substitute(child, pairs)),
    }
}

/// The argument that passes a parameter on as it is.
pub(super) fn unchanged(vars: &Vars, var: Var) -> Argument {
    match &vars[var].annotation {
        Annotation::Int => Argument::Scalar(Term::Var(var)),
        Annotation::Bool => Argument::Scalar(Term::Flag(var)),
        Annotation::Fixed(items) => {
            Argument::Tuple((0..items.len()).map(|at| Term::Field(var, at)).collect())
        }
        _ => Argument::Bag { whole: vec![var], items: Vec::new() },
    }
}

/// Whether `ending` lets play go on.
pub(super) fn playing(ending: &Ending) -> Term {
    !Term::any([ending.win.clone(), ending.loss.clone(), ending.draw.clone()])
}

/// Whether a `While` counts upward. That it keeps to its direction is one of the risks.
pub(super) fn counts_up(var: Var, next: &Term) -> bool {
    let step = next.replace(&Term::Var(var), &0.into());
    !(next.slope(var) == Some(1) && step.as_int().is_some_and(|step| step < 0))
}
