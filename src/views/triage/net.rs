//! What a draft's steps come to, once a later fix to a row has replaced the earlier ones that it contradicts.
//!
//! The steps themselves are kept whole, so that undoing the later one brings the earlier back.

use super::columns::{fields_at_fault, inputs_behind};
use crate::contract::Contract;
use crate::model::{Action, Cause, Fix};
use crate::validate::answers_to;
use foldhash::{HashMap, HashSet};

/// The part of a row that an action decides.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Reach {
    Cell(usize),
    /// A cell that a formula has worked out from the row as it was staged, so that the earlier fixes must stay.
    WorkedCell(usize),
    /// The record of that formula, by its columns.
    Formula(Vec<usize>),
    Record,
    /// A waiver by its name, with the cells whose figures it accepts.
    Finding(String, Vec<usize>),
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

/// Nets the steps of drafts on one revision.
pub(super) struct Netting<'a> {
    pub contract: &'a Contract,
    /// Those of the revision's findings.
    pub causes: Vec<Cause>,
}

impl Netting<'_> {
    fn reach(&self, action: &Action, is_of_formula: bool) -> Option<Reach> {
        let contract = self.contract;
        Some(match action {
            Action::Formula(all) => {
                Reach::Formula(all.iter().filter_map(|it| contract.column(&it.column).ok()).collect())
            }
            Action::Set { column, .. } if is_of_formula => Reach::WorkedCell(contract.column(column).ok()?),
            Action::Set { column, .. } => Reach::Cell(contract.column(column).ok()?),
            Action::Replace(_) => Reach::Record,
            Action::Waive(name) => {
                let named = self.causes.iter().filter(|&&cause| answers_to(contract, name, cause));
                let fields = Vec::from_iter(named.flat_map(|&cause| fields_at_fault(contract, cause)));
                Reach::Finding(name.clone(), inputs_behind(contract, &fields))
            }
            _ if action.needs_rows() => Reach::Fate,
            _ => return None,
        })
    }

    /// Each step, less the rows on which a later step replaces it. The fixes of one step replace none of each other.
    pub fn net(&self, steps: &[Vec<Fix>]) -> Vec<Vec<Fix>> {
        let mut later: HashMap<Reach, HashSet<u64>> = HashMap::default();
        let mut netted = Vec::new();
        for (at, step) in steps.iter().enumerate().rev() {
            let has_formula = step.iter().any(|fix| matches!(fix.action, Action::Formula(_)));
            let mut kept = Vec::new();
            let mut decided = Vec::new();
            for fix in step {
                let Some(reach) = self.reach(&fix.action, has_formula) else {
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
}

/// `None` if it was a fix to rows, and none is left.
pub(super) fn without_rows(fix: &Fix, is_gone: impl Fn(u64) -> bool) -> Option<Fix> {
    let rows = Vec::from_iter(fix.rows.iter().copied().filter(|&row| !is_gone(row)));
    (fix.rows.is_empty() || !rows.is_empty()).then(|| Fix { rows, action: fix.action.clone() })
}
