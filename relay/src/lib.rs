//! Serves an athlete's history and gym to AI clients over MCP.
