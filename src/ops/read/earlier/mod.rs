//! Finds a key's last published value, however far back, without reading every release.
//!
//! Most keys are in the nearest release. For the rest there is an index of departures: the keys that have a value in
//! one release and none in the next. It grows with the keys that come and go. A fix, which asks for few keys, finds
//! their blocks in the nearest release through an index too.

mod index;
mod past;
mod pins;
mod releases;

pub use past::Earlier;
pub use pins::{lookback_of, lookback_with, pin_earlier_releases, pin_restated_releases};
