//! `diff`.

use crate::cli::out::{BOLD, Out, PLAIN};
use crate::cli::parsers::parsed;
use crate::cli::show;
use crate::cli::table::{TextTable, left, right};
use crate::model::BatchRef;
use crate::ops::Desk;
use crate::revision::Difference;
use crate::support::{Result, count};
use serde_json::json;
use std::io::Write;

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
    let difference = match (args.summary, out.is_json) {
        (true, _) => desk.diff_summary(&args.a, &args.b),
        (false, true) => list_as_json(args, desk, out.stream()),
        (false, false) => list_as_table(args, desk, out.stream()),
    }?;

    if out.is_json {
        let mut summary = json!(difference);
        summary["from"] = args.a.to_string().into();
        summary["to"] = args.b.to_string().into();
        out.json(&summary);
        return Ok(());
    }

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

fn list_as_table(args: &DiffArgs, desk: &Desk, stream: &mut (dyn Write + Send)) -> Result<Difference> {
    let mut table = TextTable::new(stream, &[left("change"), right("row"), left("key"), left("what")]);
    let mut cells: [String; 4] = Default::default();
    let difference = desk.each_difference(&args.a, &args.b, &mut |it| {
        cells.iter_mut().for_each(String::clear);
        let [change, row, key, what] = &mut cells;
        change.push_str(it.change);
        row.push_str(itoa::Buffer::new().format(it.after.or(it.before).map_or(0, |(row, _)| row)));
        key.push_str(&it.key);
        it.write_description(what);
        table.row(&cells)
    })?;
    table.finish()?;
    Ok(difference)
}

fn list_as_json(args: &DiffArgs, desk: &Desk, stream: &mut (dyn Write + Send)) -> Result<Difference> {
    let mut line = Vec::new();
    desk.each_difference(&args.a, &args.b, &mut |row| {
        line.clear();
        serde_json::to_writer(&mut line, row).map_err(std::io::Error::from)?;
        line.push(b'\n');
        Ok(stream.write_all(&line)?)
    })
}
