//! Publishing all that is ready.

use super::conditions::PublishOptions;
use crate::model::{BatchRef, Pin, State, Status};
use crate::ops::desk::Desk;
use crate::store::sort_batches;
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
                refused.into_iter().for_each(|(revision, error)| each(revision, Err(error)));
                return Ok(());
            }
            waiting = refused.into_iter().map(|(revision, _)| revision).collect();
        }
    }
}
