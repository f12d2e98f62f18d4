//! When rows fail for one reason, the line of the contract that would mend it.

use crate::contract::{Contract, Field, TextEncoding};
use crate::model::{Cause, Finding, Malformed, Reason, Standing};
use crate::revision::{CauseTally, Delivery, Summary};
use crate::support::plural;
use crate::value::{
    Amount, Code, Fault, Identifier, Kind, Mark, NumberStyle, Round, TimeFormat, day_readings, is_day_serial,
    is_missing_marker,
};

/// What the contract may need, so that a cause does not come up again.
#[derive(Debug, Clone)]
pub struct ContractMend {
    pub cause: Cause,
    pub rows: u64,
    /// The delivered column that the cause is on.
    pub column: Option<String>,
    pub need: String,
}

/// Where the columns are not the contract's, no finding says anything about the contract.
fn has_drifted(contract: &Contract, delivery: &Delivery) -> bool {
    !delivery.layout.drift(contract, &delivery.framing).is_empty()
}

pub(super) fn advice(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Vec<String> {
    let sentence = |mend: ContractMend| {
        let subject = mend.column.map(|name| format!(" in {name}")).unwrap_or_default();
        format!("{} with `{}`{subject}: the contract may need {}", plural(mend.rows, "row"), mend.cause.code, mend.need)
    };
    let mut lines: Vec<String> = contract_mends(contract, delivery, summary).into_iter().map(sentence).collect();
    lines.extend(for_last_line(contract, delivery, summary).filter(|_| !has_drifted(contract, delivery)));
    lines
}

pub fn contract_mends(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Vec<ContractMend> {
    let mut mends = Vec::new();
    if has_drifted(contract, delivery) {
        return mends;
    }

    for ((_, cause), CauseTally { rows, first: finding, .. }) in
        summary.causes.iter().filter(|((standing, _), _)| *standing == Standing::Open)
    {
        let field = cause.column().map(|at| &contract.fields[at]).filter(|field| field.input().is_some());
        let is_common = rows * 2 >= summary.counts.all() && *rows > 1;
        let mend = match (cause.code, field) {
            (Code::Encoding, _) if contract.source.encoding == Some(TextEncoding::Ascii) => {
                Some("source.encoding = \"windows-1252\" or \"utf-8\"".into())
            }
            _ if is_about_a_workbook(&finding.reason) => None,
            (Code::Encoding, _) if contract.source.encoding.is_some() => Some("another source.encoding".into()),
            (Code::Encoding, _) => Some("the file's encoding, as in source.encoding = \"windows-1252\"".into()),
            // An ambiguous date or number needs a declaration however few rows show it.
            (Code::Ambiguous, Some(field)) => for_cell(contract, summary, field, finding),
            (Code::Identifier, Some(field)) => for_currency(field, finding),
            (_, Some(field)) if is_common => for_cell(contract, summary, field, finding),
            (Code::KeyConflict, _) if is_common => Some("a `key` that tells these rows apart".into()),
            (Code::Malformed, _) if is_common && finding.reason == Malformed::UnclosedQuote.into() => {
                Some("source.multiline = true, if its cells hold line breaks".into())
            }
            _ => None,
        };
        let column = field.map(|field| field.name.clone());
        mends.extend(mend.map(|need| ContractMend { cause: *cause, rows: *rows, column, need }));
    }
    mends
}

/// Such a finding says itself what would mend it, and its text is not what was typed.
fn is_about_a_workbook(reason: &Reason) -> bool {
    matches!(reason, Reason::MergedCell | Reason::ShownAsNegative | Reason::TooLongForSheet | Reason::WordsInFormat)
}

/// A total or a trailer that nobody declared is a lone bad row at the very end.
fn for_last_line(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Option<String> {
    let framing = &delivery.framing;
    let last = framing.title_lines + framing.header_lines + summary.counts.received;
    let is_last = |((standing, cause), tally): (&(Standing, Cause), &CauseTally)| {
        let is_unlike_a_row = matches!(cause.code, Code::Malformed | Code::Missing);
        *standing == Standing::Open
            && is_unlike_a_row
            && tally.rows == 1
            && tally.first_line >= Some(last + framing.blank_lines.saturating_sub(1))
    };
    let may_have_footer = contract.source.footer.is_none() && delivery.layout.dialect().is_some();
    (may_have_footer && summary.counts.accepted > 1 && summary.causes.iter().any(is_last)).then(|| {
        "the last line is no whole row: the file is cut short, or the contract needs source.footer, as in '^Total'"
            .into()
    })
}

/// A code that no standard lists, such as `BTC`, may be a currency all the same.
fn for_currency(field: &Field, finding: &Finding) -> Option<String> {
    let code = &finding.value;
    let is_code = (3..=5).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_code && finding.reason == Reason::NotAnIdentifier(Identifier::Currency))
        .then(|| format!("columns.{}.allow = [{code:?}]", field.name))
}

/// For the reasons that say by themselves what is needed.
fn for_fault(column: &str, fault: &Fault, text: &str) -> Option<String> {
    Some(match fault {
        Fault::TwoCenturies { first, second } => {
            format!("{column}.first_year = 1950 for {}, or 2000 for {}", first.year(), second.year())
        }
        Fault::OtherZone { name } => format!(
            "a source.timezone that keeps {name} then; or {column}.extract = '(.*?) *{name}', and a format without {name}"
        ),
        Fault::TooFarFromToday => format!("{column}.missing = [{text:?}] and required = false, if that means no end"),
        Fault::ThirtySeconds => {
            format!("source.decimal = \".\" if {text} has thousands; 32nds can only be kept as text")
        }
        _ => return None,
    })
}

fn for_cell(contract: &Contract, summary: &Summary, field: &Field, finding: &Finding) -> Option<String> {
    let text = finding.value.as_str();
    let column = format!("columns.{}", field.name);
    if let Reason::Unreadable(fault) = &finding.reason
        && let Some(need) = for_fault(&column, fault, text)
    {
        return Some(need);
    }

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
            let own = field.input()?.style.mark;
            let other = own.map(Mark::other).filter(|&mark| reads_with(mark))?;
            if own == contract.source.mark {
                decimal(other)
            } else {
                format!("{column}.decimal = \"{}\"", other.char())
            }
        }
        (Code::Scale, kind) if kind.is_number() => match text.replace(',', ".").parse::<Amount>() {
            Ok(amount) if kind != Kind::Integer => {
                format!("{column}.scale = {}, or round = \"half-even\"", amount.trimmed().scale)
            }
            _ => format!("{column}.type = \"decimal\" with a larger scale"),
        },
        (Code::Unit, _) => format!("{column}.unit or unit_from to fit {text:?}"),
        (Code::Ambiguous, Kind::Timestamp(_)) if finding.reason == Fault::NoOffset.into() => {
            "source.timezone, as in \"Europe/Berlin\" or \"UTC\"".into()
        }
        (Code::Type, Kind::Date) if finding.reason == Fault::TimeOfDay.into() => {
            format!("{column}.type = \"timestamp\"")
        }
        (Code::Type, kind) if kind.is_time() && has_format(field, |it| it.contains("%H") && it.contains("%p")) => {
            format!("%I in place of %H in {column}.format")
        }
        (Code::Type, kind) if kind.is_time() && is_day_serial(text) => {
            format!(
                "no change: {text} looks like a spreadsheet's day number, so format the cells as dates and save again"
            )
        }
        (Code::Type | Code::Ambiguous | Code::Range, kind) if kind.is_time() => {
            format!("{column}.format = {}", time_formats(text)?)
        }
        _ => return None,
    })
}

fn has_format(field: &Field, test: impl Fn(&str) -> bool) -> bool {
    let mut formats = field.input().into_iter().flat_map(|input| &input.time_reader.formats);
    formats.any(|format| matches!(format, TimeFormat::Pattern(pattern) if test(&pattern.text)))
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
