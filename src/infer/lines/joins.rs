//! A date and a time of day that stand in columns of their own.

use super::body::Body;
use super::sample::Class;
use crate::infer::place::{ColumnPlace, Origin};
use crate::infer::times::Times;
use crate::infer::zones::is_abbreviation;
use crate::value::is_utc;

/// Makes one column of each date and the time beside it, with the zone if that follows.
pub fn join_times(body: &Body<'_>, places: &mut [ColumnPlace]) {
    for day in body.fields_of(Class::Time) {
        let dated = || body.rows.iter().filter(|row| row.class(day) == Class::Time);
        let is_free =
            |field: usize| places.get(field).is_some_and(|place| place.named().is_some() && !place.is_left_out);
        let all = |field: usize, test: &dyn Fn(&str) -> bool| {
            is_free(field) && dated().filter(|row| !test(row.cell(field))).count() * 50 <= dated().count()
        };
        let is_time = |cell: &str| {
            cell.contains(':') && cell.find(':') <= Some(2) && Times::default().add(&format!("31/12/2026 {cell}"), None)
        };
        let is_timed = |&field: &usize| {
            all(field, &is_time) && dated().any(|row| row.cell(field).contains(|c| ('1'..='9').contains(&c)))
        };

        // A compact day is read as a number, which takes no time.
        let is_day = all(day, &|cell| !cell.contains(':') && cell.contains(|c: char| !c.is_ascii_digit()));
        let before = day.checked_sub(1).filter(|&field| field == 0 || body.classes[field - 1] != Class::Time);
        let Some(time) = [day + 1].into_iter().chain(before).find(is_timed).filter(|_| is_day) else { continue };
        let zone = Some(time.max(day) + 1).filter(|&field| all(field, &|cell| is_abbreviation(cell) || is_utc(cell)));

        let fields: Vec<usize> = [day, time].into_iter().chain(zone).collect();
        let headers = fields.iter().filter_map(|&field| places[field].named()).map(String::from).collect();
        let words = |field: usize| places[field].header.split(' ');
        let own_words = words(time).filter(|word| !words(day).any(|it| it.eq_ignore_ascii_case(word)));
        let header = words(day).chain(own_words).collect::<Vec<_>>().join(" ");
        fields.iter().for_each(|&field| places[field].is_left_out = true);
        places[day] = ColumnPlace::new(header, Origin::Join(headers));
    }
}
