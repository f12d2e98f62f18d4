//! The values of a column of times that lie on one day.

use super::amount::pow10;
use super::date::day_number;
use super::kind::Kind;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use std::ops::Range;

/// The values of a date or timestamp column that lie on `day`.
pub fn day_range(day: Date, kind: Kind, zone: &TimeZone) -> Range<i128> {
    let start = |day: Date| match kind {
        Kind::Date => Some(day_number(day)),
        _ => Some(i128::from(zone.to_timestamp(day.into()).ok()?.as_second()) * pow10(kind.scale())?),
    };
    start(day).unwrap_or(i128::MAX)..day.tomorrow().ok().and_then(start).unwrap_or(i128::MAX)
}
