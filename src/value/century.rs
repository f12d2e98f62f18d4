//! Which century a two-digit year lies in.

use super::date::day_number;
use super::fault::Fault;
use jiff::civil::DateTime;

/// From this two-digit year on, books hold both centuries: a birth in 1973, and a bond due in 2073.
const FIRST_IN_DOUBT: i16 = 50;

/// What a column says about its two-digit years.
#[derive(Debug, Clone, Copy, Default)]
pub struct Century {
    /// They lie in the hundred years from this one.
    pub first_year: Option<i16>,
    /// The column's bounds, in days since 1970.
    pub first_day: Option<i128>,
    pub last_day: Option<i128>,
}

impl Century {
    /// `in_year` gives the cell's time in a year, if it has one there. `None` if it has none in any.
    pub(super) fn settle(
        self,
        short_year: i16,
        in_year: impl Fn(i16) -> Option<DateTime>,
    ) -> Option<Result<DateTime, Fault>> {
        if let Some(first) = self.first_year {
            return in_year(first + (short_year - first).rem_euclid(100)).map(Ok);
        }

        // An upper bound alone must not turn a slip such as 45 for 25 into 1945.
        if short_year < FIRST_IN_DOUBT && self.first_day.is_none() {
            return in_year(2000 + short_year).map(Ok);
        }

        let early = in_year(1900 + short_year);
        let late = in_year(2000 + short_year);
        let allowed = |time: Option<DateTime>| time.filter(|&time| self.allows(time));
        match (allowed(early), allowed(late)) {
            (Some(only), None) | (None, Some(only)) => Some(Ok(only)),
            _ if short_year < FIRST_IN_DOUBT => late.map(Ok),
            _ => match early.zip(late) {
                Some((first, second)) => Some(Err(Fault::TwoCenturies { first: first.date(), second: second.date() })),
                None => early.or(late).map(Ok),
            },
        }
    }

    fn allows(self, time: DateTime) -> bool {
        let day = day_number(time.date());
        self.first_day.is_none_or(|first| first <= day) && self.last_day.is_none_or(|last| day <= last)
    }
}
