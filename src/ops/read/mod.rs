//! Reading what the store holds. Nothing here writes to it.

mod contracts;
mod decisions;
mod earlier;
mod export;
mod export_plan;
mod export_request;
mod holes;
mod join;
mod key_search;
mod lineage;
mod masters;
mod notes;
mod overview;
mod parked;
mod read_again;
mod revision;
mod skipped;
mod snapshot;
mod stored_bytes;

pub use contracts::ContractTerm;
pub use decisions::{decisions_behind, released_rows, restatement_of};
pub use earlier::{Earlier, lookback_of, lookback_with, pin_earlier_releases, pin_restated_releases};
pub use export_plan::ExportPlan;
pub use export_request::{Export, ExportFormat, Exported};
pub use holes::Published;
pub use join::Join;
pub use key_search::{KeySearch, Searched};
pub use lineage::{Derivation, Lineage, RowRef, Step};
pub use masters::{lookup_states, pins_now, with_lookup_types};
pub use notes::RowNotes;
pub use overview::{BatchLine, DatasetStatus, check_range, is_within, missing_days};
pub use parked::Parked;
pub use read_again::kept_fixes;
pub use revision::open_revision;
pub use snapshot::{Snapshot, check_in_use, write_delivered_bytes};
pub use stored_bytes::copy_of_start;
