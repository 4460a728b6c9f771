//! Aligned columns.

use super::escaping::printable;
use super::printing::say;
use unicode_width::UnicodeWidthStr;

/// Prints the rows under their headings. A heading that starts with `>` is aligned right.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let mut lines = vec![headings.map(|heading| heading.trim_start_matches('>').to_string())];
    lines.extend(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0));
    for line in &lines {
        let cells = line.iter().zip(widths).zip(headings).map(|((cell, width), heading)| {
            let padding = " ".repeat(width - cell.width());
            if heading.starts_with('>') { padding + cell } else { format!("{cell}{padding}") }
        });
        say(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}
