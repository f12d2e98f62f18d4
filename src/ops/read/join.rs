//! Attaches to each row of a user's file the latest value that was available at that row's time.

use super::decisions::released_rows;
use super::export_plan::plan_releases;
use super::export_request::{Export, Exported};
use crate::contract::Contract;
use crate::model::{Target, same_column};
use crate::ops::desk::Desk;
use crate::release::CsvWriter;
use crate::revision::{DecodedBlock, key_of_texts};
use crate::source::{Delivered, fold, survey_file};
use crate::support::{Error, Result, clip, list};
use crate::validate::{portable_key, read_rows, text_contract, toml_string};
use crate::value::{Kind, NULL, TimeFormat, TimeReader, date_of, day_of, day_range};
use foldhash::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

/// What to join.
#[derive(Debug, Clone)]
pub struct Join {
    /// The dataset whose values are attached.
    pub dataset: String,
    /// A table with a header, a column of times, and the columns of the contract's `join.keys`.
    pub file: PathBuf,
    /// The header of its times.
    pub time: String,
    /// Their format, as in a contract, unless they are ISO 8601.
    pub time_format: Option<String>,
    /// The zone of times that carry no offset.
    pub timezone: Option<String>,
    /// A purpose that every release must be fit for.
    pub purpose: Option<String>,
    /// Goes on despite batches that are missing, unpublished or not complete.
    pub allow_partial: bool,
}

/// One row of the user's file, and the best value for it so far.
struct Question {
    cells: Vec<String>,
    /// In nanoseconds, as are all times here.
    time: i128,
    /// When that value was observed, when it became available, and its cells.
    answer: Option<(i128, i128, Arc<[String]>)>,
}

impl Desk {
    /// Writes the file as CSV, with the dataset's other columns added. Returns also how many rows found a value.
    pub fn join(&self, join: &Join, is_verbatim: bool, out: &mut dyn Write) -> Result<(Exported, u64)> {
        self.dataset(&join.dataset)?;
        let contract = self.contract(&self.store()?.newest_contract(&join.dataset)?.unwrap_or_default())?;
        let rule = contract.join.as_ref().ok_or_else(|| {
            Error::usage(
                format!("the contract of {} has no join rule", contract.name),
                "add [join] with keys and max_age, and time.observed",
            )
        })?;

        let key_names: Vec<&str> = rule.keys.iter().map(|&at| contract.fields[at].name.as_str()).collect();
        let (header, mut questions, places) = read_questions(join, &key_names)?;
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::default();
        for (at, question) in questions.iter().enumerate() {
            let key = key_of_texts(&contract, &rule.keys, places.iter().map(|&place| question.cells[place].as_str()));
            key.into_iter().for_each(|key| by_key.entry(key).or_default().push(at));
        }

        by_key.values_mut().for_each(|list| list.sort_by_key(|&at| questions[at].time));
        let max_age = rule.max_age.as_nanos();
        let zone = contract.zone();
        let export = Export {
            purpose: join.purpose.clone(),
            allow_partial: true,
            ..Export::new(Target::Dataset(join.dataset.clone()))
        };
        let plan = plan_releases(self, &export, true)?;

        let holes = holes_for(self, &contract, &questions, &Export { allow_partial: join.allow_partial, ..export })?;

        let attached: Vec<usize> = (0..plan.columns.len())
            .filter(|&at| !key_names.iter().any(|key| same_column(key, &plan.columns[at].name)))
            .collect();
        for span in &plan.spans {
            let released = released_rows(self, &self.snapshot(&span.release)?)?;
            let own = &*released.reader.contract;
            let keys = key_names.iter().map(|name| own.column(name)).collect::<Result<Vec<_>>>()?;
            let observed = own.time.observed.ok_or_else(|| {
                Error::unfit(
                    format!("{} has no time.observed", span.release),
                    "import it again under the present contract",
                )
            })?;
            let values = |decoded: DecodedBlock| {
                let block = &decoded.block;
                let kind = own.fields[observed].kind;
                let mut found = Vec::new();
                let available = released.available_at(block);
                let mut mask = vec![false; block.len()];
                for index in decoded.accepted().filter(|&index| block.columns[observed].numbers()[index] != NULL) {
                    let Some(asking) = by_key.get(&portable_key(own, &keys, block, index)) else { continue };
                    let value = block.columns[observed].numbers()[index];
                    let start = date_of(value)
                        .filter(|_| kind == Kind::Date)
                        .map(|day| day_range(day, Kind::Timestamp(9), &zone).start);
                    found.push((
                        asking,
                        start.unwrap_or_else(|| kind.nanoseconds(value)),
                        (available[index] * 1_000).max(span.from.as_nanosecond()),
                    ));
                    mask[index] = true;
                }
                Ok((found, released.frame(decoded, &mask).conform(&released.columns(), &plan.columns)?))
            };
            released.reader.scan(released.reader.blocks(), values, |(found, frame)| {
                for (index, (asking, observed, available)) in found.into_iter().enumerate() {
                    let first = asking.partition_point(|&at| questions[at].time < available.max(observed));
                    let mut cells: Option<Arc<[String]>> = None;
                    for &at in &asking[first..] {
                        let question = &mut questions[at];
                        if question.time - observed > max_age || question.time >= span.until.as_nanosecond() {
                            break;
                        }
                        if question
                            .answer
                            .as_ref()
                            .is_none_or(|(then, known, _)| (observed, available) >= (*then, *known))
                        {
                            let texts = || {
                                attached
                                    .iter()
                                    .map(|&at| frame.columns[at].text(index, plan.columns[at].kind).unwrap_or_default())
                                    .collect()
                            };
                            question.answer = Some((observed, available, cells.get_or_insert_with(texts).clone()));
                        }
                    }
                }
                Ok(())
            })?;
        }

        let name = |&at: &usize| match &plan.columns[at].name {
            name if header.iter().any(|own| fold(own) == fold(name)) => format!("{}_{name}", contract.name),
            name => name.clone(),
        };
        let mut csv = CsvWriter::new(is_verbatim);
        let blank = vec![String::new(); attached.len()];
        csv.record(header.iter().cloned().chain(attached.iter().map(name)));
        for question in &questions {
            csv.record(question.cells.iter().chain(question.answer.as_ref().map_or(&blank[..], |(.., cells)| cells)));
        }

        out.write_all(csv.text.as_bytes())?;
        let matched = questions.iter().filter(|question| question.answer.is_some()).count() as u64;
        Ok((Exported { rows: questions.len() as u64, guarded: csv.guarded, holes, ..plan.outline() }, matched))
    }
}

