//! Whether the actor may approve or publish.

use crate::support::{Error, Result};

/// Whether the actor may sign something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signing {
    /// As a second person.
    Allowed,
    /// Only as a recorded self-approval.
    OnlyAsSelf,
    /// No, for this reason.
    Refused(Error),
}

impl Signing {
    /// `attempt` is told whether self-approval is asked for.
    pub fn of(attempt: &dyn Fn(bool) -> Result<()>) -> Self {
        match attempt(false) {
            Ok(()) => Self::Allowed,
            Err(_) if attempt(true).is_ok() => Self::OnlyAsSelf,
            Err(error) => Self::Refused(error),
        }
    }
}
