//! Every ratio to a baseline as a dot on a logarithmic axis, in one colour for each server.

use crate::figures::{Line, Row, first, rounded};

const COLOURS: [&str; 4] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"];
const TICKS: [f64; 8] = [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0];
/// Ratios beyond the axis are drawn at its end; their figures are beside them.
const AXIS: (f64, f64) = (0.15, 70.0);
const LEFT: f64 = 440.0;
const RIGHT: f64 = 830.0;
const WIDTH: f64 = 940.0;
const TOP: f64 = 64.0;
const STEP: f64 = 20.0;

fn x_of(gain: f64) -> f64 {
    LEFT + (RIGHT - LEFT) * (gain.clamp(AXIS.0, AXIS.1) / AXIS.0).ln() / (AXIS.1 / AXIS.0).ln()
}

fn text(x: f64, y: f64, style: &str, text: &str) -> String {
    let text = text.replace('`', "").replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{:.1}' {style}>{text}</text>\n", y + 4.0)
}

fn dot(x: f64, y: f64, server: usize) -> String {
    format!("<circle cx='{x:.1}' cy='{y:.1}' r='4' fill='{}'/>\n", COLOURS[server % COLOURS.len()])
}

fn row(line: &Line, y: f64) -> String {
    let mut svg = text(LEFT - 10.0, y, "text-anchor='end'", &first(line).what);
    let gains: Vec<_> =
        line.iter().enumerate().filter_map(|(server, row)| Some((server, row.as_ref()?.gain()?))).collect();
    let (least, most) =
        gains.iter().fold((f64::MAX, 0.0), |(least, most), &(_, gain)| (gain.min(least), gain.max(most)));
    svg += &format!("<path d='M{LEFT} {y}H{RIGHT}' stroke='#eee'/>\n");
    svg.extend(gains.iter().map(|&(server, gain)| dot(x_of(gain), y + 3.0 * (server as f64 - 1.0), server)));
    let range =
        if gains.len() == 1 { rounded(most) } else { format!("{}–{}", rounded(least), rounded(most)) };
    svg + &text(RIGHT + 12.0, y, "", &format!("{range}×"))
}

pub fn draw(servers: &[String], sections: &[(&str, Vec<Line>)]) -> String {
    let (mut rows, mut y) = (String::new(), TOP);
    for (section, lines) in sections {
        let compared: Vec<_> = lines.iter().filter(|line| Row::gain(first(line)).is_some()).collect();
        rows.extend(compared.first().map(|_| text(12.0, y + STEP, "font-weight='bold'", section)));
        for line in &compared {
            y += STEP;
            rows += &row(line, y);
        }
        y += if compared.is_empty() { 0.0 } else { STEP / 2.0 };
    }
    let (height, even) = (y + STEP, x_of(1.0));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' \
         font-family='sans-serif' font-size='12' fill='#222'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n\
         <rect x='{LEFT}' y='{TOP}' width='{:.1}' height='{}' fill='#fdf1ee'/>\n",
        even - LEFT,
        y - TOP
    );
    for tick in TICKS {
        let colour = if tick == 1.0 { "#555" } else { "#ddd" };
        svg += &format!("<path d='M{:.1} {TOP}V{y}' stroke='{colour}'/>\n", x_of(tick));
        svg += &text(x_of(tick), TOP - 10.0, "text-anchor='middle'", &format!("{tick}×"));
    }
    svg += &text(even - 8.0, 28.0, "text-anchor='end'", "← the baseline wins");
    svg += &text(even + 8.0, 28.0, "", "Reco wins →");
    for (server, name) in servers.iter().enumerate() {
        let x = 18.0 + 125.0 * server as f64;
        svg += &(dot(x, 28.0, server) + &text(x + 9.0, 28.0, "", name));
    }
    svg + &rows + "</svg>\n"
}
