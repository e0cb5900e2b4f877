//! Games on one heap whose values repeat: subtraction games, and by Guy and Smith's theorem those that split.
//!
//! The solver shows that from some size on the moves are exactly a list of takes and splits. The values are
//! then worked out until the theorem says that they repeat for ever.

use std::collections::{BTreeMap, BTreeSet};

use grundy_core::heap::{Period, Sequence, Split};
use grundy_lang::forms::{Fold, Form, Term};
use grundy_lang::{Annotation, Value};
use grundy_run::effort;
use itertools::Itertools;

use super::sprague_grundy;
use crate::prove::game::Game;
use crate::prove::prover::{Claim, Failed, Prover, Step};
use crate::prove::readings::Readings;
use crate::prove::witness::{Aim, Target};
use crate::prove::{Method, Proof, describe};

/// The largest constant in the moves, and the most heaps worked out.
const LARGEST_CONSTANT: i64 = 20_000;
const MOST_HEAPS: u64 = 1 << 21;

/// The most heaps on which the rule is compared with the values, before the solver is asked.
const MOST_COMPARED: usize = 1 << 17;

/// The longest table that is put in a query.
const LONGEST_TABLE: u64 = 20_000;

/// Proves a period for a game in which a move can leave two heaps. Such games seldom have a formula.
pub(super) fn with_splits(prover: &mut Prover<'_>, readings: &mut Readings) -> Step<Proof> {
    prove(prover, readings, true)
}

pub(super) fn without_splits(prover: &mut Prover<'_>, readings: &mut Readings) -> Step<Proof> {
    prove(prover, readings, false)
}

/// The moves of every heap from `regular` on.
struct Shape {
    regular: i64,
    takes: Vec<usize>,
    splits: Vec<Split>,
}

fn prove(prover: &mut Prover<'_>, readings: &mut Readings, splits: bool) -> Step<Proof> {
    let game = &match readings.sum()? {
        Some(sum) => sum,
        None => readings.game()?,
    };
    let one_heap = matches!(game.position[..], [heap] if game.vars[heap].annotation == Annotation::Int);
    let valued = game.has_nimbers() || (game.sides.len() == 1 && !game.has_sums());
    if !one_heap || !valued {
        return Err(Failed::Unfit);
    }
    let shape = guess(game).ok_or(Failed::Unfit)?;
    let has_splits = !shape.splits.is_empty();
    if has_splits != splits {
        return Err(Failed::Unfit);
    }
    let first = first_values(game, shape.regular).ok_or(Failed::Unfit)?;
    prover.safe(game, &game.inputs, &game.legal, &game.input_risks)?;
    confirm(prover, game, &shape)?;
    let mut sequence = if game.has_nimbers() {
        Sequence::new(&first, &shape.takes, &shape.splits)
    } else {
        Sequence::outcomes(&first.iter().map(|value| *value != 0).collect_vec(), &shape.takes)
    };
    let budget = prover.oracle.budget().clone();
    effort::optional(
        &budget,
        effort::PROOF_PERIOD,
        |limit| Some(*limit),
        || sequence.extend(MOST_HEAPS, &budget),
    )?;
    replay_first_miss(prover, game, &sequence)?;
    let checked = sequence.values().len() as u64;
    let claim = Claim::new("period", game.claim_span, "the rule is right");
    let Some(Period { start, length, proved: true }) = sequence.period() else {
        return Err(claim.stuck(format!("the first {checked} heaps prove no period"), None));
    };
    if start + length > LONGEST_TABLE {
        return Err(claim.stuck(
            format!("the period, {length} from heap {start}, is too long to compare with the rule"),
            None,
        ));
    }
    let heap = Term::Var(game.position[0]);
    let table = |heaps: &mut dyn Iterator<Item = u64>| {
        heaps.filter_map(|heap| sequence.get(heap)).map(|value| Term::Int(value.into())).collect_vec()
    };
    let repeating = table(&mut (0..length).map(|rest| start.next_multiple_of(length) + rest));
    let value = heap.clone().below(start.cast_signed()).choose(
        Term::lookup(table(&mut (0..start)), heap.clone()),
        Term::lookup(repeating, heap % length.cast_signed()),
    );
    if let Err(failed) = sprague_grundy::starts(prover, game, &value) {
        if let Failed::Stuck(_, Some(inputs)) = &failed {
            prover.replay(vec![inputs.clone()])?;
        }
        return Err(failed);
    }
    let nimbers = (0..start + length).filter_map(|heap| sequence.get(heap)).map(u64::from).collect();
    Ok(describe::period(prover, game, Method::Period { start, length, nimbers, checked, splits }))
}

