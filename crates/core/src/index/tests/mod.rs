mod pairs;
mod tables;
