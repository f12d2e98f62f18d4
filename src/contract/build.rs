//! Checks a contract as a whole, and resolves its names.

use super::calendar::Calendar;
use super::column::{Context, checked_scale};
use super::expr::{Compiler, Unsettled};
use super::field::{Field, Origin, Place, Trailing, Unit};
use super::mistake::{At, Checked};
use super::spec::{DerivedSpec, ListSpec, Literal, OtherColumns, Severity, SourceSpec, Spec, Stat, TrailingSpec};
use super::{Contract, ContractText, Join, MAX_COLUMNS, Naming, Rule, Source, Time, column, field, gates, identity};
use crate::model::{ColumnName, check_name_part};
use crate::support::Result;
use crate::value::{Kind, Round, read_duration};
use jiff::SignedDuration;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use std::collections::{BTreeMap, HashSet};

const MAX_WINDOW_ROWS: usize = 1_000_000;

/// Finds the columns that a contract names.
#[derive(Clone, Copy)]
pub(super) struct Names<'a>(pub &'a [Field]);

impl Names<'_> {
    pub fn find(self, at: &At, name: &str) -> Checked<usize> {
        field::position(self.0, name)
            .ok_or_else(|| at.unknown("column", name, self.0.iter().map(|it| it.name.as_str())))
    }

    /// A column that a row has before the rest of its batch is known.
    pub fn of_row(self, at: &At, name: &str) -> Checked<usize> {
        let found = self.find(at, name)?;
        at.ensure(!self.0[found].is_windowed(), format!("{name} is a trailing statistic, which cannot be used here"))?;
        Ok(found)
    }

    pub fn all(self, at: &At, names: &[String]) -> Checked<Vec<usize>> {
        let found = names.iter().map(|name| self.of_row(at, name)).collect::<Checked<Vec<_>>>()?;
        at.ensure(found.iter().collect::<HashSet<_>>().len() == found.len(), "a column is named twice")?;
        Ok(found)
    }

    pub fn typed(self, at: &At, name: &str, fits: fn(Kind) -> bool, wanted: &str) -> Checked<usize> {
        let found = self.of_row(at, name)?;
        let kind = self.0[found].kind;
        at.ensure(fits(kind), format!("{name} is of type {}, and this needs {wanted}", kind.name()))?;
        Ok(found)
    }

    pub fn number(self, at: &At, name: &str) -> Checked<usize> {
        self.typed(at, name, Kind::is_number, "a number")
    }

    pub fn time(self, at: &At, name: &Option<String>) -> Checked<Option<usize>> {
        name.as_ref().map(|name| self.typed(at, name, Kind::is_time, "a date or timestamp")).transpose()
    }

    fn unit(self, at: &At, unit: &Option<String>, unit_from: &Option<String>) -> Checked<Unit> {
        match (unit, unit_from) {
            (None, None) => Ok(Unit::None),
            (Some(unit), None) => at
                .key("unit")
                .ensure(!unit.trim().is_empty(), "name the unit")
                .map(|()| Unit::Fixed(unit.trim().into())),
            (None, Some(name)) => {
                self.typed(&at.key("unit_from"), name, |kind| kind == Kind::Text, "text").map(Unit::From)
            }
            (Some(_), Some(_)) => at.key("unit_from").fail("give `unit` or `unit_from`, not both"),
        }
    }
}

pub(super) fn duration(at: &At, text: &str) -> Checked<SignedDuration> {
    read_duration(text).map_err(|why| at.mistake(why))
}

