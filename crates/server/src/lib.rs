//! A self-hosted shop assistant.
