//! `@` in a message or a task offers the project's files, and `$` in a message Codex's skills. The chosen one's name goes
//! into the text.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_selection::text_cursor_state::byte_index_from_char_index;
use egui::{Id, TextEdit, Ui};

use super::picker::{self, Pressed};
use crate::base::Msg;
use crate::base::text::excerpt;
use crate::model::chat::Skill;
use crate::model::project::Project;
use crate::runtime::Pending;
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::icon;
use crate::ui::widgets::{Row, Search, error, loading, muted};

const OFFERED: usize = 6;

#[derive(Default)]
pub struct Mentions {
    pub offers_skills: bool,
    open: Option<Offer>,
    /// Where the sign is whose list the user closed.
    dismissed: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Skill,
}

/// The names are listed anew for each sign, since agents keep making files and skills.
struct Offer {
    kind: Kind,
    /// The sign and what has been typed after it.
    typed: Range<usize>,
    reading_files: Option<Pending<Vec<String>>>,
    reading_skills: Option<Pending<Vec<Skill>>>,
    names: Vec<String>,
    /// Those of the skills, in the order of their names.
    descriptions: Vec<String>,
    fault: Option<Msg>,
    search: Search,
    hits: Vec<usize>,
}

impl Offer {
    fn new(kind: Kind, cx: &Cx, project: &Project) -> Self {
        Self {
            kind,
            typed: 0..0,
            reading_files: (kind == Kind::File).then(|| cx.handle.project_files(project)),
            reading_skills: (kind == Kind::Skill).then(|| cx.handle.skills(project.work_folder())),
            names: Vec::new(),
            descriptions: Vec::new(),
            fault: None,
            search: Search::default(),
            hits: Vec::new(),
        }
    }

    fn is_reading(&self) -> bool {
        self.reading_files.is_some() || self.reading_skills.is_some()
    }

    /// `$HOME` and `$5` are ordinary text, which no list should stand in the way of.
    fn is_shown(&self) -> bool {
        self.kind == Kind::File || self.search.query.is_empty() || !self.hits.is_empty()
    }

    fn look_for(&mut self, query: &str) {
        let was_reading = self.is_reading();
        match Pending::take(&mut self.reading_files) {
            Some(Ok(files)) => self.names = files,
            Some(Err(fault)) => self.fault = Some(fault),
            None => {}
        }
        match Pending::take(&mut self.reading_skills) {
            Some(Ok(skills)) => {
                self.names = skills.iter().map(|skill| skill.name.clone()).collect();
                self.descriptions = skills.iter().map(|skill| excerpt(&skill.description, 200)).collect();
            }
            Some(Err(fault)) => self.fault = Some(fault),
            None => {}
        }
        if was_reading == self.is_reading() && self.search.query == query {
            return;
        }
        self.search = Search { query: query.to_owned(), ..Search::default() };
        let fits = |index: &usize| self.kind == Kind::File || self.names[*index].contains(query);
        self.hits = self.search.rank(&self.names).into_iter().filter(fits).take(OFFERED).collect();
    }

    fn row(&self, index: usize) -> Row {
        match self.kind {
            Kind::File => Row::new(&self.names[index]).icon(icon::FILE),
            Kind::Skill => Row::new(&self.names[index]).icon(icon::SPARKLE).detail(&self.descriptions[index]),
        }
    }

    fn say_why_empty(&self, ui: &mut Ui) {
        match (&self.fault, self.kind) {
            (Some(fault), _) => drop(error(ui, fault)),
            (None, Kind::File) if self.is_reading() => loading(ui, t!("chat-listing-files")),
            (None, Kind::File) => drop(ui.label(muted(t!("chat-no-file")))),
            (None, Kind::Skill) if self.is_reading() => loading(ui, t!("skills-listing")),
            (None, Kind::Skill) => drop(ui.label(muted(t!("skills-none")))),
        }
    }
}

pub fn caret(ui: &Ui, field: Id, text: &str) -> usize {
    let range = TextEdit::load_state(ui, field).and_then(|state| state.cursor.char_range());
    range.map_or(text.len(), |range| byte_index_from_char_index(text, range.primary.index).0)
}

