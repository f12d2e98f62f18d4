//! Every type that is written to a store, apart from the types that the program works with.
//!
//! Each stored type names its fields, so a field can be added without touching what is already stored:
//!
//! 1. Add it here, with `#[serde(default)]`. The default is what rows from before it mean.
//! 2. Name it in the working type's `stored_as!`. The compiler insists on that.
//!
//! Never rename or remove a field or variant, and add variants last. `format1` and `upgrade` read what 0.1.0 stored by position.

#[macro_use]
mod convert;

mod batch;
mod compress;
mod delivery;
mod draft;
mod fault;
mod finding;
mod fix;
mod format1;
mod gate;
mod inbox;
mod lines;
mod log;
mod lookup;
mod malformed;
mod packed;
mod parking;
mod part;
mod proof;
mod reapply;
mod release;
mod upgrade;

pub use compress::{compress, decompress};
pub use convert::Stored;
pub use format1::format1_digest;
pub use packed::{Packed, pack, unpack};
pub use reapply::*;

pub use batch::*;
pub use delivery::*;
pub use draft::{Draft, DraftPage};
pub use finding::*;
pub use fix::*;
pub use gate::*;
pub use inbox::*;
pub use lines::*;
pub use log::*;
pub use lookup::*;
pub use parking::*;
pub use part::*;
pub use proof::*;
pub use release::*;
