//! What other tools read: the HTML reports, JUnit XML and OpenLineage events.

mod junit;
mod openlineage;
mod report;

pub use junit::TestReport;
