//! Which rows are listed, and in what order.

use super::entry::Valuer;
use super::{Workbench, with_progress};
use crate::block::{Block, Note};
use crate::contract::Contract;
use crate::model::{Cause, Finding, RowState, Standing};
use crate::ops::Desk;
use crate::revision::{DecodedBlock, RevisionReader, Selection, Summary};
use crate::support::{Error, Result};
use foldhash::HashMap;
use regex::bytes::{Regex, RegexBuilder};
use std::cmp::Reverse;
use std::ops::Range;

/// Raw values past this many different ones are not counted, so that a million odd values cost no more.
const MAX_VALUES: usize = 20_000;

/// A kind of rows, which every block's summary counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Those with such a finding.
    Cause(Standing, Cause),
    /// Those in one state.
    State(RowState),
    /// All, as they were delivered.
    Raw,
}

/// The order of a listing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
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
    pub scope: Scope,
    /// Only those whose finding has this raw value.
    pub value: Option<String>,
    /// A condition on a row's values or, if it is none, a text that its record must contain.
    pub search: String,
    /// Their order.
    pub order: Order,
}

/// Some rows of a revision, in order.
#[derive(Debug, Clone)]
pub enum Listing {
    /// A whole scope as delivered, which takes no scan: the blocks, each with the count of rows up to its end.
    Counted(Scope, Vec<(u32, usize)>),
    /// Row numbers, in half the room that they take elsewhere.
    Found(Vec<u32>),
}

/// The raw values behind one cause.
#[derive(Debug, Clone, Default)]
pub struct Values {
    /// Each with its count of rows, the most frequent first.
    pub counts: Vec<(String, u64)>,
    /// Whether there are more than these.
    pub is_cut: bool,
}

impl Scope {
    /// Whether its rows are all rejects.
    pub fn is_rejects(self) -> bool {
        matches!(self, Self::Cause(Standing::Open, _) | Self::State(RowState::Quarantined))
    }

    /// The cause that its rows share.
    pub fn cause(self) -> Option<Cause> {
        if let Self::Cause(_, cause) = self { Some(cause) } else { None }
    }

    fn count(self, summary: &Summary) -> u64 {
        match self {
            Self::Cause(standing, cause) => summary.causes.get(&(standing, cause)).map_or(0, |(rows, ..)| *rows),
            Self::State(state) => summary.counts.of(state),
            Self::Raw => summary.counts.all(),
        }
    }

    /// The finding that puts a row here or, in a scope of no one cause, its first.
    fn finding(self, note: &Note) -> Option<&Finding> {
        let fits = |it: &&Finding| self.cause().is_none() || self == Self::Cause(it.standing, it.cause);
        note.findings.iter().find(fits).filter(|_| note.removal().is_none())
    }

    fn indexes(self, block: &Block) -> Vec<usize> {
        match self {
            Self::Cause(..) => block.notes.iter().filter(|it| self.finding(it).is_some()).map(Note::index).collect(),
            Self::State(state) => (0..block.len()).filter(|&index| block.state(index) == state).collect(),
            Self::Raw => (0..block.len()).collect(),
        }
    }

    fn blocks(self, reader: &RevisionReader) -> Vec<u32> {
        reader.blocks_where(|summary| self.count(summary) > 0)
    }
}

impl Filter {
    /// A whole scope, as delivered.
    pub fn of(scope: Scope) -> Self {
        Self { scope, value: None, search: String::new(), order: Order::Line }
    }

    /// Whether the search is a condition on values.
    pub fn is_condition(&self, contract: &Contract) -> bool {
        self.search.trim().contains([' ', '<', '>', '=']) && contract.condition(&self.search).is_ok()
    }

    fn raw_value<'a>(&self, block: &'a Block, index: usize) -> Option<&'a str> {
        Some(&self.scope.finding(block.note(index)?)?.value)
    }

    /// Each row that passes, as delivered, with what `key` makes of it.
    fn collect<K: Send>(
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
            for index in self.scope.indexes(&decoded.block) {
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
        let mut all = Vec::with_capacity(self.scope.count(&reader.summary()) as usize);
        let keep = |found: Vec<_>| {
            all.extend(found);
            Ok(())
        };
        if is_condition {
            let state = if let Scope::State(state) = self.scope { Some(state) } else { None };
            let selection = Selection { condition: Some(self.search.clone()), state, ..Selection::default() };
            selection.scan(reader, |decoded, among| keyed(decoded, Some(among)), keep)?;
        } else {
            reader.scan(self.scope.blocks(reader), |decoded| keyed(decoded, None), keep)?;
        }
        Ok(all)
    }

    pub(super) fn rows(&self, reader: &RevisionReader) -> Result<Vec<u32>> {
        self.collect(reader, |_, _| Ok(())).map(sorted)
    }
}

