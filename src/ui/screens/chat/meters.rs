//! The composer's two menus: model and effort, and the meters for context, tokens and quota.

use egui::{Label, Response, Ui};

use super::commands::ChatCommand;
use super::quota::{self, WIDTH, gauge};
use super::{ProjectAgent, Subject};
use crate::base::text::excerpt;
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{Button, MenuItem, caption, divider, menu, muted, name};

/// A level of reasoning effort in the user's language.
pub fn effort_name(effort: &str) -> String {
    match effort {
        "none" => t!("chat-effort-none"),
        "minimal" => t!("chat-effort-minimal"),
        "low" => t!("chat-effort-low"),
        "medium" => t!("chat-effort-medium"),
        "high" => t!("chat-effort-high"),
        "xhigh" => t!("chat-effort-xhigh"),
        "max" => t!("chat-effort-max"),
        "ultra" => t!("chat-effort-ultra"),
        "persistent" => t!("chat-effort-persistent"),
        other => other.to_owned(),
    }
}

fn title(ui: &mut Ui, text: String) {
    egui::Frame::new().inner_margin(egui::vec2(GAP, GAP / 2.0)).show(ui, |ui| ui.add(Label::new(caption(text)).wrap()));
}

/// Another provider's models cannot be listed, so Setup takes a name.
pub fn is_chosen_in_setup(cx: &Cx, member: ProjectAgent) -> bool {
    member.agent.provider.is_some() && cx.view.models_for(member.agent).is_empty()
}

/// Gives its button, which has no menu if the model is chosen in Setup.
pub fn model(ui: &mut Ui, cx: &Cx, member: ProjectAgent) -> Response {
    let agent = member.agent;
    let models = cx.view.models_for(agent);
    let info =
        |model: &Option<String>| models.iter().find(|info| model.as_ref().map_or(info.is_default, |id| *id == info.id));
    let name = agent.model.as_ref().map(|id| excerpt(info(&agent.model).map_or(id, |info| &info.name), 22));
    let backend = agent.backend.capabilities();
    let default = if backend.fixed_models.is_empty() { t!("chat-model-default") } else { backend.name.to_owned() };
    let parts = [Some(name.unwrap_or(default)), agent.effort.as_deref().map(effort_name)];
    let label = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let button = Button::bare(label).colour(theme::tokens(ui).muted).tooltip(t!("chat-model-and-effort")).show(ui);
    if is_chosen_in_setup(cx, member) {
        return button;
    }
    menu(&button, |ui| {
        ui.set_width(WIDTH);

        let choose = |model, effort| {
            let project = member.project.project.id.clone();
            let id = agent.id.clone();
            cx.handle.update_agent(project, id, |agent| {
                agent.model = model;
                agent.effort = effort;
            });
        };
        title(ui, t!("chat-effort"));
        let efforts = info(&agent.model).into_iter().flat_map(|info| &info.efforts).cloned().map(Some);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for effort in std::iter::once(None).chain(efforts) {
                let name = effort.as_deref().map_or_else(|| t!("chat-effort-default"), effort_name);
                if Button::bare(name).selected(effort == agent.effort).show(ui).clicked() {
                    choose(agent.model.clone(), effort);
                    ui.close();
                }
            }
        });
        divider(ui);
        title(ui, t!("chat-model"));
        let listed = models.iter().map(|info| (Some(info.id.clone()), info.name.clone()));
        for (model, name) in std::iter::once((None, t!("chat-model-default"))).chain(listed) {
            if MenuItem::new(name).checked(model == agent.model).show(ui).clicked() {
                let effort = agent
                    .effort
                    .clone()
                    .filter(|effort| info(&model).is_some_and(|info| info.efforts.contains(effort)));
                choose(model, effort);
            }
        }
        if member.project.state.open_run().is_some() {
            title(ui, t!("chat-model-in-run"));
        }
    });
    button
}

/// A button that says how full the context is, and opens the meters.
pub fn usage(ui: &mut Ui, cx: &Cx, subject: &Subject, member: ProjectAgent) {
    let tokens = theme::tokens(ui);
    let usage = subject.chat.as_ref().and_then(|chat| cx.view.chats.usage.get(chat));
    let share = usage
        .and_then(|usage| Some((usage.context as f32 / usage.window.filter(|window| *window > 0)? as f32).min(1.0)));
    let percent = |share: f32| (share * 100.0).round() as u32;
    let button = match share {
        Some(share) => {
            Button::bare(t!("chat-percent", percent = percent(share))).icon(icon::GAUGE).tooltip(t!("chat-usage"))
        }
        None => Button::icon_only(icon::GAUGE, t!("chat-usage")),
    };
    let button = button.colour(if share > Some(0.8) { tokens.amber } else { tokens.muted }).show(ui);
    name(&button, &t!("chat-usage"));
    menu(&button, |ui| {
        ui.set_width(WIDTH + 2.0 * GAP);
        egui::Frame::new().inner_margin(egui::vec2(GAP, GAP / 2.0)).show(ui, |ui| {
            if let Some((usage, share)) = usage.zip(share) {
                let detail = t!("chat-context-tokens", used = usage.context, window = usage.window.unwrap_or(0));
                gauge(ui, t!("chat-context", percent = percent(share)), share, Some(detail));
            }
            let uses_quota =
                member.project.project.backend.capabilities().has_quota && member.agent.destination().uses_quota();
            if uses_quota {
                quota::details(ui, cx);
            }
            let total = usage.map_or_else(|| t!("chat-usage-unknown"), |usage| t!("chat-tokens", tokens = usage.total));
            ui.add(Label::new(muted(total)).wrap());
        });
        if !member.can(|backend| backend.compacts_on_request) {
            return;
        }
        divider(ui);
        let is_possible = ChatCommand::Compact.obstacle(subject, member).is_none();
        if MenuItem::new(t!("chat-compact")).icon(icon::ARROWS_IN_LINE_VERTICAL).enabled(is_possible).show(ui).clicked()
        {
            member.compact(cx);
        }
    });
}
