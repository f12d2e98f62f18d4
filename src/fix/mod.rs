//! What a fix does, what to suggest, and how fixes carry to a redelivery.
//!
//! [`apply`] is the one function from a revision and some fixes to their outcome.

mod apply;
mod changes;
mod grouping;
mod redelivery;
mod respell;
mod row_actions;
mod suggest;
mod waive;

pub use apply::{Outcome, apply};
pub use changes::{Change, Changes};
pub use grouping::{grouped, in_a_line};
pub use redelivery::{Carried, Fate, reconcile};
pub use suggest::{Precedents, Suggester};
