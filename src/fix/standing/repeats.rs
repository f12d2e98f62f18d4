//! Whether a fix gives an answer that was given before.

use crate::fix::changes::Changes;
use crate::model::{Action, Fix, same_column};
use foldhash::{HashMap, HashSet};

/// Each action of a proposal, with what it answered: the text that it replaced, or the row's id.
pub struct Answers(HashSet<(Action, Option<String>)>);

impl Answers {
    pub fn of(fixes: &[Fix], changes: &Changes) -> Self {
        let described: HashMap<u64, _> = changes.largest.iter().map(|change| (change.row, change)).collect();
        let mut answers = HashSet::default();
        for fix in fixes {
            for change in fix.rows.iter().filter_map(|row| described.get(row)) {
                let question = match &fix.action {
                    Action::Set { column, .. } => change
                        .cells
                        .iter()
                        .find(|cell| same_column(&cell.column, column))
                        .map(|cell| cell.before.clone()),
                    Action::Waive(_) => change.id.clone(),
                    _ => None,
                };
                answers.insert((fix.action.clone(), question));
            }
        }
        Self(answers)
    }

    pub fn repeats(&self, earlier: &Self) -> bool {
        !self.0.is_disjoint(&earlier.0)
    }
}