/// The file's header, its rows, and the positions of the key's columns.
fn read_questions(join: &Join, keys: &[&str]) -> Result<(Vec<String>, Vec<Question>, Vec<usize>)> {
    let file = Delivered::open(&join.file)?;
    let found = survey_file(&file, &text_contract("", ["1".into()])?)?;
    let is_header = |cells: &&Vec<String>| cells.iter().any(|cell| fold(cell) == fold(&join.time));
    let header = found.lines.iter().find(is_header).cloned().ok_or_else(|| {
        let headers = list(found.first_of_table().iter().flat_map(|&at| &found.lines[at]));
        Error::usage(
            format!("{} has no column {:?}", file.label(), join.time),
            format!("give a CSV or xlsx file with a header, and name its times with --time; it has: {headers}"),
        )
    })?;

    let place = |name: &str| {
        header.iter().position(|cell| fold(cell) == fold(name)).ok_or_else(|| {
            Error::usage(
                format!("{} has no column {name:?}", file.label()),
                "the join's keys must stand in it under their own names",
            )
        })
    };

    let time_at = place(&join.time)?;
    let places = keys.iter().map(|key| place(key)).collect::<Result<Vec<_>>>()?;
    let zone = join.timezone.as_ref().map(|name| {
        jiff::tz::TimeZoneDatabase::bundled()
            .get(name)
            .map_err(|_| Error::usage(format!("there is no time zone {name:?}"), "name one such as Europe/Berlin"))
    });
    let formats = join
        .time_format
        .iter()
        .map(|format| TimeFormat::new(format).map_err(|why| Error::usage(why, "mend --time-format")))
        .collect::<Result<_>>()?;
    let time_reader = TimeReader { formats, zone: zone.transpose()?, ..TimeReader::default() };

    // A title may hold a date, but not where the rows have theirs.
    let looks_like_row = |cells: &&Vec<String>| {
        let is_time = |cell: &String| time_reader.read_timestamp(cell.trim(), 9).is_ok();
        let is_full = header.len() > 1 && cells.iter().filter(|cell| !cell.is_empty()).count() >= header.len();
        let has_keys = !places.is_empty() && places.iter().all(|&at| cells.get(at).is_some_and(|it| !it.is_empty()));
        cells.get(time_at).is_some_and(|cell| {
            is_time(cell) || ((is_full || has_keys) && cell.starts_with(|c: char| c.is_ascii_digit()))
        })
    };
    if let Some(stray) = found.lines.iter().take_while(|cells| !is_header(cells)).find(looks_like_row) {
        return Err(Error::usage(
            format!("{} has a row above its header: {}", file.label(), clip(&stray.join(","), 80)),
            "move the header above it, or remove the line if it is a title",
        ));
    }

    let mut questions = Vec::new();
    let froms = (0..header.len()).map(|at| if at == time_at { toml_string(&join.time) } else { (at + 1).to_string() });

    read_rows(&file, &text_contract("", froms)?, |line, cells| {
        let time = time_reader.read_timestamp(cells[time_at], 9).map_err(|fault| {
            Error::usage(
                format!("{}, line {line}: {:?} {fault}", file.label(), cells[time_at]),
                "write times with their offset, or pass --timezone or --time-format",
            )
        })?;
        questions.push(Question { cells: cells.iter().map(|&cell| cell.into()).collect(), time, answer: None });
        Ok(())
    })?;
    Ok((header, questions, places))
}

/// The holes among the batches that could answer the questions.
fn holes_for(desk: &Desk, contract: &Contract, questions: &[Question], export: &Export) -> Result<Vec<String>> {
    let zone = contract.zone();
    let times = || questions.iter().map(|question| question.time);
    let Some((earliest, latest)) = times().min().zip(times().max()) else { return Ok(Vec::new()) };
    let batches = desk.dataset(&contract.name)?;
    let days: Option<Vec<_>> = batches.iter().filter(|it| !it.is_retracted()).map(|it| it.name.date()).collect();
    let Some(days) = days else { return Ok(plan_releases(desk, export, false)?.holes) };

    let max_age = contract.join.as_ref().map_or(0, |rule| rule.max_age.as_nanos());
    let from = day_of(earliest - max_age, &zone).max(days.iter().copied().min());

    // Past the last batch, a day is missing only once it has ended and its lag has passed.
    let lag = contract.time.lag.map_or(0, |lag| lag.as_nanos());
    let last_ended = day_of(latest - lag, &zone).and_then(|day| day.yesterday().ok());
    let last_due = contract.calendar.as_ref().and_then(|calendar| calendar.due(from?, last_ended?).last());
    let to = day_of(latest, &zone).min(days.iter().copied().max()).max(last_due);
    if from > to {
        return Ok(Vec::new());
    }
    Ok(plan_releases(desk, &Export { from, to, ..export.clone() }, false)?.holes)
}
