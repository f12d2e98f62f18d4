//! Rechecking the log's chain, and the rows that it seals.

use super::verification::Verification;
use crate::model::Event;
use crate::store::Store;
use crate::support::Result;
use std::collections::BTreeSet;

/// Checks the chain and every seal.
pub(super) fn check_log(store: &Store, found: &mut Verification) -> Result<()> {
    let mut previous = String::new();
    let mut sealed = BTreeSet::new();
    for (seq, logged) in (1..).zip(store.events(None)?) {
        found.events += 1;
        let read = found.note("the log", logged.read())?;
        let is_chained = logged.hash == Event::chain(&previous, &logged.body)
            && read.as_ref().is_none_or(|(event, _)| event.seq == logged.seq);
        found.fault_if(!is_chained || (seq == 1 && logged.seq != 1), || {
            format!("the log: event {} was changed, or the one before it is missing", logged.seq)
        });
        for (event, seal) in read.iter().flat_map(|(event, seals)| seals.iter().map(move |seal| (event, seal))) {
            let of_batch = event.batch.as_ref().map(|batch| format!(" of {batch}")).unwrap_or_default();
            let now = store.seal(&seal.table, seal.key)?;
            found.fault_if(now != *seal, || {
                format!(
                    "the table {}: what event {} ({}{of_batch}) stored there has changed or is gone",
                    seal.table, event.seq, event.kind
                )
            });
            sealed.insert((seal.table.clone(), seal.key));
        }
        previous = logged.hash;
    }

    for (table, key) in
        store.sealable()?.into_iter().filter(|(table, key)| !sealed.contains(&((*table).to_owned(), *key)))
    {
        found.faults.push(format!("the table {table}: no event accounts for row {}", key[0]));
    }
    Ok(())
}
