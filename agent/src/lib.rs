//! Drives Bluetooth treadmills and bike trainers, and records the workout.
