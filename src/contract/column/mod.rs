//! Checks one delivered column.

mod notation;
mod vocabulary;

use super::expr::number;
use super::field::{Bound, Field, Input, Origin, Unit};
use super::list::{Allowed, List};
use super::mistake::{At, Checked};
use super::place::place;
use super::source::SourceOptions;
use super::spec::{ColumnSpec, Literal, SourceSpec, Type};
use super::strictness::Strictness;
use crate::model::{BoundKind, Reason};
use crate::support::{Error, list};
use crate::value::{Amount, Century, Kind, MAX_DIGITS, NumberStyle, TimeFormat, TimeReader, pow10, read_boolean};
use std::sync::Arc;

/// What a column takes from the rest of its contract.
pub(super) struct ColumnContext<'a> {
    pub source: &'a SourceOptions,
    pub written: &'a SourceSpec,
    /// Its place among the columns of a file with no header.
    pub position: usize,
    pub list: Option<&'a List>,
}

pub(super) fn field(root: &At, name: &str, spec: &ColumnSpec, context: &ColumnContext<'_>) -> Checked<Field> {
    let at = root.key("columns").key(name);
    check_keys_fit_type(&at, spec)?;
    let formats = formats(&at.key("format"), spec)?;
    let kind = kind(&at, spec, &formats)?;
    let zone = &context.source.zone;

    let literals = Literals { at: &at, kind, time_reader: TimeReader { zone: zone.clone(), ..TimeReader::default() } };
    let least = literals.bound([("min", &spec.min), ("gt", &spec.gt)], 1)?;
    let greatest = literals.bound([("max", &spec.max), ("lt", &spec.lt)], -1)?;
    if let (Some(least), Some(greatest)) = (&least, &greatest) {
        let key = if spec.max.is_some() { "max" } else { "lt" };
        at.key(key).ensure(least.limit <= greatest.limit, "no value lies within these bounds")?;
    }

    let century = century(&at, spec, kind, least.as_ref(), greatest.as_ref())?;
    let vocabulary = vocabulary::vocabulary(&root.key("source"), context.written)?;
    let pattern = spec.pattern.as_ref().map(|text| {
        let at = at.key("pattern");
        at.regex(text).and_then(|_| Ok((at.regex(&format!("^(?:{text})$"))?, text.clone())))
    });
    let input = Input {
        place: place(&at, name, spec, context.source, context.position)?,
        may_be_absent: spec.may_be_absent,
        required: spec.required.unwrap_or(!spec.may_be_absent),
        missing: context.written.missing.iter().chain(&spec.missing).map(|text| text.0.trim().into()).collect(),
        extract: spec.extract.as_ref().map(|text| at.key("extract").regex_with_group(text)).transpose()?,
        style: NumberStyle { scale: kind.scale(), mark: spec.decimal.or(context.source.mark), round: spec.round },
        notation: notation::notation(&at, spec)?,
        allowed: literals.allowed(spec, context.list)?,
        time_reader: TimeReader { formats, zone: zone.clone(), century, vocabulary },
        least,
        greatest,
        pattern: pattern.transpose()?,
        max_length: spec.max_length,
        identifier: spec.identifier,
        exceptions: spec.allow.clone(),
    };
    Ok(Field { name: name.into(), kind, unit: Unit::None, origin: Origin::Input(Box::new(input)) })
}

