//! What other tools read: the HTML report and OpenLineage events.

mod openlineage;
mod report;
