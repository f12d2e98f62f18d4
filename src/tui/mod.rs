//! The review screens.
//!
//! An [`App`] turns events into commands by the one table in `keys`, and draws itself. It never waits for the
//! store: each screen says what it wants to show, and `jobs` fetches that on other threads.

pub use app::App;
pub use keys::keys_page;

/// A line of spans, or of anything that makes one.
macro_rules! spans {
    ($($span:expr),* $(,)?) => { ratatui::text::Line::from(vec![$(ratatui::text::Span::from($span)),*]) };
}

mod app;
mod chrome;
mod commands;
mod jobs;
mod keys;
mod paint;
mod popup;
mod screens;
mod terminal;

use crate::model::BatchName;
use crate::ops::Desk;
use crate::support::{Error, Result};
use std::io::IsTerminal;

/// Opens the screens on a store, at a batch if one is named.
pub fn review(desk: &Desk, batch: Option<&BatchName>) -> Result<()> {
    if !desk.path().exists() {
        return Err(Error::usage(
            format!("there is no store at {}", desk.path().display()),
            "try `lazaret demo`; or make one with `lazaret import FILE --contract C`, or name one with --store",
        ));
    }
    let app = App::new(desk, batch)?;
    require_terminal()?;
    terminal::run(app)
}

/// Opens the screens on sample batches, which are thrown away afterwards.
pub fn demo() -> Result<()> {
    require_terminal()?;
    let folder = tempfile::Builder::new().prefix("lazaret-demo-").tempdir()?;
    terminal::run(App::demo(&Desk::demo(folder.path(), jiff::Timestamp::now())?)?)
}

fn require_terminal() -> Result<()> {
    if std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
        return Ok(());
    }
    Err(Error::usage(
        "the review screens need a terminal",
        "run this in one; a script can use `lazaret status`, `rejects`, `propose`, `approve` and `publish`",
    ))
}
