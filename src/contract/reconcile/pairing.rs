//! Which columns of two datasets stand for each other, and the columns of their reconciliation.

use super::terms::{FIRST_SEEN, LIKELY_CAUSE, ROW_COUNTS, SUFFIXES};
use crate::contract::field::{Field, Unit};
use crate::contract::mistake::{At, Checked};
use crate::contract::names::Names;
use crate::contract::spec::{CompareSpec, ReconcileSpec};
use crate::model::same_column;
use crate::value::{Kind, pow10};
use toml::{Table, Value};

/// A side's column, and what brings its numbers to the scale that both sides share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scaled {
    pub column: usize,
    pub factor: i128,
}

/// Where a side has one part of the key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeyPart {
    Column(Scaled),
    /// The unit of all its rows, where the other side has one for each.
    Unit(String),
}

/// What is read of one side.
#[derive(Debug, Default)]
pub struct SideColumns {
    pub key: Vec<KeyPart>,
    pub compared: Vec<Scaled>,
}

impl SideColumns {
    pub fn columns(&self) -> Vec<usize> {
        let key = self.key.iter().filter_map(|part| if let KeyPart::Column(it) = part { Some(it) } else { None });
        key.chain(&self.compared).map(|it| it.column).collect()
    }
}

/// The columns of a reconciliation, in order: the key, three for each comparison, and those that describe a row.
#[derive(Debug, Default)]
pub struct Pairing {
    /// The left, and the right.
    pub sides: [SideColumns; 2],
    key: Vec<MadeColumn>,
    figures: Vec<MadeColumn>,
}

#[derive(Debug)]
struct MadeColumn {
    name: String,
    kind: Kind,
    /// Any column that it names is one of the key.
    unit: Unit,
}

impl Pairing {
    /// `sides` are the columns of the two datasets.
    pub(in crate::contract) fn of(at: &At, spec: &ReconcileSpec, sides: [&[Field]; 2]) -> Checked<Self> {
        let mut pairing = Self::default();
        for (name, other) in &spec.on {
            let at = at.key("on").key(name);
            let columns = find(&at, spec, sides, [name, other])?;
            let [left, right] = [0, 1].map(|side| sides[side][columns[side]].kind);
            let kind = shared_kind(left, right).ok_or_else(|| {
                at.mistake(format!(
                    "{name} is of type {} and {other} of type {}, so none could be equal; give both one type in their \
                     own contracts",
                    left.name(),
                    right.name()
                ))
            })?;
            pairing.add_key(name.clone(), kind, scaled(sides, columns, kind).map(KeyPart::Column));
        }

        for (name, pair) in &spec.compare {
            let at = at.key("compare").key(name);
            let columns = find(&at, spec, sides, [name, pair.with.as_ref().unwrap_or(name)])?;
            let fields = [0, 1].map(|side| &sides[side][columns[side]]);
            if let Some(field) = fields.iter().find(|it| !it.kind.is_number()) {
                let kind = field.kind.name();
                return at
                    .fail(format!("{} is of type {kind}, and only numbers are added up; put it in `on`", field.name));
            }

            // A sum of integers may be too large for one.
            let kind = Kind::Decimal(fields[0].kind.scale().max(fields[1].kind.scale()));
            let unit = pairing.shared_unit(&at, pair, sides, fields)?;
            let made = SUFFIXES.map(|suffix| MadeColumn { name: format!("{name}_{suffix}"), kind, unit: unit.clone() });
            pairing.figures.extend(made);
            pairing.sides.iter_mut().zip(scaled(sides, columns, kind)).for_each(|(side, it)| side.compared.push(it));
        }

        let names: Vec<String> = pairing.columns().map(|(name, _)| name).collect();
        match names.iter().enumerate().find(|(at, name)| names[..*at].iter().any(|it| same_column(it, name))) {
            Some((_, name)) => at.fail(format!("the result would have two columns called {name}")),
            None => Ok(pairing),
        }
    }

    fn add_key(&mut self, name: String, kind: Kind, parts: [KeyPart; 2]) {
        self.key.push(MadeColumn { name, kind, unit: Unit::None });
        self.sides.iter_mut().zip(parts).for_each(|(side, part)| side.key.push(part));
    }

