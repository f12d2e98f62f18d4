//! How the rows of two batches are compared under `gates.unique`, whatever their contracts.

use super::unique::unique_key;
use crate::block::{Block, Note};
use crate::contract::Contract;
use crate::model::same_column;
use crate::revision::{DecodedBlock, RevisionReader, compared_columns};
use crate::validate::{has_key, write_portable_key};
use crate::value::Amount;
use foldhash::HashSet;

/// Where another contract has our unique columns: under the same names, or else renamed.
pub fn unique_columns_in(ours: &Contract, theirs: &Contract) -> Option<Vec<usize>> {
    let unique = &ours.gates.unique;
    let position = |of: &Contract, name: &str| of.columns().iter().position(|it| same_column(&it.name, name));
    if let Some(named) = unique.iter().map(|&at| position(theirs, &ours.fields[at].name)).collect() {
        return Some(named);
    }

    // Columns were renamed if others play their part, and each of those is either ours too or gone.
    let as_key = (*unique == ours.key).then(|| theirs.key.clone());
    let as_id = (unique[..] == *ours.id.as_slice()).then(|| Vec::from_iter(theirs.id));
    let is_renamed =
        |(&own, &their): (&usize, &usize)| position(ours, &theirs.fields[their].name).is_none_or(|at| at == own);
    let mut candidates = [Some(theirs.gates.unique.clone()), as_key, as_id].into_iter().flatten();
    candidates.find(|columns| columns.len() == unique.len() && unique.iter().zip(columns).all(is_renamed))
}

/// Stands for some of a row's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest([u8; 16]);

impl Digest {
    fn of(text: &str) -> Self {
        Self(blake3::hash(text.as_bytes()).as_bytes().first_chunk().copied().unwrap_or_default())
    }
}

/// A row, ready to be compared.
pub struct ComparedRow {
    pub index: usize,
    pub key: Digest,
    /// Of its key and its compared columns.
    pub values: Digest,
}

/// One of our compared columns in some batch's contract.
struct ComparedColumn {
    ours: usize,
    /// A column that the contract lacks counts as empty.
    theirs: Option<usize>,
    /// Its fixed unit, if ours has another.
    other_unit: Option<String>,
}

/// Where some batch's contract, which may be our own, has what we compare.
pub struct Comparison {
    key: Vec<usize>,
    columns: Vec<ComparedColumn>,
}

impl Comparison {
    pub fn own(contract: &Contract) -> Self {
        let column = |at| ComparedColumn { ours: at, theirs: Some(at), other_unit: None };
        Self { key: contract.gates.unique.clone(), columns: compared_columns(contract).map(column).collect() }
    }

    /// `None` if their contract lacks our unique columns.
    pub fn between(ours: &Contract, theirs: &Contract) -> Option<Self> {
        let key = unique_columns_in(ours, theirs)?;
        let column = |at: usize| {
            let field = &ours.fields[at];
            let in_key = ours.gates.unique.iter().position(|&it| it == at).map(|place| key[place]);
            let found = in_key.or_else(|| theirs.columns().iter().position(|it| same_column(&it.name, &field.name)));
            let unit = found.and_then(|found| theirs.fields[found].unit.fixed());
            let other_unit = unit.filter(|&unit| field.unit.fixed().is_some_and(|own| own != unit));
            ComparedColumn { ours: at, theirs: found, other_unit: other_unit.map(String::from) }
        };
        Some(Self { columns: compared_columns(ours).map(column).collect(), key })
    }

    /// The rows of a block that have one of these keys and can be compared.
    ///
    /// That leaves out a row with a cell that cannot be read, and one whose key its own file has yet to settle.
    /// Of the rows that a fix has left out, only those that `is_wanted_anyway` names by position are there.
    pub fn rows(
        &self,
        reader: &RevisionReader,
        decoded: &DecodedBlock,
        hashes: &HashSet<i64>,
        is_wanted_anyway: impl Fn(usize) -> bool,
    ) -> Vec<ComparedRow> {
        let contract = &*reader.contract;
        let block = &decoded.block;
        let read: Vec<usize> = self.columns.iter().filter_map(|it| it.theirs).chain(self.key.clone()).collect();
        let takes_part = block.mask(|note: &Note| {
            (note.own_removal().is_none() || is_wanted_anyway(note.index()))
                && !note.own_findings().any(|it| it.cause.code.is_about_key())
                && has_key(contract, &read, block, note.index())
        });

        let compared = |index: usize| {
            let (_, mut text) = unique_key(reader, &self.key, decoded, index).filter(|(it, _)| hashes.contains(it))?;
            let key = Digest::of(&text);
            self.write_values(contract, block, index, &mut text);
            Some(ComparedRow { index, key, values: Digest::of(&text) })
        };
        (0..block.len()).filter(|&index| takes_part[index]).filter_map(compared).collect()
    }

    fn write_values(&self, contract: &Contract, block: &Block, index: usize, text: &mut String) {
        for column in &self.columns {
            if let Some(at) = column.theirs.filter(|&at| !block.columns[at].is_null(index)) {
                text.extend(column.other_unit.as_deref());
                write_portable_key(contract, &[at], block, index, text);
            }
            text.push('\n');
        }
    }

    /// A row's text in each compared column, by our position of it.
    pub fn texts(&self, contract: &Contract, block: &Block, index: usize) -> Vec<(u16, String)> {
        let text = |column: &ComparedColumn| {
            let at = column.theirs?;
            let value = block.columns[at].text(index, contract.fields[at].kind)?;
            Some(column.other_unit.as_ref().map_or(value.clone(), |unit| format!("{unit} {value}")))
        };
        self.columns.iter().map(|column| (column.ours as u16, text(column).unwrap_or_default())).collect()
    }
}

/// Those of another row's [`Comparison::texts`] that are not one of our rows' values.
pub fn differing(contract: &Contract, block: &Block, index: usize, theirs: &[(u16, String)]) -> Vec<(u16, String)> {
    let differs = |(column, text): &&(u16, String)| {
        let kind = contract.fields[usize::from(*column)].kind;
        let own = block.columns[usize::from(*column)].text(index, kind).unwrap_or_default();
        let number = |text: &str| text.parse::<Amount>().ok().filter(|_| kind.is_number());
        own != *text && number(&own).is_none_or(|own| Some(own) != number(text))
    };
    theirs.iter().filter(differs).cloned().collect()
}
