//! Text values that are stored as places in their block's delivered text, where that has the same bytes.

use super::column::{Column, Texts};
use super::rows::{Block, TextSpan};
use crate::source::Span;
use std::ops::Range;
use wide::u8x32;

impl TextSpan {
    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// For each row, where its last span ended. A span is stored by its distance from there, which hardly varies.
#[derive(Clone)]
pub(super) struct Cursors(Vec<u32>);

/// One column as spans.
pub(super) struct Located {
    pub distances: Vec<i64>,
    pub lengths: Vec<i64>,
    /// The values of the rows whose length is 0.
    pub others: Texts,
}

impl Cursors {
    pub fn at_start_of(records: &[Span]) -> Self {
        Self(records.iter().map(|record| record.start).collect())
    }

    /// Finds `values` in `text`. `None` if most of their bytes are not at their spans, and then no cursor moves.
    pub fn locate(&mut self, values: &Texts, spans: &[TextSpan], text: &[u8]) -> Option<Located> {
        let mut moved = self.0.clone();
        let located = locate(&mut moved, values, spans, text);
        (located.others.bytes.len() * 2 < values.bytes.len()).then(|| self.0 = moved).map(|()| located)
    }

    pub fn follow(&mut self, distances: &[i64], lengths: &[i64]) -> Vec<TextSpan> {
        let follow = |(cursor, (&distance, &length)): (&mut u32, (&i64, &i64))| {
            let span = TextSpan { start: cursor.wrapping_add(distance as u32), length: length as u32 };
            *cursor = span.start.wrapping_add(span.length);
            span
        };
        self.0.iter_mut().zip(distances.iter().zip(lengths)).map(follow).collect()
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn locate(cursors: &mut [u32], values: &Texts, spans: &[TextSpan], text: &[u8]) -> Located {
    let mut distances = vec![0; cursors.len()];
    let mut lengths = vec![0; cursors.len()];
    let mut others = Texts::default();
    let mut distance = 0;
    let mut start = 0;

    let results = distances.iter_mut().zip(&mut lengths);
    for (((cursor, span), &end), result) in cursors.iter_mut().zip(spans).zip(&values.ends).zip(results) {
        let value = std::mem::replace(&mut start, end as usize)..end as usize;
        let is_there = span.length > 0 && span.length as usize == value.len();
        if is_there && have_same_start(&values.bytes[value.start..], text.get(span.start as usize..), value.len()) {
            distance = i64::from(span.start.wrapping_sub(*cursor) as i32);
            *cursor = span.start + span.length;
            *result.1 = span.length.into();
        } else {
            // The last distance is repeated, so that it widens no range.
            *cursor = cursor.wrapping_add(distance as u32);
            others.push_part(&values.bytes, value);
        }
        *result.0 = distance;
    }
    Located { distances, lengths, others }
}

/// Most values are so short that one comparison of vectors costs less than calling `memcmp`.
#[inline(always)]
fn have_same_start(a: &[u8], b: Option<&[u8]>, length: usize) -> bool {
    match (a.first_chunk(), b.and_then(<[u8]>::first_chunk)) {
        (Some(&a), Some(&b)) if length <= a.len() => {
            u8x32::from_array(a).simd_eq(u8x32::from_array(b)).to_bitmask().trailing_ones() as usize >= length
        }
        _ => b.is_some_and(|b| b.starts_with(&a[..length])),
    }
}

/// The values at `spans`, and `others` in turn where a span is empty. `None` if they do not fit.
pub(super) fn values_at(spans: &[TextSpan], others: &Texts, text: &[u8]) -> Option<Texts> {
    let length = spans.iter().map(|span| span.length as usize).sum::<usize>();
    let mut values = Texts::with_capacity(spans.len(), length.min(text.len()) + others.bytes.len());
    let mut next_other = 0..others.ends.len();
    for span in spans {
        match span.length {
            0 => values.push_part(&others.bytes, others.range(next_other.next()?)),
            _ => values.push_part(text, Some(span.range()).filter(|range| range.end <= text.len())?),
        }
    }
    Some(values)
}

impl Block {
    /// Whether spans pay. Reading any of them takes the whole text, so the values must be a fair share of it.
    pub(super) fn gains_by_spans(&self, text: &[u8]) -> bool {
        let bytes = |column: &Column| if let Column::Text(texts) = column { texts.bytes.len() } else { 0 };
        self.columns.iter().map(bytes).sum::<usize>() * 16 >= text.len()
    }

    /// The text with zeros in place of all but the values that are read from it; `None` if there are none.
    pub fn only_values_of(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.text_spans.iter().flatten().next()?;
        let mut kept = vec![0; text.len()];
        for span in self.text_spans.iter().flatten().filter(|span| span.length > 0) {
            kept.get_mut(span.range())?.copy_from_slice(&text[span.range()]);
        }
        Some(kept)
    }
}
