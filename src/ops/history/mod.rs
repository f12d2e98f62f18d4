//! What the rest of a dataset says about a batch, for the gates that look beyond it.

mod after_fixes;
mod among;
mod gather;
mod recompare;
mod unique;

pub use after_fixes::history_after;
pub use among::Among;
pub use gather::history_of;
pub use recompare::{earlier_now, recompare};
pub use unique::{find_shared_keys, store_unique_index};
