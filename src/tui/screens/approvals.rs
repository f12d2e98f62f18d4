//! Approvals: exactly what each proposal would change, and the answer to it.

use super::{absence, list_and_details};
use crate::model::{Impact, ProposalState, State};
use crate::ops::BatchLine;
use crate::support::count;
use crate::tui::app::App;
use crate::tui::commands::{Unavailable, unless};
use crate::tui::jobs::Query;
use crate::tui::keys::Command;
use crate::tui::paint::{
    Canvas, Column, Cursor, Scroll, age, changes, impacts, key_hint, labelled, moment, outcome, refusal,
};
use crate::tui::popup::Dialog;
use crate::views::{Overview, Review, Signing};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

/// All that a review depends on: the proposal, its state, its batch and the actor.
type Reviewed = (u64, ProposalState, Option<BatchLine>, String);

#[derive(Default)]
pub struct Approvals {
    /// The proposal under the cursor.
    pub selected: Option<u64>,
    /// With the lines that show it.
    pub review: Query<Reviewed, (Review, Vec<Line<'static>>)>,
    cursor: Cursor,
    scroll: Scroll,
}

fn badge(state: ProposalState) -> Span<'static> {
    match state {
        ProposalState::Open => "◷ waiting".magenta(),
        ProposalState::Approved => "✓ approved".green(),
        ProposalState::Declined => "✗ declined".red(),
        other => format!("– {other}").dim(),
    }
}

/// Who wants what and why, and what it does to the money.
fn gist(review: &Review) -> Vec<Line<'static>> {
    let it = &review.proposal;
    let mut lines = Vec::from_iter(review.stale.iter().map(|error| refusal(error.message.clone())));
    lines.push(labelled("who", spans![it.author.clone(), format!(", {}", moment(it.at)).dim()]));
    lines.push(labelled("why", spans![it.reason.clone().bold()]));
    lines.push(labelled("what", it.summary.clone()));
    if let Some(answer) = &it.answer {
        let own = if answer.is_self { ", its own author" } else { "" };
        let reason = answer.reason.as_ref().map(|reason| format!("{reason}  ")).unwrap_or_default();
        lines.push(labelled(
            &answer.state.to_string(),
            spans![reason.bold(), format!("by {}{own}, {}", answer.by, moment(answer.at))],
        ));
    }
    lines.extend(review.outcome.as_ref().map_or_else(|| impacts(&it.impact), |(before, after)| outcome(before, after)));
    lines
}

impl App {
    fn review(&self) -> Option<&Review> {
        self.approvals.review.fresh().map(|shown| &shown.0)
    }

    pub(super) fn sync_approvals(&mut self, overview: &Overview) {
        let proposals = &overview.proposals;
        let selected = proposals.iter().position(|it| Some(it.number) == self.approvals.selected);
        if selected.is_none() && self.approvals.selected.is_some() && self.overview.is_pending() {
            // A proposal that has just been made is not listed yet, and no other may take its place.
            self.approvals.cursor.at = usize::MAX;
            return;
        }

        let own = || proposals.iter().position(|it| it.answer.is_none() && Some(&it.batch) == self.batch.as_ref());
        self.approvals.cursor.at = selected.or_else(own).unwrap_or(0);
        let Some(proposal) = proposals.get(self.approvals.cursor.at) else { return };
        let number = proposal.number;
        self.approvals.selected = Some(number);
        self.batch = Some(proposal.batch.clone());

        let key = (number, proposal.state, self.line().cloned(), self.actor());
        self.approvals.review.want(&self.workers, key, move |desk| {
            let review = desk.review_of(number)?;
            let lines = gist(&review).into_iter().chain(changes(&review.changes, &review.records)).collect();
            Ok((review, lines))
        });
    }

    pub(super) fn why_not_in_approvals(&self, command: Command) -> Unavailable {
        let review = match (command, self.review()) {
            (Command::Approve | Command::Decline | Command::Withdraw, Some(review)) => review,
            (Command::Approve | Command::Decline | Command::Withdraw, None) => {
                return Some("no proposal is shown".into());
            }
            _ => return None,
        };

        let proposal = &review.proposal;
        match (command, &review.signing) {
            _ if proposal.answer.is_some() => {
                Some(format!("proposal {} is already {}", proposal.number, proposal.state))
            }
            (Command::Approve, Signing::Refused(why)) => Some(why.message.clone()),
            (Command::Approve, _) => review.stale.as_ref().map(|error| error.message.clone()),
            (Command::Withdraw, _) => {
                unless(self.workers.desk.actor.is(&proposal.author), "only its author may withdraw it")
            }
            _ => None,
        }
    }

    pub(super) fn run_in_approvals(&mut self, command: Command) {
        match (command, self.overview().cloned(), self.approvals.review.fresh().cloned()) {
            (Command::Move(step), ..) if self.focus == 1 => self.approvals.scroll.go(step),
            (Command::Move(step), Some(overview), _) => {
                self.approvals.cursor.go(step, overview.proposals.len());
                self.approvals.selected = overview.proposals.get(self.approvals.cursor.at).map(|it| it.number);
                self.approvals.scroll = Scroll::default();
            }
            (Command::Open, ..) => self.focus = 1,
            (_, _, Some(shown)) => self.answer_proposal(command, &shown.0),
            _ => {}
        }
    }

