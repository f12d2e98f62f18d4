//! From delivered bytes to UTF-8 text: archives, workbooks and other encodings.

use super::delivered::Delivered;
use super::sheet;
use crate::contract::spec::Format;
use crate::contract::{Contract, Unit};
use crate::support::{Error, ErrorKind, Result, list};
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use std::io::{self, BufReader, Read, Write};
use std::thread::{self, JoinHandle};
use zip::ZipArchive;

/// An archive may inflate to this size, or to this many times what has been read of it if that is more.
const INFLATED_FLOOR: u64 = 128 << 20;
const INFLATED_RATIO: u64 = 200;
const READ_AHEAD: usize = 32 << 10;
/// Stands for bytes that the encoding does not define. It is never valid UTF-8, so its row is held.
const UNDECODABLE: u8 = 0xff;

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    None,
    Gzip,
    Zstd,
    /// The one file in it.
    Zip(usize),
}

/// A delivery as a stream of text.
pub(super) struct Text {
    pub stream: Box<dyn Read + Send>,
    /// `None` where only the text itself can tell.
    pub format: Option<Format>,
    /// Makes the text, unless that is the delivered bytes themselves.
    pub worker: Option<JoinHandle<Result<()>>>,
}

pub(super) fn without_packing(name: &str) -> &str {
    let is_packing =
        |ending: &str| ["gz", "gzip", "zst", "zstd", "zip"].iter().any(|it| it.eq_ignore_ascii_case(ending));
    name.rsplit_once('.').filter(|(_, ending)| is_packing(ending)).map_or(name, |(rest, _)| rest)
}

/// A damaged archive is a fact about the delivery, for the `intact` gate, and no failure of the import.
pub(super) fn damage(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Conflict, cause.to_string(), "ask the source to send the file again")
}

pub(super) fn is_damage(error: &Error) -> bool {
    error.kind == ErrorKind::Conflict
}

pub(super) fn open(file: &Delivered, contract: &Contract) -> Result<Text> {
    for (magic, what) in [
        (&b"\xd0\xcf\x11\xe0"[..], "an old or password-protected Office file"),
        (b"PAR1\x15", "Parquet"),
        (b"%PDF-", "a PDF"),
        (b"\xfd7zXZ\0", "an xz archive"),
        (b"BZh91AY&SY", "a bzip2 archive"),
        (b"7z\xbc\xaf", "a 7z archive"),
        (b"\xff\xfe\0\0", "UTF-32 text"),
        (b"\0\0\xfe\xff", "UTF-32 text"),
    ] {
        if file.starts_with(magic) {
            return Err(Error::unfit(
                format!("{} is {what}", file.label()),
                "unpack it, or save it as CSV, JSON or JSON Lines in UTF-8, or as plain xlsx",
            ));
        }
    }

    let (packing, inner_name) = packing(file)?;
    let by_name = match inner_name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).as_deref() {
        Some("csv" | "tsv" | "psv" | "tab") => Some(Format::Csv),
        Some("json") => Some(Format::Json),
        Some("jsonl" | "ndjson") => Some(Format::Jsonl),
        Some("xlsx" | "xlsm") => Some(Format::Xlsx),
        _ => None,
    };

    let is_bare_workbook = packing == Packing::None && file.starts_with(b"PK\x03\x04");
    let format = if is_bare_workbook { Some(Format::Xlsx) } else { contract.source.format.or(by_name) };
    let encoding = contract.source.encoding.unwrap_or(UTF_8);
    let is_utf8 = file.starts_with(b"\xef\xbb\xbf")
        || (encoding == UTF_8 && !file.starts_with(b"\xff\xfe") && !file.starts_with(b"\xfe\xff"));
    if packing == Packing::None && format != Some(Format::Xlsx) && is_utf8 {
        return Ok(Text { stream: Box::new(file.clone()), format, worker: None });
    }

    let wants_percent = contract.fields.iter().any(|field| field.unit == Unit::Fixed("%".into()));
    let file = file.clone();
    let sheet_name = contract.source.sheet.clone();
    let (stream, pipe) = io::pipe()?;
    let worker = thread::spawn(move || {
        refuse_bomb(&file, packing)?;
        let mut out = Capped::new(pipe, &file);
        if format != Some(Format::Xlsx) {
            return with_unpacked(&file, packing, |bytes| decode(bytes, encoding, &mut out));
        }
        let mut workbook = file.clone();
        if packing != Packing::None {
            let mut copy = Capped::new(tempfile::tempfile()?, &file);
            with_unpacked(&file, packing, |bytes| pump(bytes, |chunk| Ok(copy.write_all(chunk)?)))?;
            workbook = Delivered::of(copy.inner, &file.name)?;
        }
        sheet::write_as_text(&workbook, sheet_name.as_deref(), wants_percent, &mut out)
    });
    Ok(Text { stream: Box::new(stream), format, worker: Some(worker) })
}

