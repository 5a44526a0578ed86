//! SIMD kernels for the CPU path.