pub(super) fn contract(
    spec: Spec,
    toml: &str,
    read_list: &dyn Fn(&str, &ListSpec) -> Result<Vec<String>>,
) -> Checked<Contract> {
    check_name_part(&spec.name).map_err(|error| At::new("name").error(error))?;
    check_column_names(&spec)?;
    let source = source(&spec.source)?;
    let mut lists = BTreeMap::new();
    for (name, file) in spec.columns.iter().filter_map(|(name, column)| Some((name, column.one_of_file.as_ref()?))) {
        let values =
            read_list(name, file).map_err(|error| At::new("columns").key(name).key("one_of_file").error(error))?;
        lists.insert(name.clone(), values);
    }

    let mut fields = inputs(&spec, &source, &lists)?;
    let inputs = fields.len();
    let zone = source.zone.clone().unwrap_or(TimeZone::UTC);
    for (name, derived_spec) in &spec.derived {
        let field = derived(name, derived_spec, &spec, &mut fields, &zone)?;
        fields.push(field);
    }

    let visible = fields.len();
    let rules = rules(&spec, &mut fields, &zone)?;
    let names = Names(&fields[..visible]);
    let totals = spec.totals.iter().map(|name| names.number(&At::new("totals"), name)).collect::<Checked<_>>()?;
    names.all(&At::new("totals"), &spec.totals)?;

    let mut contract = Contract {
        name: spec.name.clone(),
        hash: String::new(),
        text: ContractText { toml: toml.into(), lists },
        id: spec.id.as_ref().map(|name| names.of_row(&At::new("id"), name)).transpose()?,
        key: names.all(&At::new("key"), &spec.key)?,
        gates: gates::build(&spec.gates, names)?,
        naming: naming(&spec, names)?,
        calendar: calendar(&spec)?,
        time: time(&spec, names)?,
        join: join(&spec, names)?,
        keep_raw: keep_raw(&spec)?,
        previous_by: Vec::new(),
        totals,
        rules,
        source,
        fields,
        inputs,
        visible,
        spec,
    };
    contract.previous_by = previous_by(&contract)?;
    contract.hash = identity::hash(&contract);
    Ok(contract)
}

fn check_column_names(spec: &Spec) -> Checked<()> {
    At::new("columns").ensure(!spec.columns.is_empty(), "declare at least one column")?;
    At::new("columns").ensure(
        spec.columns.len() + spec.derived.len() + spec.rules.len() <= MAX_COLUMNS,
        format!("at most {MAX_COLUMNS} columns and rules"),
    )?;

    let mut seen = HashSet::new();
    let columns = spec.columns.keys().map(|name| ("columns", name));
    for (table, name) in columns.chain(spec.derived.keys().map(|name| ("derived", name))) {
        let at = At::new(table).key(name);
        let is_plain =
            name.starts_with(char::is_alphanumeric) && !name.contains(|c: char| c.is_control() || "=:".contains(c));
        at.ensure(
            is_plain,
            "a column's name starts with a letter or digit and has no = or :; put its header in `from`",
        )?;
        at.ensure(seen.insert(ColumnName(name)), "another column has this name")?;
    }
    Ok(())
}

fn source(spec: &SourceSpec) -> Checked<Source> {
    let at = At::new("source");
    let delimiter = spec.delimiter.as_deref().map(|text| match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'"' | b'\n' | b'\r') && !byte.is_ascii_alphanumeric() => Ok(byte),
        _ => at.key("delimiter").fail("a delimiter is one ASCII sign other than a quote, such as \";\" or \"\\t\""),
    });
    let encoding = spec.encoding.as_ref().map(|label| {
        let common = ["utf-8", "windows-1252", "windows-1250", "iso-8859-15", "utf-16le", "shift_jis", "gbk"];
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| at.key("encoding").unknown("encoding", label, common.into_iter()))
    });

    // Bundled zones give the same instant on every machine.
    let zone = spec.timezone.as_ref().map(|name| {
        let zones = TimeZoneDatabase::bundled();
        zones.get(name).map_err(|_| {
            let known: Vec<String> = zones.available().map(|name| name.to_string()).collect();
            at.key("timezone").unknown("time zone", name, known.iter().map(String::as_str))
        })
    });

    let footer = spec.footer.as_ref().map(|text| {
        let at = at.key("footer");
        at.regex(text)?;
        regex::bytes::Regex::new(text).map_err(|error| at.mistake(error.to_string()))
    });
    let is_pointer = spec.records.as_ref().is_none_or(|pointer| pointer.is_empty() || pointer.starts_with('/'));
    at.key("records").ensure(is_pointer, "a JSON pointer starts with a slash, as in \"/data/rows\"")?;
    Ok(Source {
        format: spec.format,
        delimiter: delimiter.transpose()?,
        no_header: spec.header == Some(false),
        encoding: encoding.transpose()?,
        mark: spec.decimal,
        zone: zone.transpose()?,
        footer: footer.transpose()?,
        ignores_other_columns: spec.other_columns == Some(OtherColumns::Ignore),
        sheet: spec.sheet.clone(),
        records: spec.records.clone(),
        multiline: spec.multiline,
    })
}

