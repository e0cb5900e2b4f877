//! `grundy table`.

mod cells;
mod rows;

use std::io::Write;
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use grundy_core::value::Values;
use grundy_lang::{Contract, Entry};
use grundy_run::analyst::{Analyst, Row, Summary};
use indicatif::HumanCount;
use serde_json::{Map, Value as Json, json};

use self::cells::Cells;
use self::rows::Rows;
use crate::arguments::GameArg;
use crate::exit::Exit;
use crate::files::Overwrite;
use crate::output::{self, Out};
use crate::plot::Plot;
use crate::session::Session;
use grundy_api::failure::Failure;
use grundy_api::input::number;

/// Solve every input up to a size, by search and never by a rule
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  grundy table wythoff --up-to 20
  grundy table octal:0.77 --up-to 200 --value --plot kayles.svg
  grundy table alice-and-bob --up-to 50 --summary")]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// The largest size: an int's value, the total of heaps, or whatever the file's `inputs` means by it
    #[arg(long, value_name = "N", value_parser = number::count)]
    up_to: u64,
    /// Give nimbers or canonical forms
    #[arg(long)]
    value: bool,
    /// Print only the counts, and the period if there is one
    #[arg(long)]
    summary: bool,
    /// Print comma-separated values
    #[arg(long, conflicts_with = "summary")]
    csv: bool,
    /// Draw a table of one or two ints as an .svg or .png file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Replace the picture's file if it exists
    #[arg(long, requires = "plot")]
    force: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    if args.csv && session.json() {
        return Err(Failure::bad("--csv and --json cannot be used together"));
    }
    let overwrite = Overwrite::new(args.force, [args.game.path()]);
    let plot = args.plot.as_deref().map(|path| Plot::new(path, overwrite)).transpose()?;
    let mut analyst = Analyst::new(session.open(&args.game)?);
    let contract = analyst.game().contract().clone();
    let cells = Cells::new(&contract.inputs, session.budget());
    if plot.is_some() && cells.is_none() {
        return Err(Failure::bad("--plot needs a game whose inputs are one or two ints").help("use --csv"));
    }
    let charted =
        cells.is_some() && !args.summary && !args.csv && !session.json() && fits_a_chart(args, &contract);
    let mut cells = cells.filter(|_| charted || plot.is_some());
    let mut rows = (!args.summary && !charted).then(|| Rows::new(&contract, args, session.json()));
    let mut summary = Summary::default();
    let result = fill(args, &mut analyst, &mut summary, &mut cells, &mut rows);
    session.detail(&format!("method: {}", analyst.path().name));
    if args.value
        && summary.positions > 0
        && !(contract.partisan() || contract.scoring)
        && summary.nimbers == 0
    {
        session.note("there are no nimbers: they need normal play that ends, with no `ending`");
    }
    let failure = result.err();
    if let Some(fault) = failure.as_ref().filter(|failure| failure.limit().is_none()) {
        return Err(fault.clone());
    }
    if let Some(cells) = cells.filter(|_| failure.is_none() || summary.positions > 0) {
        let title = &analyst.game().module().source.name;
        let plot = plot.filter(|_| failure.is_none());
        cells.show(title, summary.period, charted, plot)?;
    }
    match rows {
        Some(rows) => rows.finish(as_json(args, &summary, failure.as_ref()))?,
        None if session.json() => output::json(&as_json(args, &summary, failure.as_ref()).into())?,
        None if args.summary => write_summary(&summary)?,
        None => {}
    }
    match (failure, summary.complete_sizes) {
        (None, _) => Ok(Exit::Done),
        (Some(failure), 0) => Err(failure.note("no size is complete")),
        (Some(failure), sizes) => {
            Err(failure.note(format!("the table is complete up to size {}", sizes - 1)))
        }
    }
}

/// A chart's cells hold an outcome or a nimber, and its axes are sizes.
fn fits_a_chart(args: &Args, contract: &Contract) -> bool {
    !(contract.has(Entry::Inputs) || contract.scoring || (args.value && contract.partisan()))
}

fn fill(
    args: &Args,
    analyst: &mut Analyst,
    summary: &mut Summary,
    cells: &mut Option<Cells>,
    rows: &mut Option<Rows<'_>>,
) -> Result<(), Failure> {
    if cells.is_none() && rows.is_none() {
        return Ok(analyst.table(args.up_to, args.value, summary, None)?);
    }
    let mut take = |row: Row<'_>, values: &mut Values| {
        cells.iter_mut().try_for_each(|cells| cells.add(row))?;
        rows.iter_mut().try_for_each(|rows| rows.write(row, values))
    };
    let mut taken = Ok(());
    let sink = &mut |row: Row<'_>, values: &mut Values| {
        taken = take(row, values);
        if taken.is_ok() { Continue(()) } else { Break(()) }
    };
    analyst.table(args.up_to, args.value, summary, Some(sink))?;
    taken
}

fn as_json(args: &Args, summary: &Summary, failure: Option<&Failure>) -> Map<String, Json> {
    let mut pairs = vec![
        ("positions", summary.positions.into()),
        ("second_wins", summary.second_wins.into()),
        ("draws", summary.draws.into()),
    ];
    if args.value {
        let all = summary.nimbers == summary.positions;
        pairs.push(("nimber_sum", all.then(|| json!(summary.nimber_sum)).into()));
        pairs.push(("nimber_max", all.then_some(summary.nimber_max).into()));
    }
    let period =
        summary.period.map(|it| json!({"start": it.start, "length": it.length, "proved": it.proved}));
    pairs.push(("period", period.into()));
    pairs.extend(failure.map(|failure| ("error", failure.message().into())));
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn write_summary(summary: &Summary) -> std::io::Result<()> {
    writeln!(Out, "positions:   {}", HumanCount(summary.positions))?;
    writeln!(Out, "second wins: {}", HumanCount(summary.second_wins))?;
    if summary.draws > 0 {
        writeln!(Out, "draws:       {}", HumanCount(summary.draws))?;
    }
    if summary.nimbers > 0 && summary.nimbers == summary.positions {
        let sum = u64::try_from(summary.nimber_sum).map(|sum| HumanCount(sum).to_string());
        writeln!(Out, "nimber sum:  {}", sum.unwrap_or_else(|_| summary.nimber_sum.to_string()))?;
        writeln!(Out, "nimber max:  {}", HumanCount(summary.nimber_max))?;
    }
    if let Some(period) = summary.period {
        let standing = if period.proved { "proved" } else { "seen but not proved" };
        writeln!(
            Out,
            "period:      {} from {}, {standing}",
            HumanCount(period.length),
            HumanCount(period.start)
        )?;
    }
    Ok(())
}
