//! The smallest MCP server that works with Webnav.
