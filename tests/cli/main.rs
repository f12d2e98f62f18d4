//! The product through its command line and its screens, in one test binary.

mod guarantees;
mod openlineage;
mod report;
mod sql;
mod access;
mod expressions;
mod gates;
mod redelivery;
mod releases;
mod review;
mod suggestions;
mod support;
mod the_loop;
