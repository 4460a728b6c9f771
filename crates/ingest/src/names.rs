//! Tells from the name of a column or a JSON field what it holds. This is the one table of usual names, for every kind
//! of file.
//!
//! A name is read as an English phrase. Endings such as `id` are dropped, the last word that is left gives the role,
//! and the words before it may refine that. So `userId` is a user, `source_sku` a source, and `cosine_distance` a rank.

use ahash::AHashMap;
use std::sync::LazyLock;

/// What a column holds, going by its name. Where several columns could serve one purpose, the role that is listed
/// first is preferred: a session to a user, and a score to a rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Session,
    /// A browser or a device. Unlike a user, it is known before anybody logs in.
    Visitor,
    User,
    Order,
    /// The item to which the others are similar.
    Source,
    Item,
    /// Something that stands in for an item, such as one of its variants.
    Variant,
    /// The id of something that the name does not tell, as in a column called `id`.
    Id,
    /// An audience, a category or the like.
    Group,
    /// What is recommended.
    Entry,
    Score,
    /// A model's output, which is a score in some files and the recommended ids in others.
    Prediction,
    Similarity,
    Weight,
    Rating,
    Count,
    /// Numbers of which the smallest is the best.
    Rank,
    Time,
    /// When a record was made or received, which may be later than the event in it.
    Created,
    Date,
    Year,
    Month,
    Hour,
    Minute,
    Second,
    /// A number that rises during a session.
    Step,
    /// The kind of an event, such as a view or a purchase.
    Kind,
    /// Text that describes something to people.
    Title,
    /// A fact that is neither an id nor a score, such as a price.
    Detail,
    /// The numbers that pandas, R or people put before the rows.
    RowNumber,
    /// A name that a tool has made up, such as `Column1` or `_c0`.
    Unnamed,
}

/// The words for each role. A word also counts with `s`, `id` or `ids` added. A name of several words, such as
/// `Stock Code`, is also looked up as one word.
const WORDS: &[(Role, &str)] = &[
    (Role::Session, "session sid visit"),
    (Role::Visitor, "visitor cookie anonymous deviceid userpseudo"),
    (Role::User, "user uid customer client member shopper account"),
    (Role::Order, "order basket cart invoice transaction"),
    (Role::Source, "source src seed trigger anchor antecedent lhs"),
    (Role::Item, "item iid aid product sku article movie asin track listing stockcode"),
    (Role::Item, "book song video game isbn ean upc gtin"),
    (Role::Variant, "variant content offer target dst"),
    (Role::Group, "dimension segment category categories query word"),
    (
        Role::Entry,
        "similar related neighbor neighbour candidate rec reco recommendation recommended consequent",
    ),
    (Role::Entry, "rhs list top other suggestion predicted"),
    (Role::Score, "score"),
    (Role::Prediction, "prediction pred est"),
    (Role::Similarity, "similarity similarities sim cosine jaccard relevance probability prob confidence"),
    (Role::Weight, "weight lift strength affinity"),
    (Role::Rating, "rating"),
    (Role::Count, "count cnt frequency freq support views clicks votes sales popularity quantity qty"),
    (Role::Rank, "rank ranking rnk rn pos position distance dist rownumber rownum"),
    (Role::Rank, "sortorder displayorder itemrank cosinedistance euclidean"),
    (Role::Time, "time timestamp ts datetime eventtime"),
    (Role::Created, "created viewed clicked occurred sent received"),
    (Role::Date, "date day eventdate dt"),
    (Role::Year, "year"),
    (Role::Month, "month"),
    (Role::Hour, "hour hourofday"),
    (Role::Minute, "minute"),
    (Role::Second, "second"),
    (Role::Step, "timeframe timeofday step seq sequence"),
    (
        Role::Kind,
        "event eventname eventaction eventtype type action activity behavior behaviour interaction kind",
    ),
    (Role::Title, "title name label description"),
    (Role::Detail, "price url image link brand genre actual seen history model algorithm version"),
    (Role::Unnamed, "column col c"),
];

/// The endings which say that a column holds ids.
const ID_ENDINGS: &str = "id ids idx index key uuid hash code no number";
/// Other endings that add nothing to a role, as in `created_at`.
const OTHER_ENDINGS: &str = "at stamp utc gmt unix epoch ms millis micros";
/// Words that leave a role as it is when they come first, as in `full_visitor_id` and `event_time`.
const NEUTRAL: &str = "ga full hashed event view click order invoice purchase review unix utc date created action activity behavior";
/// Words that make a source of an item, as in `query_sku`.
const BEFORE_SOURCES: &str = "query input base from";
/// Words that make an entry of an item, as in `ranked_items`.
const BEFORE_ENTRIES: &str = "predicted ranked suggested sim rank";
/// Names that often mean something else than their role.
const LOOSE: &str = "source src list top other name label description type";
const ROW_NUMBERS: [&str; 6] = ["", "Unnamed: 0", "index", "n", "no", "row"];
/// The length in bytes above which a text is taken not to be a name.
const LONGEST_NAME: usize = 64;

