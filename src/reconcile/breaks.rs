//! All breaks of a reconciliation. They wait on the disk, since every key may be one.

use super::figures::{Figures, Group};
use crate::support::{Partitions, Result, Values, push_bytes, push_number};

/// Every one of them has a note, which a fix rewrites.
pub const BREAKS_PER_BLOCK: usize = 4_096;
/// A page is one piece of work.
pub const BREAKS_PER_PAGE: usize = 4 * BREAKS_PER_BLOCK;

/// One break: its key, its counts of rows, and then the figures of each comparison.
#[derive(Clone, Copy)]
pub struct Packed<'a>(pub &'a [u8]);

impl<'a> Packed<'a> {
    /// Without its figures, which take longer to unpack.
    #[inline]
    pub fn key_and_rows(self) -> Group<'a> {
        self.split().0
    }

    #[inline]
    pub fn unpack<'b>(self, buffer: &'b mut Vec<Figures>) -> Group<'b>
    where
        'a: 'b,
    {
        let (group, mut values) = self.split();
        buffer.clear();
        while let Some(&[left, right]) = values.next().and_then(<[u8]>::first_chunk) {
            buffer.push(Figures { sums: [values.number(), values.number()], lacks: [left != 0, right != 0] });
        }
        Group { figures: buffer, ..group }
    }

    #[inline(always)]
    fn split(self) -> (Group<'a>, Values<'a>) {
        let mut values = Values(self.0);
        let key = values.bytes();
        let rows = [values.number() as u64, values.number() as u64];
        (Group { key, rows, figures: &[] }, values)
    }
}

/// The breaks of one partition.
#[derive(Default)]
pub struct BreakRun {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Room for one, whose length must stand before it.
    packed: Vec<u8>,
}

impl BreakRun {
    pub fn push(&mut self, group: Group<'_>) {
        self.packed.clear();
        push_bytes(group.key, &mut self.packed);
        group.rows.iter().for_each(|&rows| push_number(rows.into(), &mut self.packed));
        for figures in group.figures {
            push_bytes(&figures.lacks.map(u8::from), &mut self.packed);
            figures.sums.iter().for_each(|&sum| push_number(sum, &mut self.packed));
        }
        push_bytes(&self.packed, &mut self.bytes);
        self.ends.push(self.bytes.len());
    }
}

/// Numbered from 0, in the order of their rows.
pub struct Breaks {
    pages: Partitions,
    count: usize,
}

impl Breaks {
    /// For at most so many.
    pub fn new(most: u64) -> Self {
        Self { pages: Partitions::new((most / BREAKS_PER_PAGE as u64 + 1) as u32), count: 0 }
    }

    pub fn append(&mut self, run: BreakRun) -> Result<()> {
        let mut start = 0;
        for end in run.ends {
            self.pages
                .push((self.count / BREAKS_PER_PAGE) as u32, &run.bytes[std::mem::replace(&mut start, end)..end])?;
            self.count += 1;
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn pages(&self) -> usize {
        self.count.div_ceil(BREAKS_PER_PAGE)
    }

    /// Hands on each break of a page, with its number.
    #[inline]
    pub fn read(&self, page: usize, mut each: impl FnMut(usize, Packed<'_>)) -> Result<()> {
        let mut number = page * BREAKS_PER_PAGE;
        self.pages.read(page as u32, |chunk| {
            for packed in Values(chunk) {
                each(number, Packed(packed));
                number += 1;
            }
        })
    }
}
