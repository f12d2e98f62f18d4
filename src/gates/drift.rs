//! Gates that need no declaring: the file is not what the contract describes.

use super::inputs::{GateInputs, at_line, gate, none_of};
use crate::contract::Place;
use crate::model::Gate;
use crate::support::{clip, list, plural};
use crate::value::TimeFormat;

impl GateInputs<'_> {
    pub(super) fn drift(&self) -> Vec<Gate> {
        let rows = self.summary.counts.all() - self.summary.counts.dismissed;
        let repeat = self.history.repeat_of.as_ref();
        let mut gates = vec![
            self.columns(),
            gate(
                "empty",
                "at least 1 row",
                plural(rows, "row"),
                (rows == 0).then(|| "the delivery has no rows".into()),
            ),
            gate(
                "repeat",
                "new bytes",
                repeat.map_or("new bytes".into(), |other| format!("the bytes of {other}")),
                repeat.map(|other| format!("these very bytes were already delivered as {other}")),
            ),
        ];

        let has_epoch = self
            .contract
            .inputs()
            .any(|(_, _, input)| input.time_reader.formats.iter().any(|it| matches!(it, TimeFormat::Epoch(_))));
        gates.extend(has_epoch.then(|| none_of("time_unit", &self.summary.other_time_unit, "in another unit of time")));
        gates.extend(self.decimal_mark());
        gates.extend(self.contract.source.footer.is_some().then(|| self.footer()));
        gates
    }

    fn columns(&self) -> Gate {
        let layout = &self.delivery.layout;
        let framing = &self.delivery.framing;
        let wanted = self.contract.inputs().filter_map(|(_, field, input)| match &input.place {
            Place::Named(headers) => Some(&headers[0]),
            Place::Position(_) => Some(&field.name),
            _ => None,
        });
        let found = list(layout.header.iter().chain(&framing.keys).map(|name| clip(name, 60)));
        let drift = layout.drift(self.contract, framing);
        let line = layout.header_line.filter(|_| !drift.is_empty());
        let found = if found.is_empty() { "none".into() } else { found };
        Gate { line, ..gate("columns", list(wanted), found, (!drift.is_empty()).then(|| drift.join("; "))) }
    }

    fn decimal_mark(&self) -> Option<Gate> {
        let doubtful = &self.summary.doubtful_points;
        let commas = &self.summary.decimal_commas;
        if self.contract.source.mark.is_some() || !self.contract.inputs().any(|(_, field, _)| field.kind.is_number()) {
            return None;
        }

        let is_comma_separated = self.delivery.layout.dialect().is_some_and(|it| it.delimiter == b',' && !it.is_sheet);
        let doubt = match commas.rows {
            _ if doubtful.rows == 0 => None,
            1.. => Some(format!("line {} has a decimal comma", commas.line)),
            0 => (!is_comma_separated && !self.summary.proves_point).then(|| "nothing proves a decimal point".into()),
        };
        let failure = doubt.as_ref().map(|doubt| {
            let rows = plural(doubtful.rows, "row");
            format!("a number like 1.250 in {rows} could be 1250, as {doubt}; declare source.decimal = \",\" or \".\"")
        });
        let line = at_line(doubtful.line).filter(|_| doubt.is_some());
        Some(Gate {
            line,
            ..gate("decimal_mark", "a certain mark", doubt.unwrap_or_else(|| "a certain mark".into()), failure)
        })
    }

    fn footer(&self) -> Gate {
        let framing = &self.delivery.framing;
        let rows = plural(framing.rows_in_footer, "row");
        let failure =
            (framing.rows_in_footer > 0).then(|| format!("the footer holds {rows}; source.footer may match too early"));
        Gate { line: framing.first_row_in_footer, ..gate("footer", "0 rows", &rows, failure) }
    }
}
