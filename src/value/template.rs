//! The fast reader of formats in which every digit has a fixed place, such as `%d/%m/%Y`: it rewrites them as ISO 8601.

const MIDNIGHT: [u8; 19] = *b"0000-00-00T00:00:00";

pub struct Template {
    /// For each byte of a cell: its place in the ISO text, or the literal that it must be.
    places: Vec<Result<usize, u8>>,
}

impl Template {
    /// `None` for a pattern with any other field, a field twice, or a letter, which may name a zone.
    pub fn new(pattern: &str) -> Option<Self> {
        let mut places = Vec::new();
        let mut bytes = pattern.bytes();
        while let Some(byte) = bytes.next() {
            if byte != b'%' {
                places.push(Err(Some(byte).filter(|byte| b"/.-: T_".contains(byte))?));
                continue;
            }
            let fields = [(b'Y', 0..4), (b'm', 5..7), (b'd', 8..10), (b'H', 11..13), (b'M', 14..16), (b'S', 17..19)];
            let code = bytes.next()?;
            let (_, field) =
                fields.into_iter().find(|(name, field)| *name == code && !places.contains(&Ok(field.start)))?;
            places.extend(field.map(Ok));
        }

        // A minute with no hour, or a second with no minute, is no time.
        let [hour, minute, second] = [11, 14, 17].map(|place| places.contains(&Ok(place)));
        (hour >= minute && minute >= second).then_some(Self { places })
    }

    #[inline]
    pub fn to_iso(&self, text: &[u8]) -> Option<[u8; 19]> {
        let mut iso = MIDNIGHT;
        for (place, &byte) in self.places.iter().zip(text) {
            match place {
                Ok(place) => iso[*place] = byte,
                Err(literal) if *literal != byte => return None,
                Err(_) => {}
            }
        }
        (text.len() == self.places.len()).then_some(iso)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{TimeFormat, TimeReader, iso_timestamp};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_full_reader(
            pattern in prop::sample::select(&["%d/%m/%Y %H:%M:%S", "%m.%d.%Y %H:%M", "%Y%m%d%H%M%S", "%Y-%d-%m", "%d%m%Y"][..]),
            (year, month, day, hour, minute, second) in (900..2100, 0..14, 0..33, 0..25, 0..61, 0..62),
        ) {
            let fields = [("%m", month), ("%d", day), ("%H", hour), ("%M", minute), ("%S", second)];
            let text = fields.iter().fold(pattern.replace("%Y", &format!("{year:04}")), |text, (code, n)| text.replace(code, &format!("{n:02}")));
            let time_reader = TimeReader { formats: vec![TimeFormat::new(pattern).unwrap()], zone: jiff::tz::TimeZone::get("Europe/Berlin").ok(), ..TimeReader::default() };
            let iso = Template::new(pattern).unwrap().to_iso(text.as_bytes()).unwrap();
            if let Some(fast) = iso_timestamp(&iso, 6, time_reader.zone.as_ref()) {
                prop_assert_eq!(time_reader.read_timestamp(&text, 6), Ok(fast));
            }
        }
    }
}
