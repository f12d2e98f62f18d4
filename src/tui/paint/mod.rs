//! Drawing. All text reaches the terminal through `text`, which makes it safe and never cuts a number short.
//!
//! Only the terminal's own colours are used, and never without a word or glyph that says the same.

mod canvas;
mod cursor;
mod figures;
mod table;
mod text;
mod words;

pub use canvas::{Canvas, Hit};
pub use cursor::{Cursor, Move, Scroll};
pub use figures::{bar, cell_changes, changes, gap, impacts, outcome, sparkline};
pub use table::Column;
pub use text::{fit, width, wrap};
pub use words::{age, good, key_hint, labelled, moment, place, refusal, state_badge, trouble};
