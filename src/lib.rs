pub mod block;
pub mod check;
pub mod cli;
pub mod contract;
pub mod model;
pub mod ops;
pub mod release;
pub mod source;
pub mod store;
pub mod tui;
pub mod value;

pub use check::Selection;
pub use model::{Action, Actor, ErrorKind, Role};
pub use ops::{Desk, Import, Remedy, load_contract};
