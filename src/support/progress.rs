//! How far long work has come, and a way to stop it.

use super::error::{Error, Result};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// One stage of long work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stage {
    /// What is being done.
    pub label: &'static str,
    /// How much of it is done.
    pub done: u64,
    /// How much there is, in the same unit; 0 if unknown.
    pub total: u64,
}

/// Shared between the work, which advances it, and a front end, which shows and may cancel it.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    stage: Arc<Mutex<Option<Stage>>>,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    pub(crate) fn begin(&self, label: &'static str, total: u64) {
        *self.stage.lock() = Some(Stage { label, done: 0, total });
    }

    /// One that is cancelled with this one, but whose stages nobody sees.
    pub(crate) fn unseen(&self) -> Self {
        Self { stage: Arc::default(), cancelled: self.cancelled.clone() }
    }

    /// Starts another pass of the same stage.
    pub(crate) fn restart(&self, total: u64) {
        let mut stage = self.stage.lock();
        *stage = Some(Stage { label: stage.map_or("reading", |stage| stage.label), done: 0, total });
    }

    /// Counts work as done, and fails once the work is cancelled.
    pub(crate) fn advance(&self, amount: u64) -> Result<()> {
        if let Some(stage) = self.stage.lock().as_mut() {
            stage.done += amount;
        }
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// The stage that the work is in.
    pub fn stage(&self) -> Option<Stage> {
        *self.stage.lock()
    }

    /// The flag that stops the work at its next safe point, for a key or a signal handler to set.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }
}
