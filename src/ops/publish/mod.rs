//! Releasing a revision, and taking a batch out of use.

mod allowances;
mod conditions;
mod moved;
mod owner;
mod pending;
mod ready;
mod rejudge;
mod replacement;
mod retract;
mod sign_off;
mod types;
mod version;

pub use allowances::{Allowance, allowances_needed};
pub use conditions::{PublishOptions, publishable};
pub use moved::awaited_move;
pub use pending::unknown_release;
pub use rejudge::{gates_failing_now, refuse_for};
pub use retract::{RetractOptions, retractable};
