//! What a proposal or a draft does to each row.

use crate::cli::out::Out;
use crate::cli::table::{TextTable, left, right};
use crate::fix::Change;
use crate::ops::RowNotes;
use crate::support::{Result, clip};
use crate::views::ChangedRows;
use serde_json::{Value, json};

pub(super) fn changes_json(rows: &ChangedRows) -> Value {
    let with_record = |change: &Change| {
        let mut object = json!(change);
        rows.left_out(change).inspect(|record| object["record"] = json!(record));
        object
    };
    rows.listed().iter().map(with_record).collect()
}

pub(super) fn change_table(out: &mut Out, rows: &ChangedRows, notes: &RowNotes) -> Result<()> {
    let has_key = rows.listed().iter().any(|change| change.key.is_some());
    let mut headings = vec![right("row"), left("id")];
    headings.extend(has_key.then(|| left("key")));
    headings.extend([right("amount"), left("state"), left("change")]);

    let mut table = TextTable::new(out.stream(), &headings);
    for change in rows.listed() {
        let mut what: Vec<String> = change.cells.iter().map(ToString::to_string).collect();
        what.extend(change.waives.iter().map(|message| format!("waives {message}")));
        what.extend(change.gains.iter().map(|message| format!("now held: {message}")));
        what.extend(change.unnamed_cause().map(String::from));
        what.extend(notes.on(change.row).iter().map(|note| format!("note: {}", note.signed())));
        what.extend(rows.left_out(change).map(|record| format!("│ {}", clip(record, 300))));

        let mut cells = vec![change.row.to_string(), change.id.clone().unwrap_or_default()];
        cells.extend(has_key.then(|| change.key.clone().unwrap_or_default()));
        cells.extend([change.money().unwrap_or_default(), change.states(), what.join(", ")]);
        table.row(&cells)?;
    }
    table.finish().map(drop)
}
