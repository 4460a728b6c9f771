//! What a reader asks of a page.

use super::cursor::Cursor;
use super::filter::Filter;

/// The way in which activities are grouped into stories. Each value is the letter that starts the ids of its
/// stories.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Group {
    /// One story for each subject, verb and period.
    Subject = b's',
    /// One story for each object, verb and period.
    Object = b'o',
    /// One story for each activity.
    None = b'a',
}

/// The options of `RECO.FEED.GET` and `RECO.FEED.LOG`.
#[derive(Clone)]
pub struct Query<'a> {
    /// The most stories on the page.
    pub count: usize,
    /// Where the page before ended, or `None` for a first page.
    pub cursor: Option<Cursor>,
    /// The id of the only story that is wanted.
    pub story: Option<&'a [u8]>,
    pub group: Group,
    /// The most activities that are shown of each story.
    pub show: usize,
    pub filter: Filter<'a>,
    /// True if the reply is to have a mark, for a later read with `AFTER`.
    pub with_mark: bool,
    /// True if the reply is to have the data of each activity's subject and object.
    pub hydrate: bool,
    /// True if a newsfeed that was stored earlier must not be used.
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
    /// The grouping to use. If one story is asked for, the first letter of its id says which, so `STORY`
    /// needs no `GROUP`.
    pub(super) fn grouping(&self) -> Group {
        let Some([letter, ..]) = self.story else { return self.group };
        let groups = [Group::Subject, Group::Object, Group::None];
        groups.into_iter().find(|group| *group as u8 == *letter).unwrap_or(self.group)
    }
}
