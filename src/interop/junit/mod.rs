//! The verdict of `check` as JUnit XML, for CI servers.

mod cases;
mod gates;
mod rows;
mod xml;

pub use cases::TestReport;
