//! Describes a board for `RECO.INFO`.

use reco_base::record::Stored;
use reco_base::reply::{Field, Writer};
use reco_core::board::{Aggregate, AnyBoard, Every, Settings};

pub fn describe_board(out: &mut dyn Writer, board: &AnyBoard) {
    let Settings { descends, first_wins_ties, is_integer, cap, half_life_millis } = board.settings();
    let order: Vec<_> = descends.iter().map(|&descends| if descends { "DESC" } else { "ASC" }).collect();
    let now = reco_server::unix_millis();
    let members = board.shown(|| now).len();
    let bytes = board.bytes();
    let order = order.join(",");
    let ties = if *first_wins_ties { "FIRST" } else { "MEMBER" };
    let half_life = half_life_millis.map(|millis| millis as f64 / 1000.0);
    let of_any_board: [Field; _] = [
        ("type", &"board"),
        ("bytes", &bytes),
        ("members", &members),
        ("order", &order),
        ("ties", &ties),
        ("int", is_integer),
        ("cap", cap),
        ("halflife", &half_life),
    ];
    let Some(periodic) = board.periodic() else { return out.fields(&of_any_board) };

    let (schedule, period) = (&periodic.schedule, periodic.current(now));
    let every = match schedule.every {
        Every::Seconds(seconds) => seconds.to_string(),
        Every::Day => "DAY".into(),
        Every::Week => "WEEK".into(),
        Every::Month => "MONTH".into(),
    };
    let of_periods: [Field; _] = [
        ("every", &every),
        ("zone", &schedule.zone.as_deref().unwrap_or("UTC")),
        ("window", &schedule.window),
        ("aggregate", &if schedule.aggregate == Aggregate::Sum { "SUM" } else { "BEST" }),
        ("history", &schedule.history),
        ("period_start", &period.start),
        ("period_end", &period.end),
    ];
    out.fields(&[&of_any_board[..], &of_periods].concat());
}
