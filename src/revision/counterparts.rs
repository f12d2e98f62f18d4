//! Records on rows what other batches have of them.
//!
//! Keys and windows never look at these records, so they can be laid over a revision, and changed, afterwards.

use super::reader::{DecodedBlock, RevisionReader, Rewrite};
use crate::block::{Block, Counterpart, Note, Settlement};
use crate::contract::Contract;
use crate::model::{Finding, RowState};
use crate::support::Result;
use crate::validate::inputs_text;
use std::collections::BTreeSet;

/// The counterparts of a block's rows, by position and in that order.
pub type Counterparts = Vec<(usize, Counterpart)>;

/// The delivered columns that say whether a row is the same. As within a file, an id that is no key does not.
pub fn compared_columns(contract: &Contract) -> impl Iterator<Item = usize> {
    let is_key = |at: usize| contract.key.contains(&at) || contract.gates.unique.contains(&at);
    (0..contract.inputs).filter(move |&at| contract.id != Some(at) || is_key(at))
}

/// The counterparts that a block's rows have now.
pub fn counterparts_in(block: &Block) -> Counterparts {
    block.notes.iter().filter_map(|note| Some((note.index(), note.counterpart.as_deref()?.clone()))).collect()
}

/// The blocks in which some row has a counterpart.
pub fn blocks_with_counterparts(reader: &RevisionReader) -> Vec<u32> {
    reader.blocks_where(|summary| summary.has_counterparts)
}

/// Gives the rows of `blocks` just the counterparts that `wanted` names.
///
/// Returns the rows that this takes back into the batch, or dismisses from it, each with its new state.
pub fn set_counterparts(
    reader: &mut RevisionReader,
    blocks: impl IntoIterator<Item = u32>,
    wanted: impl Fn(&DecodedBlock) -> Result<Counterparts> + Sync,
    proposal: Option<u64>,
) -> Result<Vec<(u64, RowState)>> {
    let contract = reader.contract.clone();
    let change = |decoded: &mut DecodedBlock| {
        let wanted = wanted(decoded)?;
        let mut notes = decoded.block.take_notes_with(wanted.iter().map(|(index, _)| *index));

        let mut wanted = wanted.into_iter().peekable();
        let mut rewrite = Rewrite::Nothing;
        let mut moved = Vec::new();
        for note in &mut notes {
            let new = wanted.next_if(|(index, _)| *index == note.index()).map(|(_, it)| it);
            let is_waived = new.as_ref().is_some_and(|it| it.settlement == Settlement::Waived);
            let before = Outward::of(note);
            if set(&contract, &decoded.block, note, new) {
                rewrite = Rewrite::Notes;
            }

            let after = Outward::of(note);
            if before != after {
                note.changed_by = proposal.or(note.changed_by);
            }
            if !is_waived && before.moves_to(after) {
                moved.push((decoded.row(note.index()), after.state));
            }
        }
        notes.retain(|note| !note.is_blank());
        decoded.block.notes = notes;
        Ok((rewrite, moved))
    };

    let mut all = Vec::new();
    reader.rewrite(blocks, change, |moved| {
        all.extend(moved);
        Ok(())
    })?;
    Ok(all)
}

/// What a reviewer sees of a row's counterpart.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Outward {
    state: RowState,
    /// `None` unless its counterpart holds the row.
    is_held_as_amended: Option<bool>,
}

impl Outward {
    fn of(note: &Note) -> Self {
        let holding = note.counterpart.as_ref().filter(|it| it.settlement == Settlement::Held);
        Self { state: note.state(), is_held_as_amended: holding.map(|it| it.amended.is_some()) }
    }

    /// Whether what could be published changes. To hold a row publishes nothing.
    fn moves_to(self, after: Self) -> bool {
        use RowState::{Accepted, Dismissed, Quarantined};
        matches!((self.state, after.state), (Dismissed | Quarantined, Accepted) | (Accepted, Dismissed))
    }
}

/// Sets a row's counterpart and the finding that goes with it, and says whether either changed.
fn set(contract: &Contract, block: &Block, note: &mut Note, new: Option<Counterpart>) -> bool {
    let key = || inputs_text(contract, block, note.index(), &contract.gates.unique);
    let finding = new.as_ref().and_then(Counterpart::reason).map(|reason| Finding::of_row(key(), reason));
    let old_finding = note.findings.iter().find(|it| it.reason.is_overlap());
    if note.counterpart.as_deref() == new.as_ref() && old_finding == finding.as_ref() {
        return false;
    }

    note.findings.retain(|it| !it.reason.is_overlap());
    note.findings.reserve_exact(finding.iter().len());
    note.findings.splice(..0, finding);
    note.counterpart = new.map(Box::new);
    true
}

/// Which rows [`copy_counterparts`] gives their counterparts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyTo {
    EveryRow,
    /// Those whose delivered columns are as they were compared.
    EqualRows,
}

/// Gives each row the counterpart that the row of that number has in `from`, another reading of the same delivery.
pub fn copy_counterparts(from: &RevisionReader, to: &mut RevisionReader, which: CopyTo) -> Result<()> {
    let sources = blocks_with_counterparts(from);
    let sources_of = |rows: std::ops::Range<u64>| {
        let first = sources.partition_point(|&block| from.rows_of(block).end <= rows.start);
        sources[first..].iter().copied().take_while(move |&block| from.rows_of(block).start < rows.end)
    };
    let mut blocks = BTreeSet::from_iter(blocks_with_counterparts(to));
    blocks.extend(to.blocks().into_iter().filter(|&block| sources_of(to.rows_of(block)).next().is_some()));

    let values = |block: &Block, index: usize| {
        let mut values = Vec::new();
        block.write_identity(index, 0..from.contract.inputs, &mut values);
        values
    };
    let wanted = |decoded: &DecodedBlock| {
        let rows = decoded.first_row..decoded.row(decoded.block.len());
        let mut wanted = Vec::new();
        for source in sources_of(rows.clone()) {
            let source = from.open(source)?;
            for (at, counterpart) in counterparts_in(&source.block) {
                let Some(row) = Some(source.row(at)).filter(|row| rows.contains(row)) else { continue };
                let index = (row - rows.start) as usize;
                if which == CopyTo::EveryRow || values(&source.block, at) == values(&decoded.block, index) {
                    wanted.push((index, counterpart));
                }
            }
        }
        Ok(wanted)
    };
    set_counterparts(to, blocks, wanted, None).map(drop)
}
