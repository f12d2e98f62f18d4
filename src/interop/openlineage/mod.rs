//! The log as OpenLineage run events. Each act that makes or withdraws data is one run:
//! a delivered file leads to a revision in the store, and that to a release.

mod facets;
mod lookups;
mod runs;
mod sides;
