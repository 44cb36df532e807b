//! Pure rules that turn tool results, schemas and Markdown into cards and text.
