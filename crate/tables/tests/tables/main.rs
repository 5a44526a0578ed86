//! One program for all the tests, which share their fixtures.

mod dialects;
mod fixtures;
mod joining;
mod preparing;
mod reading;
mod real_files;
mod selecting;
