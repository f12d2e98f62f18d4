//! Deriving releases again from raw bytes, contract and approved fixes.

use super::verification::Verification;
use crate::fix::apply;
use crate::model::Pin;
use crate::ops::desk::Desk;
use crate::ops::import::{Contents, Import, Pipeline};
use crate::ops::read::{lookback_of, write_delivered_bytes};
use crate::release::Released;
use crate::revision::Delivery;
use crate::source::Delivered;
use crate::store::{DeliveryId, Release, Revision, Store};
use crate::support::Result;
use crate::validate::Validator;

/// Imports a delivery's bytes again into a scratch store, applies its approved fixes, and compares each release.
pub(super) fn reprocess_delivery(
    desk: &Desk,
    id: DeliveryId,
    delivery: &Delivery,
    revisions: &[Revision],
    releases: &[Release],
    found: &mut Verification,
) -> Result<()> {
    let revisions: Vec<&Revision> = revisions.iter().filter(|it| it.delivery == id).collect();
    let release_of = |revision: &Revision| {
        releases.iter().find(|it| it.signoff.revision == revision.status.revision && it.publication.is_some())
    };
    let Some(last) = revisions.iter().rposition(|it| release_of(it).is_some()) else { return Ok(()) };
    let mut copy = tempfile::tempfile()?;
    write_delivered_bytes(desk, id, delivery, &mut copy)?;

    let file = Delivered::of(copy, &delivery.file)?;
    let import = Import::new(&delivery.file, desk.contract(&delivery.contract)?);
    let lookback = lookback_of(desk, &import.contract, delivery.looked_back_to.as_ref())?;
    let pipeline = Pipeline {
        terms: delivery.summary_terms(&import.contract),
        import: &import,
        file: &file,
        lookback: &lookback,
        progress: &desk.progress,
        keeps_original: false,
    };
    let describe = |it: Contents| Delivery { layout: it.layout, framing: it.framing, ..delivery.clone() };
    let (_staging, mut reader) = pipeline.run(describe, Store::scratch)?;
    for revision in &revisions[..=last] {
        if let Some(number) = revision.proposal {
            let validator = Validator { contract: &import.contract, lookback: &lookback };
            reader = apply(&reader, validator, &desk.store()?.proposal_fixes(number)?.0, number)?.reader;
        }
        let Some(release) = release_of(revision) else { continue };
        let hash =
            Released { reader: reader.clone(), revision: revision.status.revision, approvals: Default::default() }
                .content_hash()?;
        found.reprocessed += 1;
        found.fault_if(release.publication.as_ref().is_none_or(|it| it.content_hash != hash), || {
            format!(
                "{}: derived again, its content hash is {hash}",
                delivery.batch.at(Pin::Release(release.signoff.number))
            )
        });
    }
    Ok(())
}
