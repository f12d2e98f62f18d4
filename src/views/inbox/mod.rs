//! The inbox as a person is shown it: chosen, ordered, summed up and put in words.

mod choice;
mod headline;
mod words;

pub use choice::{ItemFilter, ItemOrder, Threshold};
pub use headline::Headline;
pub use words::{RECORD_COLUMNS, due_in_words, record_cells, stake_parts, time_span};
