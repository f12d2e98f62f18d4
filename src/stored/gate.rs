//! Gates' results, and their waivers.

use super::convert::Stored;
use super::format1::read_figures;
use super::lookup::Staleness;
use crate::model;
use crate::model::BatchName;
use crate::value::Amount;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Gate {
    pub gate: GateKind,
    pub passed: bool,
    pub waived: bool,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Amount>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

/// Format 1 kept only the words of its figures.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Figures {
    Values { wanted: Figure, found: Figure },
    Format1 { expected: String, actual: String },
}

impl Stored for model::Gate {
    type Form = Gate;

    fn to_stored(&self) -> Gate {
        let Self { kind, passed, waived, expected, actual, column, unit, difference, line, message } = self.clone();
        let figures = Figures::Values { wanted: expected.to_stored(), found: actual.to_stored() };
        Gate { gate: kind.to_stored(), passed, waived, figures, column, unit, difference, line, message }
    }

    fn from_stored(form: Gate) -> Self {
        let Gate { gate, passed, waived, figures, column, unit, difference, line, message } = form;
        let kind = Stored::from_stored(gate);
        let (expected, actual) = match figures {
            Figures::Values { wanted, found } => Stored::from_stored((wanted, found)),
            Figures::Format1 { expected, actual } => read_figures(kind, &expected, &actual),
        };
        Self { kind, passed, waived, expected, actual, column, unit, difference, line, message }
    }
}

#[derive(Serialize, Deserialize)]
pub struct GateWaiver {
    pub gate: Gate,
    pub proposal: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
stored_as!(enum model::GateKind => GateKind {
    Columns, Empty, Repeat, Intact, TimeUnit, DecimalMark, Footer, ExpectRows, ExpectTotal, ExpectSha256, TrailerRows,
    TrailerTotals, Balance, Unique, Ordered, MaxGap, WithinBatch, NotAfterReceipt, Rows, Volume, RejectRate,
    ReleaseSize, Previous, Skipped, Subtotals, Statement,
    Lookups,
});

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    NotGiven,
    Count(u64),
    Amount(Amount),
    Sha256(String),
    Names { first: Vec<String>, more: u64 },
    Units { first: Vec<Option<String>>, more: u64 },
    Band { least: Option<u64>, most: Option<u64> },
    AnyUntil { batches: u64 },
    Percent(Amount),
    AtMostPercent(Amount),
    Rows(u64),
    AtLeastOneRow,
    RowsInOtherTimeUnit(u64),
    RowsOutOfOrder(u64),
    RowsAfterReceipt(u64),
    RowsOutside { rows: u64, batch: String },
    RowsInOtherBatch(u64),
    NewBytes,
    BytesOf(BatchName),
    WholeFile,
    Damage(String),
    CertainMark,
    DecimalComma { line: Option<u64> },
    NoProofOfPoint,
    DatedName,
    Name(String),
    Duration(SignedDuration),
    NoLongerGap,
    Gaps { longest: SignedDuration, count: u64 },
    RowsBreakingRuleNow(u64),
    BatchesWithoutColumns(u64),
    NoProof,
    EarlierBalance,
    Breaks { count: u64, size: Amount },
    UnbrokenChain,
    ClosingBalances(u64),
    Subtotals { lines: u64, rows_outside: u64 },
    NearestRelease,
    NoRelease,
    NotInForce(BatchName),
    OtherColumns,
    RestsOnStale(Staleness),
}
stored_as!(enum model::Figure => Figure {
    NotGiven, Count(it), Amount(it), Sha256(it), Names { first, more }, Units { first, more }, Band { least, most },
    AnyUntil { batches }, Percent(it), AtMostPercent(it), Rows(it), AtLeastOneRow, RowsInOtherTimeUnit(it),
    RowsOutOfOrder(it), RowsAfterReceipt(it), RowsOutside { rows, batch }, RowsInOtherBatch(it), NewBytes,
    BytesOf(it), WholeFile, Damage(it), CertainMark, DecimalComma { line }, NoProofOfPoint, DatedName, Name(it),
    Duration(it), NoLongerGap, Gaps { longest, count }, RowsBreakingRuleNow(it), BatchesWithoutColumns(it),
    NoProof, EarlierBalance, Breaks { count, size }, UnbrokenChain, ClosingBalances(it),
    Subtotals { lines, rows_outside },
    NearestRelease, NoRelease, NotInForce(it), OtherColumns, RestsOnStale(it),
});
