//! Values on their way into SQLite and out of it.
//!
//! A number is a blob, a truth 0 or 1, and the rest text. A timestamp has all nine places, so that it sorts by time.

use super::number;
use crate::block::Column;
use crate::support::{Error, Result, clip};
use crate::value::{Amount, Kind, NULL, TimeReader};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rusqlite::types::ValueRef;

const WHOLE_SECONDS: usize = "2026-12-31T21:00:00".len();

fn pad_timestamp(canonical: &str, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend(canonical.trim_end_matches('Z').bytes());
    out.extend(b".000000000Z".iter().skip((out.len() - start).saturating_sub(WHOLE_SECONDS)));
}

/// Reads ISO 8601. A time with no offset is in UTC, and a date is its first moment there.
pub fn write_timestamp(text: &str, out: &mut Vec<u8>) -> Result<()> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok().filter(|_| !text.contains('['))?).ok();
    // jiff's instants end before the year 9999 does.
    let in_last_days = || {
        let reader = TimeReader { zone: Some(TimeZone::UTC), ..TimeReader::default() };
        let value = reader.read_timestamp(text, 6).ok().filter(|_| text.starts_with("9999-"))?;
        Some(Kind::Timestamp(6).text(value))
    };
    let instant = text.parse::<Timestamp>().ok().or_else(in_utc).map(|instant| instant.to_string());
    let canonical = instant.or_else(in_last_days).ok_or_else(|| {
        Error::usage(
            format!("{:?} is not a timestamp", clip(text, 80)),
            "write '2026-12-31T21:00:00Z' or '2026-12-31', or cast the timestamp as text",
        )
    })?;
    pad_timestamp(&canonical, out);
    Ok(())
}

/// A cell as SQLite holds it. A text column of another kind holds that kind's canonical text.
pub fn value<'a>(kind: Kind, column: &'a Column, index: usize, buffer: &'a mut Vec<u8>) -> Result<ValueRef<'a>> {
    buffer.clear();
    match (column, kind) {
        _ if column.is_null(index) => return Ok(ValueRef::Null),
        (Column::Text(texts), Kind::Text | Kind::Date) => return Ok(ValueRef::Text(texts.get(index))),
        (Column::Text(texts), Kind::Boolean) => return Ok(ValueRef::Integer((texts.get(index) == b"true").into())),
        (Column::Text(texts), Kind::Timestamp(_)) => pad_timestamp(texts.str(index), buffer),
        (Column::Text(texts), _) => number::encode(texts.str(index).parse().map_err(Error::damaged)?, buffer),
        (Column::Numbers(values), _) => match (values.get(index).copied().unwrap_or(NULL), kind) {
            (value, Kind::Boolean) => return Ok(ValueRef::Integer((value != 0).into())),
            (value, Kind::Timestamp(_)) => pad_timestamp(&kind.text(value), buffer),
            (value, Kind::Date | Kind::Text) => buffer.extend(kind.text(value).bytes()),
            (value, _) => number::encode(Amount::new(value, kind.scale()), buffer),
        },
    }
    Ok(if kind.is_number() { ValueRef::Blob(buffer) } else { ValueRef::Text(buffer) })
}

fn float() -> Error {
    Error::usage(
        "a function gave a floating-point number, which is not exact",
        "take it as text and cast that, as in cast(detail -> 'rate' as decimal)",
    )
}

/// The number that a value is, or that a text spells.
pub fn amount(value: ValueRef<'_>) -> Result<Option<Amount>> {
    match value {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(whole) => Ok(Some(Amount::new(whole.into(), 0))),
        ValueRef::Blob(bytes) => number::decode(bytes).map(Some).ok_or_else(number::too_long),
        ValueRef::Text(text) => String::from_utf8_lossy(text).trim().parse().map(Some).map_err(|message: String| {
            Error::usage(clip(&message, 200), "cast only the rows that hold one, with CASE WHEN … THEN cast(…) END")
        }),
        ValueRef::Real(_) => Err(float()),
    }
}

/// A value's canonical text. A number has at least its kind's places, and never loses one.
pub fn text(value: ValueRef<'_>, kind: Option<Kind>) -> Result<Option<String>> {
    Ok(match (value, kind) {
        (ValueRef::Integer(truth), Some(Kind::Boolean)) => Some(Kind::Boolean.text(truth.into())),
        (ValueRef::Text(text), Some(Kind::Timestamp(_))) => {
            let padded = String::from_utf8_lossy(text);
            Some(format!("{}Z", padded.trim_end_matches(['Z', '0']).trim_end_matches('.')))
        }
        (ValueRef::Text(text), _) => Some(String::from_utf8_lossy(text).into()),
        _ => amount(value)?.map(|amount| {
            let scale = kind.map_or(0, Kind::scale);
            amount.at_scale(scale).map_or(amount, |mantissa| Amount::new(mantissa, scale)).to_string()
        }),
    })
}
