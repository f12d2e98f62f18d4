//! The command line: arguments in, text or JSON out, and an exit code.

mod args;
mod commands;
mod out;
mod show;
mod table;
mod watch;

use crate::model::Actor;
use crate::ops::Desk;
use crate::support::{Error, ErrorKind, Result};
use args::Cli;
use clap::Parser;
use out::Out;
use std::process::ExitCode;

/// A command's exit code when nothing failed.
type Exit = u8;
const DONE: Exit = 0;
const NOT_FIT: Exit = 3;
const INTERRUPTED: Exit = 130;

fn exit_code(kind: ErrorKind) -> Exit {
    match kind {
        ErrorKind::Failure => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Unfit => NOT_FIT,
        ErrorKind::Conflict => 4,
        ErrorKind::NotAllowed => 5,
        ErrorKind::Busy => 75,
        ErrorKind::Cancelled => INTERRUPTED,
    }
}

/// Runs the `lazaret` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(mistake) => return report_usage(&mistake).into(),
    };
    let mut desk = Desk::new(cli.store, Actor::current(cli.actor));
    desk.readers = cli.readers;
    fix_clock(&mut desk);

    let command = cli.command.unwrap_or(args::Command::Review { batch: None });
    let watch = (!command.owns_terminal()).then(|| watch::Watch::start(&desk.progress));
    let mut out = Out::new(cli.json, watch.as_ref().and_then(watch::Watch::bar));
    let result: Result<Exit> = commands::run(command, &desk, &mut out);
    let result = result.and_then(|exit| out.finish().map(|()| exit));
    let is_interrupted = watch.is_some_and(watch::Watch::finish);
    match result {
        Ok(exit) => exit,
        // Whoever read the output has seen enough.
        Err(error) if error.kind == ErrorKind::Cancelled && !is_interrupted => DONE,
        Err(error) => out.error(&error),
    }
    .into()
}

fn report_usage(mistake: &clap::Error) -> Exit {
    mistake.print().ok();
    if !mistake.use_stderr() {
        return DONE;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = mistake.render().to_string();
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Out::new(true, None).json_error(&Error::usage(message, "see `lazaret --help`"));
    }
    exit_code(ErrorKind::Usage)
}

/// Tests need the same times on every run. Release builds always use the system's clock.
fn fix_clock(desk: &mut Desk) {
    if let Some(now) =
        std::env::var("LAZARET_NOW").ok().filter(|_| cfg!(debug_assertions)).and_then(|text| text.parse().ok())
    {
        desk.clock = std::sync::Arc::new(move || now);
    }
}
