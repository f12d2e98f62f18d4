//! Self-contained pages, to read or to file: one about a revision, and the audit pack for a period.
//!
//! Both lay out `views::audit`, with the templates in `assets/report`.

mod chart;
mod pack;
mod page;
mod parts;
mod words;
