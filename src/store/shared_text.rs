//! The text of a delivery that is read again is not stored again: each block says where in the first reading it lies.

use super::handle::Store;
use super::ids::DeliveryId;
use crate::block::{Part, PartKind};
use crate::source::Delivered;
use crate::stored::{self, Packed, decompress};
use crate::support::Result;

/// Enough of a zstd frame to tell how much it holds.
const FRAME_HEADER_BYTES: u32 = 18;

/// The text, or the bytes, that a delivery's parts of one kind hold between them; or else a scratch store's file.
pub struct StoredText {
    store: Store,
    delivery: Option<DeliveryId>,
    kind: PartKind,
    /// Where each part starts.
    starts: Vec<u64>,
}

impl Store {
    pub fn stored_text(&self, delivery: DeliveryId, kind: PartKind) -> Result<StoredText> {
        let sql = "SELECT substr(data, 1, ?3) FROM part WHERE delivery = ?1 AND kind = ?2 ORDER BY number";
        let size = |row: &rusqlite::Row<'_>| {
            let header = row.get_ref(0)?.as_blob_or_null()?.unwrap_or_default();
            Ok(zstd::zstd_safe::get_frame_content_size(header).ok().flatten().unwrap_or(0))
        };
        let sizes = self.all(sql, (delivery.0, kind.name(), FRAME_HEADER_BYTES), size)?;
        let starts = sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
        Ok(StoredText { store: self.clone(), delivery: Some(delivery), kind, starts })
    }

    /// Lets a scratch store read text from a file. `None` for any other store, or one that has a file already.
    pub fn text_in_file(&self, file: &Delivered) -> Option<StoredText> {
        (self.path.is_none() && self.text_file.set(file.clone()).is_ok()).then(|| StoredText {
            store: self.clone(),
            delivery: None,
            kind: PartKind::Text,
            starts: Vec::new(),
        })
    }

    /// The file of [`Store::text_in_file`].
    pub fn text_file(&self) -> Option<&Delivered> {
        self.text_file.get()
    }

    /// Some of the text, or of the bytes, that a delivery's parts hold between them; `None` if it has been pruned.
    pub(super) fn text_at(&self, place: &stored::SharedText) -> Result<Option<Vec<u8>>> {
        let Some(delivery) = place.delivery else {
            return self.text_file.get().map(|file| file.read_again(place.skip as u64, place.length)).transpose();
        };
        let parts = self.parts(DeliveryId(delivery), 0);
        let kind = if place.is_original { PartKind::Original } else { PartKind::Text };
        let end = place.skip.saturating_add(place.length);
        let mut text = Vec::new();
        let mut number = place.first_part;
        while text.len() < end {
            let Some(frame) = parts.get(kind, number)? else { return Ok(None) };
            text.extend(decompress(&frame)?);
            number += 1;
        }
        text.truncate(end);
        text.drain(..place.skip);
        Ok(Some(text))
    }
}

impl StoredText {
    fn place(&self, start: u64, length: usize) -> stored::SharedText {
        let first = self.starts.partition_point(|&it| it <= start).saturating_sub(1);
        stored::SharedText {
            delivery: self.delivery.map(|id| id.0),
            is_original: self.kind == PartKind::Original,
            first_part: first as u32,
            skip: (start - self.starts.get(first).copied().unwrap_or(0)) as usize,
            length,
        }
    }

    /// The part that points to some of this as the text of the block `number`.
    pub fn share(&self, number: u32, start: u64, length: usize) -> Result<Part> {
        Ok(Part::new(PartKind::SharedText, number, self.place(start, length).to_bytes()?))
    }

    /// Whether this has `text` at `start`.
    pub fn has(&self, start: u64, text: &[u8]) -> Result<bool> {
        Ok(self.store.text_at(&self.place(start, text.len()))?.is_some_and(|it| it == text))
    }
}
