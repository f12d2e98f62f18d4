//! The command line: arguments in, text or JSON out, and an exit code.
//!
//! A new command gets its file in `commands`, its line in `args` and its arm in `dispatch`.

mod args;
mod commands;
mod dispatch;
mod exit;
mod manual;
mod out;
mod parsers;
mod run;
mod show;
mod table;
mod watch;

pub use run::main;
