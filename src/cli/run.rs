//! From the arguments of the process to its exit code.

use super::args::{Cli, CliCommand};
use super::dispatch::dispatch;
use super::exit::{DONE, Exit, exit_code};
use super::out::Out;
use super::watch::Watch;
use crate::model::Actor;
use crate::ops::Desk;
use crate::support::{Error, ErrorKind, Result};
use clap::Parser;
use std::process::ExitCode;

/// Runs the `lazaret` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(mistake) => return report_usage(&mistake).into(),
    };
    let mut desk = Desk::new(cli.store, Actor::current(cli.actor));
    desk.readers = cli.readers;
    fix_clock(&mut desk);

    let command = cli.command.unwrap_or(CliCommand::Review { batch: None });
    let watch = (!command.owns_terminal()).then(|| Watch::start(&desk.progress));
    let mut out = Out::new(cli.json, watch.as_ref().and_then(Watch::bar));
    let result: Result<Exit> = dispatch(command, &desk, &mut out);
    let result = result.and_then(|exit| out.finish().map(|()| exit));
    let is_interrupted = watch.is_some_and(Watch::finish);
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
    let fixed = std::env::var("LAZARET_NOW").ok().filter(|_| cfg!(debug_assertions));
    if let Some(now) = fixed.and_then(|text| text.parse().ok()) {
        desk.clock = std::sync::Arc::new(move || now);
    }
}
