//! Simulated machines, sensors and athlete that speak GATT bytes.
