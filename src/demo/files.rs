//! The demo's deliveries: the same rows on every run, and the faults that a vendor might put in them.

use crate::value::Amount;
use jiff::civil::Date;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Ticker, ISIN, and a price in cents.
pub(super) const INSTRUMENTS: [(&str, &str, u64); 16] = [
    ("AAPL", "US0378331005", 18_995),
    ("MSFT", "US5949181045", 41_122),
    ("AMZN", "US0231351067", 17_840),
    ("NVDA", "US67066G1040", 12_460),
    ("TSLA", "US88160R1014", 24_848),
    ("JPM", "US46625H1005", 19_875),
    ("KO", "US1912161007", 6_230),
    ("XOM", "US30231G1022", 11_405),
    ("JNJ", "US4781601046", 15_610),
    ("PG", "US7427181091", 16_290),
    ("DIS", "US2546871060", 10_150),
    ("IBM", "US4592001014", 18_720),
    ("INTC", "US4581401001", 3_105),
    ("WMT", "US9311421039", 6_870),
    ("MCD", "US5801351017", 27_340),
    ("BKNG", "US09857L1089", 362_450),
];

/// A file, with the control figures that its source would give.
pub(super) struct SampleFile {
    pub text: String,
    pub total: Amount,
}

/// A number below `below` that depends only on its arguments.
pub(super) fn draw(seed: u64, index: u64, below: u64) -> u64 {
    xxh3_64_with_seed(&index.to_le_bytes(), seed) % below
}

pub(super) fn cents(amount: u64) -> Amount {
    Amount::new(amount.into(), 2)
}

fn price_on(day: u64, instrument: usize) -> u64 {
    INSTRUMENTS[instrument].2 * (980 + draw(day, instrument as u64, 40)) / 1000
}

/// Holdings of `accounts` accounts. `faults` in a thousand rows are spoiled, each in a way that can be mended.
pub(super) fn positions(day: u64, accounts: u64, faults: u64) -> SampleFile {
    let mut text = "id,account,ticker,isin,qty,price,ccy\n".to_owned();
    let mut total = 0;
    for index in 0..accounts * INSTRUMENTS.len() as u64 {
        let account = 100 + index / 16;
        let instrument = (index % 16) as usize;
        let (ticker, isin, _) = INSTRUMENTS[instrument];
        let price = price_on(day, instrument);
        let fault = (draw(day + 100, index, 1000) < faults).then(|| draw(day + 200, index, 100));
        let qty =
            if matches!(fault, Some(0..40)) { 1250 + 200 * draw(7, index, 12) } else { 10 + 5 * draw(8, index, 190) };
        total += qty * price;

        let id = format!("P{:04}", index + 1);
        let mut isin = isin.to_owned();
        let mut qty_text = qty.to_string();
        let mut price_text = cents(price).to_string();
        let mut ccy = "USD";
        match fault {
            Some(0..40) => qty_text = format!("\"{}\"", Amount::new(qty.into(), 0).grouped()),
            Some(_) if price >= 100_000 => price_text = cents(price).grouped(),
            Some(40..64) => ccy = "US Dollar",
            Some(64..78) => isin = isin.replacen('0', "O", 1),
            Some(78..92) => price_text = price_text.replacen('1', "l", 1).replacen('0', "O", 1),
            _ => {}
        }

        let line = |id: &str, qty: &str| format!("{id},ACC-{account},{ticker},{isin},{qty},{price_text},{ccy}\n");
        text += &line(&id, &qty_text);
        if fault >= Some(92) && price < 100_000 {
            text += &line(&id, &qty_text);
        } else if fault.is_none() && faults > 100 && index % 2500 == 1200 {
            text += &line(&format!("{id}A"), &(qty + 100).to_string());
        }
    }
    SampleFile { text, total: cents(total) }
}

/// What is wrong with a day's trades.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    None,
    /// Three cells that a steward has already looked into.
    Slips,
    /// The control total counts a trade that the file lacks.
    LostTrade,
    /// One of each fault that takes a judgement.
    Doubts,
}

/// A broker's executions, which settle on `settles`.
pub(super) fn trades(day: u64, settles: Date, flaw: Flaw) -> SampleFile {
    let mut text = "trade,settles,ticker,side,qty,price\n".to_owned();
    let mut total = 0;
    for index in 0..180 + draw(day, 0, 120) {
        let instrument = draw(day + 300, index, 15) as usize;
        let price = price_on(day, instrument) + draw(day + 400, index, 60);
        let qty = match (flaw, index) {
            (Flaw::Doubts, 90) => 75_000,
            (Flaw::Slips, 17) => 1_500,
            (Flaw::Slips, 64) => 200,
            (_, 33) => 5,
            _ => 25 * (1 + draw(day + 500, index, 36)),
        };
        total += qty * price;

        let mut side = if draw(day + 600, index, 2) == 0 { "BUY" } else { "SELL" }.to_owned();
        let mut date = settles.to_string();
        let mut qty = qty.to_string();
        let mut price = cents(price).to_string();
        match (flaw, index) {
            (Flaw::LostTrade, 120) => continue,
            (Flaw::Slips, 17) => qty = "\"1,500\"".into(),
            (Flaw::Slips, 64) => qty = "2O0".into(),
            (Flaw::Slips, 101) => side = side.to_lowercase(),
            (Flaw::Doubts, 12..=14) => date = format!("03/04/{}", settles.year()),
            (Flaw::Doubts, 48) => price += "49",
            (Flaw::Doubts, 150) => qty = "n/a".into(),
            _ => {}
        }
        text += &format!("T{}{:03},{date},{},{side},{qty},{price}\n", day + 41, index + 1, INSTRUMENTS[instrument].0);
    }
    SampleFile { text, total: cents(total) }
}
