//! The commands that begin with `/`: which of them an agent has, reading them from a draft, and their menu.

use egui::{Event, Id, Ui};

use super::picker::{self, Pressed};
use super::{ProjectAgent, Subject, mentions};
use crate::base::Msg;
use crate::model::handoff::Purpose;
use crate::ui::theme::icon;
use crate::ui::widgets::Row;
use crate::{msg, t};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChatCommand {
    Plan,
    Review,
    Diff,
    Model,
    Compact,
    New,
}

impl ChatCommand {
    /// In the menu's order. The first one costs nothing, so that a stray Enter after `/` does no harm.
    const ALL: [Self; 6] = [Self::Plan, Self::Review, Self::Diff, Self::Model, Self::Compact, Self::New];

    pub fn offered(member: ProjectAgent) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |command| command.is_offered(member))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Plan => "/plan",
            Self::Review => "/review",
            Self::Diff => "/diff",
            Self::Model => "/model",
            Self::Compact => "/compact",
            Self::New => "/new",
        }
    }

    pub fn row(self) -> Row {
        let (symbol, help) = match self {
            Self::Plan => (icon::LIST_CHECKS, t!("slash-plan")),
            Self::Review => (icon::EYEGLASSES, t!("slash-review")),
            Self::Diff => (icon::GIT_DIFF, t!("slash-diff")),
            Self::Model => (icon::BRAIN, t!("slash-model")),
            Self::Compact => (icon::ARROWS_IN_LINE_VERTICAL, t!("slash-compact")),
            Self::New => (icon::NOTE_PENCIL, t!("slash-new")),
        };
        Row::new(self.name()).icon(symbol).detail(help)
    }

    fn is_offered(self, member: ProjectAgent) -> bool {
        match self {
            Self::Plan => member.can(|backend| backend.has_plan_mode),
            Self::Review => member.can(|backend| backend.has_reviewer),
            Self::Model => member.can(|backend| backend.does_real_work),
            Self::Compact => member.can(|backend| backend.compacts_on_request),
            Self::Diff | Self::New => true,
        }
    }

    /// Why it cannot be carried out just now.
    pub fn obstacle(self, subject: &Subject, member: ProjectAgent) -> Option<Msg> {
        let is_compacting = member.handoffs().any(|handoff| handoff.content.purpose == Purpose::Compact);
        let is_own_chat = subject.chat == member.project.state.working_chat(member.agent);
        match self {
            Self::Compact | Self::New if subject.is_empty() => Some(msg!("slash-chat-empty")),
            Self::Compact if !is_own_chat => Some(msg!("slash-chat-of-ended-run")),
            Self::Compact if is_compacting => Some(msg!("slash-compacting")),
            Self::New => member.project.may_renew_chat(member.agent).err(),
            _ => None,
        }
    }
}

pub enum Typed<'a> {
    Message,
    /// With the text after its name.
    Command(ChatCommand, &'a str),
    /// It looks like a command, but is none that this agent has.
    Unclear(Msg),
}

/// The first word, if it has the shape of a command. A path such as `/usr/bin` has not.
fn command_word(text: &str) -> Option<&str> {
    let word = text.split(char::is_whitespace).next()?;
    let is_plain = |character: char| character.is_alphanumeric() || "-_".contains(character);
    word.strip_prefix('/')?.chars().all(is_plain).then_some(word)
}

pub fn read<'a>(text: &'a str, member: ProjectAgent) -> Typed<'a> {
    let text = text.trim_start_matches('\n');
    let Some(word) = command_word(text) else { return Typed::Message };
    let rest = text[word.len()..].trim();
    match ChatCommand::ALL.into_iter().find(|command| command.name().eq_ignore_ascii_case(word)) {
        None => Typed::Unclear(msg!("slash-unknown", command = word)),
        Some(command) if !command.is_offered(member) => {
            Typed::Unclear(msg!("slash-not-offered", command = word, name = &member.agent.name))
        }
        Some(command @ (ChatCommand::Plan | ChatCommand::Review)) => Typed::Command(command, rest),
        Some(command) if rest.is_empty() => Typed::Command(command, rest),
        Some(_) => Typed::Unclear(msg!("slash-takes-no-text", command = word)),
    }
}

/// The commands that begin like the draft, while that is one word.
#[derive(Default)]
pub struct CommandMenu {
    /// The draft that the cursor belongs to.
    typed: String,
    cursor: usize,
    is_dismissed: bool,
    is_open: bool,
}

impl CommandMenu {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Call it before the field, whose keys it takes while it is open. Gives the command to carry out.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        member: ProjectAgent,
        field: Id,
        text: &mut String,
        keys: bool,
    ) -> Option<ChatCommand> {
        let Some(word) = command_word(text).filter(|word| word.len() == text.len()).map(str::to_lowercase) else {
            *self = Self::default();
            return None;
        };
        let hits: Vec<ChatCommand> =
            ChatCommand::offered(member).filter(|command| command.name().starts_with(&word)).collect();
        if self.typed != word {
            *self = Self { typed: word, ..Self::default() };
        }
        self.is_open = !self.is_dismissed && !hits.is_empty();
        if !self.is_open {
            return None;
        }
        self.cursor = self.cursor.min(hits.len() - 1);
        // The field has not taken this frame's letters yet, so the menu may be about to change.
        let is_typing = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))));
        let pressed =
            if keys && !is_typing { picker::take_keys(ui, &mut self.cursor, hits.len()) } else { Pressed::Nothing };
        match pressed {
            Pressed::Enter => return Some(hits[self.cursor]),
            Pressed::Tab => {
                let whole = 0..text.len();
                mentions::replace(ui, field, text, whole, &format!("{} ", hits[self.cursor].name()));
            }
            Pressed::Escape => self.is_dismissed = true,
            Pressed::Nothing => {}
        }
        let rows = hits.iter().map(|command| command.row()).collect();
        picker::list(ui, rows, self.cursor, |_| {}).map(|place| hits[place])
    }
}
