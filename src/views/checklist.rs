//! The release checklist: what a signer must know of a revision, on screen and in the report.

use super::status::{
    Fitness, Reconciliation, compared_with, failed_gates, gate_result, left_to_others, passed_gates, rules_not_run,
};
use super::words::moment;
use crate::model::{Counts, Gate, Impact, LookupPin, SplitDifference, Standing, Status};
use crate::release::{Decision, Restatement};
use crate::support::{count, list, plural};

/// One thing to know.
#[derive(Debug, Clone)]
pub enum ChecklistItem {
    /// So many rows are quarantined.
    Rejects(u64),
    /// An earlier fix came back with a redelivery as this proposal.
    Returned(u64),
    /// This proposal must be answered before the revision is published.
    Open(u64),
    /// This proposal waits, and so is not in the revision, which is already published.
    Waiting(u64),
    /// It may have been waived.
    FailedGate(Box<Gate>),
    PassedGates(Vec<String>),
    /// What the rules that look back were compared with.
    Compared(String),
    /// The release that a lookup read.
    Lookup(LookupPin),
    /// A lookup would read another release today. That blocks a revision which is not yet published.
    Stale {
        why: String,
        blocks: bool,
        is_side: bool,
    },
    /// The rules that lacked a value on some accepted rows.
    NotRun(String),
    Reconciliation(Reconciliation),
    /// The two releases that a reconciliation compares.
    Sides(String),
    /// And where their difference lies.
    Difference(Box<SplitDifference>),
    Coverage {
        is_complete: bool,
        rows: Counts,
    },
    /// The rows that were dismissed because other batches have them.
    Overlap(String),
    /// Those of them that no published batch has.
    Hole(String),
    Waivers(FlaggedRows),
    Warnings(FlaggedRows),
    /// So many cells were rounded on reading.
    Rounding(u64),
    Purpose(Fitness),
    /// An approved proposal behind the revision.
    Decision(Box<Decision>),
    /// How the totals differ from the last release.
    Restatement(Box<Restatement>),
    FirstRelease,
    /// What someone noted on the batch or on one of its rows.
    Note(String),
}

/// Accepted rows that carry findings.
#[derive(Debug, Clone)]
pub struct FlaggedRows {
    rows: u64,
    /// The columns and rules that the findings are on.
    subjects: Vec<String>,
}

/// What an item means for the release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    Blocks,
    /// It blocks nothing, but a signer should know.
    Notice,
    Good,
    Neutral,
}

/// The checklist of a revision. `waiting` are the numbers of its batch's open proposals.
pub fn checklist(
    status: &Status,
    waiting: &[u64],
    decisions: &[Decision],
    restatement: Option<&Restatement>,
) -> Vec<ChecklistItem> {
    let mut items = vec![ChecklistItem::Rejects(status.rows.quarantined)];
    items.extend(status.awaiting.iter().copied().map(ChecklistItem::Returned));
    items.extend(status.open_proposals.iter().copied().map(ChecklistItem::Open));
    let is_listed = |number: &u64| status.awaiting.contains(number) || status.open_proposals.contains(number);
    items.extend(waiting.iter().copied().filter(|number| !is_listed(number)).map(ChecklistItem::Waiting));

    items.extend(failed_gates(status).map(|gate| ChecklistItem::FailedGate(Box::new(gate.clone()))));
    items.push(ChecklistItem::PassedGates(passed_gates(status)));
    items.extend(compared_with(status).map(ChecklistItem::Compared));
    items.extend(status.lookups.iter().cloned().map(ChecklistItem::Lookup));
    let blocks = status.release.is_none();
    items.extend(status.stale.iter().map(|it| ChecklistItem::Stale {
        why: it.why.to_string(),
        blocks,
        is_side: it.is_side,
    }));
    items.extend(rules_not_run(status).map(ChecklistItem::NotRun));
    match &status.reconciliation {
        None => items.push(ChecklistItem::Reconciliation(Reconciliation::of(status))),
        Some(it) => {
            items.push(ChecklistItem::Sides(it.sides_in_words()));
            items.extend(it.differences.iter().map(|split| ChecklistItem::Difference(Box::new(split.clone()))));
        }
    }
    items.push(ChecklistItem::Coverage { is_complete: status.complete, rows: status.rows });
    items.extend(left_to_others(status).map(ChecklistItem::Overlap));
    items.extend(status.hole().map(ChecklistItem::Hole));

    let flagged = |standing: Standing, rows: u64| {
        let causes = status.causes.iter().filter(|cause| cause.standing == standing);
        FlaggedRows { rows, subjects: causes.map(|cause| cause.subject().to_owned()).collect() }
    };
    items.push(ChecklistItem::Waivers(flagged(Standing::Waived, status.quality.waived)));
    items.push(ChecklistItem::Warnings(flagged(Standing::Warning, status.quality.warnings)));
    if status.quality.rounded_cells > 0 {
        items.push(ChecklistItem::Rounding(status.quality.rounded_cells));
    }

    items.extend(Fitness::all(status).into_iter().map(ChecklistItem::Purpose));
    items.extend(decisions.iter().map(|decision| ChecklistItem::Decision(Box::new(decision.clone()))));
    items.push(match restatement {
        Some(restatement) => ChecklistItem::Restatement(Box::new(restatement.clone())),
        None => ChecklistItem::FirstRelease,
    });
    items
}

