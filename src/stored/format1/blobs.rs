//! The blobs, which are postcard: a field or variant is known only by its position.

use crate::value::Amount;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Deserialize)]
pub struct Note {
    pub index: u32,
    pub findings: Vec<Finding>,
    pub edit: Option<Edit>,
    pub changed_by: Option<u64>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub cause: Cause,
    pub standing: Standing,
    pub value: String,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Cause {
    pub code: Code,
    pub column: Option<u16>,
    pub rule: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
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
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Standing {
    Open,
    Warning,
    Waived,
}

#[derive(Deserialize)]
pub struct Edit {
    pub original: Option<Vec<u8>>,
    pub record: Option<String>,
    pub sets: Vec<(u16, String)>,
    pub waivers: Vec<(Cause, String)>,
    pub removal: Option<Removal>,
    pub proposals: Vec<u64>,
}

#[derive(Deserialize)]
pub enum Removal {
    Excluded,
    Dismissed { has_number: bool, is_covered: bool },
}

#[derive(Deserialize)]
pub struct Summary {
    /// Received, added, accepted, quarantined, excluded, dismissed.
    pub counts: [u64; 6],
    pub sums: BTreeMap<(u16, Option<String>), i128>,
    /// How many rows, the first one's line, its finding.
    pub causes: BTreeMap<(Standing, Cause), (u64, u64, Finding)>,
    /// Warnings, waived, corrected, rounded cells.
    pub quality: [u64; 4],
    pub unexplained_dismissals: u64,
    pub dismissed_currencies: BTreeSet<String>,
    pub has_edits: bool,
    pub has_waivers: bool,
    pub ids: Option<(Vec<u8>, Vec<u8>)>,
    pub bytes: u64,
    pub proves_point: bool,
    pub decimal_commas: Tally,
    pub doubtful_points: Tally,
    pub other_time_unit: Tally,
    pub outside_batch: Tally,
    pub after_receipt: Tally,
    pub out_of_order: Tally,
    /// The first value, its line, the last value.
    pub order_ends: Option<(i128, u64, i128)>,
    /// The first moment, the last, the line of the first.
    pub stretches: Vec<(i128, i128, u64)>,
    /// The difference, the first line.
    pub imbalances: BTreeMap<String, (i128, u64)>,
}

#[derive(Deserialize)]
pub struct Tally {
    pub rows: u64,
    pub line: u64,
    pub example: String,
}

#[derive(Deserialize)]
pub struct KeyRanges {
    pub ranges: Vec<(u32, [Vec<u8>; 2])>,
}

#[derive(Deserialize)]
pub struct MoreKeys {
    pub entries: Vec<u64>,
}

#[derive(Deserialize)]
pub struct Draft {
    pub steps: Vec<Vec<Fix>>,
}

#[derive(Deserialize)]
pub struct ProposalFixes {
    pub fixes: Vec<Fix>,
    pub named: u64,
    pub others: u64,
    pub largest: Vec<Change>,
}

#[derive(Deserialize)]
pub struct Fix {
    pub rows: Vec<u64>,
    pub action: Action,
}

#[derive(Deserialize)]
pub enum Action {
    Set { column: String, text: String },
    Replace(String),
    Add(String),
    Exclude,
    Dismiss,
    Waive(String),
    WaiveGate(String),
    Recheck,
}

#[derive(Deserialize)]
pub struct Change {
    pub row: u64,
    pub line: Option<u64>,
    pub id: Option<String>,
    pub before: Option<RowState>,
    pub after: RowState,
    /// The column, before, and after.
    pub cells: Vec<[String; 3]>,
    pub waives: Vec<String>,
    pub is_named: bool,
    pub amount: Option<Amount>,
    pub unit: Option<String>,
}

#[derive(Deserialize)]
pub enum RowState {
    Accepted,
    Quarantined,
    Excluded,
    Dismissed,
}
