//! All breaks of a reconciliation, packed, since every key may be one.

use super::figures::{Figures, Group};
use crate::support::{Values, push_bytes, push_number};

/// The breaks of one partition.
#[derive(Default)]
pub struct BreakRun {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl BreakRun {
    pub fn push(&mut self, group: Group<'_>) {
        self.starts.push(self.bytes.len());
        push_bytes(group.key, &mut self.bytes);
        group.rows.iter().for_each(|&rows| push_number(rows.into(), &mut self.bytes));
        for figures in group.figures {
            figures.sums.iter().for_each(|&sum| push_number(sum, &mut self.bytes));
            push_number(i128::from(figures.lacks[0]) | i128::from(figures.lacks[1]) << 1, &mut self.bytes);
        }
    }
}

/// Numbered from 0, in the order of their rows.
pub struct Breaks {
    runs: Vec<BreakRun>,
    /// The number of each run's first break, and then how many there are.
    firsts: Vec<usize>,
    comparisons: usize,
}

impl Breaks {
    pub fn new(comparisons: usize) -> Self {
        Self { runs: Vec::new(), firsts: vec![0], comparisons }
    }

    pub fn append(&mut self, mut run: BreakRun) {
        run.bytes.shrink_to_fit();
        run.starts.shrink_to_fit();
        self.firsts.push(self.len() + run.starts.len());
        self.runs.push(run);
    }

    pub fn len(&self) -> usize {
        self.firsts.last().copied().unwrap_or(0)
    }

    /// The figures are unpacked into `buffer`.
    pub fn get<'a>(&'a self, number: usize, buffer: &'a mut Vec<Figures>) -> Group<'a> {
        let at = self.firsts.partition_point(|&first| first <= number) - 1;
        let run = &self.runs[at];
        let mut values = Values(&run.bytes[run.starts[number - self.firsts[at]]..]);
        let key = values.bytes();
        let rows = [values.number() as u64, values.number() as u64];

        buffer.clear();
        buffer.extend((0..self.comparisons).map(|_| {
            let sums = [values.number(), values.number()];
            let lacks = values.number();
            Figures { sums, lacks: [lacks & 1 != 0, lacks & 2 != 0] }
        }));
        Group { key, rows, figures: buffer }
    }
}
