narrow-command = Narrow mode
narrow-leave = Back to the whole window
narrow-on-top = Keep the narrow window on top
narrow-no-run = No run in the project’s folder yet
narrow-other-runs = Other runs
narrow-watched = Watched chats
narrow-watch = Watch a chat
