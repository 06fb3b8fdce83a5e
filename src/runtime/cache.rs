//! A bounded cache that forgets what was used least recently, and makes each value once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::lock::lock;
use crate::error::Result;

struct Entry<V> {
    value: Arc<OnceCell<Arc<V>>>,
    bytes: u64,
    last_use: u64,
}

struct Entries<K, V> {
    map: HashMap<K, Entry<V>>,
    clock: u64,
}

pub struct Cache<K, V> {
    entries: Mutex<Entries<K, V>>,
    max_count: usize,
    max_bytes: u64,
}

impl<K: Clone + Eq + Hash, V> Cache<K, V> {
    pub fn new(max_count: usize, max_bytes: u64) -> Self {
        Self { entries: Mutex::new(Entries { map: HashMap::new(), clock: 0 }), max_count, max_bytes }
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        lock(&self.entries).touch(key)?.value.get().cloned()
    }

    /// Threads that ask for one key wait for the first; other keys go on. A failure is not remembered.
    pub fn get_or_make(&self, key: &K, bytes: u64, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        if bytes > self.max_bytes {
            return make().map(Arc::new);
        }
        let mut evicted = Vec::new();
        let mut entries = lock(&self.entries);
        let cell = match entries.touch(key) {
            Some(entry) => entry.value.clone(),
            None => {
                let entry = Entry { value: Arc::default(), bytes, last_use: entries.clock };
                let cell = entry.value.clone();
                entries.map.insert(key.clone(), entry);
                while entries.map.len() > self.max_count || entries.bytes() > self.max_bytes {
                    evicted.push(entries.remove_oldest());
                }
                cell
            }
        };
        // Releasing a value calls the driver, so it happens outside the lock.
        drop(entries);
        drop(evicted);
        cell.get_or_try_init(|| make().map(Arc::new)).cloned()
    }

    pub fn remove(&self, key: &K) {
        let _released_after_the_lock = lock(&self.entries).map.remove(key);
    }

    pub fn clear(&self) {
        let _released_after_the_lock = std::mem::take(&mut lock(&self.entries).map);
    }
}

impl<K: Clone + Eq + Hash, V> Entries<K, V> {
    fn touch(&mut self, key: &K) -> Option<&Entry<V>> {
        self.clock += 1;
        let entry = self.map.get_mut(key)?;
        entry.last_use = self.clock;
        Some(entry)
    }

    fn bytes(&self) -> u64 {
        self.map.values().map(|entry| entry.bytes).sum()
    }

    fn remove_oldest(&mut self) -> Option<Entry<V>> {
        let oldest = self.map.iter().min_by_key(|(_, entry)| entry.last_use)?.0.clone();
        self.map.remove(&oldest)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::error::failure;

    fn held(cache: &Cache<u32, u32>) -> Vec<u32> {
        (0..10).filter(|key| cache.get(key).is_some()).collect()
    }

    #[test]
    fn forgets_the_least_recently_used_by_count_and_by_bytes() {
        let cache = Cache::new(3, 100);
        let add = |key, bytes| assert_eq!(*cache.get_or_make(&key, bytes, || Ok(key)).unwrap(), key);
        [0, 1, 2, 0, 3].into_iter().for_each(|key| add(key, 10));
        assert_eq!(held(&cache), [0, 2, 3]);
        add(4, 85);
        assert_eq!(held(&cache), [3, 4]);
        add(5, 101);
        assert_eq!(held(&cache), [3, 4]);
    }

    #[test]
    fn makes_a_value_once_and_forgets_failures() {
        let (cache, made) = (Cache::new(3, 100), AtomicUsize::new(0));
        assert!(cache.get_or_make(&0, 1, || Err(failure!(OUT_OF_RESOURCES, "not now"))).is_err());
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope
                    .spawn(|| cache.get_or_make(&0, 1, || Ok(made.fetch_add(1, Ordering::Relaxed))).unwrap());
            }
        });
        assert_eq!(made.into_inner(), 1);
    }
}
