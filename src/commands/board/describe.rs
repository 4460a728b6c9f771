//! Describes a board for `RECO.INFO`.

use reco_base::record::Stored;
use reco_base::reply::Writer;
use reco_core::board::{Board, Settings};

pub fn describe_board(out: &mut dyn Writer, board: &Board) {
    let Settings { descends, first_wins_ties, is_integer, cap, half_life_millis } = board.settings();
    let order: Vec<_> = descends.iter().map(|&descends| if descends { "DESC" } else { "ASC" }).collect();
    out.fields(&[
        ("type", &"board"),
        ("bytes", &board.bytes()),
        ("members", &board.len()),
        ("order", &order.join(",")),
        ("ties", &if *first_wins_ties { "FIRST" } else { "MEMBER" }),
        ("int", is_integer),
        ("cap", cap),
        ("halflife", &half_life_millis.map(|millis| millis as f64 / 1000.0)),
    ]);
}
