//! Batches: every batch and missing day, and how a dataset's deliveries have been going.

mod excuse;
mod items;
mod screen;
mod trend;

pub use screen::BatchesScreen;
