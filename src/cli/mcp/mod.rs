//! `mcp`: a tool server on standard input and output, with which any chat can queue tasks and ask how they stand.

mod tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::Mutex;

use self::tools::Call;
use super::{Exit, Failure, PROGRAM};
use crate::base::{ChatId, Msg};
use crate::msg;
use crate::runtime::Activity;
use crate::runtime::queue::is_started_by_agent;

const TOOLS: &str = include_str!("../../../assets/mcp-tools.json");

struct Server {
    /// Empty for one of our own agents. Ending instead would make Codex warn of a broken server in each of their chats.
    tools: Vec<Tool>,
    /// Calls take turns, so that tasks are queued in the order in which they were sent.
    one_at_a_time: Mutex<()>,
}

pub(super) fn serve() -> Result<Exit, Failure> {
    let tools =
        if is_started_by_agent() { Vec::new() } else { serde_json::from_str(TOOLS).expect("the tools are valid") };
    let server = Server { tools, one_at_a_time: Mutex::new(()) };
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let tokio = tokio.map_err(|cause| msg!("runtime-unstartable", cause = cause.to_string()))?;
    let served = tokio.block_on(until_input_ends(server));
    // A read of standard input cannot be cancelled, so it is not waited for.
    tokio.shutdown_background();
    served?;
    Ok(Exit::Finished)
}

async fn until_input_ends(server: Server) -> Result<(), Msg> {
    let running = match rmcp::serve_server(server, rmcp::transport::stdio()).await {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(cause) => return Err(msg!("mcp-failed", cause = cause.to_string())),
    };
    running.waiting().await.map(drop).map_err(|cause| msg!("mcp-failed", cause = cause.to_string()))
}

fn refusal(why: &Msg) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(why.to_string())])
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        ServerConfig::new(capabilities).with_server_info(Implementation::new(PROGRAM, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.tools.is_empty() {
            return Ok(refusal(&msg!("mcp-not-for-agents")).into());
        }
        if self.tools.iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(msg!("mcp-no-tool", name = &*request.name).to_string(), None));
        }
        let call = match Call::read(&request.name, request.arguments.unwrap_or_default()) {
            Ok(call) => call,
            Err(why) => return Ok(refusal(&why).into()),
        };
        // Codex names the calling chat.
        let caller = context.meta.get("threadId").and_then(Value::as_str).map(ChatId::from);
        // A client that cancels a call, or gives up waiting for it, gets no reply. It may well ask again, so the task
        // must not be queued behind its back.
        let _turn = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Ok(refusal(&msg!("activity-cancelled")).into()),
            turn = self.one_at_a_time.lock() => turn,
        };
        let activity = Activity::default();
        let reported = activity.clone();
        // The refusal is worded on that thread, which has learnt the user's language.
        let answer =
            move || call.answer(caller, &reported).map_or_else(|why| refusal(&why), CallToolResult::structured);
        let mut answering = tokio::task::spawn_blocking(answer);
        let answered = tokio::select! {
            answered = &mut answering => answered,
            () = context.ct.cancelled() => {
                activity.cancel();
                answering.await
            }
        };
        match answered {
            Ok(result) => Ok(result.into()),
            Err(cause) => Err(ErrorData::internal_error(cause.to_string(), None)),
        }
    }
}
