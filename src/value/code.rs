//! The kinds of finding, as scripts see them.

use serde::Serialize;
use std::fmt;

/// The kind of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Code {
    Missing,
    Type,
    Ambiguous,
    Scale,
    Unit,
    Range,
    Pattern,
    NotAllowed,
    Identifier,
    Rule,
    Overflow,
    Duplicate,
    KeyConflict,
    Malformed,
    Encoding,
    OnlyLeft,
    OnlyRight,
    Differs,
    NotFound,
}

impl Code {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Type => "type",
            Self::Ambiguous => "ambiguous",
            Self::Scale => "scale",
            Self::Unit => "unit",
            Self::Range => "range",
            Self::Pattern => "pattern",
            Self::NotAllowed => "not_allowed",
            Self::Identifier => "identifier",
            Self::Rule => "rule",
            Self::Overflow => "overflow",
            Self::Duplicate => "duplicate",
            Self::KeyConflict => "key_conflict",
            Self::Malformed => "malformed",
            Self::Encoding => "encoding",
            Self::NotFound => "not_found",
            Self::OnlyLeft => "only_left",
            Self::OnlyRight => "only_right",
            Self::Differs => "differs",
        }
    }

    /// Whether the finding is a break of a reconciliation.
    pub fn is_break(self) -> bool {
        matches!(self, Self::OnlyLeft | Self::OnlyRight | Self::Differs)
    }

    /// Whether the finding comes from another row with the same key.
    pub fn is_about_key(self) -> bool {
        matches!(self, Self::Duplicate | Self::KeyConflict)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
