//! Rows that share a key: of equal rows the first stands and the rest are duplicates; unequal rows all conflict.

use super::key_index::BlockKeys;
use super::reader::{DecodedBlock, RevisionReader, Rewrite};
use crate::block::{Block, Column, Removal};
use crate::contract::Contract;
use crate::model::{Finding, Peer, Reason};
use crate::support::Result;
use crate::validate::{inputs_text, key_hashes};
use crate::value::is_before;
use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// A row with a suspect key.
struct KeyedRow {
    index: usize,
    line: Option<u64>,
    key: Vec<u8>,
    /// A digest of its values, the id aside; `None` if it is excluded or dismissed.
    values: Option<[u8; 32]>,
}

/// The rows with one key that take part.
struct SameKey {
    first: (u32, usize),
    first_line: Option<u64>,
    first_values: [u8; 32],
    /// The first row with other values.
    first_other: Option<Other>,
}

#[derive(Clone, Copy)]
struct Other {
    line: Option<u64>,
}

#[derive(Default)]
struct RowsByKey(HashMap<Vec<u8>, SameKey>);

fn members(contract: &Contract, block: &Block, hashes: &[Option<u64>], suspects: &HashSet<u64>) -> Vec<KeyedRow> {
    // A glance at one bit spares nearly every row the search of the set.
    let mut values = Vec::new();
    let mut may_be_suspect = [false; 4096];
    let spot = |hash: u64| (hash >> 52) as usize;
    suspects.iter().take(4096).for_each(|&hash| may_be_suspect[spot(hash)] = true);

    let is_suspect = |hash: u64| (suspects.len() > 4096 || may_be_suspect[spot(hash)]) && suspects.contains(&hash);
    let member = |(index, _)| {
        let mut key = Vec::new();
        let note = block.note(index);
        block.write_identity(index, contract.key.iter().copied(), &mut key);
        values.clear();
        for column in (0..contract.inputs).filter(|&column| contract.id != Some(column)) {
            block.write_identity(index, [column], &mut values);
            // A cell that could not be read is compared as it was written.
            let unread = note.filter(|_| block.columns[column].is_null(index)).and_then(|note| note.finding_on(column));
            values.extend(unread.iter().flat_map(|finding| finding.value.bytes().chain([0xff])));
        }
        let takes_part = note.is_none_or(|note| note.own_removal().is_none());
        KeyedRow { index, line: block.line(index), key, values: takes_part.then(|| Sha256::digest(&values).into()) }
    };
    hashes.iter().enumerate().filter(|(_, hash)| hash.is_some_and(is_suspect)).map(member).collect()
}

impl RowsByKey {
    /// Blocks must come in their order.
    fn add(&mut self, block: u32, members: &[KeyedRow]) {
        for (member, values) in members.iter().filter_map(|member| Some((member, member.values?))) {
            match self.0.get_mut(&member.key) {
                Some(group) if group.first_values != values => {
                    group.first_other.get_or_insert(Other { line: member.line });
                }
                Some(_) => {}
                None => {
                    let group = SameKey {
                        first: (block, member.index),
                        first_line: member.line,
                        first_values: values,
                        first_other: None,
                    };
                    self.0.insert(member.key.clone(), group);
                }
            }
        }
    }

    /// Why a member has a finding, if it has one.
    fn verdict(&self, block: u32, member: &KeyedRow) -> Option<Reason> {
        let group = self.0.get(&member.key)?;
        let values = member.values?;
        let peer = |line: Option<u64>| match line {
            None => Peer::Added,
            Some(_) if line == member.line => Peer::SameLine,
            Some(line) => Peer::Line(line),
        };
        match group.first_other {
            Some(other) if values == group.first_values => Some(Reason::KeyConflict(peer(other.line))),
            Some(_) => Some(Reason::KeyConflict(peer(group.first_line))),
            None => (group.first != (block, member.index)).then(|| Reason::Duplicate(peer(group.first_line))),
        }
    }

