//! Fixes by what they do.

use crate::model::{Action, Fix};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Groups actions by what they do. Whatever their order, a record is replaced before a cell of it is set.
pub fn grouped(actions: impl IntoIterator<Item = (Option<u64>, Action)>) -> Vec<Fix> {
    let mut by_action = IndexMap::<Action, Vec<u64>, RandomState>::default();
    let mut on_batch = Vec::new();
    for (row, action) in actions {
        match row.filter(|_| action.needs_rows()) {
            Some(row) => by_action.entry(action).or_insert_with(|| Vec::with_capacity(1)).push(row),
            None => on_batch.push(Fix { rows: Vec::new(), action }),
        }
    }

    let mut fixes = Vec::from_iter(by_action.into_iter().map(|(action, rows)| Fix { rows, action }));
    let comes_later = |fix: &Fix| !matches!(fix.action, Action::Replace(_));
    fixes.sort_unstable_by(|a, b| (comes_later(a), &a.action).cmp(&(comes_later(b), &b.action)));
    fixes.extend(on_batch);
    fixes
}
