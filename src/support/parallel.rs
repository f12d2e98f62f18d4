//! The one shape of parallel work here: blocks side by side, results in order, memory bounded.

use super::error::Result;
use crossbeam_channel::{Sender, bounded};
use std::thread;

/// More workers than this only queue at the one thread that writes.
const MAX_WORKERS: usize = 8;
/// Enough results to keep the workers busy while the consumer waits for the disk.
const MAX_IN_FLIGHT: usize = 24;

/// Maps `items` on every core, and hands each result to `consume` on this thread, in the items' order.
///
/// The first error, in that order, ends the work. A lone item starts no thread.
pub fn in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    map: impl Fn(T) -> Result<U> + Sync,
    mut consume: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let mut items = items.peekable();
    let Some(first) = items.next() else { return Ok(()) };
    if first.is_err() || items.peek().is_none() {
        return consume(map(first?)?);
    }

    let workers = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    thread::scope(|scope| {
        let (jobs, queue) = bounded::<(Result<T>, Sender<Result<U>>)>(workers);
        let (slots, results) = bounded(MAX_IN_FLIGHT);
        scope.spawn(move || {
            for item in std::iter::once(first).chain(items) {
                let (slot, result) = bounded(1);
                let is_last = item.is_err();
                if slots.send(result).is_err() || jobs.send((item, slot)).is_err() || is_last {
                    break;
                }
            }
        });
        for _ in 0..workers {
            let queue = queue.clone();
            let map = &map;
            scope.spawn(move || queue.iter().try_for_each(|(item, slot)| slot.send(item.and_then(map)).ok()));
        }
        drop(queue);
        // A slot closes unfilled only if its worker panicked, which the scope then passes on.
        results.into_iter().map_while(|result| result.recv().ok()).try_for_each(|result| consume(result?))
    })
}
