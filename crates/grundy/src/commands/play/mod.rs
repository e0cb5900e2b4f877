//! `grundy play`.

mod menu;
mod opponent;
mod state;

use std::io::Write;
use std::time::Duration;

use grundy_core::{Outcome, Player};
use grundy_run::analyst::{Analyst, Choice};

use self::menu::{Menu, Reply};
use self::opponent::Opponent;
use self::state::State;
use crate::arguments::GameArg;
use crate::arguments::InputArgs;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::output::Out;
use crate::prompt::Prompt;
use crate::session::Session;
use grundy_api::answer::{Answerer, Rules};
use grundy_api::failure::Failure;

const EXAMPLES: &str = "\
Examples:
  grundy play nim 3 4 5
  grundy play domineering 4 4 --second";

const HELP: &str = "\
Type a move's number, or some of its words.
  more   list further moves
  hint   a best move, and how the game stands
  undo   take back your last move
  quit";

/// Play against the perfect player
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    #[command(flatten)]
    inputs: InputArgs,
    /// Let grundy start
    #[arg(long)]
    second: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    if session.json() {
        return Err(
            Failure::bad("`play` is a dialogue, and has no JSON").help("for a program, use `solve --json`")
        );
    }
    session.interact();
    let (answerer, basis, start) = timed(session, || {
        let mut game = session.open(&args.game)?;
        let inputs = args.inputs.read(&mut game)?;
        let start = State::new(game.start(&inputs)?);
        let mut answerer = Answerer::new(Analyst::new(game), Rules::trusting(args.trust.trust_rule));
        answerer.begin();
        let basis = answerer.answer(&inputs)?.basis;
        Ok((answerer, basis, start))
    })?;
    let opponent = Opponent::new(answerer, basis);
    if !opponent.is_perfect() {
        session.note("this is too large to search, so grundy plays by a checked rule");
    }
    let human = if args.second { Player::Right } else { Player::Left };
    writeln!(
        Out,
        "You play {}. Type a move's number, or `help`.",
        if args.second { "second" } else { "first" }
    )?;
    Match { session, prompt: Prompt::new(session)?, opponent, human, past: Vec::new() }.play(start)?;
    Ok(Exit::Done)
}

/// Holds one piece of thinking to the time limit.
fn timed<T>(session: &Session, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    session.budget().within(session.time_limit().unwrap_or(Duration::MAX), work)
}

struct Match<'a> {
    session: &'a Session,
    prompt: Prompt<'a>,
    opponent: Opponent,
    human: Player,
    /// Every state before the present one.
    past: Vec<State>,
}

impl Match<'_> {
    fn play(&mut self, mut state: State) -> Result<(), Failure> {
        loop {
            writeln!(Out, "\n{}", state.show(self.opponent.analyst().game(), self.human)?)?;
            let next = match timed(self.session, || Ok(self.result(&state)?))? {
                Some(outcome) => self.end(&state, outcome)?,
                None if state.mover == self.human => self.ask(&state)?,
                None => {
                    let (choice, _) = self.think(&state)?;
                    Some(self.make(&state, &choice)?)
                }
            };
            let Some(next) = next else { return Ok(()) };
            state = next;
        }
    }

    fn visits(&self, state: &State) -> usize {
        self.past.iter().filter(|earlier| earlier.repeats(state)).count()
    }

    /// The outcome for the mover if the game is over. A drawn position ends it on coming a third time.
    fn result(&mut self, state: &State) -> Result<Option<Outcome>, grundy_run::Error> {
        let stale = self.visits(state) >= 2;
        let analyst = self.opponent.analyst();
        if stale && analyst.outcome_of(&state.parts, state.mover)? == Outcome::Draw {
            return Ok(Some(Outcome::Draw));
        }
        state.result(analyst)
    }

    fn think(&mut self, state: &State) -> Result<(Choice, Outcome), Failure> {
        let visits = self.visits(state);
        timed(self.session, || Ok(self.opponent.best(state, visits)?))
    }

    fn make(&mut self, state: &State, choice: &Choice) -> Result<State, Failure> {
        let who = if state.mover == self.human { "You" } else { "grundy" };
        writeln!(Out, "{who}: {}", state.describe(self.opponent.analyst().game(), choice)?)?;
        self.past.push(state.clone());
        Ok(state.after(choice)?)
    }

    /// The state before the human's last move, if they have made one.
    fn undo(&mut self) -> Option<State> {
        let last = self.past.iter().rposition(|state| state.mover == self.human)?;
        self.past.drain(last..).next()
    }

    /// Announces the result. At a terminal, the last move may still be taken back.
    fn end(&mut self, state: &State, outcome: Outcome) -> Result<Option<State>, Failure> {
        let won = (outcome == Outcome::Win) == (state.mover == self.human);
        let drawn = outcome == Outcome::Draw;
        writeln!(
            Out,
            "{}",
            if drawn {
                "It is a draw."
            } else if won {
                "You win."
            } else {
                "grundy wins."
            }
        )?;
        if (won && !drawn) || !self.prompt.is_terminal() || self.past.len() < 2 {
            return Ok(None);
        }
        let line = self.prompt.line("`undo`, or Enter to leave: ")?.unwrap_or_default();
        Ok(matches!(&*line.to_lowercase(), "undo" | "u").then(|| self.undo()).flatten())
    }

    /// Talks to the human until they move, undo or leave.
    fn ask(&mut self, state: &State) -> Result<Option<State>, Failure> {
        let mut menu = timed(self.session, || Ok(Menu::new(state, self.opponent.analyst())?))?;
        timed(self.session, || menu.print_more(self.opponent.analyst()))?;
        while let Some(line) = self.prompt.line("> ")? {
            match &*line.to_lowercase() {
                "" => {}
                "quit" | "exit" | "q" => break,
                "help" | "?" => writeln!(Out, "{HELP}")?,
                "more" => timed(self.session, || menu.print_more(self.opponent.analyst()))?,
                "hint" => self.hint(state, &mut menu)?,
                "undo" | "u" => match self.undo() {
                    Some(earlier) => return Ok(Some(earlier)),
                    None => writeln!(Out, "You have made no move to take back.")?,
                },
                words => match timed(self.session, || menu.pick(self.opponent.analyst(), words))? {
                    Reply::Move(choice) => return self.make(state, &choice).map(Some),
                    Reply::Remark(remark) => writeln!(Out, "{remark}")?,
                },
            }
        }
        writeln!(Out, "The game is left unfinished.")?;
        Ok(None)
    }

    fn hint(&mut self, state: &State, menu: &mut Menu<'_>) -> Result<(), Failure> {
        let (choice, outcome) = self.think(state)?;
        let prospect = match outcome {
            Outcome::Win => "You can win",
            Outcome::Draw => "You can draw",
            Outcome::Loss => "You lose against best play, but try",
        };
        let entry = timed(self.session, || Ok(menu.offer(self.opponent.analyst(), choice)?))?;
        let proviso = if self.opponent.is_perfect() { "" } else { " (if the rule is right)" };
        Ok(writeln!(Out, "{prospect}: {entry}{proviso}")?)
    }
}
