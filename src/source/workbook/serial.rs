//! A sheet's dates and times, which are counts of days.

use super::digits::SheetNumber;
use jiff::SignedDuration;
use jiff::civil::date;

const MILLISECONDS_A_DAY: u32 = 86_400_000;
/// The 1900 system has a day that never was.
const FALSE_LEAP_DAY: i64 = 60;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum DateSystem {
    #[default]
    From1900,
    From1904,
}

/// As ISO text, to the millisecond; `None` outside the calendar. Less than a day is only a time of day.
pub(super) fn time_text(days: SheetNumber, system: DateSystem) -> Option<String> {
    let all = days.times(MILLISECONDS_A_DAY).filter(|&count| count >= 0)?;
    let days = all / i64::from(MILLISECONDS_A_DAY);
    let rest = all % i64::from(MILLISECONDS_A_DAY);

    let clock = || {
        let seconds = rest / 1000;
        let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        if rest % 1000 == 0 { whole } else { format!("{whole}.{:03}", rest % 1000) }
    };
    match (days, rest) {
        (0, _) => Some(clock()),
        (_, 0) => day_text(days, system),
        _ => Some(format!("{} {}", day_text(days, system)?, clock())),
    }
}

fn day_text(days: i64, system: DateSystem) -> Option<String> {
    let day_zero = match system {
        DateSystem::From1904 => date(1904, 1, 1),
        DateSystem::From1900 if days == FALSE_LEAP_DAY => return Some("1900-02-29".into()),
        DateSystem::From1900 if days < FALSE_LEAP_DAY => date(1899, 12, 31),
        DateSystem::From1900 => date(1899, 12, 30),
    };
    day_zero.checked_add(SignedDuration::from_hours(days * 24)).ok().map(|day| day.to_string())
}
