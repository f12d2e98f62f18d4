//! Tells how a delivery is packed, and unpacks it.

use super::cap::{Capped, INFLATED_RATIO};
use super::foreign::Foreign;
use super::gzip::GzipMembers;
use crate::source::delivered::{Delivered, without_packing};
use crate::source::stream::{StreamError, StreamResult, pump, pump_while};
use crate::support::{Error, Result, list};
use std::io::{self, BufReader, Read, Seek, Write};
use zip::{CompressionMethod, ZipArchive};

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const READ_AHEAD: usize = 32 << 10;
/// What `zstd --long=31` needs. Memory is used only as far as the text fills the window.
const ZSTD_LONGEST_WINDOW_LOG: u32 = 31;
const ZSTD_DICTIONARY_FLAGS: u8 = 0b11;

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

    match file.first_bytes(5).as_deref() {
        Some([0x28, 0xb5, 0x2f, 0xfd, flags]) if flags & ZSTD_DICTIONARY_FLAGS != 0 => {
            let message = format!("{} is zstd that needs a dictionary", file.label());
            return Err(Error::unfit(message, "unpack it with `zstd -d -D DICTIONARY`, and import that"));
        }
        // The second is a frame to skip, which some packers put first.
        Some([0x28, 0xb5, 0x2f, 0xfd, _] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, _]) => return Ok((Packing::Zstd, name)),
        _ => {}
    }
    if !file.starts_with(ZIP_MAGIC) {
        return Ok((Packing::None, name));
    }

    // An archive that does not open is reported as damaged when it is read.
    let Ok(mut archive) = ZipArchive::new(BufReader::new(file.clone())) else {
        return Ok((Packing::Zip(0), String::new()));
    };
    refuse_unreadable_zip(&mut archive, file)?;
    if archive.index_for_name("[Content_Types].xml").is_some() {
        return Ok((Packing::None, name));
    }

    let members = members(&archive);
    if let [(index, name)] = members.as_slice() {
        return Ok((Packing::Zip(*index), name.clone()));
    }
    let names = list(members.iter().map(|(_, name)| name));
    let message = format!("{} holds {} files, not one: {names}", file.label(), members.len());
    Err(Error::unfit(message, "unzip it, and import the files themselves"))
}

/// Refuses a sound zip that cannot be read, or that would be read only in part.
pub fn refuse_unreadable_zip(archive: &mut ZipArchive<impl Read + Seek>, file: &Delivered) -> Result<()> {
    let refuse = |why: &str, hint: &str| Err(Error::unfit(format!("{} {why}", file.label()), hint));
    if let Some(foreign) = archive.file_names_raw().find_map(|name| Foreign::of_part(&String::from_utf8_lossy(name))) {
        return Err(foreign.refusal(file));
    }
    // The library would show only the last of them.
    if archive.has_duplicate_names() {
        return refuse("holds several files of one name", "ask the source which one is the delivery");
    }
    if archive.offset() > 0 && file.starts_with(ZIP_MAGIC) {
        return refuse("is several zip archives, joined", "ask the source for each of them on its own");
    }

    for index in 0..archive.len() {
        // A member that does not open is reported as damaged when it is read.
        let Ok(member) = archive.by_index_raw(index) else { continue };
        if member.encrypted() {
            return refuse("is protected by a password", "unzip it with the password, and import the file itself");
        }
        let method = member.compression();
        if ![CompressionMethod::Stored, CompressionMethod::Deflated].contains(&method) {
            let why = format!("is compressed with the method {method}, and only Deflate is read");
            return refuse(&why, "unzip it, and import the file itself");
        }
    }
    Ok(())
}

/// The position and name of each file in a zip, less folders and what macOS adds.
fn members(archive: &ZipArchive<BufReader<Delivered>>) -> Vec<(usize, String)> {
    let is_file = |name: &str| !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store");
    let names = archive.file_names_raw().map(|name| String::from_utf8_lossy(name).into_owned());
    names.enumerate().filter(|(_, name)| is_file(name)).collect()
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
        Packing::Gzip => read(&mut GzipMembers::new(bytes)),
        Packing::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(bytes)?;
            decoder.window_log_max(ZSTD_LONGEST_WINDOW_LOG)?;
            read(&mut decoder)
        }
        Packing::Zip(index) => {
            let mut archive = ZipArchive::new(bytes).map_err(StreamError::damaged)?;
            read(&mut archive.by_index(index).map_err(StreamError::damaged)?)
        }
    }
}

/// The first unpacked bytes, or as many as come before any damage.
pub fn unpacked_start(file: &Delivered, packing: Packing, length: u64) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    let read =
        |bytes: &mut dyn Read| bytes.take(length).read_to_end(&mut start).map(drop).map_err(StreamError::of_reading);
    match with_unpacked(file, packing, read) {
        Ok(()) | Err(StreamError::Damaged(_)) => Ok(start),
        Err(StreamError::Failed(error)) => Err(error),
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
