//! Search over products and help pages.
