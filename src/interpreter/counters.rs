//! What the groups of one launch know of each other through its counters.

use std::collections::{BTreeMap, HashMap};

/// What a group may assume of an earlier access, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// It was made. Enough to overwrite what it read, since a load is over once its value has been used.
    Made,
    /// It was released, and some group acquired it. Enough to overwrite what it wrote.
    Landed,
    /// Every signal on the way here released, and every wait acquired. Enough to read what it wrote.
    Visible,
}

/// For each counter, what a group knows of the accesses that came before its signals.
#[derive(Default)]
pub struct Knowledge(BTreeMap<i64, Order>);

#[derive(Default)]
struct Counter {
    count: u64,
    has_relaxed_signal: bool,
    /// What its signallers knew.
    knowledge: Knowledge,
}

#[derive(Default)]
pub struct Counters {
    by_word: HashMap<i64, Counter>,
    /// The counter that each group signalled, and the phase that began there.
    signals: HashMap<usize, (i64, usize)>,
}

impl Knowledge {
    fn learn(&mut self, word: i64, order: Order) {
        let known = self.0.entry(word).or_insert(order);
        *known = order.max(*known);
    }

    fn inherit(&mut self, other: &Self, at_most: Order) {
        other.0.iter().for_each(|(&word, &order)| self.learn(word, order.min(at_most)));
    }
}

impl Counters {
    pub fn signal(&mut self, word: i64, group: usize, phase: usize, releases: bool, own: &Knowledge) {
        assert!(self.signals.insert(group, (word, phase)).is_none(), "a group signals once");
        let counter = self.by_word.entry(word).or_default();
        counter.count += 1;
        counter.has_relaxed_signal |= !releases;
        counter.knowledge.inherit(own, Order::Visible);
    }

    /// Groups run in the order of their tickets, so a signal that has not come yet is a higher ticket's, or none.
    pub fn wait(&mut self, word: i64, signals: u64, waiters: u64, acquires: bool, own: &mut Knowledge) {
        let counter = self.by_word.entry(word).or_default();
        assert!(counter.count >= signals, "endless wait: only lower tickets may be awaited");
        counter.count = (counter.count + 1) % (signals + waiters);
        let is_fenced = acquires && !counter.has_relaxed_signal;
        own.learn(word, if is_fenced { Order::Visible } else { Order::Made });
        own.inherit(&counter.knowledge, if is_fenced { Order::Visible } else { Order::Landed });
    }

    /// What is known of another group's access. A signal says nothing of the accesses after it.
    pub fn order(&self, group: usize, phase: usize, own: &Knowledge) -> Option<Order> {
        let (word, _) = self.signals.get(&group).filter(|&&(_, signalled)| phase < signalled)?;
        own.0.get(word).copied()
    }

    pub fn finish(self, words: i64) {
        assert!(self.by_word.keys().all(|word| (1..words).contains(word)), "counters lie in their buffer");
        assert!(self.by_word.values().all(|counter| counter.count == 0), "a launch leaves its counters zero");
    }
}
