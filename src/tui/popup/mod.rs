//! The popups that any screen can open.

mod contract;
mod day;
mod dialog;
mod lineage;
mod mending;
mod note;
mod palette;
mod skipped;
mod standing;
mod typing;

pub use contract::show_contract;
pub use day::read_day;
pub use dialog::{Dialog, DialogChoice};
pub use lineage::{trace, trace_below};
pub use mending::mend_contract;
pub use note::ask_for_note;
pub use palette::{Palette, help};
pub use skipped::skipped_lines;
pub use standing::{standing_fix, standing_fixes};
pub use typing::{paste_into, type_into};
