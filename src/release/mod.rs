//! Release folders, manifests and exports. No SQL.
//!
//! [`Released`] turns a revision's accepted rows into [`Frame`]s, which every output format takes.

mod content;
mod folder;
mod frame;
mod manifest;
mod parquet;
mod released;
mod text;

pub use content::ContentHash;
pub use folder::{Folder, Readers, write_file};
pub use frame::{ColumnInfo, Frame};
pub use manifest::{DataWriter, Decision, DeliveryInfo, FileInfo, LogHead, Manifest, Restatement, Signature, inspect};
pub use parquet::write_parquet;
pub use released::{AVAILABLE_AT, Released};
pub use text::{CsvWriter, JsonWriter, unguard_formula};
