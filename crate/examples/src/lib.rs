//! Seeded simulators behind the built-in examples.
