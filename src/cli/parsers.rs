//! Reading single arguments.

use crate::support::Error;
use jiff::Timestamp;
use std::str::FromStr;

/// Reads an argument, keeping the hint in the message.
pub fn parsed<T: FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| format!("{}; {}", error.message, error.hint))
}

pub fn instant(text: &str) -> Result<Timestamp, String> {
    text.parse()
        .map_err(|_| "write a time with its offset, as in 2026-12-31T21:00:00Z or 2026-12-31T16:00-05:00".into())
}
