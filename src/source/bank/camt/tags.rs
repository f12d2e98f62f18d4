//! Finds the tags in XML that may be broken or cut short.
//!
//! An XML parser stops at the first fault. To hold just the entry that has it, entries are told apart by their tags alone.

use memchr::memmem;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TagKind {
    Open,
    Close,
    /// As in `<Ntry/>`.
    Empty,
    /// A `<` that starts no tag.
    Stray,
    /// A document type with declarations of its own, such as entities.
    Declarations,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Tag<'a> {
    pub kind: TagKind,
    /// Without its prefix.
    pub name: &'a [u8],
    pub start: usize,
    pub end: usize,
}

/// The first tag from `at` on, outside comments and CDATA; `None` if the text ends first.
pub(super) fn next_tag(text: &[u8], mut at: usize) -> Option<Tag<'_>> {
    loop {
        let start = at + memchr::memchr(b'<', &text[at..])?;
        let rest = &text[start..];
        let after = |from: usize, end: &[u8]| Some(start + from + memmem::find(&rest[from..], end)? + end.len());
        at = match rest {
            [_, b'!', b'-', b'-', ..] => after(4, b"-->")?,
            [_, b'?', ..] => after(2, b"?>")?,
            [_, b'!', ..] if rest.starts_with(b"<![CDATA[") => after(9, b"]]>")?,
            [_, b'!', ..] if rest.starts_with(b"<!DOCTYPE") => match memchr::memchr2(b'[', b'>', rest)? {
                length if rest[length] == b'>' => start + length + 1,
                length => {
                    return Some(Tag { kind: TagKind::Declarations, name: b"", start, end: after(length, b"]>")? });
                }
            },
            [_, b'!', ..] if rest.len() < b"<![CDATA[".len() => return None,
            _ => return tag_at(text, start),
        };
    }
}

fn tag_at(text: &[u8], start: usize) -> Option<Tag<'_>> {
    let stray = Tag { kind: TagKind::Stray, name: b"", start, end: start + 1 };
    let is_closing = *text.get(start + 1)? == b'/';
    let name_start = start + 1 + usize::from(is_closing);
    let mut local_start = name_start;
    let mut at = name_start;
    loop {
        match *text.get(at)? {
            b':' => local_start = at + 1,
            b'>' | b'/' | b'<' | ..=b' ' => break,
            _ => {}
        }
        at += 1;
    }
    let name = &text[local_start..at];
    if name.is_empty() {
        return Some(stray);
    }

    let mut quote = None;
    loop {
        match (*text.get(at)?, quote) {
            (b'<', _) => return Some(stray),
            (b'>', None) => break,
            (byte @ (b'"' | b'\''), None) => quote = Some(byte),
            (byte, Some(open)) if byte == open => quote = None,
            _ => {}
        }
        at += 1;
    }

    let kind = match text[at - 1] {
        _ if is_closing => TagKind::Close,
        b'/' => TagKind::Empty,
        _ => TagKind::Open,
    };
    Some(Tag { kind, name, start, end: at + 1 })
}

/// Where the element that `open` starts ends. One that is not closed ends before the next entry, balance or statement.
pub(super) fn element_end(text: &[u8], open: Tag<'_>) -> Option<usize> {
    if open.kind == TagKind::Empty {
        return Some(open.end);
    }
    let mut at = open.end;
    loop {
        let tag = next_tag(text, at)?;
        if tag.kind == TagKind::Close && tag.name == open.name {
            return Some(tag.end);
        }
        if matches!(tag.name, b"Ntry" | b"Stmt") || (tag.name == b"Bal" && open.name != b"Ntry") {
            return Some(text[..tag.start].trim_ascii_end().len());
        }
        at = tag.end;
    }
}
