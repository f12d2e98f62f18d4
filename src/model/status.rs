//! The state of a batch: counts, totals and gates.

use super::column_name::ColumnName;
use super::finding::CauseCount;
use super::name::BatchName;
use crate::support::list;
use crate::value::Amount;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

/// Where a batch stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It has open rejects, a failed gate, or a returned fix that nobody has answered.
    Held,
    /// It can be published.
    Ready,
    /// This revision has a release.
    Published,
    /// It is out of use.
    Retracted,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Held => "held",
            Self::Ready => "ready",
            Self::Published => "published",
            Self::Retracted => "retracted",
        })
    }
}

/// Where a row stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum RowState {
    /// It counts in totals and releases.
    Accepted,
    /// It has an open finding.
    Quarantined,
    /// A real record, left out by decision.
    Excluded,
    /// Never a record, by decision.
    Dismissed,
}

impl fmt::Display for RowState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Accepted => "accepted",
            Self::Quarantined => "quarantined",
            Self::Excluded => "excluded",
            Self::Dismissed => "dismissed",
        })
    }
}

/// The row accounting: `received + added = accepted + quarantined + excluded + dismissed`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Counts {
    pub received: u64,
    pub added: u64,
    pub accepted: u64,
    pub quarantined: u64,
    pub excluded: u64,
    pub dismissed: u64,
}

impl Counts {
    /// Every row, whatever its state.
    pub fn all(&self) -> u64 {
        self.received + self.added
    }

    /// The rows in one state.
    pub fn of(&self, state: RowState) -> u64 {
        match state {
            RowState::Accepted => self.accepted,
            RowState::Quarantined => self.quarantined,
            RowState::Excluded => self.excluded,
            RowState::Dismissed => self.dismissed,
        }
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.received += other.received;
        self.added += other.added;
        self.accepted += other.accepted;
        self.quarantined += other.quarantined;
        self.excluded += other.excluded;
        self.dismissed += other.dismissed;
    }
}

/// The lines of a delivery that are not rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Lines {
    pub title: u64,
    pub header: u64,
    pub blank: u64,
    pub footer: u64,
}

/// The sum of a column over the accepted rows in one unit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Total {
    pub column: String,
    pub unit: Option<String>,
    pub sum: Amount,
}

/// `USD 1,234.50`.
pub fn money(unit: Option<&str>, amount: Amount) -> String {
    unit.map_or_else(|| amount.grouped(), |unit| format!("{unit} {}", amount.grouped()))
}

/// `USD +1,234.50`.
pub fn signed_money(unit: Option<&str>, amount: Amount) -> String {
    let signed = format!("{}{}", if amount.mantissa > 0 { "+" } else { "" }, amount.grouped());
    unit.map_or_else(|| signed.clone(), |unit| format!("{unit} {signed}"))
}

impl Total {
    /// `USD 1,234.50`.
    pub fn money(&self) -> String {
        money(self.unit.as_deref(), self.sum)
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = signed_money(self.unit.as_deref(), self.change);
        write!(f, "{} {change} ({} → {})", self.column, self.before.grouped(), self.after.grouped())
    }
}

/// How a total moves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Impact {
    pub column: String,
    pub unit: Option<String>,
    pub change: Amount,
    pub before: Amount,
    pub after: Amount,
}

impl Impact {
    /// `value USD +50.00`, for each total that moves.
    pub fn brief(all: &[Self]) -> String {
        list(
            all.iter()
                .filter(|it| !it.change.is_zero())
                .map(|it| format!("{} {}", it.column, signed_money(it.unit.as_deref(), it.change))),
        )
    }

