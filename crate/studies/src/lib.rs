//! The studies: recipe and data to events and a model.
