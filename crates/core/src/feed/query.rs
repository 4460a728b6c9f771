//! What a reader asks of a page.

use super::cursor::Cursor;
use super::filter::Filter;

/// What the activities of one story have in common, besides verb and period. Its letter starts the
/// story's id.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Group {
    Subject = b's',
    Object = b'o',
    None = b'a',
}

pub struct Query<'a> {
    pub count: usize,
    pub cursor: Option<Cursor>,
    pub story: Option<&'a [u8]>,
    pub group: Group,
    pub show: usize,
    pub filter: Filter<'a>,
    pub with_mark: bool,
    pub hydrate: bool,
    pub fresh: bool,
}

impl Default for Query<'_> {
    fn default() -> Self {
        Self {
            count: 20,
            cursor: None,
            story: None,
            group: Group::Subject,
            show: 3,
            filter: Filter::default(),
            with_mark: false,
            hydrate: false,
            fresh: false,
        }
    }
}

impl Query<'_> {
    /// A story's id starts with its grouping, so `STORY` needs no `GROUP`.
    pub(super) fn grouping(&self) -> Group {
        let Some([letter, ..]) = self.story else { return self.group };
        let groups = [Group::Subject, Group::Object, Group::None];
        groups.into_iter().find(|group| *group as u8 == *letter).unwrap_or(self.group)
    }
}
