//! Versions of one row, a column each: those that share a key in a file, or a row and another batch's.

use super::words::place;
use crate::block::Settlement;
use crate::revision::{OtherVersion, Row};
use crate::support::clip;
use unicode_width::UnicodeWidthStr;

/// A table with a heading for each version, and a line for each column of the contract.
pub struct SideBySide {
    pub headings: Vec<String>,
    /// The position of the row that was asked about.
    pub own: Option<usize>,
    /// Those that differ come first.
    pub lines: Vec<ComparedCells>,
}

pub struct ComparedCells {
    pub column: String,
    pub differs: bool,
    pub cells: Vec<String>,
}

/// What became of a row that another batch has too, in a sentence.
pub fn overlap_in_words(other: &OtherVersion) -> String {
    let values = if other.is_same { "the same values" } else { "other values" };
    let there = format!("{}@{}, {} has {values}", other.batch, other.revision, place(other.line));
    match other.settlement {
        Settlement::Held if other.is_same => there,
        Settlement::Held => format!("{there}; correct the wrong one, then dismiss this row"),
        Settlement::Waived => format!("{there}; the gate was waived, so both stand"),
        Settlement::ByContract => format!("{there}, so batch.overlap dismissed this row"),
        Settlement::ByHand => format!("{there}, and this row was dismissed for it"),
        Settlement::Surplus => format!("{there}; this row stays, since its file has more such rows"),
    }
}

impl SideBySide {
    fn new(headings: Vec<String>, own: Option<usize>, lines: impl Iterator<Item = (String, Vec<String>)>) -> Self {
        let compared = |(column, cells): (String, Vec<String>)| ComparedCells {
            column,
            differs: cells.windows(2).any(|pair| pair[0] != pair[1]),
            cells,
        };
        let mut lines = Vec::from_iter(lines.map(compared));
        lines.sort_by_key(|line| !line.differs);
        Self { headings, own, lines }
    }

    /// Rows of one batch. `own` is the number of one of them.
    pub fn of_rows(rows: &[&Row], own: u64) -> Self {
        let columns = rows.iter().take(1).flat_map(|row| row.values.keys());
        let lines = columns.map(|name| (name.clone(), rows.iter().map(|row| row.shown(name).into()).collect()));
        let headings = rows.iter().map(|row| place(row.line)).collect();
        Self::new(headings, rows.iter().position(|row| row.row == own), lines)
    }

    /// A row after the other batch's version of it, if there is one.
    pub fn with_other_batch(row: &Row) -> Option<Self> {
        let other = row.other.as_deref()?;
        let lines = (other.values.iter())
            .map(|(name, value)| (name.clone(), vec![value.clone().unwrap_or_default(), row.shown(name).into()]));
        let there = format!("{}, {}", other.batch.name(), place(other.line));
        Some(Self::new(vec![there, "here".into()], Some(1), lines))
    }

    /// As plain text, with the headings first.
    pub fn text(&self) -> Vec<String> {
        let headings = ("", self.headings.as_slice(), ' ');
        let lines = self.lines.iter().map(|it| (it.column.as_str(), &it.cells[..], if it.differs { '≠' } else { ' ' }));
        let table: Vec<Vec<String>> = (std::iter::once(headings).chain(lines))
            .map(|(name, cells, mark)| {
                let cells = cells.iter().map(|cell| clip(cell, 60).into());
                std::iter::once(format!("{mark} {name}")).chain(cells).collect()
            })
            .collect();

        let widest = |at: usize| table.iter().map(|line| line[at].width()).max().unwrap_or(0);
        let widths = Vec::from_iter((0..=self.headings.len()).map(widest));
        let padded = |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width + 2 - cell.width()));
        table.iter().map(|line| line.iter().zip(&widths).map(padded).collect::<String>().trim_end().into()).collect()
    }
}
