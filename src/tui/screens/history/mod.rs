//! History: every act on a batch, and the difference between any two revisions.

mod screen;
mod view;

pub use screen::HistoryScreen;
