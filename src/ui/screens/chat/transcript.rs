//! A chat's history on screen: its rows, older pages as the reader nears them, and jumps to a turn or a hit.

use std::collections::HashSet;
use std::ops::Range;

use egui::{Align, Event, Frame, Id, Layout, Rect, Shape, Ui, UiBuilder, vec2};

use super::editing::{self, EditDialog};
use super::finder::Finder;
use super::linked_file::{self, LinkedFile};
use super::work::{Fold, Unfold, unfolding};
use super::{ProjectAgent, Subject, entries, handoffs};
use crate::base::{ChatId, TurnId};
use crate::engine::state::{Handoff, Phase};
use crate::model::chat::Body;
use crate::model::handoff::Purpose;
use crate::runtime::chats::{Chat, ChatEntry, FileLink};
use crate::t;
use crate::ui::presence::Presence;
use crate::ui::screens::changes::of_message::MessageChanges;
use crate::ui::theme::{self, CARD_RADIUS, GAP, LINE, PAD, SECTION, icon};
use crate::ui::widgets::{Banner, Button, Empty, Feed, column, is_dialog_open, loading, placeholder_rows};
use crate::ui::{Cx, markdown};

/// Older turns are read when the view comes this many rows near the top.
const NEAR_TOP: usize = 20;
/// So many steps in a row of a finished turn fold into one line.
const MANY_STEPS: usize = 6;
/// For how many seconds a turn that was jumped to stands out.
const FLASH: f64 = 1.6;

enum Row {
    Top,
    ChatEntry(usize, usize),
    Steps(usize, Range<usize>),
    End(usize),
    /// Messages that are on their way into the chat.
    Tail,
}

#[derive(Default)]
pub struct Transcript {
    chat: Option<ChatId>,
    presence: Presence,
    feed: Feed,
    rows: Vec<Row>,
    /// The shape of the chat that the rows were made for.
    shape: Option<u64>,
    /// The folded runs of steps that are open, by their first posts.
    opened: HashSet<u64>,
    wanted: Option<TurnId>,
    flash: Option<(TurnId, f64)>,
    changes: MessageChanges,
    editing: Option<EditDialog>,
    linked_file: Option<LinkedFile>,
    pub finder: Finder,
}

fn is_step(post: &ChatEntry) -> bool {
    matches!(
        post.item.body,
        Body::Commentary { .. }
            | Body::Reasoning { .. }
            | Body::Command { .. }
            | Body::Files { .. }
            | Body::Tool { .. }
    )
}

impl Transcript {
    /// Goes to that turn of the chat, or to its end.
    pub fn go_to(&mut self, chat: &ChatId, turn: Option<TurnId>) {
        self.switch_to(Some(chat));
        self.feed.follow();
        self.wanted = turn;
    }

    pub fn follow(&mut self) {
        self.feed.follow();
    }

    fn switch_to(&mut self, chat: Option<&ChatId>) {
        let is_unused = self.rows.is_empty() && self.wanted.is_none() && !self.finder.is_open();
        if self.chat.as_ref() != chat || is_unused {
            // An edit leads to another chat before its message is sent, and still has to show how that goes.
            *self = Self { chat: chat.cloned(), editing: self.editing.take(), ..Self::default() };
            self.feed.follow();
        }
    }

    /// Returns whether one of its dialogs has closed.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx, subject: &Subject) -> bool {
        self.switch_to(subject.chat.as_ref());
        self.keep_fresh(ui, cx);
        let blank = Chat::default();
        let history = subject.history.unwrap_or(&blank);
        let hit = self.finder.show(ui, history);
        let owner = hit.and_then(|key| self.unfold(history, key));
        if self.shape != Some(history.shape) {
            self.make_rows(history);
        }
        if let Some(row) = owner.and_then(|owner| {
            self.rows.iter().position(|row| matches!(row, Row::ChatEntry(turn, post) if (*turn, *post) == owner))
        }) {
            self.feed.jump(row);
        }
        self.seek_turn(ui, history);

