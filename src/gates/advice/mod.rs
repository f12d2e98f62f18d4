//! When rows fail for one reason, the line of the contract that would mend it.

mod cells;
mod headers;
mod lines;
mod quoted;
mod signs;
mod times;

pub use quoted::quoted_settings;

use crate::contract::{Contract, Field, TextEncoding};
use crate::model::{Cause, Malformed, Reason, Standing};
use crate::revision::{CauseTally, Delivery, Summary};
use crate::support::plural;
use crate::value::Code;

/// What the contract may need, so that a cause does not come up again.
#[derive(Debug, Clone)]
pub struct ContractMend {
    pub cause: Cause,
    pub rows: u64,
    /// The delivered column that the cause is on.
    pub column: Option<String>,
    pub need: String,
}

/// Where the columns are not the contract's, no finding says anything about the contract.
fn has_drifted(contract: &Contract, delivery: &Delivery) -> bool {
    !delivery.layout.drift(contract, &delivery.framing).is_empty()
}

pub(super) fn advice(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Vec<String> {
    let sentence = |mend: ContractMend| {
        let subject = mend.column.map(|name| format!(" in {name}")).unwrap_or_default();
        format!("{} with `{}`{subject}: the contract may need {}", plural(mend.rows, "row"), mend.cause.code, mend.need)
    };
    if has_drifted(contract, delivery) {
        return lines::for_header(delivery).map_or_else(|| headers::for_other_names(contract, delivery), |it| vec![it]);
    }

    let mut advice: Vec<String> = contract_mends(contract, delivery, summary).into_iter().map(sentence).collect();
    advice.extend(lines::for_sparse_lines(contract, summary));
    advice.extend(lines::for_last_line(contract, delivery, summary));
    advice
}

pub fn contract_mends(contract: &Contract, delivery: &Delivery, summary: &Summary) -> Vec<ContractMend> {
    let mut mends = Vec::new();
    if has_drifted(contract, delivery) {
        return mends;
    }

    for ((_, cause), tally) in summary.causes.iter().filter(|((standing, _), _)| *standing == Standing::Open) {
        let CauseTally { rows, first: finding, .. } = tally;
        let field = cause.column().map(|at| &contract.fields[at]).filter(|field| field.input().is_some());
        let is_common = rows * 2 >= summary.counts.all() && *rows > 1;
        let mend = match (cause.code, field) {
            (Code::Encoding, _) if contract.source.encoding == Some(TextEncoding::Ascii) => {
                Some("source.encoding = \"windows-1252\" or \"utf-8\"".into())
            }
            (_, Some(field)) if finding.reason == Reason::WordsInFormat => {
                signs::for_undeclared_mark(&format!("columns.{}", field.name), &finding.value)
            }
            _ if is_about_a_workbook(&finding.reason) => None,
            (Code::Encoding, _) if contract.source.encoding.is_some() => Some("another source.encoding".into()),
            (Code::Encoding, _) => Some("the file's encoding, as in source.encoding = \"windows-1252\"".into()),
            (_, Some(field)) if let Some(need) = for_spelling(delivery, field, tally) => Some(need),
            // An ambiguous date or number needs a declaration however few rows show it.
            (Code::Ambiguous, Some(field)) => cells::for_cell(contract, summary, field, finding),
            (Code::Identifier, Some(field)) => cells::for_currency(field, finding),
            (_, Some(field)) if is_common => cells::for_cell(contract, summary, field, finding),
            (Code::Duplicate, _) if finding.reason.is_overlap() => {
                Some("batch.overlap = \"dismiss\", if deliveries overlap as a rule".into())
            }
            _ if finding.reason.is_overlap() => None,
            (Code::KeyConflict, _) if is_common => Some("a `key` that tells these rows apart".into()),
            (Code::Malformed, _) if is_common && finding.reason == Malformed::UnclosedQuote.into() => {
                Some("source.multiline = true, if its cells hold line breaks".into())
            }
            (Code::Malformed, _) => lines::for_malformed(delivery, tally),
            _ => None,
        };
        let column = field.map(|field| field.name.clone());
        mends.extend(mend.map(|need| ContractMend { cause: *cause, rows: *rows, column, need }));
    }
    mends
}

/// A cell that one setting would read shows that by itself, however few rows are like it.
fn for_spelling(delivery: &Delivery, field: &Field, tally: &CauseTally) -> Option<String> {
    let column = format!("columns.{}", field.name);
    let text = &tally.first.value;
    lines::for_cell(delivery, tally).or_else(|| match &tally.first.reason {
        Reason::Unreadable(fault) if field.kind.is_number() => signs::for_number(&column, field.input()?, fault, text),
        Reason::Unreadable(fault) => times::for_time(&column, field, fault, text, &delivery.layout.header),
        _ => None,
    })
}

/// Such a finding says itself what would mend it, and its text is not what was typed.
fn is_about_a_workbook(reason: &Reason) -> bool {
    matches!(reason, Reason::MergedCell | Reason::ShownAsNegative | Reason::TooLongForSheet | Reason::WordsInFormat)
}