fn inputs(spec: &Spec, source: &Source, lists: &BTreeMap<String, Vec<String>>) -> Checked<Vec<Field>> {
    let mut fields = Vec::new();
    let mut position = 0;
    for (name, column_spec) in &spec.columns {
        let context =
            Context { source, missing: &spec.source.missing, position, list: lists.get(name).map(Vec::as_slice) };
        let field = column::field(name, column_spec, &context)?;
        position +=
            usize::from(matches!(field.input().map(|it| &it.place), Some(Place::Named(_) | Place::Position(_))));
        fields.push(field);
    }

    At::new("columns").ensure(position > 0, "at least one column must come from the rows")?;
    for (at, (name, column_spec)) in spec.columns.iter().enumerate() {
        fields[at].unit =
            Names(&fields).unit(&At::new("columns").key(name), &column_spec.unit, &column_spec.unit_from)?;
    }
    Ok(fields)
}

fn derived(name: &str, spec: &DerivedSpec, whole: &Spec, fields: &mut Vec<Field>, zone: &TimeZone) -> Checked<Field> {
    let at = At::new("derived").key(name);
    let declared = Names(fields).unit(&at, &spec.unit, &spec.unit_from)?;
    let scale = spec.scale.map(|scale| checked_scale(&at, scale)).transpose()?;
    at.key("round").ensure(spec.round.is_none() || scale.is_some(), "`round` needs `scale`")?;

    let (kind, carried, origin) = match (&spec.expr, &spec.trailing) {
        (Some(text), None) => {
            let value = Compiler::new(fields, zone.clone()).value(text, scale, spec.round);
            let (expr, kind, unit) = value.map_err(|why| at.key("expr").mistake(why))?;
            let reads = expr.fields();
            let is_windowed = reads.iter().any(|&read| fields[read].is_windowed());
            (kind, unit, Origin::Derived { expr, reads, is_windowed })
        }
        (None, Some(window)) => {
            let trailing = trailing(&at.key("trailing"), window, spec.round, whole, Names(fields))?;
            let of = &fields[trailing.of];
            let (kind, unit) = match (trailing.stat, scale) {
                (Stat::Previous, None) => (of.kind, of.unit.clone()),
                (Stat::Previous, Some(_)) => return at.key("scale").fail("a previous value keeps its column's scale"),
                (Stat::Mean, Some(scale)) => (Kind::Decimal(scale), of.unit.clone()),
                (Stat::Zscore, Some(scale)) => (Kind::Decimal(scale), Unit::None),
                (_, None) => return at.fail("a mean or z-score needs `scale`"),
            };
            (kind, Ok(unit), Origin::Trailing(trailing))
        }
        _ => return at.fail("give either `expr` or `trailing`"),
    };

    let unit = match (declared, carried) {
        (Unit::None, Ok(unit)) => unit,
        (Unit::None, Err(Unsettled)) => {
            return at.key("expr").fail("the result's unit is unclear; state it with `unit` or `unit_from`");
        }
        (unit, _) => at.ensure(kind.is_number(), "only a number has a unit").map(|()| unit)?,
    };
    Ok(Field { name: name.into(), kind, unit, origin })
}

fn trailing(at: &At, spec: &TrailingSpec, round: Option<Round>, whole: &Spec, names: Names<'_>) -> Checked<Trailing> {
    let least = if spec.stat == Stat::Zscore { 2 } else { 1 };
    let rows = spec
        .rows
        .or((spec.stat == Stat::Previous).then_some(1))
        .filter(|rows| (least..=MAX_WINDOW_ROWS).contains(rows));
    let order = spec.order.as_ref().or(whole.time.observed.as_ref());
    let order = order.ok_or_else(|| at.mistake("say which row is earlier, with `order` or time.observed"))?;

    Ok(Trailing {
        stat: spec.stat,
        of: names.number(&at.key("of"), &spec.of)?,
        rows: rows.ok_or_else(|| at.key("rows").mistake(format!("give `rows`, from {least} to {MAX_WINDOW_ROWS}")))?,
        by: names.all(&at.key("by"), &spec.by)?,
        order: names.typed(&at.key("order"), order, |kind| kind != Kind::Text, "a number, date or timestamp")?,
        round: round.unwrap_or(Round::HalfEven),
    })
}

