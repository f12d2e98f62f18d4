//! The selected proposal, and what may be done with it.

use super::answers::{ask_to_approve, ask_to_decline, ask_to_withdraw};
use super::view::{proposal_cells, proposal_columns, summary_lines};
use crate::model::{ProposalState, State};
use crate::ops::BatchLine;
use crate::tui::command::{Command, Tab, Unavailable, unless};
use crate::tui::context::ScreenContext;
use crate::tui::loader::{AnyLoader, Loader};
use crate::tui::paint::{Canvas, ListCursor, Scroll, absence, changed_rows, key_hint, list_and_details};
use crate::tui::request::{Destination, Request};
use crate::tui::screen::{Need, Notice, Screen};
use crate::views::{ProposalReview, Signing};
use ratatui::layout::Rect;
use ratatui::text::Line;

const LIST: usize = 0;
const DETAILS: usize = 1;

/// All that a review depends on.
#[derive(Clone, PartialEq)]
struct ReviewKey {
    number: u64,
    state: ProposalState,
    batch: Option<BatchLine>,
    actor: String,
}

/// A review with its lines, which are too many to make for every frame.
struct ShownReview {
    review: ProposalReview,
    lines: Vec<Line<'static>>,
}

#[derive(Default)]
pub struct ApprovalsScreen {
    /// The number of the proposal under the cursor.
    selected: Option<u64>,
    shown: Loader<ReviewKey, ShownReview>,
    cursor: ListCursor,
    scroll: Scroll,
}

impl ApprovalsScreen {
    fn review(&self) -> Option<&ProposalReview> {
        self.shown.fresh().map(|shown| &shown.review)
    }

    fn position(&self, cx: &ScreenContext) -> Option<usize> {
        cx.proposals().iter().position(|it| Some(it.number) == self.selected)
    }
}

impl Screen for ApprovalsScreen {
    fn purpose(&self) -> &'static str {
        "A proposal changes nothing until a second person approves it."
    }

    fn loaders(&mut self) -> Vec<&mut dyn AnyLoader> {
        vec![&mut self.shown]
    }

    fn load(&mut self, cx: &ScreenContext) -> Request {
        let position = self.position(cx);
        if position.is_none() && self.selected.is_some() && cx.overview.is_pending() {
            // A proposal that has just been made is not listed yet, and no other may take its place.
            return Request::Nothing;
        }

        let of_current_batch = || cx.proposals().iter().position(|it| it.answer.is_none() && cx.is_current(&it.batch));
        self.cursor.at = position.or_else(of_current_batch).unwrap_or(0);
        let Some(proposal) = cx.proposals().get(self.cursor.at) else { return Request::Nothing };
        let number = proposal.number;
        self.selected = Some(number);

        let key =
            ReviewKey { number, state: proposal.state, batch: cx.line_of(&proposal.batch).cloned(), actor: cx.actor() };
        self.shown.want(&cx.workers, key, move |desk| {
            let review = ProposalReview::read(desk, desk.proposal(number)?)?;
            let mut lines = summary_lines(&review);
            lines.extend(changed_rows(&review.rows));
            Ok(ShownReview { review, lines })
        });
        Request::SelectBatch(proposal.batch.clone())
    }

    fn is_loading(&self, need: Need, _cx: &ScreenContext) -> bool {
        need != Need::Move && self.shown.is_pending()
    }

    fn why_not(&self, command: Command, cx: &ScreenContext) -> Unavailable {
        if !matches!(command, Command::Approve | Command::Decline | Command::Withdraw) {
            return None;
        }
        let Some(review) = self.review() else { return Some("no proposal is shown".into()) };
        let proposal = &review.proposal;
        if proposal.answer.is_some() {
            return Some(format!("proposal {} is already {}", proposal.number, proposal.state));
        }

        match (command, &review.signing) {
            (Command::Approve, Signing::Refused(why)) => Some(why.message.clone()),
            (Command::Approve, _) => review.stale().map(|why| why.message.clone()),
            (Command::Withdraw, _) => {
                unless(cx.workers.desk.actor.is(&proposal.author), "only its author may withdraw it")
            }
            _ => None,
        }
    }

    fn run(&mut self, command: Command, cx: &ScreenContext) -> Request {
        match (command, self.review()) {
            (Command::Move(step), _) if cx.focus == DETAILS => self.scroll.go(step),
            (Command::Move(step), _) => {
                self.cursor.go(step, cx.proposals().len());
                self.selected = cx.proposals().get(self.cursor.at).map(|it| it.number);
                self.scroll = Scroll::default();
            }
            (Command::Open, _) => return Request::Focus(DETAILS),
            (Command::Approve, Some(review)) => return ask_to_approve(review, cx.is_demo),
            (Command::Decline, Some(review)) => return ask_to_decline(review),
            (Command::Withdraw, Some(review)) => return ask_to_withdraw(review),
            _ => {}
        }
        Request::Nothing
    }

    fn draw(&self, canvas: &mut Canvas<'_>, area: Rect, cx: &ScreenContext) {
        let proposals = cx.proposals();
        let Some(selected) = self.position(cx).map(|at| &proposals[at]) else {
            let inner = canvas.pane(area, Some(LIST), "Proposals".into());
            let none = "Nothing has been proposed yet. Fixes are staged in Triage (`2`), and `p` there proposes them.";
            return canvas.text(inner, &[if cx.overview.is_pending() { absence(None) } else { key_hint(none) }]);
        };

        let [list, details] = list_and_details(area, proposals.len());
        let now = cx.now();
        let inner = canvas.pane(list, Some(LIST), "Proposals".into());
        canvas.table(inner, &self.cursor, proposals.len(), &proposal_columns(), &|at| {
            proposal_cells(&proposals[at], now)
        });

        let title = format!("Proposal {} · {}@{}", selected.number, selected.batch, selected.revision);
        let inner = canvas.pane(details, Some(DETAILS), title.into());
        match self.shown.last().filter(|(key, _)| key.number == selected.number) {
            Some((_, shown)) => canvas.sheet(inner, &shown.lines, &self.scroll),
            None => canvas.text(inner, &[absence(self.shown.error())]),
        }
    }

    fn next_step(&self, cx: &ScreenContext) -> Option<String> {
        let review = self.review()?;
        if review.proposal.state != ProposalState::Open {
            let is_ready = cx.line()?.state == State::Ready;
            return is_ready.then(|| "The batch is ready: `4` shows its release checklist.".into());
        }

        let text = match review.signing {
            _ if review.stale().is_some() => "It can no longer be approved: `d` declines it, `w` withdraws it.",
            Signing::Allowed => "Read the changes, then `a` approves or `d` declines.",
            _ if cx.is_demo => "Your own proposal needs a second person: `R` makes you the reviewer.",
            _ => "It waits for a second person, who reviews it here.",
        };
        Some(text.into())
    }

    fn panes(&self) -> Vec<usize> {
        vec![LIST, DETAILS]
    }

    fn selected_text(&self, _cx: &ScreenContext) -> Option<String> {
        self.selected.map(|number| number.to_string())
    }

    fn hear(&mut self, notice: &Notice, cx: &ScreenContext) {
        match notice {
            Notice::Going(Destination::Proposal(number)) => self.selected = Some(*number),
            // Whoever comes from another screen starts at the current batch's proposal.
            Notice::Going(to) if to.tab() == Tab::Approvals && cx.tab != Tab::Approvals => self.selected = None,
            _ => {}
        }
    }

    fn waiting(&self, cx: &ScreenContext) -> usize {
        cx.proposals().iter().take_while(|it| it.answer.is_none()).count()
    }
}
