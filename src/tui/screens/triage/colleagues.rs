//! What colleagues have left on the batch: their drafts, which can be taken over, and notes.

use crate::model::Remark;
use crate::ops::DraftLine;
use crate::support::{list, plural};
use crate::tui::context::ScreenContext;
use crate::tui::paint::key_hint;
use crate::views::DraftView;
use ratatui::style::Stylize;
use ratatui::text::Line;

/// Of the current batch, as the store was last read.
#[derive(Default)]
pub(super) struct Colleagues {
    pub drafts: Vec<DraftLine>,
    notes: Vec<Remark>,
}

impl Colleagues {
    pub fn of(cx: &ScreenContext) -> Self {
        let Some((overview, batch)) = cx.overview().zip(cx.batch.as_ref()) else { return Self::default() };
        let is_theirs = |draft: &&DraftLine| draft.batch == *batch && !cx.workers.desk.actor.is(&draft.owner);
        Self {
            drafts: overview.drafts.iter().filter(is_theirs).cloned().collect(),
            notes: cx.notes_on(batch).cloned().collect(),
        }
    }

    /// Newest first.
    pub fn notes_on(&self, draft: &DraftView, row: u64) -> impl Iterator<Item = &Remark> {
        let delivery = draft.delivery();
        self.notes.iter().rev().filter(move |note| note.is_on(delivery, row))
    }

    /// A line for their drafts, and one for the last note that stands beside no row.
    pub fn lines(&self, draft: &DraftView) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        if !self.drafts.is_empty() {
            let each = self.drafts.iter().map(|it| format!("{} ({})", it.owner, plural(it.rows, "row")));
            let mut line = spans!["▒ ".cyan(), format!("Also drafting here: {}.", list(each))];
            line.extend(key_hint(if draft.read_only.is_none() { " `T` shows it, to take over." } else { "" }));
            lines.push(line);
        }

        let is_apart = |note: &&Remark| note.row.is_none() || note.delivery != draft.delivery();
        let apart = Vec::from_iter(self.notes.iter().filter(is_apart));
        if let Some((last, earlier)) = apart.split_last() {
            let more = if earlier.is_empty() { String::new() } else { format!("last of {}: ", apart.len()) };
            lines.push(spans!["✎ ".cyan(), more.dim(), last.in_full(draft.delivery())]);
        }
        lines
    }
}
