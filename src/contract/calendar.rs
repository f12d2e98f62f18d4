//! The days on which a batch is due.

use super::spec::Days;
use jiff::civil::{Date, Weekday};
use std::collections::BTreeSet;

#[derive(Debug, Clone)]
pub struct Calendar {
    pub(super) days: Days,
    pub(super) holidays: BTreeSet<Date>,
}

impl Calendar {
    pub fn is_due(&self, day: Date) -> bool {
        let is_weekend = matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
        (self.days == Days::Daily || !is_weekend) && !self.holidays.contains(&day)
    }

    /// The due days from `first` to `last`, both included.
    pub fn due(&self, first: Date, last: Date) -> impl Iterator<Item = Date> + '_ {
        std::iter::successors(Some(first), |day| day.tomorrow().ok())
            .take_while(move |day| *day <= last)
            .filter(|day| self.is_due(*day))
    }
}
