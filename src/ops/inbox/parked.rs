//! Parked rows among the other items: which are listed twice, and how old they are when they are rejects again.

use super::item::{Item, Subject};
use crate::model::{Counts, ItemKind, ParkedRows, Pin, RowState, Stake};
use crate::ops::desk::Desk;
use crate::ops::read::open_revision;
use crate::revision::{DecodedBlock, Selection, stake_of};
use crate::store::BatchHead;
use crate::support::Result;
use jiff::Timestamp;

/// A row that waits to be parked again is meanwhile among the batch's rejects, or among its accepted rows.
pub(super) fn mark_shared(desk: &Desk, batch: &BatchHead, parked: &mut [Item]) -> Result<()> {
    if parked.is_empty() || !batch.awaits_answers(batch.revision) {
        return Ok(());
    }

    let reader = desk.snapshot(&batch.name.at(Pin::Revision(batch.revision)))?.reader;
    let of_block = |decoded: DecodedBlock, indexes: Vec<usize>| {
        let shared = |index| {
            let parking = reader.awaited_parking(decoded.row(index))?;
            let kind = match decoded.block.state(index) {
                RowState::Quarantined => ItemKind::Rejects,
                RowState::Accepted => ItemKind::Gate,
                RowState::Excluded | RowState::Dismissed => return None,
            };
            Some((parking, kind, stake_of(&reader.contract, &decoded.block, [index])))
        };
        Ok(Vec::from_iter(indexes.into_iter().filter_map(shared)))
    };
    Selection::all_parked().scan(&reader, of_block, |rows| {
        for (parking, kind, stake) in rows {
            let is_its =
                |it: &&mut Item| it.id.subject == Subject::Proposal(parking.proposal) && it.since == parking.since;
            parked.iter_mut().find(is_its).into_iter().for_each(|item| share(item, kind, &stake));
        }
        Ok(())
    })
}

fn share(item: &mut Item, kind: ItemKind, stake: &Stake) {
    match item.shared.iter_mut().find(|(other, _)| *other == kind) {
        Some((_, sum)) => sum.merge(stake),
        None => item.shared.push((kind, stake.clone())),
    }
}

/// Since when those of a batch's rejects have been open that were parked in between.
pub(super) fn unparked_since(desk: &Desk, batch: &BatchHead) -> Result<Option<Timestamp>> {
    if batch.revision == 1 {
        return Ok(None);
    }

    let store = desk.store()?;
    let parked = |rows: Counts| rows.parked + rows.absent;
    let briefs = store.briefs(batch.id)?;
    let mut times = Vec::new();
    for (at, pair) in briefs.windows(2).enumerate().rev().take_while(|(_, pair)| pair[1].rows.quarantined > 0) {
        if parked(pair[1].rows) >= parked(pair[0].rows) {
            continue;
        }
        let number = at as u32 + 2;
        let before = store.revision(batch.id, number - 1)?;
        let after = store.revision(batch.id, number)?;
        if before.delivery != after.delivery {
            let reader = open_revision(desk, after.delivery, number)?;
            let rows = Vec::from_iter(reader.carried_parks().returning().iter().filter_map(|it| it.row));
            if !rows.is_empty() {
                let rejects = Selection { rows, state: Some(RowState::Quarantined), ..Selection::default() };
                let rejects = rejects.find(&reader)?;
                times.extend(rejects.iter().filter_map(|&row| Some(reader.carried_parks().of_row(row)?.since)));
            }
        } else if pair[1].rows.quarantined > pair[0].rows.quarantined {
            let left = |groups: &[ParkedRows], since| -> u64 {
                groups.iter().filter(|it| it.parking.since == since).map(|it| it.stake.rows).sum()
            };
            let ages = before.status.parked.iter().map(|it| it.parking.since);
            times.extend(ages.filter(|&since| left(&after.status.parked, since) < left(&before.status.parked, since)));
        }
    }
    Ok(times.into_iter().min())
}
