//! Gates that hold a delivery against what its source said of it.

use super::inputs::{GateInputs, at_line, gate};
use crate::contract::TrailerTotal;
use crate::model::{Gate, money};
use crate::source::Layout;
use crate::support::{count, list, plural};
use crate::value::{Amount, Code, MAX_DIGITS, NumberStyle};
use regex::Regex;

const NOT_GIVEN: &str = "not given";

impl GateInputs<'_> {
    pub(super) fn integrity(&self) -> Vec<Gate> {
        let delivery = self.delivery;
        let mut gates = Vec::new();
        if let Some(damage) = &delivery.framing.damage {
            let failure = format!("the file is damaged or cut short: {damage}; ask the source to send it again");
            gates.push(gate("intact", "a whole file", damage, Some(failure)));
        }

        if let Some(expected) = &delivery.controls.sha256 {
            let failure =
                (*expected != delivery.sha256).then(|| "these are not the bytes that the source hashed".into());
            gates.push(gate("expect_sha256", expected, &delivery.sha256, failure));
        }

        gates.extend(delivery.controls.rows.map(|expected| self.control_count("expect_rows", expected)));
        for total in &delivery.controls.totals {
            let column = self.contract.column(&total.column).ok();
            gates.extend(
                column
                    .map(|column| self.control_total("expect_total", column, total.unit.as_deref(), Ok(total.amount))),
            );
        }

        gates.extend(self.lapsed_controls());
        gates.extend(self.contract.gates.trailer_rows.as_ref().map(|pattern| self.trailer_rows(pattern)));
        gates.extend(self.contract.gates.trailer_totals.iter().map(|total| self.trailer_total(total)));
        gates.extend(self.balance());
        gates.extend(self.unique());
        gates
    }

    fn control_count(&self, name: &str, expected: u64) -> Gate {
        let actual = self.summary.counts.all();
        let failure = (actual != expected)
            .then(|| format!("the source counted {}, and there are {}", plural(expected, "row"), count(actual)));
        gate(name, expected, actual, failure)
    }

    /// `expected` is the source's figure, or why there is none.
    fn control_total(&self, name: &str, column: usize, unit: Option<&str>, expected: Result<Amount, String>) -> Gate {
        let field = &self.contract.fields[column];
        let mut totals = self.summary.totals(self.contract, &[column]);
        totals.retain(|total| unit.is_none() || total.unit.as_deref() == unit);

        let unit = unit.map(String::from).or_else(|| totals.first().filter(|_| totals.len() == 1)?.unit.clone());
        let actual = totals.first().map_or(Amount::new(0, field.kind.scale()), |total| total.sum);
        let shown = |amount: Amount| {
            amount.at_scale(actual.scale).map_or(amount, |mantissa| Amount::new(mantissa, actual.scale))
        };
        let result = match expected {
            Err(why) => gate(name, NOT_GIVEN, actual, Some(why)),
            Ok(expected) if totals.len() > 1 => {
                let units = list(totals.iter().map(|total| total.unit.as_deref().unwrap_or("no unit")));
                gate(
                    name,
                    expected,
                    &units,
                    Some(format!(
                        "{0} stands in {units}, which are never added; give a control for each, as {0}:UNIT",
                        field.name
                    )),
                )
            }
            Ok(expected) => {
                let difference = actual.checked_sub(shown(expected));
                let failure = (actual != expected).then(|| {
                    let size = difference.map_or("more than can be written".into(), |it| {
                        money(unit.as_deref(), Amount::new(it.mantissa.saturating_abs(), it.scale))
                    });
                    format!("{} is {} by {size}", field.name, if actual < expected { "short" } else { "over" })
                });
                Gate { difference, ..gate(name, shown(expected), actual, failure) }
            }
        };
        Gate { unit, ..self.on_column(column, result) }
    }

    /// A source that stops giving a control must not pass for one that never gave it.
    fn lapsed_controls(&self) -> Vec<Gate> {
        let lapsed = &self.delivery.lapsed;
        let why = |flag: &str| {
            format!("the last delivery had {flag}, and this one has none; import it again with --revise and {flag}")
        };
        let rows =
            lapsed.rows.map(|_| gate("expect_rows", NOT_GIVEN, self.summary.counts.all(), Some(why("--expect-rows"))));
        let hash = lapsed
            .sha256
            .as_ref()
            .map(|_| gate("expect_sha256", NOT_GIVEN, &self.delivery.sha256, Some(why("--expect-sha256"))));

        let totals = lapsed.totals.iter().filter_map(|total| {
            Some(self.control_total(
                "expect_total",
                self.contract.column(&total.column).ok()?,
                total.unit.as_deref(),
                Err(why("--expect-total")),
            ))
        });
        rows.into_iter().chain(hash).chain(totals).collect()
    }

    /// The figure that `pattern` finds in the title and footer lines.
    fn margin_figure(&self, pattern: &Regex, read: impl Fn(&str) -> Result<Amount, String>) -> Result<Amount, String> {
        let lines = self.delivery.layout.title.iter().chain(&self.delivery.framing.footer);
        let mut figures = lines
            .filter_map(|line| Layout::capture(pattern, [line]))
            .map(|text| read(&text).map_err(|why| format!("the source's figure {text:?} {why}")));
        let first = figures
            .next()
            .ok_or_else(|| format!("no title or footer line matches {pattern}; the file may be cut short"))??;
        match figures.find(|other| other.as_ref() != Ok(&first)) {
            Some(_) => Err(format!("several lines match {pattern}, with different figures")),
            None => Ok(first),
        }
    }

    fn trailer_rows(&self, pattern: &Regex) -> Gate {
        let read = |text: &str| {
            text.replace([',', '.', '\'', ' '], "")
                .parse::<u64>()
                .map(|n| Amount::new(n.into(), 0))
                .map_err(|_| "is not a count".to_owned())
        };
        match self.margin_figure(pattern, read) {
            Ok(expected) => self.control_count("trailer_rows", expected.mantissa as u64),
            Err(why) => gate("trailer_rows", NOT_GIVEN, self.summary.counts.all(), Some(why)),
        }
    }

    fn trailer_total(&self, total: &TrailerTotal) -> Gate {
        let field = &self.contract.fields[total.column];
        let unit = total.unit.as_deref().or(field.unit.fixed());
        let read_at = |scale, text: &str| {
            NumberStyle { scale, mark: self.contract.source.mark, round: None }
                .read(text, unit)
                .map(|it| Amount::new(it.mantissa, scale))
        };
        // A figure with more places than the column is still the source's figure, and simply does not match.
        let read = |text: &str| match read_at(field.kind.scale(), text) {
            Err(fault) if fault.code == Code::Scale => read_at(MAX_DIGITS / 2, text).map(Amount::trimmed),
            result => result,
        };
        let expected = self.margin_figure(&total.pattern, |text| read(text).map_err(|fault| fault.reason.into_owned()));
        self.control_total("trailer_totals", total.column, total.unit.as_deref(), expected)
    }

    fn balance(&self) -> Option<Gate> {
        let balance = self.contract.gates.balance.as_ref()?;
        let field = &self.contract.fields[balance.column];
        let off: Vec<_> = self.summary.imbalances.iter().filter(|(_, (difference, _))| *difference != 0).collect();
        let amount = |mantissa| Amount::new(mantissa, field.kind.scale());
        let against = balance.against.map_or("zero", |column| &self.contract.fields[column].name);
        let first = off.iter().min_by_key(|(_, (_, line))| line);

        let failure = first.map(|(group, (difference, _))| match group.is_empty() {
            true => format!("{} differs from {against} by {}", field.name, amount(*difference).grouped()),
            false => format!(
                "{} differs from {against} in {}; the first is {group}, by {}",
                field.name,
                plural(off.len() as u64, "group"),
                amount(*difference).grouped()
            ),
        });

        let actual = amount(off.iter().map(|(_, (difference, _))| difference.abs()).sum());
        let line = first.filter(|(group, _)| !group.is_empty()).and_then(|(_, (_, line))| at_line(*line));
        Some(Gate { line, ..self.on_column(balance.column, gate("balance", amount(0), actual, failure)) })
    }

    fn unique(&self) -> Option<Gate> {
        let &column = self.contract.gates.unique.first()?;
        let shared = self.history.shared_keys.as_ref();
        let actual = format!("{} also in another batch", plural(shared.map_or(0, |it| it.rows), "row"));
        let failure = shared.map(|it| format!("{actual}; the first, {}, is in {}", it.key, it.other));
        let result = gate("unique", "0 rows also in another batch", &actual, failure);
        Some(Gate { line: shared.and_then(|it| at_line(it.line)), ..self.on_column(column, result) })
    }
}
