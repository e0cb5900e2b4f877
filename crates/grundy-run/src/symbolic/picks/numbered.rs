//! Finds the picks in moves that are written with indices.
//!
//! Given the number of heaps, every index is known, and each move is plainly "without these places, and with
//! these sizes". The kinds of move are taken from a small position. Before they are used on any number of heaps,
//! the function is followed for that number: it must make every kind at every choice of places, and no other.

use foldhash::HashSet;
use grundy_lang::forms::{self, Argument, Each, MOST_NUMBERED, Relation, Term, Vars};
use grundy_lang::{Contract, Entry, Module};

use super::evaluator::{Evaluator, Halt, Id, Loops, Step, Value};
use super::{HEAPS, PICKED, Pick};
use crate::symbolic::linear::impossible;
use crate::symbolic::loops::{reached, rewritten};

/// The number of heaps from which the kinds of move are taken.
const SAMPLE: usize = 4;
const MOST_KINDS: usize = 32;

/// A set of places, as bits.
type Places = u64;

/// A form whose terms have been added to the evaluator.
struct Form {
    loops: Loops,
    /// The sizes that a move leaves.
    pieces: Vec<(Loops, Id)>,
}

/// The numbered reading of one function.
pub struct Numbered {
    evaluator: Evaluator,
    forms: Vec<Form>,
    hazards: Vec<Loops>,
    /// The conditions on sizes that lead to a hazard, and have been shown never to hold.
    ruled_out: HashSet<Pick>,
    /// For each number of heaps, what [`Numbered::agrees`] has found.
    verdicts: [Option<bool>; MOST_NUMBERED + 1],
}

impl Numbered {
    pub fn read(module: &Module, contract: &Contract, entry: Entry) -> Option<Self> {
        let mut vars = Vars::default();
        vars.parameters(&contract.position);
        let reading = forms::numbered(module, &mut vars, entry, HEAPS).ok()?;
        if !reading.loops.is_empty() {
            return None;
        }
        let mut evaluator = Evaluator::default();
        let mut forms = Vec::new();
        for form in &reading.value {
            let [Argument::Bag { whole, items }] = form.single()? else { return None };
            if !whole.is_empty() {
                return None;
            }
            let mut scope = Vec::new();
            let loops = evaluator.add_loops(&form.each, &mut scope)?;
            let mut pieces = Vec::new();
            for piece in items {
                let mut scope = scope.clone();
                pieces.push((evaluator.add_loops(piece, &mut scope)?, evaluator.add(&piece.item, &scope)?));
            }
            forms.push(Form { loops, pieces });
        }
        let hazards = reading.hazards.iter().map(|hazard| evaluator.add_loops(&hazard.when, &mut Vec::new()));
        let hazards = hazards.collect::<Option<_>>()?;
        let verdicts = [None; MOST_NUMBERED + 1];
        Some(Self { evaluator, forms, hazards, ruled_out: HashSet::default(), verdicts })
    }

    /// The kinds of move that a small position has, if each is made at every choice of places.
    pub fn kinds(&mut self) -> Option<Vec<Pick>> {
        let mut kinds = Vec::new();
        let listed = self.each_move(SAMPLE, &mut |_, pick| {
            if !kinds.contains(&pick) {
                kinds.push(pick);
            }
            if kinds.len() > MOST_KINDS { Err(Halt::Unfit) } else { Ok(()) }
        });
        (listed.is_ok() && !kinds.is_empty() && self.agrees(&kinds, SAMPLE)).then_some(kinds)
    }

    /// Whether `kinds`, which must always be the same, are exactly the moves from `count` heaps.
    #[inline]
    pub fn agrees(&mut self, kinds: &[Pick], count: usize) -> bool {
        match self.verdicts.get(count) {
            None => false,
            Some(&Some(verdict)) => verdict,
            Some(None) => self.check(kinds, count),
        }
    }

    #[cold]
    fn check(&mut self, kinds: &[Pick], count: usize) -> bool {
        // For each kind and each first place, the last places with which it is made.
        let mut made: Vec<Vec<Places>> = vec![vec![0; count]; kinds.len()];
        let listed = self.each_move(count, &mut |places, pick| {
            let kind = kinds.iter().position(|kind| *kind == pick).ok_or(Halt::Unfit)?;
            made[kind][places.trailing_zeros() as usize] |= 1 << places.ilog2();
            Ok(())
        });
        let is_made_everywhere = |(kind, made): (&Pick, &Vec<Places>)| {
            let choices = if kind.count == 1 { count } else { count * count.saturating_sub(1) / 2 };
            made.iter().map(|places| places.count_ones() as usize).sum::<usize>() == choices
        };
        let verdict = listed.is_ok() && kinds.iter().zip(&made).all(is_made_everywhere);
        self.verdicts[count] = Some(verdict);
        verdict
    }

