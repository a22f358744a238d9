versions-title = Earlier versions
versions-command = Earlier versions…
versions-restore = Restore
versions-none = There are none yet. A version is kept whenever a team plan, a template or an import changes the workflow, and from time to time while you edit it.
versions-help = Restoring brings back the graph, the limits and the prompts. Agents keep their chats, and what is drawn now becomes a version itself.
versions-prompts = Get their earlier instructions back: { $names }
versions-nodes = { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }
versions-gone = This version is no longer kept.
versions-before-edit = Before an edit
versions-before-removal = Before a deletion
versions-before-plan = Before a team plan
versions-before-import = Before a template or an import
versions-before-restore = Before a version was restored
