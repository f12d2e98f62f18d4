//! One row that differs, as callers are shown it.

use crate::model::RowState;
use crate::revision::cell_change::CellChange;
use crate::support::Result;
use serde::Serialize;
use std::fmt::Write;

/// Takes the rows that differ, in order.
pub type EachRow<'a> = &'a mut dyn FnMut(&RowDifference) -> Result<()>;

/// One row that differs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct RowDifference {
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
    /// Its key or id, as in `account=A1, isin=US0378331005`; empty if the contract has neither.
    pub key: String,
    /// Its number and state on the first side.
    pub before: Option<(u64, RowState)>,
    /// Its number and state on the second.
    pub after: Option<(u64, RowState)>,
    /// The cells that differ.
    pub cells: Vec<CellChange>,
}

impl RowDifference {
    /// `quarantined → accepted: qty bad → 1`, or the values of a row that stands on one side only.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        self.write_description(&mut text);
        text
    }

    pub(crate) fn write_description(&self, out: &mut String) {
        let states = self.before.zip(self.after).map(|((_, before), (_, after))| (before, after));
        let mut separator = "";
        if let Some((before, after)) = states.filter(|(before, after)| before != after) {
            write!(out, "{before} → {after}").ok();
            separator = ": ";
        }
        for cell in &self.cells {
            out.push_str(std::mem::replace(&mut separator, ", "));
            match states {
                Some(_) => out.extend(cell.words()),
                None => out.extend([&cell.column, "=", &cell.before, &cell.after]),
            }
        }
    }
}

/// How many rows differ in each way.
#[derive(Clone, Copy, Default)]
pub struct RowCounts {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
}

impl RowCounts {
    pub fn count(&mut self, is_before: bool, is_after: bool) {
        self.added += u64::from(!is_before);
        self.removed += u64::from(!is_after);
        self.changed += u64::from(is_before && is_after);
    }
}

impl std::ops::AddAssign for RowCounts {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.removed += other.removed;
        self.changed += other.changed;
    }
}
