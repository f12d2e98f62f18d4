//! The six types, and the canonical text of their values.

use super::amount::{Amount, pow10};
use super::date::date_of;
use super::fault::Fault;
use serde::{Deserialize, Serialize};

/// No value. It lies far outside the 28 digits that a value may have.
pub const NULL: i128 = i128::MIN;

/// A column's type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    /// Fits 64 bits.
    Integer,
    /// A mantissa with this many places.
    Decimal(u8),
    /// Days since 1970-01-01.
    Date,
    /// Seconds since 1970 in UTC, with this many places: 6 or 9.
    Timestamp(u8),
    Boolean,
}

impl Kind {
    pub fn scale(self) -> u8 {
        match self {
            Self::Decimal(scale) | Self::Timestamp(scale) => scale,
            _ => 0,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal(_))
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp(_))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "integer",
            Self::Decimal(_) => "decimal",
            Self::Date => "date",
            Self::Timestamp(_) => "timestamp",
            Self::Boolean => "boolean",
        }
    }

    /// Whether a date or timestamp that arithmetic made lies in the years that can be written.
    pub fn can_write(self, value: i128) -> bool {
        let per_day = if self == Self::Date { 1 } else { 86_400 * pow10(self.scale()).unwrap_or(1) };
        i64::try_from(value).is_ok() && date_of(value.div_euclid(per_day)).is_some()
    }

    /// A date or timestamp as nanoseconds since 1970; a date as its first moment in UTC.
    pub fn nanoseconds(self, value: i128) -> i128 {
        value * if self == Self::Date { 86_400_000_000_000 } else { pow10(9 - self.scale()).unwrap_or(1) }
    }

    /// The canonical text of a value that is not [`NULL`].
    pub fn text(self, value: i128) -> String {
        let mut out = String::new();
        self.write(value, &mut out);
        out
    }

    /// Appends [`Kind::text`].
    pub fn write(self, value: i128, out: &mut String) {
        match self {
            Self::Text | Self::Integer | Self::Decimal(_) => Amount::new(value, self.scale()).write(out),
            Self::Boolean => out.push_str(if value == 0 { "false" } else { "true" }),
            Self::Date => write_date(value, out),
            Self::Timestamp(scale) => write_timestamp(value, scale, out),
        }
    }
}

fn write_pairs<const N: usize>(pairs: [(&str, i64); N], out: &mut String) {
    for (before, pair) in pairs {
        out.push_str(before);
        out.push(char::from(b'0' + (pair / 10 % 10) as u8));
        out.push(char::from(b'0' + (pair % 10) as u8));
    }
}

fn write_date(days: i128, out: &mut String) {
    let Some(date) = date_of(days) else { return out.push_str("out of range") };
    let year = i64::from(date.year());
    write_pairs([("", year / 100), ("", year % 100), ("-", date.month().into()), ("-", date.day().into())], out);
}

fn write_timestamp(value: i128, scale: u8, out: &mut String) {
    let per_second = pow10(scale).unwrap_or(1);
    let seconds = value.div_euclid(per_second);
    let fraction = (value - seconds * per_second) as u32;
    let seconds = seconds as i64;
    write_date(seconds.div_euclid(86_400).into(), out);

    let of_day = seconds.rem_euclid(86_400);
    write_pairs([("T", of_day / 3600), (":", of_day / 60 % 60), (":", of_day % 60)], out);
    if fraction != 0 {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(fraction);
        out.push('.');
        out.extend(std::iter::repeat_n('0', usize::from(scale) - digits.len()));
        out.push_str(digits.trim_end_matches('0'));
    }
    out.push('Z');
}

pub fn read_boolean(text: &str) -> Result<i128, Fault> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_any(["true", "1", "yes", "y", "t"]) {
        Ok(1)
    } else if is_any(["false", "0", "no", "n", "f"]) {
        Ok(0)
    } else {
        Err(Fault::NotABoolean)
    }
}
