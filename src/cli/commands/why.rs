//! `why`.

use crate::cli::out::{BOLD, Out, PLAIN};
use crate::cli::parsers::parsed;
use crate::cli::show;
use crate::model::BatchRef;
use crate::ops::{Desk, Lineage, RowRef};
use crate::support::Result;
use crate::views::{Fact, RowStory};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct WhyArgs {
    /// The batch, with @N or @vN if need be
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// The row's number, as in a release's _row
    #[arg(long, value_name = "N", group = "which")]
    row: Option<u64>,
    /// The source's id for it
    #[arg(long, group = "which", allow_hyphen_values = true)]
    id: Option<String>,
    /// Its key: values or COL=VALUE, joined by commas or each with its own --key
    #[arg(long, group = "which", allow_hyphen_values = true)]
    key: Vec<String>,
}

pub fn why(args: &WhyArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let row = match (args.row, &args.id) {
        (Some(number), _) => RowRef::Number(number),
        (None, Some(id)) => RowRef::Id(id.clone()),
        (None, None) => RowRef::Key(args.key.clone()),
    };

    let snapshot = desk.snapshot(&args.batch)?;
    for number in snapshot.find(&row)? {
        out.either(&desk.why(&snapshot, number)?, tell);
    }
    Ok(())
}

fn tell(out: &mut Out, lineage: &Lineage) {
    let story = RowStory::of(lineage, |at| at.to_string());
    let row = story.row;
    let release = lineage.release.map(|number| format!(" (v{number})")).unwrap_or_default();
    let id = row.id.as_ref().map(|id| format!(", id {id}")).unwrap_or_default();
    let name = format!("{}@{}{release}, row {}{id}", lineage.batch, lineage.revision, row.row);
    out.styled(&[(BOLD, &name), (PLAIN, &format!(": {}", row.standing()))]);

    let values: Vec<String> = story.values.iter().map(|(column, text)| format!("{column}={text}")).collect();
    out.field("values", &values.join(", "));
    for it in &story.formulas {
        out.field("derived", &format!("{} = {} = {}, from {}", it.column, it.expr, it.result, it.inputs));
    }

    facts(out, &story.origin);
    for finding in &row.findings {
        out.field(finding.standing.label(), &format!("{}: {}", finding.code, finding.message));
        finding.suggestions.iter().for_each(|it| out.field("", &show::suggestion(it)));
    }
    facts(out, &story.timeline);
}

fn facts(out: &mut Out, facts: &[Fact<'_>]) {
    for fact in facts {
        out.field(fact.label.as_deref().unwrap_or_default(), &format!("{}{}", fact.text, show::cells(fact.cells)));
    }
}
