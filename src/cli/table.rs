//! Tables for people. Nothing is cut: a cell wider than its column pushes the rest of its line along.

use crate::support::{Result, visible};
use std::io::Write;
use std::iter::repeat_n;
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthStr;

/// The first rows decide the widths, so that a long table starts at once.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_TIME: Duration = Duration::from_millis(10);
const MAX_WIDTH: usize = 48;
const GAP: usize = 2;

/// A column's name, and whether it aligns right, as numbers do.
pub struct Heading<'a> {
    pub name: &'a str,
    pub is_right: bool,
}

pub fn left(name: &str) -> Heading<'_> {
    Heading { name, is_right: false }
}

pub fn right(name: &str) -> Heading<'_> {
    Heading { name, is_right: true }
}

pub struct TextTable<'a> {
    out: &'a mut (dyn Write + Send),
    line: String,
    is_right: Vec<bool>,
    widths: Vec<usize>,
    /// The header and the sample, until the widths are known.
    held: Option<Vec<Vec<String>>>,
    /// When rows were last passed on, or the first came.
    flushed: Option<Instant>,
}

impl<'a> TextTable<'a> {
    pub fn new(out: &'a mut (dyn Write + Send), headings: &[Heading<'_>]) -> Self {
        let names: Vec<String> = headings.iter().map(|it| visible(it.name).into()).collect();
        let is_right = headings.iter().map(|it| it.is_right).collect();
        Self {
            out,
            line: String::new(),
            widths: vec![0; names.len()],
            is_right,
            held: Some(vec![names]),
            flushed: None,
        }
    }

    pub fn row(&mut self, cells: &[String]) -> Result<()> {
        match &mut self.held {
            None => self.write(cells)?,
            Some(held) => held.push(cells.iter().map(|cell| visible(cell).into()).collect()),
        }

        // Rows that are slow to find are not kept waiting.
        let is_slow = self.flushed.get_or_insert_with(Instant::now).elapsed() > SAMPLE_TIME;
        let sample = if is_slow { SAMPLE_ROWS / 10 } else { SAMPLE_ROWS };
        if self.held.as_ref().map_or(is_slow, |held| held.len() > sample) {
            self.release()?;
            self.out.flush()?;
            self.flushed = None;
        }
        Ok(())
    }

    /// Writes what is held back, and says whether the table has rows. One with none writes nothing.
    pub fn finish(mut self) -> Result<bool> {
        let has_rows = self.held.as_ref().is_none_or(|held| held.len() > 1);
        if has_rows {
            self.release()?;
        }
        Ok(has_rows)
    }

    fn release(&mut self) -> Result<()> {
        let held = self.held.take().unwrap_or_default();
        for cells in &held {
            for (width, cell) in self.widths.iter_mut().zip(cells) {
                *width = cell.width().min(MAX_WIDTH).max(*width);
            }
        }
        held.iter().try_for_each(|cells| self.write(cells))
    }

    fn write(&mut self, cells: &[String]) -> Result<()> {
        let line = &mut self.line;
        line.clear();
        for (at, ((cell, width), &is_right)) in cells.iter().zip(&mut self.widths).zip(&self.is_right).enumerate() {
            let cell = visible(cell);
            if at + 1 == cells.len() && !is_right {
                line.push_str(&cell);
                break;
            }

            let own_width = if cell.is_ascii() { cell.len() } else { cell.width() };
            if is_right {
                *width = own_width.max(*width);
            }
            let padding = width.saturating_sub(own_width);
            let (before, after) = if is_right { (padding, 0) } else { (0, padding) };
            line.extend(repeat_n(' ', before));
            line.push_str(&cell);
            line.extend(repeat_n(' ', after + GAP));
        }
        line.truncate(line.trim_end().len());
        line.push('\n');
        Ok(self.out.write_all(line.as_bytes())?)
    }
}
