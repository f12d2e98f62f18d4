//! Listed rows in full: where each stands, what would mend it, and the money at stake.

use super::listing::{Listing, Scope};
use super::{Workbench, by_block, with_progress};
use crate::block::Block;
use crate::contract::Unit;
use crate::fix::Suggester;
use crate::model::{Action, Cause, RowState, Standing, Suggestion};
use crate::ops::{Desk, Snapshot};
use crate::revision::{CellChange, CellText, DecodedBlock, FindingView, RevisionReader, Row, key_peers};
use crate::source::Records;
use crate::support::{Progress, Result};
use crate::validate::Validator;
use crate::value::{Amount, NULL};
use foldhash::HashMap;
use std::ops::Range;

/// A key's rows past this many are not shown side by side.
const MAX_PEERS: usize = 50;

/// What a row adds to the contract's first total once it is accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Worth {
    pub column: String,
    pub unit: Option<String>,
    pub amount: Amount,
}

/// A suggestion, with the money that it brings in.
#[derive(Debug, Clone)]
pub struct Offer {
    /// The cause that it mends.
    pub cause: Cause,
    /// The fix and its evidence.
    pub suggestion: Suggestion,
    /// The row's worth with it.
    pub worth: Option<Worth>,
}

/// One listed row.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The row with the draft applied.
    pub now: Row,
    /// The row as it is stored, if the draft changes it.
    pub stored: Option<Row>,
    /// The waiting proposal that deals with it.
    pub proposal: Option<u64>,
    /// Its delivered cells as they stand; `None` if its record does not split.
    pub cells: Option<Vec<CellText>>,
    /// Its worth, if that can be read.
    pub worth: Option<Worth>,
    /// The suggestions for all of its open findings.
    pub offers: Vec<Offer>,
}

impl Entry {
    /// The row before the draft.
    pub fn before(&self) -> &Row {
        self.stored.as_ref().unwrap_or(&self.now)
    }

    /// The cells that the draft changes.
    pub fn staged_cells(&self) -> Vec<CellChange> {
        CellChange::between(Some(self.before()), Some(&self.now))
    }

    /// The finding that still holds the row, as far as a scope is concerned.
    pub fn open_finding(&self, scope: Scope) -> Option<&FindingView> {
        let cause = scope.cause().filter(|_| scope.is_rejects());
        let fits = |it: &&FindingView| it.standing == Standing::Open && cause.is_none_or(|cause| cause == it.cause);
        self.now.findings.iter().find(fits).filter(|_| self.now.state == RowState::Quarantined)
    }

    /// Whether taking suggestions in bulk would do anything for it.
    pub fn has_one_fitting_offer(&self, scope: Scope) -> bool {
        let mut meant = self.now.findings.iter().filter(|it| scope.cause().is_none_or(|cause| cause == it.cause));
        meant.any(|finding| Suggestion::choose(&finding.suggestions).is_some())
    }

    /// The offers for the finding that holds it.
    pub fn offers_in(&self, scope: Scope) -> Vec<&Offer> {
        let cause = self.open_finding(scope).map(|finding| finding.cause);
        self.offers.iter().filter(|offer| Some(offer.cause) == cause).collect()
    }
}

/// Puts a figure on rows, reading a reject as its suggestions would have it.
pub(super) struct Valuer<'a> {
    reader: &'a RevisionReader,
    validator: Validator<'a>,
    suggester: Suggester<'a>,
}

