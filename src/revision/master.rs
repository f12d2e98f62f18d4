//! Reads what a lookup needs from another dataset's release, and keeps which releases a revision's lookups read.

use super::key_index::KeyLookup;
use super::reader::RevisionReader;
use crate::block::{Block, Column, Part, PartKind};
use crate::contract::TheirPlaces;
use crate::model::LookupPin;
use crate::source::Span;
use crate::stored;
use crate::stored::{pack, unpack};
use crate::support::{Error, Result, in_order};
use crate::validate::{Entries, LookupTable, Master, key_hashes};
use crate::value::{Amount, Kind, NULL};
use parking_lot::Mutex;
use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The pins that a recheck has put in place of the delivery's.
struct Repinned {
    lookups: Vec<LookupPin>,
}
stored_as!(struct Repinned => stored::Repinned { lookups });

impl RevisionReader {
    /// The releases that this revision's lookups read.
    pub fn lookup_pins(&self) -> Result<Vec<LookupPin>> {
        let repinned = if self.contract.lookups.is_empty() { None } else { self.part(PartKind::Pins, 0)? };
        repinned.map_or_else(|| Ok(self.delivery.lookups.clone()), |data| Ok(unpack::<Repinned>(&data)?.lookups))
    }

    pub fn set_lookup_pins(&mut self, lookups: Vec<LookupPin>) -> Result<()> {
        self.put(Part::new(PartKind::Pins, 0, pack(&Repinned { lookups })?));
        Ok(())
    }
}

/// The accepted rows of a release, as one lookup sees them.
pub struct MasterRelease {
    reader: RevisionReader,
    places: TheirPlaces,
    /// The types of our side of the key.
    our_kinds: Vec<Kind>,
    whole: Mutex<Option<Arc<LookupTable>>>,
    /// How many blocks have been read for single keys. Once that has cost as much as reading them all, all are kept.
    blocks_read: AtomicUsize,
}

impl MasterRelease {
    pub fn new(reader: RevisionReader, places: TheirPlaces, our_kinds: Vec<Kind>) -> Self {
        Self { reader, places, our_kinds, whole: Mutex::default(), blocks_read: AtomicUsize::new(0) }
    }

    fn table_of(&self, blocks: Vec<u32>) -> Result<Arc<LookupTable>> {
        let rows: u64 = blocks.iter().map(|&block| self.reader.summaries()[block as usize].counts.accepted).sum();
        let mut table = LookupTable::new(rows as usize);
        let damaged =
            || Error::damaged(format!("the rows of {} do not fit their summaries", self.reader.delivery.batch));
        let add = |entries: Entries| table.add(&entries).then_some(()).ok_or_else(damaged);
        in_order(blocks.into_iter().map(Ok), |block| self.entries_of(block), add)?;
        Ok(Arc::new(table))
    }

    fn entries_of(&self, number: u32) -> Result<Entries> {
        let wanted = [self.places.on.as_slice(), &self.places.columns].concat();
        let decoded = self.reader.open_columns(number, &wanted)?;
        let columns = &decoded.block.columns;
        let at_our_scale =
            |(&at, &ours): (&usize, &Kind)| rescaled(&columns[at], self.reader.contract.fields[at].kind, ours);
        let key: Vec<Cow<'_, Column>> = self.places.on.iter().zip(&self.our_kinds).map(at_our_scale).collect();
        let key: Vec<&Column> = key.iter().map(|column| &**column).collect();
        let values: Vec<&Column> = self.places.columns.iter().map(|&at| &columns[at]).collect();

        let mut entries = Entries::default();
        decoded.accepted().for_each(|index| entries.push(&key, &values, index, decoded.row(index)));
        Ok(entries)
    }

    /// The blocks that may hold these keys; `None` unless the release's own key, which it has an index of, is among them.
    fn blocks_with(&self, key: &[&Column], rows: usize) -> Result<Option<Vec<u32>>> {
        let theirs = &*self.reader.contract;
        let mut block = Block { spans: vec![Span::default(); rows], ..Block::new(theirs, None) };
        for &column in &theirs.key {
            let Some(part) = self.places.on.iter().position(|&at| at == column) else { return Ok(None) };
            block.columns[column] = rescaled(key[part], self.our_kinds[part], theirs.fields[column].kind).into_owned();
        }
        if theirs.key.is_empty() {
            return Ok(None);
        }

        let mut sought = KeyLookup::default();
        key_hashes(theirs, &block)
            .into_iter()
            .enumerate()
            .for_each(|(index, hash)| sought.add(theirs, &block, index, hash));
        Ok(Some(sought.blocks(&self.reader)?.into_iter().collect()))
    }
}

/// A value that the other scale cannot hold equals none there, and so becomes null.
fn rescaled(column: &Column, from: Kind, to: Kind) -> Cow<'_, Column> {
    if from.scale() == to.scale() {
        return Cow::Borrowed(column);
    }
    let rescale = |&value: &i128| (value != NULL).then(|| Amount::new(value, from.scale()).at_scale(to.scale()))?;
    Cow::Owned(Column::Numbers(column.numbers().iter().map(|value| rescale(value).unwrap_or(NULL)).collect()))
}

impl Master for MasterRelease {
    fn table_for(&self, key: &[&Column], rows: usize) -> Result<Arc<LookupTable>> {
        let is_worth_it = self.blocks_read.load(Ordering::Relaxed) + rows < self.reader.summaries().len();
        if is_worth_it
            && self.whole.lock().is_none()
            && let Some(blocks) = self.blocks_with(key, rows)?
        {
            self.blocks_read.fetch_add(blocks.len(), Ordering::Relaxed);
            return self.table_of(blocks);
        }
        self.whole()
    }

    fn whole(&self) -> Result<Arc<LookupTable>> {
        let mut whole = self.whole.lock();
        match &*whole {
            Some(table) => Ok(table.clone()),
            None => Ok(whole.insert(self.table_of(self.reader.blocks())?).clone()),
        }
    }
}
