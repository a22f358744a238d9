# What a term means, for the place where it first appears.
term-turn = A turn is one message to an agent, and its answer.
term-watchdog = W is the watchdog, which interrupts turns that hang. Click for its diagnosis.
term-board = The agent’s board: its part of the workflow, up to the next agents
term-worker = A worker is an agent that carries out tasks from the job ledger, one at a time.
