//! Fixes that would mend a finding, each with its evidence. None is ever applied unasked.
//!
//! Candidates come from the text alone; only those that the validator then accepts are offered.

mod cells;
mod lines;

use crate::block::{Block, Note};
use crate::model::{Action, Cause, Finding, Gate, Malformed, Miss, Reason, Standing, Suggestion, is_an_error};
use crate::revision::{CellText, DecodedBlock, RevisionReader, Row, has_number, read_cells, split_record};
use crate::support::Result;
use crate::validate::{Validator, unit_of};
use crate::value::{Code, Kind, NULL};
use foldhash::HashMap;

/// Texts that approved fixes have put in place of a column's raw value, with their proposals.
pub type Precedents = HashMap<(String, String), Vec<(String, u64)>>;

/// What a failed control total lacks.
struct Gap {
    column: usize,
    unit: Option<String>,
    short_by: i128,
}

pub struct Suggester<'a> {
    reader: &'a RevisionReader,
    validator: Validator<'a>,
    precedents: &'a Precedents,
    gaps: Vec<Gap>,
    is_last_reject: bool,
}

impl<'a> Suggester<'a> {
    pub fn new(
        reader: &'a RevisionReader,
        validator: Validator<'a>,
        gates: &[Gate],
        precedents: &'a Precedents,
    ) -> Self {
        let gap = |gate: &Gate| {
            let column = reader.contract.column(gate.column.as_ref()?).ok()?;
            Some(Gap {
                column,
                unit: gate.unit.clone(),
                short_by: -gate.difference?.at_scale(reader.contract.fields[column].kind.scale())?,
            })
        };
        let gaps = gates.iter().filter(|gate| gate.blocks()).filter_map(gap).collect();
        Self { reader, validator, precedents, gaps, is_last_reject: reader.counts().quarantined == 1 }
    }

    /// A row, with suggestions for its open findings.
    pub fn row(&self, decoded: &DecodedBlock, index: usize) -> Result<Row> {
        let mut row = decoded.view(self.reader, index)?;
        let Some(note) = decoded.block.note(index).filter(|note| note.removal().is_none()) else { return Ok(row) };
        for (view, finding) in
            row.findings.iter_mut().zip(&note.findings).filter(|(view, _)| view.standing == Standing::Open)
        {
            view.suggestions = match (finding.cause.code, finding.cause.column()) {
                (code, _) if code.is_break() => self.for_break(&decoded.block, index, code),
                (Code::Duplicate, _) => {
                    vec![Suggestion::new(Action::Dismiss, format!("it {}, value for value", finding.reason))]
                }
                (Code::Malformed | Code::Encoding, _) => {
                    self.for_line(decoded.raw(self.reader, index)?.unwrap_or_default(), finding)
                }
                (_, Some(column)) if column < self.reader.contract.inputs => {
                    self.for_cell(decoded, note, column, finding)?
                }
                _ => Vec::new(),
            };
        }
        Ok(row)
    }

    /// Where the evidence points to a cause, that is the explanation to offer, unless it is an error.
    fn for_break(&self, block: &Block, index: usize, code: Code) -> Vec<Suggestion> {
        let terms = self.reader.contract.reconcile.as_ref();
        let cause = terms.and_then(|terms| block.columns[terms.likely_cause].text(index, Kind::Text));
        let cause = cause.filter(|cause| !is_an_error(cause));
        Vec::from_iter(cause.map(|cause| Suggestion::new(Action::Waive(code.to_string()), cause)))
    }

