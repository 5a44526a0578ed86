//! Plant tables.
