//! A table of one or two ints, kept so that it can be drawn.

use grundy_core::heap::Period;
use grundy_core::{Budget, Limit, Outcome};
use grundy_lang::Annotation;
use grundy_lang::contract::Field;
use grundy_run::analyst::{Row, Worth};

use crate::output::{self, Styled};
use crate::plot::Plot;
use grundy_api::failure::Failure;
use grundy_api::picture::{Axis, Cell, Chart};

/// The codes below this are an absent input and the three outcomes; the others are nimbers.
const NIMBERS: u32 = 4;

pub struct Cells {
    names: Vec<String>,
    /// By the first input, or a single line for a lone one; then by the last.
    lines: Vec<Vec<u32>>,
    budget: Budget,
}

impl Cells {
    pub fn new(fields: &[Field], budget: Budget) -> Option<Self> {
        let fits =
            matches!(fields.len(), 1 | 2) && fields.iter().all(|field| field.annotation == Annotation::Int);
        fits.then(|| Self {
            names: fields.iter().map(|field| field.name.clone()).collect(),
            lines: vec![],
            budget,
        })
    }

    pub fn add(&mut self, row: Row<'_>) -> Result<(), Limit> {
        let mut places =
            row.inputs.iter().rev().map(|value| value.as_int().and_then(|n| usize::try_from(n).ok()));
        let mut place = || places.next().unwrap_or(Some(0)).ok_or(Limit::Memory);
        let (column, line) = (place()?, place()?);
        let code = match row.worth {
            Some(Worth::Nimber(nimber)) => u32::try_from(nimber).ok().and_then(|n| n.checked_add(NIMBERS)),
            _ => Some(1 + row.outcome as u32),
        };
        let line = reach(&mut self.lines, line, &self.budget)?;
        *reach(line, column, &self.budget)? = code.ok_or(Limit::Memory)?;
        Ok(())
    }

    fn get(&self, line: u64, column: u64) -> Option<Cell> {
        match *self.lines.get(line as usize)?.get(column as usize)? {
            0 => None,
            code @ 1..NIMBERS => Some([Outcome::Loss, Outcome::Draw, Outcome::Win][code as usize - 1].into()),
            code => Some(Cell::Nimber((code - NIMBERS).into())),
        }
    }

    /// Draws the table on stdout if `print`, and in the picture's file if there is one.
    pub fn show(
        &self,
        title: &str,
        period: Option<Period>,
        print: bool,
        plot: Option<Plot>,
    ) -> Result<(), Failure> {
        let axis = |name: &String, length: usize| Axis { name: name.clone(), values: 0..length as u64 };
        let columns =
            axis(&self.names[self.names.len() - 1], self.lines.iter().map(Vec::len).max().unwrap_or(0));
        let (in_row, in_grid) = (|column| self.get(0, column), |line, column| self.get(line, column));
        let chart = match &self.names[..] {
            [first, _] => Chart::grid(title, axis(first, self.lines.len()), columns, &in_grid),
            _ => Chart::row(title, columns, period, &in_row),
        };
        if let Some(plot) = plot {
            plot.write(&chart.svg())?;
        }
        if print {
            chart.print(&mut Styled, output::styled(), output::line_width())?;
        }
        Ok(())
    }
}

/// The item at `index`, with `items` lengthened to hold it.
fn reach<'a, T: Clone + Default>(
    items: &'a mut Vec<T>,
    index: usize,
    budget: &Budget,
) -> Result<&'a mut T, Limit> {
    if index >= items.len() {
        budget.grow(items, index - items.len() + 1)?;
        items.resize(index + 1, T::default());
    }
    Ok(&mut items[index])
}