    /// Gives each member the finding that it has now, and says whether any changed.
    fn mark(
        &self,
        contract: &Contract,
        number: u32,
        block: &mut Block,
        members: &[KeyedRow],
        proposal: Option<u64>,
    ) -> bool {
        block.ensure_notes(members.iter().map(|member| member.index));
        let mut has_changed = false;
        for member in members {
            let finding = self
                .verdict(number, member)
                .map(|reason| Finding::of_row(inputs_text(contract, block, member.index, &contract.key), reason));
            let note = block.note_mut(member.index);
            if note.own_findings().find(|old| old.cause.code.is_about_key()) != finding.as_ref() {
                note.findings.retain(|old| !old.cause.code.is_about_key() || old.reason.is_overlap());
                note.findings.extend(finding);
                note.changed_by = proposal.or(note.changed_by);
                has_changed = true;
            }
            if let Some(Removal::Dismissed { is_covered, .. }) =
                note.edit.as_mut().and_then(|edit| edit.removal.as_mut())
            {
                let is_now = self.0.contains_key(&member.key);
                has_changed |= std::mem::replace(is_covered, is_now) != is_now;
            }
        }
        block.notes.retain(|note| !note.is_blank());
        has_changed
    }
}

/// The first and last row that has a key, if each such row's value is greater than the one before.
fn ascent(column: &Column, hashes: &[Option<u64>]) -> Option<(usize, usize)> {
    let mut keyed = (0..hashes.len()).filter(|&index| hashes[index].is_some());
    let ascends = match column {
        Column::Numbers(numbers) => keyed.clone().map(|index| numbers[index]).is_sorted_by(|a, b| a < b),
        Column::Text(texts) => keyed.clone().map(|index| texts.get(index)).is_sorted_by(|a, b| is_before(a, b)),
    };
    keyed.clone().next().zip(keyed.next_back()).filter(|_| ascends)
}

/// Settles the keys that repeat within a new block, and returns what the index needs of it.
pub fn settle_block(contract: &Contract, block: &mut Block) -> BlockKeys {
    let Some(leading) = contract.key.first().map(|&at| &block.columns[at]) else { return BlockKeys::default() };
    let hashes = key_hashes(contract, block);
    let range = ascent(leading, &hashes).map(|(first, last)| (leading.sort_key(first), leading.sort_key(last)));
    let mut distinct = Vec::with_capacity(hashes.len());
    let mut repeated = Vec::new();
    distinct.extend(hashes.iter().flatten());
    if range.is_none() {
        let mut seen = HashSet::with_capacity_and_hasher(distinct.len(), Default::default());
        repeated.extend(distinct.extract_if(.., |hash| !seen.insert(*hash)));
    }

    if !repeated.is_empty() {
        let members = members(contract, block, &hashes, &repeated.into_iter().collect());
        let mut groups = RowsByKey::default();
        groups.add(0, &members);
        groups.mark(contract, 0, block, &members, None);
    }
    BlockKeys { hashes: distinct, range }
}

/// Settles the keys with these hashes across `blocks`. Returns a digest of the rows that took part.
pub fn settle_keys(
    reader: &mut RevisionReader,
    suspects: &HashSet<u64>,
    blocks: &BTreeSet<u32>,
    proposal: Option<u64>,
) -> Result<[u8; 32]> {
    let contract = reader.contract.clone();
    let members_of = |block: &Block| members(&contract, block, &key_hashes(&contract, block), suspects);
    let mut groups = RowsByKey::default();
    let mut digest = Sha256::new();
    let mut involved = Vec::new();
    let gather = |decoded: DecodedBlock| Ok((decoded.number, decoded.first_row, members_of(&decoded.block)));

    reader.scan(blocks.iter().copied(), gather, |(number, first_row, members)| {
        for member in &members {
            // An added row's number depends on what else has been added, and is no part of what a proposal froze.
            digest.update(if member.line.is_none() { 0 } else { first_row + member.index as u64 }.to_le_bytes());
            digest.update(member.values.unwrap_or_default());
        }
        groups.add(number, &members);
        involved.extend((!members.is_empty()).then_some(number));
        Ok(())
    })?;

    let mark = |decoded: &mut DecodedBlock| {
        let members = members_of(&decoded.block);
        let has_changed = groups.mark(&contract, decoded.number, &mut decoded.block, &members, proposal);
        Ok((if has_changed { Rewrite::Notes } else { Rewrite::Nothing }, ()))
    };
    reader.rewrite(involved, mark, |()| Ok(()))?;
    Ok(digest.finalize().into())
}
