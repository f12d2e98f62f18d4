//! One row in full, back to its delivery.

use crate::model::BatchRef;
use crate::ops::{Desk, Lineage, RowRef};
use crate::support::{Error, Result, count, list};
use crate::tui::app::App;
use crate::tui::paint::{cell_changes, labelled, moment, place};
use crate::tui::popup::Dialog;
use ratatui::style::Stylize;
use ratatui::text::Line;

/// Of rows that share an id or key, this many are told.
const MAX_NAMESAKES: usize = 20;

fn story(it: &Lineage) -> Vec<Line<'static>> {
    let row = &it.row;
    let delivery = &it.delivery;
    let mut lines = vec![spans![format!("Row {}, {}: {}", count(row.row), place(row.line), row.state).bold()]];
    for finding in &row.findings {
        lines.push(labelled(finding.standing.label(), spans![finding.message.clone().red()]));
        lines.extend(
            finding
                .suggestions
                .iter()
                .map(|it| labelled("", spans![it.value.clone().bold(), format!(": {}", it.evidence)])),
        );
    }

    let names = row.values.keys().map(|name| name.chars().count()).max().unwrap_or(0).min(24);
    for name in row.values.keys() {
        let derivation = it.derived.iter().find(|it| it.column == *name).map(|it| format!("  = {}", it.expr));
        lines.push(labelled(
            &format!("{name:<names$}"),
            spans![row.shown(name).to_owned(), derivation.unwrap_or_default().dim()],
        ));
    }

    lines.extend([Line::default(), spans!["Where it came from".bold()]]);
    let gone = || it.pruned_at.map(|at| format!("pruned at {}", moment(at))).filter(|_| row.line.is_some());
    lines.extend(row.raw.clone().or_else(gone).map(|raw| labelled("raw", raw)));
    lines.extend(row.replacement.clone().map(|record| labelled("now", record)));
    lines.push(labelled(
        "delivery",
        format!("{}, imported by {} at {}", delivery.origin, delivery.imported_by, moment(delivery.received_at)),
    ));

    lines.extend([labelled("sha256", delivery.sha256.clone()), labelled("contract", it.contract.clone())]);
    let found = it.delivered.iter().filter(|_| !it.fixes.is_empty()).flat_map(|row| &row.findings);
    lines.extend(found.map(|finding| labelled("found", finding.message.clone())));
    for step in &it.fixes {
        let decision = &step.decision;
        let was = step.before.map_or("added".into(), |state| state.to_string());
        let mut change =
            spans![format!("{was} → {}{}  ", step.after, if step.is_named { "" } else { ", through another row" })];
        change.extend(cell_changes(&step.cells));
        let approver = if decision.is_self { "its own author" } else { &decision.approved_by };
        let by = format!(
            "proposal {} by {}, approved by {approver} at {}",
            decision.proposal,
            decision.proposed_by,
            moment(decision.approved_at)
        );
        lines.extend([
            labelled(&format!("@{}", decision.revision), change),
            labelled("", by),
            labelled("", format!("reason: {}", decision.reason)),
        ]);
    }

    if let Some((release, cells)) = &it.earlier_release {
        let change: Line<'_> = if cells.is_empty() { "unchanged".into() } else { cell_changes(cells).into() };
        lines.push(labelled(&format!("since v{release}"), change));
    }

    let times = [
        ("observed", it.observed.clone()),
        ("available", Some(it.available_at.clone())),
        ("published", it.published_at.map(moment)),
    ];
    lines.push(labelled("times", list(times.into_iter().filter_map(|(what, at)| Some(format!("{what} {}", at?))))));
    lines
}

impl App {
    /// Shows the rows that the first fitting reference means.
    pub(super) fn trace(&mut self, batch: BatchRef, guesses: Vec<RowRef>) {
        let title = batch.to_string();
        let read = move |desk: &Desk| {
            let snapshot = desk.snapshot(&batch)?;
            let rows = guesses.iter().find_map(|guess| snapshot.find(guess).ok());
            let rows =
                rows.ok_or_else(|| Error::usage(format!("{batch} has no such row"), "check its id, key or number"))?;
            let stories = rows.into_iter().take(MAX_NAMESAKES).map(|row| Ok(story(&desk.why(&snapshot, row)?)));
            stories.collect::<Result<Vec<_>>>().map(|stories| stories.join(&Line::default()))
        };
        self.act(read, |app, lines| app.popup = Some(Dialog::new(title, lines).tell()));
    }
}