    fn for_cell(
        &self,
        decoded: &DecodedBlock,
        note: &Note,
        column: usize,
        finding: &Finding,
    ) -> Result<Vec<Suggestion>> {
        let field = &self.reader.contract.fields[column];
        let mut candidates = match &finding.reason {
            Reason::Lookup(Miss::NotIn { release, .. }) if field.kind == Kind::Text => {
                let near = cells::near_keys(&finding.value);
                let lookups = &self.validator.lookback.lookups;
                let found = lookups.matching(&self.reader.contract, &decoded.block, note.index(), column, near)?;
                found.into_iter().map(|text| (text, format!("one slip away, and in {release}"))).collect()
            }
            Reason::Lookup(_) => Vec::new(),
            _ => cells::candidates(field, finding),
        };
        if !self.precedents.is_empty() {
            let earlier = self.precedents.get(&(field.name.clone(), finding.value.clone())).into_iter().flatten();
            candidates.splice(
                ..0,
                earlier
                    .map(|(text, proposal)| (text.clone(), format!("approved for this value in proposal {proposal}"))),
            );
        }

        let may_solve = self.is_last_reject && field.kind.is_number() && !self.gaps.is_empty();
        if candidates.is_empty() && !may_solve {
            return Ok(Vec::new());
        }

        let Some(mut cells) =
            decoded.cells(self.reader, self.validator, note.index(), &decoded.edit(self.reader, note.index())?)
        else {
            return Ok(Vec::new());
        };
        let mut with = |text: &str| {
            cells[column] = CellText::typed(text);
            read_cells(self.validator, [cells.as_slice()])
        };
        let solved = self
            .gaps
            .iter()
            .filter(|_| may_solve)
            .find_map(|gap| solve(gap, |value| with(&field.spell(value)).columns[gap.column].numbers()[0]));
        let solved = solved.map(|value| (field.spell(value), "worked out from the control total".into()));
        let mut suggestions = Vec::new();
        let mut seen = Vec::new();
        let solved_at = candidates.len();
        let mut has_solved = false;

        for (at, (text, evidence)) in candidates.into_iter().chain(solved).enumerate() {
            let block = with(&text);
            let is_old =
                |cause: Cause| cause.column() != Some(column) && note.findings.iter().any(|old| old.cause == cause);
            let is_better =
                block.note(0).is_none_or(|new| new.findings.iter().all(|it| !it.is_open() || is_old(it.cause)));
            let value = block.columns[column].text(0, field.kind);
            let closes_gap = self.closes_gap(&block);
            if is_better && !seen.contains(&value) && (closes_gap || at < solved_at) {
                seen.push(value);
                has_solved |= at == solved_at;
                let evidence = if closes_gap && at < solved_at {
                    format!("{evidence}; it closes the gap to the control total")
                } else {
                    evidence
                };
                suggestions.push(Suggestion {
                    closes_gap,
                    ..Suggestion::new(Action::Set { column: field.name.clone(), text }, evidence)
                });
            }
        }

        // A figure that was only worked backwards is no reason to prefer it to a reading of the text.
        if suggestions.len() > 1 && has_solved {
            suggestions.iter_mut().for_each(|it| it.closes_gap = false);
        }
        Ok(suggestions)
    }

    fn for_line(&self, raw: &[u8], finding: &Finding) -> Vec<Suggestion> {
        let layout = &self.reader.delivery.layout;
        let mut suggestions = Vec::new();
        let mut seen = Vec::new();
        for (record, evidence) in lines::candidates(raw, layout, finding) {
            let Ok(cells) = split_record(self.reader, self.validator, record.as_bytes()) else { continue };
            let block = read_cells(self.validator, [cells.as_slice()]);
            if block.accepted()[0] && !seen.contains(&block.columns) {
                suggestions.push(Suggestion {
                    closes_gap: self.closes_gap(&block),
                    ..Suggestion::new(Action::Replace(record), evidence)
                });
                seen.push(block.columns);
            }
        }

        if suggestions.is_empty() && finding.reason == Malformed::RepeatsHeader.into() {
            suggestions.push(Suggestion::new(Action::Dismiss, "it is the header again"));
        } else if suggestions.is_empty()
            && layout.width > 2
            && matches!(finding.reason, Reason::Malformed(Malformed::FieldCount { found: 1, .. }))
            && !has_number(raw, layout)
        {
            suggestions.push(Suggestion::new(Action::Dismiss, "it is one field of text, with no number"));
        }
        suggestions
    }

    fn closes_gap(&self, block: &Block) -> bool {
        let closes = |gap: &Gap| {
            let unit = unit_of(&self.reader.contract.fields[gap.column], block, 0);
            block.columns[gap.column].numbers()[0] == gap.short_by
                && (gap.unit.is_none() || gap.unit.as_deref() == unit)
        };
        block.accepted()[0] && self.gaps.iter().any(closes)
    }
}

/// The cell at which a total that is linear in it would close the gap. The caller checks that it does.
fn solve(gap: &Gap, mut total_at: impl FnMut(i128) -> i128) -> Option<i128> {
    let [one, two] = [total_at(1), total_at(2)].map(|total| Some(total).filter(|&total| total != NULL));
    let slope = two? - one?;
    let rest = gap.short_by.checked_sub(one?)?;
    (rest.checked_rem(slope)? == 0).then(|| (rest / slope).saturating_add(1))
}
