//! A fix that lazaret offers, and never applies unasked.

use super::fix::Action;
use serde::Serialize;

/// A fix that would mend a finding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Suggestion {
    /// The new cell or record, or `dismiss`.
    pub value: String,
    /// The fix itself.
    pub action: Action,
    /// Why it is plausible.
    pub evidence: String,
    /// Whether it makes a failed control total match.
    pub closes_gap: bool,
}

impl Suggestion {
    pub(crate) fn new(action: Action, evidence: impl Into<String>) -> Self {
        let value = match &action {
            Action::Set { text, .. } | Action::Replace(text) => text.clone(),
            other => other.to_string(),
        };
        Self { value, action, evidence: evidence.into(), closes_gap: false }
    }

    /// The one suggestion that fits: the only one, or the only one that the control total bears out.
    pub fn choose(suggestions: &[Self]) -> Option<&Self> {
        let closing: Vec<&Self> = suggestions.iter().filter(|it| it.closes_gap).collect();
        match (suggestions, closing.as_slice()) {
            ([only], _) => Some(only),
            (_, [only]) => Some(only),
            _ => None,
        }
    }
}
