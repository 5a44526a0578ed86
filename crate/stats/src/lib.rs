//! Principal components, linear classifiers, FID, KID and scores.
