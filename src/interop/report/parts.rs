//! What both pages are made of.

use super::words;
use crate::ops::{ContractTerm, Desk};
use crate::support::{Error, Result, count, plural, visible};
use crate::views::{Act, Bearing, CellBudget, ChecklistItem};
use askama::Template;
use jiff::Timestamp;
use std::borrow::Cow;

/// A page, and whether it has all that it should.
#[derive(Debug, Clone)]
pub struct Report {
    /// The page.
    pub html: String,
    /// How many cells fixes and contracts changed.
    pub changed_cells: u64,
    /// The changed rows that the page counts but does not list.
    pub unlisted_rows: u64,
}

impl Report {
    pub(super) fn of(page: &dyn askama::DynTemplate, changed_cells: u64, budget: &CellBudget) -> Result<Self> {
        let cannot = |error| Error::failure(format!("cannot write the page: {error}"), "run it again");
        let html = reveal(&page.dyn_render().map_err(cannot)?);
        Ok(Self { html, changed_cells, unlisted_rows: budget.unlisted_rows })
    }
}

/// Escaping leaves characters that hide or reorder text; here they become signs, as on a terminal.
fn reveal(page: &str) -> String {
    let mut out = String::with_capacity(page.len());
    for c in page.chars() {
        if matches!(c, '\n' | ' '..='~') {
            out.push(c);
            continue;
        }
        match visible(c.encode_utf8(&mut [0; 4])) {
            Cow::Owned(sign) => out.push_str(&sign.replace('<', "&lt;")),
            Cow::Borrowed(_) => out.push(c),
        }
    }
    out
}

/// What ties a page to its store.
pub(super) struct StoreSeal {
    pub made_at: Timestamp,
    store: String,
    last_event: u64,
    log_hash: String,
}

impl StoreSeal {
    pub fn read(desk: &Desk) -> Result<Self> {
        let (last_event, log_hash) = desk.store()?.log_head()?;
        Ok(Self { made_at: desk.now(), store: desk.store()?.id()?, last_event, log_hash })
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<tr><td class="tight soft">Log, to event {{ it.last_event }}</td><td><code>{{ it.log_hash }}</code></td></tr>
<tr><td class="tight soft">Store id</td><td><code>{{ it.store }}</code></td></tr>"#
)]
pub(super) struct SealRows<'a> {
    it: &'a StoreSeal,
}

pub(super) fn seal(it: &StoreSeal) -> SealRows<'_> {
    SealRows { it }
}

/// A notice, if the page does not list every change.
pub(super) fn limit(budget: &CellBudget) -> String {
    if budget.unlisted_rows == 0 {
        return String::new();
    }
    format!(
        "<p class=\"notice\">This page is not complete: it counts {} that it does not list. It has room for {} changed \
         cells, and as many of redeliveries. Write it again with a higher --max-cells, or for a shorter period.</p>",
        plural(budget.unlisted_rows, "changed row"),
        count(budget.most)
    )
}

#[derive(Template)]
#[template(path = "report/checklist.html", config = "assets/askama.toml")]
pub(super) struct Checklist<'a> {
    /// Each with its class and sign.
    items: Vec<(&'static str, &'static str, &'a ChecklistItem)>,
}

pub(super) fn checklist(items: &[ChecklistItem]) -> Checklist<'_> {
    let marked = |item| match ChecklistItem::bearing(item) {
        Bearing::Blocks => ("failed", "✗", item),
        Bearing::Notice => ("waived", "!", item),
        Bearing::Good => ("passed", "✓", item),
        Bearing::Neutral => ("soft", "·", item),
    };
    Checklist { items: items.iter().map(marked).collect() }
}

/// The gates and the reconciliation, and whatever else is not as it should be.
pub(super) fn notable(items: &[ChecklistItem]) -> Checklist<'_> {
    let mut all = checklist(items);
    all.items.retain(|(.., item)| {
        matches!(item, ChecklistItem::PassedGates(_) | ChecklistItem::Reconciliation(_) | ChecklistItem::Overlap(_))
            || matches!(item, ChecklistItem::Sides(_) | ChecklistItem::Difference(_))
            || matches!(item.bearing(), Bearing::Blocks | Bearing::Notice)
    });
    all
}

#[derive(Template)]
#[template(path = "report/acts.html", config = "assets/askama.toml")]
pub(super) struct Acts<'a> {
    acts: &'a [Act],
    names_batches: bool,
}

pub(super) fn acts(acts: &[Act], names_batches: bool) -> Acts<'_> {
    Acts { acts, names_batches }
}

#[derive(Template)]
#[template(path = "report/contracts.html", config = "assets/askama.toml")]
pub(super) struct Contracts<'a> {
    terms: &'a [ContractTerm],
}

pub(super) fn contracts(terms: &[ContractTerm]) -> Contracts<'_> {
    Contracts { terms }
}
