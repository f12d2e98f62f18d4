//! Sorting and filtering of many 64-bit hashes. Both rely on their high bits being evenly spread.

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

/// Sorts in time that is linear in their number.
pub fn sort_hashes(hashes: &mut [u64]) {
    if hashes.len() < DIGITS / 2 {
        return hashes.sort_unstable();
    }

    let head = |hash: u64| (hash >> (64 - 2 * DIGIT_BITS)) as usize;
    let mut spare = vec![0; hashes.len()];
    group_by_digit::<DIGITS>(hashes, &mut spare, head);
    group_by_digit::<DIGITS>(&spare, hashes, |hash| head(hash) >> DIGIT_BITS);

    // Only hashes with the same head can still be out of order, and those are few.
    let mut next = 1;
    while let Some(ahead) = hashes[next - 1..].windows(2).position(|pair| pair[0] > pair[1]) {
        let at = next + ahead;
        let is_other = |hash: &u64| head(*hash) != head(hashes[at]);
        let start = hashes[..at].iter().rposition(is_other).map_or(0, |before| before + 1);
        next = hashes[at..].iter().position(is_other).map_or(hashes.len(), |after| at + after);
        hashes[start..next].sort_unstable();
    }
}

/// Copies `from` to `to` in the order of `digit % N`, and otherwise as they were. Returns where each digit's end.
#[inline]
pub fn group_by_digit<const N: usize>(from: &[u64], to: &mut [u64], digit: impl Fn(u64) -> usize) -> [usize; N] {
    let mut places = [0; N];
    from.iter().for_each(|&hash| places[digit(hash) % N] += 1);
    let mut total = 0;
    for place in &mut places {
        total += std::mem::replace(place, total);
    }

    for &hash in from {
        let place = &mut places[digit(hash) % N];
        to[*place] = hash;
        *place += 1;
    }
    places
}

/// A Bloom filter: it has every hash that was added, and seems to have under one in a hundred of the others.
///
/// It takes two to four bytes a hash, so it stays in the processor's cache where a set would not. The low 20 bits of a
/// hash do not count.
#[derive(Debug, Clone)]
pub struct HashFilter {
    /// A power of two.
    words: Vec<u64>,
}

impl HashFilter {
    const MAX_WORDS: usize = 1 << 23;

    pub fn with_room(hashes: usize) -> Self {
        Self { words: vec![0; (hashes / 4).clamp(512, Self::MAX_WORDS).next_power_of_two()] }
    }

    pub fn of(hashes: &[u64]) -> Self {
        let mut filter = Self::with_room(hashes.len());
        hashes.iter().for_each(|&hash| _ = filter.add(hash));
        filter
    }

    /// Says whether it seemed to have the hash already.
    #[inline]
    pub fn add(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        let before = self.words[word];
        self.words[word] = before | bits;
        before & bits == bits
    }

    #[inline]
    pub fn may_have(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.words[word] & bits == bits
    }

    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        let bit = |from: u32| 1 << ((hash >> from) % 64);
        ((hash >> 41) as usize & (self.words.len() - 1), bit(20) | bit(26) | bit(32))
    }
}

/// The hashes that stand more than once, each at least once.
pub fn repeated_hashes(hashes: &[u64]) -> Vec<u64> {
    let mut seen = HashFilter::with_room(hashes.len());
    let doubtful = HashFilter::of(&Vec::from_iter(hashes.iter().copied().filter(|&hash| seen.add(hash))));
    let mut candidates = Vec::from_iter(hashes.iter().copied().filter(|&hash| doubtful.may_have(hash)));
    sort_hashes(&mut candidates);
    candidates.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_sort_and_repeat_as_any_numbers_do() {
        let mut rng = fastrand::Rng::with_seed(5);
        for count in [0, 1, 1_023, 1_024, 20_000] {
            for mask in [u64::MAX, 0xff00_0000_0000_00ff, 0xfff] {
                let hashes = Vec::from_iter((0..count).map(|_| rng.u64(..) & mask));
                let mut expected = hashes.clone();
                expected.sort_unstable();
                let mut sorted = hashes.clone();
                sort_hashes(&mut sorted);
                assert_eq!(sorted, expected);

                let mut repeated = repeated_hashes(&hashes);
                repeated.dedup();
                let runs = expected.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
                assert_eq!(repeated, Vec::from_iter(runs.map(|run| run[0])));
            }
        }
    }

    #[test]
    fn a_filter_has_all_that_was_added_and_little_else() {
        let mut rng = fastrand::Rng::with_seed(6);
        let hashes = Vec::from_iter((0..16_000).map(|_| rng.u64(..)));
        let filter = HashFilter::of(&hashes);
        assert!(hashes.iter().all(|&hash| filter.may_have(hash)));
        assert!((0..10_000).filter(|_| filter.may_have(rng.u64(..))).count() < 100);
    }
}
