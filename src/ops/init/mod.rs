//! Drafts a contract from a file.
//!
//! The file is read with every column as text, for a [`profile::Profile`] of each. The draft that these suggest is
//! then tried on the file, to find a key and to say which rows it would hold.

mod column;
mod draft;
mod footer;
mod keys;
mod names;
mod numbers;
mod profile;
mod scan;
mod shape;
mod source;
mod table_schema;
mod times;
mod trial;
mod units;

pub use draft::Choice;

use super::Desk;
use crate::model::{Result, check_name_part, plural};
use crate::source::Delivered;
use column::Column;
use draft::Draft;
use scan::Reading;
use serde::Serialize;
use std::path::PathBuf;

/// A file to draft a contract from, and what it cannot tell of itself.
#[derive(Debug, Clone, Default)]
pub struct Init {
    /// `-` is standard input.
    pub file: PathBuf,
    /// The dataset's name. It also picks the resource of a Data Package.
    pub name: Option<String>,
    /// As `source.sheet`.
    pub sheet: Option<String>,
    /// As `source.encoding`.
    pub encoding: Option<String>,
    /// As `source.delimiter`.
    pub delimiter: Option<String>,
    /// As `source.header`.
    pub header: Option<bool>,
    /// As `source.decimal`.
    pub decimal: Option<String>,
    /// As `source.timezone`.
    pub timezone: Option<String>,
    /// As `source.records`.
    pub records: Option<String>,
}

/// A drafted contract.
#[derive(Debug, Clone, Serialize)]
pub struct Drafted {
    /// The dataset's name.
    pub name: String,
    /// The names of its columns.
    pub columns: Vec<String>,
    /// The file's rows; `None` for a Table Schema.
    pub rows: Option<u64>,
    /// How many of them the draft holds for their own values, with its choices still open.
    pub held: Option<u64>,
    /// What the file cannot prove.
    pub choices: Vec<Choice>,
    /// What a Table Schema says and the contract does not.
    pub not_carried_over: Vec<String>,
    /// The contract's text.
    pub contract: String,
}

impl Desk {
    /// Drafts a contract. It needs no store.
    pub fn init(&self, init: &Init) -> Result<Drafted> {
        init.name.as_deref().map(check_name_part).transpose()?;
        source::check_given(init)?;
        let file = Delivered::open(&init.file)?;
        let name = init.name.clone().unwrap_or_else(|| names::of_dataset(file.stem()));
        if let Some(schema) = table_schema::find(&file, init)? {
            return schema.draft(&name, init)?.finish();
        }
        let reading = Reading { file: &file, progress: &self.progress };
        let table = source::read(reading, init)?;
        let columns = column::all(&table);
        let mut draft = Draft::new(&name);
        draft.intro.note(format!("Drafted from {}, which has {}.", file.label(), plural(table.scan.rows, "row")));
        draft.source = source::describe(&table, &columns, init);
        draft.columns = columns.iter().map(|column| (column.name.clone(), column.section.clone())).collect();
        footer::add_gate(&table, &mut draft.gates);
        let trial = trial::run(reading, &draft.contract()?, keys::Search::among(&columns))?;
        trial.annotate(&mut draft);
        trial.keys.declare(&columns, &mut draft.top);
        let totals: Vec<&str> = columns.iter().filter(|column| column.adds_up()).map(Column::name).collect();
        if !totals.is_empty() {
            draft.top.note("Added up for each batch, per unit.").set("totals", totals);
        }
        if let Some(day) = columns.iter().find(|column| column.is_one_day()) {
            draft.batch.note("Every row has the same day here, which could name the batch.");
            draft.batch.offer("from_column", day.name());
        }
        Ok(Drafted { rows: Some(trial.rows), held: Some(trial.held), ..draft.finish()? })
    }
}