static ROLES: LazyLock<AHashMap<String, Role>> = LazyLock::new(|| {
    let mut roles = AHashMap::new();
    for &(role, words) in WORDS {
        let endings: &[_] = if role.is_id() { &["", "s", "id", "ids"] } else { &["", "s"] };
        for word in words.split(' ') {
            roles.extend(endings.iter().map(|ending| (format!("{word}{ending}"), role)));
        }
    }
    roles
});

impl Role {
    /// Whether a column with this role holds ids of any sort.
    pub fn is_id(self) -> bool {
        self <= Self::Entry
    }

    /// Whether a column with this role holds a *measure*: a score or a rank, whichever end of it is the best.
    pub fn is_measure(self) -> bool {
        (Self::Score..=Self::Rank).contains(&self)
    }
}

/// What a name says about its column. Of two meanings, the one to prefer compares as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Meaning {
    pub role: Role,
    /// Whether the name could well mean something else, as `order_item_id`, `dwell_time` and `source` could.
    pub is_loose: bool,
}

/// Returns what a name says about its column, or `None` for an unusual name. The path of a nested field is read by its
/// last two parts, as `product.id` needs, and by its last part alone, as `context.session_id` needs.
pub fn meaning_of(name: &[u8]) -> Option<Meaning> {
    let name = str::from_utf8(name).ok().filter(|name| name.len() <= LONGEST_NAME)?;
    if ROW_NUMBERS.iter().any(|known| name.eq_ignore_ascii_case(known)) {
        return Some(Meaning { role: Role::RowNumber, is_loose: false });
    }
    // RecBole writes a column's type after its name, as in `item_id:token`.
    let name = name.split(":token").next()?.split(":float").next()?;
    if name.contains([':', ',', ';', '|']) {
        return None;
    }
    let mut parts = name.rsplit('.').map(words);
    let last = parts.next()?;
    // Text with a long number, such as `SKU-0042`, is an id itself and not the name of some.
    let has_a_long_number = name.matches(char::is_numeric).count() > 2;
    let alone = meaning_of_words(&last).filter(|meaning| !(has_a_long_number && meaning.role.is_id()))?;
    let Some(parent) = parts.next() else { return Some(alone) };
    match meaning_of_words(&[parent, last].concat()) {
        Some(both) if !both.is_loose => Some(both),
        Some(both) if both.role.is_id() && alone.role == Role::Id => Some(both),
        _ => Some(alone),
    }
}

/// Returns the role alone of [`meaning_of`].
pub fn role_of(name: &[u8]) -> Option<Role> {
    meaning_of(name).map(|meaning| meaning.role)
}

/// The usual names of a product file's column of ids, without their `_`. The first that a file has is taken.
const PRODUCT_IDS: &str = "id productid itemid gid handle urlhandle sku productsku itemsku offerid articleid asin \
    productcode itemcode stockcode itemno itemnumber articlenumber variantid variantsku code ean gtin upc isbn barcode";

/// How well a field's name suits a product file's column of ids. Lower is better, and `None` is not at all.
pub fn rank_as_product_id(name: &str) -> Option<usize> {
    let joined = name.replace('_', "");
    let is_other_item = || {
        joined.ends_with("id")
            && meaning_of(name.as_bytes()) == Some(Meaning { role: Role::Item, is_loose: false })
    };
    let listed = PRODUCT_IDS.split(' ').position(|usual| usual == joined);
    listed.or_else(|| (is_other_item() || is_among(name, "item product")).then_some(usize::MAX))
}

/// What a field's name in a product file suggests about its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldHint {
    /// A list, which commas may separate.
    List,
    /// Text for people, in which a bar makes no list.
    Prose,
    /// Codes or sizes, of which some may be digits and others not.
    Code,
    /// Texts, although they may look like numbers, dates or booleans, as the country `NO` does.
    Label,
    Time,
    Price,
    Stock,
    None,
}

