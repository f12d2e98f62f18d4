//! Items and records in words.

use crate::model::{Stake, money};
use crate::ops::{Item, TrackRecord};
use crate::support::count;

/// `0m`, `5m`, `3h`, `12d`.
pub fn time_span(seconds: i64) -> String {
    match seconds.max(0) / 60 {
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..2_880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1_440),
    }
}

/// Each amount, under its column's name if it has no unit; and `2 unknown`, if some rows are in none of them.
pub fn stake_parts(stake: &Stake) -> (Vec<String>, Option<String>) {
    let amounts = stake.money.iter().map(|it| money(it.unit.as_deref().or(Some(&it.column)), it.sum));
    (amounts.collect(), (stake.unknown > 0).then(|| format!("{} unknown", count(stake.unknown))))
}

/// `2026-12-16`, with a mark once that has passed.
pub fn due_in_words(item: &Item) -> String {
    item.due.map(|due| format!("{}{}", due.day, if item.is_overdue { " !" } else { "" })).unwrap_or_default()
}

/// The titles of [`record_cells`].
pub const RECORD_COLUMNS: [&str; 9] =
    ["dataset", "batches", "late", "missing", "held", "rejects", "resolved", "median", "longest"];

pub fn record_cells(record: &TrackRecord) -> [String; 9] {
    let span = |seconds: Option<i64>| seconds.map(time_span).unwrap_or_default();
    let rate = match record.reject_percent {
        Some(percent) if percent.is_zero() && record.rejected > 0 => "<0.01%".into(),
        Some(percent) => format!("{percent}%"),
        None => String::new(),
    };
    [
        record.dataset.clone(),
        count(record.batches),
        record.late.map(count).unwrap_or_default(),
        record.late.map(|_| count(record.missing)).unwrap_or_default(),
        count(record.held),
        rate,
        count(record.resolved),
        span(record.median_seconds),
        span(record.longest_seconds),
    ]
}
