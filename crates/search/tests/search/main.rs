mod crawl;
mod files;
mod index;
mod passages;
mod properties;
