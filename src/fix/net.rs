//! What a draft's steps come to, once a later fix to a row has replaced the earlier ones that it contradicts.
//!
//! The steps themselves are kept whole, so that undoing the later one brings the earlier back.

use super::columns::{fields_at_fault, inputs_behind};
use crate::model::{Action, Fix};
use crate::revision::RevisionReader;
use crate::validate::answers_to;
use foldhash::{HashMap, HashSet};

/// The part of a row that an action decides. Columns are named in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Reach {
    Cell(String),
    /// A cell that a formula has worked out from the row as it was staged, so that the earlier fixes must stay.
    WorkedCell(String),
    /// The record of that formula, by its columns.
    Formula(Vec<String>),
    Record,
    /// A waiver by its name, with the cells whose figures it accepts.
    Finding(String, Vec<String>),
    /// Whether the row is in or out.
    Fate,
}

impl Reach {
    fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Fate | Self::Record, _) | (_, Self::Fate) => true,
            (Self::Cell(column) | Self::WorkedCell(column), Self::Finding(_, columns))
            | (Self::Cell(column), Self::Formula(columns)) => columns.contains(column),
            (Self::Cell(column), Self::Cell(other) | Self::WorkedCell(other)) => column == other,
            (Self::Finding(name, _), Self::Finding(other, _)) => name == other,
            _ => false,
        }
    }
}

/// The delivered columns whose figures a waiver of that name accepts.
fn waived_columns(reader: &RevisionReader, name: &str) -> Vec<String> {
    let contract = &*reader.contract;
    let causes = reader.summary().causes.into_keys().map(|(_, cause)| cause);
    let named = causes.filter(|&cause| answers_to(contract, name, cause));
    let fields = Vec::from_iter(named.flat_map(|cause| fields_at_fault(contract, cause)));
    inputs_behind(contract, &fields).into_iter().map(|at| contract.fields[at].name.to_lowercase()).collect()
}

fn reach(reader: Option<&RevisionReader>, action: &Action, is_of_formula: bool) -> Option<Reach> {
    Some(match action {
        Action::Formula(all) => Reach::Formula(all.iter().map(|it| it.column.to_lowercase()).collect()),
        Action::Set { column, .. } if is_of_formula => Reach::WorkedCell(column.to_lowercase()),
        Action::Set { column, .. } => Reach::Cell(column.to_lowercase()),
        Action::Replace(_) => Reach::Record,
        Action::Waive(name) => {
            Reach::Finding(name.clone(), reader.map_or_else(Vec::new, |it| waived_columns(it, name)))
        }
        _ if action.needs_rows() => Reach::Fate,
        _ => return None,
    })
}

/// Each step, less the rows on which a later step replaces it. The fixes of one step replace none of each other.
///
/// `reader` is the revision that they are staged on. Without it a waiver outlives a new value, which will do for a summary.
pub fn net_steps(reader: Option<&RevisionReader>, steps: &[Vec<Fix>]) -> Vec<Vec<Fix>> {
    let mut later: HashMap<Reach, HashSet<u64>> = HashMap::default();
    let mut netted = Vec::new();
    for (at, step) in steps.iter().enumerate().rev() {
        let has_formula = step.iter().any(|fix| matches!(fix.action, Action::Formula(_)));
        let mut kept = Vec::new();
        let mut decided = Vec::new();
        for fix in step {
            let Some(reach) = reach(reader, &fix.action, has_formula) else {
                kept.push(fix.clone());
                continue;
            };
            let taken = Vec::from_iter(later.iter().filter(|(it, _)| it.replaces(&reach)).map(|(_, rows)| rows));
            kept.extend(without_rows(fix, |row| taken.iter().any(|rows| rows.contains(&row))));
            // What a fix has replaced stays replaced, even when that fix is replaced in turn.
            decided.extend((at > 0).then_some((reach, &fix.rows)));
        }

        decided.into_iter().for_each(|(reach, rows)| later.entry(reach).or_default().extend(rows));
        netted.push(kept);
    }
    netted.reverse();
    netted
}

/// `None` if it was a fix to rows, and none is left.
pub fn without_rows(fix: &Fix, is_gone: impl Fn(u64) -> bool) -> Option<Fix> {
    let rows = Vec::from_iter(fix.rows.iter().copied().filter(|&row| !is_gone(row)));
    (fix.rows.is_empty() || !rows.is_empty()).then(|| Fix { rows, action: fix.action.clone() })
}
