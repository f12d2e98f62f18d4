//! A row's lineage, as it is told.

use super::side_by_side::{SideBySide, overlap_in_words};
use super::words::state_change;
use crate::fix::unnamed_cause;
use crate::ops::{Derivation, Lineage};
use crate::release::Decision;
use crate::revision::{CellChange, Row};
use crate::support::list;
use jiff::Timestamp;

/// A row back to its delivery, for `why` and for the screens.
pub struct RowStory<'a> {
    /// The row as it stands, with its findings and their suggestions.
    pub row: &'a Row,
    /// Each column with its value, or with the text that could not be read.
    pub values: Vec<(&'a str, &'a str)>,
    pub formulas: Vec<Formula<'a>>,
    /// Its delivery, its record and each fix, oldest first; then what another batch has of it.
    pub origin: Vec<Fact<'a>>,
    /// How it differs from the last release of an earlier delivery, and when it could be known.
    pub timeline: Vec<Fact<'a>>,
}

/// How a derived value comes about.
pub struct Formula<'a> {
    pub column: &'a str,
    pub expr: &'a str,
    pub result: &'a str,
    /// `qty=1, price=50.00`.
    pub inputs: String,
}

/// One line of the story.
pub struct Fact<'a> {
    /// `None` where it goes on from the line before.
    pub label: Option<String>,
    pub text: String,
    /// Changed cells, which follow the text.
    pub cells: &'a [CellChange],
}

/// How a front end writes a time.
type WriteTime = fn(Timestamp) -> String;

impl Fact<'_> {
    fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: Some(label.into()), text: text.into(), cells: &[] }
    }

    fn continued(text: String) -> Self {
        Self { label: None, text, cells: &[] }
    }
}

impl<'a> RowStory<'a> {
    pub fn of(lineage: &'a Lineage, time: WriteTime) -> Self {
        let mut origin = delivery(lineage, time);
        origin.extend(if lineage.sides.is_empty() { record(lineage, time) } else { sides(lineage) });
        origin.extend(fixes(lineage, time));
        origin.extend(lineage.held_back_in.iter().map(|it| held_back(it, time)));
        origin.extend(overlap(&lineage.row));
        origin.extend(lookups(lineage, time));
        origin.extend(lineage.notes.iter().map(|note| Fact::new("note", note.signed())));

        let row = &lineage.row;
        let values = row.values.keys().map(|column| (column.as_str(), row.shown(column))).collect();
        let formulas = lineage.derived.iter().map(formula).collect();
        Self { row, values, formulas, origin, timeline: timeline(lineage, time) }
    }
}

fn formula(derived: &Derivation) -> Formula<'_> {
    let inputs = derived.inputs.iter().map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or_default()));
    Formula {
        column: &derived.column,
        expr: &derived.expr,
        result: derived.value.as_deref().unwrap_or("no value"),
        inputs: list(inputs),
    }
}

fn delivery(lineage: &Lineage, time: WriteTime) -> Vec<Fact<'_>> {
    let it = &lineage.delivery;
    let imported = format!("imported by {} at {}", it.imported_by, time(it.received_at));

    let mut facts = vec![Fact::new("delivery", format!("no. {} from {}, {imported}", it.number, it.origin))];
    if let Some(reason) = &it.reason {
        facts.push(Fact::continued(format!("it replaced an earlier one because: {reason}")));
    }
    facts.extend(
        lineage
            .read_again_from
            .iter()
            .map(|it| Fact::continued(format!("read again under another contract, after {it}"))),
    );
    facts.push(Fact::new("sha256", &it.sha256));
    facts.push(Fact::new("contract", format!("{}, read by lazaret {}", lineage.contract, it.lazaret_version)));
    facts
}

fn sides(lineage: &Lineage) -> Vec<Fact<'_>> {
    let mut facts = Vec::new();
    for side in &lineage.sides {
        facts.push(Fact::new(side.side, side.heading()));
        facts.extend(side.rows.iter().map(side_row).map(Fact::continued));
        facts.extend(side.left_out.iter().map(|row| Fact::continued(format!("left out: {}", side_row(row)))));
    }
    facts
}

/// `row 3, line 4: isin=US0378331005, quantity=7`.
fn side_row(row: &Row) -> String {
    let values = row.values.keys().map(|column| format!("{column}={}", row.shown(column)));
    format!("row {}, {}: {}", row.row, super::words::place(row.line), Vec::from_iter(values).join(", "))
}

