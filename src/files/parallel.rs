//! Spreads work on many files over the processor's cores.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::Result;

/// Below this, starting a thread costs more than it saves.
const ITEMS_PER_THREAD: usize = 16;

const WAITING_THREADS: usize = 16;

static THREADS: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(8));

/// Maps the items, in their order. Each thread gets a state of its own from `prepare`.
pub(super) fn map<Item: Sync, State, Output: Send>(
    items: &[Item],
    prepare: impl Fn() -> Result<State> + Sync,
    work: impl Fn(&State, &Item) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    let thread_count = items.len().div_ceil(ITEMS_PER_THREAD).min(*THREADS);
    map_on(thread_count, items, prepare, work)
}

/// Maps the items with work that mostly waits for the disk, which serves many requests in the time of one.
pub(super) fn map_waiting<Item: Sync, Output: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Output + Sync,
) -> Vec<Output> {
    let thread_count = items.len().min(WAITING_THREADS);
    map_on(thread_count, items, || Ok(()), |(), item| Ok(work(item))).expect("neither closure fails")
}

fn map_on<Item: Sync, State, Output: Send>(
    thread_count: usize,
    items: &[Item],
    prepare: impl Fn() -> Result<State> + Sync,
    work: impl Fn(&State, &Item) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let next = AtomicUsize::new(0);
    let take_items = || -> Result<Vec<(usize, Output)>> {
        let state = prepare()?;
        let mut done = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            match items.get(position) {
                Some(item) => done.push((position, work(&state, item)?)),
                None => return Ok(done),
            }
        }
    };
    thread::scope(|scope| {
        let others: Vec<_> = (1..thread_count).map(|_| scope.spawn(take_items)).collect();
        let mut done = take_items()?;
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        done.sort_unstable_by_key(|(position, _)| *position);
        Ok(done.into_iter().map(|(_, output)| output).collect())
    })
}
