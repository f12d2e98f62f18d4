//! The values within one element, such as an entry. Only XML's own five entities are known.

use crate::model::Malformed;
use crate::source::bank::entry::Direction;
use crate::support::clip;
use crate::value::Amount;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

/// An element that has just ended.
pub(super) struct Value<'a> {
    /// The local names from the outermost element down, with slashes between them.
    pub path: &'a str,
    /// Empty if it holds other elements.
    pub text: &'a str,
    /// Its attribute `Ccy`.
    pub currency: &'a str,
}

fn not_xml(why: impl ToString) -> Malformed {
    Malformed::NotXml { why: clip(&why.to_string(), 100).into() }
}

/// Hands on each element of `xml` as it ends. It is a fault unless `xml` is one whole element.
pub(super) fn each_value(xml: &str, each: &mut dyn FnMut(Value<'_>)) -> Result<(), Malformed> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut path = String::new();
    let mut text = String::new();
    let mut currency = String::new();
    let mut is_leaf = false;
    let mut is_done = false;

    loop {
        match reader.read_event().map_err(not_xml)? {
            Event::Start(_) if is_done => return Err(Malformed::NotOneRecord),
            Event::Start(tag) => {
                path.extend((!path.is_empty()).then_some('/'));
                path.push_str(tag.local_name().as_ref());
                read_currency(&tag, &mut currency)?;
                text.clear();
                is_leaf = true;
            }
            Event::End(_) => {
                each(Value { path: &path, text: if is_leaf { text.trim() } else { "" }, currency: &currency });
                path.truncate(path.rfind('/').unwrap_or(0));
                is_leaf = false;
                is_done = path.is_empty();
            }
            Event::Text(more) if is_leaf => text.push_str(&more.xml10_content()),
            Event::Text(more) if path.is_empty() && !more.trim().is_empty() => return Err(Malformed::NotOneRecord),
            Event::CData(more) => text.push_str(&more.xml10_content()),
            Event::GeneralRef(name) => match (name.resolve_char_ref().map_err(not_xml)?, resolve_xml_entity(&name)) {
                (Some(character), _) => text.push(character),
                (None, Some(known)) => text.push_str(known),
                (None, None) => return Err(not_xml(format!("&{}; is an entity, and none is expanded", &*name))),
            },
            Event::Eof if is_done => return Ok(()),
            Event::Eof if path.is_empty() => return Err(Malformed::NotOneRecord),
            Event::Eof => return Err(not_xml(format!("<{}> is not closed", path.rsplit('/').next().unwrap_or(&path)))),
            _ => {}
        }
    }
}

fn read_currency(tag: &BytesStart<'_>, currency: &mut String) -> Result<(), Malformed> {
    currency.clear();
    if tag.local_name().as_ref() != "Amt" {
        return Ok(());
    }
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(not_xml)?;
        if attribute.key.local_name().as_ref() == "Ccy" {
            currency.push_str(quick_xml::escape::unescape(&attribute.value).map_err(not_xml)?.trim());
        }
    }
    Ok(())
}

pub(super) fn direction_of(indicator: &str) -> Option<Direction> {
    match indicator {
        "CRDT" => Some(Direction::Credit),
        "DBIT" => Some(Direction::Debit),
        _ => None,
    }
}

/// An amount has no minus of its own, so one that has is not read: it may repeat the direction, or turn it.
pub(super) fn amount_of(text: &str, direction: Direction) -> Option<Amount> {
    let digits = text.strip_prefix('+').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    direction.amount(whole, fraction)
}

/// The day of a date or an instant, as the bank wrote it.
pub(super) fn day_of(text: &str) -> &str {
    text.split_at_checked(10).filter(|(_, rest)| rest.starts_with(['T', 'Z', '+', '-', ' '])).map_or(text, |it| it.0)
}
