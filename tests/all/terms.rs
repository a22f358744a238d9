//! Holds the catalogues to the table of terms in `docs/translating.md`.

use crate::tidy::files;

const GUIDE: &str = include_str!("../../docs/translating.md");

/// The variants in the table's column with this heading, in lower case.
fn banned(heading: &str) -> Vec<String> {
    let cells = |row: &'static str| row.split('|').map(str::trim).collect::<Vec<_>>();
    let mut rows = GUIDE.lines().filter(|line| line.starts_with("| ")).map(cells);
    let column = rows.next().unwrap().iter().position(|cell| *cell == heading).expect("the table has this column");
    let variants = rows.flat_map(|row| row[column].split(", "));
    variants.filter(|variant| !variant.is_empty()).map(str::to_lowercase).collect()
}

/// The text of a catalogue's line, without its key. A comment has none.
fn text_of(line: &str) -> &str {
    if line.starts_with(' ') {
        return line;
    }
    line.split_once(" = ").filter(|(key, _)| !key.starts_with('#')).map_or("", |(_, text)| text)
}

/// Whether a word of the text begins with the variant. An argument's name is no word.
fn uses(text: &str, variant: &str) -> bool {
    let text = text.to_lowercase();
    let continues_word = |character: char| character.is_alphanumeric() || "$_".contains(character);
    text.match_indices(variant).any(|(place, _)| !text[..place].ends_with(continues_word))
}

#[test]
fn a_variant_is_found_at_the_start_of_a_word_in_a_text() {
    assert!(uses(text_of("key = Der Turn ist Gescheitert."), "gescheitert"));
    assert!(uses(text_of("       *[other] { $turns } routed turns"), "routed turn"));
    assert!(!uses(text_of("key = Der Benutzer"), "nutzer"));
    assert!(!uses(text_of("firing = Due at { $firing }"), "firing"));
}

#[test]
fn the_catalogues_use_one_term_for_one_thing() {
    let mut faults = Vec::new();
    for (language, heading) in [("en", "Not in English"), ("de", "Not in German")] {
        let variants = banned(heading);
        assert!(!variants.is_empty(), "{heading}");
        for (path, catalogue) in files(&format!("assets/i18n/{language}"), "ftl") {
            for line in catalogue.lines() {
                let found = variants.iter().filter(|variant| uses(text_of(line), variant));
                faults.extend(found.map(|variant| format!("{}: “{variant}” in {line}", path.display())));
            }
        }
    }
    assert!(faults.is_empty(), "see docs/translating.md:\n{}", faults.join("\n"));
}
