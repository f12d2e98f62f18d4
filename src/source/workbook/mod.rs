//! Spreadsheets. One sheet is written out as delimited text, and read as that.
//!
//! | File | Its job |
//! |---|---|
//! | `xlsx`, `xls` | A file's bytes to a `book` and its `cell`s. All that follows is the same for both. |
//! | `number_format`, `digits`, `serial` | What a number shows, and what it stands for. |
//! | `field`, `notation` | A cell as a field of text that keeps its type, and back. |
//! | `merged`, `sheet` | Rows of fields. |
//! | `choice` | Which sheet is the delivery. |

mod address;
mod book;
mod cell;
mod choice;
mod digits;
mod field;
mod merged;
mod notation;
mod number_format;
mod serial;
mod sheet;
mod xls;
mod xlsx;

pub use choice::SheetRequest;
pub use digits::{SHEET_DIGITS, SheetNumber};
pub use notation::{EMPTY, Unreadable, bare_kind, mark_exact, push_text, without_brackets};
pub use sheet::{write_xls, write_xlsx};
pub use xls::OFFICE_MAGIC;
