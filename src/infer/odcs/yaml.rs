//! YAML, and with it JSON, as a tree of texts. No scalar is given a type, so no number passes through a float.

use indexmap::IndexMap;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};
use std::collections::HashMap;
use std::fmt;

const MAX_DEPTH: usize = 64;
/// What the tree may weigh, with every alias written out: its texts, and `NODE_BYTES` for each node.
const MAX_BYTES: usize = 64 << 20;
const NODE_BYTES: usize = 128;

#[derive(Debug, Clone)]
pub(super) enum Node {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Mapping),
}

/// Its members are taken as they are used, so that what is left can be listed.
#[derive(Debug, Clone, Default)]
pub(super) struct Mapping(pub IndexMap<String, Node>);

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn flag(&self) -> Option<bool> {
        self.text()?.to_ascii_lowercase().parse().ok()
    }

    /// A list of scalars, in which null is the empty text.
    pub fn texts(&self) -> Option<Vec<String>> {
        let Self::List(items) = self else { return None };
        items
            .iter()
            .map(|item| if let Self::Null = item { Some(String::new()) } else { item.text().map(Into::into) })
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(_) => false,
            Self::List(items) => items.is_empty(),
            Self::Map(mapping) => mapping.0.is_empty(),
        }
    }
}

impl Mapping {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.text()
    }

    /// Takes a member out, but only if `read` makes sense of it.
    pub fn take<T>(&mut self, key: &str, read: impl FnOnce(&Node) -> Option<T>) -> Option<T> {
        let value = read(self.0.get(key)?)?;
        self.0.shift_remove(key);
        Some(value)
    }

    pub fn take_text(&mut self, key: &str) -> Option<String> {
        self.take(key, |node| node.text().map(Into::into))
    }

    pub fn take_mapping(&mut self, key: &str) -> Self {
        self.take(key, |node| if let Node::Map(it) = node { Some(it.clone()) } else { None }).unwrap_or_default()
    }

    pub fn take_mappings(&mut self, key: &str) -> Vec<Self> {
        let mapping = |node: &Node| if let Node::Map(it) = node { Some(it.clone()) } else { None };
        let all = |node: &Node| if let Node::List(items) = node { items.iter().map(mapping).collect() } else { None };
        self.take(key, all).unwrap_or_default()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Text(text) if text.is_empty() => f.write_str("\"\""),
            Self::Text(text) => f.write_str(&text.split_whitespace().collect::<Vec<_>>().join(" ")),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Map(mapping) => write!(f, "{{{mapping}}}"),
        }
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join(", "))
    }
}

struct Anchored {
    node: Node,
    bytes: usize,
    height: usize,
}

struct Loader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    line: usize,
    bytes: usize,
}

/// Reads the one document of `text`. An error names its line.
pub(super) fn parse(text: &str) -> Result<Node, String> {
    let mut loader = Loader { parser: Parser::new_from_str(text), anchors: HashMap::new(), line: 1, bytes: 0 };
    loader.document().map_err(|why| format!("line {}: {why}", loader.line))
}

impl<'a> Loader<'a> {
    fn next(&mut self) -> Result<Event<'a>, String> {
        match self.parser.next() {
            None => Ok(Event::StreamEnd),
            Some(Ok((event, span))) => {
                self.line = span.start.line();
                Ok(event)
            }
            Some(Err(error)) => {
                self.line = error.marker().line();
                Err(error.info().into())
            }
        }
    }

    fn document(&mut self) -> Result<Node, String> {
        let mut root = Node::Null;
        loop {
            match self.next()? {
                Event::StreamEnd => return Ok(root),
                Event::Nothing | Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
                event => match (self.node(event, 0)?.0, &root) {
                    (Node::Null, _) => {}
                    (node, Node::Null) => root = node,
                    _ => return Err("a second document; give each contract a file of its own".into()),
                },
            }
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES { Err("with its aliases written out, it is too large".into()) } else { Ok(()) }
    }

    /// The node that `event` starts, and how many levels it has below it.
    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<(Node, usize), String> {
        let too_deep = || format!("it is nested more than {MAX_DEPTH} deep");
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let start = self.bytes;
        self.spend(NODE_BYTES)?;

        let (anchor, (node, height)) = match event {
            Event::Alias(id) => {
                let &Anchored { bytes, height, .. } = self.anchors.get(&id).ok_or("an alias within its own anchor")?;
                self.spend(bytes)?;
                let fits = depth + height <= MAX_DEPTH;
                return if fits { Ok((self.anchors[&id].node.clone(), height)) } else { Err(too_deep()) };
            }
            Event::Scalar(text, style, anchor, tag) => {
                self.spend(text.len())?;
                let is_bare = style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix == "null");
                let is_null = is_bare && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                (anchor, (if is_null { Node::Null } else { Node::Text(text.into()) }, 0))
            }
            Event::SequenceStart(anchor, _) => (anchor, self.list(depth)?),
            Event::MappingStart(anchor, _) => (anchor, self.mapping(depth)?),
            _ => return Err("it ends too soon".into()),
        };

        if anchor != 0 {
            let bytes = self.bytes - start;
            self.spend(bytes)?;
            self.anchors.insert(anchor, Anchored { node: node.clone(), bytes, height });
        }
        Ok((node, height))
    }

    fn list(&mut self, depth: usize) -> Result<(Node, usize), String> {
        let mut items = Vec::new();
        let mut height = 0;
        loop {
            let (item, below) = match self.next()? {
                Event::SequenceEnd => return Ok((Node::List(items), height)),
                event => self.node(event, depth + 1)?,
            };
            height = height.max(below + 1);
            items.push(item);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<(Node, usize), String> {
        let mut members = IndexMap::new();
        let mut height = 0;
        loop {
            let key = match self.next()? {
                Event::MappingEnd => break,
                event => self.node(event, depth + 1)?.0.to_string(),
            };
            if members.contains_key(&key) {
                return Err(format!("the key {key:?} stands twice"));
            }
            let event = self.next()?;
            let (value, below) = self.node(event, depth + 1)?;
            height = height.max(below + 1);
            members.insert(key, value);
        }

        // `<<` brings in the members of other mappings. A mapping's own win, and then the earliest.
        let merged = match members.shift_remove("<<") {
            Some(Node::List(several)) => several,
            one => Vec::from_iter(one),
        };
        for other in merged {
            let Node::Map(Mapping(other)) = other else { return Err("`<<` takes mappings".into()) };
            other.into_iter().for_each(|(key, value)| _ = members.entry(key).or_insert(value));
        }
        Ok((Node::Map(Mapping(members)), height))
    }
}
