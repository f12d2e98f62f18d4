//! The popups that any screen can open.

mod dialog;
mod lineage;
mod palette;
mod typing;

pub use dialog::{Dialog, DialogChoice};
pub use lineage::trace;
pub use palette::{Palette, help};
pub use typing::{paste_into, type_into};
