//! The part of an agent's setup that says who thinks for it: provider, model and reasoning effort.

use egui::{Id, Ui};

use super::Subject;
use crate::model::backend::Destination;
use crate::t;
use crate::ui::Cx;
use crate::ui::screens::chat::effort_name;
use crate::ui::widgets::{self, Field, Input};

pub fn show(ui: &mut Ui, cx: &Cx, subject: &Subject) {
    provider(ui, cx, subject);
    let agent = subject.agent;
    let models = cx.view.models_for(agent);
    let efforts_of = |model: &Option<String>| {
        let info = models.iter().find(|info| model.as_ref().map_or(info.is_default, |model| *model == info.id));
        info.map_or(&[][..], |info| &info.efforts)
    };
    let has_catalogue = agent.backend.capabilities().fixed_models.is_empty();
    let default = if has_catalogue { t!("setup-default") } else { t!("chat-effort-default") };
    let mut model = agent.model.clone();
    let mut effort = agent.effort.clone();
    let named = options(&default, models.iter().map(|info| (info.id.clone(), info.name.clone())), model.as_ref());
    let efforts = efforts_of(&model).iter().map(|effort| (effort.clone(), effort_name(effort)));
    let efforts = options(&default, efforts, effort.as_ref());
    ui.columns_const(|[left, right]| {
        if models.is_empty() && agent.provider.is_some() {
            typed_model(left, cx, subject);
        } else {
            let help = match (has_catalogue, models.is_empty()) {
                (true, true) => t!("setup-no-models"),
                (true, false) => t!("setup-model-help"),
                (false, _) => t!("setup-model-of-backend"),
            };
            let field = Field::new(t!("setup-model")).help(help);
            if field.show(left, |ui| widgets::select(ui, &mut model, &named)).changed() {
                let effort = effort.clone().filter(|effort| efforts_of(&model).contains(effort));
                subject.change(cx, |agent| {
                    agent.model = model;
                    agent.effort = effort;
                });
            }
        }
        let field = Field::new(t!("setup-effort")).help(t!("setup-effort-help"));
        if efforts.len() > 1 || agent.provider.is_none() {
            let chosen = field.show(right, |ui| widgets::select(ui, &mut effort, &efforts));
            if chosen.changed() {
                subject.change(cx, |agent| agent.effort = effort);
            }
        }
    });
}

/// The default, what is offered, and the present choice even if it is no longer offered.
fn options(
    default: &str,
    offered: impl Iterator<Item = (String, String)>,
    chosen: Option<&String>,
) -> Vec<(Option<String>, String)> {
    let mut options = vec![(None, default.to_owned())];
    options.extend(offered.map(|(value, label)| (Some(value), label)));
    if let Some(chosen) = chosen.filter(|chosen| options.iter().all(|(value, _)| value.as_ref() != Some(chosen))) {
        options.push((Some(chosen.clone()), chosen.clone()));
    }
    options
}

/// Codex cannot list the models of other providers.
fn typed_model(ui: &mut Ui, cx: &Cx, subject: &Subject) {
    let id = Id::new(("agent model", &subject.agent.id));
    // The stored name lags behind the keys, so the field keeps its own text while it has the focus.
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let typed = if has_focus { ui.data(|data| data.get_temp::<String>(id)) } else { None };
    let mut name = typed.or_else(|| subject.agent.model.clone()).unwrap_or_default();
    let field = Field::new(t!("setup-model")).help(t!("setup-model-of-provider"));
    if field.show(ui, |ui| Input::line(&mut name).id(id).hint(t!("setup-default")).show(ui)).changed() {
        let model = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
        subject.change(cx, |agent| agent.model = model);
    }
    ui.data_mut(|data| data.insert_temp(id, name));
}

fn provider(ui: &mut Ui, cx: &Cx, subject: &Subject) {
    let mut destination = subject.agent.destination();
    let mut choices = vec![(Destination::default(), t!("setup-default"))];
    if subject.known.project.backend.capabilities().has_providers {
        for provider in cx.view.providers.iter() {
            let destination = Destination { provider: Some(provider.id.clone()), ..Destination::default() };
            choices.push((destination, provider.name.clone()));
        }
        for &backend in &cx.view.other_backends {
            choices.push((Destination { backend, provider: None }, backend.capabilities().name.to_owned()));
        }
    }
    let backend = destination.backend.capabilities();
    if choices.iter().all(|(offered, _)| *offered != destination) {
        choices.push((destination.clone(), destination.provider.clone().unwrap_or_else(|| backend.name.to_owned())));
    }
    if choices.len() == 1 {
        return;
    }
    let blocked = subject.known.may_let_go(subject.agent).err();
    let help = match &blocked {
        Some(why) => why.to_string(),
        None if backend.runs_commands => t!("setup-provider-help"),
        None => t!("setup-provider-reads-only", backend = backend.name),
    };
    let select =
        |ui: &mut Ui| ui.add_enabled_ui(blocked.is_none(), |ui| widgets::select(ui, &mut destination, &choices)).inner;
    if Field::new(t!("setup-provider")).help(help).show(ui, select).changed() {
        subject.change(cx, |agent| agent.move_to(destination));
    }
}
