//! `grundy solve`.

use std::io::Write;

use grundy_core::{Game, Limit};
use grundy_lang::Value;
use grundy_run::analyst::Analyst;
use serde_json::json;

use crate::arguments::GameArg;
use crate::arguments::InputArgs;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::output::{self, Out};
use crate::session::Session;
use grundy_api::answer::{Answerer, Missing, Rules, Solution, Wishes};
use grundy_api::failure::Failure;
use grundy_api::input;
use grundy_api::lines::TextStream;
use grundy_api::text::counted;

/// Say who wins, with which move, and how that is known
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  grundy solve alice-and-bob 1 1 2
  grundy solve amateur-chess \"A1 B2 D4 C3\" \"A8 D6 H7\"
  grundy solve octal:0.77 10^18 --value
  echo '[3, 5]' | grundy solve wythoff --batch")]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    #[command(flatten)]
    inputs: InputArgs,
    /// Also give the nimber or the canonical form
    #[arg(long)]
    value: bool,
    /// Use no rule, and search however long that takes
    #[arg(long, conflicts_with = "trust_rule")]
    search: bool,
    /// Give every winning move, however long it takes to find them
    #[arg(long)]
    all_moves: bool,
    /// Read a JSON array of inputs from each line of stdin, and print a JSON object for each
    #[arg(long, conflicts_with = "inputs")]
    batch: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let analyst = Analyst::new(session.open(&args.game)?);
    let rules = if args.search { Rules::None } else { Rules::trusting(args.trust.trust_rule) };
    let mut answerer = Answerer::new(analyst, rules);
    if args.value {
        answerer.need_scores();
    }
    if args.batch {
        return batch(args, session, &mut answerer);
    }
    let inputs = args.inputs.read(answerer.analyst().game())?;
    solve(args, session, &mut answerer, &inputs)?;
    Ok(Exit::Done)
}

/// Prints all that is found out, also when a limit cuts the work short.
fn solve(args: &Args, session: &Session, answerer: &mut Answerer, inputs: &[Value]) -> Result<(), Failure> {
    let mut solution = Solution::new(Wishes { value: args.value, all_moves: args.all_moves });
    let mut failure = solution.find(answerer, inputs).err();
    session.detail(&format!("method: {}", answerer.analyst().path().name));
    if let Some(fault) = failure.take_if(|failure| Exit::of(failure) == Exit::Bad && !args.batch) {
        return Err(fault);
    }
    if args.batch || session.json() {
        let mut object = solution.json();
        object.extend(failure.iter().map(|failure| ("error".into(), failure.message().into())));
        output::json(&object.into())?;
    } else {
        write!(Out, "{}", solution.text(answerer.analyst().game().contract()))?;
    }
    let Some(failure) = failure else { return Ok(()) };
    if failure.limit().is_none() {
        return Err(failure);
    }
    let searched = counted(session.budget().positions(), "position");
    let failure = failure.note(format!("{} is not known, after {searched}", solution.missing().name()));
    let rules = answerer.analyst().game().rules();
    let interrupted = failure.limit() == Some(grundy_core::Limit::Interrupted);
    Err(match solution.missing() {
        Missing::Winner if rules.goal != grundy_core::Goal::Scoring && !interrupted => {
            failure.note("a game that grows without end always stops here, and is not called a draw")
        }
        _ => failure,
    })
}

/// Every line gets an object, so that a bad line shifts no answer.
fn batch(args: &Args, session: &Session, answerer: &mut Answerer) -> Result<Exit, Failure> {
    let (mut exit, mut lines) = (Exit::Done, TextStream::new(session.read(None)?));
    for number in 1u64.. {
        let line =
            lines.line().map_err(|error| Failure::bad(format!("cannot read line {number}: {error}")))?;
        let Some(line) = line else { break };
        if line.is_empty() {
            continue;
        }
        let result = match input::from_json(answerer.analyst().game(), &line) {
            Ok(inputs) => solve(args, session, answerer, &inputs),
            Err(failure) => {
                output::json(&json!({"error": failure.message()})).map_err(Failure::from).and(Err(failure))
            }
        };
        let Err(failure) = result.map_err(|failure| failure.note(format!("on line {number} of the batch")))
        else {
            continue;
        };
        match failure.limit() {
            Some(Limit::Memory) => answerer.analyst().forget(),
            None if Exit::of(&failure) != Exit::Done => {}
            _ => return Err(failure),
        }
        session.report(&failure);
        exit = if exit == Exit::Bad { exit } else { Exit::of(&failure) };
    }
    Ok(exit)
}
