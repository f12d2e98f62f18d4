//! All that is open across datasets: gathering it, assigning it, and summing up how each dataset has fared.
//!
//! Nothing is stored of an [`Item`] but who is to deal with it. To add a kind, name it in `model::ItemKind` and its stored
//! twin, and make its items in `gather`. The compiler then asks what it is called and where it is dealt with.

mod assign;
mod batch_items;
mod excuse;
mod gather;
mod item;
mod late;
mod owners;
mod parked;
mod parked_terms;
mod record;
mod rejudged;
mod resolution;
mod since;
mod stale;

pub use assign::AssignmentChange;
pub use gather::Inbox;
pub use item::{Due, Item, ItemId, Subject};
pub use record::TrackRecord;
