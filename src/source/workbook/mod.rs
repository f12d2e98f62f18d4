//! Spreadsheets. One sheet is written out as delimited text, and read as that.
//!
//! | File | Its job |
//! |---|---|
//! | `package`, `xml` | The parts of an xlsx file: its sheets, shared texts and styles. |
//! | `cells` | A sheet's cells as the file has them. |
//! | `number_format`, `digits`, `serial` | What a number shows, and what it stands for. |
//! | `field`, `notation` | A cell as a field of text that keeps its type, and back. |
//! | `merged`, `sheet` | Rows of fields. |
//! | `choice` | Which sheet is the delivery. |

mod address;
mod cells;
mod choice;
mod digits;
mod field;
mod merged;
mod notation;
mod number_format;
mod package;
mod serial;
mod sheet;
mod xml;

pub use choice::SheetRequest;
pub use digits::{SHEET_DIGITS, SheetNumber};
pub use notation::{Unreadable, bare_kind, without_brackets};
pub use sheet::write_sheet;
