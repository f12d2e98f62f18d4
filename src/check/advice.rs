//! When rows fail for one reason, the line of the contract that would mend it.

use super::{Delivery, Summary};
use crate::contract::{Contract, Field};
use crate::model::{Code, Finding, Standing, plural};
use crate::value::{Amount, Kind, Mark, NumberStyle, Round, TimeFormat, day_readings};

const MISSING_MARKERS: [&str; 11] = ["n/a", "na", "n.a.", "#n/a", "null", "none", "nil", "nan", "-", "--", "."];

/// Whether vendors use `text` to say that there is no value.
pub fn is_missing_marker(text: &str) -> bool {
    MISSING_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

pub(super) fn advice(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    if !delivery.layout.drift(contract, &delivery.framing).is_empty() {
        return lines;
    }
    for ((_, cause), (rows, _, finding)) in
        summary.causes.iter().filter(|((standing, _), _)| *standing == Standing::Open)
    {
        let field = cause.column().map(|at| &contract.fields[at]).filter(|field| field.input().is_some());
        let is_common = rows * 2 >= summary.counts.all() && *rows > 1;
        let mend = match (cause.code, field) {
            (Code::Encoding, _) => Some("the file's encoding, as in source.encoding = \"windows-1252\"".into()),
            // An ambiguous date or number needs a declaration however few rows show it.
            (Code::Ambiguous, Some(field)) => for_cell(contract, summary, field, finding),
            (_, Some(field)) if is_common => for_cell(contract, summary, field, finding),
            (Code::KeyConflict, _) if is_common => Some("a `key` that tells these rows apart".into()),
            (Code::Malformed, _) if is_common && finding.reason.contains("swallow") => {
                Some("source.multiline = true".into())
            }
            _ => None,
        };
        let subject = field.map_or(String::new(), |field| format!(" in {}", field.name));
        lines.extend(mend.map(|mend| {
            format!("{} with `{}`{subject}: the contract may need {mend}", plural(*rows, "row"), cause.code)
        }));
    }
    lines
}

fn for_cell(contract: &Contract, summary: &Summary, field: &Field, finding: &Finding) -> Option<String> {
    let (text, column) = (finding.value.as_str(), format!("columns.{}", field.name));
    let decimal = |mark: Mark| format!("source.decimal = \"{}\"", mark.char());
    let reads_with = |mark| {
        NumberStyle { scale: 0, mark: Some(mark), round: Some(Round::Down) }
            .read(text.trim_matches(|c: char| !c.is_ascii_digit()), None)
            .is_ok()
    };
    Some(match (finding.cause.code, field.kind) {
        (Code::Missing, _) => format!("{column}.required = false"),
        (Code::Type, _) if is_missing_marker(text) => {
            format!("source.missing = [{text:?}] and {column}.required = false")
        }
        (Code::Ambiguous, kind) if kind.is_number() && !text.contains(['e', 'E']) => {
            match (summary.proves_point, summary.decimal_commas.rows > 0) {
                (true, false) => decimal(Mark::Point),
                (false, true) => decimal(Mark::Comma),
                _ => format!("{} or \",\"", decimal(Mark::Point)),
            }
        }
        (Code::Type, kind) if kind.is_number() => {
            decimal(contract.source.mark.map(Mark::other).filter(|&mark| reads_with(mark))?)
        }
        (Code::Scale, kind) if kind.is_number() => match text.replace(',', ".").parse::<Amount>() {
            Ok(amount) if kind != Kind::Integer => {
                format!("{column}.scale = {}, or round = \"half-even\"", amount.trimmed().scale)
            }
            _ => format!("{column}.type = \"decimal\" with a larger scale"),
        },
        (Code::Unit, _) => format!("{column}.unit or unit_from to fit {text:?}"),
        (Code::Ambiguous, Kind::Timestamp(_)) if finding.reason.contains("timezone") => {
            "source.timezone, as in \"Europe/Berlin\" or \"UTC\"".into()
        }
        (Code::Type | Code::Ambiguous | Code::Range, kind) if kind.is_time() => {
            format!("{column}.format = {}", time_formats(text)?)
        }
        _ => return None,
    })
}

/// The formats that would read `text`, quoted.
fn time_formats(text: &str) -> Option<String> {
    let (day, clock) = match text.rsplit_once(' ').map(|(day, clock)| (day, clock.matches(':').count())) {
        Some((day, 1)) => (day, " %H:%M"),
        Some((day, 2)) => (day, " %H:%M:%S"),
        _ => (text, ""),
    };
    let mut formats: Vec<String> =
        day_readings(day).into_iter().map(|(_, format)| format!("\"{format}{clock}\"")).collect();
    formats.extend(TimeFormat::plausible_epoch(text).map(|unit| format!("{unit:?}")));
    formats.dedup();
    (!formats.is_empty() && !text.starts_with(|c: char| c.is_ascii_digit() && text.get(4..5) == Some("-")))
        .then(|| formats.join(" or "))
}
