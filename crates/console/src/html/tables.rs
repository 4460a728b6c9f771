//! Tables. On a narrow screen, the rows of a wide one become blocks in which each cell has its heading.

use maud::{Markup, html};

/// The most columns that fit side by side on a phone.
const MOST_NARROW_COLUMNS: usize = 4;

/// Makes a table. A heading that starts with `>` is that of a column of numbers, which is aligned to the right.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [Markup; N]>) -> Markup {
    marked_table(headings, rows.into_iter().map(|cells| (cells, false)))
}

/// Makes a table in which each row says whether it is to stand out.
pub fn marked_table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = ([Markup; N], bool)>,
) -> Markup {
    let columns = headings
        .map(|heading| (heading.trim_start_matches('>'), heading.starts_with('>').then_some("number")));
    html! {
        div .table.stacks[N > MOST_NARROW_COLUMNS] {
            table {
                thead { tr { @for (heading, class) in columns { th scope="col" class=[class] { (heading) } } } }
                tbody {
                    @for (cells, is_marked) in rows {
                        tr aria-current=[is_marked.then_some("true")] {
                            @for (cell, (heading, class)) in cells.into_iter().zip(columns) {
                                td class=[class] data-heading=(heading) { (cell) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// A cell of plain text.
pub fn cell(text: impl AsRef<str>) -> Markup {
    html! { (text.as_ref()) }
}
