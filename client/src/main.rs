//! `reco`: loads, checks and repairs the indexes of a server that runs the module.

use clap::Parser;

#[derive(Parser)]
#[command(name = "reco", version, about, arg_required_else_help = true)]
struct Arguments {}

fn main() {
    Arguments::parse();
}
