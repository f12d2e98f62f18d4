//! The steps from a file to a drafted contract.

use super::column::DraftedColumn;
use super::columns::{decimal_mark, draft_columns};
use super::draft::Draft;
use super::request::{Drafted, Init};
use super::scan::FileReading;
use super::{footer, keys, names, shape, source, subtotals, table, table_schema, trial};
use crate::model::check_name_part;
use crate::source::Delivered;
use crate::support::{Progress, Result, plural};
use crate::validate::text_contract;

/// Drafts a contract.
pub fn draft_contract(init: &Init, progress: &Progress) -> Result<Drafted> {
    init.name.as_deref().map(check_name_part).transpose()?;
    table::check_given(init)?;
    let file = Delivered::open(&init.file)?;
    let name = init.name.clone().unwrap_or_else(|| names::of_dataset(file.stem()));
    if let Some(schema) = table_schema::find(&file, init)? {
        return schema.draft(&name, init)?.finish();
    }

    let reading = FileReading { file: &file, progress };
    let table = table::read(reading, init)?;
    if table.layout.is_json_array() && init.records.is_none() {
        shape::check_only_array(reading, &text_contract(&table.settings.text, ["1".into()])?)?;
    }
    let columns = draft_columns(&table);
    let mut draft = Draft::new(&name);
    draft.intro.note(format!("Drafted from {}, which has {}.", file.label(), plural(table.scan.rows, "row")));
    draft.source = source::describe(&table, &columns, init);
    draft.columns = columns.iter().map(|column| (column.name.clone(), column.section.clone())).collect();
    draft.subtotal_rule = subtotals::rule(&columns, &table.first_rows, decimal_mark(&table, &columns));
    footer::add_gate(&table.layout.title, &table.framing.footer, table.scan.rows, &mut draft.gates);

    let trial = trial::run(reading, &draft.contract()?, keys::KeyCandidates::among(&columns))?;
    trial.annotate(&mut draft);
    trial.keys.declare(&columns, &mut draft.top);
    let totals: Vec<&str> = columns.iter().filter(|column| column.adds_up()).map(DraftedColumn::name).collect();
    if !totals.is_empty() {
        draft.top.note("Added up for each batch, per unit.").set("totals", totals);
    }

    if let Some(day) = columns.iter().find(|column| column.is_one_day()) {
        draft.batch.note("Every row has the same day here, which could name the batch.");
        draft.batch.offer("from_column", day.name());
    }
    Ok(Drafted { rows: Some(trial.rows), held: Some(trial.held), ..draft.finish()? })
}
