//! The banners above the page: errors, what keeps Codex from working, and what the project waits for.

use egui::{Context, OpenUrl, Ui};

use crate::base::text::excerpt;
use crate::base::{Msg, MsgKind};
use crate::model::chat::{CodexInfo, Link};
use crate::runtime::WindowsSandbox;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::screens::settings::Section;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{Banner, Button, loading, needs_you_strip};
use crate::ui::{Cx, Intent, Job, Page};

const INSTALL: &str = "npm install -g @openai/codex";

#[derive(Default)]
pub(super) struct Notices {
    signing_in: Job<String>,
    /// The page that the browser was sent to.
    sign_in_page: Option<String>,
    setting_up: Job<()>,
}

impl Notices {
    pub fn sign_in(&mut self, cx: &Cx<'_>) {
        self.signing_in.start(cx.handle.sign_in());
    }

    pub fn set_up_sandbox(&mut self, cx: &Cx<'_>, mode: WindowsSandbox) {
        if !self.setting_up.is_busy() {
            self.setting_up.start(cx.handle.set_up_sandbox(mode));
        }
    }

    /// In every frame, since signing in can be asked for from anywhere.
    pub fn tend(&mut self, ctx: &Context, cx: &Cx<'_>) {
        if let Some(page) = self.signing_in.take() {
            ctx.open_url(OpenUrl::new_tab(&page));
            self.sign_in_page = Some(page);
        }
        self.setting_up.take();
        // With a sandbox in place, there is no banner to show that a change of it has failed.
        if matches!(&cx.view.link, Link::Up(codex) if codex.sandbox_ready)
            && let Some(error) = self.setting_up.error.take()
        {
            cx.handle.notice(error);
        }
        if !matches!(&cx.view.link, Link::Up(codex) if !codex.signed_in) {
            self.sign_in_page = None;
            if let Some(error) = self.signing_in.error.take() {
                cx.handle.notice(error);
            }
        }
    }

    /// What keeps Codex from working, with the way to mend it.
    pub fn codex(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let text = |error: &Option<Msg>, usual| error.as_ref().map_or(usual, Msg::to_string);
        match &cx.view.link {
            Link::Up(codex) if !codex.signed_in => {
                let banner = Banner::warning(text(&self.signing_in.error, t!("link-sign-in-text")));
                banner.title(t!("link-sign-in-title")).show_with(ui, |ui| {
                    let button = Command::SignIn.button(Button::outlined).enabled(!self.signing_in.is_busy());
                    Command::SignIn.offer(ui, cx, button);
                    if let Some(page) = &self.sign_in_page
                        && Button::bare(t!("link-copy-address")).icon(icon::COPY).show(ui).clicked()
                    {
                        ui.copy_text(page.clone());
                    }
                });
            }
            Link::Up(codex) if !codex.sandbox_ready => {
                let cause = text(&self.setting_up.error, t!("link-sandbox-text"));
                let banner = Banner::warning(format!("{cause}\n{}", t!("link-sandbox-choice")));
                banner.title(t!("link-sandbox-title")).show_with(ui, |ui| {
                    let button = Command::SetUpSandbox.button(Button::outlined).enabled(!self.setting_up.is_busy());
                    Command::SetUpSandbox.offer(ui, cx, button);
                    let button = Button::bare(Command::SetUpBasicSandbox.label()).enabled(!self.setting_up.is_busy());
                    Command::SetUpBasicSandbox.offer(ui, cx, button);
                    if self.setting_up.is_busy() {
                        loading(ui, t!("widget-working"));
                    }
                });
            }
            Link::Up(CodexInfo { sandbox_fault: Some(fault), .. }) => {
                Banner::error(fault.to_string()).show_with(ui, |ui| look_again(ui, cx));
            }
            Link::Up(codex) if !cx.view.settings.accepts(&codex.gaps) => {
                let lines: Vec<String> = codex.gaps.iter().map(|gap| format!("• {}", gap.msg())).collect();
                Banner::warning(lines.join("\n")).title(t!("sandbox-gaps-title")).show_with(ui, |ui| {
                    if Button::outlined(t!("sandbox-gaps-accept")).show(ui).clicked() {
                        let mut new = codex.gaps.clone();
                        new.retain(|gap| !cx.view.settings.accepted_gaps.contains(gap));
                        cx.handle.update_settings(move |settings| settings.accepted_gaps.extend(new));
                    }
                });
            }
            Link::Starting | Link::Up(_) => {}
            Link::Restarting(why) => Banner::warning(why.to_string()).show(ui),
            Link::Missing(why) | Link::TooOld(why) => {
                Banner::error(why.to_string()).show_with(ui, |ui| {
                    look_again(ui, cx);
                    if Button::bare(t!("link-copy-install")).tooltip(INSTALL).show(ui).clicked() {
                        ui.copy_text(INSTALL.to_owned());
                    }
                    if cx.nav.page != Page::Settings && Button::bare(t!("link-choose")).show(ui).clicked() {
                        cx.ask(Intent::ShowSettings(Section::Codex));
                    }
                });
            }
        }
    }
}

fn look_again(ui: &mut Ui, cx: &Cx<'_>) {
    if Button::outlined(t!("link-look-again")).icon(icon::ARROWS_CLOCKWISE).show(ui).clicked() {
        cx.handle.reconnect();
    }
}

/// The store's fault, and the newest of the errors that have no better place.
pub(super) fn errors(ui: &mut Ui, cx: &Cx<'_>) {
    if let Some(fault) = &cx.view.store_fault {
        Banner::error(fault.to_string()).title(t!("shell-store-fault")).show(ui);
    }
    if let Some((id, notice)) = cx.view.notices.last() {
        let text = notice.to_string();
        let banner = if notice.kind == MsgKind::News { Banner::info(text) } else { Banner::error(text) };
        if banner.closable(ui) {
            cx.handle.dismiss_notice(*id);
        }
    }
}

/// The oldest thing that the chosen project waits for. A question that blocks nothing comes last.
pub(super) fn inbox_item(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(known) = cx.project() else { return };
    let Some(inbox_item) = known.state.inbox_items.iter().min_by_key(|inbox_item| inbox_item.is_question()) else {
        return;
    };
    let project = &known.project.id;
    // An agent's chat shows its own needs, above the composer.
    if cx.nav.page == Page::Chat && inbox_item.agent.is_some() && inbox_item.agent == cx.nav.agent {
        return;
    }
    let reason = excerpt(&inbox_item.reason().to_string(), 200);
    let decide =
        Button::bare(t!("shell-decide")).colour(theme::tokens(ui).needs_you).keys(Command::NextInboxItem.spec().keys);
    if needs_you_strip(ui, reason, |ui| decide.show(ui).clicked()) {
        cx.ask(Intent::ShowInboxItem { project: project.clone(), inbox_item: inbox_item.id });
    }
}
