//! Cells, rows and rules to findings. No SQL and no clock.
//!
//! The [`Validator`] turns records into a block, for import, `check`, the editor and approval alike.

mod cell;
mod eval;
mod keys;
mod lookback;
mod rules;
mod tables;
mod typed;
mod validator;
mod waiver_names;

pub use cell::read_cell;
pub use eval::rows_where;
pub use keys::{BLOCK_BITS, BLOCK_MASK, has_key, key_hashes, portable_key, write_portable_key};
pub use lookback::{Lookback, hidden_fields};
pub use rules::{add_findings, apply_rules, derive, inputs_text, lacks_input};
pub use tables::{TableCell, load_contract, read_pieces, read_rows, read_typed_table, text_contract, toml_string};
pub use validator::{Amendment, Validator, unit_of};
pub use waiver_names::{answers_to, waiver_name};
