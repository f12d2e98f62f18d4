//! Each command: a call to `ops`, and its result in words.

pub mod deliver;
pub mod init;
pub mod inspect;
mod manual;
pub mod publish;
pub mod report;
pub mod review;
pub mod sql;
pub mod trace;
pub mod upkeep;

pub use init::InitArgs;
pub use report::ReportArgs;
pub use sql::SqlArgs;

use super::args::Command;
use super::out::{Out, WARN};
use super::{DONE, Exit};
use crate::model::RowState;
use crate::ops::Desk;
use crate::release::write_file;
use crate::revision::Selection;
use crate::support::{Result, plural};
use crate::tui::demo;
use crate::value::Code;
use std::io::{BufWriter, Write};
use std::path::Path;

pub fn run(command: Command, desk: &Desk, out: &mut Out) -> Result<Exit> {
    match command {
        Command::Import(args) => return deliver::import(&args, desk, out),
        Command::Check(args) => return deliver::check(&args, desk, out),
        Command::Status(args) => return inspect::status(&args, desk, out),
        Command::Verify(args) => return upkeep::verify(&args, desk, out),
        Command::Review { batch } => crate::tui::review(desk, batch.as_ref()),
        Command::Demo => demo(),
        Command::Init(args) => init::init(&args, desk, out),
        Command::Rejects(args) => inspect::rejects(&args, desk, out),
        Command::Rows(args) => inspect::rows(&args, desk, out),
        Command::Raw { batch } => out.stream_text(|stream| desk.snapshot(&batch)?.write_raw(stream)),
        Command::Why(args) => trace::why(&args, desk, out),
        Command::Log(args) => trace::log(&args, desk, out),
        Command::Diff(args) => trace::diff(&args, desk, out),
        Command::Sql(args) => sql::sql(&args, desk, out),
        Command::Report(args) => report::report(&args, desk, out),
        Command::Propose(args) => review::propose(&args, desk, out),
        Command::Proposals(args) => review::proposals(&args, desk, out),
        Command::Approve { number, allow_self } => review::approve(number, allow_self, desk, out),
        Command::Decline { number, reason } => desk.decline(number, &reason).map(|it| review::answered(&it, out)),
        Command::Withdraw { number } => desk.withdraw(number).map(|it| review::answered(&it, out)),
        Command::Publish(args) => publish::publish(&args, desk, out),
        Command::Retract { batch, reason } => publish::retract(&batch, &reason, desk, out),
        Command::Export(args) => publish::export(&args, desk, out),
        Command::Join(args) => publish::join(&args, desk, out),
        Command::Members { change } => upkeep::members(change.as_ref(), desk, out),
        Command::Prune { yes } => upkeep::prune(yes, desk, out),
        Command::Backup { file } => upkeep::backup(&file, desk, out),
        Command::Schema => manual::schema(out),
        Command::Completions { shell } => manual::completions(shell, out),
        Command::Man { output } => manual::man(output.as_deref(), out),
    }
    .map(|()| DONE)
}

/// The options that pick rows.
#[derive(clap::Args)]
#[command(next_help_heading = "Which rows (joined by AND)")]
pub struct Which {
    /// By number; repeat it, or use commas, for several
    #[arg(long = "row", value_name = "N", value_delimiter = ',')]
    rows: Vec<u64>,
    /// By the source's own id; repeat it for several
    #[arg(long = "id", value_name = "ID", allow_hyphen_values = true)]
    ids: Vec<String>,
    /// Rows with an open finding of this code
    #[arg(long)]
    code: Option<Code>,
    /// Rows with an open finding on this column
    #[arg(long, value_name = "COL")]
    column: Option<String>,
    /// Rows with an open finding whose raw value is this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    value: Option<String>,
    /// Rows for which a SQL-style condition is true
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    condition: Option<String>,
    /// Rows in this state
    #[arg(long)]
    state: Option<RowState>,
}

impl Which {
    /// The selection, of rows in `state` unless another is asked for.
    fn selection_in(&self, state: RowState) -> Selection {
        Selection { state: self.state.or(Some(state)), ..self.selection() }
    }

    fn selection(&self) -> Selection {
        let rows = self.rows.clone();
        let ids = self.ids.clone();
        let column = self.column.clone();
        let value = self.value.clone();
        let condition = self.condition.clone();
        Selection { rows, ids, code: self.code, column, value, condition, state: self.state, finding: None }
    }
}

/// Writes to a file, which appears whole or not at all, or else to standard output.
fn write_to<T>(
    path: Option<&Path>,
    desk: &Desk,
    out: &mut Out,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else { return out.stream_text(write) };
    desk.check_output(path)?;
    write_file(path, true, |file, _| {
        let mut buffered = BufWriter::new(file);
        write(&mut buffered).and_then(|result| Ok(buffered.flush().map(|()| result)?))
    })
}

fn note_guarded(cells: u64, out: &mut Out) {
    if cells > 0 {
        let text = format!(
            "{} that a spreadsheet would run as a formula got a leading apostrophe; --verbatim turns this off",
            plural(cells, "text cell")
        );
        out.note((WARN, "note"), &text);
    }
}
