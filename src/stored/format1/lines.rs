//! Format 1 gives a row that a fix added the line 0.

use serde::{Deserialize, Deserializer};

pub fn known_line(line: u64) -> Option<u64> {
    (line > 0).then_some(line)
}

/// Reads a line of either format from JSON.
pub fn line_or_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    Ok(Option::deserialize(deserializer)?.and_then(known_line))
}
