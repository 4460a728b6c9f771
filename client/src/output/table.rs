//! Prints tables with aligned columns.

use super::escaping::printable;
use super::printing::say;
use unicode_width::UnicodeWidthStr;

/// Prints the rows under their headings. A heading that starts with `>` is aligned right.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    table_of_some(headings.map(Some), rows);
}

/// Prints a table as [`table`] does, but leaves out each column whose heading is `None`.
pub fn table_of_some<const N: usize>(
    headings: [Option<&str>; N],
    rows: impl IntoIterator<Item = [String; N]>,
) {
    let mut lines =
        vec![headings.map(|heading| heading.unwrap_or_default().trim_start_matches('>').to_string())];
    lines.extend(rows);
    let lines: Vec<_> = lines.into_iter().map(|line| line.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0));
    for line in &lines {
        let cells = line.iter().zip(widths).zip(headings).filter_map(|((cell, width), heading)| {
            let padding = " ".repeat(width - cell.width());
            Some(if heading?.starts_with('>') { padding + cell } else { format!("{cell}{padding}") })
        });
        say(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}
