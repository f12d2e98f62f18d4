//! Tells a delivery's format, and turns its bytes into UTF-8 text.

use super::archive::{Capped, Packing, ZIP_MAGIC, packing_of, refuse_bomb, unpacked_file, with_unpacked};
use super::buffer::Buffer;
use super::delivered::Delivered;
use super::encoding::decode;
use super::lines::BOM;
use super::workbook::{SheetRequest, write_sheet};
use crate::contract::spec::Format;
use crate::contract::{Contract, TextEncoding};
use crate::support::{Error, Result};

/// The first bytes of the formats that are refused by name.
const NOT_READ: [(&[u8], &str); 8] = [
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Office file"),
    (b"PAR1\x15", "Parquet"),
    (b"%PDF-", "a PDF"),
    (b"\xfd7zXZ\0", "an xz archive"),
    (b"BZh91AY&SY", "a bzip2 archive"),
    (b"7z\xbc\xaf", "a 7z archive"),
    (b"\xff\xfe\0\0", "UTF-32 text"),
    (b"\0\0\xfe\xff", "UTF-32 text"),
];

const TAR_HEADER_BYTES: usize = 512;
const TAR_MAGIC_AT: usize = 257;
const TAR_MAGICS: [&[u8]; 2] = [b"ustar\0", b"ustar  \0"];

/// A delivery's text, and its format; `None` where only the text itself can tell.
pub(super) fn open_text(file: &Delivered, contract: &Contract) -> Result<(Buffer, Option<Format>)> {
    if let Some((_, what)) = NOT_READ.iter().find(|(magic, _)| file.starts_with(magic)) {
        let hint = "unpack it, or save it as CSV, JSON or JSON Lines in UTF-8, or as plain xlsx";
        return Err(Error::unfit(format!("{} is {what}", file.label()), hint));
    }

    let (packing, inner_name) = packing_of(file)?;
    let is_bare_workbook = packing == Packing::None && file.starts_with(ZIP_MAGIC);
    let format =
        if is_bare_workbook { Some(Format::Xlsx) } else { contract.source.format.or(format_by_name(&inner_name)) };

    let encoding = contract.source.encoding.unwrap_or(TextEncoding::UTF_8);
    let mut buffer = match format {
        Some(Format::Xlsx) => of_workbook(file.clone(), packing, contract)?,
        _ if packing == Packing::None && is_utf8(file, encoding) => Buffer::of_file(file.clone()),
        _ => of_encoded_text(file.clone(), packing, encoding)?,
    };

    // The files in a tar archive lie there as plain text, and would be read as one.
    buffer.fill(TAR_HEADER_BYTES)?;
    if buffer.bytes().get(TAR_MAGIC_AT..).is_some_and(|rest| TAR_MAGICS.iter().any(|magic| rest.starts_with(magic))) {
        let message = format!("{} is a tar archive", file.label());
        return Err(Error::unfit(message, "unpack it, and import the files themselves"));
    }
    Ok((buffer, format))
}

fn format_by_name(name: &str) -> Option<Format> {
    let (_, extension) = name.rsplit_once('.')?;
    match extension.to_ascii_lowercase().as_str() {
        "csv" | "tsv" | "psv" | "tab" => Some(Format::Csv),
        "json" => Some(Format::Json),
        "jsonl" | "ndjson" => Some(Format::Jsonl),
        "xlsx" | "xlsm" => Some(Format::Xlsx),
        _ => None,
    }
}

/// A byte-order mark wins over the declared encoding.
fn is_utf8(file: &Delivered, declared: TextEncoding) -> bool {
    let is_utf16 = file.starts_with(b"\xff\xfe") || file.starts_with(b"\xfe\xff");
    file.starts_with(BOM) || (declared == TextEncoding::UTF_8 && !is_utf16)
}

fn of_encoded_text(file: Delivered, packing: Packing, encoding: TextEncoding) -> Result<Buffer> {
    Buffer::written_by(move |pipe| {
        refuse_bomb(&file, packing)?;
        let mut out = Capped::new(pipe, &file);
        with_unpacked(&file, packing, |bytes| decode(bytes, encoding, &mut out))
    })
}

fn of_workbook(file: Delivered, packing: Packing, contract: &Contract) -> Result<Buffer> {
    let request = SheetRequest::of(contract);
    Buffer::written_by(move |pipe| {
        refuse_bomb(&file, packing)?;
        let workbook = unpacked_file(&file, packing)?;
        write_sheet(&workbook, &request, &mut Capped::new(pipe, &file))
    })
}
