//! Approvals: exactly what each proposal would change, and the answer to it.

mod answers;
mod screen;
mod view;

pub use screen::ApprovalsScreen;
