//! Tables for people. Nothing is cut: a cell wider than its column pushes the rest of its line along.

use crate::support::{Result, visible};
use std::io::Write;
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthStr;

/// The first rows decide the widths, so that a long table starts at once.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_TIME: Duration = Duration::from_millis(10);
const MAX_WIDTH: usize = 48;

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
        Self { out, widths: vec![0; names.len()], is_right, held: Some(vec![names]), flushed: None }
    }

    pub fn row(&mut self, cells: &[String]) -> Result<()> {
        let cells: Vec<String> = cells.iter().map(|cell| visible(cell).into()).collect();
        match &mut self.held {
            None => self.write(&cells)?,
            Some(held) => held.push(cells),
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
        let mut line = String::new();
        for ((cell, width), &is_right) in cells.iter().zip(&mut self.widths).zip(&self.is_right) {
            if is_right {
                *width = cell.width().max(*width);
            }
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line.extend(if is_right { [&padding, cell, "  "] } else { [cell, &padding, "  "] });
        }
        Ok(writeln!(self.out, "{}", line.trim_end())?)
    }
}
