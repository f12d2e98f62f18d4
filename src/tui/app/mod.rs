//! The frame around the screens: it routes events to the one that is shown, and carries out its requests.

mod events;
mod frame;
mod lines;
mod state;

pub use state::{App, TerminalRequest};
