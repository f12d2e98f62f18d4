//! Opening the screens on a terminal.

use super::app::App;
use super::terminal;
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
