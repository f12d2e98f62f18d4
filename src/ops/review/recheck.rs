//! What a recheck does to lookups: it pins the releases that would be read today.

use crate::model::{Action, Fix, LookupPin};
use crate::ops::desk::Desk;
use crate::ops::read::{Snapshot, lookback_with, pins_now};
use crate::revision::repin;
use crate::support::{Result, sha256_hex};
use crate::validate::Validator;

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
    Ok(Some(before.with_rows(reader, lookback)))
}

/// A proposal's digest with its new pins in it, so that it is stale once the reviewer would be signing other ones.
pub(super) fn with_pins(digest: &str, pins: &[LookupPin]) -> String {
    sha256_hex(pins.iter().fold(digest.to_owned(), |text, pin| format!("{text}\n{pin}")))
}
