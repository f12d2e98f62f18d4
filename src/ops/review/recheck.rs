//! What a recheck does to lookups: it pins the releases that would be read today.

use crate::contract::{Origin, fields_behind};
use crate::fix::{formulas, looked_up_by};
use crate::model::{Action, Fix, LookupPin};
use crate::ops::desk::Desk;
use crate::ops::read::{Snapshot, lookback_with, pins_now};
use crate::revision::{RevisionReader, repin};
use crate::support::{Error, Result, sha256_hex};
use crate::validate::Validator;
use std::collections::BTreeSet;

/// The batch with today's pins, if the fixes ask for a recheck and any pin has moved. Its status is still the old one.
pub(super) fn repinned(desk: &Desk, before: &Snapshot, fixes: &[Fix], proposal: u64) -> Result<Option<Snapshot>> {
    if !fixes.iter().any(|fix| fix.action == Action::Recheck) {
        return Ok(None);
    }
    let mut reader = before.reader.clone();
    let pins = pins_now(desk, &reader.contract, &before.status.batch)?;
    if pins == before.status.lookups {
        return Ok(None);
    }

    reader.progress = desk.progress.clone();
    desk.progress.begin("looking up again", 0);
    let lookback = lookback_with(desk, &reader.contract, &reader.delivery, pins)?;
    let reader = repin(&reader, Validator { contract: &reader.contract, lookback: &lookback }, proposal)?;
    check_formulas(&before.reader, &reader, fixes)?;
    Ok(Some(before.with_rows(reader, lookback)))
}

/// A formula's values were worked out before the recheck beside it, so they must not rest on what that changes.
fn check_formulas(old: &RevisionReader, new: &RevisionReader, fixes: &[Fix]) -> Result<()> {
    let fields = &old.contract.fields;
    for fix in fixes {
        let Action::Formula(assignments) = &fix.action else { continue };
        let reads = Vec::from_iter(formulas(&old.contract, assignments)?.into_iter().flat_map(|it| it.values));
        let looks_up = fields_behind(fields, &reads).iter().any(|&at| matches!(fields[at].origin, Origin::LookedUp(_)));
        let rows = BTreeSet::from_iter(fix.rows.iter().copied());
        if looks_up && looked_up_by(old, &rows)? != looked_up_by(new, &rows)? {
            return Err(Error::unfit(
                "the recheck changes looked-up values that a formula reads",
                "propose the recheck alone, and the formula once that is approved",
            ));
        }
    }
    Ok(())
}

/// A proposal's digest with its new pins in it, so that it is stale once the reviewer would be signing other ones.
pub(super) fn with_pins(digest: &str, pins: &[LookupPin]) -> String {
    sha256_hex(pins.iter().fold(digest.to_owned(), |text, pin| format!("{text}\n{pin}")))
}