    /// Hands `found` each move from `count` heaps, with the places that it picks. Fails if Python might.
    fn each_move(&mut self, count: usize, found: &mut dyn FnMut(Places, Pick) -> Step) -> Step {
        let Self { evaluator, forms, hazards, ruled_out, .. } = self;
        evaluator.restart(count);
        for hazard in hazards {
            evaluator.each_case(hazard, true, &mut |evaluator| {
                let when = case(evaluator, evaluator.assumed.clone(), Vec::new());
                let when = renamed(&when, mentioned(when.terms()))?;
                if !ruled_out.contains(&when) && !is_impossible(&when) {
                    return Err(Halt::Unfit);
                }
                ruled_out.insert(when);
                Ok(())
            })?;
        }
        for form in forms {
            evaluator.each_case(&form.loops, false, &mut |evaluator| {
                let (places, pick) = follow(evaluator, form, count)?;
                found(places, pick)
            })?;
        }
        Ok(())
    }
}

/// The move that a form makes on the present turn of its loops, with the places that it picks.
fn follow(evaluator: &mut Evaluator, form: &Form, count: usize) -> Step<(Places, Pick)> {
    let mut kept: Places = 0;
    let mut added = Vec::new();
    for (loops, item) in &form.pieces {
        evaluator.each_span(loops, &mut |evaluator| {
            let value = evaluator.value(*item)?;
            if !matches!(value, Value::Heap(place) if place.slope == 1) {
                evaluator.span = 1;
            }
            if let Value::Heap(place) = value {
                let run: Places = ((1 << evaluator.span) - 1) << place.at;
                if kept & run == 0 {
                    kept |= run;
                    return Ok(());
                }
            }
            added.push(evaluator.term(value));
            Ok(())
        })?;
    }
    added.retain(|size| *size != Term::Int(0));
    let in_ranges = evaluator.open_ranges.iter().flat_map(|range| range.terms());
    let places = !kept & ((1 << count) - 1) | mentioned(added.iter().chain(in_ranges));
    if places == 0 {
        return Err(Halt::Unfit);
    }
    // A heap that is read counts as picked, so if it stays it is put back.
    if places & kept != 0 {
        let staying = (0..count).filter(|place| (places & kept) >> place & 1 == 1);
        added.extend(staying.map(|place| Term::Field(HEAPS, place)));
    }
    let tests = evaluator.assumed.iter().filter(|test| !skips_a_repeat(test, places)).cloned().collect();
    Ok((places, renamed(&case(evaluator, tests, added), places)?))
}

/// Whether a test only says that a picked heap differs from the one before it, which is not picked. If it fails,
/// the move is one that picking the earlier heap makes too.
fn skips_a_repeat(test: &Term, picked: Places) -> bool {
    matches!(test, Term::Compare(Relation::NotEqual, a, b)
        if matches!((&**a, &**b), (&Term::Field(_, before), &Term::Field(_, place))
            if before + 1 == place && picked >> before & 0b11 == 0b10))
}

fn case(evaluator: &Evaluator, tests: Vec<Term>, added: Vec<Term>) -> Each<Vec<Term>> {
    Each { binders: evaluator.open_ranges.clone(), guard: Term::all(tests), item: added }
}

/// The places of the heaps in some terms.
fn mentioned<'a>(terms: impl Iterator<Item = &'a Term>) -> Places {
    let mut places = 0;
    for term in terms {
        term.walk(&mut |inner| {
            if let Term::Field(_, place) = inner {
                places |= 1 << place;
            }
        });
    }
    places
}

/// A case as a pick of the heaps at `places`, the smaller first. Fails if it reads any other.
fn renamed(case: &Each<Vec<Term>>, places: Places) -> Step<Pick> {
    fn rename(term: &Term, places: Places) -> Term {
        match *term {
            Term::Field(_, place) => {
                Term::Var(PICKED[usize::from(place != places.trailing_zeros() as usize)])
            }
            _ => term.map(&mut |inner| rename(inner, places)),
        }
    }
    let count = places.count_ones() as usize;
    if count > PICKED.len() || mentioned(case.terms()) & !places != 0 {
        return Err(Halt::Unfit);
    }
    let mut added = rewritten(case, &|term| rename(term, places));
    if count == 2 {
        added.guard = Term::Var(PICKED[0]).at_most(Term::Var(PICKED[1])) & added.guard;
    }
    Ok(Pick { count, added })
}

fn is_impossible(pick: &Pick) -> bool {
    impossible(&(reached(&pick.added) & Term::Var(PICKED[0]).above(0)))
}
