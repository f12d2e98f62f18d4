//! Gates that hold a delivery against what its source said of it.

use super::inputs::{GateInputs, gate};
use crate::contract::{Pattern, TrailerTotal};
use crate::model::{Figure, Gate, GateKind, money};
use crate::source::Layout;
use crate::support::{count, plural};
use crate::value::Amount;

impl GateInputs<'_> {
    pub(super) fn integrity(&self) -> Vec<Gate> {
        let delivery = self.delivery;
        let mut gates = Vec::new();
        if let Some(damage) = &delivery.framing.damage {
            let failure = format!("the file is damaged or cut short: {damage}; ask the source to send it again");
            gates.push(gate(GateKind::Intact, Figure::WholeFile, Figure::Damage(damage.clone()), Some(failure)));
        }

        if let Some(expected) = &delivery.controls.sha256 {
            let failure =
                (*expected != delivery.sha256).then(|| "these are not the bytes that the source hashed".into());
            gates.push(gate(GateKind::ExpectSha256, Figure::Sha256(expected.clone()), self.sha256(), failure));
        }

        gates.extend(delivery.controls.rows.map(|expected| self.control_count(GateKind::ExpectRows, expected)));
        for total in &delivery.controls.totals {
            let column = self.contract.column(&total.column).ok();
            gates.extend(column.map(|column| {
                self.control_total(GateKind::ExpectTotal, column, total.unit.as_deref(), Ok(total.amount))
            }));
        }

        gates.extend(self.lapsed_controls());
        gates.extend(self.contract.gates.trailer_rows.as_ref().map(|pattern| self.trailer_rows(pattern)));
        gates.extend(self.contract.gates.trailer_totals.iter().map(|total| self.trailer_total(total)));

        gates
    }

    fn sha256(&self) -> Figure {
        Figure::Sha256(self.delivery.sha256.clone())
    }

    fn row_count(&self) -> Figure {
        Figure::Count(self.summary.counts.all())
    }

    fn control_count(&self, kind: GateKind, expected: u64) -> Gate {
        let actual = self.summary.counts.all();
        let failure = (actual != expected)
            .then(|| format!("the source counted {}, and there are {}", plural(expected, "row"), count(actual)));
        gate(kind, Figure::Count(expected), Figure::Count(actual), failure)
    }

    /// `expected` is the source's figure, or why there is none.
    fn control_total(
        &self,
        kind: GateKind,
        column: usize,
        unit: Option<&str>,
        expected: Result<Amount, String>,
    ) -> Gate {
        let field = &self.contract.fields[column];
        let mut totals = self.summary.totals(self.contract, &[column]);
        totals.retain(|total| unit.is_none() || total.unit.as_deref() == unit);
        let unit = unit.map(String::from).or_else(|| totals.first().filter(|_| totals.len() == 1)?.unit.clone());
        let actual = totals.first().map_or(Amount::new(0, field.kind.scale()), |total| total.sum);

        let result = match expected {
            Err(why) => gate(kind, Figure::NotGiven, Figure::Amount(actual), Some(why)),
            Ok(expected) if totals.len() > 1 => {
                let units = Figure::units(totals.iter().map(|total| total.unit.clone()));
                let failure = format!(
                    "{0} stands in {units}, which are never added; give a control for each, as {0}:UNIT",
                    field.name
                );
                gate(kind, Figure::Amount(expected), units, Some(failure))
            }
            Ok(expected) => compare_totals(kind, &field.name, unit.as_deref(), expected, actual),
        };
        Gate { unit, ..self.on_column(column, result) }
    }

    /// A source that stops giving a control must not pass for one that never gave it.
    fn lapsed_controls(&self) -> Vec<Gate> {
        let lapsed = &self.delivery.lapsed;
        let why = |flag: &str| {
            format!("the last delivery had {flag}, and this one has none; import it again with --revise and {flag}")
        };
        let rows = lapsed
            .rows
            .map(|_| gate(GateKind::ExpectRows, Figure::NotGiven, self.row_count(), Some(why("--expect-rows"))));
        let hash = lapsed
            .sha256
            .as_ref()
            .map(|_| gate(GateKind::ExpectSha256, Figure::NotGiven, self.sha256(), Some(why("--expect-sha256"))));

        let totals = lapsed.totals.iter().filter_map(|total| {
            Some(self.control_total(
                GateKind::ExpectTotal,
                self.contract.column(&total.column).ok()?,
                total.unit.as_deref(),
                Err(why("--expect-total")),
            ))
        });
        rows.into_iter().chain(hash).chain(totals).collect()
    }

    /// The figure that `pattern` finds in the lines that are not rows.
    fn margin_figure(
        &self,
        pattern: &Pattern,
        read: impl Fn(&str) -> Result<Amount, String>,
    ) -> Result<Amount, String> {
        let framing = &self.delivery.framing;
        let lines = self.delivery.layout.title.iter().chain(&framing.aside.with_controls).chain(&framing.footer);
        let mut figures = lines
            .filter_map(|line| Layout::capture(pattern, [line]))
            .map(|text| read(&text).map_err(|why| format!("the source's figure {text:?} {why}")));
        let first = figures.next().ok_or_else(|| {
            format!("no title, footer or skipped line matches {pattern}; the file may be cut short")
        })??;
        match figures.find(|other| other.as_ref() != Ok(&first)) {
            Some(_) => Err(format!("several lines match {pattern}, with different figures")),
            None => Ok(first),
        }
    }

    fn trailer_rows(&self, pattern: &Pattern) -> Gate {
        let read = |text: &str| {
            text.replace([',', '.', '\'', ' '], "")
                .parse::<u64>()
                .map(|n| Amount::new(n.into(), 0))
                .map_err(|_| "is not a count".to_owned())
        };
        match self.margin_figure(pattern, read) {
            Ok(expected) => self.control_count(GateKind::TrailerRows, expected.mantissa as u64),
            Err(why) => gate(GateKind::TrailerRows, Figure::NotGiven, self.row_count(), Some(why)),
        }
    }

    fn trailer_total(&self, total: &TrailerTotal) -> Gate {
        let field = &self.contract.fields[total.column];
        let read = |text: &str| field.read_figure(text, total.unit.as_deref(), self.contract.source.mark);
        let expected = self.margin_figure(&total.pattern, |text| read(text).map_err(|fault| fault.to_string()));
        self.control_total(GateKind::TrailerTotals, total.column, total.unit.as_deref(), expected)
    }
}

fn compare_totals(kind: GateKind, column: &str, unit: Option<&str>, expected: Amount, actual: Amount) -> Gate {
    let expected = expected.at_scale(actual.scale).map_or(expected, |mantissa| Amount::new(mantissa, actual.scale));
    let difference = actual.checked_sub(expected);
    let failure = (actual != expected).then(|| {
        let size = difference.map_or("more than can be written".into(), |it| {
            money(unit, Amount::new(it.mantissa.saturating_abs(), it.scale))
        });
        format!("{column} is {} by {size}", if actual < expected { "short" } else { "over" })
    });
    Gate { difference, ..gate(kind, Figure::Amount(expected), Figure::Amount(actual), failure) }
}
