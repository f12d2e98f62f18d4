//! Reading from the store without waiting for it.

use super::jobs::{Job, JobHandle, Workers};
use crate::ops::Desk;
use crate::support::{Error, ErrorKind, Result};
use std::sync::Arc;

/// Something that is read from the store by a key. One job runs at a time, and the latest key wins.
pub struct Loader<K, V> {
    wanted: Option<K>,
    running: Option<(K, Job<V>)>,
    done: Option<(K, Result<Arc<V>>)>,
    /// Changes with every result, for the keys of loaders that build on this one.
    pub serial: u64,
}

impl<K, V> Default for Loader<K, V> {
    fn default() -> Self {
        Self { wanted: None, running: None, done: None, serial: 0 }
    }
}

impl<K: PartialEq + Clone, V: Send + 'static> Loader<K, V> {
    /// Says what is to be shown now. `work` is run only if that is not there yet.
    pub fn want(&mut self, workers: &Workers, key: K, work: impl FnOnce(&Desk) -> Result<V> + Send + 'static) {
        self.wanted = Some(key.clone());
        if self.is_pending() && self.running.is_none() {
            self.running = Some((key, workers.start(work)));
        }
    }

    /// Whether something is wanted that has not come yet.
    pub fn is_pending(&self) -> bool {
        self.wanted.is_some() && self.answer().is_none()
    }

    fn answer(&self) -> Option<&Result<Arc<V>>> {
        self.done.as_ref().filter(|(key, _)| Some(key) == self.wanted.as_ref()).map(|(_, result)| result)
    }

    /// What is wanted now.
    pub fn fresh(&self) -> Option<&Arc<V>> {
        self.answer()?.as_ref().ok()
    }

    /// Why that could not be had.
    pub fn error(&self) -> Option<&Error> {
        self.answer()?.as_ref().err()
    }

    /// What came last, to be shown until the next comes.
    pub fn last(&self) -> Option<(&K, &Arc<V>)> {
        self.done.as_ref().and_then(|(key, result)| Some((key, result.as_ref().ok()?)))
    }

    /// Puts a newer value in place of the last, or with `None` has it read again.
    pub fn replace(&mut self, value: Option<V>) {
        self.done = self.done.take().zip(value).map(|((key, _), value)| (key, Ok(Arc::new(value))));
        self.serial += 1;
    }
}

/// A loader of any type, in the round in which the screens say what they want.
pub trait AnyLoader {
    /// Collects a finished job, and forgets what was wanted.
    fn begin(&mut self);
    /// Cancels a job that nobody asked for again, and returns the one that runs.
    fn end(&mut self) -> Option<JobHandle>;
}

impl<K: PartialEq, V: 'static> AnyLoader for Loader<K, V> {
    fn begin(&mut self) {
        let wanted = self.wanted.take();
        let Some(result) = self.running.as_ref().and_then(|(_, job)| job.take()) else { return };
        let Some((key, _)) = self.running.take() else { return };

        let is_cancelled = result.as_ref().is_err_and(|error| error.kind == ErrorKind::Cancelled);
        let has_wanted = self.done.as_ref().is_some_and(|(done, _)| Some(done) == wanted.as_ref());
        if !is_cancelled && !has_wanted {
            self.done = Some((key, result.map(Arc::new)));
            self.serial += 1;
        }
    }

    fn end(&mut self) -> Option<JobHandle> {
        let (key, job) = self.running.as_ref()?;
        if self.wanted.as_ref() != Some(key) {
            job.handle.cancel();
        }
        Some(job.handle.clone())
    }
}

impl<K, V> Drop for Loader<K, V> {
    fn drop(&mut self) {
        if let Some((_, job)) = &self.running {
            job.handle.cancel();
        }
    }
}
