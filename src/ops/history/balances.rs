//! Where the batches before left each account, for a `statement` gate that `continues`.

use crate::gates::{EarlierBalances, balances_of};
use crate::ops::desk::Desk;
use crate::ops::read::open_revision;
use crate::revision::RevisionReader;
use crate::store::BatchHead;
use crate::support::Result;
use std::collections::BTreeMap;

/// `None` if the gate does not look back, or no batch that `counts` comes before this one.
pub(super) fn earlier_balances(
    desk: &Desk,
    reader: &RevisionReader,
    counts: fn(&BatchHead) -> bool,
) -> Result<Option<EarlierBalances>> {
    if !reader.contract.gates.statement.as_ref().is_some_and(|it| it.continues) {
        return Ok(None);
    }
    let before = |name| desk.store()?.batches_before(name, 1, counts).map(|mut found| found.pop());
    let Some(mut batch) = before(&reader.delivery.batch)? else { return Ok(None) };
    let mut earlier = EarlierBalances { nearest: batch.name.clone(), closing: BTreeMap::new() };
    let mut wanted = balances_of(reader).unwrap_or_default();

    // An account with no movement may be absent for days. A batch with no such gate ends the search.
    while let Some(theirs) = balances_of(&open_revision(desk, batch.delivery, batch.revision)?) {
        for (account, balances) in theirs.into_iter().filter(|(account, _)| wanted.remove(account).is_some()) {
            earlier.closing.insert(account, (batch.name.clone(), balances.closing));
        }
        match desk.store()?.batches_before(&batch.name, 1, counts)?.pop() {
            Some(older) if !wanted.is_empty() => batch = older,
            _ => break,
        }
    }
    Ok(Some(earlier))
}
