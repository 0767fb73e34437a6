//! A bounded cache whose values are made once, even when threads ask at the same time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use super::lock;
use crate::error::Result;

/// Keeps the `CAPACITY` values that were asked for last.
pub(super) struct Cache<K, V, const CAPACITY: usize> {
    entries: Mutex<Entries<K, V>>,
}

struct Entries<K, V> {
    by_key: HashMap<K, Entry<V>>,
    clock: u64,
}

struct Entry<V> {
    /// Locked while the value is made, so that only those who want the same key wait.
    value: Arc<Mutex<Option<V>>>,
    last_use: u64,
}

impl<K: Clone + Eq + Hash, V: Clone, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub fn len(&self) -> usize {
        lock(&self.entries).by_key.len()
    }

    pub fn has(&self, key: &K) -> bool {
        lock(&self.entries).by_key.contains_key(key)
    }

    /// A failure is not kept.
    pub fn get_or_make(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let cell = lock(&self.entries).touch(key);
        let mut value = lock(&cell);
        if let Some(known) = &*value {
            return Ok(known.clone());
        }
        let made = make();
        let mut entries = lock(&self.entries);
        match &made {
            Ok(made) => {
                *value = Some(made.clone());
                entries.shrink_to(CAPACITY);
            }
            Err(_) => drop(entries.by_key.remove(key)),
        }
        made
    }
}

impl<K: Clone + Eq + Hash, V> Entries<K, V> {
    fn touch(&mut self, key: &K) -> Arc<Mutex<Option<V>>> {
        self.clock += 1;
        let entry = self.by_key.entry(key.clone()).or_insert_with(|| Entry { value: Arc::default(), last_use: 0 });
        entry.last_use = self.clock;
        entry.value.clone()
    }

    fn shrink_to(&mut self, capacity: usize) {
        while self.by_key.len() > capacity {
            let oldest = self.by_key.values().map(|entry| entry.last_use).min();
            self.by_key.retain(|_, entry| Some(entry.last_use) != oldest);
        }
    }
}

impl<K, V, const CAPACITY: usize> Default for Cache<K, V, CAPACITY> {
    fn default() -> Self {
        Self { entries: Mutex::new(Entries { by_key: HashMap::new(), clock: 0 }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn evicts_what_was_used_longest_ago_and_keeps_no_failure() {
        let cache = Cache::<u32, u32, 2>::default();
        let is_made = |key: u32| {
            let mut made = false;
            let make = || {
                made = true;
                Ok(key)
            };
            assert_eq!(cache.get_or_make(&key, make).unwrap(), key);
            made
        };
        assert_eq!([1, 2, 1, 3].map(is_made), [true, true, false, true]);
        assert!(cache.get_or_make(&4, || Err(Error::Timeout)).is_err());
        assert_eq!([1, 3, 2].map(is_made), [false, false, true]);
        assert_eq!(cache.len(), 2);
    }
}
