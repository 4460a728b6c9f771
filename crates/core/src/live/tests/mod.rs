mod behaviour;
mod model;
mod oracle;
mod steps;
