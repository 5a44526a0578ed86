//! The page's side of the workers: assets, pool, importing, runs and scripting.
