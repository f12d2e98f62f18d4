//! The product through its command line and its screens, in one test binary.

mod support;
mod the_loop;
