//! One difference between two contracts.

use serde::Serialize;
use std::fmt;

/// What a difference between two contracts means, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    /// Readers of the releases must adapt: a column is gone, renamed or retyped, or has another scale or unit; or the
    /// key is another.
    Breaking,
    /// The same text may give other rows or values.
    Reading,
    /// Something that passed may now be held.
    Stricter,
    /// Something that was held may now pass.
    Looser,
    /// None of those, or one cannot tell which way it goes, as with a rule that is rewritten.
    Other,
}

impl DifferenceKind {
    /// As it is shown.
    pub fn label(self) -> &'static str {
        match self {
            Self::Breaking => "breaking for readers",
            Self::Reading => "reads differently",
            Self::Stricter => "stricter",
            Self::Looser => "looser",
            Self::Other => "changed",
        }
    }
}

/// One setting, column, rule or gate in which two contracts differ.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ContractDifference {
    /// What it means.
    pub kind: DifferenceKind,
    /// Where it stands, as in `columns.price.max`.
    pub setting: String,
    /// The column that it concerns, by its new name if it has one.
    pub column: Option<String>,
    /// The old contract's value, if it has one. For a renamed column, its old name.
    pub before: Option<String>,
    /// The new contract's value, if it has one.
    pub after: Option<String>,
    /// A sentence, without its full stop. It quotes the contracts, so it is users' text.
    pub text: String,
}

impl fmt::Display for ContractDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind.label(), self.text)
    }
}
