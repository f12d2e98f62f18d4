//! `report`.

use super::output::write_to;
use crate::cli::out::Out;
use crate::cli::parsers::parsed;
use crate::model::BatchRef;
use crate::ops::Desk;
use crate::support::Result;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// The batch, with @N or @vN if need be
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// Writes the page to a file
    #[arg(long, short, value_name = "F")]
    output: Option<PathBuf>,
}

pub fn report(args: &ReportArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let page = desk.report(&args.batch)?;
    let file = args.output.as_deref().filter(|path| *path != Path::new("-"));
    if out.is_json && file.is_none() {
        out.json(&json!({ "batch": args.batch.to_string(), "html": page }));
        return Ok(());
    }
    write_to(file, desk, out, |stream| Ok(stream.write_all(page.as_bytes())?))?;
    if let Some(file) = file.map(Path::display) {
        let written = json!({ "batch": args.batch.to_string(), "output": file.to_string() });
        out.either(&written, |out, _| out.line(&format!("Wrote the report on {} to {file}.", args.batch)));
    }
    Ok(())
}
