//! A day as it is typed into a dialog.

use crate::support::{Error, Result};
use jiff::Span;
use jiff::civil::Date;

/// A date, `today`, `tomorrow`, or `+3` for so many days from now.
pub fn read_day(text: &str, today: Date) -> Result<Date> {
    let after = |days: u16| today.checked_add(Span::new().try_days(days).ok()?).ok();
    let day = match text.to_lowercase().as_str() {
        "today" => Some(today),
        "tomorrow" => after(1),
        text => match text.strip_prefix('+') {
            Some(days) => days.trim_end_matches('d').parse().ok().and_then(after),
            None => text.parse().ok(),
        },
    };
    day.ok_or_else(|| Error::usage(format!("{text:?} is not a day"), format!("write it as in {today}, or +3")))
}
