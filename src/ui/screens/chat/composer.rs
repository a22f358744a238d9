//! Where the user writes to an agent.

use std::collections::HashMap;

use egui::{Event, EventFilter, Frame, Id, ImeEvent, Key, KeyboardShortcut, Modifiers, ScrollArea, Sense, Stroke};
use egui::{TextEdit, Ui, UiBuilder, vec2};

use super::attachments::Intake;
use super::commands::{ChatCommand, CommandMenu};
use super::diff::DiffDialog;
use super::mentions::{self, Mentions};
use super::pad::{Next, Pad, Place, Wish};
use super::{ProjectAgent, Subject, attachments, meters, planning, pressed, queue};
use crate::engine::state::Handoff;
use crate::model::chat::Mode;
use crate::model::order::Order;
use crate::t;
use crate::ui::presence::Presence;
use crate::ui::stray_keys::FieldKind;
use crate::ui::text_menu::text_menu;
use crate::ui::theme::{self, CARD_RADIUS, GAP, LINE, icon};
use crate::ui::widgets::{self, Banner, Button, Row, error, icon_button, is_dialog_open, menu, muted, sides_with};
use crate::ui::{Cx, Page};

const MENU_WIDTH: f32 = 560.0;
const MOST_LINES: f32 = 8.0;
const SEND: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::Enter);
const STEER: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Enter);
const NEW_LINE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter);
const INTERRUPT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Period);

#[derive(Default)]
pub struct Composer {
    pads: HashMap<Place, Pad>,
    presence: Presence,
    wants_focus: bool,
    /// An input method is putting a word together.
    composing: bool,
    mentions: Mentions,
    commands: CommandMenu,
    intake: Intake,
    diff: Option<DiffDialog>,
    wants_model_menu: bool,
}

impl Composer {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    /// Call it in every frame: a message that was sent must leave its draft wherever the user has gone since.
    pub fn tend(&mut self, ctx: &egui::Context, cx: &Cx) {
        for (place, pad) in &mut self.pads {
            if pad.take_results() {
                let end = pad.draft.text.len();
                mentions::replace(ctx, field_id(place), &mut pad.draft.text, end..end, "");
                self.wants_focus = true;
            }
            pad.keep(cx, place);
        }
    }

    /// Returns whether a message left.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx, subject: &Subject, member: ProjectAgent) -> bool {
        let place = place_of(member);
        let id = field_id(&place);
        let mut pad = self.pads.remove(&place).unwrap_or_else(|| {
            let draft =
                cx.view.chats.drafts.get(&place.0).and_then(|drafts| drafts.get(&place.1)).cloned().unwrap_or_default();
            Pad::new(draft)
        });
        // The agent may have moved to another backend since.
        if !member.can(|backend| backend.has_plan_mode) {
            pad.draft.mode = Mode::Work;
        }
        self.take_focus(ui, &place);
        let focused = ui.memory(|memory| memory.has_focus(id));
        let tokens = theme::tokens(ui);
        let keys = !self.input_method_is_at_work(ui, focused) && focused;
        self.take_files(ui, cx, &mut pad, focused);

        if let Some(back) = queue::show(ui, cx, member) {
            pad.taken_back.push(back);
            ui.request_repaint();
        }
        self.offers(ui, cx, subject, member, &mut pad, keys);
        if let Some(message) = &pad.error {
            error(ui, message);
        }

