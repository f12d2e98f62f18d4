//! Read-only, exact SQL: `engine` runs a query, and the files beside it say which tables there are.

mod batch_units;
mod catalog;
mod engine;
mod row_tables;
mod store_tables;

pub use catalog::SqlQuery;
