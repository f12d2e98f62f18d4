//! What fixes do to the open question of a parked row, also of one that the delivery lacks.

use crate::block::{Block, Edit};
use crate::model::{Action, EarlierRow, Fix, Parking};
use crate::revision::{CarriedPark, CarriedParks, RevisionReader, key_by_id, matching_key, naming_columns};
use crate::support::{Error, Result};
use foldhash::{HashMap, HashSet};

/// Opens, renews or closes the question of a row whose other fixes have been folded into `edit`.
pub(super) fn follow_parking(reader: &RevisionReader, row: u64, edit: &mut Edit, actions: &[&Action], proposal: u64) {
    let earlier = edit.parking.clone().or_else(|| reader.carried_parks().of_row(row).cloned());
    for action in actions {
        match action {
            Action::Park(terms) => {
                let first = || Parking { proposal, since: reader.delivery.received_at, terms: terms.clone() };
                let open = edit.parking.as_ref().or(earlier.as_ref());
                edit.parking = Some(open.map_or_else(first, |open| open.renewed(terms, proposal)));
            }
            Action::Set { .. } | Action::Replace(_) | Action::Exclude | Action::Dismiss | Action::Include => {
                edit.parking = None;
            }
            _ => {}
        }
    }
}

/// Settles the parked rows of earlier deliveries: those whose successors the fixes name, those that `added` supplies,
/// and those that are given up or parked again.
pub(super) fn settle_carried(
    reader: &mut RevisionReader,
    fixes: &[Fix],
    added: Option<&Block>,
    proposal: u64,
) -> Result<()> {
    let carried = reader.carried_parks();
    let mut absent: Vec<Option<CarriedPark>> = carried.absent().iter().cloned().map(Some).collect();
    for fix in fixes {
        match &fix.action {
            Action::GiveUp(origin) => absent[position(carried, origin)?] = None,
            Action::ParkAbsent(origin, terms) => {
                if let Some(row) = &mut absent[position(carried, origin)?] {
                    row.parking = row.parking.renewed(terms, proposal);
                }
            }
            _ => {}
        }
    }
    if carried.all().is_empty() {
        return Ok(());
    }

    let named: HashSet<u64> = fixes.iter().flat_map(|fix| fix.rows.iter().copied()).collect();
    let columns = naming_columns(&reader.contract);
    let mut supplied = HashMap::<String, u64>::default();
    for (block, index) in added.iter().flat_map(|block| (0..block.len()).map(move |index| (block, index))) {
        let key = matching_key(&reader.contract, &columns, block, index);
        for key in key.into_iter().chain(key_by_id(&reader.contract, block, index)) {
            *supplied.entry(key).or_default() += 1;
        }
    }

    // An id may repeat, and one added row stands for only one.
    let mut is_supplied = |it: &CarriedPark| {
        it.key.as_ref().and_then(|key| supplied.get_mut(key)).filter(|n| **n > 0).map(|n| *n -= 1).is_some()
    };
    let mut left = Vec::from_iter(absent.into_iter().flatten().filter(|it| !is_supplied(it)));
    left.extend(carried.returning().iter().filter(|it| it.row.is_none_or(|row| !named.contains(&row))).cloned());
    reader.set_carried_parks(CarriedParks::new(left))
}

fn position(carried: &CarriedParks, origin: &EarlierRow) -> Result<usize> {
    carried.position(origin.revision, origin.row).ok_or_else(|| {
        let message = format!("{} is no longer a parked row that the delivery lacks", origin.label);
        Error::unfit(message, "`lazaret rows BATCH --state parked` lists what is parked")
    })
}
