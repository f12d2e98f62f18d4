//! History: every act on a batch, and the difference between any two revisions.

use super::{absence, list_and_details};
use crate::model::{BatchRef, Event, EventKind, Pin};
use crate::ops::{BatchLine, RowRef};
use crate::support::{count, list};
use crate::tui::app::App;
use crate::tui::commands::{Unavailable, unless};
use crate::tui::jobs::Query;
use crate::tui::keys::Command;
use crate::tui::paint::{Canvas, Column, Cursor, Scroll, cell_changes, impacts, labelled, moment};
use crate::tui::popup::Dialog;
use crate::views::Comparison;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

#[derive(Default)]
pub struct History {
    /// Newest first, by the batch and the store's count of answered proposals.
    pub events: Query<(BatchLine, usize), Vec<Event>>,
    pub comparison: Query<(BatchRef, BatchRef), Vec<Line<'static>>>,
    /// The revision that others are compared with, which may be of another batch.
    pub marked: Option<BatchRef>,
    /// The log's number for the event under the cursor.
    selected: Option<u64>,
    cursor: Cursor,
    scroll: Scroll,
}

fn number(event: &Event, name: &str) -> Option<u64> {
    event.detail.get(name)?.as_u64()
}

/// The revision that an event made or signed.
fn revision(event: &Event) -> Option<BatchRef> {
    Some(event.batch.as_ref()?.at(Pin::Revision(number(event, "revision")?.try_into().ok()?)))
}

fn badge(kind: EventKind) -> Span<'static> {
    let word = kind.to_string().replace('_', " ");
    match kind {
        EventKind::Imported | EventKind::Revised => format!("↓ {word}").cyan(),
        EventKind::Proposed => format!("◷ {word}").magenta(),
        EventKind::Approved | EventKind::SignedOff | EventKind::Published => format!("✓ {word}").green(),
        EventKind::Declined | EventKind::Retracted => format!("✗ {word}").red(),
        _ => format!("– {word}").into(),
    }
}

fn described(from: &BatchRef, to: &BatchRef, Comparison { difference: all, rows }: &Comparison) -> Vec<Line<'static>> {
    let counts =
        format!("{} changed · {} added · {} removed", count(all.changed), count(all.added), count(all.removed));
    let mut lines = vec![Line::default(), spans![format!("{from} → {to}").bold()], labelled("rows", counts)];
    for (label, names) in [("new", &all.columns_added), ("lost", &all.columns_removed)] {
        lines.extend((!names.is_empty()).then(|| labelled(label, format!("columns {}", list(names)))));
    }

    lines.extend(impacts(&all.impact));
    for row in rows {
        let place = row.after.or(row.before).map(|(row, _)| format!("row {}", count(row))).unwrap_or_default();
        let mut line = spans![format!("{}  ", row.key)];
        match row.before.zip(row.after) {
            Some(((_, before), (_, after))) => {
                line.extend(
                    (before != after)
                        .then(|| format!("{after}  ").magenta())
                        .into_iter()
                        .chain(cell_changes(&row.cells)),
                );
            }
            None => line.extend([format!("{}  ", row.change).magenta(), row.describe().into()]),
        }
        lines.push(labelled(&place, line));
    }

    let more = (all.changed + all.added + all.removed).saturating_sub(rows.len() as u64);
    lines.extend(
        (more > 0).then(|| spans![format!("and {} more; lazaret diff {from} {to} lists all", count(more)).dim()]),
    );
    lines
}

impl App {
    fn events(&self) -> &[Event] {
        let last = self.history.events.last().filter(|((line, _), _)| Some(&line.batch) == self.batch.as_ref());
        last.map_or(&[], |(_, events)| events)
    }

    fn event(&self) -> Option<&Event> {
        self.events().get(self.history.cursor.at)
    }

    pub(super) fn revision_in_history(&self) -> Option<BatchRef> {
        revision(self.event()?)
    }

    /// The marked revision and the selected one; or else what the selected event itself changed.
    fn compared(&self) -> Option<(BatchRef, BatchRef)> {
        let event = self.event()?;
        let to = self.revision_in_history()?;
        let from = match (&self.history.marked, to.pin, event.kind) {
            (Some(marked), ..) if *marked != to => marked.clone(),
            (_, Pin::Revision(number @ 2..), EventKind::Approved | EventKind::Revised) => {
                to.batch.at(Pin::Revision(number - 1))
            }
            (_, _, EventKind::Published) => self
                .events()
                .iter()
                .find(|it| it.seq < event.seq && it.kind == EventKind::Published)
                .and_then(revision)?,
            _ => return None,
        };
        Some((from, to))
    }

