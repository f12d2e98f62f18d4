//! `diff`.

use crate::cli::out::{BOLD, Out, PLAIN, json_line};
use crate::cli::parsers::parsed;
use crate::cli::show;
use crate::cli::table::{TextTable, left, right};
use crate::model::BatchRef;
use crate::ops::Desk;
use crate::revision::RowDifference;
use crate::support::{Result, count};
use serde_json::json;

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A batch, with @N or @vN
    #[arg(value_parser = parsed::<BatchRef>)]
    a: BatchRef,
    /// Another revision of it, or another batch
    #[arg(value_parser = parsed::<BatchRef>)]
    b: BatchRef,
    /// Shows only the counts and the money
    #[arg(long)]
    summary: bool,
}

pub fn diff(args: &DiffArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let is_json = out.is_json;
    let stream = out.stream();
    if is_json {
        let difference = desk.diff(&args.a, &args.b, |row| {
            if !args.summary {
                stream.write_all(json_line(&row).as_bytes())?;
            }
            Ok(())
        })?;
        let mut summary = json!(difference);
        summary["from"] = args.a.to_string().into();
        summary["to"] = args.b.to_string().into();
        out.json(&summary);
        return Ok(());
    }

    let mut table = TextTable::new(stream, &[left("change"), right("row"), left("key"), left("what")]);
    let difference =
        desk.diff(&args.a, &args.b, |row| if args.summary { Ok(()) } else { table.row(&difference_cells(row)) })?;
    table.finish()?;

    let counts = format!(
        ": {} added · {} removed · {} changed",
        count(difference.added),
        count(difference.removed),
        count(difference.changed)
    );
    out.styled(&[(BOLD, &format!("{} → {}", args.a, args.b)), (PLAIN, &counts)]);
    difference.columns_added.iter().for_each(|name| out.field("new column", name));
    difference.columns_removed.iter().for_each(|name| out.field("lost column", name));
    show::impact(out, "accepted", &difference.impact);
    Ok(())
}

fn difference_cells(it: RowDifference) -> [String; 4] {
    let row = it.after.or(it.before).map(|(row, _)| row.to_string()).unwrap_or_default();
    let what = it.describe();
    [it.change.into(), row, it.key, what]
}
