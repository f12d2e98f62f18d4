//! The steps of a comparison, from two revisions to blocks that are ready to be stored.

use super::ages::Ages;
use super::breaks::{BREAKS_PER_BLOCK, BREAKS_PER_PAGE, BreakRun, Breaks, Packed};
use super::causes::Causes;
use super::clues::Clues;
use super::earlier::key_hash;
use super::figures::{Figures, Group};
use super::groups::Groups;
use super::partners::Partners;
use super::rows::{Rows, push_key};
use super::side::deal;
use crate::block::{Block, Column, Note, Part, Texts};
use crate::contract::{Contract, ReconcileTerms};
use crate::revision::{BlockKeys, RevisionReader, Summary, SummaryTerms, encode};
use crate::source::MAX_BLOCK_ROWS;
use crate::support::{Error, Partitions, Progress, Result, in_order};
use crate::value::{Kind, NULL, fits};
use std::sync::OnceLock;

/// Of both sides together. Their keys then fit the processor's cache, and make one block.
const ROWS_PER_PARTITION: u64 = 32_768;
/// Each holds a chunk of either side in memory.
const MAX_PARTITIONS: u64 = 2_048;

/// Into how many partitions two sides are dealt.
pub fn partitions_for(sides: [&RevisionReader; 2]) -> u32 {
    let rows: u64 = sides.iter().map(|side| side.counts().accepted).sum();
    rows.div_ceil(ROWS_PER_PARTITION).clamp(1, MAX_PARTITIONS) as u32
}

/// All that decides the rows of a reconciliation.
pub struct Comparison<'a> {
    pub contract: &'a Contract,
    pub summary_terms: SummaryTerms,
    /// The left, and the right.
    pub sides: [&'a RevisionReader; 2],
    pub partitions: u32,
    /// The earlier batch from which breaks take their age.
    pub follows: Option<&'a RevisionReader>,
    /// The batches since that one, nearest first. They tell which keys were breaks, but not since when.
    pub recounted: &'a [RevisionReader],
    pub progress: &'a Progress,
}

/// One block, ready to be stored.
pub struct Written {
    /// With its summary last.
    pub parts: Vec<Part>,
    pub summary: Summary,
    pub keys: BlockKeys,
}

/// Where the next block goes.
#[derive(Clone, Copy)]
struct Place {
    block: u32,
    row: u64,
}

impl Place {
    /// After so many rows, in blocks of at most `per_block`.
    fn after(self, rows: usize, per_block: usize) -> Self {
        Self { block: self.block + rows.div_ceil(per_block) as u32, row: self.row + rows as u64 }
    }
}

/// A partition, once judged.
#[derive(Default)]
struct Judged {
    /// Positions among its groups.
    matches: Vec<usize>,
    breaks: BreakRun,
}

