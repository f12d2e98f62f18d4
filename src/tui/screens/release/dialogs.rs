//! The dialogs that publish and retract.

use super::view::{glyph, totals};
use crate::model::{BatchName, BatchRef, Pin};
use crate::support::count;
use crate::tui::paint::{labelled, refusal};
use crate::tui::popup::Dialog;
use crate::tui::request::Request;
use crate::views::{Bearing, ReleaseReview, Signing};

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
        let name = status.release.map_or(revision, |release| status.batch.at(Pin::Release(release.number)));
        Ok(Request::announce(format!("Published {name}.")))
    })
}

pub(super) fn ask_to_retract(batch: BatchName) -> Request {
    let warning = "Its file leaves the current releases, and its waiting proposals lapse. Its history stays. \
                   Only a new delivery brings it back.";
    Dialog::new(format!("Retract {batch}?"), vec![warning.into()]).ask("retract", "Reason", move |reason| {
        let batch = batch.clone();
        Request::task(move |desk| {
            let status = desk.retract(&batch, &reason)?;
            Ok(Request::announce(format!("Retracted {}.", status.batch)))
        })
    })
}
