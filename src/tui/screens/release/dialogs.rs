//! The dialogs that publish and retract.

use super::view::{glyph, totals};
use crate::model::{BatchRef, Pin, Status};
use crate::ops::Desk;
use crate::support::{Result, count, list};
use crate::tui::paint::{labelled, refusal};
use crate::tui::popup::Dialog;
use crate::tui::request::Request;
use crate::views::{Bearing, ReleaseReview, Signing, holes_in_words};

pub(super) fn ask_to_publish(review: &ReleaseReview, actor: String) -> Request {
    let status = &review.status;
    let is_own = review.signing == Signing::OnlyAsSelf;

    let mut lines = Vec::new();
    if is_own {
        let warning = "You delivered this yourself, in place of an earlier file, so it needs a second person. \
                       If you work alone you may sign it, which the log and the manifest will show.";
        lines.push(refusal(warning.into()));
    }
    lines.push(labelled("rows", count(status.rows.accepted)));
    lines.extend(totals(status));
    for item in review.checklist.iter().filter(|item| item.bearing() == Bearing::Notice) {
        lines.push(labelled("note", spans![glyph(item), format!(" {}: {}", item.name(), item.text())]));
    }
    lines.push(labelled("signed by", actor));

    // It names the revision, so that no later one is signed unseen.
    let shown = status.batch.at(Pin::Revision(status.revision));
    let word = if is_own { "self" } else { "publish" };
    Dialog::new(format!("Publish {shown}?"), lines).demand("publish", word, move || publish(shown.clone(), is_own))
}

fn publish(revision: BatchRef, is_own: bool) -> Request {
    Request::task(move |desk| {
        let status = desk.publish(&revision, is_own, false)?;
        let name = status.release.as_ref().map_or(revision, |release| status.batch.at(Pin::Release(release.number)));
        tell(desk, format!("Published {name}."), &status)
    })
}

/// The news of a release or retraction, with any holes that the dataset has after it.
fn tell(desk: &Desk, news: String, changed: &Status) -> Result<Request> {
    Ok(match desk.holes_after(changed)?.as_slice() {
        [] => Request::announce(news),
        holes => Request::refuse(format!("{news} Now {}.", holes_in_words(holes))),
    })
}

pub(super) fn ask_to_retract(review: &ReleaseReview) -> Request {
    let batch = review.status.batch.clone();
    let warning = "Its file leaves the current releases, and its waiting proposals lapse. Its history stays. \
                   Only a new delivery brings it back.";
    let mut lines = vec![warning.into()];
    if !review.relied_on_by.is_empty() {
        lines.push(refusal(format!(
            "It has rows of {}, which will not be complete without it.",
            list(&review.relied_on_by)
        )));
    }
    Dialog::new(format!("Retract {batch}?"), lines).ask("retract", "Reason", move |reason| {
        let batch = batch.clone();
        Request::task(move |desk| {
            let status = desk.retract(&batch, &reason)?;
            tell(desk, format!("Retracted {}.", status.batch), &status)
        })
    })
}
