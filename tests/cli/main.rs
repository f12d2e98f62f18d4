//! The product through its command line and its screens, in one test binary.

mod guarantees;
mod openlineage;
mod report;
mod sql;
mod support;
mod the_loop;
