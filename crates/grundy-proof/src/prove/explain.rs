//! A finished proof as a case analysis. Each statement here has a query of its own; where the solver will not
//! confirm one, the analysis says less, and the proof stands all the same.

use grundy_lang::forms::{Relation, Term};
use itertools::Itertools;

use super::describe::{self, Names};
use super::game::Game;
use super::plan::Plan;
use super::prover::{Claim, Prover, Step, optional};
use super::refute::weight_of;
use super::strategy::{self, Case};
use super::witness::Aim;
use super::workings::Workings;
use super::{Losing, Play, Proof, Reply, Tuple, Winning, effects};

/// A rule with more cases than this is told as one; so are the replies of a game with more forms.
const MOST_CASES: usize = 40;

pub(super) fn induction(
    prover: &mut Prover<'_>,
    workings: &Workings,
    aims: &[Aim<'_>],
    proof: &mut Proof,
) -> Step<()> {
    let Workings { game, invariant, formulas: rules, plans, .. } = workings;
    let names = &describe::names(game, rules);
    let by_size = workings.positions.iter().cloned().sorted_by_cached_key(|position| weight_of(position));
    let positions = &by_size.collect_vec();
    let in_play = invariant.clone() & game.playing();
    let over = |prover: &mut Prover<'_>, when: &Term| {
        Step::Ok(
            possible(prover, game, &(invariant.clone() & when.clone()))?.then(|| when.conjuncts().to_vec()),
        )
    };
    let won = over(prover, &game.ending.win)?;
    let lost = over(prover, &game.ending.loss)?;
    let mut winning = Vec::new();
    let mut losing = Vec::new();
    for ((aim, plans), rule) in aims.iter().zip(plans).zip(rules) {
        let leaves = leaves(prover, game, &in_play, &rule.term, names)?;
        let mut cases = Vec::from_iter(won.clone().map(|when| Case { when, plan: None, exact: true }));
        for (leaf, _) in leaves.iter().filter(|(_, wins)| *wins) {
            cases.extend(strategy::cases(prover, aim, leaf, plans, positions, names)?);
        }
        winning.push(cases);
        losing.push(
            lost.clone()
                .into_iter()
                .chain(leaves.into_iter().filter(|(_, wins)| !wins).map(|(leaf, _)| leaf))
                .collect_vec(),
        );
    }
    for (side, aim) in aims.iter().enumerate() {
        proof.sides[side].winning = told(aim, &winning[side], positions, names);
        for (at, leaf) in losing[side].iter().enumerate() {
            let is_over = at == 0 && lost.is_some();
            let premise = Term::all(leaf.clone()) & if is_over { invariant.clone() } else { in_play.clone() };
            let inside = positions
                .iter()
                .filter(|position| game.scope(position).holds(&premise) == Some(true))
                .collect_vec();
            let mut replies = Vec::new();
            if !is_over {
                for kind in aim.forms.clone() {
                    let lands = lands(prover, game, &premise, kind, &winning[game.opponent(side)])?;
                    if !lands.is_empty() {
                        replies.push(Reply {
                            kind,
                            lands,
                            effects: effects::of(prover, game, &premise, kind, &inside, names)?,
                        });
                    }
                }
            }
            let has_moves = |position: &&&Tuple| {
                game.options(position, aim.forms.clone()).is_some_and(|options| !options.is_empty())
            };
            let example =
                inside.iter().find(has_moves).or(inside.first()).map(|position| (*position).clone());
            proof.sides[side].losing.push(Losing {
                when: describe::all(game, names, &shortened(leaf)),
                example,
                replies,
            });
        }
        let wins = winning[side]
            .iter()
            .enumerate()
            .filter(|(_, case)| case.exact)
            .map(|(at, case)| (true, at, Term::all(case.when.clone())));
        let mut cases = wins
            .chain(losing[side].iter().enumerate().map(|(at, leaf)| (false, at, Term::all(leaf.clone()))))
            .collect_vec();
        // The cases of play say nothing of positions where the game is over, so those come first.
        cases.sort_by_key(|(wins, at, _)| !(*at == 0 && if *wins { won.is_some() } else { lost.is_some() }));
        proof.map.cases.push(cases);
    }
    Ok(())
}

/// How a part reaches each smaller nimber.
pub(super) fn options(
    prover: &mut Prover<'_>,
    aim: &Aim<'_>,
    plans: &[Plan],
    samples: &[Tuple],
    names: &Names,
) -> Step<Vec<Winning>> {
    Ok(told(aim, &strategy::cases(prover, aim, &[], plans, samples, names)?, samples, names))
}

/// Conditions without those that an equation among them settles.
fn shortened(when: &[Term]) -> Vec<Term> {
    let settles = |equation: &Term, term: &Term| match equation {
        Term::Compare(Relation::Equal, subject, value) if equation != term && value.as_int().is_some() => {
            term.replace(subject, value) == Term::Bool(true)
        }
        _ => false,
    };
    when.iter().filter(|term| !when.iter().any(|equation| settles(equation, term))).cloned().collect()
}

