//! Two revisions to the sum of their differences.

use super::by_key::by_key;
use super::by_number::by_number;
use super::columns::{AFTER, BEFORE, SharedColumns};
use super::row_difference::{EachRow, RowCounts};
use crate::model::Impact;
use crate::revision::reader::RevisionReader;
use crate::support::Result;
use serde::Serialize;

/// How two revisions differ in all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Difference {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
    pub columns_added: Vec<String>,
    pub columns_removed: Vec<String>,
    pub impact: Vec<Impact>,
}

/// Hands each differing row to `each`. Without that, they are only counted.
///
/// Within one delivery rows are matched by number. Otherwise accepted rows are matched by key, or else by id.
pub fn compare(a: &RevisionReader, b: &RevisionReader, each: Option<EachRow<'_>>) -> Result<Difference> {
    let columns = SharedColumns::of(a, b);
    let RowCounts { added, removed, changed } =
        if a.delivery == b.delivery { by_number(&columns, each) } else { by_key(&columns, each) }?;

    let [before, after] = [a, b].map(|side| side.summary().totals(&side.contract, &side.contract.totals));
    Ok(Difference {
        added,
        removed,
        changed,
        columns_added: columns.only_on(AFTER),
        columns_removed: columns.only_on(BEFORE),
        impact: Impact::between(&before, &after),
    })
}
