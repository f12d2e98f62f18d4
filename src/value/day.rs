//! Instants, and the days on which they lie. jiff's own instants end a day before the year 9999 does.

use super::amount::pow10;
use super::date::{date_of, day_number};
use super::kind::Kind;
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use std::ops::Range;

/// The values of a date or timestamp column that lie on `day`.
pub fn day_range(day: Date, kind: Kind, zone: &TimeZone) -> Range<i128> {
    let start = |day: Date| match kind {
        Kind::Date => Some(day_number(day)),
        _ => Some(first_second(day, zone) * pow10(kind.scale())?),
    };
    start(day).unwrap_or(i128::MAX)..day.tomorrow().ok().and_then(start).unwrap_or(i128::MAX)
}

fn first_second(day: Date, zone: &TimeZone) -> i128 {
    match zone.to_timestamp(day.into()) {
        Ok(instant) => instant.as_second().into(),
        Err(_) => day_number(day) * 86_400 - i128::from(zone.to_offset(Timestamp::MAX).seconds()),
    }
}

/// The day in `zone` of an instant, in nanoseconds since 1970.
pub fn day_of(nanoseconds: i128, zone: &TimeZone) -> Option<Date> {
    wall_clock(nanoseconds, offset_at(nanoseconds, zone)).map(|local| local.date())
}

pub(super) fn offset_at(nanoseconds: i128, zone: &TimeZone) -> Offset {
    zone.to_offset(Timestamp::from_nanosecond(nanoseconds).unwrap_or(Timestamp::MAX))
}

pub(super) fn wall_clock(nanoseconds: i128, offset: Offset) -> Option<DateTime> {
    const PER_DAY: i128 = 86_400_000_000_000;
    let local = nanoseconds.checked_add(i128::from(offset.seconds()) * 1_000_000_000)?;
    let since_midnight = SignedDuration::from_nanos(local.rem_euclid(PER_DAY) as i64);
    DateTime::from(date_of(local.div_euclid(PER_DAY))?).checked_add(since_midnight).ok()
}
