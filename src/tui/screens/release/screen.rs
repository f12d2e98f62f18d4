//! The cursor in the checklist, and where each item leads.

use super::dialogs::{ask_to_publish, ask_to_retract};
use super::view::{draw_review, release_path};
use crate::model::{RowState, State};
use crate::ops::BatchLine;
use crate::tui::command::{Command, Tab, Unavailable};
use crate::tui::context::ScreenContext;
use crate::tui::loader::{AnyLoader, Loader};
use crate::tui::paint::{Canvas, ListCursor, absence};
use crate::tui::request::{Destination, Request};
use crate::tui::screen::{Need, Screen};
use crate::views::{Bearing, ChecklistItem, ReleaseReview, RowSet, Signing, Topic};
use ratatui::layout::Rect;

#[derive(Default)]
pub struct ReleaseScreen {
    /// By the batch and the actor.
    review: Loader<(BatchLine, String), ReleaseReview>,
    cursor: ListCursor,
    /// Whether the cursor has been put into the checklist that is shown.
    is_placed: bool,
}

/// Where an item is dealt with.
fn destination(item: &ChecklistItem) -> Destination {
    let triage = |topic| Destination::Rows { revision: None, topic };
    match item {
        ChecklistItem::Returned(number) | ChecklistItem::Open(number) | ChecklistItem::Waiting(number) => {
            Destination::Proposal(*number)
        }
        ChecklistItem::Decision(decision) => Destination::Proposal(decision.proposal),
        ChecklistItem::Restatement(_) | ChecklistItem::FirstRelease => Destination::Tab(Tab::History),
        ChecklistItem::FailedGate(gate) => triage(Some(Topic::Gate(gate.full_name()))),
        ChecklistItem::Coverage { rows, .. } => {
            let state = if rows.excluded > 0 { RowState::Excluded } else { RowState::Accepted };
            triage(Some(Topic::Rows(RowSet::State(state))))
        }
        ChecklistItem::Overlap(_) | ChecklistItem::Hole(_) => {
            triage(Some(Topic::Rows(RowSet::State(RowState::Dismissed))))
        }
        _ => triage(None),
    }
}

impl ReleaseScreen {
    /// The current batch as it was last read.
    fn shown(&self, cx: &ScreenContext) -> Option<&ReleaseReview> {
        let ((line, _), review) = self.review.last()?;
        cx.is_current(&line.batch).then_some(review)
    }
}

impl Screen for ReleaseScreen {
    fn purpose(&self) -> &'static str {
        "Publishing releases the revision that is shown, once nothing holds it."
    }

    fn loaders(&mut self) -> Vec<&mut dyn AnyLoader> {
        vec![&mut self.review]
    }

    fn load(&mut self, cx: &ScreenContext) -> Request {
        let Some(line) = cx.line() else { return Request::Nothing };
        let batch = line.batch.clone();
        self.review.want(&cx.workers, (line.clone(), cx.actor()), move |desk| ReleaseReview::read(desk, &batch));

        // A batch that has just been opened starts at what blocks it.
        let items = self.shown(cx).map_or(&[][..], |review| &review.checklist);
        let has_items = !items.is_empty();
        if !self.is_placed || self.cursor.at >= items.len() {
            self.cursor.at = items.iter().position(|item| item.bearing() == Bearing::Blocks).unwrap_or(0);
        }
        self.is_placed = has_items;
        Request::Nothing
    }

    fn is_loading(&self, _need: Need, _cx: &ScreenContext) -> bool {
        self.review.is_pending()
    }

    fn why_not(&self, command: Command, cx: &ScreenContext) -> Unavailable {
        if !matches!(command, Command::Publish | Command::Retract) {
            return None;
        }
        let Some(review) = self.shown(cx) else { return Some("no checklist is shown".into()) };

        match (command, review.status.state, &review.signing) {
            (Command::Publish, State::Published, _) => Some("this revision is already published".into()),
            (Command::Publish, _, Signing::Refused(why)) => Some(why.message.clone()),
            (Command::Retract, State::Retracted, _) => Some("it is already retracted".into()),
            (Command::Retract, ..) => review.cannot_retract.clone(),
            _ => None,
        }
    }

    fn run(&mut self, command: Command, cx: &ScreenContext) -> Request {
        let Some(review) = self.review.fresh() else { return Request::Nothing };
        match (command, review.checklist.get(self.cursor.at)) {
            (Command::Move(step), _) => {
                self.cursor.go(step, review.checklist.len());
                Request::Nothing
            }
            (Command::Open, Some(item)) => Request::Go(destination(item)),
            (Command::Publish, _) => ask_to_publish(review, cx.actor()),
            (Command::Retract, _) => ask_to_retract(review),
            _ => Request::Nothing,
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>, area: Rect, cx: &ScreenContext) {
        match self.shown(cx) {
            Some(review) => draw_review(canvas, area, review, &self.cursor),
            None => canvas.text(area, &[absence(self.review.error())]),
        }
    }

    fn next_step(&self, cx: &ScreenContext) -> Option<String> {
        let review = self.shown(cx)?;
        let is_blocked = review.checklist.iter().any(|item| item.bearing() == Bearing::Blocks);
        let state = if is_blocked && review.status.state == State::Ready { State::Held } else { review.status.state };
        let text = match (state, &review.signing) {
            (State::Held, _) => "`Enter` on a ✗ goes to where it is dealt with.",
            (State::Retracted, _) | (State::Ready, Signing::Refused(_)) => return None,
            (State::Published, _) if review.status.missing_rows() > 0 => "`Enter` on the hole goes to its rows.",
            (State::Ready, _) => "Nothing holds it. `p` signs it off and publishes it.",
            (State::Published, _) => "`y` copies the release's path, and `1` goes back to the batches.",
        };
        Some(text.into())
    }

    fn needs_batch(&self) -> bool {
        true
    }

    fn selected_text(&self, cx: &ScreenContext) -> Option<String> {
        let path = self.shown(cx).and_then(|review| release_path(&review.status));
        path.or_else(|| cx.batch.as_ref().map(ToString::to_string))
    }
}
