//! Release: the checklist that whoever publishes a batch signs.

mod dialogs;
mod screen;
mod view;

pub use screen::ReleaseScreen;
