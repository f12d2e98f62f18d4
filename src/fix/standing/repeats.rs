//! Whether a fix gives an answer that was given before.

use crate::fix::changes::Changes;
use crate::model::{Action, Fix, same_column};
use foldhash::{HashMap, HashSet};

/// Each action of a proposal, with what it answered: the text that it replaced, or the row's id. And its rows.
pub struct Answers(HashMap<(Action, Option<String>), Vec<u64>>);

impl Answers {
    pub fn of(fixes: &[Fix], changes: &Changes) -> Self {
        let described: HashMap<u64, _> = changes.largest.iter().map(|change| (change.row, change)).collect();
        let mut answers: HashMap<_, Vec<u64>> = HashMap::default();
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
                answers.entry((fix.action.clone(), question)).or_default().push(change.row);
            }
        }
        Self(answers)
    }

    /// Its rows that get an answer which `earlier` gave too.
    pub fn rows_repeating(&self, earlier: &Self) -> HashSet<u64> {
        self.0.iter().filter(|(answer, _)| earlier.0.contains_key(answer)).flat_map(|(_, rows)| rows).copied().collect()
    }
}
