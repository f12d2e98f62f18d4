//! Making a fix stand, and ending it, on screen.

use super::driver::Driver;
use crate::support::Sandbox;

const PRICES: &str = "name = 'p'\nid = 'id'\nkey = ['id']\ntotals = ['price']\n[columns]\nid.type = 'text'\n\
    ccy = { type = 'text', one_of = ['USD', 'GBP'] }\nprice = { type = 'decimal', scale = 2 }\n";

#[test]
fn a_repeated_fix_is_offered_to_stand_without_the_rest_of_the_draft() {
    let sandbox = Sandbox::with(PRICES);
    sandbox.import("mon.csv", "id,ccy,price\na,UDS,1\n", "", 3);
    sandbox.fix("p/mon", "--value UDS --set ccy=USD");
    sandbox.import("tue.csv", "id,ccy,price\nb,UDS,2\nc,UDS,4\nd,USD,N/A\n", "", 3);

    let mut driver = Driver::open(&sandbox, "steward", "p/tue");
    driver.press("S Enter x p").shows("approved before, as proposal 1 on p/mon").shows("[x] set ccy=USD (2 rows)");
    driver.press("j j Enter").paste("+10").press("Enter").shows("2027-01-11");
    driver.press("Enter").paste("the vendor's typo").press("Enter");
    driver.shows(r#"until 2027-01-11, set ccy=USD where ccy is "UDS""#);

    let mut sandbox = sandbox;
    sandbox.now = Some("2027-01-02T09:00:00Z");
    assert_eq!(sandbox.json("approve 2 --as reviewer", 0)["rows"]["excluded"], 1);
    let status = sandbox.import("wed.csv", "id,ccy,price\ne,UDS,8\nd,USD,N/A\n", "", 3);
    assert_eq!([&status["rows"]["accepted"], &status["rows"]["quarantined"]], [1, 1]);

    let mut driver = Driver::plain(&sandbox, "reviewer");
    driver.press("S").shows("1 use").press("Enter").shows("the vendor's typo").paste("mended").press("Enter");
    driver.shows("Ended standing fix 2").press("S").shows("No fix stands");
    driver.press("Esc 3 g").shows("standing fix 2 of steward").shows("as standing fix 2, by reviewer");
    driver.press("S").shows("Standing fix 2 of p").shows("ended by reviewer");
}

#[test]
fn a_formula_stands_for_a_condition_that_picks_just_its_rows() {
    let sandbox = Sandbox::with(PRICES);
    sandbox.import("mon.csv", "id,ccy,price\na,GBP,100\nb,USD,2\n", "", 0);
    let mut driver = Driver::open(&sandbox, "steward", "p/mon");
    let formula = lazaret::Assignment { column: "price".into(), formula: "price / 100".into() };
    let set = lazaret::Action::Set { column: "price".into(), text: "1".into() };
    let step = [lazaret::Action::Formula(vec![formula]), set].map(|action| lazaret::Fix { rows: vec![1], action });
    driver.desk.save_draft(&driver.desk.snapshot(&"p/mon".parse().unwrap()).unwrap(), &[step.into()]).unwrap();

    driver = Driver::open(&sandbox, "steward", "p/mon");
    driver.press("2 m").shows("where id is a").press("j j Enter").paste("price > 0").press("Enter");
    driver.shows("picks 2 rows").paste(" and ccy = 'GBP'").press("Enter Enter").paste("pence").press("Enter");
    sandbox.run("approve 1 --as reviewer").exits(0);
    let mut sandbox = sandbox;
    sandbox.now = Some("2027-01-02T09:00:00Z");
    assert_eq!(sandbox.import("tue.csv", "id,ccy,price\nc,GBP,300\n", "", 0)["totals"][0]["sum"], "3.00");
}
