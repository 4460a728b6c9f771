//! An activity's flags for a viewer, and the weight, priority and rank that follow from them.
//!
//! Once the flags are known, the rest needs only the network's `Config`, and none of its entities.

use crate::decay::{Moment, TimeScaled};
use crate::feed::removal::{Contents, EntityView};
use crate::feed::storage::{ABOUT_OWNED, ABOUT_VIEWER, BY_CONNECTION, BY_VIEWER, PRIVATE};
use crate::feed::storage::{Activity, Config, Flags, Item, flag_if};

/// Gives an activity its flags for this viewer. `through` is the entity in whose log the activity was found:
/// the viewer, or one whom the viewer follows.
#[inline]
pub fn classify(contents: &Contents, viewer: u32, number: u32, through: u32) -> Item {
    let activity = contents.activity(number);
    let links = EntityView::of(contents, viewer);
    let follows = |subject| subject == through || links.edge_to(subject).is_some();
    Item { activity: number, flags: flags_of(activity, viewer, follows, links.owns(activity.object)) }
}

/// The built-in flags of an activity for a viewer. `follows` tells whether the viewer follows another entity.
#[inline(always)]
pub fn flags_of(
    activity: &Activity,
    viewer: u32,
    follows: impl FnOnce(u32) -> bool,
    owns_object: bool,
) -> Flags {
    let Activity { subject, object, is_private, .. } = *activity;
    flag_if(BY_VIEWER, subject == viewer)
        | flag_if(ABOUT_VIEWER, object == viewer)
        | flag_if(ABOUT_OWNED, owns_object)
        | flag_if(BY_CONNECTION, subject != viewer && follows(subject))
        | flag_if(PRIVATE, is_private)
}

/// The built-in flags that an activity may have for this viewer. The fewer they are, the sooner a read can stop.
pub fn possible_flags(contents: &Contents, viewer: u32) -> Flags {
    let viewer = EntityView::of(contents, viewer);
    flag_if(BY_VIEWER, viewer.may_be_a_subject())
        | flag_if(ABOUT_VIEWER, viewer.may_be_an_object())
        | flag_if(ABOUT_OWNED, viewer.may_own_something())
        | BY_CONNECTION
        | flag_if(PRIVATE, viewer.may_hold_something())
}

/// The exact key by which a newsfeed is sorted: the score, then the time, then the order of posting. The
/// greater comes first. The score is held in a form that does not depend on the time of reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    exponent: i64,
    mantissa_bits: u64,
    time: i64,
    sequence: u64,
}

impl Config {
    /// An upper bound, in milliseconds, on the head start that any of these built-in flags can give an activity.
    pub(super) fn greatest_boost(&self, possible: Flags) -> i64 {
        let subsets = (0..=possible).filter(|flags| flags & !possible == 0);
        subsets.map(|flags| self.weights.head_starts_of_flags[usize::from(flags)]).fold(0, i64::max)
    }

    /// The activity's time plus its verb's head start. This much of its priority is the same for every
    /// viewer.
    #[inline]
    pub(super) fn unboosted_priority(&self, activity: &Activity) -> i64 {
        activity.time + self.verbs[activity.verb].head_start
    }

    /// The activity's priority for a viewer for whom it has these flags.
    #[inline]
    pub(super) fn priority(&self, activity: &Activity, flags: Flags) -> i64 {
        self.unboosted_priority(activity) + self.weights.head_starts_of_flags[usize::from(flags)]
    }

    /// The weight of an activity with this verb and these flags, which is its score at the age of 0.
    #[inline(always)]
    pub(super) fn weight(&self, verb: u16, flags: Flags) -> f64 {
        self.verbs[verb].boosted_weight * self.weights.of_flags[usize::from(flags)]
    }

    /// The score of an activity of this weight and time, in a form that can be read at any later moment.
    #[inline]
    pub(super) fn score(&self, weight: f64, time: i64) -> TimeScaled {
        TimeScaled::new(weight, Moment::new(time, self.settings.half_life_millis))
    }

    /// The rank of an activity with this weight, time and sequence number.
    #[inline]
    pub(super) fn rank(&self, weight: f64, time: i64, sequence: u64) -> Rank {
        let TimeScaled { exponent, mantissa } = self.score(weight, time);
        Rank { exponent, mantissa_bits: mantissa.to_bits(), time, sequence }
    }
}
