//! The result of a check on the batch as a whole.

use super::figure::Figure;
use crate::value::Amount;
use serde::Serialize;
use std::fmt;

/// Every gate there is. `docs/findings.md` says when each fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum GateKind {
    Columns,
    Empty,
    Repeat,
    Intact,
    TimeUnit,
    DecimalMark,
    Footer,
    ExpectRows,
    ExpectTotal,
    ExpectSha256,
    TrailerRows,
    TrailerTotals,
    Balance,
    Unique,
    Ordered,
    MaxGap,
    WithinBatch,
    NotAfterReceipt,
    Rows,
    Volume,
    RejectRate,
    ReleaseSize,
    Previous,
    Skipped,
    Subtotals,
    Statement,
    Lookups,
}

impl GateKind {
    /// The name that contracts and scripts use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Columns => "columns",
            Self::Empty => "empty",
            Self::Repeat => "repeat",
            Self::Intact => "intact",
            Self::TimeUnit => "time_unit",
            Self::DecimalMark => "decimal_mark",
            Self::Footer => "footer",
            Self::ExpectRows => "expect_rows",
            Self::ExpectTotal => "expect_total",
            Self::ExpectSha256 => "expect_sha256",
            Self::TrailerRows => "trailer_rows",
            Self::TrailerTotals => "trailer_totals",
            Self::Balance => "balance",
            Self::Unique => "unique",
            Self::Ordered => "ordered",
            Self::MaxGap => "max_gap",
            Self::WithinBatch => "within_batch",
            Self::NotAfterReceipt => "not_after_receipt",
            Self::Rows => "rows",
            Self::Volume => "volume",
            Self::RejectRate => "reject_rate",
            Self::ReleaseSize => "release_size",
            Self::Previous => "previous",
            Self::Skipped => "skipped",
            Self::Subtotals => "subtotals",
            Self::Statement => "statement",
            Self::Lookups => "lookups",
        }
    }

    /// Whether a reviewer may accept the batch in spite of it. The others mean that the file was misread.
    pub fn can_be_waived(self) -> bool {
        !matches!(self, Self::Columns | Self::DecimalMark | Self::ExpectSha256 | Self::Intact)
    }

    /// Whether it holds the rows against figures that the delivery states among them.
    pub fn is_proof(self) -> bool {
        matches!(self, Self::Subtotals | Self::Statement)
    }

    /// Whether its figure is given to `import`, and not read from the file.
    pub fn is_given_to_import(self) -> bool {
        matches!(self, Self::ExpectRows | Self::ExpectTotal | Self::ExpectSha256)
    }

    /// Whether its result depends on other batches, so that `publish` judges it again.
    pub fn spans_batches(self) -> bool {
        matches!(self, Self::Repeat | Self::Unique | Self::Volume | Self::Previous | Self::Statement | Self::Lookups)
    }
}

impl fmt::Display for GateKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for GateKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// The result of a check on the batch as a whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Gate {
    /// Which gate it is.
    #[serde(rename = "gate")]
    pub kind: GateKind,
    /// Whether the batch meets it.
    pub passed: bool,
    /// Whether a reviewer accepted this very figure.
    pub waived: bool,
    /// What it asks for.
    pub expected: Figure,
    /// What it found.
    pub actual: Figure,
    /// The column that it looks at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The unit of its figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// For a control total, `actual` less `expected`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Amount>,
    /// The first line at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Why it failed, in the words of the version that judged it. They are only ever shown.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl Gate {
    /// `max_gap: 1 gap longer than 1h … (expected 1h, actual 2h; line 239)`.
    pub fn failure(&self) -> String {
        let line = self.line.map(|line| format!("; line {line}")).unwrap_or_default();
        format!("{}: {} (expected {}, actual {}{line})", self.kind, self.message, self.expected, self.actual)
    }

    /// The name that tells it from other gates of its kind: `expect_total:value:USD`.
    pub fn full_name(&self) -> String {
        let parts = [Some(self.kind.name()), self.column.as_deref(), self.unit.as_deref()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(":")
    }

    /// Whether `name` is its full name, or the start of that.
    pub fn answers_to(&self, name: &str) -> bool {
        format!("{}:", self.full_name()).starts_with(&format!("{name}:"))
    }

    /// Whether the gate holds the batch.
    pub fn blocks(&self) -> bool {
        !self.passed && !self.waived
    }

    /// As [`GateKind::can_be_waived`]. Nor can a release be accepted whose columns a lookup would misread.
    pub fn can_be_waived(&self) -> bool {
        self.kind.can_be_waived() && self.actual != Figure::OtherColumns
    }

    /// Whether it holds all of the rows against a count or total that the source gave.
    pub fn is_control(&self) -> bool {
        use GateKind::{ExpectRows, ExpectTotal, TrailerRows, TrailerTotals};
        // A running balance alone cannot show that the last rows are there.
        let leaves_rows_out =
            matches!(self.actual, Figure::UnbrokenChain | Figure::Subtotals { rows_outside: 1.., .. });
        matches!(self.kind, ExpectRows | ExpectTotal | TrailerRows | TrailerTotals)
            || (self.kind.is_proof() && !leaves_rows_out)
    }

    /// Whether rows may be missing from a batch that was accepted in spite of it.
    pub fn may_hide_rows(&self) -> bool {
        let is_only_first_of_account = self.expected == Figure::EarlierBalance;
        matches!(self.kind, GateKind::MaxGap | GateKind::Empty | GateKind::Skipped)
            || (self.is_control() && !is_only_first_of_account)
    }

    /// Whether both are one gate with the same figures, whatever their words. A waiver lasts while this holds.
    pub fn has_figures_of(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.column == other.column
            && self.unit == other.unit
            && self.expected == other.expected
            && self.actual == other.actual
            && self.line == other.line
    }
}
