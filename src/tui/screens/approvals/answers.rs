//! The dialogs that answer a proposal.

use super::view::summary_lines;
use crate::model::State;
use crate::tui::paint::{key_hint, refusal};
use crate::tui::popup::Dialog;
use crate::tui::request::Request;
use crate::views::{ProposalReview, Signing};
use ratatui::text::Line;

fn dialog(verb: &str, review: &ProposalReview, mut lines: Vec<Line<'static>>) -> Dialog {
    lines.extend(summary_lines(review));
    Dialog::new(format!("{verb} proposal {} on {}?", review.proposal.number, review.proposal.batch), lines)
}

fn approve(number: u64, is_own: bool) -> Request {
    Request::task(move |desk| {
        let status = desk.approve(number, is_own)?;
        let next = if status.state == State::Ready { "ready: press 4 to publish it" } else { "still held" };
        Ok(Request::announce(format!("Approved. {}@{} is {next}.", status.batch, status.revision)))
    })
}

pub(super) fn ask_to_approve(review: &ProposalReview, is_demo: bool) -> Request {
    let number = review.proposal.number;
    if review.signing != Signing::OnlyAsSelf {
        return dialog("Approve", review, Vec::new()).confirm("approve", approve(number, false));
    }

    let instead = match is_demo {
        true => "Press `Esc`, then `R` to become the reviewer.",
        false => "Press `Esc` to leave it to a colleague.",
    };
    let alone = "If you work alone you may approve it yourself, which the log and the release's manifest will show.";
    let warning = vec![
        refusal("This is your own proposal, and it needs a second person.".into()),
        key_hint(&format!("{instead} {alone}")),
        Line::default(),
    ];
    dialog("Approve your own", review, warning).demand("approve it yourself", "self", move || approve(number, true))
}

pub(super) fn ask_to_decline(review: &ProposalReview) -> Request {
    let number = review.proposal.number;
    dialog("Decline", review, Vec::new()).ask("decline", "Reason", move |reason| {
        Request::task(move |desk| {
            let proposal = desk.decline(number, &reason)?;
            Ok(Request::announce(format!("Declined. {} will see your reason in Triage.", proposal.author)))
        })
    })
}

pub(super) fn ask_to_withdraw(review: &ProposalReview) -> Request {
    let number = review.proposal.number;
    let withdraw = Request::task(move |desk| desk.withdraw(number).map(|_| Request::announce("Withdrawn.")));
    dialog("Withdraw", review, Vec::new()).confirm("withdraw", withdraw)
}
