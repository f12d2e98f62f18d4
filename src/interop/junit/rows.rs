//! What each column and rule made of the rows.

use super::gates::GateReads;
use crate::contract::Contract;
use crate::model::{Finding, Standing};
use crate::revision::{DecodedBlock, RevisionReader};
use crate::support::Result;
use crate::validate::{has_key, lacks_input, undecided_rows};
use crate::views::place;
use std::collections::BTreeMap;

/// How many findings of one subject are quoted.
const MAX_QUOTED: usize = 20;

/// What a finding counts against. Columns and rules are positions in the contract, and gates in the status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Line,
    Key,
    Column(usize),
    Rule(usize),
    Gate(usize),
}

#[derive(Debug, Default)]
pub(super) struct RowResults {
    pub rejected: u64,
    pub warned: u64,
    /// The rows on which it did not run.
    pub not_run: u64,
    /// The first findings, each with its line.
    pub quoted: Vec<String>,
}

pub(super) fn row_results(reader: &RevisionReader, gates: &[GateReads]) -> Result<BTreeMap<Subject, RowResults>> {
    let mut all = BTreeMap::<Subject, RowResults>::new();
    let add = |of_block: BTreeMap<Subject, RowResults>| {
        for (subject, more) in of_block {
            let results = all.entry(subject).or_default();
            results.rejected += more.rejected;
            results.warned += more.warned;
            results.not_run += more.not_run;
            results.quoted.extend(more.quoted);
            results.quoted.truncate(MAX_QUOTED);
        }
        Ok(())
    };
    reader.scan(reader.blocks(), |decoded| Ok(of_block(&reader.contract, gates, &decoded)), add)?;
    Ok(all)
}

fn subject_of(finding: &Finding) -> Subject {
    match (finding.cause.rule, finding.cause.column()) {
        (Some(rule), _) => Subject::Rule(rule.into()),
        (_, Some(column)) => Subject::Column(column),
        _ if finding.cause.code.is_about_key() => Subject::Key,
        _ => Subject::Line,
    }
}

fn of_block(contract: &Contract, gates: &[GateReads], decoded: &DecodedBlock) -> BTreeMap<Subject, RowResults> {
    let block = &decoded.block;
    let mut all = BTreeMap::<Subject, RowResults>::new();
    for note in &block.notes {
        let mut counted = Vec::new();
        for finding in &note.findings {
            let subject = subject_of(finding);
            let results = all.entry(subject).or_default();
            if results.quoted.len() < MAX_QUOTED {
                let column = finding.cause.column().map(|at| contract.fields[at].name.as_str());
                results.quoted.push(format!("{}: {}", place(block.line(note.index())), finding.message(column)));
            }
            if !counted.contains(&subject) {
                counted.push(subject);
                *(if finding.standing == Standing::Open { &mut results.rejected } else { &mut results.warned }) += 1;
            }
        }

        for (at, field) in contract.columns().iter().enumerate() {
            if lacks_input(contract, block, note, field.reads()) {
                all.entry(Subject::Column(at)).or_default().not_run += 1;
            }
        }
    }

    if !contract.key.is_empty() {
        let keyless = (0..block.len()).filter(|&index| !has_key(contract, &contract.key, block, index));
        all.entry(Subject::Key).or_default().not_run += keyless.count() as u64;
    }
    for (at, rule) in contract.rules.iter().enumerate() {
        let mut undecided = undecided_rows(rule, block);
        for note in block.notes.iter().filter(|note| lacks_input(contract, block, note, &rule.reads)) {
            undecided[note.index()] = true;
        }
        all.entry(Subject::Rule(at)).or_default().not_run += undecided.into_iter().filter(|it| *it).count() as u64;
    }
    for (at, reads) in gates.iter().enumerate() {
        all.entry(Subject::Gate(at)).or_default().not_run += reads.unread_rows(contract, block);
    }
    all
}
