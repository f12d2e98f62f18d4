//! Bytes to records with their place in the file.
//!
//! A [`Delivered`] file is unpacked and decoded to text. A [`Reader`] finds its [`Layout`] and cuts it into
//! [`Piece`]s at record boundaries, in one pass. Any thread can then split a piece into [`Records`].

mod buffer;
mod delimited;
mod delivered;
mod header;
mod json;
mod json_array;
mod json_head;
mod layout;
mod piece;
mod reader;
mod records;
mod scanner;
mod sheet;
mod survey;
mod unpack;

pub use delivered::Delivered;
pub use header::fold;
pub use json::json_members;
pub use layout::{Framing, Layout, Slot, Syntax};
pub use piece::{Piece, Splitting};
pub use reader::{BLOCK_BYTES, MAX_BLOCK_ROWS, Reader};
pub use records::{CellKind, Records, Span};
pub use survey::{Survey, survey};

/// The longest line, or JSON record.
pub const MAX_RECORD_BYTES: usize = 16 << 20;
/// The most lines that one quoted field may span, and that may stand above the header.
pub const MAX_LOOKAHEAD_LINES: usize = 1_000;
/// The deepest nesting within a JSON record.
pub const MAX_JSON_DEPTH: usize = 100;