    fn answer_proposal(&mut self, command: Command, review: &Review) {
        let number = review.proposal.number;
        let mut lines = gist(review);
        let is_own = review.signing == Signing::OnlyAsSelf;
        let subject = format!("proposal {number} on {}", review.proposal.batch);
        let approve = move |app: &mut Self| {
            app.act(
                move |desk| desk.approve(number, is_own),
                move |app, status| {
                    let next = if status.state == State::Ready { "ready: press 4 to publish it" } else { "still held" };
                    app.announce(format!("Approved. {}@{} is {next}.", status.batch, status.revision));
                },
            );
        };

        self.popup = match command {
            Command::Approve if is_own => {
                let instead = if self.is_demo {
                    "Press `Esc`, then `R` to become the reviewer."
                } else {
                    "Press `Esc` to leave it to a colleague."
                };
                let record = "If you work alone you may approve it yourself, which the log and the release's manifest will show.";
                lines.splice(
                    ..0,
                    [
                        refusal("This is your own proposal, and it needs a second person.".into()),
                        key_hint(&format!("{instead} {record}")),
                        Line::default(),
                    ],
                );
                Dialog::new(format!("Approve your own {subject}?"), lines).demand(
                    "approve it yourself",
                    "self",
                    approve,
                )
            }
            Command::Approve => Dialog::new(format!("Approve {subject}?"), lines).confirm("approve", approve),
            Command::Decline => {
                Dialog::new(format!("Decline {subject}?"), lines).ask("decline", "Reason", move |app, reason| {
                    let reason = reason.to_owned();
                    app.act(
                        move |desk| desk.decline(number, &reason),
                        |app, it| {
                            app.announce(format!("Declined. {} will see your reason in Triage.", it.author));
                        },
                    );
                })
            }
            Command::Withdraw => Dialog::new(format!("Withdraw {subject}?"), lines).confirm("withdraw", move |app| {
                app.act(move |desk| desk.withdraw(number), |app, _| app.announce("Withdrawn.".into()));
            }),
            _ => None,
        };
    }

    pub(super) fn next_step_in_approvals(&self) -> Option<String> {
        let review = self.review()?;
        let text = match (&review.signing, review.proposal.state) {
            (_, ProposalState::Open) if review.stale.is_some() => {
                "It can no longer be approved: `d` declines it, `w` withdraws it."
            }
            (Signing::Allowed, ProposalState::Open) => "Read the changes, then `a` approves or `d` declines.",
            (_, ProposalState::Open) if self.is_demo => {
                "Your own proposal needs a second person: `R` makes you the reviewer."
            }
            (_, ProposalState::Open) => "It waits for a second person, who reviews it here.",
            _ if self.line()?.state == State::Ready => "The batch is ready: `4` shows its release checklist.",
            _ => return None,
        };
        Some(text.into())
    }

    pub(super) fn draw_approvals(&self, canvas: &mut Canvas<'_>, area: Rect, overview: &Overview) {
        let proposals = &overview.proposals;
        let now = (self.workers.desk.clock)();
        let Some(selected) = proposals.get(self.approvals.cursor.at) else {
            let inner = canvas.pane(area, Some(0), "Proposals".into());
            let none = key_hint(
                "Nothing has been proposed yet. Fixes are staged in Triage (`2`), and `p` there proposes them.",
            );
            canvas.text(inner, &[if self.overview.is_pending() { absence(None) } else { none }]);
            return;
        };

        let [list, details] = list_and_details(area, proposals.len());
        let columns = [
            Column::number("#", 0),
            Column::text("batch", 0),
            Column::text("state", 1).at_least(10),
            Column::text("by", 2),
            Column::number("rows", 4),
            Column::number("moves", 5),
            Column::number("age", 3),
        ];

        let cells = |at: usize| {
            let it = &proposals[at];
            vec![
                it.number.to_string().into(),
                it.batch.to_string().into(),
                badge(it.state).into(),
                it.author.clone().into(),
                count(it.rows).into(),
                Impact::brief(&it.impact).into(),
                spans![age(it.at, now).dim()],
            ]
        };

        let inner = canvas.pane(list, Some(0), "Proposals".into());
        canvas.table(inner, (&self.approvals.cursor, proposals.len()), &columns, cells);
        let inner = canvas.pane(
            details,
            Some(1),
            format!("Proposal {} · {}@{}", selected.number, selected.batch, selected.revision).into(),
        );
        match self.approvals.review.last().filter(|((number, ..), _)| *number == selected.number) {
            Some((_, shown)) => canvas.sheet(inner, &shown.1, &self.approvals.scroll),
            None => canvas.text(inner, &[absence(self.approvals.review.error())]),
        }
    }
}
