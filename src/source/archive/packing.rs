//! Tells how a delivery is packed, and unpacks it.

use super::cap::{Capped, INFLATED_RATIO};
use crate::source::delivered::{Delivered, without_packing};
use crate::source::stream::{StreamError, StreamResult, pump, pump_while};
use crate::support::{Error, Result, list};
use std::io::{self, BufReader, Read, Write};
use zip::ZipArchive;

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const READ_AHEAD: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    None,
    Gzip,
    Zstd,
    /// The one file in it.
    Zip(usize),
}

/// How the file is packed, going by its first bytes, and the name of what is inside.
pub fn packing_of(file: &Delivered) -> Result<(Packing, String)> {
    let name = without_packing(&file.name).to_owned();
    if file.starts_with(b"\x1f\x8b") {
        return Ok((Packing::Gzip, name));
    }

    if file.starts_with(b"\x28\xb5\x2f\xfd") || file.starts_with(b"\x50\x2a\x4d\x18") {
        return Ok((Packing::Zstd, name));
    }
    if !file.starts_with(ZIP_MAGIC) {
        return Ok((Packing::None, name));
    }

    // An archive that does not open is reported as damaged when it is read.
    let Ok(mut archive) = ZipArchive::new(BufReader::new(file.clone())) else {
        return Ok((Packing::Zip(0), String::new()));
    };
    if archive.index_for_name("[Content_Types].xml").is_some() {
        return Ok((Packing::None, name));
    }

    let members = members(&mut archive);
    if let [(index, name)] = members.as_slice() {
        return Ok((Packing::Zip(*index), name.clone()));
    }
    let names = list(members.iter().map(|(_, name)| name));
    let message = format!("{} holds {} files, not one: {names}", file.label(), members.len());
    Err(Error::unfit(message, "unzip it, and import the files themselves"))
}

/// The position and name of each file in a zip, less folders and what macOS adds.
fn members(archive: &mut ZipArchive<BufReader<Delivered>>) -> Vec<(usize, String)> {
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let Ok(member) = archive.by_index_raw(index) else { continue };
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store") {
            members.push((index, name));
        }
    }
    members
}

/// Hands the unpacked bytes to `read`.
pub fn with_unpacked(
    file: &Delivered,
    packing: Packing,
    read: impl FnOnce(&mut dyn Read) -> StreamResult,
) -> StreamResult {
    let mut bytes = BufReader::with_capacity(READ_AHEAD, file.clone());
    match packing {
        Packing::None => read(&mut bytes),
        Packing::Gzip => read(&mut flate2::bufread::MultiGzDecoder::new(bytes)),
        Packing::Zstd => read(&mut zstd::Decoder::with_buffer(bytes)?),
        Packing::Zip(index) => {
            let mut archive = ZipArchive::new(bytes).map_err(StreamError::damaged)?;
            read(&mut archive.by_index(index).map_err(StreamError::damaged)?)
        }
    }
}

/// The unpacked bytes as a file, for a format that cannot be read as a stream.
pub fn unpacked_file(file: &Delivered, packing: Packing) -> StreamResult<Delivered> {
    if packing == Packing::None {
        return Ok(file.clone());
    }
    let mut copy = Capped::new(tempfile::tempfile()?, file);
    with_unpacked(file, packing, |bytes| pump(bytes, |chunk| Ok(copy.write_all(chunk)?)))?;
    Ok(Delivered::of(copy.inner, &file.name)?)
}

/// Inflates on trial for as long as the ratio is out of bounds, since that is far quicker than validating the rows.
pub fn refuse_bomb(file: &Delivered, packing: Packing) -> Result<()> {
    let before = file.streamed() + READ_AHEAD as u64;
    let mut trial = Capped::new(io::sink(), file);
    let while_suspect = |chunk: &[u8]| {
        let is_suspect = file.streamed().saturating_sub(before) * INFLATED_RATIO <= trial.written;
        if is_suspect {
            trial.write_all(chunk)?;
        }
        Ok(is_suspect)
    };

    match with_unpacked(file, packing, |bytes| pump_while(bytes, while_suspect)) {
        // Damage is reported when the rows before it have been read.
        Ok(()) | Err(StreamError::Damaged(_)) => Ok(()),
        Err(StreamError::Failed(error)) => Err(error),
    }
}