    /// Where either side's unit goes by the row, it becomes a part of the key, so that no two units ever meet.
    fn shared_unit(&mut self, at: &At, pair: &CompareSpec, sides: [&[Field]; 2], fields: [&Field; 2]) -> Checked<Unit> {
        let stated = pair.unit.as_deref().map(str::trim);
        let is_needed = fields.iter().any(|it| it.unit == Unit::None);
        at.key("unit").require(stated != Some(""), "name the unit")?;
        at.key("unit").require(stated.is_none() || is_needed, "both sides state their own units")?;

        let parts = fields.map(|field| match &field.unit {
            Unit::None => stated.map(|unit| KeyPart::Unit(unit.into())),
            Unit::Fixed(unit) => Some(KeyPart::Unit(unit.clone())),
            Unit::From(column) => Some(KeyPart::Column(Scaled { column: *column, factor: 1 })),
        });
        let holds_it = |&place: &usize| {
            parts.iter().zip(&self.sides).all(|(part, side)| part.as_ref().is_none_or(|it| *it == side.key[place]))
        };
        let [left, right] = fields.map(|it| &it.name);

        match ((0..self.key.len()).find(holds_it), parts) {
            (_, [None, None]) => Ok(Unit::None),
            (_, [Some(KeyPart::Unit(own)), Some(KeyPart::Unit(other))]) => {
                let why = format!("{left} is in {own} and {right} in {other}; convert one in its own contract");
                at.require(own == other, why).map(|()| Unit::Fixed(own))
            }
            (Some(place), _) => Ok(Unit::From(place)),
            (None, [Some(own), Some(other)]) => {
                let parts = [own, other];
                let holder = parts.iter().zip(sides).find_map(|(part, fields)| match part {
                    KeyPart::Column(it) => Some(fields[it.column].name.clone()),
                    KeyPart::Unit(_) => None,
                });
                let is_free = |name: &String| self.key.iter().all(|it| !same_column(&it.name, name));
                self.add_key(holder.filter(is_free).unwrap_or_else(|| format!("{left}_unit")), Kind::Text, parts);
                Ok(Unit::From(self.key.len() - 1))
            }
            (None, [own, _]) => {
                let (has, lacks) = if own.is_some() { (left, right) } else { (right, left) };
                at.fail(format!(
                    "{has} has a unit and {lacks} has none; say which it is in, as in unit = \"USD\", or pair the \
                     columns that hold the units in `on`"
                ))
            }
        }
    }

    fn columns(&self) -> impl Iterator<Item = (String, Value)> {
        let counts = ROW_COUNTS.map(|name| (name.to_owned(), Kind::Integer, Unit::None));
        let words = [FIRST_SEEN, LIKELY_CAUSE].map(|name| (name.to_owned(), Kind::Text, Unit::None));
        let paired = self.key.iter().chain(&self.figures).map(|it| (it.name.clone(), it.kind, it.unit.clone()));

        paired.chain(counts).chain(words).map(|(name, kind, unit)| {
            let mut column = Table::from_iter([("type".into(), kind.name().into()), ("required".into(), false.into())]);
            if let Kind::Decimal(scale) | Kind::Timestamp(scale) = kind {
                column.insert("scale".into(), scale.into());
            }
            match unit {
                Unit::None => None,
                Unit::Fixed(unit) => column.insert("unit".into(), unit.into()),
                Unit::From(place) => column.insert("unit_from".into(), self.key[place].name.as_str().into()),
            };
            (name, column.into())
        })
    }

    /// The key, totals and columns, as a contract writes them.
    pub(in crate::contract) fn made_columns(&self) -> String {
        let key = self.key.iter().map(|it| it.name.as_str());
        let mut differences = Vec::from_iter(self.figures.chunks(SUFFIXES.len()).filter_map(<[_]>::last));
        // The first total is what is at stake, which is money if any is compared.
        differences.sort_by_key(|it| it.unit == Unit::None);
        let differences = differences.iter().map(|it| it.name.as_str());
        let mut made = Table::new();
        made.insert("key".into(), Vec::from_iter(key).into());
        made.insert("totals".into(), Vec::from_iter(differences).into());
        made.insert("columns".into(), Table::from_iter(self.columns()).into());
        made.to_string()
    }
}

fn find(at: &At, spec: &ReconcileSpec, sides: [&[Field]; 2], names: [&String; 2]) -> Checked<[usize; 2]> {
    let on_side = |side: usize, dataset: &str| {
        let known = sides[side].iter().map(|it| it.name.as_str());
        let unknown = |_| at.unknown(&format!("column of {dataset} called"), names[side], known);
        Names(sides[side]).find(at, names[side]).map_err(unknown)
    };
    Ok([on_side(0, &spec.left)?, on_side(1, &spec.right)?])
}

/// The type that holds the values of both.
fn shared_kind(left: Kind, right: Kind) -> Option<Kind> {
    let scale = left.scale().max(right.scale());
    match (left, right) {
        _ if left == right => Some(left),
        _ if left.is_number() && right.is_number() => Some(Kind::Decimal(scale)),
        (Kind::Timestamp(_), Kind::Timestamp(_)) => Some(Kind::Timestamp(scale)),
        _ => None,
    }
}

fn scaled(sides: [&[Field]; 2], columns: [usize; 2], kind: Kind) -> [Scaled; 2] {
    [0, 1].map(|side| {
        let places = kind.scale() - sides[side][columns[side]].kind.scale();
        Scaled { column: columns[side], factor: pow10(places).unwrap_or(1) }
    })
}
