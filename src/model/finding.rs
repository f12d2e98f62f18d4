//! Why a row fails.

use super::reason::Reason;
use crate::support::clip;
use crate::value::Code;
use serde::Serialize;

/// Whether a finding keeps its row out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It quarantines the row.
    Open,
    /// It is shown and counted, and blocks nothing.
    Warning,
    /// A reviewer accepted the row in spite of it.
    Waived,
}

impl Standing {
    /// What a finding of this standing is called.
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "reject",
            Self::Warning => "warning",
            Self::Waived => "waived",
        }
    }
}

/// What findings with one origin have in common. Columns and rules are positions in the contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    pub code: Code,
    pub column: Option<u16>,
    pub rule: Option<u16>,
}

impl Cause {
    pub fn column(self) -> Option<usize> {
        self.column.map(usize::from)
    }
}

/// One reason why a row fails.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub cause: Cause,
    pub standing: Standing,
    /// The cell as delivered; for a rule or key, the values that it saw.
    pub value: String,
    pub reason: Reason,
}

impl Finding {
    /// An open finding on a row as a whole.
    pub fn of_row(value: impl Into<String>, reason: Reason) -> Self {
        let cause = Cause { code: reason.code(), column: None, rule: None };
        Self { cause, standing: Standing::Open, value: value.into(), reason }
    }

    /// An open finding on one cell.
    pub fn of_column(column: usize, value: impl Into<String>, reason: Reason) -> Self {
        let cause = Cause { code: reason.code(), column: Some(column as u16), rule: None };
        Self { cause, standing: Standing::Open, value: value.into(), reason }
    }

    pub fn is_open(&self) -> bool {
        self.standing == Standing::Open
    }

    /// A sentence for people, given the name of the finding's column.
    pub fn message(&self, column: Option<&str>) -> String {
        let value = clip(&self.value, 80);
        match column {
            Some(column) if value.is_empty() => format!("{column} {}", self.reason),
            Some(column) => format!("{column}: \"{value}\" {}", self.reason),
            None if value.is_empty() => self.reason.to_string(),
            None => format!("{} ({value})", self.reason),
        }
    }
}

/// How many rows of a revision share one cause.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CauseCount {
    /// The finding's code.
    pub code: Code,
    /// Its column, if it has one.
    pub column: Option<String>,
    /// Its rule, if it comes from one.
    pub rule: Option<String>,
    /// Whether these findings hold their rows.
    pub standing: Standing,
    /// How many rows have it.
    pub rows: u64,
    /// The line of the first of them; `None`, and in JSON 0, if a fix added that row.
    #[serde(serialize_with = "line_or_zero")]
    pub first_line: Option<u64>,
    /// That row's message.
    pub example: String,
}

impl CauseCount {
    /// The column or rule at fault, or what stands for one.
    pub fn subject(&self) -> &str {
        let whole_row = if self.code.is_about_key() || self.code.is_break() { "key" } else { "line" };
        self.rule.as_deref().or(self.column.as_deref()).unwrap_or(whole_row)
    }
}

fn line_or_zero<S: serde::Serializer>(line: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(line.unwrap_or(0))
}