fn record(lineage: &Lineage, time: WriteTime) -> Vec<Fact<'_>> {
    let row = &lineage.row;
    let Some(line) = row.line else {
        return vec![Fact::new("added as", row.replacement.clone().unwrap_or_default())];
    };

    let label = format!("line {line}");
    let mut facts = match (&row.raw, lineage.pruned_at.map(time)) {
        (Some(raw), None) => vec![Fact::new(label, raw)],
        (Some(raw), Some(at)) => {
            vec![Fact::new(label, raw), Fact::continued(format!("the rest of the file was pruned at {at}"))]
        }
        (None, Some(at)) => vec![Fact::new(label, format!("raw text pruned at {at}"))],
        (None, None) => vec![Fact::new(label, "its raw text is gone")],
    };
    facts.extend(row.replacement.as_ref().map(|record| Fact::new("now", record)));
    facts
}

fn fixes(lineage: &Lineage, time: WriteTime) -> Vec<Fact<'_>> {
    // With no fix, the findings of the delivered row are the row's own, and are told with it.
    if lineage.fixes.is_empty() {
        return Vec::new();
    }
    let found = lineage.delivered.iter().flat_map(|row| &row.findings);
    let mut facts: Vec<_> = found.map(|it| Fact::new("found", format!("{}: {}", it.code, it.message))).collect();

    for step in &lineage.fixes {
        let it = &step.decision;
        let cause = unnamed_cause(step.is_named, step.is_repinned).map(|it| format!(", {it}")).unwrap_or_default();
        let change = format!("{}{cause}  ", state_change(step.before, step.after));
        let proposed = format!("proposal {} by {} at {}", it.proposal, it.authors(), time(it.proposed_at));
        let alone = if it.is_self { " with --self" } else { "" };
        let how = it.standing_fix.map(|number| format!(" as standing fix {number}, and applied")).unwrap_or_default();
        facts.extend([
            Fact { cells: &step.cells, ..Fact::new(format!("revision {}", it.revision), change) },
            Fact::continued(format!("{proposed}: {}", it.summary)),
            Fact::continued(format!("reason: {}", it.reason)),
            Fact::continued(format!("approved by {}{alone}{how} at {}", it.approved_by, time(it.approved_at))),
        ]);
    }
    facts
}

fn held_back(decision: &Decision, time: WriteTime) -> Fact<'_> {
    let reason = decision.approval_reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let when = time(decision.approved_at);
    Fact::new("held back", format!("from proposal {} by {} at {when}{reason}", decision.proposal, decision.approved_by))
}

/// Each lookup's values, and where the row that has them came from.
fn lookups(lineage: &Lineage, time: WriteTime) -> Vec<Fact<'_>> {
    let mut facts = Vec::new();
    for it in &lineage.lookups {
        let Some((release, found)) = it.pin.release.as_ref().zip(it.found.as_deref()) else {
            facts.push(Fact::new("lookup", format!("{}: no single match", it.pin)));
            continue;
        };
        let values = it.values.iter().map(|(name, value)| format!(", {name}={}", value.as_deref().unwrap_or_default()));
        let row = found.row.row;
        facts.push(Fact::new(
            "lookup",
            format!("{} in {release}, row {row}{}", it.pin.lookup, String::from_iter(values)),
        ));

        let origin = Fact::continued(format!("delivered in {}", found.delivery.origin));
        for fact in [origin].into_iter().chain(record(found, time)).chain(fixes(found, time)) {
            let text = fact.label.map(|label| format!("{label}: ")).unwrap_or_default() + &fact.text;
            facts.push(Fact { cells: fact.cells, ..Fact::continued(text) });
        }
        facts.push(Fact::continued(format!("more with `lazaret why {release} --row {row}`")));
    }
    facts
}

fn overlap(row: &Row) -> Vec<Fact<'_>> {
    let words = row.other.iter().map(|other| Fact::new("overlap", overlap_in_words(other)));
    let table = SideBySide::with_other_batch(row).map(|it| it.text()).unwrap_or_default();
    words.chain(table.into_iter().map(Fact::continued)).collect()
}

fn timeline(lineage: &Lineage, time: WriteTime) -> Vec<Fact<'_>> {
    let mut facts = Vec::new();
    if let Some((release, cells)) = &lineage.earlier_release {
        let text = if cells.is_empty() { "unchanged" } else { "" };
        facts.push(Fact { cells, ..Fact::new(format!("since v{release}"), text) });
    }

    let times = [
        lineage.observed.as_ref().map(|at| format!("observed {at}")),
        Some(format!("available {}", lineage.available_at)),
        lineage.published_at.map(|at| format!("published {}", time(at))),
    ];
    let times = list(times.into_iter().flatten());
    facts.push(Fact::new("times", format!("{times}; dates are in {}", lineage.timezone)));
    facts
}
