//! Text that repeats, as a dictionary and each row's place in it.
//!
//! The library keeps a reference count for each text, which costs more than encoding it. So it is given the places, as
//! integers. Its own dictionary of those has them in the same order, and ours is written in its stead.

use super::schema::{BATCH_ROWS, PRESENT, another_type, column_as, metadata_as};
use crate::block::Texts;
use crate::support::Result;
use foldhash::HashMap;
use parquet::basic::{Compression, Type as PhysicalType};
use parquet::column::page::{CompressedPage, Page, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;
use std::sync::Arc;

/// Past this, the texts of a row group are written in full.
const MAX_PAGE_BYTES: usize = 512 << 10;

/// One column of one row group.
#[derive(Default)]
pub(super) struct Dictionary {
    /// Each text after its length, in the order of their first rows.
    page: Vec<u8>,
    places: HashMap<Box<[u8]>, u32>,
    /// By row; `None` for null.
    rows: Vec<Option<u32>>,
}

impl Dictionary {
    /// Adds all of `texts`, or no row at all if they do not fit.
    pub(super) fn try_add(&mut self, texts: &Texts) -> bool {
        let rows_before = self.rows.len();
        let mut last: (&[u8], _) = (&[], None);
        for text in texts.iter() {
            if text != last.0 {
                last = (text, (!text.is_empty()).then(|| self.place_of(text)));
            }
            if self.page.len() > MAX_PAGE_BYTES {
                self.rows.truncate(rows_before);
                return false;
            }
            self.rows.push(last.1);
        }
        true
    }

    fn place_of(&mut self, text: &[u8]) -> u32 {
        if let Some(&place) = self.places.get(text) {
            return place;
        }
        let place = self.places.len() as u32;
        self.places.insert(text.into(), place);
        self.page.extend((text.len() as u32).to_le_bytes());
        self.page.extend_from_slice(text);
        place
    }

    /// The rows' texts again, some at a time.
    pub(super) fn texts(&self) -> impl Iterator<Item = Texts> {
        let mut distinct = vec![&[][..]; self.places.len()];
        self.places.iter().for_each(|(text, &place)| distinct[place as usize] = text);
        let text = move |place: &Option<u32>| place.map_or(&[][..], |place| distinct[place as usize]);
        self.rows.chunks(BATCH_ROWS).map(move |rows| rows.iter().map(&text).collect())
    }

    pub(super) fn write(&self, column: &ColumnDescPtr, out: &mut TrackedWrite<Vec<u8>>) -> Result<ColumnCloseResult> {
        // A place takes fewer bytes than its text, so the library's dictionary never fills up.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_dictionary_page_size_limit(MAX_PAGE_BYTES)
            .build();
        let pages = Box::new(PagesWithTexts { pages: SerializedPageWriter::new(out), dictionary: self });
        let writer = get_column_writer(column_as(column, PhysicalType::INT32)?, Arc::new(properties), pages);
        let ColumnWriter::Int32ColumnWriter(mut writer) = writer else { return Err(another_type()) };

        for rows in self.rows.chunks(BATCH_ROWS) {
            let places = Vec::from_iter(rows.iter().flatten().map(|&place| place as i32));
            let levels = Vec::from_iter(rows.iter().map(|place| if place.is_some() { PRESENT } else { 0 }));
            writer.write_batch(&places, Some(&levels), None)?;
        }
        let mut chunk = writer.close()?;
        chunk.metadata = metadata_as(column, &chunk.metadata).build()?;
        Ok(chunk)
    }
}

/// Passes on the library's pages, but with the texts in its dictionary.
struct PagesWithTexts<'a> {
    pages: SerializedPageWriter<'a, Vec<u8>>,
    dictionary: &'a Dictionary,
}

impl PageWriter for PagesWithTexts<'_> {
    fn write_page(&mut self, page: CompressedPage) -> parquet::errors::Result<PageWriteSpec> {
        let Page::DictionaryPage { buf: _, num_values, encoding, is_sorted } = *page.compressed_page() else {
            return self.pages.write_page(page);
        };
        let Dictionary { page: texts, places, .. } = self.dictionary;
        if num_values as usize != places.len() {
            return Err(ParquetError::General("a dictionary does not fit its rows".into()));
        }

        let compressed = snap::raw::Encoder::new().compress_vec(texts);
        let buf = compressed.map_err(|error| ParquetError::General(error.to_string()))?.into();
        self.pages
            .write_page(CompressedPage::new(Page::DictionaryPage { buf, num_values, encoding, is_sorted }, texts.len()))
    }

    fn close(&mut self) -> parquet::errors::Result<()> {
        self.pages.close()
    }
}
