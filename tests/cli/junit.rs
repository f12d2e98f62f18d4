//! `check --format junit`.