fn check_keys_fit_type(at: &At, spec: &ColumnSpec) -> Checked<()> {
    use Type::{Date, Decimal, Integer, Text, Timestamp};
    let ordered: &[Type] = &[Integer, Decimal, Date, Timestamp];
    let keys: [(&str, bool, &[Type]); 18] = [
        ("scale", spec.scale.is_some(), &[Decimal, Timestamp]),
        ("round", spec.round.is_some(), &[Integer, Decimal]),
        ("unit", spec.unit.is_some(), &[Integer, Decimal]),
        ("unit_from", spec.unit_from.is_some(), &[Integer, Decimal]),
        ("min", spec.min.is_some(), ordered),
        ("max", spec.max.is_some(), ordered),
        ("gt", spec.gt.is_some(), ordered),
        ("lt", spec.lt.is_some(), ordered),
        ("pattern", spec.pattern.is_some(), &[Text]),
        ("max_length", spec.max_length.is_some(), &[Text]),
        ("identifier", spec.identifier.is_some(), &[Text]),
        ("format", spec.format.is_some(), &[Date, Timestamp]),
        ("first_year", spec.first_year.is_some(), &[Date, Timestamp]),
        ("decimal", spec.decimal.is_some(), &[Integer, Decimal]),
        ("implied", spec.implied.is_some(), &[Decimal]),
        ("negative", !spec.negative.is_empty(), &[Integer, Decimal]),
        ("positive", !spec.positive.is_empty(), &[Integer, Decimal]),
        ("sign_from", spec.sign_from.is_some(), &[Integer, Decimal]),
    ];

    for (key, is_given, types) in keys {
        let names = list(types.iter().map(|it| format!("{it:?}").to_lowercase()));
        at.key(key)
            .ensure(!is_given || types.contains(&spec.r#type), format!("`{key}` is only for the types: {names}"))?;
    }

    at.key("allow").ensure(
        spec.allow.is_empty() || spec.identifier.is_some(),
        "`allow` lists exceptions to `identifier`; for a set of values use `one_of`",
    )
}

fn formats(at: &At, spec: &ColumnSpec) -> Checked<Vec<TimeFormat>> {
    let mut formats = Vec::new();
    for text in spec.format.iter().flat_map(|formats| formats.all()) {
        if let Err(why) = TimeFormat::new(text) {
            at.ensure(false, why)?;
        }

        let format = TimeFormat::unchecked(text);
        let drops_time =
            matches!(&format, TimeFormat::Pattern(it) if it.spells_time()) && spec.r#type == Type::Timestamp;
        at.ensure(!drops_time, "a time that the format spells out would not be read; write %H:%M in its place")?;
        formats.push(format);
    }
    Ok(formats)
}

fn century(
    at: &At,
    spec: &ColumnSpec,
    kind: Kind,
    least: Option<&Bound>,
    greatest: Option<&Bound>,
) -> Checked<Century> {
    let is_year = spec.first_year.is_none_or(|year| (1000..=9900).contains(&year));
    at.key("first_year").require(is_year, "give a year of four digits, as in first_year = 1950")?;

    // A timestamp's own day may be the one before or after that in UTC.
    let day = |bound: &Bound, outward: i128| match kind {
        Kind::Timestamp(_) => kind.nanoseconds(bound.limit).div_euclid(86_400_000_000_000) + outward,
        _ => bound.limit,
    };
    Ok(Century {
        first_year: spec.first_year,
        first_day: least.map(|bound| day(bound, -1)),
        last_day: greatest.map(|bound| day(bound, 1)),
    })
}

fn kind(at: &At, spec: &ColumnSpec, formats: &[TimeFormat]) -> Checked<Kind> {
    Ok(match (spec.r#type, spec.scale) {
        (Type::Text, _) => Kind::Text,
        (Type::Integer, _) => Kind::Integer,
        (Type::Date, _) => Kind::Date,
        (Type::Boolean, _) => Kind::Boolean,
        (Type::Decimal, Some(scale)) => Kind::Decimal(checked_scale(at, scale)?),
        (Type::Decimal, None) => return at.fail("a decimal needs `scale`, the most places allowed, as in scale = 2"),
        (Type::Timestamp, None) => Kind::Timestamp(if formats.contains(&TimeFormat::Epoch(9)) { 9 } else { 6 }),
        (Type::Timestamp, Some(scale @ (6 | 9))) => Kind::Timestamp(scale),
        (Type::Timestamp, Some(_)) => return at.key("scale").fail("a timestamp keeps 6 places of a second, or 9"),
    })
}

pub(super) fn checked_scale(at: &At, scale: u8) -> Checked<u8> {
    at.key("scale").require(scale <= MAX_DIGITS, format!("a value has at most {MAX_DIGITS} digits"))?;
    Ok(scale)
}

/// Reads the values that a contract itself writes: plain numbers and ISO dates, whatever the source's spelling.
struct Literals<'a> {
    at: &'a At,
    kind: Kind,
    time_reader: TimeReader,
}

impl Literals<'_> {
    fn read(&self, key: &str, text: &str) -> Checked<Amount> {
        let value = match self.kind {
            Kind::Date => self.time_reader.read_date(text),
            Kind::Timestamp(scale) => self.time_reader.read_timestamp(text, scale),
            Kind::Boolean => read_boolean(text),
            _ => return number(text).map_err(|why| self.at.key(key).mistake(why)),
        };
        let value = value.map_err(|fault| self.at.key(key).mistake(format!("{text:?} {fault}")))?;
        Ok(Amount::new(value, self.kind.scale()))
    }

    /// `inward` is the direction in which allowed values lie from the bound.
    fn bound(&self, [inclusive, exclusive]: [(&str, &Option<Literal>); 2], inward: i128) -> Checked<Option<Bound>> {
        let (key, text) = match (inclusive.1, exclusive.1) {
            (None, None) => return Ok(None),
            (Some(text), None) => (inclusive.0, &text.0),
            (None, Some(text)) => (exclusive.0, &text.0),
            _ => {
                return self.at.key(exclusive.0).fail(format!("give `{}` or `{}`, not both", inclusive.0, exclusive.0));
            }
        };

        let amount = self.read(key, text)?;
        let scale = self.kind.scale();
        let limit = match amount.at_scale(scale) {
            Some(exact) if key == inclusive.0 => exact,
            Some(exact) => exact.saturating_add(inward),
            None => match amount.scale.checked_sub(scale).and_then(pow10) {
                Some(divisor) => amount.mantissa.div_euclid(divisor) + inward.max(0),
                None => return self.at.key(key).fail("this bound has more digits than any value"),
            },
        };

        let bound = match key {
            "min" => BoundKind::Min,
            "max" => BoundKind::Max,
            "gt" => BoundKind::Above,
            _ => BoundKind::Below,
        };
        Ok(Some(Bound { limit, refusal: Reason::OutOfBounds { bound, limit: text.clone() } }))
    }

    fn allowed(&self, spec: &ColumnSpec, listed: Option<&List>) -> Checked<Option<Allowed>> {
        let written = Vec::from_iter(spec.one_of.iter().flatten().map(|it| it.0.clone()));
        let Some(file) = &spec.one_of_file else {
            let sorted = spec.one_of.as_ref().map(|_| self.sorted("one_of", written.iter())).transpose()?;
            return Ok(sorted.map(|it| Allowed::new(it.clone().into(), Reason::NotOneOf { allowed: list(&it) })));
        };

        let sorted = match listed.cloned().unwrap_or_else(|| Vec::new().into()) {
            List::Read(values) => self.sorted("one_of_file", written.iter().chain(&*values))?.into(),
            List::Stored(fetch) => {
                let kind = self.kind;
                let time_reader = self.time_reader.clone();
                List::Stored(Arc::new(move || {
                    let literals =
                        Literals { at: &At::root(Strictness::Stored), kind, time_reader: time_reader.clone() };
                    let sorted = literals.sorted("one_of_file", written.iter().chain(&fetch()?));
                    sorted.map_err(|_| Error::damaged("a reference list does not fit its column"))
                }))
            }
        };
        Ok(Some(Allowed::new(sorted, Reason::NotInFile { path: file.path.clone() })))
    }

    /// The values of the setting `key` in canonical text, each once.
    fn sorted<'v>(&self, key: &str, written: impl Iterator<Item = &'v String>) -> Checked<Vec<String>> {
        let canonical = |text: &String| match self.kind {
            Kind::Text => Ok(text.trim().to_owned()),
            kind => match self.read(key, text)?.at_scale(kind.scale()) {
                Some(value) => Ok(kind.text(value)),
                None => self.at.key(key).fail(format!("{text} does not fit the column's scale")),
            },
        };

        let mut sorted = written.map(canonical).collect::<Checked<Vec<_>>>()?;
        sorted.sort_unstable();
        sorted.dedup();
        self.at.key(key).ensure(!sorted.is_empty(), "this allows no value at all")?;
        Ok(sorted)
    }
}
