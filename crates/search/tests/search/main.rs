mod crawl;
mod files;
mod html;
mod index;
mod passages;
mod properties;
mod versions;