fn sorted<K: Ord>(mut keyed: Vec<(K, u32)>) -> Vec<u32> {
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

impl Listing {
    /// How many rows it has.
    pub fn count(&self) -> usize {
        match self {
            Self::Counted(_, blocks) => blocks.last().map_or(0, |(_, end)| *end),
            Self::Found(rows) => rows.len(),
        }
    }

    /// Each block with the positions of its rows in the listing.
    fn spans(blocks: &[(u32, usize)]) -> impl Iterator<Item = (u32, Range<usize>)> {
        blocks.iter().scan(0, |start, &(block, end)| Some((block, std::mem::replace(start, end)..end)))
    }

    /// The numbers of the rows at some positions.
    pub(super) fn rows(&self, reader: &RevisionReader, wanted: Range<usize>) -> Result<Vec<u64>> {
        let (scope, blocks) = match self {
            Self::Found(rows) => {
                return Ok(rows.iter().take(wanted.end).skip(wanted.start).map(|&it| it.into()).collect());
            }
            Self::Counted(scope, blocks) => (scope, blocks),
        };
        let mut rows = Vec::new();
        for (block, span) in Self::spans(blocks).filter(|(_, span)| span.start < wanted.end && wanted.start < span.end)
        {
            let decoded = reader.open(block)?;
            let listed = span.zip(scope.indexes(&decoded.block));
            rows.extend(listed.filter(|(at, _)| wanted.contains(at)).map(|(_, index)| decoded.row(index)));
        }
        Ok(rows)
    }

    /// Where a row stands or, if it has left the listing, where the next one does.
    pub fn position(&self, bench: &Workbench, row: u64) -> Result<usize> {
        let reader = &bench.base.reader;
        match (self, reader.locate(row)) {
            (Self::Found(rows), _) => {
                let exact = rows.iter().position(|&it| u64::from(it) == row);
                Ok(exact.or_else(|| rows.iter().position(|&it| u64::from(it) > row)).unwrap_or(0))
            }
            (Self::Counted(scope, blocks), Ok((block, index))) => match Self::spans(blocks).find(|it| it.0 >= block) {
                Some((found, span)) if found == block => {
                    Ok(span.start + scope.indexes(&reader.open(block)?.block).partition_point(|&it| it < index))
                }
                later => Ok(later.map_or(self.count(), |(_, span)| span.start)),
            },
            (_, Err(_)) => Ok(0),
        }
    }
}

impl Desk {
    /// The stored revision's rows that pass a filter. A draft moves no row in it.
    pub fn listing(&self, bench: &Workbench, filter: &Filter) -> Result<Listing> {
        let base = with_progress(self, &bench.base);
        let scope = filter.scope;
        let reader = &base.reader;
        if *filter == Filter::of(scope) {
            let ends = scope.blocks(reader).into_iter().scan(0, |end, block| {
                *end += scope.count(&reader.summaries()[block as usize]) as usize;
                Some((block, *end))
            });
            return Ok(Listing::Counted(scope, ends.collect()));
        }

        self.progress.begin(if filter.order == Order::Line { "searching" } else { "sorting" }, 0);
        Ok(Listing::Found(match filter.order {
            Order::Line => filter.rows(reader)?,
            Order::Money => {
                let valuer = Valuer::new(&base)?;
                // Two halves pack beside a row number with no padding.
                let halves = |stake: u64| Reverse([(stake >> 32) as u32, stake as u32]);
                sorted(filter.collect(reader, |decoded, index| valuer.stake(decoded, index).map(halves))?)
            }
            Order::Value => {
                sorted(filter.collect(reader, |decoded, index| {
                    Ok(filter.raw_value(&decoded.block, index).map(Box::<str>::from))
                })?)
            }
        }))
    }

    /// How many of a cause's rows the draft deals with, by raw value. It reads only the blocks that the draft changes.
    pub fn staged_values(&self, bench: &Workbench, scope: Scope) -> Result<HashMap<String, u64>> {
        let drafted = &bench.drafted.reader;
        let mut staged = HashMap::default();
        let base = with_progress(self, &bench.base).reader;
        let changed = drafted.changed_blocks();
        let dealt_with = |before: DecodedBlock| {
            let after = drafted.open(before.number)?;
            let is_gone = |note: &&Note| after.block.note(note.index()).and_then(|now| scope.finding(now)).is_none();
            let findings = before.block.notes.iter().filter(is_gone).filter_map(|note| scope.finding(note));
            Ok(findings.map(|finding| finding.value.clone()).collect::<Vec<_>>())
        };

        base.scan(scope.blocks(&base).into_iter().filter(|block| changed.contains(block)), dealt_with, |values| {
            values.into_iter().for_each(|value| *staged.entry(value).or_insert(0) += 1);
            Ok(())
        })?;
        Ok(staged)
    }

    /// Groups a cause's rows by their raw value.
    pub fn values(&self, bench: &Workbench, scope: Scope) -> Result<Values> {
        let reader = with_progress(self, &bench.base).reader;
        let mut all = HashMap::default();
        let mut is_cut = false;
        self.progress.begin("grouping", 0);
        self.progress.advance(0)?;

        let count = |decoded: DecodedBlock| {
            let mut counts = std::collections::BTreeMap::<&str, u64>::new();
            for finding in decoded.block.notes.iter().filter_map(|note| scope.finding(note)) {
                *counts.entry(&finding.value).or_default() += 1;
            }
            let mut counts: Vec<_> = counts.into_iter().map(|(value, rows)| (value.to_owned(), rows)).collect();
            counts.sort_by_key(|(_, rows)| Reverse(*rows));
            Ok(counts)
        };

        reader.scan(scope.blocks(&reader), count, |counts| {
            for (value, rows) in counts {
                if all.len() < MAX_VALUES || all.contains_key(&value) {
                    *all.entry(value).or_insert(0) += rows;
                } else {
                    is_cut = true;
                }
            }
            Ok(())
        })?;

        let mut counts: Vec<(String, u64)> = all.into_iter().collect();
        counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Ok(Values { counts, is_cut })
    }
}