/// Reads a field's name by its last word that says anything.
pub fn hint_of_field(name: &str) -> FieldHint {
    const LISTS: &str = "tags categories labels keywords collections genres ids skus sizes colors colours";
    const HINTS: [(FieldHint, &str); 7] = [
        (FieldHint::List, LISTS),
        (
            FieldHint::Prose,
            "title name description body html text summary subtitle caption note notes link url",
        ),
        (FieldHint::Code, "id code barcode gtin ean upc isbn size value model reference parent zip"),
        (FieldHint::Label, "sku mpn handle country dimensions"),
        (FieldHint::Time, "date time timestamp added created updated modified published released launched"),
        (FieldHint::Price, "price cost msrp rrp"),
        (FieldHint::Stock, "stock qty quantity inventory available hand"),
    ];
    let hint_of_word = |word| HINTS.iter().find(|(_, words)| is_among(word, words)).map(|&(hint, _)| hint);
    match name.split_once('_') {
        // These come from arrays of objects, such as `"tags":[{"name":"sale"}]`.
        Some((outer, "name" | "slug" | "id")) if is_among(outer, LISTS) => FieldHint::List,
        Some(("is" | "has", _)) => FieldHint::None,
        // Only the last word makes a list or a label, since `tags_count` and `dimensions_width` are neither.
        _ => match name.rsplit('_').enumerate().find_map(|(at, word)| Some((at, hint_of_word(word)?))) {
            Some((1.., FieldHint::List | FieldHint::Label)) | None => FieldHint::None,
            Some((_, hint)) => hint,
        },
    }
}

/// Splits a name into lower-case words, and drops its digits and punctuation. `itemId`, `ITEM_ID` and `item id 2` all
/// give `item` and `id`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Returns true if the word is one of these, which have spaces between them.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn meaning_of_words(words: &[String]) -> Option<Meaning> {
    let role_of = |word: &String| ROLES.get(word).copied();
    let (sure, loose) =
        (|role| Some(Meaning { role, is_loose: false }), |role| Some(Meaning { role, is_loose: true }));
    // A single letter tells two columns of one role apart, as in `item_a` and `item_b`.
    let is_ending =
        |word: &String| word.len() == 1 || is_among(word, ID_ENDINGS) || is_among(word, OTHER_ENDINGS);
    let (stem, endings) =
        words.split_at(words.iter().rposition(|word| !is_ending(word)).map_or(0, |at| at + 1));
    let has_ending = |known: &str| endings.iter().any(|word| is_among(word, known));
    if let Some(role) = role_of(&words.concat()) {
        return if is_among(&stem.concat(), LOOSE) { loose(role) } else { sure(role) };
    }
    let Some((last, before)) = stem.split_last() else {
        return loose(Role::Id).filter(|_| has_ending(ID_ENDINGS));
    };
    let has_before = |role: Role, others: &str| {
        before.iter().any(|word| role_of(word) == Some(role) || is_among(word, others))
    };
    let is_an_id = has_ending(ID_ENDINGS) || last.ends_with("id");
    let Some(role) = role_of(last) else {
        // A measure may also be named first, as in `score_als`.
        let measure = before.iter().filter_map(role_of).rfind(|role| role.is_measure());
        return if has_ending("id ids") { sure(Role::Id) } else { loose(measure?) };
    };
    let is_neutral = |word: &String| {
        role_of(word) == Some(role) || (word == "user" && role <= Role::Visitor) || is_among(word, NEUTRAL)
    };
    let is_plain = before.iter().all(is_neutral) && !(role.is_id() && has_before(Role::Order, ""));

    match role {
        // `session_number` and `session_index` count one visitor's sessions.
        Role::Session if has_ending("number no index idx") => None,
        Role::Entry | Role::Group => {
            Some(Meaning { role, is_loose: role == Role::Group || is_among(&stem.concat(), LOOSE) })
        }
        _ if role.is_id() && has_before(Role::Entry, BEFORE_ENTRIES) => sure(Role::Entry),
        _ if role.is_id() && has_before(Role::Source, BEFORE_SOURCES) => sure(Role::Source),
        _ if role.is_id() && (is_plain || has_before(Role::Variant, "")) => sure(role),
        // Without an ending, a name such as `num_sessions` or `is_member` does not stand for ids.
        _ if role.is_id() => loose(role).filter(|_| is_an_id),
        Role::Similarity | Role::Prediction if has_ending(ID_ENDINGS) => sure(Role::Entry),
        _ if role != Role::Rank && has_ending("id ids uuid key") => loose(Role::Id),
        Role::Rating if has_before(Role::Prediction, "predicted estimated") => loose(Role::Score),
        Role::Title if has_before(Role::Item, "") || has_before(Role::Entry, "") => sure(role),
        _ if is_plain && role != Role::Title => sure(role),
        _ => loose(role),
    }
}
