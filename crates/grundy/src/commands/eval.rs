//! `grundy eval`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use grundy_api::{EvalOptions, Evaluation, Failure, Stopped, evaluate};
use itertools::Itertools;
use serde_json::json;

use crate::exit::Exit;
use crate::files::Overwrite;
use crate::output::{self, Out};
use crate::plot::Plot;
use crate::prompt::Prompt;
use crate::session::Session;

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
    calculator.answer(session, &text).map(|()| Exit::Done)
}

/// Answers line after line. From a pipe, the exit status is that of the first line that fails.
fn converse(mut calculator: Calculator, session: &Session) -> Result<Exit, Failure> {
    session.interact();
    let mut prompt = Prompt::new(session)?;
    prompt.keep_history("eval-history");
    if prompt.is_terminal() {
        writeln!(Out, "Type a game value, such as {{0|*}} + ^, or `help`.")?;
    }
    let mut exit = None;
    let mut number = 0u64;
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
            budget.within(time, || calculator.answer(session, &line))
        };
        match line.as_str() {
            "quit" | "exit" => break,
            "help" | "?" => writeln!(Out, "{NOTATION}")?,
            "details" => calculator.details = !calculator.details,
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
    Ok(if prompt.is_terminal() { Exit::Done } else { exit.unwrap_or(Exit::Done) })
}

struct Calculator {
    json: bool,
    details: bool,
    plot: Option<Plot>,
}

impl Calculator {
    fn answer(&self, session: &Session, text: &str) -> Result<(), Failure> {
        let options = EvalOptions { details: self.json || self.details, thermograph: self.plot.is_some() };
        let (evaluation, failure) = Stopped::salvage(evaluate(text, options, &session.options()))?;
        if let Some(plot) = &self.plot {
            let Evaluation::Value { thermograph: Some(svg), .. } = &evaluation else {
                return Err(Failure::bad("a comparison has no thermograph").help("give --plot one value"));
            };
            plot.write(svg)?;
        }
        if !self.json {
            self.print(&evaluation)?;
        } else if failure.is_none() {
            output::json(&evaluation)?;
        }
        failure.map_or(Ok(()), Err)
    }

    fn print(&self, evaluation: &Evaluation) -> Result<(), Failure> {
        match evaluation {
            Evaluation::Value { value, details, .. } => {
                writeln!(Out, "{value}")?;
                if let Some(details) = details {
                    write!(Out, "{details}")?;
                }
            }
            Evaluation::Comparison { holds, relation } => {
                writeln!(Out, "{holds}")?;
                if self.details {
                    writeln!(Out, "the left side is {} the right", relation.in_words())?;
                }
            }
        }
        Ok(())
    }
}
