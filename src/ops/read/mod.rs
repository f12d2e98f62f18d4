//! Reading what the store holds. Nothing here writes to it.

mod decisions;
mod export;
mod join;
mod lineage;
mod overview;
mod snapshot;

pub use decisions::{decisions_behind, released_rows, restatement_of};
pub use export::{Export, ExportFormat, ExportPlan, Exported};
pub use join::Join;
pub use lineage::{Derivation, Lineage, RowRef, Step};
pub use overview::{BatchLine, DatasetStatus, missing_days};
pub use snapshot::{Snapshot, check_in_use, lookback_of, open_revision, write_delivered_bytes};
