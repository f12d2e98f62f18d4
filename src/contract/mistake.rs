//! A mistake in a contract, shown at its line.

use super::pattern::Pattern;
use super::spec::Spec;
use super::strictness::Strictness;
use crate::support::{Error, Result, list, nearest};
use crate::value::read_duration;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use jiff::SignedDuration;
use serde::Deserialize;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

const NEXT_STEP: &str = "mend that line; `lazaret init FILE` drafts a contract, and `lazaret schema` lists every key";

/// Something impossible at a path of keys.
#[derive(Debug)]
pub(super) struct Mistake {
    path: Vec<String>,
    message: String,
    hint: Option<String>,
}

pub(super) type Checked<T> = std::result::Result<T, Mistake>;

/// A place in the contract, and the checks that can be made there. [`Strictness`] says which to use.
#[derive(Debug, Clone)]
pub(super) struct At {
    path: Vec<String>,
    pub strictness: Strictness,
}

impl At {
    /// The contract as a whole.
    pub fn root(strictness: Strictness) -> Self {
        Self { path: Vec::new(), strictness }
    }

    pub fn key(&self, key: &str) -> Self {
        Self { path: self.path.iter().cloned().chain([key.into()]).collect(), strictness: self.strictness }
    }

    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { path: self.path.clone(), message: message.into(), hint: None }
    }

    /// Refuses any contract, new or stored, since it has no meaning.
    pub fn fail<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(self.mistake(message))
    }

    /// The ordinary check: refuses a new contract unless `holds`. A stored one passes.
    pub fn ensure(&self, holds: bool, message: impl Into<String>) -> Checked<()> {
        if self.strictness.refuses(holds) { self.fail(message) } else { Ok(()) }
    }

    /// Refuses any contract, new or stored, unless `holds`: without it there is no meaning, or a later step would panic.
    pub fn require(&self, holds: bool, message: impl Into<String>) -> Checked<()> {
        if holds { Ok(()) } else { self.fail(message) }
    }

    pub fn error(&self, error: Error) -> Mistake {
        Mistake { hint: Some(error.hint), ..self.mistake(error.message) }
    }

    pub fn unknown<'a>(&self, what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Mistake {
        Mistake { hint: Some(suggest(name, known)), ..self.mistake(format!("there is no {what} {name:?}")) }
    }

    pub fn duration(&self, text: &str) -> Checked<SignedDuration> {
        read_duration(text).map_err(|why| self.mistake(why))
    }

    pub fn regex(&self, pattern: &str) -> Checked<Pattern> {
        Pattern::new(pattern).map_err(|error| {
            let why = error.to_string();
            self.mistake(format!(
                "not a valid regex: {}",
                why.lines().last().unwrap_or_default().trim_start_matches("error: ")
            ))
        })
    }

    pub fn regex_with_group(&self, pattern: &str) -> Checked<Pattern> {
        let regex = self.regex(pattern)?;
        self.ensure(
            regex.captures_len() == 2,
            "this regex needs exactly one group in parentheses; write (?:…) for others",
        )?;
        Ok(regex)
    }
}

fn suggest<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("valid here: {}", list(known)),
    }
}

/// A parsed contract that remembers where each value stood.
pub(super) struct Document<'a> {
    text: &'a str,
    origin: &'a str,
    root: Spanned<DeTable<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, origin: &'a str) -> Result<Self> {
        let mut root = DeTable::parse(text).map_err(|error| explain_toml(text, origin, &error))?;
        root.get_mut().iter_mut().for_each(|(_, value)| keep_as_text(value.get_mut()));
        Ok(Self { text, origin, root })
    }

    pub fn spec(&self) -> Result<Spec> {
        Spec::deserialize(Deserializer::from(self.root.clone()))
            .map_err(|error| explain_toml(self.text, self.origin, &error))
    }

    /// The keys at its top.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.root.get_ref().keys().map(|key| &**key.get_ref())
    }

    /// Shows the mistake at the deepest of its keys that the text has.
    pub fn explain(&self, mistake: &Mistake) -> Error {
        let mut table = Some(self.root.get_ref());
        let mut span = 0..0;
        for key in &mistake.path {
            let Some((name, value)) = table.and_then(|table| table.iter().find(|(name, _)| name.get_ref() == key))
            else {
                break;
            };
            table = value.get_ref().as_table();
            span = if table.is_some() { name.span() } else { value.span() };
        }
        let title = format!("{}: {}", mistake.path.join("."), mistake.message);
        Error::usage(snippet(self.text, self.origin, span, &title), mistake.hint.as_deref().unwrap_or(NEXT_STEP))
    }
}

/// Turns floats and dates into the strings that they were written as.
fn keep_as_text(value: &mut DeValue<'_>) {
    match value {
        DeValue::Float(float) => *value = DeValue::String(float.as_str().to_owned().into()),
        DeValue::Datetime(time) => *value = DeValue::String(time.to_string().into()),
        DeValue::Integer(whole) if whole.radix() == 10 && whole.as_str().parse::<i64>().is_err() => {
            *value = DeValue::String(whole.as_str().to_owned().into());
        }
        DeValue::Array(items) => items.iter_mut().for_each(|item| keep_as_text(item.get_mut())),
        DeValue::Table(table) => table.iter_mut().for_each(|(_, item)| keep_as_text(item.get_mut())),
        _ => {}
    }
}

fn explain_toml(text: &str, origin: &str, error: &toml::de::Error) -> Error {
    // serde words these as: unknown field `x`, expected one of `a`, `b`
    let message = error.message();
    let mut names = message.split('`').skip(1).step_by(2);
    let (title, hint) = match (message.split_once(" `").map(|(start, _)| start), names.next()) {
        (Some("unknown field"), Some(name)) => (format!("unknown key `{name}`"), suggest(name, names)),
        (Some("unknown variant"), Some(name)) => (format!("unknown value `{name}`"), suggest(name, names)),
        (Some("missing field"), Some(name)) => (format!("the key `{name}` is missing"), NEXT_STEP.into()),
        _ => (message.into(), NEXT_STEP.into()),
    };
    Error::usage(snippet(text, origin, error.span().unwrap_or(0..0), &title), hint)
}

fn snippet(text: &str, origin: &str, span: Range<usize>, title: &str) -> String {
    let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
    let source = Snippet::source(text).path(origin).annotation(AnnotationKind::Primary.span(span));
    Renderer::plain().render(&[Level::ERROR.no_name().primary_title(title).element(source)])
}
