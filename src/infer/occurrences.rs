//! Counts that add up from piece to piece, and stay small.

const MAX_TALLIED: usize = 24;

/// How often each of the first few distinct texts came.
#[derive(Default, Clone)]
pub(super) struct Occurrences {
    pub counts: Vec<(String, u64)>,
    /// Whether there were others.
    pub is_partial: bool,
}

impl Occurrences {
    pub fn add(&mut self, text: &str, times: u64) {
        if let Some((_, count)) = self.counts.iter_mut().find(|(known, _)| known == text) {
            *count += times;
        } else if self.counts.len() < MAX_TALLIED && text.len() <= 100 {
            self.counts.push((text.into(), times));
        } else {
            self.is_partial = true;
        }
    }

    pub fn merge(&mut self, later: &Self) {
        later.counts.iter().for_each(|(text, times)| self.add(text, *times));
        self.is_partial |= later.is_partial;
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.counts.iter().map(|(text, _)| text.as_str())
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    pub fn commonest(&self) -> Option<(&str, u64)> {
        self.counts.iter().rev().max_by_key(|(_, count)| count).map(|(text, count)| (text.as_str(), *count))
    }
}

pub(super) fn add_counts(counts: &mut [u64], more: &[u64]) {
    counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
}
