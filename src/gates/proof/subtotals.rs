//! The gate that holds each subtotal line against the rows since the last.

use super::flaw::{Doubt, Flaw, Subject, failed_gate};
use super::sums::{StatedSum, place_added, read_figure};
use crate::gates::inputs::{GateInputs, gate};
use crate::model::{Figure, Gate, GateKind, StatedFigure};
use crate::revision::{Account, Movement};
use crate::support::list;
use crate::value::Amount;
use std::collections::BTreeMap;

/// The rows that no subtotal has covered yet. A line that names its currency covers only that one.
#[derive(Default)]
struct Uncovered {
    by_unit: BTreeMap<Account, Movement>,
    /// Every row since the last subtotal line, whatever its state.
    rows: u64,
    /// The line after the subtotal above those rows.
    from_line: u64,
}

impl GateInputs<'_> {
    pub(in crate::gates) fn subtotals(&self) -> Option<Gate> {
        let subtotals = self.contract.gates.subtotals.as_ref()?;
        let proof = &self.summary.proof;
        let mut uncovered = Uncovered::default();
        let mut sums = Vec::new();
        let mut flaws = Vec::new();
        let mut last_line = 0;

        for section in &proof.subtotals {
            if section.rows > 0 && uncovered.rows == 0 {
                uncovered.from_line = last_line + 1;
            }
            uncovered.rows += section.rows;
            for (unit, sum) in &section.sums {
                uncovered.by_unit.entry(unit.clone()).or_default().add(*sum);
            }

            let Some(figure) = &section.end else { continue };
            match self.cover(&mut uncovered, subtotals.column, figure) {
                Ok(sum) => sums.push(sum),
                Err(doubt) => flaws.push(Flaw::CannotTell(doubt)),
            }
            uncovered.rows = 0;
            last_line = figure.line;
        }

        if last_line == 0 {
            flaws.push(Flaw::cannot_tell(
                None,
                format!("no line matches {}; the file may be cut short", subtotals.line),
            ));
        }
        let added_outside = place_added(&mut sums, &proof.added_to_subtotals, false);
        flaws.extend(sums.iter().filter_map(|sum| sum.flaw(Subject::Subtotal)));

        let in_other_units: u64 = uncovered.by_unit.values().map(|sum| sum.new_rows).sum();
        let rows_outside = uncovered.rows.max(in_other_units) + added_outside;
        let found = Figure::Subtotals { lines: sums.len() as u64, rows_outside };
        let unit = self.contract.fields[subtotals.column].unit.fixed().map(String::from);
        let passed = || Gate { unit, ..gate(GateKind::Subtotals, found.clone(), found, None) };
        Some(self.on_column(subtotals.column, failed_gate(GateKind::Subtotals, &flaws, 0).unwrap_or_else(passed)))
    }

    /// Takes out of `uncovered` what a subtotal line adds up.
    fn cover(&self, uncovered: &mut Uncovered, column: usize, figure: &StatedFigure) -> Result<StatedSum, Doubt> {
        let named = figure.unit.clone().map(|unit| Account { name: String::new(), unit: Some(unit) });
        if named.is_none() && uncovered.by_unit.len() > 1 {
            let units = list(std::mem::take(&mut uncovered.by_unit).into_keys());
            return Err(Doubt::new(figure.line, format!("a subtotal covers rows in {units}, which are never added")));
        }

        let account = named.or_else(|| uncovered.by_unit.keys().next().cloned());
        let movement = account.as_ref().and_then(|it| uncovered.by_unit.remove(it)).unwrap_or_default();
        let to = read_figure(self.contract, column, figure, account.as_ref().and_then(|it| it.unit.as_deref()))?;
        let scale = self.contract.fields[column].kind.scale();
        Ok(StatedSum {
            account,
            lines: uncovered.from_line..=figure.line,
            from: Amount::new(0, scale),
            to,
            from_line: figure.line,
            to_line: figure.line,
            movement,
            scale,
        })
    }
}
