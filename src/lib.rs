//! The Webnav chat widget.
