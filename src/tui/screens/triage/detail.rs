//! The selected row or gate in detail: what is wrong, where, and what each way out is worth.

use super::{drafted_gate, is_conflict};
use crate::model::{Action, RowState, Standing, money};
use crate::support::{clip, plural};
use crate::tui::app::App;
use crate::tui::paint::{Canvas, Scroll, cell_changes, fit, gap, key_hint, labelled, place, refusal, width, wrap};
use crate::views::{Entry, Offer, Scope, Workbench, Worth};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use std::ops::Range;

fn adds(worth: &Worth) -> String {
    format!("{} to {}", money(worth.unit.as_deref(), worth.amount), worth.column)
}

/// What a suggestion comes to, short enough for a column.
pub(super) fn offer_word(offer: &Offer) -> String {
    if matches!(offer.suggestion.action, Action::Replace(_)) {
        "mend the line".into()
    } else {
        offer.suggestion.value.clone()
    }
}

/// `1250: the only reading that is a whole number. Adds USD 237,437.50 to value.`
pub(super) fn offer_line(offer: &Offer) -> Line<'static> {
    let worth = offer.worth.as_ref().map(|worth| format!(" Adds {}.", adds(worth))).unwrap_or_default();
    spans![offer_word(offer).cyan().bold(), format!(": {}.", offer.suggestion.evidence), worth]
}

/// Rows that share a key, a column each. The cells that differ come first.
pub(super) fn side_by_side(rivals: &[Entry], own: u64) -> Vec<Line<'static>> {
    let Some(first) = rivals.first() else { return Vec::new() };
    let differs = |name: &str| rivals.iter().any(|rival| rival.now.shown(name) != first.now.shown(name));
    let mut names: Vec<&str> = first.now.values.keys().map(String::as_str).collect();
    names.sort_by_key(|name| !differs(name));

    let room = |entry: &Entry| {
        names
            .iter()
            .map(|name| width(&entry.now.shown(name).into()))
            .chain([place(entry.now.line).len()])
            .max()
            .unwrap_or(0)
            .min(40)
    };

    let rooms = Vec::from_iter(rivals.iter().map(room));
    let labels = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(20);
    let line = |label: Span<'static>, cell: &dyn Fn(&Entry) -> Span<'static>| {
        let mut line = Line::from(label);
        for (rival, &room) in rivals.iter().zip(&rooms) {
            let cell = fit(&cell(rival).into(), room);
            line.push_span(" ".repeat((room + 2).saturating_sub(width(&cell))));
            line.extend(cell);
        }
        line
    };

    let heading =
        |it: &Entry| if it.now.row == own { place(it.now.line).bold().underlined() } else { place(it.now.line).dim() };
    let row = |name: &&str| {
        let label = format!("{} {:<labels$}", if differs(name) { '≠' } else { ' ' }, clip(name, 19));
        let styled = |text: String| if differs(name) { text.red().bold() } else { text.dim() };
        line(styled(label), &|entry| styled(entry.now.shown(name).into()))
    };
    std::iter::once(line(" ".repeat(labels + 2).into(), &heading)).chain(names.iter().map(row)).collect()
}

/// A record with carets under one cell, scrolled so that the cell is in view.
fn pointed(record: &str, cell: Range<usize>, room: usize) -> Option<[Line<'static>; 2]> {
    let before = record.get(..cell.start)?;
    let at_fault = record.get(cell.clone())?;
    let after = record.get(cell.end..)?;
    let carets = width(&at_fault.into()).clamp(1, room.max(1));
    let fits = |start: &usize| width(&before[*start..].into()) + carets + usize::from(*start > 0) < room;
    let start = before.char_indices().rev().map(|(at, _)| at).take_while(fits).last().unwrap_or(before.len());
    // What is cut goes up to the next delimiter, so that no number starts in its middle.
    let rest =
        if start == 0 { before } else { before[start..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '.') };
    let lead = spans![if start > 0 { "…" } else { "" }.dim(), rest.to_owned()];
    let marks = spans![" ".repeat(width(&lead)), "^".repeat(carets).red().bold()];
    let line: Line<'_> = lead.into_iter().chain([at_fault.to_owned().red().bold(), after.to_owned().into()]).collect();
    Some([fit(&line, room), fit(&marks, room)])
}

