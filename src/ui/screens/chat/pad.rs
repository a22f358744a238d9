//! One agent's draft, and what is being done with it. It is kept until its message has been taken on.

use super::commands::{self, ChatCommand, Typed};
use super::queue::TakenBack;
use super::recall::Recall;
use super::{ProjectAgent, Subject, attachments};
use crate::base::{AgentId, Msg, ProjectId};
use crate::model::chat::Mode;
use crate::runtime::Pending;
use crate::runtime::chats::{Attached, Draft};
use crate::ui::Cx;
use crate::{i18n, msg};

pub type Place = (ProjectId, AgentId);

/// What the user has asked to be done with the draft.
#[derive(Clone, Copy, PartialEq)]
pub enum Wish {
    Send,
    Steer,
    /// Although it looks like a command.
    SendAsText,
    /// From the composer's button, so the draft is no part of it.
    Command(ChatCommand),
    CarryOutPlan,
}

/// What is left for the composer to do.
#[derive(PartialEq)]
pub enum Next {
    Nothing,
    FollowChat,
    ShowDiff,
    ChooseModel,
}

#[derive(Default)]
pub struct Pad {
    pub draft: Draft,
    /// As the runtime last heard of it.
    kept: Draft,
    pub error: Option<Msg>,
    /// Why the draft was taken neither as a command nor as a message.
    pub unclear: Option<Msg>,
    pub wish: Option<Wish>,
    sending: Option<Pending<()>>,
    /// What leaves the draft once `sending` has succeeded.
    sent: Draft,
    pub attaching: Vec<Option<Pending<Attached>>>,
    pub taken_back: Vec<TakenBack>,
    pub recall: Recall,
}

impl Pad {
    pub fn new(draft: Draft) -> Self {
        Self { kept: draft.clone(), draft, ..Self::default() }
    }

    pub fn is_sending(&self) -> bool {
        self.sending.is_some()
    }

    /// Takes in the results that have come. Returns whether text came back into the draft.
    pub fn take_results(&mut self) -> bool {
        match Pending::take(&mut self.sending) {
            Some(Ok(())) => {
                self.draft.text = self.draft.text.replacen(&self.sent.text, "", 1);
                self.draft.attachments.retain(|attachment| !self.sent.attachments.contains(attachment));
            }
            Some(Err(error)) => self.fail(error),
            None => {}
        }
        if let Err(error) = attachments::take_checked(&mut self.attaching, &mut self.draft) {
            self.fail(error);
        }
        let length = self.draft.text.len();
        for mut back in std::mem::take(&mut self.taken_back) {
            match Pending::take(&mut back.withdrawal) {
                None if back.withdrawal.is_some() => self.taken_back.push(back),
                Some(Err(error)) => self.error = Some(error),
                _ => self.add(back.draft),
            }
        }
        self.draft.text.len() > length
    }

    fn fail(&mut self, error: Msg) {
        self.error = Some(error);
        self.wish = None;
    }

    fn add(&mut self, mut other: Draft) {
        if !self.draft.text.is_empty() {
            self.draft.text.push_str("\n\n");
        }
        match other.mode {
            Mode::Review => self.draft.text.push_str("/review "),
            Mode::Plan => self.draft.mode = Mode::Plan,
            Mode::Work => {}
        }
        self.draft.text.push_str(&other.text);
        self.draft.attachments.append(&mut other.attachments);
    }

    pub fn keep(&mut self, cx: &Cx, (project, agent): &Place) {
        if self.draft != self.kept {
            self.kept.clone_from(&self.draft);
            cx.handle.keep_draft(project.clone(), agent.clone(), self.draft.clone());
        }
    }

    /// Acts on the wish once the message before has gone and the attachments have been looked at.
    pub fn act(&mut self, cx: &Cx, subject: &Subject, member: ProjectAgent) -> Next {
        if self.sending.is_some() || !self.attaching.is_empty() {
            return Next::Nothing;
        }
        let Some(wish) = self.wish.take() else { return Next::Nothing };
        self.error = None;
        self.unclear = None;
        self.sent = Draft::default();
        let text = self.draft.text.clone();
        match (wish, commands::read(&text, member)) {
            (Wish::Command(command), _) => self.carry_out(command, "", cx, subject, member),
            (Wish::CarryOutPlan, _) => {
                self.draft.mode = Mode::Work;
                let text = i18n::text_in(member.project.project.lang, &msg!("plan-carry-out-message"));
                self.start(subject.send(cx, member, Draft { text, ..Draft::default() }, false))
            }
            _ if self.draft.is_blank() => Next::Nothing,
            (Wish::SendAsText, _) | (_, Typed::Message) => self.send(&text, wish, cx, subject, member),
            (_, Typed::Unclear(why)) => {
                self.unclear = Some(why);
                Next::Nothing
            }
            (_, Typed::Command(command, rest)) => {
                self.sent.text.clone_from(&text);
                let next = self.carry_out(command, rest, cx, subject, member);
                if self.sending.is_none() && self.error.is_none() {
                    self.draft.text.clear();
                }
                next
            }
        }
    }

    fn send(&mut self, text: &str, wish: Wish, cx: &Cx, subject: &Subject, member: ProjectAgent) -> Next {
        let text = text.trim_start_matches('\n').trim_end().to_owned();
        self.sent = self.draft.clone();
        self.start(subject.send(cx, member, Draft { text, ..self.draft.clone() }, wish == Wish::Steer))
    }

    fn start(&mut self, sending: Pending<()>) -> Next {
        self.sending = Some(sending);
        Next::FollowChat
    }

    /// `rest` is the text after the command's name.
    fn carry_out(
        &mut self,
        command: ChatCommand,
        rest: &str,
        cx: &Cx,
        subject: &Subject,
        member: ProjectAgent,
    ) -> Next {
        if let Some(obstacle) = command.obstacle(subject, member) {
            self.fail(obstacle);
            return Next::Nothing;
        }
        let project = &member.project.project;
        match command {
            ChatCommand::Plan if rest.is_empty() => {
                self.draft.mode = if self.draft.mode == Mode::Plan { Mode::Work } else { Mode::Plan };
                Next::Nothing
            }
            ChatCommand::Plan => {
                self.draft.mode = Mode::Plan;
                self.send(rest, Wish::Send, cx, subject, member)
            }
            ChatCommand::Review => {
                let text = if rest.is_empty() {
                    i18n::text_in(project.lang, &msg!("slash-review-message"))
                } else {
                    rest.to_owned()
                };
                self.start(subject.send(cx, member, Draft { text, mode: Mode::Review, ..Draft::default() }, false))
            }
            ChatCommand::Compact => self.start(member.compact(cx)),
            ChatCommand::New => self.start(cx.handle.new_chat(project.id.clone(), member.agent.id.clone())),
            ChatCommand::Diff => Next::ShowDiff,
            ChatCommand::Model => Next::ChooseModel,
        }
    }
}
