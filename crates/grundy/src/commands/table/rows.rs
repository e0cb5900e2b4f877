//! A table written row by row as it is solved: as a list, as CSV or as JSON.

use std::io::{self, Write};

use grundy_core::value::Values;
use grundy_lang::{Annotation, Contract, Value};
use grundy_run::analyst::{Row, Worth};
use serde_json::{Map, Value as Json, json};

use super::Args;
use crate::output::Out;
use grundy_api::failure::Failure;
use grundy_api::show;

enum Format {
    List,
    Csv(Box<csv::Writer<Out>>),
    Json,
}

pub struct Rows<'a> {
    contract: &'a Contract,
    format: Format,
    /// The name of the values' column, if there is one.
    column: Option<&'static str>,
    started: bool,
}

impl<'a> Rows<'a> {
    pub fn new(contract: &'a Contract, args: &Args, json: bool) -> Self {
        let format = match (args.csv, json) {
            (true, _) => Format::Csv(Box::new(csv::Writer::from_writer(Out))),
            (_, true) => Format::Json,
            _ => Format::List,
        };
        let column = match (contract.scoring, args.value) {
            (true, _) => Some("score"),
            (_, true) => Some(if contract.partisan() { "value" } else { "nimber" }),
            _ => None,
        };
        Self { contract, format, column, started: false }
    }

    /// Writes the heading if no row has, and says whether one had.
    fn start(&mut self) -> io::Result<bool> {
        let names = self.contract.inputs.iter().map(|field| field.name.as_str());
        match &mut self.format {
            _ if self.started => {}
            Format::List => {}
            Format::Csv(writer) => record(writer, names.chain(["winner"]).chain(self.column))?,
            Format::Json => write!(Out, "{{\"rows\":[")?,
        }
        Ok(std::mem::replace(&mut self.started, true))
    }

    pub fn write(&mut self, row: Row<'_>, values: &mut Values) -> Result<(), Failure> {
        let (later, winner, fields) = (self.start()?, show::winner(row.outcome), &self.contract.inputs);
        let worth = row.worth.map(|worth| worth.display(values)).transpose()?;
        match &mut self.format {
            Format::List => {
                let worth = self.column.zip(worth).map(|(name, worth)| format!("  {name} {worth}"));
                writeln!(Out, "{winner:6}  {}{}", show::line(fields, row.inputs), worth.unwrap_or_default())?;
            }
            Format::Csv(writer) => {
                let inputs =
                    fields.iter().zip(row.inputs).map(|(field, value)| cell(&field.annotation, value));
                let worth = self.column.map(|_| worth.unwrap_or_default());
                record(writer, inputs.chain([winner.into()]).chain(worth))?;
            }
            Format::Json => {
                let mut object = json!({"inputs": show::json(row.inputs), "winner": winner});
                if let Some(column) = self.column {
                    object[column] = match row.worth {
                        Some(Worth::Nimber(nimber)) => nimber.into(),
                        Some(Worth::Score(score)) => json!(score),
                        _ => worth.into(),
                    };
                }
                write!(Out, "{}\n{object}", if later { "," } else { "" })?;
            }
        }
        Ok(())
    }

    /// Ends the table. JSON has the summary's keys after its rows.
    pub fn finish(mut self, summary: Map<String, Json>) -> io::Result<()> {
        self.start()?;
        match self.format {
            Format::List => Ok(()),
            Format::Csv(mut writer) => writer.flush(),
            Format::Json => writeln!(Out, "\n],{}", &Json::from(summary).to_string()[1..]),
        }
    }
}

/// Keeps the kind of a failed write, by which a closed pipe is known.
fn record<T: AsRef<[u8]>>(
    writer: &mut csv::Writer<Out>,
    cells: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    writer.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

/// Text that a spreadsheet would run as a formula gets a leading apostrophe. A row of mere signs runs nothing.
fn cell(annotation: &Annotation, value: &Value) -> String {
    let Value::Str(text) = value else { return show::value(annotation, value) };
    let start = text.trim_start();
    let signed = start.starts_with(['+', '-']) && text.contains(char::is_alphanumeric);
    if signed || start.starts_with(['=', '@']) { format!("'{text}") } else { text.clone() }
}
