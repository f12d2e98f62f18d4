//! The release checklist as the page words it: claims that are met or not.

use crate::gates::Blocker;
use crate::model::RowState;
use crate::store::Release;
use crate::support::{list, plural};
use crate::views::{Bearing, ChecklistItem, Reconciliation};
use jiff::Timestamp;

/// A line of the checklist.
pub struct Claim {
    pub is_met: bool,
    pub what: String,
    pub detail: String,
}

pub fn time(at: &Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn claims(mut items: Vec<ChecklistItem>, release: Option<&Release>) -> Vec<Claim> {
    items.sort_by_key(order_on_page);
    let mut claims: Vec<Claim> = items.iter().filter_map(|item| claim(item, &items)).collect();

    let signed = release.map(|Release { signoff: it, .. }| {
        let alone = if it.is_self { ", with --self" } else { "" };
        format!("as v{}, by {} at {}{alone}", it.number, it.by, time(&it.at))
    });
    claims.push(Claim {
        is_met: signed.is_some(),
        what: "Signed off and published".into(),
        detail: signed.unwrap_or_default(),
    });
    claims
}

fn order_on_page(item: &ChecklistItem) -> u8 {
    match item {
        ChecklistItem::Rejects(_) | ChecklistItem::FailedGate(_) | ChecklistItem::PassedGates(_) => 0,
        ChecklistItem::Coverage { .. } => 1,
        ChecklistItem::Reconciliation(_) => 2,
        _ => 3,
    }
}

fn claim(item: &ChecklistItem, all: &[ChecklistItem]) -> Option<Claim> {
    let (what, detail) = match item {
        ChecklistItem::Rejects(rows) => ("Every reject resolved".into(), rows_in(*rows, RowState::Quarantined)),
        ChecklistItem::PassedGates(_) => return Some(gates(all)),
        ChecklistItem::Coverage { rows, .. } => ("Complete".into(), rows_in(rows.excluded, RowState::Excluded)),
        ChecklistItem::Reconciliation(it) => ("Reconciled with the source".into(), reconciliation(it)),
        ChecklistItem::Returned(number) => ("Earlier fix answered".into(), Blocker::Returned(*number).to_string()),
        ChecklistItem::Open(number) => ("Proposal answered".into(), Blocker::Proposal(*number).to_string()),
        ChecklistItem::NotRun(rules) => ("Every rule ran on every row".into(), format!("not run: {rules}")),
        ChecklistItem::Compared(with) => {
            return Some(Claim { is_met: true, what: "Compared".into(), detail: with.clone() });
        }
        ChecklistItem::Overlap(rows) => {
            return Some(Claim { is_met: true, what: "Overlap dismissed".into(), detail: rows.clone() });
        }
        ChecklistItem::Hole(hole) => ("Overlap published elsewhere".into(), hole.clone()),
        ChecklistItem::Purpose(fitness) => (format!("Fit for {}", fitness.purpose), list(&fitness.lacks)),
        // It is no part of the revision.
        ChecklistItem::Waiting(_) => return None,
        // These have sections of their own.
        ChecklistItem::FailedGate(_)
        | ChecklistItem::Waivers(_)
        | ChecklistItem::Warnings(_)
        | ChecklistItem::Rounding(_)
        | ChecklistItem::Decision(_)
        | ChecklistItem::Restatement(_)
        | ChecklistItem::Note(_)
        | ChecklistItem::FirstRelease => return None,
    };
    Some(Claim { is_met: item.bearing() == Bearing::Good, what, detail })
}

fn rows_in(rows: u64, state: RowState) -> String {
    if rows > 0 { format!("{} {state}", plural(rows, "row")) } else { String::new() }
}

fn reconciliation(reconciliation: &Reconciliation) -> String {
    match reconciliation {
        Reconciliation::Matches(gates) => format!("by {}", list(gates)),
        Reconciliation::Differs => "a control figure from the source does not match".into(),
        Reconciliation::NoControls => "the source gave no control figure".into(),
    }
}

/// All gates in one claim.
fn gates(items: &[ChecklistItem]) -> Claim {
    let mut failed = Vec::new();
    let mut waived = Vec::new();
    for item in items {
        match item {
            ChecklistItem::FailedGate(gate) if item.bearing() == Bearing::Blocks => failed.push(gate.full_name()),
            ChecklistItem::FailedGate(gate) => waived.push(gate.full_name()),
            _ => {}
        }
    }

    let named = [("failed", &failed), ("waived", &waived)].into_iter().filter(|(_, names)| !names.is_empty());
    let detail: Vec<String> = named.map(|(label, names)| format!("{label}: {}", list(names))).collect();
    Claim { is_met: failed.is_empty(), what: "Every gate passed or waived".into(), detail: detail.join("; ") }
}
