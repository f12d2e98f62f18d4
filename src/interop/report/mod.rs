//! One page about a revision, to read or to file.

mod chart;
mod checks;
mod page;
