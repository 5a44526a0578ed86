//! Networks, step-wise trainers and their weights, on burn.
