//! Which rows are listed, and in what order.

use super::row_set::RowSet;
use crate::block::Block;
use crate::contract::Contract;
use crate::model::RowState;
use crate::revision::{DecodedBlock, RevisionReader, Selection};
use crate::support::{Error, Result};
use regex::bytes::{Regex, RegexBuilder};

/// The order of a listing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowOrder {
    /// As delivered.
    #[default]
    Line,
    /// Most money at stake first.
    Money,
    /// By the raw value at fault.
    Value,
}

/// What a listing holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Filter {
    /// The kind of rows.
    pub set: RowSet,
    /// Only those whose finding has this raw value.
    pub value: Option<String>,
    /// A condition on a row's values or, if it is none, a text that its record must contain.
    pub search: String,
    /// Their order.
    pub order: RowOrder,
}

impl Filter {
    /// A whole set, as delivered.
    pub fn of(set: RowSet) -> Self {
        Self { set, value: None, search: String::new(), order: RowOrder::Line }
    }

    /// Whether the search is a condition on values.
    pub fn is_condition(&self, contract: &Contract) -> bool {
        self.search.trim().contains([' ', '<', '>', '=']) && contract.condition(&self.search).is_ok()
    }

    pub(super) fn raw_value<'a>(&self, block: &'a Block, index: usize) -> Option<&'a str> {
        Some(&self.set.finding(block.note(index)?)?.value)
    }

    /// Each row that passes, as delivered, with what `key` makes of it.
    pub(super) fn collect<K: Send>(
        &self,
        reader: &RevisionReader,
        key: impl Fn(&DecodedBlock, usize) -> Result<K> + Sync,
    ) -> Result<Vec<(K, u32)>> {
        let is_condition = self.is_condition(&reader.contract);
        let text = Some(self.search.trim()).filter(|text| !text.is_empty() && !is_condition);
        let pattern = text.map(|text| RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build());
        let pattern = pattern.transpose().map_err(|_| Error::usage("the search is too long", "shorten it"))?;
        let keyed = |decoded: DecodedBlock, among: Option<Vec<usize>>| {
            let mut found = Vec::new();
            for index in self.set.indexes(&decoded.block) {
                if among.as_ref().is_none_or(|among| among.binary_search(&index).is_ok())
                    && self.value.as_deref().is_none_or(|it| self.raw_value(&decoded.block, index) == Some(it))
                    && pattern.as_ref().map_or(Ok(true), |pattern| contains(reader, &decoded, index, pattern))?
                {
                    let too_many = |_| Error::usage("the batch has too many rows to list", "use `lazaret rows`");
                    found.push((key(&decoded, index)?, u32::try_from(decoded.row(index)).map_err(too_many)?));
                }
            }
            Ok(found)
        };

        // Reserved once, since growing would hold two copies; pages that are never written cost nothing.
        let mut all = Vec::with_capacity(self.set.count(&reader.summary()) as usize);
        let keep = |found: Vec<_>| {
            all.extend(found);
            Ok(())
        };
        if is_condition {
            let state = match self.set {
                RowSet::State(state) => Some(state),
                RowSet::Parked => Some(RowState::Excluded),
                _ => None,
            };
            let selection = Selection { condition: Some(self.search.clone()), state, ..Selection::default() };
            selection.scan(reader, |decoded, among| keyed(decoded, Some(among)), keep)?;
        } else {
            reader.scan(self.set.blocks(reader), |decoded| keyed(decoded, None), keep)?;
        }
        Ok(all)
    }

    pub(super) fn rows(&self, reader: &RevisionReader) -> Result<Vec<u32>> {
        self.collect(reader, |_, _| Ok(())).map(sorted)
    }
}

pub(super) fn sorted<K: Ord>(mut keyed: Vec<(K, u32)>) -> Vec<u32> {
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, row)| row).collect()
}

/// A row that was added, fixed or pruned is searched by its values too.
fn contains(reader: &RevisionReader, decoded: &DecodedBlock, index: usize, pattern: &Regex) -> Result<bool> {
    let raw = decoded.raw(reader, index)?;
    let has_other_values = raw.is_none() || decoded.block.note(index).is_some_and(|note| note.edit.is_some());
    let in_values = || {
        decoded.view_values(&reader.contract, index).values.values().flatten().any(|it| pattern.is_match(it.as_bytes()))
    };
    Ok(raw.is_some_and(|raw| pattern.is_match(raw)) || (has_other_values && in_values()))
}
