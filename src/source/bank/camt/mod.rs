//! ISO 20022's camt.053, in XML. Elements are known by their local names, which all versions share.

mod balances;
mod entry;
mod message;
mod tags;
mod values;
mod walk;

pub(super) use entry::read_entry;
pub use message::xml_encoding;
pub(super) use message::{is_camt, other_message};
pub(super) use walk::Walk;
