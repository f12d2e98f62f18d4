//! What is said of a dataset's contracts.

use super::words::moment;
use crate::model::BatchName;
use crate::ops::ContractTerm;
use crate::support::plural;

/// `steward at 2026-12-31 09:00 UTC, as proposal 4, approved by reviewer`.
pub fn brought_in(term: &ContractTerm) -> String {
    let mut text = format!("{} at {}", term.brought_in_by, moment(term.at));
    text.extend(term.proposal.map(|number| format!(", as proposal {number}")));
    text.extend(term.approved_by.iter().map(|reviewer| format!(", approved by {reviewer}")));
    text.extend(term.reason.iter().map(|reason| format!(": {reason}")));
    text
}

/// `2026-12-01, 2026-12-02`, or `21 batches, from 2026-12-01 to 2026-12-31`.
pub fn batch_span(batches: &[BatchName]) -> String {
    match batches {
        [] => "none".into(),
        [first, _, _, _, .., last] => {
            format!("{}, from {} to {}", plural(batches.len() as u64, "batch"), first.name(), last.name())
        }
        few => few.iter().map(BatchName::name).collect::<Vec<_>>().join(", "),
    }
}