fn told(aim: &Aim<'_>, cases: &[Case], samples: &[Tuple], names: &Names) -> Vec<Winning> {
    let game = aim.game;
    let mut left = samples.iter().collect_vec();
    let tell = |case: &Case| {
        let fits = |sample: &mut &Tuple| {
            let holds = |term: &Term| aim.scope(sample).holds(term) == Some(true);
            case.when.iter().all(holds)
                && case.plan.as_ref().is_none_or(|plan| holds(&aim.premise) && aim.works(plan, sample))
        };
        let own = left.extract_if(.., fits).collect_vec();
        let example = own.first().and_then(|sample| {
            let leaves = |plan: &Plan| {
                aim.follow(plan, sample)?.first_mut()?.parts(
                    &game.forms[plan.form],
                    &game.vars,
                    &game.position,
                )
            };
            Some((
                sample[..game.position.len()].to_vec(),
                case.plan.as_ref().map_or(Some(Vec::new()), leaves)?,
            ))
        });

        let play = |plan: &Plan| Play {
            kind: plan.form,
            with: describe::advice(game, names, plan),
            leaves: game.printer(&[]).result(&game.forms[plan.form]),
        };
        Winning {
            when: describe::all(game, names, &case.when),
            exact: case.exact,
            play: case.plan.as_ref().map(play),
            example,
        }
    };
    cases.iter().map(tell).collect()
}

/// Whether a condition on the position may hold.
fn possible(prover: &mut Prover<'_>, game: &Game, when: &Term) -> Step<bool> {
    let claim = Claim::new(
        "no-such-case",
        game.claim_span,
        format!("no position has {}", game.printer(&[]).term(when)),
    );
    Ok(!matches!(
        optional(prover.model(game, &claim, |problem| problem.given(&game.position, when).0))?,
        Some(None)
    ))
}

/// The rule's tests in the order it makes them, down to each verdict that can come.
fn leaves(
    prover: &mut Prover<'_>,
    game: &Game,
    premise: &Term,
    rule: &Term,
    names: &Names,
) -> Step<Vec<(Vec<Term>, bool)>> {
    let mut leaves = Vec::new();
    let mut open = vec![(Vec::<Term>::new(), rule.clone())];
    while let Some((path, rest)) = open.pop() {
        if leaves.len() > MOST_CASES {
            return Ok(vec![(vec![rule.clone()], true), (vec![!rule.clone()], false)]);
        }
        if let Term::Bool(wins) = rest {
            leaves.push((path, wins));
            continue;
        }
        let test = first_test(&rest, names);
        let mut sides = Vec::new();
        for side in [!test.clone(), test.clone()] {
            if possible(prover, game, &(premise.clone() & Term::all(path.clone()) & side.clone()))? {
                sides.push(side);
            }
        }
        for side in &sides {
            // A test that can go only one way here is not worth a mention.
            let mut path = path.clone();
            if sides.len() > 1 {
                path.extend_from_slice(listed(side));
            }
            open.push((path, assume(&rest, side, names)));
        }
    }
    Ok(leaves)
}

/// Whether a term is told as one test: it has a name, or is a membership, or has no connective.
fn is_test(term: &Term, names: &Names) -> bool {
    let subject = |term: &Term, wanted: Relation| match term {
        Term::Compare(relation, subject, constant) if *relation == wanted && constant.as_int().is_some() => {
            Some(subject.clone())
        }
        _ => None,
    };
    let member = |terms: &[Term], relation| {
        matches!(terms.iter().map(|term| subject(term, relation)).all_equal_value(), Ok(Some(_)))
    };
    match term {
        _ if names.iter().any(|(_, named)| named == term) => true,
        Term::And(terms) => member(terms, Relation::NotEqual),
        Term::Or(terms) => member(terms, Relation::Equal),
        _ => !matches!(term, Term::If(..)),
    }
}

fn listed(test: &Term) -> &[Term] {
    if is_test(test, &[]) { std::slice::from_ref(test) } else { test.conjuncts() }
}

fn first_test(rule: &Term, names: &Names) -> Term {
    if is_test(rule, names) { rule.clone() } else { first_test(rule.children()[0], names) }
}

/// What is left of a rule where one of its tests holds.
fn assume(rule: &Term, test: &Term, names: &Names) -> Term {
    match rule {
        _ if rule == test => Term::Bool(true),
        _ if *rule == !test.clone() => Term::Bool(false),
        _ if is_test(rule, names) => rule.clone(),
        _ => rule.map(&mut |child| assume(child, test, names)),
    }
}

/// The opponent's winning cases, one of which a form always reaches from where `premise` holds.
fn lands(
    prover: &mut Prover<'_>,
    game: &Game,
    premise: &Term,
    kind: usize,
    cases: &[Case],
) -> Step<Vec<usize>> {
    let form = &game.forms[kind];
    let everywhere = (0..cases.len()).collect_vec();
    let whens = cases.iter().map(|case| Term::all(case.when.clone())).collect_vec();
    let region = |at: usize| {
        whens[at].clone()
            & Term::all((0..at).filter(|before| cases[*before].exact).map(|before| !whens[before].clone()))
    };
    let regions = everywhere.iter().copied().map(region).collect_vec();
    let mut reached = Vec::new();
    while game.forms.len() <= MOST_CASES {
        let says = format!(
            "where {}, the move on line {} reaches only the cases listed for it",
            game.printer(&[]).term(premise),
            prover.line(form.span)
        );
        let model = prover.decide(game, &Claim::new("reply", form.span, says), |problem| {
            let (premise, env) = problem.given(&game.position, premise);
            let elsewhere = problem.some_part([form], &env, |problem, after| {
                problem.watched = regions.iter().map(|region| problem.lower(region, after)).collect();
                Term::all(reached.iter().map(|at: &usize| !problem.watched[*at].clone()))
            });
            premise & elsewhere
        });
        match optional(model)?.map(|model| model.map(|model| model.watched.unwrap_or_default())) {
            Some(None) => return Ok(reached.into_iter().sorted().collect()),
            Some(Some(holds))
                if holds.iter().positions(|holds| *holds == 1).any(|at| !reached.contains(&at)) =>
            {
                reached =
                    reached.into_iter().chain(holds.iter().positions(|holds| *holds == 1)).unique().collect();
            }
            _ => break,
        }
    }
    Ok(everywhere)
}
