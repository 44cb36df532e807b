//! Streaming, tool-calling clients for language models.
