//! A delivery's stored bytes as a file again, for reading them anew.

use super::snapshot::write_delivered_bytes;
use crate::block::PartKind;
use crate::ops::desk::Desk;
use crate::revision::Delivery;
use crate::source::Delivered;
use crate::store::DeliveryId;
use crate::stored::decompress;
use crate::support::Result;
use std::io::Write;

/// A private copy of at least the first `bytes`. Only plain text is cut short, and then after a whole record.
pub fn copy_of_start(desk: &Desk, id: DeliveryId, delivery: &Delivery, bytes: u64) -> Result<Delivered> {
    let store = desk.store()?;
    let holder = id.with_bytes(delivery);
    let mut copy = tempfile::tempfile()?;
    if bytes >= delivery.bytes || (bytes > 0 && !store.delivery(holder)?.layout.is_verbatim) {
        write_delivered_bytes(desk, id, delivery, &mut copy)?;
    } else {
        let mut parts = store.each_part(holder, Some(PartKind::Text))?;
        let mut written = 0;
        while let Some(part) = (written < bytes).then(|| parts.next()).flatten() {
            let text = decompress(&part?.checked()?.unwrap_or_default())?;
            written += text.len() as u64;
            copy.write_all(&text)?;
        }
    }
    Ok(Delivered::of(copy, &delivery.file)?)
}
