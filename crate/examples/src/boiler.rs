//! A boiler log.
