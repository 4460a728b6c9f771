//! What a definition may say, and how its faults are named.

use crate::board::Every;
use crate::shop::{Definition, Span, key_in_shop};
use serde_json::{Value, json};

/// A small definition, in which the top-level settings of `changes` replace its own.
fn parse(changes: Value) -> Result<Definition, String> {
    let mut definition = json!({
        "catalog": "products",
        "events": ["view", "purchase"],
        "learn": {"together": {"weights": {"view": 1}}},
        "count": {"best": {"weights": {"purchase": 1}}},
        "pages": {"home": {"recipe": "best"}},
    });
    for (name, value) in changes.as_object().unwrap() {
        definition[name] = value.clone();
    }
    definition.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    Definition::parse(definition.to_string().as_bytes()).map_err(|error| error.message)
}

fn page(settings: Value) -> Value {
    json!({"pages": {"home": settings}})
}

#[track_caller]
fn assert_refused(changes: Value, start: &str) {
    let error = parse(changes).err().expect(start);
    assert!(error.starts_with(start), "{error}");
}

#[test]
fn a_fault_in_a_setting_is_named_with_its_place() {
    let arm = json!({"share": 1, "recipe": "best"});
    let experiment = json!({"experiment": "e", "goal": "view", "arms": {"a": arm, "b": arm}});
    let board = |settings: Value| json!({"count": {"best": settings}});
    let cases = [
        (json!({"event": []}), r#"the definition: unknown setting "event"; there are catalog, events"#),
        (json!({"events": null}), "the definition: the setting events is missing"),
        (json!({"events": "view"}), r#"events: it must be a list of strings, not "view""#),
        (json!({"events": []}), "events: it must name at least one"),
        (json!({"events": ["view", "shown"]}), r#"events: the name "shown" is built in"#),
        (json!({"events": ["view", "view"]}), r#"events: the name "view" is given twice"#),
        (json!({"events": ["add to cart"]}), r#"events: the name "add to cart" must have"#),
        (json!({"pages": {}}), "pages: it must have at least one page"),
        (json!({"learn": {"a:b": {"weights": {"buy": 1}}}}), r#"learn."a:b".weights: unknown event "buy""#),
        (board(json!({"weights": {"view": -1}})), "count.best.weights.view: it must be 0, or from"),
        (board(json!({"weights": {"view": 0}})), "count.best.weights: it must give at least one"),
        (
            board(json!({"weights": {"view": 1}, "window": "week"})),
            "count.best.window: it must be a length of time",
        ),
        (
            board(json!({"weights": {"view": 1}, "window": "1001d"})),
            "count.best.window: it must be at most 1000",
        ),
        (
            board(json!({"weights": {"view": 1}, "window": 9, "halflife": 9})),
            "count.best: window and halflife",
        ),
        (json!({"history": {"items": 5001}}), "history.items: it must be an integer from 1 to 5000"),
        (json!({"rules": {"filter": ".a) or (.b"}}), "rules.filter: syntax error"),
        (json!({"rules": {"never": ["@buy"]}}), r#"rules.never: unknown event "buy""#),
        (json!({"rules": {"never": ["$key"]}}), r#"rules.never: "$key" stands for an id"#),
        (json!({"rules": {"rest": "1d"}}), "rules.rest: it needs max_shown"),
        (json!({"rules": {"filter": ".a"}, "catalog": null}), "pages.home.recipe: a filter, FACTOR"),
        (page(json!({})), "pages.home: the setting recipe is missing"),
        (
            page(json!({"recipe": "best", "without": ["@view"]})),
            r#"pages.home.without: the shop has no rule "@view""#,
        ),
        (page(json!({"recipe": "best", "never": [], "rules": {}})), "pages.home.never: it belongs with"),
        (page(json!({"recipe": "best", "goal": "view"})), "pages.home.recipe: a page has either"),
        (
            page(json!({"experiment": "e", "goal": "buy", "arms": {}})),
            r#"pages.home.goal: unknown event "buy""#,
        ),
        (
            page(json!({"experiment": "e", "goal": "view", "arms": {"a": arm}})),
            "pages.home.arms: an experiment needs",
        ),
        (
            page(json!({"experiment": "e", "goal": "view", "arms": {"a": {"share": 0}}})),
            "pages.home.arms.a.share: it must",
        ),
        (
            json!({"pages": {"a": experiment, "b": experiment}}),
            r#"pages.b: pages.a also has an experiment "e""#,
        ),
    ];
    cases.into_iter().for_each(|(changes, start)| assert_refused(changes, start));
    assert!(
        Definition::parse(b"{\"events\"").err().unwrap().message.starts_with("the definition is not JSON")
    );
}

#[test]
fn a_blank_stands_only_where_an_id_or_a_list_of_ids_can() {
    let cases = [
        ("$key", r#""$key" stands for an id"#),
        ("@item", r#""@item" stands for an id"#),
        ("best NOTIN $key", r#""$key" stands for an id"#),
        ("products BY $field", r#""$field" stands for an id"#),
        ("swing OF 1 VERSION $v", "a blank stands for an id"),
        ("best COUNT $n", "COUNT must be an integer"),
        ("best $option", r#"unexpected argument "$option""#),
        ("swing OF @view", r#""@view" is a list of ids"#),
        ("@view OF 1", r#""@view" is a list of ids"#),
        ("best ATTRS @items", r#""@items" is a list of ids"#),
        ("best NOTIN seen:$user", "a blank must be a whole word"),
        ("item:similar:@item", "a blank must be a whole word"),
        ("best FILTER '.a > 1", "the quote before"),
        ("together", r#""together" is a live index"#),
        ("best NOTIN together", r#""together" is a live index"#),
        ("best OF 1", r#""best" is a board"#),
        ("best AGO 1", r#""best" has no window"#),
        ("products OF 1", r#""products" is the catalogue"#),
        (" ", "a recipe must have"),
    ];
    for (recipe, cause) in cases {
        assert_refused(page(json!({"recipe": recipe})), &format!("pages.home.recipe: {cause}"));
    }
}

#[test]
fn a_recipe_knows_its_keys_and_what_a_call_must_give() {
    let recipe = r#"als OF $user AND "a key" OF @item ELSE a@@b$$
                    NOTIN @items FILTER '.a > $low and .a < $high' PARAM low 0"#;
    let definition = parse(page(json!({"recipe": recipe, "never": ["als"]}))).unwrap();
    let recipe = &definition.pages[0].recipes[0];
    assert_eq!(recipe.keys, ["als", "a key", "a@b$", "products"].map(Vec::from));
    assert_eq!((recipe.needs_items, &recipe.parameters), (true, &vec!["high".into(), "user".into()]));
    assert_eq!(recipe.parameters_of_expressions().collect::<Vec<_>>(), ["high"]);
}

#[test]
fn a_window_is_cut_into_enough_periods_never_to_start_empty() {
    let cases = [
        ("7d", Every::Day, 7),
        ("1d", Every::Seconds(3600), 24),
        ("90m", Every::Seconds(60), 90),
        ("2s", Every::Seconds(1), 2),
    ];
    for (window, every, periods) in cases {
        let definition =
            parse(json!({"count": {"best": {"weights": {"view": 1}, "window": window}}})).unwrap();
        let Span::Window(schedule) = &definition.counters[0].span else { panic!("{window}") };
        assert_eq!((schedule.every, schedule.window), (every, periods));
    }
}

#[test]
fn an_event_that_never_names_keeps_a_thousand_items() {
    let changes =
        json!({"history": {"items": 5}, "pages": {"home": {"recipe": "best", "never": ["@purchase"]}}});
    assert_eq!(parse(changes).unwrap().most_items, [5, 1000]);
}

#[test]
fn keys_take_the_shops_hash_tag_unless_they_have_one() {
    for (shop, key, name) in [
        ("shop", "a", "a"),
        ("{7}shop", "a", "{7}a"),
        ("shop:{eu}", "a", "{eu}a"),
        ("{7}shop", "a{7}", "a{7}"),
    ] {
        assert_eq!(&key_in_shop(shop.as_bytes(), key.as_bytes())[..], name.as_bytes());
    }
}

#[test]
fn arms_get_their_shares_and_two_experiments_are_independent() {
    let arms = json!({"a": {"share": 10, "recipe": "best"}, "b": {"share": 30, "recipe": "best"}});
    let experiment = |name| json!({"experiment": name, "goal": "view", "arms": arms});
    let definition = parse(json!({"pages": {"p": experiment("one"), "q": experiment("two")}})).unwrap();
    let arms_of = |shopper: usize| {
        definition.designs().map(move |design| design.arm_by_hash(format!("u:{shopper}").as_bytes()))
    };
    let mut counts = [0usize; 4];
    (0..160_000).for_each(|shopper| counts[arms_of(shopper).fold(0, |cell, arm| 2 * cell + arm)] += 1);
    assert!(
        counts.iter().zip([10_000, 30_000, 30_000, 90_000]).all(|(count, share)| count.abs_diff(share) < 600),
        "{counts:?}"
    );
}
