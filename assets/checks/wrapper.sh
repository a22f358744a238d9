# Runs a Check's command in a login shell of sh, bash or zsh, whose start-up files have just been read.

# Codex gives an agent's commands what this file sets, too.
if [ -n "${BASH_VERSION-}" ] && [ -r ~/.bashrc ]; then
    . ~/.bashrc
elif [ -n "${ZSH_VERSION-}" ] && [ -r "${ZDOTDIR:-$HOME}/.zshrc" ]; then
    . "${ZDOTDIR:-$HOME}/.zshrc"
fi

# A start-up file may have changed the folder, and some systems replace PATH.
cd -- "$ORCHESTRATOR_FOLDER" || exit
export PATH="$PATH:$ORCHESTRATOR_PATH"

# It may also have exported secrets, or pointed a tool to a cache that is read-only here.
eval "${ORCHESTRATOR_EXPORTS-}"
unset ORCHESTRATOR_EXPORTS ORCHESTRATOR_WITHHELD $(env | cut -d= -f1 | command grep -ixE -e "${ORCHESTRATOR_WITHHELD-}")

# The command's own output begins after this byte.
printf '\036'
printf '\036' >&2
eval "unset ORCHESTRATOR_FOLDER ORCHESTRATOR_PATH ORCHESTRATOR_COMMAND; $ORCHESTRATOR_COMMAND"