    pub(super) fn sync_history(&mut self) {
        let Some(line) = self.line().cloned() else { return };
        let batch = line.batch.clone();
        let proposals = self.overview().map_or(0, |it| it.proposals.len());
        self.history.events.want(&self.workers, (line, proposals), move |desk| {
            Ok(desk.events(Some(&batch))?.into_iter().rev().map(|(event, _)| event).collect())
        });
        self.history.cursor.at = self.events().iter().position(|it| Some(it.seq) == self.history.selected).unwrap_or(0);
        self.history.selected = self.event().map(|event| event.seq);
        if let Some((from, to)) = self.compared() {
            self.history.comparison.want(&self.workers, (from.clone(), to.clone()), move |desk| {
                desk.comparison(&from, &to).map(|comparison| described(&from, &to, &comparison))
            });
        }
    }

    pub(super) fn why_not_in_history(&self, command: Command) -> Unavailable {
        let has_revision = self.revision_in_history().is_some();
        let proposal = self.event().and_then(|it| number(it, "proposal"));
        match command {
            Command::Mark => unless(has_revision, "this act made no revision"),
            Command::Open => unless(has_revision || proposal.is_some(), "this act has no revision or proposal"),
            _ => None,
        }
    }

    pub(super) fn run_in_history(&mut self, command: Command) {
        let revision = self.revision_in_history();
        match (command, revision.as_ref().map(|it| it.pin)) {
            (Command::Move(step), _) if self.focus == 1 => self.history.scroll.go(step),
            (Command::Move(step), _) => {
                let len = self.events().len();
                self.history.cursor.go(step, len);
                self.history.selected = self.event().map(|it| it.seq);
                self.history.scroll = Scroll::default();
            }
            (Command::Mark, _) => self.history.marked = revision.filter(|it| Some(it) != self.history.marked.as_ref()),
            (Command::Open, Some(Pin::Revision(number))) => self.show_rows(Some(number), None),
            (Command::Open, _) => {
                self.event().and_then(|it| number(it, "proposal")).into_iter().for_each(|it| self.show_proposal(it))
            }
            (Command::Lineage, _) => {
                let Some(batch) = revision.or_else(|| self.batch.as_ref().map(|batch| batch.latest())) else { return };
                let lines = vec![spans!["Give the row's id, the values of its key joined by commas, or its number."]];
                self.popup =
                    Dialog::new(format!("Trace a row of {batch}"), lines).ask("trace", "Row", move |app, text| {
                        let numbered = text.parse().ok().map(RowRef::Number);
                        let guesses =
                            [RowRef::Id(text.into()), RowRef::Key(vec![text.into()])].into_iter().chain(numbered);
                        app.trace(batch.clone(), guesses.collect());
                    });
            }
            _ => {}
        }
    }

    pub(super) fn next_step_in_history(&self) -> Option<String> {
        Some(match &self.history.marked {
            Some(marked) => {
                format!("Select another revision, of any batch, to compare it with {marked}. `Esc` unmarks.")
            }
            None => "`Space` marks a revision to compare others with.".into(),
        })
    }

    pub(super) fn draw_history(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let (events, Some(event)) = (self.events(), self.event()) else {
            return canvas.text(area, &[absence(self.history.events.error())]);
        };
        let [list, details] = list_and_details(area, events.len());
        let columns = [
            Column::text("when (UTC)", 2),
            Column::text("act", 0),
            Column::text("rev", 1),
            Column::text("by", 3),
            Column::text("what", 4),
        ];

        let cells = |at: usize| {
            let it = &events[at];
            let mark = if revision(it).is_some_and(|it| Some(it) == self.history.marked) { "◆" } else { "" };
            vec![
                spans![it.at.strftime("%Y-%m-%d %H:%M").to_string().dim()],
                badge(it.kind).into(),
                spans![number(it, "revision").map(|it| format!("@{it}")).unwrap_or_default(), mark.cyan()],
                it.actor.clone().into(),
                it.summary.clone().into(),
            ]
        };

        let inner = canvas.pane(list, Some(0), "Timeline".into());
        canvas.table(inner, (&self.history.cursor, events.len()), &columns, cells);
        let mut lines = vec![labelled("what", event.summary.clone())];
        for name in ["reason", "origin", "sha256", "content_hash"] {
            let text = event.detail.get(name).and_then(|it| it.as_str());
            lines.extend(text.map(|text| labelled(name.trim_end_matches("_hash"), text.to_owned())));
        }

        match self.history.comparison.fresh() {
            Some(compared) => lines.extend(compared.iter().cloned()),
            None => lines.extend(self.compared().map(|_| absence(self.history.comparison.error()))),
        }

        let inner = canvas.pane(
            details,
            Some(1),
            spans![badge(event.kind), format!(" by {}, {}", event.actor, moment(event.at))],
        );
        canvas.sheet(inner, &lines, &self.history.scroll);
    }
}
