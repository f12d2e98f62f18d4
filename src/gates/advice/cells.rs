//! Advice on cells that a column's type, format, scale or unit does not fit.

use crate::contract::{Contract, Field};
use crate::model::{Finding, Reason};
use crate::revision::Summary;
use crate::value::{
    Amount, Code, Fault, Identifier, Kind, Mark, NumberStyle, Round, TimeFormat, day_readings_in, is_day_serial,
    is_missing_marker,
};

/// A code that no standard lists, such as `BTC`, may be a currency all the same.
pub(super) fn for_currency(field: &Field, finding: &Finding) -> Option<String> {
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
        Fault::TooFarFromToday => format!("{column}.missing = [{text:?}] and required = false, if that means no end"),
        Fault::ThirtySeconds => {
            format!("source.decimal = \".\" if {text} has thousands; 32nds can only be kept as text")
        }
        _ => return None,
    })
}

pub(super) fn for_cell(contract: &Contract, summary: &Summary, field: &Field, finding: &Finding) -> Option<String> {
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
        (Code::Ambiguous, _) if matches!(finding.reason, Reason::Unreadable(Fault::TwoNumbers { .. })) => {
            match (summary.proves_point, summary.decimal_commas.rows > 0) {
                (true, false) => decimal(Mark::Point),
                (false, true) => decimal(Mark::Comma),
                _ => format!("{} or \",\"", decimal(Mark::Point)),
            }
        }
        (Code::Type, kind) if kind.is_number() && field.input()?.notation.implied.is_none() => {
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
        (Code::Ambiguous, _) if matches!(finding.reason, Reason::Unreadable(Fault::TwoMonths { .. })) => return None,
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
            format!("{column}.format = {}", time_formats(field, text)?)
        }
        _ => return None,
    })
}

fn has_format(field: &Field, test: impl Fn(&str) -> bool) -> bool {
    let mut formats = field.input().into_iter().flat_map(|input| &input.time_reader.formats);
    formats.any(|format| matches!(format, TimeFormat::Pattern(pattern) if test(&pattern.text)))
}

/// The formats that would read `text`, quoted.
fn time_formats(field: &Field, text: &str) -> Option<String> {
    let (day, clock) = match text.rsplit_once(' ').map(|(day, clock)| (day, clock.matches(':').count())) {
        Some((day, 1)) => (day, " %H:%M"),
        Some((day, 2)) => (day, " %H:%M:%S"),
        _ => (text, ""),
    };
    let mut formats: Vec<String> = day_readings_in(day, field.input()?.time_reader.vocabulary.locale)
        .into_iter()
        .map(|(_, format)| format!("\"{format}{clock}\""))
        .collect();
    formats.extend(TimeFormat::plausible_epoch(text).map(|unit| format!("{unit:?}")));
    formats.dedup();
    (!formats.is_empty() && !text.starts_with(|c: char| c.is_ascii_digit() && text.get(4..5) == Some("-")))
        .then(|| formats.join(" or "))
}
