//! Work on other threads.

use crate::ops::Desk;
use crate::support::{Progress, Result};
use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};
use parking_lot::Mutex;
use std::any::Any;
use std::marker::PhantomData;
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
pub struct JobHandle {
    pub progress: Progress,
    pub started: Instant,
}

/// What a job gives, whatever its type, so that the thread and the channel are compiled once.
type JobOutput = Result<Box<dyn Any + Send>>;

/// Work that runs once, and gives a `T`.
pub struct Job<T> {
    pub handle: JobHandle,
    result: Receiver<JobOutput>,
    gives: PhantomData<fn() -> T>,
}

impl Workers {
    /// The receiver hears of it when a job has finished.
    pub fn new(desk: Desk) -> (Self, Receiver<()>) {
        let (finished, heard) = bounded(1);
        (Self { desk, idle: Arc::default(), finished }, heard)
    }

    pub fn start<T: Send + 'static>(&self, work: impl FnOnce(&Desk) -> Result<T> + Send + 'static) -> Job<T> {
        let (handle, result) = self.spawn(Box::new(|desk| Ok(Box::new(work(desk)?))));
        Job { handle, result, gives: PhantomData }
    }

    fn spawn(&self, work: Box<dyn FnOnce(&Desk) -> JobOutput + Send>) -> (JobHandle, Receiver<JobOutput>) {
        let mut desk = self.idle.lock().pop().unwrap_or_else(|| self.desk.detached());
        desk.actor = self.desk.actor.clone();
        desk.progress = Progress::default();
        let handle = JobHandle { progress: desk.progress.clone(), started: Instant::now() };

        let (sender, result) = bounded(1);
        let idle = self.idle.clone();
        let finished = self.finished.clone();
        std::thread::spawn(move || {
            let result = work(&desk);
            idle.lock().push(desk);
            sender.send(result).ok();
            finished.try_send(()).ok();
        });
        (handle, result)
    }
}

impl JobHandle {
    pub fn cancel(&self) {
        self.progress.cancel_flag().store(true, Ordering::Relaxed);
    }
}

impl<T: 'static> Job<T> {
    /// Its result, once. A panic in it goes on here, since the panic hook has already closed the screens.
    pub fn take(&self) -> Option<Result<T>> {
        match self.result.try_recv() {
            Err(TryRecvError::Disconnected) => std::panic::resume_unwind(Box::new(())),
            Err(TryRecvError::Empty) => None,
            Ok(Err(error)) => Some(Err(error)),
            Ok(Ok(output)) => output.downcast().ok().map(|output| Ok(*output)),
        }
    }

    /// Cancels it, and waits for its next safe point.
    pub fn stop(self) {
        self.handle.cancel();
        self.result.recv().ok();
    }
}
