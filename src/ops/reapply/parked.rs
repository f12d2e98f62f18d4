//! The parked rows that a delivery took over from earlier ones stay open when it is read again.

use super::plan::Planned;
use crate::ops::import::rescaled;
use crate::ops::read::Snapshot;
use crate::revision::{CarriedPark, CarriedParks, RevisionReader, same_rows};
use crate::support::{Error, Result};

pub(super) fn carry_parks(planned: &Planned, old: &Snapshot, new: &mut RevisionReader) -> Result<()> {
    let parks = old.reader.carried_parks().all();
    // Each is known by the number of a revision, which means nothing under another name.
    if !parks.is_empty() && planned.name != planned.head.name {
        let why = format!("it would move to {}, but has parked rows of an earlier delivery", planned.name);
        return Err(Error::unfit(why, "settle those first"));
    }

    let successors = same_rows(&old.reader, new, &parks.iter().filter_map(|it| it.row).collect())?;
    let carried =
        |it: &CarriedPark| CarriedPark { row: it.row.and_then(|row| successors.get(&row).copied()), ..it.clone() };
    let mut parks = old.parks_as_in(new, parks.iter().map(carried).collect())?;
    parks.iter_mut().for_each(|it| it.stake = rescaled(&it.stake, &new.contract));
    new.set_carried_parks(CarriedParks::new(parks))
}
