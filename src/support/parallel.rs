//! The one shape of parallel work here: blocks side by side, results in order, memory bounded.

use super::error::Result;
use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;
use std::thread;

/// More workers than this only queue at the one thread that writes.
const MAX_WORKERS: usize = 8;
/// Enough results to keep the workers busy while the consumer waits for the disk.
const MAX_IN_FLIGHT: usize = 24;

/// Maps one item, on any thread.
type Job<'a> = Box<dyn FnOnce() -> Result<Handover<'a>> + Send + 'a>;
/// Holds a job's result, and puts it where the consumer will look.
type Handover<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Maps `items` on every core, and hands each result to `consume` on this thread, in the items' order.
///
/// The first error, in that order, ends the work. A lone item starts no thread.
pub fn in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    map: impl Fn(T) -> Result<U> + Sync,
    mut consume: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let map = &map;
    let next_result = &Mutex::new(None);

    // The boxes hide `T` and `U`, so that the threads and channels are compiled once, not for every caller.
    let mut jobs = items.map(|item| -> Result<Job<'_>> {
        let item = item?;
        Ok(Box::new(move || {
            let result = map(item)?;
            Ok(Box::new(move || *next_result.lock() = Some(result)))
        }))
    });

    run_jobs(&mut jobs, &mut |hand_over| {
        hand_over();
        let result = next_result.lock().take();
        result.map_or(Ok(()), &mut consume)
    })
}

fn run_jobs<'a>(
    jobs: &mut (dyn Iterator<Item = Result<Job<'a>>> + Send),
    consume: &mut dyn FnMut(Handover<'a>) -> Result<()>,
) -> Result<()> {
    let mut jobs = jobs.peekable();
    let Some(first) = jobs.next().transpose()? else { return Ok(()) };
    if jobs.peek().is_none() {
        return consume(first()?);
    }

    let workers = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    thread::scope(|scope| {
        // Each job has a slot for its result. The jobs go to any worker, and the slots to the consumer in order.
        let (to_workers, queue) = bounded::<(Result<Job<'a>>, Sender<_>)>(workers);
        let (to_consumer, slots) = bounded(MAX_IN_FLIGHT);
        scope.spawn(move || {
            for job in std::iter::once(Ok(first)).chain(jobs) {
                let (fill, slot) = bounded(1);
                let is_last = job.is_err();
                if to_consumer.send(slot).is_err() || to_workers.send((job, fill)).is_err() || is_last {
                    break;
                }
            }
        });

        for _ in 0..workers {
            let queue = queue.clone();
            scope.spawn(move || queue.iter().try_for_each(|(job, fill)| fill.send(job.and_then(|run| run())).ok()));
        }
        drop(queue);

        // A slot closes unfilled only if its worker panicked, which the scope then passes on.
        slots.into_iter().map_while(|slot| slot.recv().ok()).try_for_each(|result| consume(result?))
    })
}