impl Comparison<'_> {
    /// Hands on the blocks in their order.
    pub fn run(&self, store: &mut dyn FnMut(Written) -> Result<()>) -> Result<()> {
        let pairing = self.contract.pairing(self.sides.map(|side| &*side.contract))?;
        let Some(terms) = &self.contract.reconcile else { return Ok(()) };
        let deal = |side: usize, doing| {
            self.progress.begin(doing, 0);
            deal(self.sides[side], &pairing.sides[side], self.partitions)
        };
        let dealt = [deal(0, "reading the left side")?, deal(1, "reading the right side")?];

        let (breaks, place) = self.write_matches(terms, &dealt, store)?;
        drop(dealt);
        self.write_breaks(terms, &breaks, place, store)
    }

    fn write_matches(
        &self,
        terms: &ReconcileTerms,
        dealt: &[Partitions; 2],
        store: &mut dyn FnMut(Written) -> Result<()>,
    ) -> Result<(Breaks, Place)> {
        let most = self.sides.iter().map(|side| side.counts().accepted).max().unwrap_or(0);
        let expected = (most / u64::from(self.partitions) * 17 / 16).min(ROWS_PER_PARTITION) as usize;
        // A block holds the numbers of its rows, so each partition waits until the one before has been counted.
        let places: Vec<OnceLock<Place>> = (0..=self.partitions).map(|_| OnceLock::new()).collect();
        places[0].get_or_init(|| Place { block: 0, row: 1 });

        let work = |partition: u32| {
            let groups = Groups::of(dealt, partition, terms.compared.len(), expected);
            let judged = groups.and_then(|groups| Ok((self.judge(terms, &groups)?, groups)));
            let mut place = *places[partition as usize].wait();
            let matches = judged.as_ref().map_or(0, |(it, _)| it.matches.len());
            places[partition as usize + 1].get_or_init(|| place.after(matches, MAX_BLOCK_ROWS));

            let (judged, groups) = judged?;
            let mut written = Vec::new();
            for matches in judged.matches.chunks(MAX_BLOCK_ROWS) {
                let mut rows = Rows::new(self.contract, terms, place.row, matches.len());
                matches.iter().for_each(|&at| rows.push(groups.get(at)));
                for words in [terms.first_seen, terms.likely_cause] {
                    rows.block.columns[words] = Column::nulls(Kind::Text, matches.len());
                }
                written.push(self.write(place.block, &rows.block)?);
                place = place.after(matches.len(), MAX_BLOCK_ROWS);
            }
            Ok((written, judged.breaks))
        };

        let mut breaks = Breaks::new(self.sides.iter().map(|side| side.counts().accepted).sum());
        self.progress.begin("comparing", self.partitions.into());
        in_order((0..self.partitions).map(Ok), work, |(written, run)| {
            breaks.append(run)?;
            written.into_iter().try_for_each(&mut *store)?;
            self.progress.advance(1)
        })?;
        Ok((breaks, *places[self.partitions as usize].wait()))
    }

    fn judge(&self, terms: &ReconcileTerms, groups: &Groups) -> Result<Judged> {
        let mut judged = Judged { matches: Vec::with_capacity(groups.len()), ..Judged::default() };
        for at in 0..groups.len() {
            let group = groups.get(at);
            self.check_size(terms, group)?;
            match group.verdict(terms) {
                None => judged.matches.push(at),
                Some(_) => judged.breaks.push(group),
            }
        }
        Ok(judged)
    }

    #[inline]
    fn check_size(&self, terms: &ReconcileTerms, group: Group<'_>) -> Result<()> {
        let is_held = |figure: i128| figure == NULL || fits(figure);
        let is_too_large = |it: &Figures| !(it.sums.into_iter().all(is_held) && is_held(it.difference()));
        let Some(at) = group.figures.iter().position(is_too_large) else { return Ok(()) };

        let mut message = format!("{} comes to more than 28 digits for ", terms.compared[at].name);
        push_key(self.contract, group.key, &mut message);
        Err(Error::unfit(message, "look at those rows in their own batches, or give the columns fewer places"))
    }

    fn write_breaks(
        &self,
        terms: &ReconcileTerms,
        breaks: &Breaks,
        first: Place,
        store: &mut dyn FnMut(Written) -> Result<()>,
    ) -> Result<()> {
        self.progress.begin("looking for causes", 0);
        let clues = Clues { contract: self.contract, terms };
        let partners = Partners::find(clues, breaks, self.progress)?;
        let ages = if breaks.len() > 0 { self.ages()? } else { Ages::default() };

        let work = |page: usize| {
            let mut causes = Causes::new(clues, partners.of_page(page)?, first.row);
            let mut own = Texts::default();
            breaks.read(page, |_, packed| own.push(packed.0))?;
            let own = Vec::from_iter((page * BREAKS_PER_PAGE..).zip(own.iter().map(Packed)));
            let write = |own: &[(usize, Packed<'_>)]| {
                let place = first.after(own[0].0, BREAKS_PER_BLOCK);
                self.write(place.block, &self.block_of(terms, own, place.row, &mut causes, &ages))
            };
            own.chunks(BREAKS_PER_BLOCK).map(write).collect::<Result<Vec<_>>>()
        };

        self.progress.begin("writing breaks", breaks.pages() as u64);
        in_order((0..breaks.pages()).map(Ok), work, |written| {
            written.into_iter().try_for_each(&mut *store)?;
            self.progress.advance(1)
        })
    }

    /// Each of `breaks` comes with its number.
    fn block_of(
        &self,
        terms: &ReconcileTerms,
        breaks: &[(usize, Packed<'_>)],
        first_row: u64,
        causes: &mut Causes<'_>,
        ages: &Ages,
    ) -> Block {
        let mut rows = Rows::new(self.contract, terms, first_row, breaks.len());
        rows.block.notes.reserve_exact(breaks.len());
        let own_name = self.summary_terms.batch.name().as_bytes();
        let mut first_seen = Texts::default();
        let mut likely_causes = Texts::default();
        let mut buffer = Vec::new();
        let mut text = String::new();

        for (index, &(number, packed)) in breaks.iter().enumerate() {
            let group = packed.unpack(&mut buffer);
            rows.push(group);
            let finding = group.verdict(terms).map(|kind| rows.finding(index, group, kind));
            rows.block.notes.extend(finding.map(|finding| Note::with(index, finding)));
            let since = ages.first_seen(|| key_hash(self.contract, &rows.block, index, &mut text));
            first_seen.push(since.unwrap_or(own_name));
            likely_causes.push(causes.in_words(number, group).as_bytes());
        }
        rows.block.columns[terms.first_seen] = Column::Text(first_seen);
        rows.block.columns[terms.likely_cause] = Column::Text(likely_causes);
        rows.block
    }

    fn ages(&self) -> Result<Ages> {
        let settled = self.follows.map(Ages::of).transpose()?.unwrap_or_default();
        self.recounted.iter().rev().try_fold(settled, Ages::through)
    }

    fn write(&self, number: u32, block: &Block) -> Result<Written> {
        let (parts, summary) = encode(self.contract, &self.summary_terms, number, block, None)?;
        Ok(Written { parts, summary, keys: BlockKeys::of_distinct(self.contract, block) })
    }
}
