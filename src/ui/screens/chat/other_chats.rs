//! The ways from an agent's chat to its others: the earlier ones, and a new one.

use egui::{Frame, Label, Ui};

use super::{ProjectAgent, Subject};
use crate::base::ChatId;
use crate::runtime::chats::UsedChat;
use crate::ui::theme::{GAP, PAD, icon};
use crate::ui::widgets::{self, Button, menu, menu_item};
use crate::ui::{Cx, Intent, Job};
use crate::{i18n, t};

#[derive(Default)]
pub struct OtherChats {
    /// Those of the agent whose menu was opened last. `None` while they are being read.
    used: Option<Vec<UsedChat>>,
    reading: Job<Vec<UsedChat>>,
    renewing: Job<()>,
}

impl OtherChats {
    /// The header's buttons, from right to left. Gives the earlier chat that the user has chosen.
    pub fn buttons(&mut self, ui: &mut Ui, cx: &Cx, subject: &Subject, member: ProjectAgent) -> Option<ChatId> {
        let project = &member.project.project.id;
        self.renewing.take();
        if let Some(used) = self.reading.take() {
            self.used = Some(used);
        }

        let earlier = Button::icon_only(icon::CLOCK_COUNTER_CLOCKWISE, t!("chats-earlier")).show(ui);
        if earlier.clicked() {
            self.used = None;
            self.reading.start(cx.handle.chats_of(project.clone(), member.agent.id.clone()));
        }
        let chosen = menu(&earlier, |ui| self.list(ui, cx, subject)).flatten();

        let refusal = member.project.may_renew_chat(member.agent).err();
        let is_possible = refusal.is_none() && !subject.is_empty() && !self.renewing.is_busy();
        let new = Button::icon_only(icon::NOTE_PENCIL, t!("chats-new")).enabled(is_possible).show(ui);
        if new.clicked() {
            self.renewing.start(cx.handle.new_chat(project.clone(), member.agent.id.clone()));
        }
        if let Some(refusal) = refusal {
            new.on_disabled_hover_text(refusal.to_string());
        }
        chosen
    }

    fn list(&self, ui: &mut Ui, cx: &Cx, subject: &Subject) -> Option<ChatId> {
        let others: Vec<&UsedChat> =
            self.used.iter().flatten().filter(|used| Some(&used.chat) != subject.chat.as_ref()).collect();
        if others.is_empty() {
            Frame::new().inner_margin(GAP).show(ui, |ui| match (&self.reading.error, &self.used) {
                (Some(error), _) => drop(widgets::error(ui, error)),
                (None, Some(_)) => drop(ui.label(widgets::muted(t!("chats-no-earlier")))),
                (None, None) => widgets::loading(ui, t!("chats-earlier")),
            });
        }
        let mut chosen = None;
        for used in others {
            if menu_item(ui, icon::CHAT_CIRCLE, i18n::moment(used.at, cx.now)) {
                chosen = Some(used.chat.clone());
            }
        }
        chosen
    }

    /// What stands above the composer after a run in a chat of its own. Gives that chat if the user wants to read it.
    pub fn note(&mut self, ui: &mut Ui, subject: &Subject, member: ProjectAgent) -> Option<ChatId> {
        if let Some(error) = &self.renewing.error
            && widgets::Banner::error(error.to_string()).closable(ui)
        {
            self.renewing.error = None;
        }
        let of_run = member.project.state.chat_of_ended_run(&member.agent.id)?;
        let is_shown = subject.chat.as_ref() == Some(&of_run);
        // Once the user writes in the agent's own chat again, the menu is enough.
        let started = member.project.state.run.as_ref()?.started;
        let last_turn = subject.history.and_then(|history| history.turns.last());
        if !is_shown && last_turn.is_some_and(|turn| turn.started > Some(started)) {
            return None;
        }
        let text = if is_shown { t!("chats-of-last-run") } else { t!("chats-worked-elsewhere", name = subject.name) };
        let button = (!is_shown).then(|| t!("chats-read"));
        note_card(ui, text, button).then_some(of_run)
    }
}

/// What stands above the composer while the agent works in an isolated run. Gives the way there if the user takes it.
pub fn copy_note(ui: &mut Ui, cx: &Cx, member: ProjectAgent) -> Option<Intent> {
    let copy = cx.view.copy_worked_in(&member.project.project.id, &member.agent.id)?;
    let run = copy.state.open_run()?;
    let text = t!("chats-works-in-copy", name = &member.agent.name, task = &copy.project.name);
    let is_wanted = note_card(ui, text, Some(t!("chats-open-run")));
    is_wanted.then(|| Intent::ShowRun { project: copy.project.id.clone(), run: run.id.clone() })
}

/// Returns whether its button was clicked.
fn note_card(ui: &mut Ui, text: String, button: Option<String>) -> bool {
    let card = widgets::card_frame(ui).inner_margin(egui::vec2(PAD, GAP)).show(ui, |ui| {
        let words = |ui: &mut Ui| ui.add(Label::new(widgets::muted(text)).wrap());
        let press = |ui: &mut Ui| button.is_some_and(|label| Button::outlined(label).show(ui).clicked());
        widgets::wrapped_sides(ui, words, press).1
    });
    card.inner
}