    /// The move of every total that stands on either side.
    pub fn between(before: &[Total], after: &[Total]) -> Vec<Self> {
        let mut sums = indexmap::IndexMap::new();
        for (side, total) in after.iter().map(|total| (1, total)).chain(before.iter().map(|total| (0, total))) {
            let zero = Amount::new(0, total.sum.scale);
            sums.entry((ColumnName(&total.column), &total.unit)).or_insert([zero; 2])[side] = total.sum;
        }
        let impact = |((column, unit), [before, after]): ((ColumnName<'_>, &Option<String>), [Amount; 2])| {
            Some(Self {
                column: column.0.into(),
                unit: unit.clone(),
                change: after.checked_sub(before)?,
                before,
                after,
            })
        };
        sums.into_iter().filter_map(impact).collect()
    }
}

/// The result of a check on the batch as a whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gate {
    /// The gate's name.
    pub gate: String,
    /// Whether the batch meets it.
    pub passed: bool,
    /// Whether a reviewer accepted this very figure.
    pub waived: bool,
    /// What it asks for.
    pub expected: String,
    /// What it found.
    pub actual: String,
    /// The column that it looks at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The unit of its figures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// For a control total, `actual` less `expected`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Amount>,
    /// The first line at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Why it failed, in a sentence.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl Gate {
    /// `max_gap: 1 gap longer than 1h … (expected 1h, actual 2h; line 239)`.
    pub fn failure(&self) -> String {
        let line = self.line.map(|line| format!("; line {line}")).unwrap_or_default();
        format!("{}: {} (expected {}, actual {}{line})", self.gate, self.message, self.expected, self.actual)
    }

    /// The name that tells it from other gates of its kind: `expect_total:value:USD`.
    pub fn full_name(&self) -> String {
        [Some(&self.gate), self.column.as_ref(), self.unit.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(":")
    }

    /// Whether `name` is its full name, or the start of that.
    pub fn answers_to(&self, name: &str) -> bool {
        format!("{}:", self.full_name()).starts_with(&format!("{name}:"))
    }

    /// Whether the gate holds the batch.
    pub fn blocks(&self) -> bool {
        !self.passed && !self.waived
    }

    /// Whether a reviewer may accept the batch in spite of it. The others mean that the file was misread.
    pub fn can_be_waived(&self) -> bool {
        !matches!(self.gate.as_str(), "columns" | "decimal_mark" | "expect_sha256" | "intact")
    }

    /// Whether it holds the rows against a count or total that the source gave.
    pub fn is_control(&self) -> bool {
        matches!(self.gate.as_str(), "expect_rows" | "expect_total" | "trailer_rows" | "trailer_totals")
    }
}

/// What a consumer should know of accepted rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quality {
    /// Accepted rows that carry a warning.
    pub warnings: u64,
    /// Accepted rows with a waived finding.
    pub waived: u64,
    /// Accepted rows that a fix set or replaced.
    pub corrected: u64,
    /// Cells of accepted rows that were rounded on reading, as the contract allows.
    pub rounded_cells: u64,
}

/// A release, by number and folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ReleaseRef {
    pub number: u32,
    pub path: PathBuf,
}

/// A batch at one revision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// Its name.
    pub batch: BatchName,
    /// The revision's number, from 1.
    pub revision: u32,
    /// Where it stands.
    pub state: State,
    /// The row accounting.
    pub rows: Counts,
    /// And the other lines.
    pub lines: Lines,
    /// Sums over accepted rows: only subtotals while the batch is held.
    pub totals: Vec<Total>,
    /// Every gate that applies.
    pub gates: Vec<Gate>,
    /// Nothing is open, excluded or waived in a way that could hide a row.
    pub complete: bool,
    /// The source gave control figures, and all of them match.
    pub reconciled: bool,
    /// The gates that hold those figures.
    pub reconciled_by: Vec<String>,
    /// Whether it is fit for each purpose in the contract: what it lacks, so empty if it is.
    pub unmet: BTreeMap<String, Vec<String>>,
    /// Warnings, waivers, corrections and roundings.
    pub quality: Quality,
    /// Findings by cause, most rows first.
    pub causes: Vec<CauseCount>,
    /// Contract lines that would mend a cause which most rows share.
    pub advice: Vec<String>,
    /// Proposals that came back with a redelivery, and hold the batch until they are answered.
    pub awaiting: Vec<u64>,
    /// This revision's release.
    pub release: Option<ReleaseRef>,
}

impl Status {
    /// The purposes that the revision is fit for.
    pub fn purposes(&self) -> Vec<String> {
        self.unmet.iter().filter(|(_, lacks)| lacks.is_empty()).map(|(name, _)| name.clone()).collect()
    }
}
