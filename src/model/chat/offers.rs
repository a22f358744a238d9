//! What a backend offers to a chat: models, skills and tool servers.

#[derive(Clone, Debug, PartialEq)]
pub struct ModelInfo {
    pub id: String,
    pub name: String,
    pub efforts: Vec<String>,
    pub is_default: bool,
}

/// Instructions that a message calls up as `$name`.
#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    pub name: String,
    pub description: String,
}

/// An MCP server from the user's configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolServer {
    pub name: String,
    pub state: ToolServerState,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolServerState {
    Ready { tools: Vec<String> },
    Starting,
    NeedsLogin,
    Failed { cause: String },
    Off,
}
