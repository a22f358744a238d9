//! Keeps the user's comments on a change, and sends them to the team.

use super::FollowUpRequest;
use crate::base::text::excerpt;
use crate::base::{Lang, RunId};
use crate::model::comments::{Comments, LinePlace};
use crate::runtime::runs::unknown;
use crate::runtime::{Handle, Pending};
use crate::{i18n, msg};

const QUOTED_CHARACTERS: usize = 300;

impl Handle {
    /// Those that have not been sent. It reads in the loop, so that it sees every earlier [`Handle::keep_comments`].
    pub fn comments_on(&self, run: RunId) -> Pending<Comments> {
        self.with(move |runtime| runtime.store.read(|reader| reader.comments_on(&run)))
    }

    pub fn keep_comments(&self, run: RunId, comments: Comments) {
        self.post(move |runtime| {
            if let Err(error) = runtime.store.write(|writer| writer.put_comments(&run, comments)) {
                runtime.notice(error);
            }
        });
    }

    /// Starts a follow-up run with the comments as its task. From then on they are no longer kept.
    pub fn send_back(&self, run: RunId, comments: Comments) -> Pending<RunId> {
        self.task(|handle| async move {
            let id = run.clone();
            let language = handle.with(move |runtime| {
                let record = runtime.store.read(|reader| reader.run(&id))?.ok_or_else(|| unknown(&id))?;
                let owner = runtime.project(record.owner().unwrap_or(&record.project))?;
                Ok(owner.project.lang)
            });
            let task = as_task(&comments, language.await?);
            let follow_up = handle.follow_up(run.clone(), FollowUpRequest::Comments(task)).await?;
            handle.keep_comments(run, Comments::default());
            Ok(follow_up)
        })
    }
}

fn as_task(comments: &Comments, language: Lang) -> String {
    let mut parts = vec![comments.general.trim().to_owned()];
    for (path, comment) in comments.on_lines() {
        let place = match comment.place {
            LinePlace::Present(line) => format!("{path}:{line}"),
            LinePlace::Removed(line) => {
                i18n::text_in(language, &msg!("changes-removed-line", path = path, line = line.to_string()))
            }
        };
        parts.push(format!("{place}\n> {}\n\n{}", excerpt(&comment.quoted, QUOTED_CHARACTERS), comment.text.trim()));
    }
    parts.join("\n\n").trim().to_owned()
}
