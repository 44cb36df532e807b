//! An MCP client and the outbound guard.
