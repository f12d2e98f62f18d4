//! Accepting a row despite a check on a value that could be read.

use super::ledger::Rewrite;
use super::outcome::{BlockActions, refusal};
use super::{Ledger, Opened};
use crate::block::Block;
use crate::contract::Contract;
use crate::model::{Action, Cause, Code, Finding, Result, Standing};
use std::collections::BTreeMap;

/// The name under which exactly this cause is waived.
pub fn waiver_name(contract: &Contract, cause: Cause) -> String {
    match (cause.rule, cause.column()) {
        (Some(rule), _) => contract.rules[usize::from(rule)].name.clone(),
        (_, Some(column)) => format!("{}.{}", contract.fields[column].name, cause.code),
        _ => cause.code.to_string(),
    }
}

/// Whether `name` is the cause's rule, code or column, or `column.code`.
pub(super) fn names(contract: &Contract, name: &str, cause: Cause) -> bool {
    let column = cause.column().map(|column| contract.fields[column].name.as_str());
    [Some(waiver_name(contract, cause).as_str()), Some(cause.code.name()), column]
        .into_iter()
        .flatten()
        .any(|it| it.eq_ignore_ascii_case(name))
}

fn can_be_waived(block: &Block, index: usize, finding: &Finding) -> bool {
    let is_check =
        matches!(finding.cause.code, Code::Rule | Code::Range | Code::Identifier | Code::NotAllowed | Code::Pattern);
    is_check && finding.cause.column().is_none_or(|column| !block.columns[column].is_null(index))
}

/// Records the waivers among `actions`. With `must_match`, one that names no waivable finding is refused.
pub(super) fn waive(ledger: &mut Ledger, actions: &BTreeMap<u32, BlockActions<'_>>, must_match: bool) -> Result<()> {
    let contract = ledger.contract.clone();
    let waivers = |block: u32| {
        actions[&block].iter().flat_map(|(&index, actions)| {
            actions
                .iter()
                .filter_map(move |action| if let Action::Waive(name) = action { Some((index, name)) } else { None })
        })
    };
    let record = |opened: &mut Opened| {
        for (index, name) in waivers(opened.number) {
            let findings = opened.block.note(index).into_iter().flat_map(|note| &note.findings);
            let named = findings.filter(|it| it.standing != Standing::Warning && names(&contract, name, it.cause));
            let (waivable, other): (Vec<&Finding>, Vec<_>) =
                named.partition(|it| can_be_waived(&opened.block, index, it));
            if must_match && waivable.is_empty() {
                return Err(match other.first() {
                    Some(finding) => refusal(
                        opened.row(index),
                        format!("a `{}` finding cannot be waived", finding.cause.code),
                        "fix the row, or exclude or dismiss it",
                    ),
                    None => refusal(
                        opened.row(index),
                        format!("no finding there is called {name}"),
                        "`lazaret rejects` shows its findings",
                    ),
                });
            }
            let figures: Vec<_> =
                waivable.into_iter().filter(|it| it.is_open()).map(|it| (it.cause, it.value.clone())).collect();
            let note = opened.block.note_mut(index);
            note.edit.get_or_insert_default().waivers.extend(figures);
            note.apply_waivers();
        }
        // A waiver lapses for good when the figure that it covered changes.
        for note in opened
            .block
            .notes
            .iter_mut()
            .filter(|note| must_match && actions[&opened.number].contains_key(&note.index()))
        {
            let is_in_force = |(cause, figure): &(Cause, String)| {
                note.findings.iter().any(|it| it.cause == *cause && it.value == *figure)
            };
            note.edit.iter_mut().for_each(|edit| edit.waivers.retain(is_in_force));
        }
        Ok((Rewrite::Notes, ()))
    };
    let has_waivers = |&block: &u32| waivers(block).next().is_some() || ledger.summaries()[block as usize].has_waivers;
    let blocks: Vec<u32> = actions.keys().copied().filter(has_waivers).collect();
    ledger.rewrite(blocks, record, |()| Ok(()))
}
