//! Whether a fix gives an answer that was given before.

use super::binding::sets_text;
use crate::contract::Contract;
use crate::fix::changes::Changes;
use crate::model::{Action, Fix, same_column};
use foldhash::{HashMap, HashSet};

/// An action, and what it answered.
#[derive(PartialEq, Eq, Hash)]
struct Answer {
    action: Action,
    /// The text that it replaced.
    cell: Option<String>,
    /// The row's id, unless it is a typo or a formula, which hold for any row.
    id: Option<String>,
}

/// The answers of a proposal, each with its rows.
pub struct Answers(HashMap<Answer, Vec<u64>>);

impl Answers {
    pub fn of(contract: &Contract, fixes: &[Fix], changes: &Changes) -> Self {
        let described: HashMap<u64, _> = changes.largest.iter().map(|change| (change.row, change)).collect();
        let mut answers: HashMap<_, Vec<u64>> = HashMap::default();
        for fix in fixes {
            let is_for_any_row = matches!(fix.action, Action::Formula(_)) || sets_text(contract, &fix.action);
            for change in fix.rows.iter().filter_map(|row| described.get(row)) {
                let cell = match &fix.action {
                    Action::Set { column, .. } => change.cells.iter().find(|cell| same_column(&cell.column, column)),
                    _ => None,
                };
                let answer = Answer {
                    action: fix.action.clone(),
                    cell: cell.map(|cell| cell.before.clone()),
                    id: change.id.clone().or_else(|| change.key.clone()).filter(|_| !is_for_any_row),
                };
                answers.entry(answer).or_default().push(change.row);
            }
        }
        Self(answers)
    }

    /// Its rows that get an answer which `earlier` gave too.
    pub fn rows_repeating(&self, earlier: &Self) -> HashSet<u64> {
        self.0.iter().filter(|(answer, _)| earlier.0.contains_key(answer)).flat_map(|(_, rows)| rows).copied().collect()
    }
}
