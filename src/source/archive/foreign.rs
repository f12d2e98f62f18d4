//! Knows by their contents the formats that are not read, and says what to do instead.

use crate::source::delivered::Delivered;
use crate::source::lines::without_bom;
use crate::support::Error;

const TAR_MAGIC_AT: usize = 257;
const TAR_MAGICS: [&[u8]; 2] = [b"ustar\0", b"ustar  \0"];

/// The first bytes of formats that are not text.
const MAGICS: [(&[u8], Foreign); 15] = [
    (b"%PDF-", Foreign::Pdf),
    (b"\xfd7zXZ\0", Foreign::Archive("an xz archive")),
    (b"BZh91AY&SY", Foreign::Archive("a bzip2 archive")),
    (b"7z\xbc\xaf", Foreign::Archive("a 7z archive")),
    (b"Rar!\x1a\x07", Foreign::Archive("a RAR archive")),
    (b"\x1f\x8b", Foreign::NESTED_ARCHIVE),
    (b"\x28\xb5\x2f\xfd", Foreign::NESTED_ARCHIVE),
    (b"\xff\xfe\0\0", Foreign::Utf32),
    (b"\0\0\xfe\xff", Foreign::Utf32),
    (b"ARROW1\0\0", Foreign::Data("an Arrow or Feather file")),
    (b"Obj\x01", Foreign::Data("an Avro file")),
    (b"SQLite format 3\0", Foreign::Data("a SQLite database")),
    // Its first record, whose id has the version in the second byte.
    (b"\x09\x00\x04\x00", Foreign::EARLY_EXCEL),
    (b"\x09\x02\x06\x00", Foreign::EARLY_EXCEL),
    (b"\x09\x04\x06\x00", Foreign::EARLY_EXCEL),
];

/// The names, in lower case, of parts that give away a document in a zip or in an Office container.
const PARTS: [(&str, Foreign); 11] = [
    ("meta-inf/manifest.xml", Foreign::Spreadsheet("an OpenDocument file, such as ODS")),
    ("xl/workbook.bin", Foreign::Spreadsheet("an xlsb workbook")),
    ("index/document.iwa", Foreign::NUMBERS),
    ("metadata/buildversionhistory.plist", Foreign::NUMBERS),
    ("buildversionhistory.plist", Foreign::NUMBERS),
    ("word/document.xml", Foreign::Document("a Word document")),
    ("worddocument", Foreign::Document("a Word document")),
    ("ppt/presentation.xml", Foreign::Document("a PowerPoint file")),
    ("powerpoint document", Foreign::Document("a PowerPoint file")),
    ("__properties_version1.0", Foreign::Document("an Outlook message")),
    ("encryptedpackage", Foreign::LockedWorkbook),
];

