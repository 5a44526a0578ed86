//! Images, archives, labels, splits and frame preprocessing.
