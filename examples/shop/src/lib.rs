//! A demo shop with an MCP endpoint.
