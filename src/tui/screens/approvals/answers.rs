//! The dialogs that answer a proposal.

use super::view::{part_lines, summary_lines};
use crate::model::State;
use crate::ops::Approval;
use crate::support::plural;
use crate::tui::paint::{changed_rows, key_hint, refusal};
use crate::tui::popup::Dialog;
use crate::tui::request::Request;
use crate::views::{PartReview, ProposalReview, Signing};
use ratatui::text::Line;
use std::collections::BTreeSet;

fn dialog(verb: &str, review: &ProposalReview, mut lines: Vec<Line<'static>>) -> Dialog {
    lines.extend(summary_lines(review));
    Dialog::new(format!("{verb} proposal {} on {}?", review.proposal.number, review.proposal.subject()), lines)
}

fn approve(number: u64, approval: Approval) -> Request {
    Request::task(move |desk| {
        let status = desk.approve_with(number, &approval)?;
        let proposal = desk.proposal(number)?;
        if proposal.reapplies.is_some() {
            let batches = desk.revisions_made_by(&proposal)?.len() as u64;
            let have = if batches == 1 { "has" } else { "have" };
            return Ok(Request::announce(format!(
                "Approved. {} {have} a new revision: press 4, then A, to publish.",
                plural(batches, "batch")
            )));
        }
        let next = if status.state == State::Ready { "ready: press 4 to publish it" } else { "still held" };
        let part = match approval.held_back.len() as u64 {
            0 => String::new(),
            rows => format!(", with {} returned", plural(rows, "row")),
        };
        Ok(Request::announce(format!("Approved{part}. {}@{} is {next}.", status.batch, status.revision)))
    })
}

pub(super) fn ask_to_approve(review: &ProposalReview, is_demo: bool) -> Request {
    let number = review.proposal.number;
    if review.signing != Signing::OnlyAsSelf {
        return dialog("Approve", review, Vec::new()).confirm("approve", approve(number, Approval::default()));
    }
    let approval = Approval { allow_self: true, ..Approval::default() };
    ask_to_approve_own(dialog("Approve your own", review, own_warning(is_demo)), number, approval)
}

fn own_warning(is_demo: bool) -> Vec<Line<'static>> {
    let instead = match is_demo {
        true => "Press `Esc`, then `R` to become the reviewer.",
        false => "Press `Esc` to leave it to a colleague.",
    };
    let alone = "If you work alone you may approve it yourself, which the log and the release's manifest will show.";
    vec![
        refusal("This is your own proposal, and it needs a second person.".into()),
        key_hint(&format!("{instead} {alone}")),
        Line::default(),
    ]
}

fn ask_to_approve_own(dialog: Dialog, number: u64, approval: Approval) -> Request {
    dialog.demand("approve it yourself", "self", move || approve(number, approval.clone()))
}

pub(super) fn ask_to_approve_part(
    review: &ProposalReview,
    held: &BTreeSet<u64>,
    part: &PartReview,
    is_demo: bool,
) -> Request {
    let number = review.proposal.number;
    let allow_self = review.signing == Signing::OnlyAsSelf;
    let mut lines = part_lines(review, held, Ok(part));
    let title = format!("Approve part of proposal {number} on {}?", review.proposal.batch);
    lines.extend(changed_rows(&part.rows));

    let held_back = held.clone();
    Dialog::new(title, lines).ask("approve the rest", "Why they are held back", move |reason| {
        let approval = Approval { allow_self, held_back: held_back.clone(), reason: Some(reason) };
        if !allow_self {
            return approve(number, approval);
        }
        ask_to_approve_own(
            Dialog::new(format!("Approve your own proposal {number}?"), own_warning(is_demo)),
            number,
            approval,
        )
    })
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