fn rules(spec: &Spec, fields: &mut Vec<Field>, zone: &TimeZone) -> Checked<Vec<Rule>> {
    let mut rules = Vec::new();
    for (name, rule) in &spec.rules {
        let mut compile = |key, text| {
            let condition = Compiler::new(fields, zone.clone()).looking_back().condition(text);
            condition.map_err(|why| At::new("rules").key(name).key(key).mistake(why))
        };
        let mut holds = compile("check", &rule.check)?;
        if let Some(when) = &rule.when {
            holds = holds.only_where(compile("when", when)?);
        }
        let reads = holds.fields();
        rules.push(Rule {
            name: name.clone(),
            text: rule.check.clone(),
            is_windowed: reads.iter().any(|&read| fields[read].is_windowed()),
            is_warning: rule.severity == Severity::Warn,
            holds,
            reads,
        });
    }
    Ok(rules)
}

fn naming(spec: &Spec, names: Names<'_>) -> Checked<Naming> {
    let at = At::new("batch");
    match (&spec.batch.from_column, &spec.batch.from_file, &spec.batch.from_title) {
        (None, None, None) => Ok(Naming::FileStem),
        (Some(name), None, None) => names.of_row(&at.key("from_column"), name).map(Naming::Column),
        (None, Some(pattern), None) => at.key("from_file").regex_with_group(pattern).map(Naming::File),
        (None, None, Some(pattern)) => at.key("from_title").regex_with_group(pattern).map(Naming::Title),
        _ => at.fail("give only one of `from_column`, `from_file` and `from_title`"),
    }
}

fn calendar(spec: &Spec) -> Checked<Option<Calendar>> {
    let at = At::new("batch").key("holidays");
    let Some(days) = spec.batch.calendar else {
        return at.ensure(spec.batch.holidays.is_empty(), "`holidays` needs `calendar`").map(|()| None);
    };
    let read =
        |day: &Literal| day.0.parse().map_err(|_| at.mistake(format!("{:?} is not a date such as 2026-12-25", day.0)));
    Ok(Some(Calendar { days, holidays: spec.batch.holidays.iter().map(read).collect::<Checked<_>>()? }))
}

fn time(spec: &Spec, names: Names<'_>) -> Checked<Time> {
    let at = At::new("time");
    let time = Time {
        observed: names.time(&at.key("observed"), &spec.time.observed)?,
        available: names.time(&at.key("available"), &spec.time.available)?,
        lag: spec.time.lag.as_ref().map(|text| duration(&at.key("lag"), text)).transpose()?,
    };
    at.key("lag").ensure(time.lag.is_none() || time.observed.is_some(), "`lag` needs `observed`")?;
    at.key("lag").ensure(time.lag.is_none() || time.available.is_none(), "give `available` or `lag`, not both")?;
    Ok(time)
}

fn join(spec: &Spec, names: Names<'_>) -> Checked<Option<Join>> {
    let Some(join) = &spec.join else { return Ok(None) };
    let at = At::new("join");
    at.ensure(spec.time.observed.is_some(), "a join needs time.observed, to tell how old a value is")?;
    Ok(Some(Join {
        keys: names.all(&at.key("keys"), &join.keys)?,
        max_age: duration(&at.key("max_age"), &join.max_age)?,
    }))
}

fn keep_raw(spec: &Spec) -> Checked<Option<SignedDuration>> {
    match spec.retention.as_ref().map(|retention| retention.raw.as_str()) {
        None | Some("forever") => Ok(None),
        Some("none") => Ok(Some(SignedDuration::ZERO)),
        Some(text) => duration(&At::new("retention").key("raw"), text).map(Some),
    }
}

fn previous_by(contract: &Contract) -> Checked<Vec<usize>> {
    if let Some(previous) = &contract.spec.previous {
        return Names(contract.columns()).all(&At::new("previous").key("by"), &previous.by);
    }
    let needs_key = contract.looks_back() && contract.key.is_empty();
    At::new("rules").ensure(!needs_key, "previous() and unchanged() need a `key`, or `previous.by`, to match rows")?;
    let dates_the_row =
        |at: usize| contract.time.observed == Some(at) || matches!(contract.naming, Naming::Column(it) if it == at);
    Ok(contract.key.iter().copied().filter(|&at| !dates_the_row(at)).collect())
}
