//! The demo's month-end, on screen.

use super::driver::Driver;
use crate::support::Sandbox;

const NEWEST: &str = "trust-rec/2026-12-31";

fn month_end(sandbox: &Sandbox) -> Driver {
    let mut driver = Driver::demo(sandbox);
    driver.press("/").paste(NEWEST).press("Enter Enter");
    driver
}

#[test]
fn a_break_shows_both_sides_and_enter_goes_to_either() {
    let sandbox = Sandbox::new();
    let mut driver = month_end(&sandbox);
    driver.shows("it cancels with row 48").press("x").shows("a break is only explained");
    driver.press("Enter Enter").shows("trust-book/2026-12-31@v1 has 1 row");
    driver.press("Down Enter").shows("trust-custody/2026-12-31@1").shows("Growth,US5949181045,5006.000");
}

#[test]
fn a_month_end_is_explained_approved_and_published() {
    let sandbox = Sandbox::new();
    let mut driver = month_end(&sandbox);
    driver.press("a w Enter w w").shows("7 staged").propose();
    driver.press("R 3 a Enter 4").shows("trust-book/2026-12-31@v1 less trust-custody/2026-12-31@v1");
    driver.press("p").paste("publish").press("Enter");

    let status = driver.status(NEWEST);
    assert_eq!((status.state, status.quality.waived), (lazaret::State::Published, 8));
}
