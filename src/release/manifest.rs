//! What a release says of itself, and the check that its files bear that out.

use super::content::ContentHash;
use super::frame::{ColumnInfo, Frame};
use super::parquet::read_parquet;
use crate::model::{Identity, Impact, Status};
use crate::revision::Delivery;
use crate::source::Delivered;
use crate::support::{Error, IoContext, Progress, Result, sha256_hex};
use crate::value::{Amount, NULL};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

pub(super) const DATA_FILE: &str = "data.parquet";
pub(super) const MANIFEST_FILE: &str = "manifest.json";
const OWN_HASH: &str = "manifest_hash";

/// `manifest.json`. `docs/releases.md` explains each field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    #[serde(flatten)]
    pub status: Status,
    pub purposes: Vec<String>,
    pub published_at: Timestamp,
    pub signed_off: Signature,
    pub identity: Identity,
    pub lazaret_version: String,
    pub store_id: String,
    pub log_head: LogHead,
    pub delivery: DeliveryInfo,
    pub contract_hash: String,
    pub content_hash: String,
    pub files: Vec<FileInfo>,
    pub columns: Vec<ColumnInfo>,
    /// The column that says when a value was observed, and the zone in which dates are meant.
    pub observed: Option<String>,
    pub timezone: String,
    pub decisions: Vec<Decision>,
    pub restatement: Option<Restatement>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub by: String,
    pub account: String,
    pub at: Timestamp,
    #[serde(rename = "self")]
    pub is_self: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogHead {
    pub seq: u64,
    pub hash: String,
}

/// Where a revision's rows came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct DeliveryInfo {
    pub number: u32,
    pub file: String,
    pub origin: String,
    pub sha256: String,
    pub bytes: u64,
    pub received_at: Timestamp,
    pub imported_by: String,
    /// Why it replaced an earlier delivery.
    pub reason: Option<String>,
    /// The version of lazaret that read it.
    pub lazaret_version: String,
}

impl From<&Delivery> for DeliveryInfo {
    fn from(it: &Delivery) -> Self {
        Self {
            number: it.number,
            file: it.file.clone(),
            origin: it.origin.clone(),
            sha256: it.sha256.clone(),
            bytes: it.bytes,
            received_at: it.received_at,
            imported_by: it.imported_by.clone(),
            reason: it.reason.clone(),
            lazaret_version: it.version.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileInfo {
    pub name: String,
    pub sha256: String,
    pub bytes: u64,
}

/// An approved proposal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Decision {
    pub proposal: u64,
    pub revision: u32,
    pub summary: String,
    pub rows: u64,
    pub reason: String,
    pub proposed_by: String,
    pub proposed_at: Timestamp,
    pub approved_by: String,
    pub approved_at: Timestamp,
    /// Whether its author approved it, with `--self`.
    #[serde(rename = "self")]
    pub is_self: bool,
    pub impact: Vec<Impact>,
}

/// How the totals moved since the batch's last release.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restatement {
    /// The number of that release.
    pub since: u32,
    /// The whole move.
    pub total: Vec<Impact>,
    /// The part that is in the deliveries themselves.
    pub vendor: Vec<Impact>,
    /// The part that is in what our fixes add to them.
    pub ours: Vec<Impact>,
}

fn render(value: &Value) -> String {
    format!("{value:#}\n")
}

impl Manifest {
    pub const FORMAT: u32 = 1;

    /// The file's text, which ends with the hash of the rest of it, and that hash.
    pub fn to_text(&self) -> Result<(String, String)> {
        let mut value = serde_json::to_value(self).map_err(Error::damaged)?;
        let hash = sha256_hex(render(&value));
        value[OWN_HASH] = hash.clone().into();
        Ok((render(&value), hash))
    }

    /// A release's manifest and its hash, if not a byte of it has changed.
    pub fn read(folder: &Path) -> Result<(Self, String)> {
        let path = folder.join(MANIFEST_FILE);
        let bytes = std::fs::read(&path).context("read", &path)?;
        let damaged =
            |why: &str| Error::failure(format!("{} {why}", path.display()), "restore the release from a copy");
        let mut value: Value = serde_json::from_slice(&bytes).map_err(|_| damaged("is not JSON"))?;
        if value["format"].as_u64() > Some(Self::FORMAT.into()) {
            return Err(Error::failure(format!("{} is from a newer lazaret", path.display()), "upgrade lazaret"));
        }

        let is_as_written = render(&value).as_bytes() == bytes;
        let stated = value.as_object_mut().and_then(|object| object.shift_remove(OWN_HASH));
        let hash = sha256_hex(render(&value));
        if !is_as_written || stated != Some(hash.clone().into()) {
            return Err(damaged("does not match its own hash"));
        }
        Ok((serde_json::from_value(value).map_err(|error| damaged(&format!("is incomplete: {error}")))?, hash))
    }

