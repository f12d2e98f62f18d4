//! The popups that any screen can open.

mod dialog;
mod lineage;
mod palette;
mod skipped;
mod typing;

pub use dialog::{Dialog, DialogChoice};
pub use lineage::trace;
pub use palette::{Palette, help};
pub use skipped::skipped_lines;
pub use typing::{paste_into, type_into};
