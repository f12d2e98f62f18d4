//! The breaks of a stored reconciliation, in a form in which another batch knows them again.

use crate::block::{Block, Note};
use crate::contract::{Contract, ReconcileTerms};
use crate::model::Reason;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::support::Result;
use crate::validate::{unit_of, write_portable_key};
use crate::value::Code;
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128;

/// One break. There may be millions, so its key and figures are 128-bit hashes.
pub struct KnownBreak<'a> {
    pub row: u64,
    pub key: u128,
    /// Equal while the reason and every difference are.
    pub figures: u128,
    pub code: Code,
    /// The approved proposal that explains it.
    pub explained_by: Option<u64>,
    pub first_seen: &'a [u8],
}

/// The same whatever the scales of the columns. `buffer` is for the text that is hashed.
pub(super) fn key_hash(contract: &Contract, block: &Block, index: usize, buffer: &mut String) -> u128 {
    buffer.clear();
    write_portable_key(contract, &contract.key, block, index, buffer);
    xxh3_128(buffer.as_bytes())
}

fn known<'a>(
    contract: &Contract,
    terms: &ReconcileTerms,
    decoded: &'a DecodedBlock,
    note: &Note,
    buffer: &mut String,
) -> Option<KnownBreak<'a>> {
    let block = &decoded.block;
    let index = note.index();
    let finding = note.findings.first()?;
    let Reason::Break(kind) = finding.reason else { return None };
    let key = key_hash(contract, block, index, buffer);

    buffer.clear();
    buffer.push(char::from(kind as u8));
    for compared in &terms.compared {
        let unit = unit_of(&contract.fields[compared.difference], block, index);
        buffer.extend(["\0", &compared.name, "\0", unit.unwrap_or_default(), "\0"]);
        write_portable_key(contract, &[compared.difference], block, index, buffer);
    }
    Some(KnownBreak {
        row: decoded.row(index),
        key,
        figures: xxh3_128(buffer.as_bytes()),
        code: kind.code(),
        explained_by: note.proposals().last().copied().filter(|_| !finding.is_open()),
        first_seen: block.columns[terms.first_seen].bytes(index),
    })
}

/// Maps each break side by side, and hands on the results in the order of their rows.
pub fn breaks_of<T: Send>(
    reader: &RevisionReader,
    map: impl Fn(KnownBreak<'_>) -> Option<T> + Sync,
    each: impl FnMut(T),
) -> Result<()> {
    breaks_in(reader, reader.blocks_where(|summary| !summary.causes.is_empty()), map, each)
}

/// Adds the keys of the breaks that have an explanation. It reads only their blocks.
pub fn explained_keys(reader: &RevisionReader, keys: &mut HashSet<u128>) -> Result<()> {
    let blocks = reader.blocks_where(|summary| summary.has_waivers);
    breaks_in(reader, blocks, |it| it.explained_by.map(|_| it.key), |key| _ = keys.insert(key))
}

fn breaks_in<T: Send>(
    reader: &RevisionReader,
    blocks: Vec<u32>,
    map: impl Fn(KnownBreak<'_>) -> Option<T> + Sync,
    mut each: impl FnMut(T),
) -> Result<()> {
    let contract = &*reader.contract;
    let Some(terms) = &contract.reconcile else { return Ok(()) };
    let of_block = |decoded: DecodedBlock| {
        let mut buffer = String::new();
        let notes = decoded.block.notes.iter();
        Ok(Vec::from_iter(notes.filter_map(|note| map(known(contract, terms, &decoded, note, &mut buffer)?))))
    };
    reader.scan(blocks, of_block, |found| {
        found.into_iter().for_each(&mut each);
        Ok(())
    })
}
