//! The link between agent and relay.
