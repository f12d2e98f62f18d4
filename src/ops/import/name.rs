//! The name of a delivery's batch.

use super::request::{Aim, Import};
use crate::block::Block;
use crate::contract::{Contract, Naming};
use crate::model::{BatchName, slug};
use crate::source::{Delivered, Layout, Reader, Records};
use crate::support::{Error, Result};
use crate::validate::{Lookback, Validator};
use crate::value::{Kind, day_readings};
use indexmap::IndexMap;
use jiff::Timestamp;
use std::path::Path;

/// How many rows are asked for a batch's name, so that one slip in the first does not decide it.
const VOTING_ROWS: usize = 1_000;

pub(super) fn origin(file: &Path) -> String {
    if file == Path::new("-") { "standard input".into() } else { file.display().to_string() }
}

/// The name, and whether a column gave it.
pub(super) fn of(import: &Import, file: &Delivered, aim: Aim) -> Result<(BatchName, bool)> {
    let contract = &*import.contract;
    if let Some(given) = &import.batch {
        let name = given
            .split_once('/')
            .filter(|(dataset, _)| dataset.eq_ignore_ascii_case(&contract.name))
            .map_or(given.as_str(), |(_, name)| name);
        return Ok((BatchName::new(&contract.name, name)?, false));
    }

    let validator = Validator { contract, lookback: &Lookback::default() };
    let test = |records: &Records<'_>| validator.all_read(records);
    let open = || Reader::open(file, contract, &test, 64 << 10);
    let (found, source) = match &contract.naming {
        Naming::FileStem => (Some(file.stem().to_owned()), "its name".into()),
        Naming::File(pattern) => {
            (Layout::capture(pattern, [&file.name]).map(as_date), format!("its name, by {pattern}"))
        }
        Naming::Title(pattern) => {
            let several = |why| {
                Error::unfit(format!("in the title of {}, {why}", file.label()), "or name the batch with --batch NAME")
            };
            (open()?.layout.title_value(pattern).map_err(several)?.map(as_date), format!("its title, by {pattern}"))
        }
        Naming::Column(column) => {
            (by_column(open()?, validator, *column)?, format!("its column {}", contract.fields[*column].name))
        }
    };

    let Some(name) = found.map(|text| slug(&text)).filter(|name| !name.is_empty()) else {
        let message = format!("{} gives no batch name in {source}", file.label());
        return match contract.naming {
            // A check needs no true name, and its verdict will say what is wrong.
            _ if aim == Aim::Check => Ok((BatchName::new(&contract.name, "unnamed")?, false)),
            Naming::FileStem | Naming::File(_) => Err(Error::usage(message, "name the batch with --batch NAME")),
            _ => Err(Error::unfit(
                message,
                "nothing was stored; `lazaret check` shows why, and --batch NAME imports it as it is",
            )),
        };
    };

    let name = BatchName::new(&contract.name, &name)
        .map_err(|error| Error::usage(error.message, "name the batch with --batch NAME"))?;
    Ok((name, matches!(contract.naming, Naming::Column(_))))
}

/// The name that an import would give.
pub fn name_by_contract(import: &Import, file: &Delivered) -> Result<BatchName> {
    of(import, file, Aim::Import).map(|(name, _)| name)
}

/// A date that can mean only one day is written the ISO way, so that batches sort by it.
fn as_date(text: String) -> String {
    match day_readings(&text).as_slice() {
        [(first, _), rest @ ..] if rest.iter().all(|(day, _)| day == first) && (1900..2200).contains(&first.year()) => {
            first.to_string()
        }
        _ => text,
    }
}

fn by_column(mut reader: Reader<'_>, validator: Validator<'_>, column: usize) -> Result<Option<String>> {
    let layout = reader.layout.clone();
    let mut votes = IndexMap::<String, usize>::new();
    let mut rows = 0;
    while let Some(piece) = reader.next().filter(|_| rows < VOTING_ROWS && layout.has_table()) {
        let block = validator.piece(&layout, &piece?).0;
        for name in (0..block.len())
            .filter_map(|index| day_or_text(validator.contract, &block, column, index))
            .take(VOTING_ROWS - rows)
        {
            *votes.entry(name).or_default() += 1;
            rows += 1;
        }
    }
    Ok(votes.into_iter().rev().max_by_key(|(_, votes)| *votes).map(|(name, _)| name))
}

fn day_or_text(contract: &Contract, block: &Block, column: usize, index: usize) -> Option<String> {
    let kind = contract.fields[column].kind;
    let text = block.columns[column].text(index, kind)?;
    match kind {
        Kind::Timestamp(_) => Some(contract.zone().to_datetime(text.parse::<Timestamp>().ok()?).date().to_string()),
        _ => Some(text),
    }
}
