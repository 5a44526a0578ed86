//! Randomness keyed by what it is for, so that no result depends on the order in which work is done.

use std::hash::Hasher;

use fnv::FnvHasher;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// FNV-1a, which unlike the standard hasher is the same on every platform and release.
pub fn digest(start: u64, bytes: &[u8]) -> u64 {
    let mut hasher = FnvHasher::with_key(start ^ FnvHasher::default().finish());
    hasher.write(bytes);
    hasher.finish()
}

pub fn derive_seed(seed: u64, purpose: &str) -> u64 {
    digest(digest(0, &seed.to_le_bytes()), purpose.as_bytes())
}

pub fn stream(seed: u64, purpose: &str) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(derive_seed(seed, purpose))
}
