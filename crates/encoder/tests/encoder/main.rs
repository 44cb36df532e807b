mod hub;
mod model;
