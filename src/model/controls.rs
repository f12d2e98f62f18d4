//! What the source says about a file that it sent.

use crate::support::{Error, Result};
use crate::value::Amount;
use std::str::FromStr;

/// The source's control figures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Controls {
    /// How many records it sent.
    pub rows: Option<u64>,
    /// What they add up to.
    pub totals: Vec<ControlTotal>,
    /// The file's SHA-256, in hexadecimal.
    pub sha256: Option<String>,
}

/// `value:USD=400.00`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct ControlTotal {
    pub column: String,
    pub unit: Option<String>,
    pub amount: Amount,
}

impl FromStr for ControlTotal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mistake =
            |message| Error::usage(message, "write COLUMN=AMOUNT or COLUMN:UNIT=AMOUNT, as in value:USD=400.00");
        let (subject, amount) = text.split_once('=').ok_or_else(|| mistake(format!("{text:?} has no amount")))?;
        let (column, unit) = subject.split_once(':').map_or((subject, None), |(column, unit)| (column, Some(unit)));
        let amount = amount.trim().parse().map_err(mistake)?;
        Ok(Self { column: column.trim().into(), unit: unit.map(|unit| unit.trim().into()), amount })
    }
}
