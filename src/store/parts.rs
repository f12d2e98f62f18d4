//! The parts of deliveries. Each is checked against its hash whenever it is read.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use crate::block::{Part, PartKind};
use crate::revision::Parts;
use crate::stored::{self, Packed, decompress};
use crate::support::{Error, Result};
use rusqlite::MAIN_DB;
use rusqlite::blob::ZeroBlob;
use std::sync::Arc;

/// A part as it stands in the store, unchecked.
pub struct StoredPart {
    pub kind: String,
    pub number: u32,
    hash: Vec<u8>,
    /// `None` once pruned.
    data: Option<Vec<u8>>,
}

impl StoredPart {
    pub fn checked(self) -> Result<Option<Vec<u8>>> {
        match self.data {
            Some(data) if Part::hash_of(&data)[..] != self.hash => {
                Err(Error::damaged(format!("{} part {} does not match its hash", self.kind, self.number)))
            }
            data => Ok(data),
        }
    }
}

const COLUMNS: &str = "SELECT kind, number, hash, data FROM part";

fn stored(row: &rusqlite::Row<'_>) -> rusqlite::Result<StoredPart> {
    Ok(StoredPart { kind: row.get(0)?, number: row.get(1)?, hash: row.get(2)?, data: row.get(3)? })
}

struct RevisionParts {
    store: Store,
    delivery: DeliveryId,
    revision: u32,
}

impl Parts for RevisionParts {
    fn get(&self, kind: PartKind, number: u32) -> Result<Option<Vec<u8>>> {
        let sql = format!(
            "{COLUMNS} WHERE delivery = ?1 AND kind = ?2 AND number = ?3 AND revision <= ?4 ORDER BY revision DESC LIMIT 1"
        );
        self.store
            .with_parts_of(self.delivery)?
            .first(&sql, (self.delivery.0, kind.name(), number, self.revision), stored)?
            .map_or(Ok(None), StoredPart::checked)
    }

    fn text(&self, number: u32) -> Result<Option<Vec<u8>>> {
        if let Some(frame) = self.get(PartKind::Text, number)? {
            return decompress(&frame).map(Some);
        }
        let Some(shared) = self.get(PartKind::SharedText, number)? else { return Ok(None) };
        self.store.text_at(&stored::SharedText::from_bytes(&shared)?)
    }

    fn all(&self, kind: PartKind) -> Result<Vec<(u32, Vec<u8>)>> {
        let sql = format!("{COLUMNS} WHERE delivery = ?1 AND kind = ?2 AND +revision <= ?3 ORDER BY number, revision");
        let parts = self.store.with_parts_of(self.delivery)?.all(
            &sql,
            (self.delivery.0, kind.name(), self.revision),
            stored,
        )?;
        parts.into_iter().map(|part| Ok((part.number, part.checked()?.unwrap_or_default()))).collect()
    }
}

impl Store {
    pub fn parts(&self, delivery: DeliveryId, revision: u32) -> Arc<dyn Parts> {
        Arc::new(RevisionParts { store: self.clone(), delivery, revision })
    }

    /// Every part of a delivery, or of one kind, by kind and number. Each is fetched as it is asked for.
    pub fn each_part(
        &self,
        delivery: DeliveryId,
        kind: Option<PartKind>,
    ) -> Result<impl ExactSizeIterator<Item = Result<StoredPart>> + Send + '_> {
        let sql =
            "SELECT rowid FROM part WHERE delivery = ?1 AND kind = coalesce(?2, kind) ORDER BY kind, number, revision";
        let ids: Vec<i64> = self.all(sql, (delivery.0, kind.map(PartKind::name)), |row| row.get(0))?;
        Ok(ids.into_iter().map(|id| {
            self.first(&format!("{COLUMNS} WHERE rowid = ?1"), [id], stored)?
                .ok_or_else(|| Error::damaged("a part vanished"))
        }))
    }
}

impl Tx<'_> {
    pub(super) fn put_part(&self, delivery: DeliveryId, revision: u32, part: &Part) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO part (delivery, kind, number, revision, hash, data) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        // SQLite would copy bound bytes twice on their way into its pages.
        let room = ZeroBlob(part.data.len().try_into().map_err(Error::damaged)?);
        self.execute(sql, (delivery.0, part.kind.name(), part.number, revision, &part.hash, room))?;
        self.with(|it| it.blob_open(MAIN_DB, c"part", c"data", it.last_insert_rowid(), false)?.write_at(&part.data, 0))
    }

    /// Stores the parts that a revision changes.
    pub fn add_parts<'a>(
        &self,
        delivery: DeliveryId,
        revision: u32,
        mut parts: impl Iterator<Item = &'a Part>,
    ) -> Result<()> {
        parts.try_for_each(|part| self.put_part(delivery, revision, part))?;
        self.will_seal("part", [delivery.0, revision.into()]);
        Ok(())
    }
}
