//! Publishing all that is ready.

use super::conditions::{PublishOptions, publishable};
use super::rejudge::gates_failing_now;
use crate::model::{BatchRef, GateKind, Pin, State, Status};
use crate::ops::desk::Desk;
use crate::store::{ReleasedRevision, Restated, sort_batches};
use crate::support::{ErrorKind, Result};

impl Desk {
    /// The latest revisions of a dataset's ready batches, earliest batch first, as later ones are checked against it.
    pub fn ready_batches(&self, dataset: &str) -> Result<Vec<BatchRef>> {
        let batches = sort_batches(self.dataset(dataset)?, |it| &it.name);
        let ready = batches.iter().filter(|it| it.state() == State::Ready);
        Ok(ready.map(|it| it.name.at(Pin::Revision(it.revision))).collect())
    }

    /// Publishes revisions in turn, and hands on how each went. One that is refused does not stop the others.
    pub fn publish_each(
        &self,
        revisions: &[BatchRef],
        options: PublishOptions,
        each: &mut dyn FnMut(&BatchRef, Result<Status>),
    ) -> Result<()> {
        self.require_reviewer(options.allow_self)?;
        // One may have to wait for a later one, which takes over its rows or its name.
        let mut waiting = Vec::from_iter(revisions);
        loop {
            let mut refused = Vec::new();
            for &revision in &waiting {
                match self.publish_with(revision, options) {
                    Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                    Err(error) if error.kind == ErrorKind::Unfit => refused.push((revision, error)),
                    result => each(revision, result),
                }
            }
            if refused.len() == waiting.len() {
                // A later one may have to give up a row before an earlier one takes it, and yet look back to that one.
                let coming = self.waiting_on_each_other(&waiting, options)?;
                for at in (0..refused.len()).rev().filter(|_| coming.revisions.len() > 1) {
                    let revision = refused[at].0;
                    if !coming.replaced.contains(&revision.batch) {
                        continue;
                    }
                    match self.publish_ahead_of(revision, options, Some(&coming)) {
                        Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                        Err(error) if error.kind == ErrorKind::Unfit => continue,
                        result => each(revision, result),
                    }
                    refused.remove(at);
                }
            }
            if refused.len() == waiting.len() {
                refused.into_iter().for_each(|(revision, error)| each(revision, Err(error)));
                return Ok(());
            }
            waiting = refused.into_iter().map(|(revision, _)| revision).collect();
        }
    }

    /// Those that were read again under another contract, and that only other batches' releases stand in the way of.
    fn waiting_on_each_other(&self, revisions: &[&BatchRef], options: PublishOptions) -> Result<Restated> {
        let mut coming = Restated::default();
        for revision in revisions.iter().filter(|it| publishable(self, it, options).is_ok()) {
            let snapshot = self.snapshot(revision)?;
            if snapshot.reader.delivery.read_again.is_none() || !snapshot.contract().looks_back() {
                continue;
            }
            let gates = gates_failing_now(self, &snapshot)?;
            if gates.iter().all(|gate| matches!(gate.kind, GateKind::Unique | GateKind::Previous)) {
                let name = revision.batch.clone();
                coming.replaced.insert(name.clone());
                coming.revisions.push(ReleasedRevision::unnumbered(
                    name,
                    snapshot.status.revision,
                    snapshot.revision.delivery,
                ));
            }
        }
        Ok(coming)
    }
}
