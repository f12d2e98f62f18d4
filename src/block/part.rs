//! The stored pieces of a delivery, each under its own hash.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PartKind {
    /// A chunk of the delivered bytes, where those are not the text itself.
    Original,
    /// A block's text.
    Text,
    Values,
    Notes,
    Summary,
    /// A page of the key index.
    Keys,
    /// In place of those pages, where keys only ascend: each block's first and last.
    KeyRanges,
    /// The keys that a revision's fixes brought in.
    MoreKeys,
    /// In place of a block's text: where an earlier reading of the same bytes has it.
    SharedText,
    /// The fixes that a reading took over from the one before.
    KeptFixes,
    /// The releases that a recheck has pinned for lookups, in place of the delivery's.
    Pins,
    /// The rows that were parked in earlier deliveries, and that this one has not settled.
    Parked,
    /// The rows that stand in for those in a block's values and notes; empty once those are stored anew.
    RowsOnTop,
    /// What pruning leaves of a block's text: the values that are spans of it.
    TextValues,
    /// The groups and the stretch of the order that a block has, for trailing statistics.
    Windows,
}

impl PartKind {
    pub const ALL: [Self; 15] = [
        Self::Original,
        Self::Text,
        Self::Values,
        Self::Notes,
        Self::Summary,
        Self::Keys,
        Self::KeyRanges,
        Self::MoreKeys,
        Self::SharedText,
        Self::KeptFixes,
        Self::Parked,
        Self::Pins,
        Self::RowsOnTop,
        Self::TextValues,
        Self::Windows,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::Text => "text",
            Self::Values => "values",
            Self::Notes => "notes",
            Self::Summary => "summary",
            Self::Keys => "keys",
            Self::KeyRanges => "key_ranges",
            Self::MoreKeys => "more_keys",
            Self::SharedText => "shared_text",
            Self::KeptFixes => "kept_fixes",
            Self::Parked => "parked",
            Self::Pins => "pins",
            Self::RowsOnTop => "rows_on_top",
            Self::TextValues => "text_values",
            Self::Windows => "windows",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Part {
    pub kind: PartKind,
    pub number: u32,
    pub data: Vec<u8>,
    pub hash: [u8; 32],
}

impl Part {
    /// BLAKE3: every part is hashed when it is written and whenever it is read, and SHA-256 takes four times as long.
    pub fn hash_of(data: &[u8]) -> [u8; 32] {
        blake3::hash(data).into()
    }

    pub fn new(kind: PartKind, number: u32, mut data: Vec<u8>) -> Self {
        // Parts wait for the store by their length, and a compressor reserves room for the worst case.
        if data.len() < data.capacity() / 16 {
            data.shrink_to_fit();
        }
        Self { kind, number, hash: Self::hash_of(&data), data }
    }
}
