//! A contract's text, to be used again.