/// Replays the least heap on which the rule and the values differ, if the heap is the input.
fn replay_first_miss(prover: &mut Prover<'_>, game: &Game, sequence: &Sequence) -> Step<()> {
    if !game.is_direct() {
        return Ok(());
    }
    let differs = |(heap, value): &(i64, &u16)| {
        let mut scope = game.scope(&[Value::Int(*heap)]);
        scope.holds(&game.legal) == Some(true) && scope.holds(&game.claim.term) == Some(**value == 0)
    };
    let miss = (0..).zip(sequence.values()).take(MOST_COMPARED).find(differs);
    let Some((heap, _)) = miss else { return Ok(()) };
    prover.replay(vec![vec![heap.into()]])
}

/// The heaps that a form leaves, with 0 for one that it may leave out.
fn heaps(form: &Form) -> Option<Vec<Term>> {
    form.each
        .item
        .iter()
        .map(|part| {
            part.binders.is_empty().then(|| part.guard.clone().choose(part.item[0].terms()[0].clone(), 0))
        })
        .collect()
}

/// The takes and splits that two large heaps have.
fn guess(game: &Game) -> Option<Shape> {
    let largest = game.constants().last().copied().unwrap_or(0);
    if largest > LARGEST_CONSTANT {
        return None;
    }
    let regular = 2 * largest + 2;
    let mut takes = BTreeSet::new();
    let mut splits = BTreeMap::new();
    let left_out = game.forms.iter().flat_map(|form| &form.each.item).any(|part| part.only().is_none());
    if left_out && !game.options(&[0.into()], 0..game.forms.len())?.is_empty() {
        return None;
    }
    let small = |n: i64| if n <= regular { usize::try_from(n).ok() } else { None };
    for (heap, form) in [4 * regular + 40, 4 * regular + 41].into_iter().cartesian_product(&game.forms) {
        let terms = heaps(form)?;
        game.scope(&[heap.into()]).each(&form.each, &mut |scope| {
            match terms.iter().map(|term| scope.value(term)).collect::<Option<Vec<_>>>()?[..] {
                [left] => {
                    let take = small(heap.checked_sub(left)?)?;
                    if take == 0 {
                        return None;
                    }
                    takes.insert(take);
                }
                [a, b] => {
                    let (least, unequal) =
                        splits.entry(small(heap.checked_sub(a)?.checked_sub(b)?)?).or_insert((heap, true));
                    *least = a.min(b).min(*least);
                    *unequal = *unequal && a != b;
                }
                _ => return None,
            }
            Some(())
        })?;
    }
    let split = |(take, (least, unequal))| {
        let least = small(least)?;
        if take + least == 0 {
            return None;
        }
        Some(Split { take, least, unequal })
    };
    Some(Shape {
        regular,
        takes: takes.into_iter().collect(),
        splits: splits.into_iter().map(split).collect::<Option<_>>()?,
    })
}

/// The values of the heaps below `regular`, if each runs no risk, is no draw, and leaves only smaller heaps.
fn first_values(game: &Game, regular: i64) -> Option<Vec<u16>> {
    let risky =
        Term::any(game.play_risks.iter().map(|risk| Term::fold(Fold::Any, risk.when.with(Term::Bool(true)))));
    let faulty = risky | game.ending.draw.clone();
    let playing = game.playing();
    let has_nimbers = game.has_nimbers();
    let mut values: Vec<u16> = Vec::new();
    for heap in 0..regular {
        let position = [Value::Int(heap)];
        let mut scope = game.scope(&[heap.into()]);
        if scope.holds(&faulty)? {
            return None;
        }
        let value = |part: &Vec<Value>| values.get(usize::try_from(part[0].as_int()?).ok()?).copied();
        let total =
            |parts: &Vec<Vec<Value>>| parts.iter().try_fold(0, |total, part| Some(total ^ value(part)?));
        let seen = game
            .options(&position, 0..game.forms.len())?
            .iter()
            .map(total)
            .collect::<Option<BTreeSet<u16>>>()?;
        values.push(if has_nimbers {
            (0..=u16::MAX).find(|value| !seen.contains(value))?
        } else if !scope.holds(&playing)? {
            scope.holds(&game.ending.win)?.into()
        } else if seen.is_empty() {
            game.misere.into()
        } else {
            seen.contains(&0).into()
        });
    }
    Some(values)
}