        let dropping = ui.input(|input| !input.raw.hovered_files.is_empty());
        let stroke = Stroke::new(1.0, if focused || dropping { tokens.accent } else { tokens.outline });
        let frame = Frame::new().fill(tokens.sheet).stroke(stroke).corner_radius(CARD_RADIUS + 2.0).inner_margin(6);
        let surface = UiBuilder::new().id(id.with("surface")).sense(Sense::CLICK);
        let surface = ui.scope_builder(surface, |ui| {
            frame.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = GAP / 2.0;
                planning::mode_row(ui, &mut pad.draft.mode);
                attachments::row(ui, &mut pad.draft);
                let hint = if dropping { t!("chat-drop-here") } else { t!("chat-hint", name = subject.name) };
                self.field(ui, id, &mut pad, hint);
                self.tools(ui, cx, subject, member, &mut pad);
            })
        });
        self.wants_focus |= surface.response.clicked();
        if keys && let Some(wish) = entered(ui) {
            pad.wish = Some(wish);
        }
        if pad.wish.is_some() {
            ui.request_repaint_after_secs(0.02);
        }
        let next = pad.act(cx, subject, member);
        pad.keep(cx, &place);
        self.pads.insert(place, pad);

        match next {
            Next::ShowDiff => self.diff = Some(DiffDialog::open(cx, subject, member)),
            Next::ChooseModel if meters::is_chosen_in_setup(cx, member) => cx.nav.page = Page::Setup,
            Next::ChooseModel => self.wants_model_menu = true,
            Next::FollowChat | Next::Nothing => {}
        }
        self.wants_focus |= self.diff.take_if(|dialog| dialog.show(ui)).is_some();
        next == Next::FollowChat
    }

    /// What stands above the field and depends on the draft. It takes its keys before the field does.
    fn offers(&mut self, ui: &mut Ui, cx: &Cx, subject: &Subject, member: ProjectAgent, pad: &mut Pad, keys: bool) {
        let id = field_id(&place_of(member));
        if planning::offer(ui, subject, member) && !pad.is_sending() {
            pad.wish = Some(Wish::CarryOutPlan);
            self.wants_focus = true;
        }
        if let Some(history) = subject.history
            && keys
        {
            pad.recall.take_keys(ui, history, id, &mut pad.draft.text);
        }
        // A message that comes back may end in a mention, whose list would take the keys.
        if pad.recall.is_showing(&pad.draft.text) {
            self.mentions = Mentions::default();
            self.commands = CommandMenu::default();
        } else {
            self.mentions.offers_skills = member.can(|backend| backend.has_skills);
            self.wants_focus |= self.mentions.show(ui, cx, &member.project.project, id, &mut pad.draft.text, keys);
            if !pad.is_sending()
                && let Some(command) = self.commands.show(ui, member, id, &mut pad.draft.text, keys)
            {
                let whole = 0..pad.draft.text.len();
                mentions::replace(ui, id, &mut pad.draft.text, whole, command.name());
                pad.wish = Some(Wish::Send);
                self.wants_focus = true;
            }
        }
        let send_anyway = |ui: &mut Ui| Button::outlined(t!("slash-send-as-text")).show(ui).clicked();
        if pad.unclear.as_ref().is_some_and(|why| Banner::warning(why.to_string()).show_with(ui, send_anyway)) {
            pad.wish = Some(Wish::SendAsText);
            self.wants_focus = true;
        }
    }

    /// The way to the commands and skills by mouse, which leaves the draft as it is.
    fn command_button(&mut self, ui: &mut Ui, member: ProjectAgent, pad: &mut Pad) {
        let width = ui.available_width().min(MENU_WIDTH);
        menu(&icon_button(ui, icon::COMMAND, t!("slash-commands")), |ui| {
            ui.set_width(width);
            for command in ChatCommand::offered(member) {
                if command.row().show(ui).clicked() {
                    pad.wish = Some(Wish::Command(command));
                    self.wants_focus = command != ChatCommand::Model;
                    ui.close();
                }
            }
            let skills = Row::new("$").icon(icon::SPARKLE).detail(t!("skills-use"));
            if member.can(|backend| backend.has_skills) && skills.show(ui).clicked() {
                mentions::begin_with('$', ui, field_id(&place_of(member)), &mut pad.draft.text);
                self.wants_focus = true;
                ui.close();
            }
        });
    }

    /// The caret goes here when the chat appears, and when the user types while nothing has the focus.
    fn take_focus(&mut self, ui: &Ui, place: &Place) {
        if self.presence.has_appeared_for(ui, field_id(place)) {
            self.wants_focus = true;
            self.mentions = Mentions::default();
        }
        let types = |event: &Event| matches!(event, Event::Text(_) | Event::Paste(_));
        let stray = ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.events.iter().any(types));
        let free = !is_dialog_open(ui) && !egui::Popup::is_any_open(ui);
        // The Enter that led here must not send the draft.
        if ui.input(|input| input.key_pressed(Key::Enter) || input.pointer.any_click()) && self.wants_focus {
            ui.request_repaint();
        } else if free && (std::mem::take(&mut self.wants_focus) || stray) {
            ui.memory_mut(|memory| memory.request_focus(field_id(place)));
        }
    }

    /// Whether an Enter in this frame belongs to the input method, which confirms a word with it.
    fn input_method_is_at_work(&mut self, ui: &Ui, focused: bool) -> bool {
        let mut at_work = self.composing;
        ui.input(|input| {
            for event in &input.events {
                match event {
                    Event::Ime(ImeEvent::Preedit { text, .. }) => self.composing = !text.is_empty(),
                    Event::Ime(ImeEvent::Commit(text)) => {
                        self.composing = false;
                        at_work |= !text.is_empty();
                    }
                    _ => {}
                }
                at_work |= self.composing;
            }
        });
        self.composing &= focused;
        at_work
    }

    fn take_files(&mut self, ui: &Ui, cx: &Cx, pad: &mut Pad, focused: bool) {
        // Files that are dropped onto a dialog are meant for that.
        if is_dialog_open(ui) && ui.input(|input| !input.raw.dropped_files.is_empty()) {
            return;
        }
        for pending in self.intake.take(ui, cx, focused) {
            pad.attaching.push(Some(pending));
            pad.error = None;
            self.wants_focus = true;
        }
    }

    fn field(&self, ui: &mut Ui, id: Id, pad: &mut Pad, hint: String) {
        let listing = self.mentions.is_open() || self.commands.is_open();
        let filter = EventFilter { tab: listing, escape: listing, horizontal_arrows: true, vertical_arrows: true };
        let area = ScrollArea::vertical().id_salt(id).max_height(MOST_LINES * LINE + GAP).min_scrolled_height(0.0);
        area.show(ui, |ui| {
            ui.spacing_mut().extra_text_line_spacing = 4.0;
            let edit = TextEdit::multiline(&mut pad.draft.text).id(id).hint_text(muted(hint)).desired_rows(1);
            let edit = edit.frame(Frame::new().inner_margin(vec2(6.0, 4.0))).desired_width(f32::INFINITY);
            let response = ui.add(edit.return_key(NEW_LINE).event_filter(filter));
            widgets::name(&response, &t!("chat-message"));
            let kind = if listing { FieldKind::KeepsTab } else { FieldKind::Lines };
            kind.declare(&response);
            text_menu(&response, pad.draft.text.chars().count());
            if response.changed() {
                pad.error = None;
                pad.unclear = None;
                ui.request_repaint();
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, cx: &mut Cx, subject: &Subject, member: ProjectAgent, pad: &mut Pad) {
        let tokens = theme::tokens(ui);
        let ready = !pad.draft.is_blank();
        let busy = member.handoffs().any(Handoff::is_under_way);
        let id = field_id(&place_of(member));
        let can_steer = subject.can_be_steered(pad.draft.mode);
        let narrow = ui.available_width() < if busy && ready { 740.0 } else { 630.0 };
        let left = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            self.intake.button(ui, &member.project.project);
            if icon_button(ui, icon::AT, t!("chat-mention")).clicked() {
                mentions::begin(ui, id, &mut pad.draft.text);
                self.wants_focus = true;
            }
            self.command_button(ui, member, pad);
            let model = meters::model(ui, cx, member);
            if model.clicked() && meters::is_chosen_in_setup(cx, member) {
                pad.wish = Some(Wish::Command(ChatCommand::Model));
            }
            if std::mem::take(&mut self.wants_model_menu) {
                egui::Popup::open_id(ui, egui::Popup::default_response_id(&model));
                // Down then leads into the menu.
                ui.memory_mut(|memory| memory.surrender_focus(id));
                ui.request_repaint();
            }
            meters::usage(ui, cx, subject, member);
            crate::ui::screens::manager::plan_button(ui, cx, member.project, member.agent, narrow)
        };
        let right = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = GAP / 2.0;
            let button = |symbol, label: String| {
                if narrow { Button::icon_only(symbol, label) } else { Button::outlined(label).icon(symbol) }
            };
            let send = if busy {
                button(icon::QUEUE, t!("chat-queue")).tooltip(t!("chat-queue-help"))
            } else {
                button(icon::ARROW_UP, t!("chat-send"))
            };
            let mut wish = send.keys(SEND).main(true).enabled(ready).show(ui).clicked().then_some(Wish::Send);
            if can_steer && ready {
                let steer = button(icon::STEERING_WHEEL, t!("chat-steer")).tooltip(t!("chat-steer-help"));
                wish = wish.or(steer.keys(STEER).show(ui).clicked().then_some(Wish::Steer));
            }
            if busy {
                let stop = button(icon::STOP_CIRCLE, t!("chat-interrupt")).keys(INTERRUPT);
                if stop.colour(tokens.text).show(ui).clicked() || pressed(ui, INTERRUPT) {
                    member.order(cx, Order::Interrupt(member.agent.id.clone()));
                }
            }
            wish
        };
        let (intent, wish) = sides_with(ui, egui::Sides::new(), left, right);
        cx.nav.intents.extend(intent);
        if wish.is_some() {
            pad.wish = wish;
            self.wants_focus = true;
        }
    }
}

fn place_of(member: ProjectAgent) -> Place {
    (member.project.project.id.clone(), member.agent.id.clone())
}

fn field_id(place: &Place) -> Id {
    Id::new(("composer", place))
}

/// What an Enter in this frame asks for.
fn entered(ui: &Ui) -> Option<Wish> {
    ui.input(|input| {
        input.events.iter().find_map(|event| match event {
            Event::Key { key: Key::Enter, pressed: true, repeat: false, modifiers, .. } if !modifiers.shift => {
                Some(if modifiers.command { Wish::Steer } else { Wish::Send })
            }
            _ => None,
        })
    })
}