/// A format that is not read. A text in a variant is the format's name in a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    Statement(&'static str),
    Html,
    Xml,
    Pdf,
    Spreadsheet(&'static str),
    LockedWorkbook,
    Document(&'static str),
    Data(&'static str),
    LockedParquet,
    Archive(&'static str),
    Utf32,
}

impl Foreign {
    pub const NESTED_ARCHIVE: Self = Self::Archive("an archive within an archive");
    pub const OTHER_OFFICE: Self = Self::Document("an Office file, but no workbook");
    const EARLY_EXCEL: Self = Self::Spreadsheet("a sheet of Excel 4 or earlier");
    const NUMBERS: Self = Self::Spreadsheet("a document of Apple's Numbers or Pages");

    /// Goes by the first bytes, once they are unpacked.
    pub fn of_bytes(start: &[u8]) -> Option<Self> {
        // The files in a tar archive lie there as plain text, and would be read as one.
        if start.get(TAR_MAGIC_AT..).is_some_and(|rest| TAR_MAGICS.iter().any(|magic| rest.starts_with(magic))) {
            return Some(Self::Archive("a tar archive"));
        }
        match start {
            // Scripts write the records of a sheet with no workbook around them.
            [0x09, 0x08, _, 0, ..] => Some(Self::Spreadsheet("a bare Excel sheet, with no workbook around it")),
            // The length of the first encrypted part follows, where a header such as `PARENT` has letters.
            [b'P', b'A', b'R', b'E', _, _, _, 0, ..] => Some(Self::LockedParquet),
            _ => MAGICS.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, foreign)| *foreign),
        }
    }

    /// Goes by the name of one of a container's parts.
    pub fn of_part(name: &str) -> Option<Self> {
        PARTS.iter().find(|(part, _)| part.eq_ignore_ascii_case(name)).map(|(_, foreign)| *foreign)
    }

    /// Goes by the start of the text, in UTF-8.
    pub fn of_text(start: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(without_bom(start));
        let text = text.trim_start();
        let first = text.split(['\n', '\r']).map(str::trim).find(|line| !line.is_empty())?;
        let starts_with = |word: &str| first.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));

        if starts_with("OFXHEADER") {
            Some(Self::Statement("an OFX or QFX statement"))
        } else if is_markup(first, text) {
            Some(Self::of_markup(&text.to_ascii_lowercase()))
        } else if starts_with("MIME-Version:") {
            Some(Self::Html)
        } else if ["!Type:", "!Account", "!Option:"].into_iter().any(starts_with) && !first.contains([',', ';', '\t']) {
            Some(Self::Statement("a QIF statement"))
        } else if starts_with("01,") && first.contains('/') && is_bai2(first, text) {
            Some(Self::Statement("a BAI2 statement"))
        } else {
            None
        }
    }

    /// `text` is in lower case.
    fn of_markup(text: &str) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if has(&["<ofx>", "<?ofx"]) {
            Self::Statement("an OFX or QFX statement")
        } else if has(&["<?mso-application", "<workbook", "<ss:workbook"]) {
            Self::Spreadsheet("an XML spreadsheet of Excel 2003")
        } else if has(&["<office:document"]) {
            Self::Spreadsheet("an OpenDocument file, such as ODS")
        } else if has(&["<html", "<!doctype html", "<td", "<tr>"]) {
            Self::Html
        } else {
            Self::Xml
        }
    }

    pub fn refusal(self, file: &Delivered) -> Error {
        let from_bank = "download the statement as camt.053, MT940, CSV or xlsx, and import that";
        let from_source = "ask the source for the data as CSV, xlsx, JSON or Parquet";
        let (what, hint) = match self {
            Self::Statement(what) => (what, from_bank),
            Self::Html => ("HTML", "if it shows a table, open it in a spreadsheet and save it as xlsx or CSV"),
            Self::Xml => ("XML", "ask the source for CSV, xlsx or JSON; if it is a table, set source.format = \"csv\""),
            Self::Pdf => ("a PDF", from_source),
            Self::Spreadsheet(what) => (what, "open it in a spreadsheet, and save it as xlsx or CSV"),
            Self::LockedWorkbook => {
                ("an encrypted Office file", "open it in a spreadsheet, and save it with no password or protection")
            }
            Self::Document(what) => (what, from_source),
            Self::Data(what) => (what, "save its table as Parquet or CSV, and import that"),
            Self::LockedParquet => ("encrypted Parquet", "ask the source for the file without encryption"),
            Self::Archive(what) => (what, "unpack it, and import the files themselves"),
            Self::Utf32 => ("UTF-32 text", "save it as UTF-8, and import that"),
        };
        Error::unfit(format!("{} is {what}, which lazaret does not read", file.label()), hint)
    }
}

fn is_markup(first: &str, text: &str) -> bool {
    // `<TICKER>,<DATE>` is the header of a table.
    let is_header = first.split_once('>').is_some_and(|(_, rest)| rest.starts_with([',', ';', '|']))
        || (first.contains(">\t<") && !first.contains("</"));
    let opens_element = first.starts_with('<') && !is_header;
    first.starts_with("<?")
        || first.starts_with("<!")
        || (opens_element && (text.contains("</") || text.contains("/>")))
}

/// Its first record ends in the version, 2, and a slash. That of a group follows, on the same line or the next.
fn is_bai2(first: &str, text: &str) -> bool {
    let next_line = text[first.len()..].trim_start();
    first.contains(",2/02,") || (first.ends_with('/') && next_line.starts_with("02,"))
}
