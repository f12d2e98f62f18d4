//! The rows of the user's file: their keys and times in memory, and their text set aside.

use super::request::Join;
use crate::contract::Contract;
use crate::release::CsvWriter;
use crate::revision::key_of_texts;
use crate::source::{Delivered, fold, survey_file};
use crate::support::{Error, Partitions, Result, clip, list, push_bytes};
use crate::validate::{read_rows, text_contract, toml_string};
use crate::value::{TimeFormat, TimeReader};
use foldhash::HashMap;
use std::ops::{Range, RangeInclusive};

/// How much of the file's text, and again of the answers', stays in memory.
pub const HELD_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub struct Question {
    /// In nanoseconds, as are all times here.
    pub time: i128,
    /// The number of its key among the distinct ones.
    pub key: u32,
    /// Its row's position in the file.
    pub position: u32,
}

/// The rows whose keys can be read.
pub struct Questions {
    /// By key, and then by time.
    pub sorted: Vec<Question>,
    keys: HashMap<Box<str>, u32>,
    /// Where each key's questions start, and then where the last one's end.
    starts: Vec<u32>,
}

/// The file as it will be written again.
pub struct AskedFile {
    pub header: Vec<String>,
    pub rows: u32,
    /// Each row as CSV, without the end of its line, in one partition.
    pub records: Partitions,
    pub guarded: u64,
    /// `None` if there are no rows.
    pub times: Option<RangeInclusive<i128>>,
}

impl Questions {
    fn new(mut all: Vec<Question>, keys: HashMap<Box<str>, u32>) -> Self {
        all.sort_unstable_by_key(|it| (it.key, it.time));
        let mut starts = vec![0];
        for of_key in all.chunk_by(|a, b| a.key == b.key) {
            starts.push(starts[starts.len() - 1] + of_key.len() as u32);
        }
        Self { sorted: all, keys, starts }
    }

    /// The places in `sorted` of the questions with this portable key.
    pub fn with_key(&self, key: &str) -> Option<Range<usize>> {
        let key = *self.keys.get(key)? as usize;
        Some(self.starts[key] as usize..self.starts[key + 1] as usize)
    }
}

/// Numbers the distinct keys of the file as they come.
struct KeyNumbers<'a> {
    contract: &'a Contract,
    columns: &'a [usize],
    by_value: HashMap<Box<str>, u32>,
    /// Reading a key's cells as values takes far longer than knowing their spelling again.
    by_spelling: HashMap<Box<[u8]>, Option<u32>>,
    spelling: Vec<u8>,
}

impl<'a> KeyNumbers<'a> {
    const MAX_SPELLINGS: usize = 100_000;

    fn new(contract: &'a Contract, columns: &'a [usize]) -> Self {
        Self { contract, columns, by_value: HashMap::default(), by_spelling: HashMap::default(), spelling: Vec::new() }
    }

    /// `None` if the cells are no values of the key's columns.
    fn of<'t>(&mut self, cells: impl Iterator<Item = &'t str> + Clone) -> Option<u32> {
        self.spelling.clear();
        cells.clone().for_each(|cell| push_bytes(cell.as_bytes(), &mut self.spelling));
        if let Some(&number) = self.by_spelling.get(&self.spelling[..]) {
            return number;
        }

        let next = self.by_value.len() as u32;
        let key = key_of_texts(self.contract, self.columns, cells);
        let number = key.map(|key| *self.by_value.entry(key.into()).or_insert(next));
        if self.by_spelling.len() < Self::MAX_SPELLINGS {
            self.by_spelling.insert(self.spelling[..].into(), number);
        }
        number
    }
}

/// `keys` are the columns of `contract` that the file has too.
pub fn read_questions(
    join: &Join,
    contract: &Contract,
    keys: &[usize],
    is_verbatim: bool,
) -> Result<(AskedFile, Questions)> {
    let file = Delivered::open(&join.file)?;
    let key_names = Vec::from_iter(keys.iter().map(|&at| contract.fields[at].name.as_str()));
    let FileShape { header, time_at, places, time_reader } = shape_of(&file, join, &key_names)?;
    let froms = (0..header.len()).map(|at| if at == time_at { toml_string(&join.time) } else { (at + 1).to_string() });
    let table = text_contract("", froms)?;

    let records = Partitions::new(1).holding(HELD_BYTES);
    let mut asked = AskedFile { header, rows: 0, records, guarded: 0, times: None };
    let mut questions = Vec::new();
    let mut numbers = KeyNumbers::new(contract, keys);
    let mut csv = CsvWriter::new(is_verbatim);
    let mut record = Vec::new();
    read_rows(&file, &table, |line, cells| {
        let time = time_reader.read_timestamp(cells[time_at], 9).map_err(|fault| {
            Error::usage(
                format!("{}, line {line}: {:?} {fault}", file.label(), cells[time_at]),
                "write times with their offset, or pass --timezone or --time-format",
            )
        })?;
        asked.times = Some(asked.times.take().map_or(time..=time, |it| time.min(*it.start())..=time.max(*it.end())));

        if let Some(key) = numbers.of(places.iter().map(|&place| cells[place])) {
            questions.push(Question { time, key, position: asked.rows });
        }
        asked.rows = asked.rows.checked_add(1).ok_or_else(|| {
            Error::unfit(format!("{} has too many rows for one join", file.label()), "join it in parts")
        })?;

        csv.text.clear();
        csv.record(cells);
        csv.text.pop();
        record.clear();
        push_bytes(csv.text.as_bytes(), &mut record);
        asked.records.push(0, &record)
    })?;
    Ok((AskedFile { guarded: csv.guarded, ..asked }, Questions::new(questions, numbers.by_value)))
}

struct FileShape {
    header: Vec<String>,
    time_at: usize,
    /// Of the key's columns.
    places: Vec<usize>,
    time_reader: TimeReader,
}

fn shape_of(file: &Delivered, join: &Join, keys: &[&str]) -> Result<FileShape> {
    let found = survey_file(file, &text_contract("", ["1".into()])?)?;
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

    Ok(FileShape { header, time_at, places, time_reader })
}
