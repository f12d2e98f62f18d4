//! Release: the checklist that whoever publishes a batch signs.

mod allowances;
mod dialogs;
mod ready;
mod screen;
mod view;

pub use screen::ReleaseScreen;
