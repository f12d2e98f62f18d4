//! SWIFT's MT940: fields that start with a tag such as `:61:`, and go on to the next tag.

mod entry;
mod fields;
mod information;
mod line;
mod message;
mod walk;

pub(super) use entry::read_entry;
pub(super) use line::Charset;
pub(super) use message::{is_swift, other_message};
pub(super) use walk::Walk;