impl ChecklistItem {
    pub fn bearing(&self) -> Bearing {
        let good_if = |is_good: bool| if is_good { Bearing::Good } else { Bearing::Notice };
        match self {
            Self::Rejects(0) | Self::PassedGates(_) => Bearing::Good,
            Self::FailedGate(gate) if gate.waived => Bearing::Notice,
            Self::Rejects(_) | Self::Returned(_) | Self::Open(_) | Self::FailedGate(_) => Bearing::Blocks,
            Self::Waiting(_)
            | Self::NotRun(_)
            | Self::Hole(_)
            | Self::Note(_)
            | Self::Rounding(_)
            | Self::Restatement(_) => Bearing::Notice,
            Self::Stale { blocks: true, .. } => Bearing::Blocks,
            Self::Stale { .. } => Bearing::Notice,
            Self::Lookup(pin) if pin.complete => Bearing::Neutral,
            Self::Lookup(_) => Bearing::Notice,
            Self::Reconciliation(it) => good_if(matches!(it, Reconciliation::Matches(_))),
            Self::Sides(_) => Bearing::Neutral,
            Self::Difference(split) => good_if(split.open.is_zero()),
            Self::Coverage { is_complete, .. } => good_if(*is_complete),
            Self::Waivers(it) | Self::Warnings(it) => good_if(it.rows == 0),
            Self::Purpose(fitness) => good_if(fitness.lacks.is_empty()),
            Self::Decision(decision) if decision.is_self => Bearing::Notice,
            Self::Compared(_) | Self::Overlap(_) | Self::Decision(_) | Self::FirstRelease => Bearing::Neutral,
        }
    }

    /// What it is about, in a word or two.
    pub fn name(&self) -> String {
        match self {
            Self::Rejects(_) => "rejects".into(),
            Self::Returned(_) | Self::Open(_) | Self::Waiting(_) => "proposal".into(),
            Self::Compared(_) => "compared".into(),
            Self::Lookup(_) => "lookup".into(),
            Self::Stale { is_side: true, .. } => "stale side".into(),
            Self::Stale { .. } => "stale lookup".into(),
            Self::NotRun(_) => "rules not run".into(),
            Self::FailedGate(gate) => if gate.waived { "waived gate" } else { "gate" }.into(),
            Self::PassedGates(_) => "gates".into(),
            Self::Reconciliation(_) => "reconciliation".into(),
            Self::Sides(_) => "sides".into(),
            Self::Difference(_) => "difference".into(),
            Self::Coverage { .. } => "coverage".into(),
            Self::Overlap(_) => "overlap".into(),
            Self::Hole(_) => "hole".into(),
            Self::Note(_) => "note".into(),
            Self::Waivers(_) => "waivers".into(),
            Self::Warnings(_) => "warnings".into(),
            Self::Rounding(_) => "rounding".into(),
            Self::Purpose(_) => "purpose".into(),
            Self::Decision(decision) => format!("proposal {}", decision.proposal),
            Self::Restatement(restatement) => format!("since v{}", restatement.since),
            Self::FirstRelease => "last release".into(),
        }
    }