        if let Some(member) = subject.member
            && !history.turns.is_empty()
        {
            self.changes.follow(ui, cx, member.project);
        }
        let leaving = leaving(subject);

        if self.notes(ui, cx, subject, history, !leaving.is_empty()) {
            let clicked = markdown::with_file_links(ui, |ui| self.list(ui, cx, subject, history, (hit, &leaving)));
            if let Some(link) = clicked {
                self.open_link(ui, cx, subject, link);
            }
        }
        let wants_older = self.wanted.is_some() || !self.finder.needle.is_empty() || self.feed.top_row() < NEAR_TOP;
        if let Some(chat) = self.chat.clone()
            && wants_older
            && history.has_older()
            && history.fault.is_none()
        {
            cx.handle.read_older(chat);
        }
        let edit_closed = self.editing.take_if(|dialog| dialog.show(ui, cx)).is_some();
        let file_closed = self.linked_file.take_if(|dialog| dialog.show(ui, cx)).is_some();
        edit_closed || file_closed
    }

    fn open_link(&mut self, ui: &Ui, cx: &Cx, subject: &Subject, link: FileLink) {
        let folders = linked_file::folders(cx, subject);
        if ui.input(|input| input.modifiers.command) {
            cx.handle.open_link_in_editor(link, folders);
        } else {
            self.linked_file = Some(LinkedFile::open(cx, link, folders));
        }
    }

    /// Reads the newest page whenever the chat comes into view, since another client may have written in it.
    fn keep_fresh(&mut self, ui: &Ui, cx: &Cx) {
        let has_appeared = self.presence.has_appeared(ui);
        if let Some(chat) = &self.chat
            && (has_appeared || ui.input(|input| input.events.contains(&Event::WindowFocused(true))))
        {
            cx.handle.show_chat(chat.clone());
        }
    }

    /// Opens the run of steps that holds this post, and tells where the post is.
    fn unfold(&mut self, history: &Chat, key: u64) -> Option<(usize, usize)> {
        let mut turns = history.turns.iter().enumerate();
        let (turn, post) =
            turns.find_map(|(index, turn)| Some((index, turn.posts.iter().position(|post| post.key == key)?)))?;
        let first = history.turns[turn].posts[..=post].iter().rev().take_while(|post| is_step(post)).last();
        if first.is_some_and(|first| self.opened.insert(first.key)) {
            self.shape = None;
        }
        Some((turn, post))
    }

    fn make_rows(&mut self, history: &Chat) {
        let mut keys = vec![(Id::new("top"), SECTION)];
        self.rows = vec![Row::Top];
        for (index, turn) in history.turns.iter().enumerate() {
            let mut start = 0;
            for run in turn.posts.chunk_by(|a, b| is_step(a) && is_step(b)) {
                let places = start..start + run.len();
                let first = run[0].key;
                start = places.end;
                if turn.live && is_step(&run[0]) {
                    self.opened.insert(first);
                } else if run.len() >= MANY_STEPS {
                    self.rows.push(Row::Steps(index, places.clone()));
                    keys.push((Id::new((first, "steps")), SECTION));
                    if !self.opened.contains(&first) {
                        continue;
                    }
                }
                self.rows.extend(places.map(|post| Row::ChatEntry(index, post)));
                keys.extend(
                    run.iter().map(|post| (Id::new(post.key), if is_step(post) { SECTION } else { 4.0 * LINE })),
                );
            }
            self.rows.push(Row::End(index));
            keys.push((Id::new(&turn.id), 2.0 * LINE));
        }
        self.rows.push(Row::Tail);
        keys.push((Id::new("tail"), GAP));
        self.feed.set_rows(keys);
        self.shape = Some(history.shape);
    }

    fn turn_of(row: &Row) -> Option<usize> {
        match row {
            Row::ChatEntry(turn, _) | Row::Steps(turn, _) | Row::End(turn) => Some(*turn),
            Row::Top | Row::Tail => None,
        }
    }

    fn seek_turn(&mut self, ui: &Ui, history: &Chat) {
        let Some(wanted) = &self.wanted else { return };
        if !history.loaded {
            return;
        }
        let Some(turn) = history.turns.iter().position(|turn| turn.id == *wanted) else { return };
        self.feed.jump(self.rows.iter().position(|row| Self::turn_of(row) == Some(turn)).unwrap_or(0));
        self.flash = self.wanted.take().map(|turn| (turn, ui.input(|input| input.time) + FLASH));
    }

    /// What there is to say above the history or in its place. Returns whether there is a history to show.
    fn notes(&mut self, ui: &mut Ui, cx: &Cx, subject: &Subject, history: &Chat, sending: bool) -> bool {
        let space = ui.available_rect_before_wrap();
        let place = Rect::from_x_y_ranges(column(space.x_range()), space.top() + PAD..=space.bottom());
        let mut above = ui.new_child(UiBuilder::new().max_rect(place));
        let filled = sending || !history.turns.is_empty();
        if let (Some(fault), Some(chat)) = (&history.fault, &self.chat) {
            let banner = Banner::error(fault.to_string()).title(t!("chat-unreadable"));
            if banner.show_with(&mut above, |ui| Button::outlined(t!("retry")).show(ui).clicked()) {
                cx.handle.show_chat(chat.clone());
            }
        } else if self.wanted.is_some() && history.has_older() {
            loading(&mut above, t!("chat-seeking-turn"));
        } else if self.wanted.is_some() && history.loaded {
            if Banner::info(t!("chat-turn-gone"))
                .show_with(&mut above, |ui| Button::outlined(t!("close")).show(ui).clicked())
            {
                self.wanted = None;
            }
        } else if filled {
            return true;
        } else if self.chat.is_some() && !history.loaded {
            placeholder_rows(&mut above, 8);
        } else {
            let text = subject.member.map(|member| match &member.agent.role {
                Some(role) => crate::base::text::excerpt(role, 300),
                None => t!("chat-empty-text", name = subject.name),
            });
            let title = if text.is_some() { subject.name.to_owned() } else { t!("chat-empty") };
            Empty::new(icon::CHAT_CIRCLE, title).text(text.unwrap_or_default()).show(&mut above);
        }
        ui.advance_cursor_after_rect(above.min_rect());
        filled
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx,
        subject: &Subject,
        history: &Chat,
        (hit, leaving): (Option<u64>, &[&Handoff]),
    ) {
        let view = ui.available_rect_before_wrap();
        let time = ui.input(|input| input.time);
        let tokens = theme::tokens(ui);
        self.flash.take_if(|(_, until)| *until <= time);
        if let Some((_, until)) = &self.flash {
            ui.request_repaint_after_secs((until - time) as f32);
        }
        if !is_dialog_open(ui) {
            self.feed.take_page_keys(ui);
        }
        let left_at = self.finder.left_at.take();
        let Self { feed, rows, opened, shape, finder, flash, changes, editing: edit_dialog, .. } = self;
        feed.show(ui, Id::new(("transcript", &subject.chat)), |ui, index| {
            ui.spacing_mut().item_spacing.y = GAP / 2.0;
            let backdrop = ui.painter().add(Shape::Noop);
            match &rows[index] {
                Row::Top if history.has_older() && history.fault.is_none() => {
                    ui.add_space(PAD);
                    loading(ui, t!("chat-loading-older"));
                }
                Row::Top => ui.add_space(GAP),
                Row::ChatEntry(number, place) => {
                    let turn = &history.turns[*number];
                    let key = Some(turn.posts[*place].key);
                    let unfold = if finder.current == key {
                        Unfold::ForNow
                    } else if left_at == key {
                        Unfold::ForGood
                    } else {
                        Unfold::No
                    };
                    if !matches!(rows[index - 1], Row::Steps(..)) || !is_step(&turn.posts[*place]) {
                        entries::byline(ui, cx, subject, turn, *place);
                    }
                    let mut bubble = None;
                    markdown::marking(ui, &finder.needle, hit == key, |ui| {
                        unfolding(ui, unfold, |ui| bubble = entries::post(ui, cx, subject, turn, *place));
                    });
                    if *place == 0
                        && let Some(bubble) = bubble
                        && let Some(opened) = editing::button(ui, cx, subject, history, *number, bubble)
                    {
                        *edit_dialog = Some(opened);
                    }
                }
                Row::Steps(turn, places) => {
                    let turn = &history.turns[*turn];
                    let steps = &turn.posts[places.clone()];
                    let key = turn.posts[places.start].key;
                    entries::byline(ui, cx, subject, turn, places.start);
                    Fold::new(icon::LIST_DASHES, entries::summary(steps)).line(ui, ui.id(), &mut |ui, clicked| {
                        if clicked {
                            if !opened.remove(&key) {
                                opened.insert(key);
                            }
                            *shape = None;
                            ui.request_repaint();
                        }
                        opened.contains(&key)
                    });
                }
                Row::End(turn) => {
                    if let Some(member) = subject.member {
                        changes.line(ui, cx, member.project, &history.turns[*turn].id);
                    }
                    entries::end(ui, cx, subject, &history.turns[*turn], turn + 1 == history.turns.len());
                }
                Row::Tail => {
                    for handoff in leaving {
                        let content = &handoff.content;
                        let at = Some(handoff.since);
                        ui.push_id(&content.id, |ui| handoffs::content(ui, cx, content, content.payload.text(), at));
                    }
                    ui.add_space(GAP);
                }
            }
            let turn = Self::turn_of(&rows[index]).map(|turn| &history.turns[turn].id);
            if flash.as_ref().is_some_and(|(flashing, _)| Some(flashing) == turn) {
                let bar = Rect::from_min_size(ui.max_rect().min - vec2(PAD, 0.0), vec2(2.0, ui.min_rect().height()));
                ui.painter().set(backdrop, Shape::rect_filled(bar, 0.0, tokens.accent));
            }
        });
        if !self.feed.is_following() {
            let place = Rect::from_center_size(view.center_bottom() - vec2(0.0, SECTION), vec2(tokens.row, tokens.row));
            let mut corner =
                ui.new_child(UiBuilder::new().max_rect(place).layout(Layout::left_to_right(Align::Center)));
            let frame = Frame::popup(ui.style()).inner_margin(0).corner_radius(CARD_RADIUS);
            let button = Button::icon_only(icon::ARROW_DOWN, t!("chat-jump-to-latest")).colour(tokens.text);
            if frame.show(&mut corner, |ui| button.show(ui)).inner.clicked() {
                self.feed.follow();
                ui.request_repaint();
            }
        }
    }
}

/// The agent's handoffs that have left its queue and are not in its chat yet.
fn leaving<'a>(subject: &Subject<'a>) -> Vec<&'a Handoff> {
    let arrived = |handoff: &Handoff| {
        let mut posts =
            subject.history.and_then(|history| history.turns.last()).into_iter().flat_map(|turn| &turn.posts);
        posts.any(|post| post.content.as_ref().is_some_and(|content| content.id == handoff.content.id))
    };
    let handoffs = subject.member.into_iter().flat_map(ProjectAgent::handoffs);
    handoffs
        .filter(|handoff| match handoff.phase {
            Phase::MakingChat { .. } | Phase::Sending { .. } => true,
            Phase::Queued { .. } => false,
            Phase::WaitsForUser { .. }
                if subject.member.is_some_and(|member| super::queue::is_unheard(member, handoff)) =>
            {
                false
            }
            Phase::WaitsForUser { .. } => handoff.turn.is_none(),
            _ => handoff.via_queue,
        })
        .filter(|handoff| handoff.number == 0 && handoff.content.purpose != Purpose::Compact && !arrived(handoff))
        .collect()
}