impl<'a> Valuer<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Result<Self> {
        Ok(Self { reader: &snapshot.reader, validator: snapshot.validator()?, suggester: snapshot.suggester()? })
    }

    fn total(&self, block: &Block, index: usize) -> Option<i128> {
        let column = &block.columns[*self.reader.contract.totals.first()?];
        column.numbers().get(index).copied().filter(|&it| it != NULL)
    }

    fn worth(&self, block: &Block, index: usize) -> Option<Worth> {
        let fields = &self.reader.contract.fields;
        let field = &fields[*self.reader.contract.totals.first()?];
        let amount = Amount::new(self.total(block, index)?, field.kind.scale());
        let unit = match &field.unit {
            Unit::None => None,
            Unit::Fixed(unit) => Some(unit.clone()),
            Unit::From(at) => block.columns[*at].text(index, fields[*at].kind),
        };
        Some(Worth { column: field.name.clone(), unit, amount })
    }

    fn worth_after(&self, cells: Option<&[CellText]>, action: &Action) -> Option<Worth> {
        let block = match action {
            Action::Set { column, text } => {
                let mut cells = cells?.to_vec();
                let mut records = Records::typed(self.reader.contract.inputs);
                *cells.get_mut(self.reader.contract.column(column).ok()?)? = CellText::typed(text);
                records.push(cells.iter().map(|cell| (cell.text.as_bytes(), cell.kind)));
                self.validator.records(&records)
            }
            Action::Replace(record) => self.validator.splitting(&self.reader.delivery.layout, |splitting| {
                splitting.record(record.as_bytes(), |records| self.validator.records(records))
            }),
            _ => return None,
        };
        self.worth(&block, 0)
    }

    fn entry(&self, decoded: &DecodedBlock, index: usize) -> Result<Entry> {
        let now = self.suggester.row(decoded, index)?;
        let cells = decoded.cells(self.reader, self.validator, index, &decoded.edit(self.reader, index)?);
        let suggested = now.findings.iter().flat_map(|it| it.suggestions.iter().map(|one| (it.cause, one.clone())));
        let offer = |(cause, suggestion): (Cause, Suggestion)| Offer {
            cause,
            worth: self.worth_after(cells.as_deref(), &suggestion.action),
            suggestion,
        };
        let offers = suggested.map(offer).collect();
        Ok(Entry { worth: self.worth(&decoded.block, index), offers, cells, now, stored: None, proposal: None })
    }

    /// The size of a row's worth, or of the most that a suggestion gives it, for sorting; 0 if nothing tells.
    pub fn stake(&self, decoded: &DecodedBlock, index: usize) -> Result<u64> {
        let size = match self.total(&decoded.block, index) {
            Some(total) => total.unsigned_abs(),
            None if decoded.block.note(index).is_none() => 0,
            None => {
                let worths = self.entry(decoded, index)?.offers.into_iter().filter_map(|offer| offer.worth);
                worths.map(|worth| worth.amount.mantissa.unsigned_abs()).max().unwrap_or(0)
            }
        };
        // The leading 57 bits under their position keep the order, and are exact below 10^17.
        let shift = 71_u32.saturating_sub(size.leading_zeros());
        Ok(u64::from(shift) << 57 | (size >> shift) as u64)
    }
}

impl Workbench {
    /// The rows at some positions of a listing.
    pub fn page(&self, listing: &Listing, positions: Range<usize>) -> Result<Vec<Entry>> {
        self.entries(&listing.rows(&self.base.reader, positions)?)
    }

    /// Rows by number, in the order given.
    fn entries(&self, rows: &[u64]) -> Result<Vec<Entry>> {
        // A page is short work, and one that is no longer wanted still shows something while the next is read.
        let mut reader = self.drafted.reader.clone();
        reader.progress = Progress::default();

        let valuer = Valuer::new(&self.drafted)?;
        let changed = reader.changed_blocks();
        let blocks = by_block(&reader, rows.iter().copied())?;
        let mut found = HashMap::default();
        let read = |decoded: DecodedBlock| {
            let is_drafted = changed.contains(&decoded.number) && decoded.first_row < self.base.reader.next_row();
            let base = is_drafted.then(|| self.base.reader.open(decoded.number)).transpose()?;
            let entry = |&index: &usize| {
                let stored = base.as_ref().filter(|base| base.block.note(index) != decoded.block.note(index));
                let stored = stored.map(|base| base.view(&self.base.reader, index)).transpose()?;
                Ok(Entry { stored, proposal: self.proposal_of(decoded.row(index)), ..valuer.entry(&decoded, index)? })
            };
            blocks[&decoded.number].iter().map(entry).collect::<Result<Vec<_>>>()
        };

        reader.scan(blocks.keys().copied(), read, |entries| {
            found.extend(entries.into_iter().map(|entry| (entry.now.row, entry)));
            Ok(())
        })?;
        Ok(rows.iter().filter_map(|row| found.remove(row)).collect())
    }
}

impl Desk {
    /// The first rows that still compete for a row's key, with itself; and all rows that have that key.
    pub fn rivals(&self, bench: &Workbench, row: u64) -> Result<(Vec<Entry>, Vec<u64>)> {
        let mut peers = key_peers(&with_progress(self, &bench.drafted).reader, row)?;
        let mut shown: Vec<u64> = peers.iter().copied().filter(|&it| it != row).take(MAX_PEERS).chain([row]).collect();
        shown.sort_unstable();
        let (rivals, gone): (Vec<_>, Vec<_>) = (bench.entries(&shown)?.into_iter())
            .partition(|entry| matches!(entry.now.state, RowState::Accepted | RowState::Quarantined));
        peers.retain(|&peer| gone.iter().all(|entry| entry.now.row != peer));
        Ok((rivals, peers))
    }
}
