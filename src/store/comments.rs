//! The user's unsent comments on the changes of runs. They go with their run.

use std::collections::BTreeMap;

use super::{DOCUMENTS, Reader, Result, Writer, get};
use crate::base::RunId;
use crate::model::comments::Comments;

const COMMENTS: &str = "unsent comments";

type ByRun = BTreeMap<RunId, Comments>;

impl Reader {
    pub fn comments_on(&self, run: &RunId) -> Result<Comments> {
        let mut all: ByRun = get(&self.0.open_table(DOCUMENTS)?, COMMENTS)?.unwrap_or_default();
        Ok(all.remove(run).unwrap_or_default())
    }
}

impl Writer {
    pub fn put_comments(&mut self, run: &RunId, comments: Comments) -> Result<()> {
        // Another process may have deleted the run while the user was writing.
        if comments.is_blank() || !self.has_run(run)? {
            return self.delete_comments(run);
        }
        self.update_document(COMMENTS, |all: &mut ByRun| {
            all.insert(run.clone(), comments);
        })?;
        Ok(())
    }

    pub(super) fn delete_comments(&mut self, run: &RunId) -> Result<()> {
        self.update_document(COMMENTS, |all: &mut ByRun| {
            all.remove(run);
        })?;
        Ok(())
    }
}
