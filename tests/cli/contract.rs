//! `lazaret contract`.
