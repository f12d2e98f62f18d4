//! What a row can be recognised by in another delivery: its text, id, key or values.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// In the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HandleKind {
    Text,
    Id,
    Key,
    Values,
}

/// One of [`Handles`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Handle(u32);

/// The handles that are sought, each once and by kind.
#[derive(Default)]
pub(super) struct Handles {
    texts: [IndexSet<Box<[u8]>, RandomState>; 4],
}

impl Handle {
    const KINDS: [HandleKind; 4] = [HandleKind::Text, HandleKind::Id, HandleKind::Key, HandleKind::Values];

    pub fn kind(self) -> HandleKind {
        Self::KINDS[self.0 as usize % Self::KINDS.len()]
    }

    fn new(kind: HandleKind, position: usize) -> Self {
        Self((position * Self::KINDS.len() + kind as usize) as u32)
    }
}

impl Handles {
    pub fn add(&mut self, kind: HandleKind, text: Box<[u8]>) -> Handle {
        Handle::new(kind, self.texts[kind as usize].insert_full(text).0)
    }

    pub fn get(&self, kind: HandleKind, text: &[u8]) -> Option<Handle> {
        self.texts[kind as usize].get_index_of(text).map(|position| Handle::new(kind, position))
    }

    pub fn has_any(&self, kind: HandleKind) -> bool {
        !self.texts[kind as usize].is_empty()
    }
}

/// For each handle, some positions in a list.
#[derive(Default)]
pub(super) struct ByHandle {
    /// Where those of each handle start, and then the end of the last.
    starts: Vec<u32>,
    positions: Vec<usize>,
}

impl ByHandle {
    /// The positions under one handle keep their order.
    pub fn new(mut pairs: Vec<(Handle, usize)>) -> Self {
        pairs.sort_by_key(|(handle, _)| handle.0);
        let mut starts = Vec::new();
        for (at, (handle, _)) in pairs.iter().enumerate() {
            starts.resize(handle.0 as usize + 1, at as u32);
        }
        starts.push(pairs.len() as u32);
        Self { starts, positions: pairs.into_iter().map(|(_, position)| position).collect() }
    }

    pub fn get(&self, handle: Handle) -> &[usize] {
        match self.starts.get(handle.0 as usize..) {
            Some(&[start, end, ..]) => &self.positions[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Each handle that has any.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &[usize])> {
        let handles = (0..self.starts.len() as u32).map(Handle);
        handles.map(|handle| (handle, self.get(handle))).filter(|(_, positions)| !positions.is_empty())
    }
}