fn row_lines(entry: &Entry, scope: Scope, room: usize) -> Vec<Line<'static>> {
    let row = &entry.now;
    let finding = entry.open_finding(scope);
    let mut lines = Vec::new();
    let cell = finding.and_then(|it| entry.cells.as_ref()?.get(it.cause.column()?)?.place.clone());
    if let Some(record) = row.replacement.as_ref().or(row.raw.as_ref()) {
        match cell.and_then(|cell| pointed(record, cell, room)) {
            Some(pointed) => lines.extend(pointed),
            None => lines.extend(wrap(&record.as_str().into(), room, 3)),
        }
    }

    lines.extend(
        entry
            .proposal
            .map(|number| spans![format!("◷ Proposal {number} deals with it, and waits for a reviewer.").magenta()]),
    );

    if entry.stored.is_some() {
        let staged = [format!("✓ In your draft: {}  ", row.state).green()];
        lines.push(staged.into_iter().chain(cell_changes(&entry.staged_cells())).collect());
    }

    let mut findings =
        Vec::from_iter(row.findings.iter().filter(|_| matches!(row.state, RowState::Accepted | RowState::Quarantined)));
    findings.sort_by_key(|it| Some(it.cause) != finding.map(|it| it.cause));
    for it in findings {
        lines.push(match it.standing {
            Standing::Open => refusal(it.message.clone()),
            other => spans![format!("! {}: ", other.label()).magenta(), it.message.clone()],
        });
        let offers = entry.offers.iter().filter(|offer| offer.cause == it.cause && entry.proposal.is_none());
        for offer in offers {
            lines.push(std::iter::once("→ ".cyan()).chain(offer_line(offer)).collect());
            if let Action::Replace(record) = &offer.suggestion.action {
                lines.push(spans![record.clone().cyan()]);
            }
        }
    }

    let is_priced = entry.offers.iter().any(|offer| offer.worth.is_some());
    lines.extend(entry.worth.as_ref().filter(|_| !is_priced).map(|worth| match row.state {
        RowState::Accepted => spans![format!("It adds {}.", adds(worth)).dim()],
        _ => spans![format!("If accepted it would add {}.", adds(worth)).dim()],
    }));
    lines
}

pub(super) fn draw_gate(canvas: &mut Canvas<'_>, area: Rect, bench: &Workbench, name: &str) {
    let inner = canvas.pane(area, None, format!("Gate {name}").into());
    let Some(gate) = drafted_gate(bench, name) else { return };
    let figure = |text: &str| {
        text.parse()
            .ok()
            .filter(|_| gate.difference.is_some())
            .map_or(text.to_owned(), |it| money(gate.unit.as_deref(), it))
    };

    let mut lines = Vec::from_iter((!gate.passed).then(|| refusal(gate.message.clone())));
    lines.extend([
        labelled("expected", figure(&gate.expected)),
        labelled("actual", figure(&gate.actual)),
        labelled("result", gap(gate)),
    ]);

    lines.extend(gate.line.map(|line| labelled("first at", place(Some(line)))));
    lines.push(Line::default());
    let rejects = bench.drafted().rows.quarantined;
    if gate.passed || gate.waived {
        lines.push(spans![if bench.steps.is_empty() {
            "It holds nothing."
        } else {
            "With your draft it holds nothing."
        }]);
    } else if !gate.can_be_waived() {
        lines.push(key_hint("The file was misread, so this cannot be waived. Mend the contract or get a sound file, and import it with `--revise`."));
    } else {
        lines.extend((rejects > 0).then(|| {
            spans![format!("{} count in no total yet, so deal with those first.", plural(rejects, "reject"))]
        }));
        lines.extend(gate.is_control().then(|| key_hint("`A` adds a row that the file lacks.")));
        lines.push(key_hint("To correct a wrong row, go down to the accepted rows, find it with `/` and press `e`."));
        lines.push(key_hint("`w` accepts the batch with this very figure, which its release will show."));
    }

    canvas.text(inner, &lines);
}

impl App {
    pub(super) fn draw_detail(&self, canvas: &mut Canvas<'_>, area: Rect, bench: &Workbench, scope: Scope) {
        let Some(entry) = self.triage.entry() else {
            canvas.pane(area, None, Line::default());
            return;
        };
        let id = entry.now.id.as_ref().map(|id| format!(" · {id}")).unwrap_or_default();
        let inner = canvas.pane(area, None, format!("{}{id} · {}", place(entry.now.line), entry.before().state).into());

        let mut lines = match self.triage.rivals.fresh().filter(|_| is_conflict(entry) && entry.proposal.is_none()) {
            Some(rivals) => {
                side_by_side(&rivals.0, entry.now.row).iter().map(|line| fit(line, inner.width.into())).collect()
            }
            None => row_lines(entry, scope, inner.width.into()),
        };

        let cause = entry.open_finding(scope).map(|it| {
            format!("`{}`{}:", it.code, it.column.as_ref().map(|name| format!(" in {name}")).unwrap_or_default())
        });
        let advice = bench.base.status.advice.iter().filter_map(|advice| advice.split_once(cause.as_ref()?));
        lines.extend(advice.map(|(_, mend)| spans![format!("For later deliveries{mend}").dim()]));
        canvas.sheet(inner, &lines, &Scroll::default());
    }
}
