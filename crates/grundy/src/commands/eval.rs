//! `grundy eval`.

use std::cmp::Ordering;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use grundy_core::value::{EvalError, Evaluation, Form, OutcomeClass, Values};
use grundy_core::{Limit, Player};
use grundy_lang::{Diagnostic, Source};
use itertools::Itertools;
use serde_json::json;

use crate::exit::Exit;
use crate::files::Overwrite;
use crate::output::{self, Out};
use crate::plot::Plot;
use crate::prompt::Prompt;
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::picture;

const EXAMPLES: &str = "\
Examples:
  grundy eval '{0|*} + ^'                   the canonical form
  grundy eval '^^ > *'                      a comparison
  grundy eval '{2||1|0}' --details          outcome, stops, mean, temperature and birthday
  grundy eval '{2||1|0}' --plot heat.svg    the thermograph";

const NOTATION: &str = "\
Values:       3  -1/2  *  *5  ^  vv  ^3*  1/2^*  +-1  Tiny(2)  Miny(2)  {0,*|1}  {2||1|0}
Arithmetic:   a + b   a - b   -a   (a)
Comparisons:  ==  !=  <  <=  >  >=  <> (confused)  <| (less or confused)  |> (greater or confused)
Commands:     details (turn them on or off), help, quit";

/// Do arithmetic on game values, in CGSuite's notation
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A value or a comparison [default: a prompt, or one for each line of stdin]
    #[arg(allow_hyphen_values = true)]
    expression: Option<String>,
    /// The rest of an expression that was not quoted.
    #[arg(hide = true, allow_negative_numbers = true)]
    rest: Vec<String>,
    /// Also print the outcome, stops, mean, temperature and birthday
    #[arg(long)]
    details: bool,
    /// Draw the thermograph in this .svg or .png file
    #[arg(long, value_name = "FILE", requires = "expression")]
    plot: Option<PathBuf>,
    /// Replace the picture if it exists
    #[arg(long, requires = "plot")]
    force: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let mut calculator = Calculator { json: session.json(), details: args.details, plot: None };
    let Some(first) = &args.expression else { return converse(calculator, session) };
    calculator.plot =
        args.plot.as_ref().map(|path| Plot::new(path, Overwrite::new(args.force, None))).transpose()?;
    let text = std::iter::once(first).chain(&args.rest).join(" ");
    calculator.answer(&mut Values::new(session.budget()), &text).map(|()| Exit::Done)
}

/// Answers line after line. From a pipe, the exit status is that of the first line that fails.
fn converse(mut calculator: Calculator, session: &Session) -> Result<Exit, Failure> {
    session.interact();
    let mut prompt = Prompt::new(session)?;
    prompt.keep_history("eval-history");
    if prompt.is_terminal() {
        writeln!(Out, "Type a game value, such as {{0|*}} + ^, or `help`.")?;
    }
    let (mut exit, mut number) = (None, 0u64);
    loop {
        let line = match prompt.line("> ") {
            Ok(Some(line)) => line,
            Ok(None) => break,
            Err(failure) if Exit::of(&failure) == Exit::Interrupted => {
                writeln!(Out, "`quit` or Ctrl-D leaves.")?;
                continue;
            }
            Err(failure) => return Err(failure),
        };
        number += 1;
        let answer = || {
            let budget = session.interact();
            let time = session.time_limit().unwrap_or(Duration::MAX);
            budget.within(time, || calculator.answer(&mut Values::new(budget.clone()), &line))
        };
        match line.as_str() {
            "quit" | "exit" => break,
            "help" | "?" => writeln!(Out, "{NOTATION}")?,
            "details" => calculator.details ^= true,
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => {
                let Err(failure) = answer() else { continue };
                if Exit::of(&failure) == Exit::Done || (session.interrupted() && !prompt.is_terminal()) {
                    return Err(failure);
                }
                session.interact();
                let failure =
                    if prompt.is_terminal() { failure } else { failure.note(format!("on line {number}")) };
                session.report(&failure);
                if session.json() {
                    output::json(&json!({"error": failure.message()}))?;
                }
                exit.get_or_insert(Exit::of(&failure));
            }
        }
    }
    Ok(exit.filter(|_| !prompt.is_terminal()).unwrap_or(Exit::Done))
}

struct Calculator {
    json: bool,
    details: bool,
    plot: Option<Plot>,
}

impl Calculator {
    fn answer(&self, values: &mut Values, text: &str) -> Result<(), Failure> {
        match values.evaluate(text) {
            Ok(Evaluation::Value(form)) => self.value(values, form),
            Ok(Evaluation::Comparison { holds, order }) => self.comparison(holds, order),
            Err(EvalError::Limit(limit)) => Err(limit.into()),
            Err(EvalError::Notation { span, message }) => {
                Err(Failure::in_text(Diagnostic::at(span.into(), message), Source::new("EXPRESSION", text)))
            }
        }
    }

    fn value(&self, values: &mut Values, form: Form) -> Result<(), Failure> {
        let text = values.display(form)?;
        if let Some(plot) = &self.plot {
            plot.write(&picture::thermograph(
                &format!("Thermograph of {text}"),
                &values.thermograph(form)?,
            )?)?;
        }
        if self.json {
            return Ok(output::json(&Details::of(values, form)?.json(&text))?);
        }
        writeln!(Out, "{text}")?;
        if self.details {
            Details::of(values, form)?.print()?;
        }
        Ok(())
    }

    fn comparison(&self, holds: bool, order: Option<Ordering>) -> Result<(), Failure> {
        if self.plot.is_some() {
            return Err(Failure::bad("a comparison has no thermograph").help("give --plot one value"));
        }
        let (relation, words) = match order {
            Some(Ordering::Less) => ("<", "less than"),
            Some(Ordering::Equal) => ("==", "equal to"),
            Some(Ordering::Greater) => (">", "greater than"),
            None => ("<>", "confused with"),
        };
        if self.json {
            return Ok(output::json(&json!({"value": holds, "relation": relation}))?);
        }
        writeln!(Out, "{holds}")?;
        if self.details {
            writeln!(Out, "the left side is {words} the right")?;
        }
        Ok(())
    }
}

/// What else there is to say of a value.
struct Details {
    outcome: OutcomeClass,
    /// Numbers, under their JSON keys.
    numbers: [(&'static str, String); 5],
}

impl Details {
    fn of(values: &mut Values, form: Form) -> Result<Self, Limit> {
        let thermograph = values.thermograph(form)?;
        let numbers = [
            ("left_stop", values.stop(form, Player::Left).to_string()),
            ("right_stop", values.stop(form, Player::Right).to_string()),
            ("mean", thermograph.mean().to_string()),
            ("temperature", thermograph.temperature().to_string()),
            ("birthday", values.birthday(form)?.to_string()),
        ];
        Ok(Self { outcome: values.outcome(form)?, numbers })
    }

    fn json(self, value: &str) -> serde_json::Value {
        [("value", value.into()), ("outcome", self.outcome.to_string())]
            .into_iter()
            .chain(self.numbers)
            .collect()
    }

    fn print(&self) -> std::io::Result<()> {
        let meaning = match self.outcome {
            OutcomeClass::Left => "Left wins, whoever starts",
            OutcomeClass::Right => "Right wins, whoever starts",
            OutcomeClass::Next => "whoever starts wins",
            OutcomeClass::Previous => "whoever starts loses",
        };
        writeln!(Out, "outcome      {}: {meaning}", self.outcome)?;
        self.numbers
            .iter()
            .try_for_each(|(key, number)| writeln!(Out, "{:<13}{number}", key.replace('_', " ")))
    }
}
