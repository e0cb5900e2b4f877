//! A game file as terms: all that a proof is about.

use std::collections::BTreeMap;
use std::ops::Range;

use grundy_core::Player;
use grundy_lang::forms::{
    self, Argument, Binder, Builtin, Each, Ending, Fault, Form, Printer, Reading, Scope, Term, Var, Vars,
};
use grundy_lang::{Annotation, Contract, Diagnostic, Entry, Module, Span, Value};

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
    /// The top-level variables whose values the terms have taken in.
    pub variables: BTreeMap<String, Value>,
    /// Variables for a proof's own use: an item of a collection, and a number to aim at.
    pub item: Var,
    pub target: Var,
}

impl Game {
    pub fn read(module: &Module, contract: &Contract) -> Result<Self, Diagnostic> {
        let declined = |entry: Entry| {
            move |why: Diagnostic| Diagnostic {
                message: format!("`{}` uses {}, which no proof method covers", entry.name(), why.message),
                ..why
            }
        };
        if contract.scoring {
            return Err(Diagnostic::new("no proof method covers a scoring game"));
        }
        let mut vars = Vars::default();
        let position = vars.parameters(&contract.position);
        let inputs =
            if contract.has(Entry::Start) { vars.parameters(&contract.inputs) } else { position.clone() };
        let mut input_risks = Vec::new();
        let mut play_risks = Vec::new();
        let mut variables = BTreeMap::new();
        let mut ending = Ending { win: Term::Bool(false), loss: Term::Bool(false), draw: Term::Bool(false) };
        if contract.has(Entry::Ending) {
            let reading = forms::ending(module, &mut vars, &position).map_err(declined(Entry::Ending))?;
            ending = risked(reading, &Term::Bool(true), &mut play_risks, &mut variables);
        }
        let mut forms = Vec::new();
        let mut sides = Vec::new();
        for entry in [Entry::Moves, Entry::LeftMoves, Entry::RightMoves]
            .into_iter()
            .filter(|entry| contract.has(*entry))
        {
            let reading = forms::moves(module, &mut vars, entry, &position).map_err(declined(entry))?;
            sides.push(forms.len()..forms.len() + reading.value.len());
            forms.extend(risked(reading, &playing(&ending), &mut play_risks, &mut variables));
        }
        let start = if contract.has(Entry::Start) {
            let reading =
                forms::start(module, &mut vars, &inputs, &position).map_err(declined(Entry::Start))?;
            risked(reading, &Term::Bool(true), &mut input_risks, &mut variables)
        } else {
            let part = position.iter().map(|var| unchanged(&vars, *var)).collect();
            vec![Form { each: Each::one(vec![Each::one(part)]), span: Span::default() }]
        };
        let rule = Entry::FirstWins;
        let reading = forms::term(module, &mut vars, rule.name(), &inputs).map_err(declined(rule))?;
        let names = reading.names.clone();
        let claim = Formula {
            term: risked(reading, &Term::Bool(true), &mut input_risks, &mut variables).truth(),
            names,
        };
        Ok(Self {
            legal: legal(module, &mut vars, &inputs, &mut variables),
            claim_span: module.function(rule.name()).map(|function| function.name_span).unwrap_or_default(),
            item: vars.fresh("x", Annotation::Int),
            target: vars.fresh("v", Annotation::Int),
            misere: contract.misere,
            vars,
            position,
            inputs,
            claim,
            start,
            forms,
            sides,
            ending,
            input_risks,
            play_risks,
            variables,
        })
    }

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
        let ending = [&self.ending.win, &self.ending.loss, &self.ending.draw];
        let risks = self.play_risks.iter().flat_map(|risk| risk.when.terms());
        constants(self.forms.iter().flat_map(Form::terms).chain(ending).chain(risks))
    }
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

fn playing(ending: &Ending) -> Term {
    !Term::any([ending.win.clone(), ending.loss.clone(), ending.draw.clone()])
}

/// Reads `legal` as a term. Inputs on which it raises are not legal, so the term may say anything of them. A
/// `legal` that may take a negative power or a large root is ignored, since those give a float and do not
/// raise.
fn legal(module: &Module, vars: &mut Vars, inputs: &[Var], variables: &mut BTreeMap<String, Value>) -> Term {
    let exact = |reading: &Reading<Term>| {
        reading.hazards.iter().all(|hazard| !matches!(hazard.when.item, Fault::Negative | Fault::Inexact))
    };
    let own = forms::term(module, vars, Entry::Legal.name(), inputs).ok().filter(exact);
    if let Some(reading) = &own {
        variables.extend(reading.constants.iter().cloned());
    }
    let integers = inputs.iter().filter(|var| vars[**var].annotation == Annotation::Int);
    Term::all(integers.map(|var| Term::Var(*var).at_least(0)).chain(own.map(|reading| reading.value.truth())))
}

/// Returns a reading's value. Adds its risks, guarded by `when`, to `risks`, and the top-level variables that
/// it read to `variables`.
fn risked<T>(
    reading: Reading<T>,
    when: &Term,
    risks: &mut Vec<Risk>,
    variables: &mut BTreeMap<String, Value>,
) -> T {
    variables.extend(reading.constants);
    let mut add = |binders, guard: Term, what, span| {
        risks.push(Risk { when: Each { binders, guard: when.clone() & guard, item: () }, what, span });
    };
    for hazard in reading.hazards {
        add(hazard.when.binders, hazard.when.guard, hazard.when.item.to_string(), hazard.span);
    }
    for Each { binders, guard, item: span } in reading.loops {
        let stray = binders.last().map_or(Term::Bool(true), strays);
        add(binders, guard & stray, "a loop that does not end".to_owned(), span);
    }
    reading.value
}

/// Whether a `While` counts upward. [`strays`] makes sure that it keeps to its direction.
pub(super) fn counts_up(var: Var, next: &Term) -> bool {
    let step = next.replace(&Term::Var(var), &0.into());
    !(next.slope(var) == Some(1) && step.as_int().is_some_and(|step| step < 0))
}

/// The condition that an iteration of a `While` makes no progress, or passes a bound derived from the terms
/// in its test. If this never holds, the loop ends.
fn strays(binder: &Binder) -> Term {
    fn sizes(term: &Term, var: Var) -> Term {
        match term {
            Term::Fold(..) if term.mentions(var) || term.is_bool() => 0.into(),
            _ if !term.mentions(var) && !term.is_bool() => Term::call(Builtin::Abs, vec![term.clone()]),
            _ => term.children().into_iter().fold(0.into(), |total, child| total + sizes(child, var)),
        }
    }
    let Binder::While { var, next, test, .. } = binder else { return Term::Bool(true) };
    let at = Term::Var(*var);
    let bound = sizes(test, *var) * 4;
    if counts_up(*var, next) { next.clone().at_most(at.clone()) | at.above(bound) } else { at.below(-bound) }
}
