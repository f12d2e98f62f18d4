//! A contract as it is written. The comments on these types are the descriptions in its JSON Schema.

mod column;
mod dataset;
mod gates;
mod literal;
mod lookup;
mod reconcile;
mod source;

pub use column::*;
pub use dataset::*;
pub use gates::*;
pub use literal::*;
pub use lookup::*;
pub use reconcile::*;
pub use source::*;
