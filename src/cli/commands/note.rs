//! `note`.

use crate::cli::out::Out;
use crate::cli::parsers::parsed;
use crate::model::BatchRef;
use crate::ops::Desk;
use crate::support::Result;

#[derive(clap::Args)]
pub struct NoteArgs {
    /// The batch; with @N, the delivery behind that revision
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// The row that it is about, by number
    #[arg(long, value_name = "N")]
    row: Option<u64>,
    /// What the next person should know
    text: String,
}

pub fn note(args: &NoteArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let note = desk.note(&args.batch, args.row, &args.text)?;
    out.either(&note, |out, it| out.line(&format!("Noted on {}: {}", it.batch, it.in_full(it.delivery))));
    Ok(())
}
