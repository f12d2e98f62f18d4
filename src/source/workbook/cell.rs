//! One cell of a worksheet as a field of text.
//!
//! Quotes carry the cell's type: a bare number is one that the sheet holds as a number, a bare `#…` is a
//! formula's error, and text that looks like either is quoted.

use crate::contract::expr::number;
use crate::source::records::CellKind;
use crate::support::{in_quotes, needs_quotes};
use crate::value::Amount;
use calamine::{DataRef, ExcelDateTime};
use std::io::{self, Write};

/// What an unquoted cell of a sheet's text is.
pub fn bare_kind(text: &[u8]) -> CellKind {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let digits = digits.strip_suffix(b"%").unwrap_or(digits);
    match digits {
        [b'#', ..] => CellKind::Broken,
        [b'0'..=b'9', ..] if digits.iter().all(|b| b.is_ascii_digit() || *b == b'.') => CellKind::Number,
        _ => CellKind::Text,
    }
}

pub(super) fn write_cell(value: &DataRef<'_>, is_percent: bool, out: &mut impl Write) -> io::Result<()> {
    match value {
        DataRef::Empty => out.write_all(b"#NO_VALUE"),
        DataRef::Error(error) => write!(out, "#{}", error.to_string().trim_start_matches('#')),
        DataRef::Bool(truth) => out.write_all(if *truth { b"TRUE" } else { b"FALSE" }),
        DataRef::Int(whole) => write_number(&whole.to_string(), is_percent, out),
        DataRef::Float(float) => write_float(*float, is_percent, out),
        DataRef::DateTime(time) => write_time(time, out),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => write_text(text, out),
        DataRef::SharedString(text) => write_text(text, out),
    }
}

/// The library has parsed the cell's digits to a float; its 15 leading digits are those that were typed.
fn write_float(float: f64, is_percent: bool, out: &mut impl Write) -> io::Result<()> {
    let whole = float as i64;
    if !is_percent && whole as f64 == float && whole.unsigned_abs() < 10u64.pow(15) {
        return out.write_all(itoa::Buffer::new().format(whole).as_bytes());
    }
    // The shortest text that gives the float back is far quicker to make, and the same if it is this short.
    let mut shortest = io::Cursor::new([0; 16]);
    if !is_percent && float.abs() < 1e15 && write!(shortest, "{float}").is_ok() {
        return out.write_all(&shortest.get_ref()[..shortest.position() as usize]);
    }
    write_number(&format!("{float:.14e}"), is_percent, out)
}

fn write_number(text: &str, is_percent: bool, out: &mut impl Write) -> io::Result<()> {
    match number(text).ok().filter(|_| text.len() < 40) {
        Some(Amount { mantissa, scale }) if is_percent => {
            write!(out, "{}%", Amount::new(mantissa * 100, scale).trimmed())
        }
        Some(amount) => write!(out, "{}", amount.trimmed()),
        None => out.write_all(text.as_bytes()),
    }
}

fn write_time(time: &ExcelDateTime, out: &mut impl Write) -> io::Result<()> {
    let serial = time.as_f64();
    if time.is_duration() || !(0.0..2_958_466.0).contains(&serial) {
        return write!(out, "{serial} days");
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    if serial >= 1.0 && (hour, minute, second, milli) == (0, 0, 0, 0) {
        return write!(out, "{year:04}-{month:02}-{day:02}");
    }
    let time_of_day = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    match time_of_day.trim_end_matches(".000") {
        time_of_day if serial < 1.0 => out.write_all(time_of_day.as_bytes()),
        time_of_day => write!(out, "{year:04}-{month:02}-{day:02} {time_of_day}"),
    }
}

fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    if needs_quotes(text, |byte| byte == b',') || bare_kind(text.as_bytes()) != CellKind::Text {
        out.write_all(in_quotes(text).as_bytes())
    } else {
        out.write_all(text.as_bytes())
    }
}
