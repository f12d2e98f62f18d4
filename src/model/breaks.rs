//! Where two datasets disagree, and by how much in all.

use super::name::BatchRef;
use crate::value::{Amount, Code};
use serde::Serialize;
use std::fmt;

/// Why a key of a reconciliation is no match.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BreakKind {
    OnlyLeft,
    OnlyRight,
    /// A figure lies beyond its tolerance.
    Differs,
    /// A row has no value in a compared column, and another row of the key has.
    LacksValue,
    /// Both sides have rows that lack this part of their key, or their unit.
    EmptyKey,
}

impl BreakKind {
    pub fn code(self) -> Code {
        match self {
            Self::OnlyLeft => Code::OnlyLeft,
            Self::OnlyRight => Code::OnlyRight,
            Self::Differs | Self::LacksValue | Self::EmptyKey => Code::Differs,
        }
    }
}

impl fmt::Display for BreakKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OnlyLeft => "is only on the left",
            Self::OnlyRight => "is only on the right",
            Self::Differs => "differs, left less right",
            Self::LacksValue => "has an empty figure, which is not zero",
            Self::EmptyKey => "has an empty key or unit, which matches nothing",
        })
    }
}

/// What a reconciliation compared, and where the whole difference lies.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reconciled {
    /// The release that differences are measured from.
    pub left: BatchRef,
    /// The release that is subtracted from it.
    pub right: BatchRef,
    /// Those of the two that were not complete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<BatchRef>,
    /// One for each compared column and unit.
    pub differences: Vec<SplitDifference>,
}

/// `left - right = difference = within_tolerance + explained + open`, exactly.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SplitDifference {
    /// As the contract's `compare` names it.
    pub column: String,
    /// The unit of every figure here.
    pub unit: Option<String>,
    /// The left release's total.
    pub left: Amount,
    /// The right release's.
    pub right: Amount,
    /// The one less the other.
    pub difference: Amount,
    /// Its part in the keys that match.
    pub within_tolerance: Amount,
    /// In breaks with an approved explanation.
    pub explained: Amount,
    /// In the other breaks.
    pub open: Amount,
}
