//! The blobs of format 1 as today's stored types. A field that format 1 lacks gets its default here.

use super::batch::{Counts, Quality, RowState};
use super::draft::Draft;
use super::fault::Fault;
use super::finding::{ArithmeticFault, Cause, Code, Finding, Peer, Reason, Standing};
use super::fix::{Action, CellChange, Change, Changes, Fix, ProposalFixes};
use super::format1;
use super::format1::known_line;
use super::malformed::Malformed;
use super::packed::Packed;
use super::part::{
    CauseTally, Edit, FindingKind, FixedRow, Imbalance, KeyRanges, ListedFinding, MoreKeys, Notes, OrderEnds, Removal,
    Stretch, Summary, Tally,
};

impl Packed for Notes {
    type Format1 = Vec<format1::Note>;
}

impl Packed for Summary {
    type Format1 = format1::Summary;
}

impl Packed for KeyRanges {
    type Format1 = format1::KeyRanges;
}

impl Packed for MoreKeys {
    type Format1 = format1::MoreKeys;
}

impl Packed for Draft {
    type Format1 = format1::Draft;
}

impl Packed for ProposalFixes {
    type Format1 = format1::ProposalFixes;
}

fn all<Old: Into<New>, New>(old: Vec<Old>) -> Vec<New> {
    old.into_iter().map(Into::into).collect()
}

impl From<Vec<format1::Note>> for Notes {
    fn from(old: Vec<format1::Note>) -> Self {
        let mut notes = Self::default();
        let mut last = 0;
        for format1::Note { index, findings, edit, changed_by } in old {
            for Finding { cause, standing, value, reason } in findings.into_iter().map(Finding::from) {
                let step = index.wrapping_sub(std::mem::replace(&mut last, index));
                notes.findings.push(&ListedFinding { step, kind: notes.kinds.len() as u32, value: &value });
                notes.kinds.push(FindingKind { cause, standing, reason });
            }
            if edit.is_some() || changed_by.is_some() {
                notes.fixed.push(FixedRow { index, edit: edit.map(Edit::from), changed_by });
            }
        }
        notes
    }
}

impl From<format1::Edit> for Edit {
    fn from(old: format1::Edit) -> Self {
        let removal = old.removal.map(|removal| match removal {
            format1::Removal::Excluded => Removal::Excluded,
            format1::Removal::Dismissed { has_number, is_covered } => Removal::Dismissed { has_number, is_covered },
        });
        let waivers = old.waivers.into_iter().map(|(cause, figure)| (cause.into(), figure)).collect();
        Self {
            original: old.original,
            record: old.record,
            sets: old.sets,
            waivers,
            removal,
            proposals: old.proposals,
            parking: None,
        }
    }
}

impl From<format1::Finding> for Finding {
    fn from(old: format1::Finding) -> Self {
        let cause = Cause::from(old.cause);
        let reason =
            read_reason(cause.code, &old.reason).unwrap_or(Reason::Recorded { code: cause.code, words: old.reason });
        Self { cause, standing: old.standing.into(), value: old.value, reason }
    }
}

/// The reasons that suggestions and advice look for, and those that a fix to another row works out again.
fn read_reason(code: Code, words: &str) -> Option<Reason> {
    let peer = || match words.split([' ', ',']).find_map(|word| word.parse().ok()) {
        Some(line) => Peer::Line(line),
        None if words.contains("added") => Peer::Added,
        None => Peer::SameLine,
    };
    Some(match (code, words) {
        (Code::Duplicate, _) => Reason::Duplicate(peer()),
        (Code::KeyConflict, _) => Reason::KeyConflict(peer()),
        (Code::Rule, _) => {
            let (rule, check) = words.strip_prefix("breaks the rule ")?.split_once(": ")?;
            Reason::BreaksRule { rule: rule.into(), check: check.into() }
        }
        (_, "gives a result with too many digits") => Reason::Arithmetic(ArithmeticFault::Overflow),
        (_, "divides by zero") => Reason::Arithmetic(ArithmeticFault::ByZero),
        (_, "has no offset, and the contract has no source.timezone") => Reason::Unreadable(Fault::NoOffset),
        (_, "has a time of day, and the column is a date") => Reason::Unreadable(Fault::TimeOfDay),
        (_, "has text after a closing quote") => Reason::Malformed(Malformed::TextAfterQuote),
        (_, "has a quote that is never closed, or would swallow the rows after it") => {
            Reason::Malformed(Malformed::UnclosedQuote)
        }
        (_, "repeats the header") => Reason::Malformed(Malformed::RepeatsHeader),
        _ => Reason::Malformed(Malformed::FieldCount {
            found: 1,
            wanted: words.strip_prefix("has 1 field, not ")?.parse().ok()?,
        }),
    })
}

impl From<format1::Cause> for Cause {
    fn from(old: format1::Cause) -> Self {
        let code = match old.code {
            format1::Code::Missing => Code::Missing,
            format1::Code::Type => Code::Type,
            format1::Code::Ambiguous => Code::Ambiguous,
            format1::Code::Scale => Code::Scale,
            format1::Code::Unit => Code::Unit,
            format1::Code::Range => Code::Range,
            format1::Code::Pattern => Code::Pattern,
            format1::Code::NotAllowed => Code::NotAllowed,
            format1::Code::Identifier => Code::Identifier,
            format1::Code::Rule => Code::Rule,
            format1::Code::Overflow => Code::Overflow,
            format1::Code::Duplicate => Code::Duplicate,
            format1::Code::KeyConflict => Code::KeyConflict,
            format1::Code::Malformed => Code::Malformed,
            format1::Code::Encoding => Code::Encoding,
        };
        Self { code, column: old.column, rule: old.rule }
    }
}

