//! What a reviewer sent back, so that it is not proposed again unawares.

use crate::fix::{DraftStep, each_net_fix};
use crate::model::Action;
use crate::ops::Desk;
use crate::revision::RevisionReader;
use crate::store::Proposal;
use crate::support::Result;
use crate::views::proposal::{returned_with, rows_named};
use std::collections::BTreeMap;

/// A proposal that was declined, or had rows held back.
pub struct Refusal {
    /// `rita held back line 4 (T0602) of proposal 5: 300 not 4000`.
    pub words: String,
    /// By row, what was refused.
    actions: BTreeMap<u64, Vec<Action>>,
}

impl Refusal {
    /// Row numbers mean nothing in another delivery, so there only the words are kept.
    pub(super) fn read(desk: &Desk, proposal: &Proposal, is_same_delivery: bool) -> Result<Self> {
        let (fixes, changes) = desk.store()?.fixes_as_proposed(proposal.number)?;
        let held = proposal.held_back();
        let mut actions = BTreeMap::<u64, Vec<Action>>::new();
        for fix in fixes.iter().filter(|_| is_same_delivery) {
            for &row in fix.rows.iter().filter(|row| held.is_empty() || held.binary_search(row).is_ok()) {
                actions.entry(row).or_default().push(fix.action.clone());
            }
        }
        Ok(Self { words: returned_with(proposal, &rows_named(held, &changes.largest)), actions })
    }

    pub(super) fn has(&self, row: u64, action: &Action) -> bool {
        self.actions.get(&row).is_some_and(|refused| refused.contains(action))
    }

    /// The rows to which some steps do again what was refused, in order.
    pub(super) fn repeated_by(&self, reader: &RevisionReader, steps: &[DraftStep]) -> Vec<u64> {
        let mut rows = Vec::new();
        each_net_fix(Some(reader), steps, &[], &mut |fix| {
            rows.extend(fix.rows.iter().copied().filter(|&row| self.has(row, &fix.action)));
        });
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}