/// Replaces part of the field's text, and puts the caret after it.
pub fn replace(ctx: &egui::Context, field: Id, text: &mut String, part: Range<usize>, with: &str) {
    let end = text[..part.start].chars().count() + with.chars().count();
    text.replace_range(part, with);
    let mut state = TextEdit::load_state(ctx, field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(end))));
    state.store(ctx, field);
}

/// Types an `@` that begins a word.
pub fn begin(ui: &Ui, field: Id, text: &mut String) {
    begin_with('@', ui, field, text);
}

pub fn begin_with(sign: char, ui: &Ui, field: Id, text: &mut String) {
    let at = caret(ui, field, text);
    let apart = text[..at].chars().next_back().is_none_or(char::is_whitespace);
    let space = if apart { "" } else { " " };
    replace(ui, field, text, at..at, &format!("{space}{sign}"));
}

impl Mentions {
    pub fn is_open(&self) -> bool {
        self.open.as_ref().is_some_and(Offer::is_shown)
    }

    /// Call it before the field, whose keys it takes while it is open. Returns whether something was chosen.
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx, project: &Project, field: Id, text: &mut String, keys: bool) -> bool {
        self.update(ui, cx, project, field, text, keys) || self.list(ui, field, text)
    }

    /// The part of [`Self::show`] that must come before the field. Returns whether a key chose something.
    pub fn update(&mut self, ui: &Ui, cx: &Cx, project: &Project, field: Id, text: &mut String, keys: bool) -> bool {
        let end = caret(ui, field, text);
        let word = text[..end].rsplit(char::is_whitespace).next().unwrap_or_default();
        let start = end - word.len();
        let follows_number = text[..start].trim_end().ends_with(|character: char| character.is_ascii_digit());
        let kind = match word.chars().next() {
            _ if word.len() > 200 => None,
            Some('@') => Some(Kind::File),
            // In `5 $` it is a currency.
            Some('$') if self.offers_skills && !(follows_number && word == "$") => Some(Kind::Skill),
            _ => None,
        };
        self.dismissed.take_if(|at| kind.is_none() || *at != start);
        let kind = if self.dismissed.is_none() { kind } else { None };
        self.open.take_if(|offer| Some(offer.kind) != kind);
        let Some(kind) = kind else { return false };

        let offer = self.open.get_or_insert_with(|| Offer::new(kind, cx, project));
        offer.typed = start..end;
        offer.look_for(&word[1..]);
        if !keys || !offer.is_shown() {
            return false;
        }
        // An Enter that comes before the list must not send the message.
        let rows = offer.hits.len().max(usize::from(offer.is_reading()));
        let chosen = match picker::take_keys(ui, &mut offer.search.cursor, rows) {
            Pressed::Enter | Pressed::Tab => Some(offer.search.cursor),
            Pressed::Escape => {
                self.dismissed = Some(start);
                None
            }
            Pressed::Nothing => None,
        };
        self.insert(ui, field, text, chosen)
    }

    /// What is offered, if there is an offer. Returns whether something was clicked.
    pub fn list(&mut self, ui: &mut Ui, field: Id, text: &mut String) -> bool {
        let Some(offer) = self.open.as_ref().filter(|offer| offer.is_shown()) else { return false };
        let rows = offer.hits.iter().map(|index| offer.row(*index)).collect();
        let chosen = picker::list(ui, rows, offer.search.cursor, |ui| offer.say_why_empty(ui));
        self.insert(ui, field, text, chosen)
    }

    /// `chosen` is a place among the hits.
    fn insert(&self, ui: &Ui, field: Id, text: &mut String, chosen: Option<usize>) -> bool {
        // The field may have changed the text since the offer was made.
        let Some(offer) = self.open.as_ref().filter(|offer| text.get(offer.typed.clone()).is_some()) else {
            return false;
        };
        let Some(name) = chosen.and_then(|place| offer.hits.get(place)).map(|index| &offer.names[*index]) else {
            return false;
        };
        let mention = match offer.kind {
            Kind::File => format!("`{name}` "),
            Kind::Skill => format!("${name} "),
        };
        replace(ui, field, text, offer.typed.clone(), &mention);
        ui.request_repaint();
        true
    }
}
