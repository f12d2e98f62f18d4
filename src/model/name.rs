//! The names of datasets, batches, revisions and releases.

use crate::support::{Error, Result, clip};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Checks one part of a batch name. The rule keeps every name a safe file name.
pub fn check_name_part(part: &str) -> Result<()> {
    let is_valid = part.len() <= 100
        && part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-'));
    if is_valid {
        return Ok(());
    }
    Err(Error::usage(
        format!("{:?} is not a valid name", clip(part, 120)),
        "a name starts with a letter or digit, and has up to 100 letters, digits, dots, underscores and hyphens",
    ))
}

/// Text as a name: each run of characters that a name may not have becomes one hyphen.
pub fn slug(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '_' | '-'))
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").trim_start_matches(['.', '_', '-']).into()
}

/// `positions/2026-12-31`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct BatchName {
    dataset: String,
    name: String,
}

impl BatchName {
    /// Checks both parts.
    pub fn new(dataset: &str, name: &str) -> Result<Self> {
        check_name_part(dataset)?;
        check_name_part(name)?;
        Ok(Self { dataset: dataset.into(), name: name.into() })
    }

    /// The part before the slash.
    pub fn dataset(&self) -> &str {
        &self.dataset
    }

    /// The part after it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The day that the batch is named for, if its name holds one: `2026-12-31`, `eod_20261231`.
    pub fn date(&self) -> Option<Date> {
        self.dates().next()
    }

    /// Whether the name takes in a day: as its date, between two dates, or as its month, `2026-12`.
    pub fn covers(&self, day: Date) -> bool {
        match self.dates().min().zip(self.dates().max()) {
            Some((first, last)) => (first..=last).contains(&day),
            None => ["%Y-%m", "%Y%m", "%Y_%m", "%d-%m-%Y", "%d.%m.%Y", "%Y.%m.%d", "%m-%d-%Y"]
                .iter()
                .any(|format| self.name.contains(&day.strftime(format).to_string())),
        }
    }

    fn dates(&self) -> impl Iterator<Item = Date> {
        let is_digit = move |at: usize| self.name.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let starts = (0..self.name.len()).filter(move |&at| is_digit(at) && (at == 0 || !is_digit(at - 1)));
        let places = starts.flat_map(|at| [at..at + 10, at..at + 8]).filter(move |place| !is_digit(place.end));
        let texts =
            places.filter_map(|place| self.name.get(place)).filter(|text| text.ends_with(|c: char| c.is_ascii_digit()));
        texts.filter_map(|text| text.parse::<Date>().ok()).filter(|day| (1900..2200).contains(&day.year()))
    }

    /// The batch at its latest revision.
    pub fn latest(&self) -> BatchRef {
        self.at(Pin::Latest)
    }

    /// The batch at a revision or release.
    pub fn at(&self, pin: Pin) -> BatchRef {
        BatchRef { batch: self.clone(), pin }
    }
}

impl fmt::Display for BatchName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.dataset, self.name)
    }
}

impl FromStr for BatchName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (dataset, name) = text.split_once('/').ok_or_else(|| {
            Error::usage(format!("{text:?} is not a batch"), "write dataset/batch; `lazaret status` lists them")
        })?;
        Self::new(dataset, name)
    }
}

impl TryFrom<String> for BatchName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<BatchName> for String {
    fn from(name: BatchName) -> Self {
        name.to_string()
    }
}

/// Which state of a batch is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pin {
    /// The newest revision.
    Latest,
    /// `@2`.
    Revision(u32),
    /// `@v1`.
    Release(u32),
}

/// `positions/2026-12-31`, `positions/2026-12-31@2` or `positions/2026-12-31@v1`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct BatchRef {
    /// The batch.
    pub batch: BatchName,
    /// Its revision or release.
    pub pin: Pin,
}

impl fmt::Display for BatchRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pin {
            Pin::Latest => write!(f, "{}", self.batch),
            Pin::Revision(number) => write!(f, "{}@{number}", self.batch),
            Pin::Release(number) => write!(f, "{}@v{number}", self.batch),
        }
    }
}

impl FromStr for BatchRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((batch, pin)) = text.split_once('@') else { return Ok(text.parse::<BatchName>()?.latest()) };
        let pin = match pin.strip_prefix('v') {
            Some(number) => number.parse().map(Pin::Release),
            None => pin.parse().map(Pin::Revision),
        };
        let pin = pin.map_err(|_| {
            Error::usage(format!("{text:?} names no revision or release"), "write @2 for a revision, @v1 for a release")
        })?;
        Ok(batch.parse::<BatchName>()?.at(pin))
    }
}

impl TryFrom<String> for BatchRef {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<BatchRef> for String {
    fn from(name: BatchRef) -> Self {
        name.to_string()
    }
}

/// A whole dataset, or one batch of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// `positions`.
    Dataset(String),
    /// `positions/2026-12-31`, perhaps pinned.
    Batch(BatchRef),
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.contains('/') {
            return text.parse().map(Self::Batch);
        }
        check_name_part(text)?;
        Ok(Self::Dataset(text.into()))
    }
}
