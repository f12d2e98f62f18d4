//! Where two datasets disagree, and by how much in all.

use super::lookup::LookupPin;
use super::pinned::PinnedRelease;
use super::total::{money, signed_money};
use crate::support::list;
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
            Self::Differs => "is beyond tolerance",
            Self::LacksValue => "has an empty figure, which is not zero",
            Self::EmptyKey => "has an empty key or unit, which matches nothing",
        })
    }
}

/// How the likely causes begin that are errors in a side.
pub const FLIPPED_SIGN: &str = "a flipped sign";
pub const FACTOR: &str = "a factor of";
pub const BOOKED_TWICE: &str = "booked twice";

/// Whether a likely cause calls for a fix in a side, and not for an explanation.
pub fn is_an_error(cause: &str) -> bool {
    [FLIPPED_SIGN, FACTOR, BOOKED_TWICE].iter().any(|start| cause.starts_with(start))
}

/// What a reconciliation compared, and where the whole difference lies.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reconciled {
    /// The release that differences are measured from.
    pub left: PinnedRelease,
    /// The release that is subtracted from it.
    pub right: PinnedRelease,
    /// Those of the two that were not complete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<PinnedRelease>,
    /// One for each compared column and unit.
    pub differences: Vec<SplitDifference>,
}

impl Reconciled {
    /// `book/2026-12-31@v1 less custody/2026-12-31@v1`, and which is not complete.
    pub fn sides_in_words(&self) -> String {
        let mut text = format!("{} less {}", self.left, self.right);
        if !self.incomplete.is_empty() {
            text += &format!("; not complete: {}", list(&self.incomplete));
        }
        text
    }

    /// The two sides, which go stale as a lookup's release does.
    pub(crate) fn pins(&self) -> [LookupPin; 2] {
        [("left", &self.left), ("right", &self.right)].map(|(side, release)| LookupPin {
            lookup: side.into(),
            dataset: release.batch.dataset().into(),
            release: Some(release.clone()),
            complete: !self.incomplete.contains(release),
            is_side: true,
        })
    }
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

impl SplitDifference {
    /// `value  USD 100.00 less 90.00 is +10.00`, and `+0.01 within tolerance · +9.00 explained · +0.99 open`.
    pub fn in_words(&self) -> [String; 2] {
        let signed = |amount| signed_money(None, amount);
        let left = money(self.unit.as_deref(), self.left);
        let parts = [(self.within_tolerance, "within tolerance"), (self.explained, "explained"), (self.open, "open")];
        [
            format!("{}  {left} less {} is {}", self.column, self.right.grouped(), signed(self.difference)),
            parts.map(|(amount, name)| format!("{} {name}", signed(amount))).join(" · "),
        ]
    }
}
