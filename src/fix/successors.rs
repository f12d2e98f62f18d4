//! Which row of a redelivery takes the place of a fixed one, where several answer to its handle.

use super::matching::{FixedRow, MatchedRow, RowHandle, RowsByHandle};
use crate::model::Action;
use foldhash::HashMap;
use std::sync::Arc;

/// The rows of both deliveries that have one handle and one spelling.
#[derive(Default)]
struct EqualRows<'a> {
    before: Vec<&'a MatchedRow>,
    after: Vec<&'a MatchedRow>,
    /// Whether the earlier ones were not all fixed alike.
    is_mixed: bool,
}

/// One handle's rows by spelling, and those of the new delivery whose spelling the old one lacked.
type SameHandle<'a> = (HashMap<&'a [String], EqualRows<'a>>, Vec<&'a MatchedRow>);

pub(super) struct Successors<'a> {
    before: &'a RowsByHandle,
    after: &'a RowsByHandle,
    fixes: HashMap<u64, &'a [Action]>,
    groups: HashMap<&'a RowHandle, SameHandle<'a>>,
}

impl<'a> Successors<'a> {
    pub fn new(before: &'a RowsByHandle, after: &'a RowsByHandle, fixed: &'a [FixedRow]) -> Self {
        let fixes = fixed.iter().map(|it| (it.own.row, it.carried.actions.as_slice())).collect();
        Self { before, after, fixes, groups: HashMap::default() }
    }

    /// The row that succeeds a fixed one, and whether it is unchanged.
    pub fn of(&mut self, fixed: &'a FixedRow) -> Option<(&'a MatchedRow, bool)> {
        let mut changed = None;
        for handle in &fixed.handles {
            let before = self.before;
            let after = self.after;
            let fixes = &self.fixes;
            let (by_spelling, newcomers) =
                self.groups.entry(handle).or_insert_with(|| group(before.get(handle), after.get(handle), fixes));
            let equals = by_spelling.get(fixed.own.spelling.as_slice()).filter(|_| !fixed.is_added);
            if let Some(equals) = equals.filter(|equals| !equals.after.is_empty()) {
                // Equal rows are matched in order, unless their number has changed and it matters which is which.
                let place = equals.before.partition_point(|row| row.row < fixed.own.row);
                let is_certain = fixed.is_removed || !equals.is_mixed || equals.before.len() == equals.after.len();
                if let Some(successor) = equals.after.get(place).filter(|_| is_certain) {
                    return Some((successor, true));
                }
            }
            changed = changed.or(newcomers
                .iter()
                .take(100)
                .find(|row| row.values == fixed.own.values)
                .or(newcomers.first())
                .copied());
        }
        changed.map(|successor| (successor, false))
    }
}

fn group<'a>(
    before: Option<&'a Vec<Arc<MatchedRow>>>,
    after: Option<&'a Vec<Arc<MatchedRow>>>,
    fixes: &HashMap<u64, &[Action]>,
) -> SameHandle<'a> {
    let mut by_spelling = HashMap::<_, EqualRows<'_>>::default();
    let mut newcomers = Vec::new();
    for row in before.into_iter().flatten() {
        let equals = by_spelling.entry(row.spelling.as_slice()).or_default();
        equals.is_mixed |= equals.before.first().is_some_and(|first| fixes.get(&first.row) != fixes.get(&row.row));
        equals.before.push(row);
    }
    for row in after.into_iter().flatten() {
        match by_spelling.get_mut(row.spelling.as_slice()) {
            Some(equals) => equals.after.push(row),
            None => newcomers.push(&**row),
        }
    }
    (by_spelling, newcomers)
}