/// Shows that the starts are heaps, and that from `regular` on the moves are just those of the shape.
fn confirm(prover: &mut Prover<'_>, game: &Game, shape: &Shape) -> Step<()> {
    let heap = Term::Var(game.position[0]);
    let lesser = Term::Var(game.target);
    let large = heap.clone().at_least(shape.regular);
    let span = game.forms.first().map_or(game.claim_span, |form| form.span);
    prover.prove(
        game,
        &Claim::new("starts", game.claim_span, "no start has a negative heap"),
        |problem| {
            let (legal, env) = problem.given(&game.inputs, &game.legal);
            legal & problem.some_part(&game.start, &env, |problem, part| problem.lower(&heap, part).below(0))
        },
    )?;
    prover.safe(game, &game.position, &large, &game.play_risks)?;
    let is_take = |take: &Term| Term::any(shape.takes.iter().map(|known| take.clone().equals(*known as i64)));
    let is_split = |split: &Split, a: &Term, b: &Term| {
        let sizes = a.clone().at_least(split.least as i64) & b.clone().at_least(split.least as i64);
        sizes
            & (a.clone() + b.clone() + split.take as i64).equals(heap.clone())
            & (Term::Bool(!split.unequal) | !a.clone().equals(b.clone()))
    };
    let each_form = |test: &dyn Fn(&[Term]) -> Term| {
        game.forms
            .iter()
            .map(|form| heaps(form).map_or(Term::Bool(false), |heaps| test(&heaps)))
            .collect_vec()
    };
    let listed = each_form(&|heaps| match heaps {
        [left] => is_take(&(heap.clone() - left.clone())),
        [a, b] => Term::any(shape.splits.iter().map(|split| is_split(split, a, b))),
        _ => Term::Bool(false),
    });
    let says = format!(
        "a heap of {} or more is in play, and has no moves but the listed takes and splits",
        shape.regular
    );
    prover.prove(game, &Claim::new("no-other-moves", span, says), |problem| {
        let (large, env) = problem.given(&game.position, &large);
        let others = game.forms.iter().zip(&listed).map(|(form, listed)| {
            let (chosen, env) = problem.choose(&form.each, &env);
            chosen & !problem.lower(listed, &env)
        });
        large & (Term::any(others) | !problem.lower(&game.playing(), &env))
    })?;
    let mut has = |what: String, premise: Term, wanted: Vec<Term>, values: Vec<i64>| {
        let vars = vec![game.position[0], game.target];
        let forms = 0..game.forms.len();
        let aim = Aim {
            game,
            vars,
            premise: large.clone() & premise,
            unless_stuck: false,
            forms,
            target: Target::Move(wanted),
            hints: Vec::new(),
        };
        let samples = (0..4)
            .cartesian_product(values)
            .map(|(more, value)| vec![(3 * shape.regular + 9 + more).into(), value.into()]);
        prover
            .witness(
                &Claim::new("all-moves", span, format!("a heap of {} or more has {what}", shape.regular)),
                &aim,
                samples,
            )
            .map(drop)
    };
    let taking = each_form(&|heaps| {
        if let [left] = heaps {
            (left.clone() + lesser.clone()).equals(heap.clone())
        } else {
            Term::Bool(false)
        }
    });
    has(
        "every listed take".to_owned(),
        is_take(&lesser),
        taking,
        shape.takes.iter().map(|take| *take as i64).collect(),
    )?;
    for split in &shape.splits {
        let greater = heap.clone() - lesser.clone() - split.take as i64;
        let is = |a: &Term, b: &Term| a.clone().equals(lesser.clone()) & b.clone().equals(greater.clone());
        let splitting =
            each_form(&|heaps| if let [a, b] = heaps { is(a, b) | is(b, a) } else { Term::Bool(false) });
        let premise = is_split(split, &lesser, &greater) & lesser.clone().at_most(greater.clone());
        has(
            format!("every split that takes {}", split.take),
            premise,
            splitting,
            (0..6).map(|more| split.least as i64 + more).collect(),
        )?;
    }
    Ok(())
}