/// How the file is packed, going by its first bytes, and the name of what is inside.
fn packing(file: &Delivered) -> Result<(Packing, String)> {
    let name = without_packing(&file.name).to_owned();
    if file.starts_with(b"\x1f\x8b") {
        return Ok((Packing::Gzip, name));
    }

    if file.starts_with(b"\x28\xb5\x2f\xfd") || file.starts_with(b"\x50\x2a\x4d\x18") {
        return Ok((Packing::Zstd, name));
    }
    if !file.starts_with(b"PK\x03\x04") {
        return Ok((Packing::None, name));
    }

    // An archive that does not open is reported as damaged when it is read.
    let Ok(mut archive) = ZipArchive::new(BufReader::new(file.clone())) else {
        return Ok((Packing::Zip(0), String::new()));
    };
    if archive.index_for_name("[Content_Types].xml").is_some() {
        return Ok((Packing::None, name));
    }

    let mut members = Vec::new();
    for index in 0..archive.len() {
        let name = archive.by_index_raw(index).map(|member| String::from_utf8_lossy(member.name_raw()).into_owned());
        members.extend(
            name.ok()
                .filter(|name| !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store"))
                .map(|name| (index, name)),
        );
    }

    match members.as_slice() {
        [(index, name)] => Ok((Packing::Zip(*index), name.clone())),
        _ => Err(Error::unfit(
            format!(
                "{} holds {} files, not one: {}",
                file.label(),
                members.len(),
                list(members.iter().map(|(_, name)| name))
            ),
            "unzip it, and import the files themselves",
        )),
    }
}

/// Inflates on trial for as long as the ratio is out of bounds, since that is far quicker than validating the rows.
fn refuse_bomb(file: &Delivered, packing: Packing) -> Result<()> {
    let before = file.streamed() + READ_AHEAD as u64;
    let mut trial = Capped::new(io::sink(), file);
    let tried = with_unpacked(file, packing, |bytes| {
        pump(bytes, |chunk| match file.streamed().saturating_sub(before) * INFLATED_RATIO > trial.written {
            true => Err(Error::cancelled()),
            false => Ok(trial.write_all(chunk)?),
        })
    });
    // Damage is reported when the rows before it have been read.
    tried.or_else(|error| if error.kind == ErrorKind::Unfit { Err(error) } else { Ok(()) })
}

fn with_unpacked(file: &Delivered, packing: Packing, read: impl FnOnce(&mut dyn Read) -> Result<()>) -> Result<()> {
    let mut bytes = BufReader::with_capacity(READ_AHEAD, file.clone());
    match packing {
        Packing::None => read(&mut bytes),
        Packing::Gzip => read(&mut flate2::bufread::MultiGzDecoder::new(bytes)),
        Packing::Zstd => read(&mut zstd::Decoder::with_buffer(bytes)?),
        Packing::Zip(index) => read(&mut ZipArchive::new(bytes).map_err(damage)?.by_index(index).map_err(damage)?),
    }
}

/// An error with an OS code is the disk's; any other is the decompressor's.
fn read_failure(error: io::Error) -> Error {
    if error.raw_os_error().is_some() { error.into() } else { damage(error) }
}

/// Hands on all that `bytes` yields, and then an empty chunk.
pub(super) fn pump(bytes: &mut dyn Read, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut chunk = vec![0; 64 << 10];
    loop {
        let read = bytes.read(&mut chunk).map_err(read_failure)?;
        each(&chunk[..read])?;
        if read == 0 {
            return Ok(());
        }
    }
}

fn decode(bytes: &mut dyn Read, encoding: &'static Encoding, out: &mut impl Write) -> Result<()> {
    let mut start = Vec::new();
    bytes.take(3).read_to_end(&mut start).map_err(read_failure)?;
    let bytes = &mut start.as_slice().chain(bytes);
    // UTF-8 goes on as it is, so that a row with bad bytes shows them.
    if Encoding::for_bom(&start).map_or(encoding, |(marked, _)| marked) == UTF_8 {
        return pump(bytes, |chunk| Ok(out.write_all(chunk)?));
    }

    let mut decoder = encoding.new_decoder();
    let mut text = vec![0; 256 << 10];
    pump(bytes, |mut chunk| {
        let is_last = chunk.is_empty();
        loop {
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(chunk, &mut text, is_last);
            out.write_all(&text[..written])?;
            chunk = &chunk[read..];
            match result {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => out.write_all(&[UNDECODABLE])?,
            }
        }
    })
}

/// Refuses more bytes than a real archive of this size inflates to.
pub(super) struct Capped<W> {
    inner: W,
    file: Delivered,
    written: u64,
    refusal: Error,
}

impl<W> Capped<W> {
    pub fn new(inner: W, file: &Delivered) -> Self {
        let message = format!(
            "{} inflates to more than {} MiB and {INFLATED_RATIO} times its size",
            file.label(),
            INFLATED_FLOOR >> 20
        );
        let refusal = Error::unfit(message, "if it is really that large, unpack it or save it as CSV, and import that");
        Self { inner, file: file.clone(), written: 0, refusal }
    }
}

impl<W: Write> Write for Capped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        if self.written > INFLATED_FLOOR.max(self.file.streamed().saturating_mul(INFLATED_RATIO)) {
            return Err(io::Error::other(self.refusal.clone()));
        }
        self.inner.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
