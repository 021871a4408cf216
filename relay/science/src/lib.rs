//! Training maths.
