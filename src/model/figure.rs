//! What a gate asks for, and what it finds. Figures are compared as values, and their words are made last.

use super::name::BatchName;
use super::pinned::Staleness;
use crate::support::{MAX_LISTED, list_of, plural};
use crate::value::{Amount, duration_text};
use jiff::SignedDuration;
use serde::Serialize;
use std::fmt;

/// One side of a gate's result. In JSON it is its words.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Figure {
    /// The source gave none.
    NotGiven,
    Count(u64),
    Amount(Amount),
    Sha256(String),
    /// The first few headers, and how many more there are.
    Names {
        first: Vec<String>,
        more: u64,
    },
    /// Likewise the units that a column has several of.
    Units {
        first: Vec<Option<String>>,
        more: u64,
    },
    Band {
        least: Option<u64>,
        most: Option<u64>,
    },
    /// Any count will do, until there are so many earlier batches.
    AnyUntil {
        batches: u64,
    },
    Percent(Amount),
    AtMostPercent(Amount),
    Rows(u64),
    AtLeastOneRow,
    RowsInOtherTimeUnit(u64),
    RowsOutOfOrder(u64),
    RowsAfterReceipt(u64),
    RowsOutside {
        rows: u64,
        batch: String,
    },
    RowsInOtherBatch(u64),
    NewBytes,
    BytesOf(BatchName),
    WholeFile,
    /// In the decoder's words.
    Damage(String),
    CertainMark,
    /// Its line, unless a fix added that row.
    DecimalComma {
        line: Option<u64>,
    },
    NoProofOfPoint,
    DatedName,
    Name(String),
    Duration(SignedDuration),
    NoLongerGap,
    Gaps {
        longest: SignedDuration,
        count: u64,
    },
    /// Against releases that are not those of the import.
    RowsBreakingRuleNow(u64),
    BatchesWithoutColumns(u64),
    /// The source's figures cannot be held against its rows.
    NoProof,
    EarlierBalance,
    /// Several figures are off, by `size` in all whatever their signs.
    Breaks {
        count: u64,
        size: Amount,
    },
    UnbrokenChain,
    ClosingBalances(u64),
    Subtotals {
        lines: u64,
        rows_outside: u64,
    },
    NearestRelease,
    NoRelease,
    /// A nearer batch has no release in force.
    NotInForce(BatchName),
    /// The release lacks a column that a lookup reads, or has it with another type or unit.
    OtherColumns,
    /// The release has itself read one that is no longer in force.
    RestsOnStale(Staleness),
}

impl Figure {
    pub(crate) fn names<T: ToString>(names: impl IntoIterator<Item = T>) -> Self {
        let mut names = names.into_iter();
        let first = names.by_ref().take(MAX_LISTED).map(|name| name.to_string()).collect();
        Self::Names { first, more: names.count() as u64 }
    }

    pub(crate) fn units(mut units: impl Iterator<Item = Option<String>>) -> Self {
        let first = units.by_ref().take(MAX_LISTED).collect();
        Self::Units { first, more: units.count() as u64 }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = |count: &u64| plural(*count, "row");
        match self {
            Self::NotGiven => f.write_str("not given"),
            Self::Count(count) => count.fmt(f),
            Self::Amount(amount) => amount.fmt(f),
            Self::Sha256(text) | Self::Damage(text) | Self::Name(text) => f.write_str(text),
            Self::Names { first, .. } if first.is_empty() => f.write_str("none"),
            Self::Names { first, more } => f.write_str(&list_of(first, *more)),
            Self::Units { first, more } => {
                let names: Vec<String> = first.iter().map(|unit| unit.as_deref().unwrap_or("no unit").into()).collect();
                f.write_str(&list_of(&names, *more))
            }
            Self::Band { least: Some(least), most: Some(most) } => write!(f, "{least} to {most}"),
            Self::Band { least: None, most: Some(most) } => write!(f, "at most {most}"),
            Self::Band { least, most: None } => write!(f, "at least {}", least.unwrap_or(0)),
            Self::AnyUntil { batches } => write!(f, "any, until there are {}", plural(*batches, "earlier batch")),
            Self::Percent(share) => write!(f, "{share}%"),
            Self::AtMostPercent(share) => write!(f, "at most {share}%"),
            Self::Rows(count) => f.write_str(&rows(count)),
            Self::AtLeastOneRow => f.write_str("at least 1 row"),
            Self::RowsInOtherTimeUnit(count) => write!(f, "{} in another unit of time", rows(count)),
            Self::RowsOutOfOrder(count) => write!(f, "{} out of order", rows(count)),
            Self::RowsAfterReceipt(count) => write!(f, "{} later than the delivery", rows(count)),
            Self::RowsOutside { rows: count, batch } => write!(f, "{} outside {batch}", rows(count)),
            Self::RowsInOtherBatch(count) => write!(f, "{} also in another batch", rows(count)),
            Self::RowsBreakingRuleNow(count) => write!(f, "{} at odds with the releases in force now", rows(count)),
            Self::BatchesWithoutColumns(count) => write!(f, "{} without its columns", plural(*count, "batch")),
            Self::NoProof => f.write_str("cannot tell"),
            Self::EarlierBalance => f.write_str("an earlier balance"),
            Self::Breaks { count, size } => write!(f, "{} of {size} in all", plural(*count, "break")),
            Self::UnbrokenChain => f.write_str("an unbroken running balance"),
            Self::ClosingBalances(count) => f.write_str(&plural(*count, "closing balance")),
            Self::Subtotals { lines, rows_outside: 0 } => f.write_str(&plural(*lines, "subtotal")),
            Self::Subtotals { lines, rows_outside } => {
                write!(f, "{}, and {} under none", plural(*lines, "subtotal"), rows(rows_outside))
            }
            Self::NearestRelease => f.write_str("the nearest release"),
            Self::NoRelease => f.write_str("no release"),
            Self::NotInForce(batch) => write!(f, "no release of {batch}"),
            Self::OtherColumns => f.write_str("other columns"),
            Self::RestsOnStale(why) => write!(f, "a stale release: {why}"),
            Self::NewBytes => f.write_str("new bytes"),
            Self::BytesOf(batch) => write!(f, "the bytes of {batch}"),
            Self::WholeFile => f.write_str("a whole file"),
            Self::CertainMark => f.write_str("a certain mark"),
            Self::DecimalComma { line: Some(line) } => write!(f, "line {line} has a decimal comma"),
            Self::DecimalComma { line: None } => f.write_str("an added row has a decimal comma"),
            Self::NoProofOfPoint => f.write_str("nothing proves a decimal point"),
            Self::DatedName => f.write_str("a batch named by date"),
            Self::Duration(length) | Self::Gaps { longest: length, count: 1 } => f.write_str(&duration_text(*length)),
            Self::NoLongerGap => f.write_str("no longer gap"),
            Self::Gaps { longest, count } => {
                write!(f, "{}, the longest of {}", duration_text(*longest), plural(*count, "gap"))
            }
        }
    }
}

impl Serialize for Figure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
