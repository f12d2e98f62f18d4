//! Accepting a row despite a check on a value that could be read.

use super::row_actions::{BlockActions, Refusals, refusal};
use crate::block::Block;
use crate::model::{Action, Cause, Finding, Standing};
use crate::revision::{DecodedBlock, RevisionReader, Rewrite};
use crate::support::Result;
use crate::validate::answers_to;
use crate::value::Code;
use std::collections::BTreeMap;

fn can_be_waived(block: &Block, index: usize, finding: &Finding) -> bool {
    let is_check =
        matches!(finding.cause.code, Code::Rule | Code::Range | Code::Identifier | Code::NotAllowed | Code::Pattern);
    (is_check || finding.cause.code.is_break())
        && finding.cause.column().is_none_or(|column| !block.columns[column].is_null(index))
}

/// Records the waivers among `actions`. With `must_match`, one that names no waivable finding is refused.
pub(super) fn waive(
    reader: &mut RevisionReader,
    actions: &BTreeMap<u32, BlockActions<'_>>,
    must_match: bool,
    refusals: &Refusals,
) -> Result<()> {
    let contract = reader.contract.clone();
    let waivers = |block: u32| {
        actions[&block].rows().flat_map(|(index, actions)| {
            actions
                .iter()
                .filter_map(move |action| if let Action::Waive(name) = action { Some((index, name)) } else { None })
        })
    };

    let record = |decoded: &mut DecodedBlock| {
        for (index, name) in waivers(decoded.number) {
            let findings = decoded.block.note(index).into_iter().flat_map(|note| &note.findings);
            let named = findings.filter(|it| it.standing != Standing::Warning && answers_to(&contract, name, it.cause));
            let (waivable, other): (Vec<&Finding>, Vec<_>) =
                named.partition(|it| can_be_waived(&decoded.block, index, it));
            if must_match && waivable.is_empty() {
                let error = match other.first() {
                    Some(finding) => refusal(
                        decoded.row(index),
                        format!("a `{}` finding cannot be waived", finding.cause.code),
                        "fix the row, or exclude or dismiss it",
                    ),
                    None => refusal(
                        decoded.row(index),
                        format!("no finding there is called {name}"),
                        "`lazaret rejects` shows its findings",
                    )
                    .for_scripts(),
                };
                refusals.add(decoded.row(index), error)?;
            }
            let figures: Vec<_> =
                waivable.into_iter().filter(|it| it.is_open()).map(|it| (it.cause, it.value.clone())).collect();
            let note = decoded.block.note_mut(index);
            note.edit.get_or_insert_default().waivers.extend(figures);
            note.apply_waivers();
        }
        // A waiver lapses for good when the figure that it covered changes.
        for note in
            decoded.block.notes.iter_mut().filter(|note| must_match && actions[&decoded.number].names(note.index()))
        {
            let is_in_force = |(cause, figure): &(Cause, String)| {
                note.findings.iter().any(|it| it.cause == *cause && it.value == *figure)
            };
            note.edit.iter_mut().for_each(|edit| edit.waivers.retain(is_in_force));
        }
        Ok((Rewrite::Notes, ()))
    };

    let has_waivers = |&block: &u32| waivers(block).next().is_some() || reader.summaries()[block as usize].has_waivers;
    let blocks: Vec<u32> = actions.keys().copied().filter(has_waivers).collect();
    reader.rewrite(blocks, record, |()| Ok(()))?;
    refusals.check()
}
