//! Whatever goes into a block comes out of it.

use super::column::Column;
use super::flags::NumberFlags;
use super::integers::{pack_integers, unpack_integers};
use super::rows::Block;
use crate::contract::Contract;
use crate::source::Span;
use crate::value::NULL;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CONTRACT: &str =
    "name = 't'\ncolumns = { t.type = 'text', a.type = 'integer', b.type = 'integer' }\nderived.c.expr = 'a * b'";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn integers_of_every_width_come_back(start: i64, bits in 0..64u32, steps in prop::collection::vec(any::<i64>(), 0..400), is_running: bool) {
        let mut last = start;
        let values: Vec<i64> = steps.iter().map(|step| {
            last = if is_running { last } else { start }.wrapping_add(step >> bits);
            last
        }).collect();
        let mut packed = Vec::new();
        pack_integers(&values, &mut packed);
        let mut rest = packed.as_slice();
        prop_assert_eq!(unpack_integers(&mut rest, values.len()), Some(values));
        prop_assert!(rest.is_empty());
    }

    #[test]
    fn values_come_back(
        rows in prop::collection::vec(("(ab|é{0,9}[a-c]{0,6})?", prop::option::of(any::<i128>()), any::<i32>()), 0..600),
        bits in 35..127u32,
        is_product: bool,
    ) {
        let a: Vec<i128> = rows.iter().map(|row| row.1.map_or(NULL, |value| value >> bits)).collect();
        let b: Vec<i128> = rows.iter().map(|row| row.2.into()).collect();
        let c = a.iter().zip(&b).map(|(&a, b)| if a == NULL { a } else { a * b + i128::from(!is_product) }).collect();
        let block = Block {
            first_line: Some(7),
            columns: vec![Column::Text(rows.iter().map(|row| &row.0).collect()), Column::Numbers(a), Column::Numbers(b), Column::Numbers(c)],
            spans: (0..rows.len() as u32).map(|n| Span { start: n * 9, end: n * 9 + n % 8, line: n + n / 50 }).collect(),
            flags: rows.iter().map(|row| NumberFlags(row.2 as u32 % 32)).collect(),
            ..Block::default()
        };
        let contract = Contract::parse(CONTRACT, "", &|_, _| Ok(Vec::new())).unwrap();
        prop_assert_eq!(Block::decode(&block.encode_values(&contract).unwrap(), &block.encode_notes().unwrap()).unwrap(), block);
    }
}
