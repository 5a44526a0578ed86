//! One program for all the tests, which share their fixtures.

mod clock_changes;
mod dialects;
mod fault_codes;
mod fixtures;
mod held_targets;
mod joining;
mod preparing;
mod reading;
mod real_files;
mod sampling_windows;
mod selecting;
mod units;
mod wide;
