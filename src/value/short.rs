//! Equality of cells, most of which are so short that calling `memcmp` costs more than comparing them.

use std::hash::{Hash, Hasher};

#[derive(Debug, Clone, Copy, Default)]
pub struct Short<'a> {
    text: &'a [u8],
    start: u64,
}

impl<'a> Short<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, start: first_word(text) }
    }

    /// The first `length` bytes of `text`. With more of it to load, no step depends on the length.
    #[inline(always)]
    pub fn start_of(text: &'a [u8], length: usize) -> Self {
        let Some(word) = text.first_chunk() else { return Self::new(&text[..length]) };
        let mask = u64::MAX.unbounded_shr(8 * 8u32.saturating_sub(length as u32));
        Self { text: &text[..length], start: u64::from_le_bytes(*word) & mask }
    }

    /// A number below 64 that tends to differ between short texts.
    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.start.wrapping_add(self.text.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize
    }
}

impl PartialEq for Short<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let length = self.text.len();
        let starts_alike = (length == other.text.len()) & (self.start == other.start);
        match length {
            0..=8 => starts_alike,
            9..=16 => starts_alike & (self.text.last_chunk::<8>() == other.text.last_chunk()),
            _ => starts_alike && self.text == other.text,
        }
    }
}

impl Eq for Short<'_> {}

impl Hash for Short<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.text.len() <= 8 { state.write_u64(self.start) } else { state.write(self.text) }
    }
}

/// The first eight bytes, the first of them in the lowest place, padded with zeros.
#[inline(always)]
fn first_word(text: &[u8]) -> u64 {
    match (text.first_chunk(), text.first_chunk().zip(text.last_chunk())) {
        (Some(eight), _) => u64::from_le_bytes(*eight),
        (_, Some((head, tail))) => {
            u64::from(u32::from_le_bytes(*head)) | u64::from(u32::from_le_bytes(*tail)) << (8 * (text.len() - 4))
        }
        _ if text.is_empty() => 0,
        _ => [0, text.len() / 2, text.len() - 1].into_iter().fold(0, |word, at| word | u64::from(text[at]) << (8 * at)),
    }
}

/// `a < b`, without a call where both have the same short length, as running ids do.
#[inline(always)]
pub fn is_before(a: &[u8], b: &[u8]) -> bool {
    let words = |text: &[u8]| {
        Some(
            u128::from(u64::from_be_bytes(*text.first_chunk()?)) << 64
                | u128::from(u64::from_be_bytes(*text.last_chunk()?)),
        )
    };
    match words(a).zip(words(b)).filter(|_| a.len() == b.len() && a.len() <= 16) {
        Some((a, b)) => a < b,
        None => a < b,
    }
}

#[test]
fn short_comparisons_agree_with_the_plain_ones() {
    let texts: Vec<Vec<u8>> = (0..20)
        .flat_map(|length| (0..=length).map(move |at| (0..length).map(|it| 0x7f + u8::from(it == at)).collect()))
        .collect();
    for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
        assert_eq!((is_before(a, b), Short::new(a) == Short::new(b)), (a < b, a == b));
        assert_eq!(Short::start_of(&[a.as_slice(), b].concat(), a.len()) == Short::new(b), a == b);
    }
}
