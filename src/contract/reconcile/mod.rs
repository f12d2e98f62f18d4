//! Contracts that reconcile two datasets.
//!
//! Such a contract declares no columns. A [`Pairing`] works them out from the contracts of the two sides, and with
//! those it is a contract like any other, whose [`ReconcileTerms`] say what each column is for.

mod pairing;
mod terms;
mod tolerance;

pub use pairing::{KeyPart, Pairing, Scaled, SideColumns};
pub(super) use terms::add_made_columns;
pub use terms::{Compared, ReconcileTerms};
