//! The product through its command line and its screens, in one test binary.

mod access;
mod advice;
mod archives;
mod cases;
mod decisions;
mod earlier_batches;
mod expressions;
mod formats;
mod gates;
mod guarantees;
mod init;
mod layout;
mod manual;
mod openlineage;
mod publishing;
mod redelivery;
mod releases;
mod report;
mod review;
mod screens;
mod source_tree;
mod sql;
mod suggestions;
mod support;
mod the_loop;
mod workbooks;
