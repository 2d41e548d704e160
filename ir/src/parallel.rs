//! Two ways to keep all cores busy with items of very different sizes, as a module's functions are.

use std::cmp::Reverse;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Maps the items on all cores, and returns the results in their order.
///
/// The heaviest are begun first, so that no core is left alone with one at the end.
pub fn map_heaviest_first<Item: Send, T: Send>(
    items: impl IntoIterator<Item = Item>,
    weight: impl Fn(&Item) -> usize,
    work: impl Fn(Item) -> T + Sync,
) -> impl Iterator<Item = T> {
    let items: Vec<Item> = items.into_iter().collect();
    let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
    let mut tasks: Vec<_> = items.into_iter().zip(&mut results).collect();
    // Items of like weight keep their order, and so their locality.
    tasks.sort_by_cached_key(|(item, _)| Reverse(weight(item).checked_ilog2()));
    match tasks.len() {
        1 => tasks.into_iter().for_each(|(item, result)| *result = Some(work(item))),
        _ => tasks.into_iter().par_bridge().for_each(|(item, result)| *result = Some(work(item))),
    }
    results.into_iter().map(|result| result.expect("every task has run"))
}

/// Makes a product of each item on all cores, and consumes the products in order as soon as they are there.
pub(crate) fn stream<Item: Sync, T: Send, E: Send>(
    items: &[Item],
    make: impl Fn(&Item) -> T + Sync,
    consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (ready, consumer) = (Mutex::new(FxHashMap::default()), Mutex::new((0, consume)));
    // A thread that finds the consumer busy goes on to the next item.
    let catch_up = || {
        let Some(mut consumer) = consumer.try_lock() else { return Ok(()) };
        let (next, consume) = &mut *consumer;
        while let Some(product) = { ready.lock().remove(next) } {
            consume(product)?;
            *next += 1;
        }
        Ok(())
    };
    items.iter().enumerate().par_bridge().try_for_each(|(place, item)| {
        let product = make(item);
        ready.lock().insert(place, product);
        catch_up()
    })?;
    catch_up()
}
