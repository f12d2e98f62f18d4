//! Which delivered columns are behind a finding or a total.

use crate::contract::{Contract, Origin};
use crate::model::Cause;

/// The delivered columns that some fields are, or are worked out from, the nearest first.
pub fn inputs_behind(contract: &Contract, fields: &[usize]) -> Vec<usize> {
    let mut found = indexmap::IndexSet::<usize>::from_iter(fields.iter().copied());
    let mut next = 0;
    while let Some(&at) = found.get_index(next) {
        match &contract.fields[at].origin {
            Origin::Input(_) | Origin::Untyped => {}
            Origin::Derived { reads, .. } | Origin::Matched(reads) => found.extend(reads),
            Origin::Trailing(trailing) => found.extend([trailing.of]),
            Origin::Previous(of) | Origin::Unchanged(of) | Origin::LookedUp(of) => found.extend([of]),
        }
        next += 1;
    }
    found.into_iter().filter(|&at| at < contract.inputs).collect()
}

/// The fields that a cause is about: its column, those that its rule names, or the key.
pub fn fields_at_fault(contract: &Contract, cause: Cause) -> Vec<usize> {
    match (cause.column(), cause.rule) {
        (Some(column), _) => vec![column],
        (_, Some(rule)) => contract.rules[usize::from(rule)].reads.clone(),
        _ => contract.key.clone(),
    }
}
