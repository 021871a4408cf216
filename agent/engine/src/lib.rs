//! Workout sequencer, sensor fusion and safety gate, without I/O.
