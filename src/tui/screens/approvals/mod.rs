//! Approvals: exactly what each proposal would change, and the answer to it.

mod answers;
mod draw;
mod rows;
mod screen;
mod several;
mod state;
mod view;

pub use state::ApprovalsScreen;
