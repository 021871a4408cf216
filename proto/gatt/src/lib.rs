//! Bluetooth fitness characteristics, decoded and encoded.
