//! `skipped`.

use crate::cli::out::{Out, json_line};
use crate::cli::table::{TextTable, left, right};
use crate::model::BatchRef;
use crate::ops::Desk;
use crate::support::Result;

pub fn skipped(batch: &BatchRef, desk: &Desk, out: &mut Out) -> Result<()> {
    let snapshot = desk.snapshot(batch)?;
    if out.is_json {
        let stream = out.stream();
        return snapshot.skipped(usize::MAX, |line| Ok(stream.write_all(json_line(&line).as_bytes())?));
    }

    let mut table = TextTable::new(out.stream(), &[right("line"), left("by"), left("text")]);
    snapshot.skipped(usize::MAX, |it| {
        table.row(&[it.line.to_string(), it.by.to_string(), it.raw.unwrap_or_else(|| "(pruned)".into())])
    })?;
    if !table.finish()? {
        out.line(&format!("No line of {} was skipped.", snapshot.name()));
    }
    Ok(())
}