    /// How the rows in `file` differ from the stated count and totals and, if `deeply`, from the content hash.
    pub fn check_rows(&self, file: &Path, deeply: bool) -> Result<Vec<String>> {
        let contract: Vec<ColumnInfo> =
            self.columns.iter().filter(|column| !column.name.starts_with('_')).cloned().collect();
        let summed: Vec<&ColumnInfo> = contract
            .iter()
            .filter(|column| self.status.totals.iter().any(|total| total.column == column.name))
            .collect();
        let is_read = |column: &&ColumnInfo| {
            deeply || summed.iter().any(|it| it.name == column.name || it.unit_from.as_ref() == Some(&column.name))
        };
        let read: Vec<ColumnInfo> = contract.iter().filter(is_read).cloned().collect();
        let position = |name: &String| read.iter().position(|column| column.name == *name);
        type Sums = BTreeMap<(usize, Vec<u8>), i128>;

        let add = |(rows, sums, hash): &mut (u64, Sums, ContentHash), frame: &Frame| {
            *rows += frame.rows as u64;
            hash.add(frame);
            for (at, info) in summed.iter().enumerate() {
                let values = position(&info.name).map_or(&[][..], |it| frame.columns[it].numbers());
                let units = info.unit_from.as_ref().and_then(position).map(|it| &frame.columns[it]);
                let mut by_unit = foldhash::HashMap::<&[u8], i128>::default();
                match units {
                    None => drop(by_unit.insert(
                        info.unit.as_deref().unwrap_or_default().as_bytes(),
                        values.iter().filter(|&&it| it != NULL).fold(0, |sum, it| sum.wrapping_add(*it)),
                    )),
                    Some(units) => values
                        .iter()
                        .enumerate()
                        .filter(|(_, it)| **it != NULL)
                        .for_each(|(index, it)| *by_unit.entry(units.bytes(index)).or_default() += it),
                }
                by_unit.into_iter().for_each(|(unit, sum)| *sums.entry((at, unit.into())).or_default() += sum);
            }
        };

        let groups =
            read_parquet(file, &read, || (0, Sums::new(), ContentHash::new(if deeply { read.len() } else { 0 })), add)?;
        let rows: u64 = groups.iter().map(|(rows, ..)| rows).sum();
        let mut faults = Vec::from_iter(
            (rows != self.status.rows.accepted)
                .then(|| format!("it has {rows} rows, not {}", self.status.rows.accepted)),
        );

        for total in &self.status.totals {
            let key = (
                summed.iter().position(|it| it.name == total.column).unwrap_or(usize::MAX),
                total.unit.clone().unwrap_or_default().into_bytes(),
            );
            let sum = Amount::new(groups.iter().filter_map(|(_, sums, _)| sums.get(&key)).sum(), total.sum.scale);
            faults.extend((sum != total.sum).then(|| format!("{} adds up to {sum}, not {}", total.column, total.sum)));
        }

        if deeply
            && ContentHash::finish(&contract, groups.into_iter().map(|(.., hash)| hash).collect()) != self.content_hash
        {
            faults.push("its values do not match content_hash".into());
        }
        Ok(faults)
    }
}

/// Writes a data file while hashing it, and syncs as it goes so that the disk works while the next rows are encoded.
pub struct DataWriter<'a> {
    file: &'a File,
    hasher: Sha256,
    bytes: u64,
}

impl<'a> DataWriter<'a> {
    const SYNC_BYTES: u64 = 16 << 20;

    pub fn new(file: &'a File) -> Self {
        Self { file, hasher: Sha256::new(), bytes: 0 }
    }

    pub fn finish(self) -> FileInfo {
        FileInfo { name: DATA_FILE.into(), sha256: hex::encode(self.hasher.finalize()), bytes: self.bytes }
    }
}

impl Write for DataWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_all(bytes)?;
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        if self.bytes % Self::SYNC_BYTES < bytes.len() as u64 {
            self.file.sync_data()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FileInfo {
    pub fn of(path: &Path) -> Result<Self> {
        let file = Delivered::open(path)?;
        Ok(Self { name: DATA_FILE.into(), sha256: file.sha256(&Progress::default())?, bytes: file.size })
    }
}

/// Checks a release's folder against its own manifest, and returns that with its hash. With `deeply` it reads every value.
pub fn inspect(folder: &Path, deeply: bool) -> Result<(Manifest, String)> {
    let (manifest, hash) = Manifest::read(folder)?;
    let data = folder.join(DATA_FILE);
    let faults = match manifest.files == [FileInfo::of(&data)?] {
        false => vec!["it does not match its hash in the manifest".into()],
        true if deeply => manifest.check_rows(&data, true)?,
        true => Vec::new(),
    };
    match faults.is_empty() {
        true => Ok((manifest, hash)),
        false => Err(Error::failure(
            format!("{} is damaged: {}", data.display(), faults.join("; ")),
            "restore the release from a copy",
        )),
    }
}
