//! Work on other threads. A [`Job`] runs once; a [`Query`] keeps running jobs until it has what is wanted now.

use crate::ops::Desk;
use crate::support::{Error, ErrorKind, Progress, Result};
use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// Starts jobs, each on a connection that no other is using.
pub struct Workers {
    /// Who acts, and on what clock.
    pub desk: Desk,
    idle: Arc<Mutex<Vec<Desk>>>,
    finished: Sender<()>,
}

/// How a job is watched and stopped.
#[derive(Clone)]
pub struct Handle {
    pub progress: Progress,
    pub started: Instant,
}

pub struct Job<T> {
    pub handle: Handle,
    result: Receiver<Result<T>>,
}

impl Workers {
    /// The receiver hears of it when a job has finished.
    pub fn new(desk: Desk) -> (Self, Receiver<()>) {
        let (finished, heard) = bounded(1);
        (Self { desk, idle: Arc::default(), finished }, heard)
    }

    pub fn start<T: Send + 'static>(&self, work: impl FnOnce(&Desk) -> Result<T> + Send + 'static) -> Job<T> {
        let mut desk = self.idle.lock().pop().unwrap_or_else(|| self.desk.detached());
        desk.actor = self.desk.actor.clone();
        desk.progress = Progress::default();
        let handle = Handle { progress: desk.progress.clone(), started: Instant::now() };
        let (sender, result) = bounded(1);
        let idle = self.idle.clone();
        let finished = self.finished.clone();
        std::thread::spawn(move || {
            let result = work(&desk);
            idle.lock().push(desk);
            sender.send(result).ok();
            finished.try_send(()).ok();
        });
        Job { handle, result }
    }
}

impl Handle {
    pub fn cancel(&self) {
        self.progress.cancel_flag().store(true, Ordering::Relaxed);
    }
}

impl<T> Job<T> {
    /// Its result, once. A panic in it goes on here, since the panic hook has already closed the screens.
    pub fn take(&self) -> Option<Result<T>> {
        match self.result.try_recv() {
            Err(TryRecvError::Disconnected) => std::panic::resume_unwind(Box::new(())),
            result => result.ok(),
        }
    }

    /// Cancels it, and waits for its next safe point.
    pub fn stop(self) {
        self.handle.cancel();
        self.result.recv().ok();
    }
}

/// Something that is read from the store by a key. One job runs at a time, and the latest key wins.
pub struct Query<K, V> {
    wanted: Option<K>,
    running: Option<(K, Job<V>)>,
    done: Option<(K, Result<Arc<V>>)>,
    /// Changes with every result, for the keys of queries that build on this one.
    pub serial: u64,
}

impl<K, V> Default for Query<K, V> {
    fn default() -> Self {
        Self { wanted: None, running: None, done: None, serial: 0 }
    }
}

impl<K: PartialEq + Clone, V: Send + 'static> Query<K, V> {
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

/// A query of any type, in the round in which the screens say what they want.
pub trait Round {
    /// Collects a finished job, and forgets what was wanted.
    fn begin(&mut self);
    /// Cancels a job that nobody asked for again, and returns the one that runs.
    fn end(&mut self) -> Option<Handle>;
}

impl<K: PartialEq, V> Round for Query<K, V> {
    fn begin(&mut self) {
        let was_wanted = |key: &K| self.wanted.as_ref() == Some(key);
        if let Some(result) = self.running.as_ref().and_then(|(_, job)| job.take())
            && let Some((key, _)) = self.running.take()
            && !result.as_ref().is_err_and(|error| error.kind == ErrorKind::Cancelled)
            && !self.done.as_ref().is_some_and(|(key, _)| was_wanted(key))
        {
            self.done = Some((key, result.map(Arc::new)));
            self.serial += 1;
        }
        self.wanted = None;
    }

    fn end(&mut self) -> Option<Handle> {
        let (key, job) = self.running.as_ref()?;
        if self.wanted.as_ref() != Some(key) {
            job.handle.cancel();
        }
        Some(job.handle.clone())
    }
}
