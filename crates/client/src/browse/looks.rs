//! Finds the fields of a catalogue that give an item its name, its picture and a line of details.

use reco_protocol::reports::FieldTypes;
use serde_json::{Map, Value};

/// The usual names of the fields, without their `_`, with the best first.
const NAMES: &str = "name title productname producttitle itemname itemtitle displayname productdisplayname prodname \
    gtitle posttitle label description";
const PICTURES: &str = "image imageurl imagelink gimagelink imagesrc picture photo thumbnail images";
const BRANDS: &str = "brand vendor manufacturer gbrand brands";
const PRICES: &str = "price variantprice regularprice gprice unitprice priceinfoprice variantsprice";
/// Any other field may hold a picture if its name has one of these.
const SIGNS_OF_A_PICTURE: [&str; 5] = ["image", "img", "picture", "photo", "thumb"];

/// The fields that a user has named in place of the usual ones. A catalogue that has none of them gets the usual ones.
#[derive(Clone, Debug, Default)]
pub struct FieldChoices {
    pub name: Vec<String>,
    pub picture: Vec<String>,
    pub details: Vec<String>,
}

/// The fields by which the items of one catalogue are shown. Of `name` and `picture`, each item uses the first for
/// which it has a value.
#[derive(Clone, Debug)]
pub struct Looks {
    pub name: Vec<String>,
    pub picture: Vec<String>,
    pub details: Vec<String>,
    /// The user's choices that the catalogue does not have.
    pub missing: Vec<String>,
}

/// Gives the first `http` or `https` URL in a field's value. A text may list several, as WooCommerce's does.
fn first_web_address(value: &Value) -> Option<&str> {
    if let Value::Array(values) = value {
        return values.iter().find_map(first_web_address);
    }
    let text = value.as_str()?.trim();
    let (scheme, _) = text.split_once("://")?;
    let is_of_the_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    let end = [", http", ",http", "|http"].iter().filter_map(|separator| text.find(separator)).min();
    is_of_the_web.then(|| &text[..end.unwrap_or(text.len())])
}

impl Looks {
    pub(super) fn of(FieldTypes(fields): &FieldTypes, choices: &FieldChoices) -> Self {
        let fields = || fields.iter().map(|(name, _)| name);
        let usual = |names: &str| -> Vec<String> {
            let field_called = |usual| fields().find(|field| field.replace('_', "") == usual);
            names.split(' ').filter_map(field_called).cloned().collect()
        };
        let mut pictures = usual(PICTURES);
        let may_be_a_picture = |field: &&String| SIGNS_OF_A_PICTURE.iter().any(|sign| field.contains(sign));
        pictures.extend(fields().filter(may_be_a_picture).cloned());
        let details = [BRANDS, PRICES].iter().filter_map(|names| usual(names).into_iter().next()).collect();

        let mut missing = Vec::new();
        let mut chosen_or = |chosen: &[String], usual: Vec<String>| {
            let (present, absent): (Vec<_>, Vec<_>) =
                chosen.iter().cloned().partition(|name| fields().any(|field| field == name));
            missing.extend(absent);
            if present.is_empty() { usual } else { present }
        };
        let name = chosen_or(&choices.name, usual(NAMES));
        let picture = chosen_or(&choices.picture, pictures);
        let details = chosen_or(&choices.details, details);
        Self { name, picture, details, missing }
    }

    pub(super) fn name_in(&self, attributes: &Map<String, Value>) -> Option<String> {
        let mut names = self.name.iter().filter_map(|field| attributes.get(field)).map(text_of);
        names.find(|name| !name.trim().is_empty())
    }

    pub(super) fn picture_in(&self, attributes: &Map<String, Value>) -> Option<String> {
        self.picture.iter().find_map(|field| first_web_address(attributes.get(field)?)).map(String::from)
    }
}

/// Spells a field's value for a person.
pub(super) fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(text_of).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn shown(item: Value, choices: &FieldChoices) -> [Option<String>; 2] {
        let item = item.as_object().unwrap();
        let looks =
            Looks::of(&FieldTypes(item.keys().map(|name| (name.clone(), "text".into())).collect()), choices);
        [looks.name_in(item), looks.picture_in(item)]
    }

    #[test]
    fn the_fields_of_the_usual_exports_are_found() {
        let exports = [
            json!({"title": "Mug", "image_alt_text": "A mug", "image_src": "https://a.test/1,2.jpg"}),
            json!({"name": "Mug", "description": "Blue", "images": "https://a.test/1,2.jpg, https://a.test/3.jpg"}),
            json!({
                "title": "Mug",
                "additional_image_link": "https://a.test/3.jpg",
                "image_link": "https://a.test/1,2.jpg",
            }),
            json!({"description": "Mug", "name": " ", "media_photo_uri": ["1.jpg", "https://a.test/1,2.jpg"]}),
        ];
        for item in exports {
            let expected = ["Mug", "https://a.test/1,2.jpg"].map(|text| Some(text.to_owned()));
            assert_eq!(shown(item, &FieldChoices::default()), expected);
        }
    }

    #[test]
    fn only_an_address_on_the_web_is_a_picture() {
        for address in
            ["javascript://a.test/%0Aalert(1)", "data:image/png,http://a", "//a.test/1.jpg", "file:///1.jpg"]
        {
            assert_eq!(shown(json!({"image": address}), &FieldChoices::default()), [None, None]);
        }
    }

    #[test]
    fn a_chosen_field_replaces_the_usual_ones_where_the_catalogue_has_it() {
        let choices = FieldChoices { name: vec!["titel".into()], ..FieldChoices::default() };
        assert_eq!(shown(json!({"name": "M1", "titel": "Becher"}), &choices)[0].as_deref(), Some("Becher"));
        assert_eq!(shown(json!({"name": "M1"}), &choices)[0].as_deref(), Some("M1"));
    }
}