    /// What it says, after its name.
    pub fn text(&self) -> String {
        match self {
            Self::Rejects(0) => "none open".into(),
            Self::Rejects(rows) => format!("{} open", count(*rows)),
            Self::Returned(number) => format!("{number} came back with the redelivery, and must be answered"),
            Self::Open(number) => format!("{number} is open, and must be answered"),
            Self::Lookup(pin) => pin.to_string(),
            Self::Stale { why, is_side: true, .. } => format!("{why}; reconcile again to compare the present releases"),
            Self::Stale { why, .. } => format!("{why}; a recheck reads the present release"),
            Self::Compared(text) | Self::NotRun(text) | Self::Overlap(text) | Self::Hole(text) | Self::Note(text) => {
                text.clone()
            }
            Self::Waiting(number) => format!("{number} waits for a reviewer, and is not in this revision"),
            Self::FailedGate(gate) if gate.difference.is_some() => format!("{}: {}", gate.kind, gate_result(gate)),
            Self::FailedGate(gate) => gate.failure(),
            Self::PassedGates(names) => format!("passed: {}", list(names)),
            Self::Reconciliation(Reconciliation::Matches(gates)) => format!("reconciled by {}", list(gates)),
            Self::Reconciliation(Reconciliation::Differs) => "the source's control figures do not match".into(),
            Self::Reconciliation(Reconciliation::NoControls) => "the source gave no control count or total".into(),
            Self::Sides(text) => text.clone(),
            Self::Difference(split) => split.in_words().join(": "),
            Self::Coverage { is_complete, rows } => coverage(*is_complete, rows),
            Self::Waivers(it) | Self::Warnings(it) if it.rows == 0 => "on no row".into(),
            Self::Waivers(it) | Self::Warnings(it) => format!("on {}: {}", plural(it.rows, "row"), list(&it.subjects)),
            Self::Rounding(cells) => format!("{} rounded on reading", plural(*cells, "cell")),
            Self::Purpose(fitness) => fitness.to_string(),
            Self::Decision(decision) => decided(decision),
            Self::Restatement(it) => {
                format!("{} moved; by the source {}, by fixes {}", moved(&it.total), moved(&it.vendor), moved(&it.ours))
            }
            Self::FirstRelease => "none: this is the first of this batch".into(),
        }
    }
}

fn coverage(is_complete: bool, rows: &Counts) -> String {
    let whole = if is_complete { "complete" } else { "not complete" };
    let mut text = format!("{whole}: {} of {} accepted", count(rows.accepted), count(rows.all()));
    let excluded = rows.excluded.saturating_sub(rows.parked);
    for (rows, word) in
        [(excluded, "excluded"), (rows.parked, "parked"), (rows.dismissed, "dismissed"), (rows.added, "added")]
    {
        if rows > 0 {
            text += &format!(", {} {word}", count(rows));
        }
    }
    text.extend((rows.absent > 0).then(|| format!("; the delivery lacks {}", plural(rows.absent, "parked row"))));
    text
}

fn decided(decision: &Decision) -> String {
    if let Some(number) = decision.standing_fix {
        let rows = plural(decision.rows, "row");
        let alone = if decision.is_self { " alone" } else { "" };
        let signed = format!("which {} approved{alone}", decision.approved_by);
        return format!(
            "{rows}, by standing fix {number}, {signed}: {} (applied {})",
            decision.reason,
            moment(decision.approved_at)
        );
    }
    let by = match decision.is_self {
        true => format!("{} alone", decision.authors()),
        false => format!("{} and {}", decision.authors(), decision.approved_by),
    };
    let held_back = decision.reservation().map(|text| format!("; {text}")).unwrap_or_default();
    format!(
        "{}, by {by}: {} ({}){held_back}",
        plural(decision.rows, "row"),
        decision.reason,
        moment(decision.approved_at)
    )
}

fn moved(impact: &[Impact]) -> String {
    let text = Impact::brief(impact);
    if text.is_empty() { "nothing".into() } else { text }
}