impl From<format1::Standing> for Standing {
    fn from(old: format1::Standing) -> Self {
        match old {
            format1::Standing::Open => Self::Open,
            format1::Standing::Warning => Self::Warning,
            format1::Standing::Waived => Self::Waived,
        }
    }
}

impl From<format1::RowState> for RowState {
    fn from(old: format1::RowState) -> Self {
        match old {
            format1::RowState::Accepted => Self::Accepted,
            format1::RowState::Quarantined => Self::Quarantined,
            format1::RowState::Excluded => Self::Excluded,
            format1::RowState::Dismissed => Self::Dismissed,
        }
    }
}

impl From<format1::Action> for Action {
    fn from(old: format1::Action) -> Self {
        match old {
            format1::Action::Set { column, text } => Self::Set { column, text },
            format1::Action::Replace(record) => Self::Replace(record),
            format1::Action::Add(record) => Self::Add(record),
            format1::Action::Exclude => Self::Exclude,
            format1::Action::Dismiss => Self::Dismiss,
            format1::Action::Waive(name) => Self::Waive(name),
            format1::Action::WaiveGate(name) => Self::WaiveGate(name),
            format1::Action::Recheck => Self::Recheck,
        }
    }
}

impl From<format1::Summary> for Summary {
    fn from(old: format1::Summary) -> Self {
        let [received, added, accepted, quarantined, excluded, dismissed] = old.counts;
        let [warnings, waived, corrected, rounded_cells] = old.quality;
        let causes = old.causes.into_iter().map(|((standing, cause), (rows, line, first))| {
            ((standing.into(), cause.into()), CauseTally { rows, first_line: known_line(line), first: first.into() })
        });
        let stretches =
            old.stretches.into_iter().map(|(first, last, line)| Stretch { first, last, line: known_line(line) });
        let imbalances = old
            .imbalances
            .into_iter()
            .map(|(group, (difference, line))| (group, Imbalance { difference, first_line: known_line(line) }));
        Self {
            counts: Counts { received, added, accepted, quarantined, excluded, dismissed, ..Counts::default() },
            sums: old.sums,
            causes: causes.collect(),
            quality: Quality { warnings, waived, corrected, rounded_cells },
            unexplained_dismissals: old.unexplained_dismissals,
            dismissed_currencies: old.dismissed_currencies,
            has_edits: old.has_edits,
            has_waivers: old.has_waivers,
            ids: old.ids,
            bytes: old.bytes,
            proves_point: old.proves_point,
            decimal_commas: old.decimal_commas.into(),
            doubtful_points: old.doubtful_points.into(),
            other_time_unit: old.other_time_unit.into(),
            outside_batch: old.outside_batch.into(),
            after_receipt: old.after_receipt.into(),
            out_of_order: old.out_of_order.into(),
            order_ends: old.order_ends.map(|(first, line, last)| OrderEnds {
                first,
                first_line: known_line(line),
                last,
            }),
            stretches: stretches.collect(),
            imbalances: imbalances.collect(),
            ..Self::default()
        }
    }
}

impl From<format1::Tally> for Tally {
    fn from(old: format1::Tally) -> Self {
        Self { rows: old.rows, line: known_line(old.line), example: old.example }
    }
}

impl From<format1::KeyRanges> for KeyRanges {
    fn from(old: format1::KeyRanges) -> Self {
        Self { ranges: old.ranges.into_iter().map(|(block, range)| (block, range.into())).collect(), has_pages: false }
    }
}

impl From<format1::MoreKeys> for MoreKeys {
    fn from(old: format1::MoreKeys) -> Self {
        Self { entries: old.entries }
    }
}

impl From<format1::Draft> for Draft {
    fn from(old: format1::Draft) -> Self {
        Self { steps: old.steps.into_iter().map(all).collect(), ..Self::default() }
    }
}

impl From<format1::Fix> for Fix {
    fn from(old: format1::Fix) -> Self {
        Self { rows: old.rows, action: old.action.into() }
    }
}

impl From<format1::ProposalFixes> for ProposalFixes {
    fn from(old: format1::ProposalFixes) -> Self {
        Self {
            fixes: all(old.fixes),
            changes: Changes { named: old.named, others: old.others, largest: all(old.largest) },
        }
    }
}

impl From<format1::Change> for Change {
    fn from(old: format1::Change) -> Self {
        let cells = old.cells.into_iter().map(|[column, before, after]| CellChange { column, before, after });
        Self {
            row: old.row,
            line: old.line,
            id: old.id,
            key: None,
            before: old.before.map(RowState::from),
            after: old.after.into(),
            cells: cells.collect(),
            waives: old.waives,
            gains: Vec::new(),
            is_repinned: false,
            is_named: old.is_named,
            amount: old.amount,
            is_amount_unknown: false,
            was_parked: false,
            is_parked: false,
            unit: old.unit,
        }
    }
}
