//! The web worker: device, video decoding, and running the studies.
